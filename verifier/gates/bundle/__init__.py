"""One file with a report and all that it was computed from."""

from verifier.gates.bundle.writer import write_bundle

__all__ = ["write_bundle"]
