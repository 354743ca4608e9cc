"""Which domain a policy or a test is for."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from verifier.model.errors import InputError
from verifier.reading import read_file
from verifier.system import plugins
from verifier.system.shipped_policies import TEST_SUFFIX


def domain_of(file: Path, otherwise: str = plugins.DEFAULT_DOMAIN) -> str:
    """The domain that the file's tests name, or else the domain that ships the file, or else `otherwise`."""
    beside = file.with_name(file.name.removesuffix(".yaml") + TEST_SUFFIX)
    tests = beside if beside.is_file() else file
    with suppress(InputError):  # Whoever reads the file for its content reports its faults.
        for document in read_file(tests) if tests.is_file() else ():  # A pipe can be read only once.
            match document.value:
                case {"kind": "PolicyTest", "domain": str(name)}:
                    return name
    return shipping_domain(file) or otherwise


def shipping_domain(file: Path) -> str | None:
    folders = set(file.resolve().parents)
    for name, make in plugins.domains().items():
        if any(each.resolve() in folders for each in make().policy_folders()):
            return name
    return None
