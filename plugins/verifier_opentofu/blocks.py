"""Where a module's files declare a resource, and each of its attributes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from verifier.plugin import Document, InputError, parse
from verifier_opentofu.configuration import MODULE_FILES, matching
from verifier_opentofu.format import Module, block_address

Steps = Sequence[str | int]

_HEADING = re.compile(r'^[ \t]*(resource|data|module|output)((?:[ \t]+"?[\w-]+"?){1,2})[ \t]*\{', re.MULTILINE)
# A string may hold other strings inside `${...}`. What is never closed runs to the end, so no text is scanned twice.
_STRING = r'"(?:\\.|\$\$\{|\$\{(?:"(?:\\.|[^"\\\n])*+"?|[^}"\n])*+|[^"\\\n])*+"?'
_HEREDOC = r"<<-?([\w-]++)\n.*?(?:^[ \t]*+\2[ \t]*+$|\Z)"
_NO_CODE = re.compile(rf"{_STRING}|(?:#|//)[^\n]*|({_HEREDOC}|/\*.*?(?:\*/|\Z))", re.DOTALL | re.MULTILINE)
_LABELS = {"resource": 2, "data": 2, "module": 1, "output": 1}
_OVERRIDE = re.compile(r"(^|_)override\.")


class _File:
    """Its blocks are found by their headings. It is parsed only when a finding asks for an attribute."""

    def __init__(self, path: Path) -> None:
        self.name = os.path.normpath(path)
        self.blocks: dict[tuple[str, ...], int] = {}
        self._json: Document | None = None
        self._text = ""
        with suppress(OSError, InputError, IndexError):
            self._text = path.read_text(encoding="utf-8-sig", errors="replace")
            if path.suffix == ".json":
                self._json = parse(self._text, self.name)[0]
                self.blocks = {key: self._json.line_of(key) for key in _json_blocks(self._json.value)}
            else:
                self.blocks = dict(_headings(self._text))

    def line_of(self, block: tuple[str, ...], path: Steps) -> int:
        """The line of the attribute, or of the nearest thing around it that is written."""
        if self._json:
            return self._json.line_of([*block, *path])
        line = self.blocks[block]
        found = [self._parsed[line]] if line in self._parsed else []
        for step in path:
            if isinstance(step, int):
                # Several blocks of one name make a list, and so does a single block.
                items = [item for node in found[:1] if node.data != "block" for item in _parts(node, "tuple")]
                found = (items or found)[step : step + 1] or found[:1]
            else:
                found = [inner for node in found[:1] for inner in _members(node) if _name(inner) == step]
            line = found[0].meta.line if found else line
        return int(line)

    @cached_property
    def _parsed(self) -> dict[int, Any]:
        """The blocks by their first line."""
        # The parser is slow to load.
        import hcl2
        from lark import LarkError

        with suppress(LarkError, RecursionError):
            return {node.meta.line: node for node in _parts(hcl2.parses_to_tree(self._text), "body")}
        return {}


@dataclass(frozen=True)
class WrittenBlock:
    """The origin of a resource. The first file declares it, and the others override it."""

    files: list[_File]
    key: tuple[str, ...]
    has_attributes: bool = True

    @property
    def file(self) -> str:
        return self.files[0].name

    @property
    def line(self) -> int:
        return self.files[0].blocks[self.key]

    def file_of(self, path: Steps) -> str:
        return self._setting(path).name

    def line_of(self, path: Steps) -> int:
        return self._setting(path).line_of(self.key, path) if self.has_attributes else self.line

    def _setting(self, path: Steps) -> _File:
        overrides = self.files[:0:-1] if self.has_attributes else []
        return next((each for each in overrides if each.line_of(self.key, path) > each.blocks[self.key]), self.files[0])


class Blocks:
    """The blocks of the root module in `folder`, and of the local modules that it calls."""

    def __init__(self, folder: Path, root: Module) -> None:
        self._folder, self._root = folder, root
        self._modules: dict[Path, dict[tuple[str, ...], list[_File]]] = {}

    def declaring(self, address: str) -> WrittenBlock | None:
        """For a module that is downloaded, this is the user's call of it."""
        words, folder, module = block_address(address).split("."), self._folder, self._root
        while words[0] == "module" and len(words) > 2:
            call = module.module_calls.get(words[1])
            if call is None or not call.source.startswith(("./", "../")):
                return self._block(folder, ("module", words[1]), has_attributes=False)
            words, folder, module = words[2:], folder / call.source, call.module
        return self._block(folder, tuple(words if words[0] in ("data", "output") else ["resource", *words]))

    def _block(self, folder: Path, key: tuple[str, ...], *, has_attributes: bool = True) -> WrittenBlock | None:
        if folder not in self._modules:
            blocks = self._modules[folder] = {}
            paths = matching(folder, MODULE_FILES)
            # OpenTofu skips a `.tf` file that has a `.tofu` file of the same name.
            skipped = {path.name.replace(".tofu", ".tf") for path in paths if ".tofu" in path.suffixes}
            for path in sorted(paths, key=lambda path: bool(_OVERRIDE.search(path.name))):
                if path.name not in skipped:
                    for each in (file := _File(path)).blocks:
                        blocks.setdefault(each, []).append(file)
        files = self._modules[folder].get(key)
        return WrittenBlock(files, key, has_attributes) if files else None


def _headings(text: str) -> Iterator[tuple[tuple[str, ...], int]]:
    code = _NO_CODE.sub(lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text)
    line, counted = 1, 0
    for heading in _HEADING.finditer(code):
        line, counted = line + code.count("\n", counted, heading.start()), heading.start()
        yield (heading[1], *heading[2].replace('"', "").split()), line


def _json_blocks(value: Any, key: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if key and len(key) > _LABELS[key[0]]:
        yield key
    elif isinstance(value, dict):
        for name in value if key else value.keys() & _LABELS:
            yield from _json_blocks(value[name], (*key, name))


def _nodes(node: Any) -> list[Any]:
    return [each for each in node.children if hasattr(each, "data") and each.data != "new_line_or_comment"]


def _parts(node: Any, kind: str) -> list[Any]:
    """What the node's body, object or tuple holds. It has none if its value is computed."""
    while node.data != kind and node.data in ("start", "block", "attribute", "object_elem", "expr_term"):
        if not (inner := _nodes(node)):
            return []
        node = inner[-1]
    return _nodes(node) if node.data == kind else []


def _members(node: Any) -> list[Any]:
    members = _parts(node, "body") or _parts(node, "object")
    is_dynamic = node.data == "block" and _word(_nodes(node)[0]) == "dynamic"
    return (
        [inner for each in members if _name(each) == "content" for inner in _members(each)] if is_dynamic else members
    )


def _name(member: Any) -> str:
    first, *rest = _nodes(member)
    return _word(rest[0] if member.data == "block" and _word(first) == "dynamic" else first)


def _word(node: Any) -> str:
    return "".join(node.scan_values(lambda token: isinstance(token, str))).strip('"')
