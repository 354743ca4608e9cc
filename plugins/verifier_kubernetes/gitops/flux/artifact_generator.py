"""What an ArtifactGenerator copies from its sources into an ExternalArtifact."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.flux.trees import Artifact, Assembled, CopiedPath
from verifier_kubernetes.gitops.flux.wildcards import fits, fits_path
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.file_tree import joined

GENERATOR = ("source.extensions.fluxcd.io", "ArtifactGenerator")

_WILDCARD = re.compile(r"[*?\[\]]")


def generates(generator: Node, name: str) -> bool:
    return bool(_output(generator, name))


def copies_for(generator: Node, name: str, source: Callable[[str], Artifact]) -> list[CopiedPath]:
    """`source` gives the files behind an alias."""
    source, copies = cache(source), list[CopiedPath]()
    for operation in map(child, sequence(_output(generator, name).get("copy"))):
        alias, _, pattern = text(operation.get("from")).removeprefix("@").partition("/")
        origin, strategy = source(alias), operation.get("strategy") or "Overwrite"
        earlier = Assembled(origin.root, tuple(copies))
        added = list(_copies(operation, origin, pattern, earlier))
        if not added:
            message = f"the artifact {name} copies `{operation.get('from')}`, which matches nothing"
            raise InputError(Problem(message, "Correct the ArtifactGenerator."))
        if strategy not in ("Overwrite", "Merge"):
            message = f"the artifact {name} is made with the strategy {strategy}, which is not reproduced"
            raise InputError(Problem(message, "Commit the files as they are to be applied."))
        # The files in a folder that is copied are never merged.
        copies += [replace(each, merges=strategy == "Merge" and origin.is_file(each.start)) for each in added]
    return copies


def _output(generator: Node, name: str) -> Node:
    outputs = map(child, sequence(child(generator, "spec").get("artifacts")))
    return next((each for each in outputs if each.get("name") == name), {})


def _copies(operation: Node, origin: Artifact, pattern: str, earlier: Artifact) -> Iterator[CopiedPath]:
    written = text(operation.get("to"))
    to = joined(".", written.removeprefix("@artifact/"))
    exclusions = [text(each) for each in sequence(operation.get("exclude"))]
    pattern = joined(".", pattern)
    if not _WILDCARD.search(pattern):
        is_file = origin.is_file(pattern)
        into_folder = not is_file or written.endswith("/") or earlier.is_folder(to)
        excludes = partial(_is_excluded, exclusions, "." if is_file else pattern)
        if origin.find(pattern):
            yield CopiedPath(origin, pattern, joined(to, posixpath.basename(pattern)) if into_folder else to, excludes)
        return
    base = "/".join(takewhile(lambda part: not _WILDCARD.search(part), pattern.split("/"))) or "."
    matches = ["."]
    for part in pattern.split("/"):
        matches = [path for each in matches for path in origin.paths_in(each) if fits(part, posixpath.basename(path))]
    for match in matches:
        # Only `folder/**` drops the folder. Any other match keeps its whole path.
        rest = match.removeprefix(pattern.removesuffix("**")) if pattern.endswith("/**") else match
        yield CopiedPath(origin, match, joined(to, rest), partial(_is_excluded, exclusions, base))


def _is_excluded(patterns: list[str], base: str, path: str) -> bool:
    """A pattern may be written from the source's root or from `base`. One without a slash fits any name."""
    while patterns and path != base and path != ".":
        forms = (path, path.removeprefix(f"{base}/"), posixpath.basename(path))
        if any(fits_path(pattern, form) for pattern in patterns for form in forms):
            return True
        path = joined(path, "..")
    return False
