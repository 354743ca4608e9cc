"""Digests, called marks, of the files and policies that a run was judged by. They show later whether those changed.

Taking them needs no target and no render.
"""

from __future__ import annotations

import hashlib
import hmac
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from verifier.domain.capabilities import SupportsFolders, implements
from verifier.formats.inputs import NamespacedPath, paths_among
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.reading.files import find_files
from verifier.run.request import Request
from verifier.secrets.key import local_key, read_key
from verifier.system import plugins
from verifier.system.own_outputs import is_own_output
from verifier.system.shipped_policies import ShippedPolicies


def policies_mark(own: Iterable[str], selection: Mapping[str, Any]) -> str:
    """`own` has the digest of each policy in force that is not shipped."""
    return digest([sorted(own), selection])


def shipped_mark(domain: str) -> str:
    """It covers the shipped policies that were not in force too, since only a render shows which are needed."""
    return ShippedPolicies(plugins.new_domain(domain).policy_folders()).digest


def deviations_mark(digests: Iterable[str]) -> str:
    return digest(sorted(digests))


def desired_mark(request: Request) -> dict[str, str] | None:
    """The digest is keyed, since a plain one would let a reader of the ledger test guesses at a secret in the files."""
    base = request.question.base
    try:
        key = local_key(create=True) if request.secret_key_file is None else read_key(request.secret_key_file)
        if not key:
            return None
        observed = {os.path.realpath(each) for each in paths_among(request.observed or ())}
        files = {file for file in map(os.path.realpath, _desired_files(request)) if file not in observed}
        contents = {os.path.relpath(file, base.resolve()): _content(Path(file)) for file in files}
    except (InputError, OSError):
        return None
    placed = [
        [os.path.relpath(each, base), each.namespace] for each in request.desired if isinstance(each, NamespacedPath)
    ]
    probes = [each.value for each in request.probes]
    said = digest([request.question.desired, {name: each for name, each in contents.items() if each}, *placed, *probes])
    return {"key": _keyed(key, "key"), "files": _keyed(key, said)}


def is_plain(request: Request) -> bool:
    """Whether the YAML and JSON files under `paths` are all that the desired state is made of."""
    domain = plugins.new_domain(request.domain)
    return not request.question.desired and not implements(domain, SupportsFolders.declare_paths)


def named_paths(request: Request) -> list[str]:
    """Each text in the settings of `desired`, taken as a path. Most name no file."""
    return [os.path.join(request.question.base, each) for each in _texts(request.question.desired)]


def _desired_files(request: Request) -> Iterator[str]:
    paths, base = paths_among(request.desired), request.question.base
    if is_plain(request):
        yield from (each.path for each in find_files(paths))
        return
    for path in (*paths, *named_paths(request)):
        if os.path.isfile(path):
            yield path
        elif os.path.isdir(path) and (path in paths or Path(path).resolve().is_relative_to(base.resolve().parent)):
            # A folder that contains the whole project is skipped, since most of its files are not desired state.
            yield from () if base.resolve().is_relative_to(os.path.realpath(path)) else _files_under(path)


def _files_under(path: str) -> Iterator[str]:
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in names if name[0] != "." and not name.endswith(".md"))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner)


def _content(file: Path) -> str | None:
    if not file.is_file() or is_own_output(file):
        return None
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _keyed(key: bytes, text: str) -> str:
    return hmac.new(key, f"verifier.inputs/{text}".encode(), "sha256").hexdigest()[:32]
