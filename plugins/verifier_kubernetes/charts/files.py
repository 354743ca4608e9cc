"""A chart's files in memory, and rewritten copies of them."""

from __future__ import annotations

import base64
import json
import os
import pathlib
import posixpath
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from verifier.plugin import Entry, InputError, Place, Problem, parse
from verifier_kubernetes.charts.archives import Unpacker
from verifier_kubernetes.charts.templates import SERVED, Rewrite, names_in, words_in
from verifier_kubernetes.nodes import child, sequence, text


@dataclass(frozen=True)
class Copy:
    """A rewritten copy of a chart in a temporary folder."""

    path: pathlib.Path
    values: Sequence[pathlib.Path]
    rewrite: Callable[[Any], Any]
    """Applies the same rewrite to the strings in another value, such as those for `--set`."""
    is_real: bool
    """Whether it generates real passwords and certificates, and not stand-ins."""


@dataclass(frozen=True, repr=False)
class Chart:
    """A chart's files and the user's values. The values may hold templates too, for `tpl`."""

    files: Mapping[str, bytes]
    values: Sequence[bytes] = ()
    settings: Any = None
    """The values that are given with `--set`."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """Further files, as data to be written as JSON."""

    @classmethod
    def read(cls, path: pathlib.Path, values: Sequence[pathlib.Path] = (), settings: Any = None) -> Chart:
        unpacker = Unpacker(str(path))
        try:
            files = dict(_unpacked(_folder(path) if path.is_dir() else unpacker.files(path), unpacker))
            return cls(files, [file.read_bytes() for file in values], settings)
        except OSError:
            raise InputError(Problem("the chart cannot be read", "Check it with `helm lint`.", str(path))) from None

    def as_recorded(self, recorded: Mapping[str, Any]) -> Chart:
        """The chart that a release's record holds. A record has no subcharts, so those of this chart are kept."""
        files = {name: data for name, data in self.files.items() if name.startswith("charts/")}
        for each in map(child, [*sequence(recorded.get("templates")), *sequence(recorded.get("files"))]):
            name = posixpath.normpath(text(each.get("name")))
            if name.startswith(("/", "..", ".helmignore")) or "\\" in name or ":" in name:
                continue  # It would lie outside the copy, or is no part of a render.
            try:
                files[name] = base64.b64decode(text(each.get("data")))
            except ValueError:
                raise InputError(Problem("the recorded chart is damaged", "Deploy again.")) from None
        files |= {name: data for name, data in self.files.items() if name == "requirements.yaml"}
        own = next((each.value for each in parse(self.files.get("Chart.yaml", b""), "Chart.yaml")), None)
        heading = child(recorded, "metadata") | {"dependencies": child(own).get("dependencies")}
        return replace(self, files=files, data={"Chart.yaml": heading, "values.yaml": child(recorded, "values")})

    @cached_property
    def texts(self) -> dict[str, str]:
        """The text of each file that may hold a template. NOTES.txt and README.md declare nothing, and are left out."""
        given = {f"../values-{index}.yaml": data for index, data in enumerate(self.values)}
        found = {
            name: data.decode(errors="surrogateescape")
            for name, data in {**self.files, **given}.items()
            if b"{{" in data and b"\0" not in data and not name.endswith(("NOTES.txt", "README.md"))
        }
        return found | {"../settings": "\n".join(_strings(self.settings))}

    @cached_property
    def names(self) -> dict[str, set[str]]:
        return {name: names_in(content) for name, content in self.texts.items()}

    @cached_property
    def words(self) -> set[str]:
        return set().union(*map(words_in, self.texts.values()))

    def users(self, calls: Iterable[str]) -> list[str]:
        return [file for file, names in self.names.items() if not names.isdisjoint(calls)]

    @contextmanager
    def copy(self, rewrite: Rewrite, apis: Sequence[str] | None, words: Iterable[str] = ()) -> Iterator[Copy]:
        """Write a rewritten copy.

        `apis` are those that the target serves, and `words` the keys of what `lookup` finds.
        """
        applied = partial(rewrite.applied, more={} if apis is None else SERVED)
        files = {name: data for name, data in self.files.items() if not name.endswith("templates/NOTES.txt")}
        values = {f"../values-{index}.yaml": data for index, data in enumerate(self.values)}
        files |= values
        changed = self.users({*rewrite.calls, *SERVED})
        files |= {name: applied(self.texts[name]).encode(errors="surrogateescape") for name in changed}
        files |= {name: as_json(_rewritten(value, applied)) for name, value in self.data.items()}
        files["templates/_verifier.tpl"] = rewrite.helpers(sorted(words), apis or ()).encode()
        with tempfile.TemporaryDirectory(prefix="verifier-") as name:
            folder = pathlib.Path(name, "chart")
            try:
                for parent in sorted({posixpath.dirname(file) for file in files}):
                    (folder / parent).mkdir(parents=True, exist_ok=True)
                for file, data in files.items():
                    (folder / file).write_bytes(data)
            except (OSError, ValueError):
                problem = Problem("a copy of the chart cannot be written", "Check the temporary folder.", name)
                raise InputError(problem) from None
            yield Copy(
                folder, [folder / file for file in values], partial(_rewritten, applied=applied), rewrite.is_real
            )


def as_json(value: Any) -> bytes:
    # Helm reads it as YAML, which has no escaped surrogate pairs.
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def cite_templates(entries: list[Entry], chart: pathlib.Path, label: str) -> None:
    """Cite each entry's template file, since a line number in the render would be of no use to the user."""
    for entry in entries:
        file = chart / entry.cited.get("template", "").partition("/")[2]
        if chart.is_dir() and file.is_file():
            entry.origin = Place(cited_path(file))
        else:
            entry.origin = Place(f"<{label}>")


def cited_path(file: pathlib.Path) -> str:
    """The path from the working directory if the file is below that, or else the absolute path."""
    file, here = file.resolve(), pathlib.Path.cwd()
    return str(file.relative_to(here) if file.is_relative_to(here) else file)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    elif isinstance(value, str):
        yield value


def _rewritten(value: Any, applied: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten(inner, applied) for key, inner in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, applied) for item in value]
    return applied(value) if isinstance(value, str) else value


def _folder(root: pathlib.Path) -> Iterator[tuple[str, bytes]]:
    for folder, inner, names in os.walk(root, followlinks=True):
        inner[:] = [name for name in inner if name != ".git"]
        for file in (pathlib.Path(folder, name) for name in names):
            if file.is_file():
                yield file.relative_to(root).as_posix(), file.read_bytes()


def _unpacked(files: Iterable[tuple[str, bytes]], unpacker: Unpacker) -> Iterator[tuple[str, bytes]]:
    for name, data in files:
        if name.endswith(".tgz") and posixpath.basename(posixpath.dirname(name)) == "charts":
            for inner, each in _unpacked(unpacker.files(data), unpacker):
                yield f"{name.removesuffix('.tgz')}/{inner}", each
        else:
            yield name, data
