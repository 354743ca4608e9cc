"""What the declared repository Secrets say about how a registry is reached. Their credentials are never used."""

from __future__ import annotations

from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node, child

SECRET_TYPE = "argocd.argoproj.io/secret-type"


def is_plain_http(url: str, namespace: str, context: RenderContext) -> bool:
    """`namespace` is the controller's. A template of credentials holds for every URL that starts with its own."""

    def says_so(metadata: Node, content: dict[str, str]) -> bool:
        type, own = child(metadata, "labels").get(SECRET_TYPE), _bare(content.get("url", ""))
        fits = _bare(url).startswith(own) if type == "repo-creds" else type == "repository" and _bare(url) == own
        return bool(own) and fits and content.get("insecureOCIForceHttp", "").lower() in ("true", "t", "1")

    return context.has_secret(namespace, says_so)


def _bare(url: str) -> str:
    return url.strip().removeprefix("oci://").rstrip("/")
