"""The edits of manifests, overlays and values that may adopt a finding. The core proves each of them."""
