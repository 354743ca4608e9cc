"""A chart reduced to its values, with one template that prints them.

Helm's treatment of nulls differs between releases, so the installed Helm is asked for the result.
"""

from __future__ import annotations

import json
import pathlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from verifier.plugin import Document, InputError, Problem, ValueSource, parse
from verifier_kubernetes.charts.archives import Unpacker
from verifier_kubernetes.nodes import sequence

_TEMPLATE = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values}\nvalues: {{ toJson .Values }}\n"
_WANTED = ("Chart.yaml", "values.yaml", "requirements.yaml")


@dataclass
class Skeleton:
    label: str
    files: dict[str, bytes]
    subcharts: list[Skeleton] = field(default_factory=list)

    def document(self, name: str) -> Document | None:
        documents = parse(self.files.get(name, b""), f"{self.label}/{name}")
        return documents[0] if documents and isinstance(documents[0].value, dict) else None

    @property
    def heading(self) -> dict[str, Any]:
        return {k: v for name in _WANTED[::2] if (each := self.document(name)) for k, v in each.value.items()}

    def write(self, folder: pathlib.Path) -> None:
        (folder / "charts").mkdir(parents=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        heading = {key: value for key, value in self.heading.items() if key != "kubeVersion"}
        (folder / "Chart.yaml").write_text(json.dumps(heading))
        for index, subchart in enumerate(self.subcharts):
            subchart.write(folder / "charts" / str(index))

    def write_probe(self, folder: pathlib.Path) -> pathlib.Path:
        self.write(folder)
        (folder / "templates").mkdir()
        (folder / "templates" / "values.yaml").write_text(_TEMPLATE)
        return folder

    def mounted(self, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Skeleton]]:
        """Each chart with the path of its values in the top chart's values. A subchart comes before its parent."""
        listed = [each for each in sequence(self.heading.get("dependencies")) if isinstance(each, dict)]
        for subchart in self.subcharts:
            name = subchart.heading.get("name")
            for alias in [each.get("alias") or name for each in listed if each.get("name") == name] or [name]:
                yield from subchart.mounted((*at, str(alias)))
        yield at, self

    def sources(self, given: Sequence[ValueSource]) -> list[ValueSource]:
        """The defaults, then what the user gave, then the globals that each subchart inherits."""
        charts = list(self.mounted())
        found = [
            ValueSource("subchart" if at else "chart", document.value, document, at, literal=True)
            for at, chart in charts
            if (document := chart.document("values.yaml"))
        ]
        found += given
        inherited = [
            moved
            for at, _ in charts
            for depth in reversed(range(len(at)))
            for source in found
            if (moved := _part(source, (*at[:depth], "global"), (*at, "global")))
        ]
        return found + inherited


def skeleton_of(path: pathlib.Path, label: str) -> Skeleton:
    try:
        if path.is_file():
            return _from_archive(path, label, Unpacker(label))
        files = {name: (path / name).read_bytes() for name in _WANTED if (path / name).is_file()}
        inner = [each for each in sorted(path.glob("charts/[!_.]*")) if each.is_dir() or each.suffix == ".tgz"]
        return Skeleton(label, files, [skeleton_of(each, f"{label}/charts/{each.name}") for each in inner])
    except OSError:
        raise InputError(Problem("this chart cannot be read", "Check it with `helm lint`.", label)) from None


def skeleton_in(files: dict[str, bytes], label: str) -> Skeleton:
    return _from_files(files, label, Unpacker(label))


def _from_archive(packed: pathlib.Path | bytes, label: str, unpacker: Unpacker) -> Skeleton:
    files = {name: data for name, data in unpacker.files(packed) if name.endswith((*_WANTED, ".tgz"))}
    return _from_files(files, label, unpacker)


def _from_files(files: dict[str, bytes], label: str, unpacker: Unpacker) -> Skeleton:
    chart = Skeleton(label, {name: files[name] for name in _WANTED if name in files})
    for name in sorted({name.split("/")[1] for name in files if name.startswith("charts/")}):
        prefix = f"charts/{name}"
        inner = {key.removeprefix(f"{prefix}/"): files[key] for key in files if key.startswith(f"{prefix}/")}
        if inner:
            chart.subcharts.append(_from_files(inner, f"{label}/{prefix}", unpacker))
        elif name.endswith(".tgz"):
            chart.subcharts.append(_from_archive(files[prefix], f"{label}/{prefix}", unpacker))
    return chart


def _part(source: ValueSource, where: tuple[str, ...], to: tuple[str, ...]) -> ValueSource | None:
    """What a source sets at `where`, as a source that sets the same at `to`."""
    if where[: len(source.at)] != source.at:
        return None
    value: Any = source.value
    steps = where[len(source.at) :]
    for key in steps:
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, dict):
        return None
    origin = source.origin.child(steps) if isinstance(source.origin, Document) else source.origin
    return ValueSource(source.level, value, origin, to, source.secret, source.literal)
