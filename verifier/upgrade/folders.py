"""A folder of `kind`/`metadata.name` documents, with whatever in it could not be read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from verifier.domain.base import Domain
from verifier.engine.secret_fields import seal_leaves
from verifier.model.digest import digest_of_each
from verifier.model.errors import InputError, Problem
from verifier.model.sides import ResourceId
from verifier.policy.path import Path
from verifier.reading import Document, find_files, read_file
from verifier.secrets.copies import Copies
from verifier.secrets.masks import hides_something, shown_value
from verifier.secrets.sealer import Sealer
from verifier.system import plugins

_SUFFIXES = (".yaml", ".yml", ".json")
_INDIRECT_NAME = re.compile(r"""\bname["']?\s*:[^\n]*(\{\{|\$\{|\\)""")
NO_GROUP = "?"
"""The group of a document without `apiVersion`, until another document tells it."""


@dataclass(frozen=True, slots=True)
class Unread:
    problem: Problem
    kind: str | None = None
    """The kind of object that it may hold. None means any kind, and the empty text means that it holds no object."""
    words: frozenset[str] | None = field(default=None, repr=False)
    """The words in a file that is text but does not parse. It can hold only objects whose names are among them."""

    def may_name(self, name: str) -> bool:
        return self.words is None or _words(name) <= self.words


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w-]+", text))


def _words_in(file: str) -> frozenset[str] | None:
    """The words in the file, or None if it may spell a name in some other way, such as with a template."""
    try:
        with open(file, encoding="utf-8") as stream:
            text = stream.read()
    except (OSError, UnicodeError):
        return None
    return None if "\0" in text or _INDIRECT_NAME.search(text) else _words(text)


@dataclass(slots=True)
class Folder:
    path: str
    objects: list[tuple[ResourceId, Document]] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)

    def digest(self, sealer: Sealer) -> str:
        """A digest of the objects, so that comments and the layout of files do not affect it."""
        ordered = sorted(self.objects, key=lambda each: each[0])
        values = (sealed(id, each.value, sealer) for id, each in ordered)
        if sealer.durable:
            return keyed_digest(values, sealer)
        return digest_of_each(map(copies_in([self]).masked, map(shown_value, values)))

    def hides_values(self) -> bool:
        """Whether its digest leaves something out when there is no key."""
        return any(is_secret(id) or hides_something(shown_value(each.value)) for id, each in self.objects)


def copies_in(folders: Sequence[Folder]) -> Copies:
    """Finds copies of these folders' secrets in other fields."""
    sealer, objects = Sealer(), [each for folder in folders for each in folder.objects]
    for id, document in objects:
        sealed(id, document.value, sealer)
    return Copies(sealer.secrets, {part for id, _ in objects for part in id})


def keyed_digest(values: Iterable[Any], sealer: Sealer) -> str:
    """A digest that covers every value, secret or not. Without the key, it cannot be used to test a guess."""
    return digest_of_each([sealer.seal(digest_of_each(values, sealer.key_id).encode())], sealer.key_id)


def key_id(sealer: Sealer) -> str | None:
    return sealer.key_id if sealer.durable else None


@cache
def package_domain() -> Domain:
    """The domain that knows the schemas and the secrets of packages. It is the same for every environment."""
    return plugins.new_domain(plugins.DEFAULT_DOMAIN)


def is_secret(id: ResourceId, path: Path = ()) -> bool:
    """Whether secrets may stand at or below the path."""
    return package_domain().may_hold_secrets(id, path)


def sealed(id: ResourceId, value: Any, sealer: Sealer, path: Path = ()) -> Any:
    if not is_secret(id, path):
        return value
    if isinstance(value, dict):
        return {key: sealed(id, inner, sealer, (*path, key)) for key, inner in value.items()}
    return seal_leaves(value, sealer)


def read_folder(path: str) -> Folder:
    """Raises InputError only if the folder itself cannot be read."""
    if not os.path.isdir(path):
        raise InputError(Problem("there is no such folder", "Check the path.", path, code="unreadable-file"))
    folder = Folder(path)
    for file in _files(path, folder):
        try:
            for document in read_file(file):
                _add(document, folder)
        except InputError as error:
            folder.unread.append(Unread(error.problems[0], words=_words_in(file)))
    return folder


def _files(path: str, folder: Folder) -> Iterator[str]:
    """The files in the folder. A broken link is recorded as unread, and the files beside it are still read."""
    try:
        yield from (each.path for each in find_files([path]))
    except InputError as error:
        broken = {each.file for each in error.problems}
        folder.unread += map(Unread, error.problems)
        for parent, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            files = (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
            yield from (each for each in files if each not in broken and each.lower().endswith(_SUFFIXES))


def _add(document: Document, folder: Folder) -> None:
    value = document.value
    fields = value if isinstance(value, dict) else {}
    kind, metadata = fields.get("kind"), fields.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    name, namespace, version = metadata.get("name"), metadata.get("namespace") or "", fields.get("apiVersion", "")
    if isinstance(value, list):
        for index in range(len(value)):
            _add(document.child([index]), folder)
    elif (kind == "List" or (str(kind).endswith("List") and not name)) and isinstance(fields.get("items"), list):
        _add(document.child(["items"]), folder)
    elif kind and name and all(isinstance(each, str) for each in (kind, name, namespace, version)):
        group = version.rpartition("/")[0] if version else NO_GROUP
        folder.objects.append((ResourceId(group, kind, namespace, name), document))
    elif value is not None:
        message, next_step = "this has no `kind` and `metadata.name` as text", "Add them, or move it out of the folder."
        may_hold = kind if isinstance(kind, str) and kind else None if "metadata" in fields else ""
        folder.unread.append(Unread(Problem(message, next_step, document.file, document.line), may_hold))
