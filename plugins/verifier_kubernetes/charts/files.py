"""A chart's files in memory, and rewritten copies of them."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import pathlib
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from verifier.plugin import Entry, InputError, Place, Problem, parse, private_folder
from verifier_kubernetes.charts import integers
from verifier_kubernetes.charts.archives import Unpacker
from verifier_kubernetes.charts.templates import SERVED, Rewrite, names_in, words_in
from verifier_kubernetes.nodes import child, sequence, text

# YAML forbids these characters, or takes them for line breaks.
_NOT_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_DATES = ("date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone", "durationRound")


class Copy:
    """A rewritten copy of a chart. It is written to a temporary folder when its `path` is first asked for."""

    def __init__(
        self, chart: Chart, rewrite: Rewrite, apis: Sequence[str] | None, words: Iterable[str], cleanup: ExitStack
    ) -> None:
        self.is_real = rewrite.is_real
        """Whether it generates real passwords and certificates, and not stand-ins."""
        self.chart, self._rewrite, self._cleanup = chart, rewrite, cleanup
        self._applied = partial(rewrite.applied, more={} if apis is None else SERVED)
        self._helpers = rewrite.helpers(sorted(words), apis or ())
        self._apis_known = apis is not None

    @property
    def identity(self) -> list[Any]:
        """All that the copy is made from."""
        return [self.chart.digest, dict(self._rewrite.calls), self._rewrite.negates, self._helpers, self._apis_known]

    @property
    def values(self) -> list[pathlib.Path]:
        return [self.path / name for name in self.chart.given]

    def rewrite(self, value: Any) -> Any:
        """Applies the same rewrite to the strings in another value, such as those for `--set`."""
        return _rewritten(value, self._applied)

    @cached_property
    def path(self) -> pathlib.Path:
        chart = self.chart
        files = {name: data for name, data in chart.files.items() if not name.endswith("templates/NOTES.txt")}
        files |= {name: data for name, data in chart.given.items() if isinstance(data, bytes)}
        changed = chart.users({*self._rewrite.calls, *SERVED})
        files |= {name: self._applied(chart.texts[name]).encode(errors="surrogateescape") for name in changed}
        for name, value in chart.given.items():
            if not isinstance(value, bytes):
                files[name] = as_json(value if chart.keeps_values else self.rewrite(value))
        files |= {name: as_json(self.rewrite(value)) for name, value in chart.data.items()}
        files["templates/_verifier.tpl"] = self._helpers.encode()
        if any(each.startswith(integers.MARK) for each in _strings(list(chart.values))):
            files |= integers.TEMPLATE
        try:
            folder = pathlib.Path(self._cleanup.enter_context(private_folder()), "chart")
            for parent in sorted({posixpath.dirname(file) for file in files}):
                (folder / parent).mkdir(parents=True, exist_ok=True)
            for file, data in files.items():
                (folder / file).write_bytes(data)
        except (OSError, ValueError):
            raise InputError(Problem("a copy of the chart cannot be written", "Check the temporary folder.")) from None
        return folder


@dataclass(frozen=True, repr=False)
class Chart:
    """A chart's files and the user's values. The values may hold templates too, for `tpl`."""

    files: Mapping[str, bytes]
    values: Sequence[bytes | Mapping[str, Any]] = ()
    """Each is the content of a values file, or values as data."""
    settings: Any = None
    """The values that are given with `--set`."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """Further files, as data to be written as JSON."""
    keeps_values: bool = False
    """Whether a copy has the values that were given as data without any rewrite."""

    @classmethod
    def read(cls, path: pathlib.Path, values: Sequence[pathlib.Path] = (), settings: Any = None) -> Chart:
        unpacker = Unpacker(str(path))
        try:
            files = dict(_unpacked(_folder(path) if path.is_dir() else unpacker.files(path), unpacker))
            return cls(files, [file.read_bytes() for file in values], settings)
        except OSError:
            raise _unreadable(str(path)) from None

    @classmethod
    def unpacked(cls, content: bytes | Iterable[tuple[str, bytes]], label: str) -> Chart:
        """A chart from its archive, or from its files."""
        unpacker = Unpacker(label)
        try:
            return cls(dict(_unpacked(unpacker.files(content) if isinstance(content, bytes) else content, unpacker)))
        except OSError:
            raise _unreadable(label) from None

    def document(self, name: str) -> dict[str, Any]:
        """The content of one of its YAML files, or nothing if it has no such file."""
        return child(next((each.value for each in parse(self.files.get(name, b""), name)), None))

    @property
    def given(self) -> dict[str, bytes | Mapping[str, Any]]:
        """The user's values, by their place in a copy."""
        return {f"../values-{index}.yaml": data for index, data in enumerate(self.values)}

    @cached_property
    def digest(self) -> str:
        """A secret among the values could be guessed from it, so it is neither shown nor stored."""
        parts = [sorted(self.files.items()), self.values, self.settings, self.data, self.keeps_values]
        whole = json.dumps(parts, default=lambda data: hashlib.sha256(data).hexdigest())
        return hashlib.sha256(whole.encode()).hexdigest()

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
        heading = child(recorded, "metadata") | {"dependencies": self.document("Chart.yaml").get("dependencies")}
        return replace(self, files=files, data={"Chart.yaml": heading, "values.yaml": child(recorded, "values")})

    @cached_property
    def texts(self) -> dict[str, str]:
        """The text of each file that may hold a template. NOTES.txt and README.md declare nothing, and are left out."""
        given = {
            name: value if isinstance(value, bytes) else "\n".join(_strings(value)).encode(errors="replace")
            for name, value in self.given.items()
        }
        found = {
            name: data.decode(errors="surrogateescape")
            for name, data in {**self.files, **given}.items()
            if b"{{" in data and b"\0" not in data and not name.endswith(("NOTES.txt", "README.md"))
        }
        return found | {"../settings": "\n".join(_strings(self.settings))}

    @cached_property
    def names(self) -> dict[str, frozenset[str]]:
        return {name: names_in(content) for name, content in self.texts.items()}

    @cached_property
    def words(self) -> set[str]:
        return set().union(*map(words_in, self.texts.values()))

    @cached_property
    def reads_clock(self) -> bool:
        """Whether it may read the time in a way that trials cannot pin. A date function does if it is given no time."""
        return any(
            "ago" in names or ("now" not in names and not names.isdisjoint(_DATES)) for names in self.names.values()
        )

    def states(self, values: Any) -> bool:
        """Whether each scalar in `values` is among the user's own values too."""
        own: list[Any] = []
        for each in self.values:
            with suppress(InputError):
                own += [document.value for document in parse(each, "values")] if isinstance(each, bytes) else [each]
        return set(_scalars(values)) <= set(_scalars(integers.without_marks([own, self.settings])))

    def users(self, calls: Iterable[str]) -> list[str]:
        return [file for file, names in self.names.items() if not names.isdisjoint(calls)]

    @contextmanager
    def copy(self, rewrite: Rewrite, apis: Sequence[str] | None, words: Iterable[str] = ()) -> Iterator[Copy]:
        """A rewritten copy, which lasts as long as the context.

        `apis` are those that the target serves, and `words` the keys of what `lookup` finds.
        """
        with ExitStack() as cleanup:
            yield Copy(self, rewrite, apis, words, cleanup)


