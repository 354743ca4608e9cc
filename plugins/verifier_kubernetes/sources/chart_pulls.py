"""Pull a chart from a Helm repository or a registry, unless the cache has what the server would give."""

from __future__ import annotations

import json
import pathlib
import re
import shlex
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from verifier.plugin import InputError, Problem, cached, run_program
from verifier_kubernetes.sources.complaints import complaint
from verifier_kubernetes.sources.helm_template import helm_identity
from verifier_kubernetes.sources.renderer import Renderer, without_cluster
from verifier_kubernetes.sources.shared_work import once

EXACT_VERSION = re.compile(r"v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?")

_URL_USER = re.compile(r"(?<=://)[^/]*@|\?.*")
_DIGEST = re.compile(rb"^Digest: (\w+:[0-9a-f]+)", re.MULTILINE)
_IF_PRIVATE = "If it needs credentials, give them to `helm registry login` or `helm repo add`."


@dataclass(frozen=True)
class RemoteChart:
    """A chart by its name in a repository. Without a repository, the name is all that `helm pull` needs."""

    repository: str
    name: str
    version: str = ""
    """A version or a range. Helm chooses the newest that fits."""
    plain_http: bool = False
    tag: str = ""
    """In a registry, a tag that need not be a version."""
    digest: str = ""
    """In a registry, the digest of the manifest."""

    @property
    def in_registry(self) -> bool:
        return self.reference.startswith("oci://")

    @property
    def reference(self) -> str:
        return f"{self.repository.rstrip('/')}/{self.name}" if self.repository else self.name

    def __str__(self) -> str:
        return without_user(self.reference)


class Archive(NamedTuple):
    digest: str
    """The digest of its manifest, if it came from a registry."""
    content: bytes


def pulled(chart: RemoteChart, renderer: Renderer) -> Archive:
    """Each chart is pulled once in a run. Raises InputError."""
    return once(renderer, chart, lambda: _current(chart, renderer))


def without_user(url: str) -> str:
    return _URL_USER.sub("", url)


def _current(chart: RemoteChart, renderer: Renderer) -> Archive:
    """A version can be published again, so the server is always asked what it has now.

    If it does not tell a stranger, Helm pulls the chart with the user's credentials, and nothing is kept.
    """
    # Imported here because it loads the HTTP client, which a local chart does not need.
    from verifier_kubernetes.sources.chart_servers import index_digest, manifest_digest

    state = ""
    if chart.in_registry:
        tag = chart.tag or (chart.version.replace("+", "_") if EXACT_VERSION.fullmatch(chart.version) else "")
        is_plain = not re.search("[:@]", chart.reference.rpartition("/")[2])
        state = chart.digest or (manifest_digest(chart.reference, tag, chart.plain_http) if tag and is_plain else "")
        chart = replace(chart, version="", tag="", digest=state) if state else chart
    elif chart.repository:
        state = once(renderer, ("index", chart.repository), lambda: index_digest(chart.repository))
    if not state:
        return _pull(chart, renderer)

    def packed() -> bytes:
        archive = _pull(chart, renderer)
        return archive.digest.encode() + b"\n" + archive.content

    stored = cached(["pull", helm_identity(renderer), chart.reference, chart.version, state], packed)
    digest, _, content = stored.partition(b"\n")
    return Archive(digest.decode(), content)


def _pull(chart: RemoteChart, renderer: Renderer) -> Archive:
    version = chart.version or chart.tag.replace("_", "+")
    flags = [*([f"--version={version}"] if version else []), *(["--plain-http"] if chart.plain_http else [])]
    if chart.in_registry or not chart.repository:
        return _run(chart.reference + (f"@{chart.digest}" if chart.digest else ""), flags, chart, renderer)
    try:
        return _run(chart.name, [*flags, f"--repo={chart.repository}"], chart, renderer)
    except InputError:
        # Helm uses the credentials of a repository only if it is called by the name under which it was added.
        if not (name := _added_as(chart.repository, renderer)):
            raise
        with suppress(InputError), tempfile.TemporaryDirectory(prefix="verifier-") as indexes:
            renderer.run(["helm", "repo", "update", f"--repository-cache={indexes}", "--", name])
            return _run(f"{name}/{chart.name}", [*flags, f"--repository-cache={indexes}"], chart, renderer)
        raise


def _run(name: str, flags: list[str], chart: RemoteChart, renderer: Renderer) -> Archive:
    hint = shlex.join(["helm", "pull", *map(without_user, [name, *flags])])
    failure, next_step = f"the chart {chart} cannot be pulled", f"Run `{hint}` to see why. {_IF_PRIVATE}"
    with tempfile.TemporaryDirectory(prefix="verifier-") as folder:
        argv = ["helm", "pull", f"--destination={folder}", *flags, "--", name]
        done = run_program(argv, cwd=renderer.question.base, timeout=renderer.timeout, env=without_cluster())
        if done.code or not (files := list(pathlib.Path(folder).iterdir())):
            raise InputError(Problem(f"{failure}: {complaint(done.err, [argv])}", next_step))
        found = _DIGEST.search(done.out + b"\n" + done.err)
        return Archive(found[1].decode() if found else chart.digest, files[0].read_bytes())


def _added_as(repository: str, renderer: Renderer) -> str | None:
    with suppress(InputError, ValueError):
        added = json.loads(renderer.run(["helm", "repo", "list", "--output=json"]))
        return next((each["name"] for each in added if each["url"].rstrip("/") == repository.rstrip("/")), None)
    return None
