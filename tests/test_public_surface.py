"""docs/public-surface.md lists exactly what is public. A change to either must be made in both."""

import argparse
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import verifier
from verifier import hookspecs
from verifier.authoring.suite import TEST_KINDS
from verifier.change import deploy_command as deploying
from verifier.cli.commands import COMMANDS
from verifier.policy.formats import POLICY_KINDS

ROOT = Path(__file__).resolve().parents[1]
PAGE = (ROOT / "docs" / "public-surface.md").read_text(encoding="utf-8")
SOURCE = "\n".join(file.read_text("utf-8") for top in ("verifier", "plugins") for file in (ROOT / top).rglob("*.py"))


def quoted(text):
    return set(re.findall(r"`([^`]+)`", text))


def section(title):
    return PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]


def rows(title):
    return {name: quoted(rest) for name, rest in re.findall(r"^\| `([^`]+)` \|(.*)$", section(title), re.MULTILINE)}


@pytest.mark.parametrize("module", ["verifier", "verifier.plugin", "verifier.testing"])
def test_python_names(module):
    imported = import_module(module)
    assert rows("Python")[module] == set(imported.__all__)
    assert all(hasattr(imported, name) for name in imported.__all__)


@pytest.mark.parametrize("function", ["verify", "gate"])
def test_arguments(function):
    assert rows("Python")[f"verifier.{function}()"] == set(inspect.signature(getattr(verifier, function)).parameters)


def test_hooks():
    assert rows("Hooks").keys() == {name for name in vars(hookspecs) if name.startswith("verifier_")}


def test_commands_and_their_flags():
    groups = rows("Groups of flags")
    listed = {
        name: {flag for each in cell for flag in groups.get(each, [each])} for name, cell in rows("Commands").items()
    }
    real = {}
    for command in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(command.module).configure(parser)
        real[command.name] = {flag for action in parser._actions for flag in action.option_strings}
    assert listed == real


def test_pytest_options():
    source = (ROOT / "verifier" / "pytest_plugin" / "__init__.py").read_text(encoding="utf-8")
    names = re.findall(r'(?:addoption\(|addini\(|"markers",)\s*"([\w-]+)', source)
    assert quoted(section("pytest")) == {*names, "verify"}


def test_environment_variables():
    from_deploying = {f"VERIFIER_{name.upper()}" for name in deploying.NAMES}
    listed = {name for name in quoted(section("Environment variables")) if name.startswith("VERIFIER_")}
    assert listed == set(re.findall(r"\bVERIFIER_[A-Z_]+", SOURCE)) | from_deploying


def test_formats():
    listed = quoted(section("Stored formats") + section("Printed formats"))
    marks = set(re.findall(r'"(verifier\.[a-z-]+)/(?:v\d+)?"', SOURCE))
    assert {name.partition("/")[0] for name in listed if re.fullmatch(r"verifier\.[a-z-]+/v\d+", name)} == marks
    assert set(re.findall(r'"(verifier\.[a-z-]+/v\d+|urn:[\w-]*verifier:[\w:]+)"', SOURCE)) <= listed
    assert {*POLICY_KINDS, *TEST_KINDS} <= listed