def as_json(value: Any) -> bytes:
    # Helm reads it as YAML, which has no escaped surrogate pairs.
    written = json.dumps(value, ensure_ascii=False)
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", written).encode(errors="replace")


def cite_templates(entries: list[Entry], chart: pathlib.Path | None, label: str) -> None:
    """Cite each entry's template file, since a line number in the render would be of no use to the user."""
    for entry in entries:
        file = chart / entry.cited.get("template", "").partition("/")[2] if chart else None
        if file and os.path.isfile(file):
            entry.origin = Place(cited_path(file))
        else:
            entry.origin = Place(f"<{label}>")


def cited_path(file: pathlib.Path) -> str:
    """The path from the working directory if the file is below that, or else the absolute path."""
    file, here = file.resolve(), pathlib.Path.cwd()
    return str(file.relative_to(here) if file.is_relative_to(here) else file)


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _scalars(inner)
    else:
        yield value


def _strings(value: Any) -> Iterator[str]:
    return (each for each in _scalars(value) if isinstance(each, str))


def _rewritten(value: Any, applied: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten(inner, applied) for key, inner in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, applied) for item in value]
    return applied(value) if isinstance(value, str) else value


def _unreadable(label: str) -> InputError:
    return InputError(Problem("the chart cannot be read", "Check it with `helm lint`.", label))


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
