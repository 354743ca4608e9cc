"""The policies that come with a domain. Each file is read once, and only when it is needed."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from verifier.model.digest import digest
from verifier.model.probes import PROBE_GROUP
from verifier.policy.matcher import fits
from verifier.policy.policy import Policy, read_policy
from verifier.policy.validated_form import from_validated_form
from verifier.reading import Document, read_file

TEST_SUFFIX = ".test.yaml"
SIGNS = "signs.yaml"
"""A file in `platforms/` that lists, for each policy file there, the signs of a platform that make it apply."""
VALIDATED = "validated.tsv"
"""A generated table. Each row has the SHA-256 of a policy file, its name, and the validated form of its policies."""
_FOLDERS = ("", "groups", "platforms", "optional")


class ShippedPolicies:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    @property
    def digest(self) -> str:
        """A digest of the files' bytes, since parsing the files that a run does not need would be slow."""
        by_folder = ((inner, self._files(inner)) for inner in _FOLDERS)
        held = [files for inner, files in by_folder if files or inner != "platforms"]
        return digest([[(file.name, _file_digest(file)) for file in files] for files in held])

    def for_groups(self, groups: Iterable[str]) -> list[Policy]:
        wanted = set(groups)
        files = self._files("") + [file for file in self._files("groups") if file.stem in wanted]
        return self._read(files + (_policy_files(probes_folder()) if PROBE_GROUP in wanted else []))

    def for_signs(self, signs: Collection[str]) -> list[Policy]:
        indexes = (file for file in self._files("platforms") if file.name == SIGNS)
        listed = (each for index in indexes for each in _signs_in(index).items())
        return self._read([file for file, globs in listed if _any_fits(globs, signs)])

    def optional(self) -> list[Policy]:
        return self._read(self._files("optional"))

    def everything(self) -> list[Policy]:
        files = [file for inner in _FOLDERS for file in self._files(inner)]
        return [*self._read(files + _policy_files(probes_folder())), shipped_precedence()]

    def _files(self, inner: str) -> list[Path]:
        return [file for folder in self._folders for file in _policy_files(folder / inner)]

    def _read(self, files: list[Path]) -> list[Policy]:
        return [policy for file in files for policy in _policies_in(file)]


def shipped_precedence() -> Policy:
    """The default Precedence policy. It serves every domain, and matters only when there are layers."""
    return _policies_in(_in_package("verifier_policies", "precedence.yaml"))[0]


def probes_folder() -> Path:
    """The predicates for probes serve every domain, and are in force only where there are probes."""
    return _in_package("verifier_predicates", "probes")


def _in_package(package: str, name: str) -> Path:
    return Path(import_module(package).__file__ or "").with_name(name)


def _any_fits(globs: Sequence[str], signs: Collection[str]) -> bool:
    patterns = [glob for glob in globs if "*" in glob]
    return any(glob in signs for glob in globs) or bool(patterns and any(fits(patterns, sign) for sign in signs))


@cache
def _signs_in(index: Path) -> dict[Path, list[str]]:
    listed = read_file(index)[0].value["signs"]
    return {index.with_name(f"{name}.yaml"): listed[name] for name in sorted(listed)}


@cache
def _file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _policy_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*.yaml") if not file.name.endswith(TEST_SUFFIX))


@cache
def _policies_in(file: Path) -> list[Policy]:
    """A form is found by the file's bytes, so a file that was edited, or is another plugin's, is read as it stands."""
    if form := _validated_forms().get(_file_digest(file)):
        with suppress(ValueError):
            return from_validated_form(form, partial(_document_at, file))
    return policies_written_in(file)


@cache
def _validated_forms() -> dict[str, bytes]:
    with suppress(OSError, ValueError), _in_package("verifier_policies", VALIDATED).open("rb") as table:
        return {sha.decode(): form for sha, _, form in (row.split(b"\t") for row in table)}
    return {}


def _document_at(file: Path, position: int) -> Document:
    return policies_written_in(file)[position].document


@cache
def policies_written_in(file: Path) -> list[Policy]:
    found = (read_policy(document, shipped=True) for document in read_file(file))
    return [policy for policy in found if isinstance(policy, Policy)]
