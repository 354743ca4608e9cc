"""Links into the served pages. `base` is the server's public URL, and ends in a slash."""

from __future__ import annotations

from urllib.parse import quote, urlencode


def environment_link(base: str, environment: str) -> str:
    return _link(base, view="environment", env=environment)


def finding_link(base: str, environment: str, resource: str, fingerprint: str) -> str:
    """`resource` is the full name, with its group."""
    return _link(base, view="resource", env=environment, id=resource, finding=fingerprint)


def _link(base: str, **place: str) -> str:
    # A chat service could take these two for emphasis.
    return f"{base}#{urlencode(place, quote_via=quote).replace('_', '%5F').replace('~', '%7E')}"
