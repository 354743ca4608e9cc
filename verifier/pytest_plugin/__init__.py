"""The pytest plugin. Every suite on the machine loads this module, so all else is imported on use."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from verifier.pytest_plugin.fixture import Verify
    from verifier.pytest_plugin.results import ResourceResult, ResourceSelection, Result

__all__ = ["ResourceResult", "ResourceSelection", "Result", "Verify"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'fixture' if name == 'Verify' else 'results'}"), name)


_TESTED = (b"Policy", b"Gate", b"Comparison", b"Precedence")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verifier", "drift verification")
    group.addoption(
        "--verifier-env",
        action="append",
        metavar="NAME",
        help="add a test for each resource of this environment; may be repeated",
    )
    group.addoption("--verifier-project", metavar="FILE", help="the verifier.yaml that has the environments")
    group.addoption("--verifier-wait", metavar="DURATION", help="how long to wait for --verifier-env to converge")
    parser.addini("verifier_environments", "the default for --verifier-env", type="args")
    parser.addini("verifier_project", "the default for --verifier-project, relative to this file")
    parser.addini("verifier_wait", "the default for --verifier-wait")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "verifier_environment: a test of an environment or of one of its resources")
    config.addinivalue_line("markers", "verifier_policy: a test from a policy's test file")
    if names := config.getoption("verifier_env") or config.getini("verifier_environments"):
        from verifier.pytest_plugin.environments import Environments

        wait = config.getoption("verifier_wait") or config.getini("verifier_wait") or None
        config.pluginmanager.register(Environments(names, _project(config), wait), "verifier-environments")
    elif config.getoption("verifier_wait"):
        raise pytest.UsageError("--verifier-wait needs an environment: pass --verifier-env NAME")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(".test.yaml") or not _mentions_our_format(file_path):
        return None
    from verifier.pytest_plugin.policy_files import PolicyFile, is_ours

    return (
        PolicyFile.from_parent(parent, path=file_path, project=_project(parent.config)) if is_ours(file_path) else None
    )


@pytest.fixture(scope="session")
def verify(pytestconfig: pytest.Config) -> Verify:
    """Takes the arguments of `verifier.verify`, and gives a result with `assert_converged()` and the `report`."""
    from verifier.pytest_plugin.fixture import Verify

    return Verify(_project(pytestconfig))


def _project(config: pytest.Config) -> Path | None:
    if given := config.getoption("verifier_project"):
        return config.invocation_params.dir / str(given)
    written = config.getini("verifier_project")
    return (config.inipath.parent if config.inipath else config.rootpath) / str(written) if written else None


def _mentions_our_format(file: Path) -> bool:
    try:
        content = file.read_bytes().replace(b"\0", b"")  # Without its zero bytes, UTF-16 matches too.
    except OSError:
        return False
    return b"verifier/" in content or any(kind + b"Test" in content for kind in _TESTED)
