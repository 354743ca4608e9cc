"""The values of a Helm source. A later one wins: `valueFiles`, the inline values, `parameters`, `fileParameters`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.argocd.files import content_of, files_below, path_in
from verifier_kubernetes.gitops.argocd.globs import fits_glob
from verifier_kubernetes.gitops.argocd.variables import BuildVariables
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.chart_pulls import without_user
from verifier_kubernetes.sources.helm_flags import nested, set_flag

_GLOB = re.compile(r"[*?[]")
_BARE_COMMA = re.compile(r"(?<!\\),")


class ValuesFile(NamedTuple):
    key: Path | str
    """The same for every path that leads to this file."""
    content: bytes


@dataclass(frozen=True)
class GitFolder:
    checkout: Checkout
    path: Path

    def files(self, written: str) -> list[ValuesFile]:
        paths = [self.checkout.path(written, self.path)]
        if wildcard := _GLOB.search(written):
            start = "".join(re.split(r"[*?[{]", written[: wildcard.start()])[0].rpartition("/")[:2])
            folder, pattern = self.checkout.path(start, self.path), written.removeprefix(start)
            below = files_below(folder) if folder.is_dir() else ()
            paths = [each for each in below if fits_glob(each.relative_to(folder).as_posix(), pattern)]
            paths.sort(key=lambda each: _folder_first(path_in(self.checkout, each)))
        contents = ((each, content_of(each, self.checkout)) for each in paths)
        return [ValuesFile(each, content) for each, content in contents if content is not None]


@dataclass(frozen=True)
class PulledChart:
    contents: Mapping[str, bytes]

    def files(self, written: str) -> list[ValuesFile]:
        pattern = posixpath.normpath(written.lstrip("/"))
        names = (name for name in self.contents if name == pattern or fits_glob(name, pattern))
        return [ValuesFile(name, self.contents[name]) for name in sorted(names, key=_folder_first)]


@dataclass(frozen=True)
class SourceValues:
    options: Node
    """The source's `helm`."""
    home: GitFolder | PulledChart
    references: Mapping[str, Callable[[], Checkout]]
    """The repository of each `$ref`."""
    variables: BuildVariables

    def layers(self) -> list[bytes | Mapping[str, Any]]:
        layers: list[bytes | Mapping[str, Any]] = [*self._value_files().values()]
        # `valuesObject` replaces `values`. The two are not merged.
        if isinstance(inline := self.options.get("valuesObject"), dict):
            layers.append(inline)
        elif written := text(self.options.get("values")):
            layers.append(written.encode())
        return layers + [nested(name, value) for name, value in self._file_parameters() if "[" not in name]

    def places(self) -> list[Path | bytes | Mapping[str, Any]]:
        """The layers, with its path in place of each file of a checkout."""
        files = self._value_files()
        return [*(key if isinstance(key, Path) else files[key] for key in files), *self.layers()[len(files) :]]

    def flags(self) -> list[str]:
        from_files = dict(self._file_parameters())
        given: dict[tuple[str, str], str] = {}
        for each in map(child, sequence(self.options.get("parameters"))):
            flag = "--set-string" if each.get("forceString") else "--set"
            given[flag, text(each.get("name"))] = _escaped(self.variables.expand(_value_of(each)))
        flags = [f"{flag}={name}={value}" for (flag, name), value in given.items() if name not in from_files]
        # A layer would replace a whole list, where a flag changes one item of it.
        return flags + [set_flag(name, value) for name, value in from_files.items() if "[" in name]

    def _value_files(self) -> dict[Path | str, bytes]:
        """A file counts once. One that is named outright takes that place, even if a pattern also finds it."""
        may_lack = bool(self.options.get("ignoreMissingValueFiles"))
        listed = [(each, self._files(each, may_lack)) for each in map(text, sequence(self.options.get("valueFiles")))]
        named = {file.key for written, files in listed if not _GLOB.search(written) for file in files}
        chosen: dict[Path | str, bytes] = {}
        for written, files in listed:
            chosen |= {file.key: file.content for file in files if not (_GLOB.search(written) and file.key in named)}
        return chosen

    def _file_parameters(self) -> Iterator[tuple[str, str]]:
        for each in map(child, sequence(self.options.get("fileParameters"))):
            file = self._files(text(each.get("path")), may_lack=False)[0]
            yield text(each.get("name")), file.content.decode(errors="replace")

    def _files(self, written: str, may_lack: bool) -> list[ValuesFile]:
        if "://" in written:
            message = f"the values {without_user(written)} are behind a URL or a plugin, and are not fetched"
            raise InputError(Problem(message, "Put them into a repository, and name them by a path or a `$ref`."))
        first, _, rest = written.partition("/")
        if first in self.references:
            checkout = self.references[first]()
            found = GitFolder(checkout, checkout.root).files(self.variables.expand(rest))
        else:
            found = self.home.files(self.variables.expand(written))
        if not found and not may_lack:
            next_step = "Correct the path. A path that starts with `$NAME` needs a source with `ref: NAME`."
            raise InputError(Problem(f"the file `{written}` does not exist", next_step))
        return found


def _folder_first(path: str) -> tuple[list[str], str]:
    *folders, name = path.split("/")
    return folders, name


def _value_of(parameter: Node) -> str:
    if not isinstance(value := parameter.get("value"), str | None):
        message = f"the value of the parameter `{parameter.get('name')}` is not a string, so the cluster refuses it"
        raise InputError(Problem(message, "Quote it."))
    return value or ""


def _escaped(value: str) -> str:
    """A comma is text, except in a list such as `{a,b}`."""
    return value if value.startswith("{") and value.endswith("}") else _BARE_COMMA.sub(r"\\,", value)
