"""The guide's plugin, installed as a package of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
SIDES = ["--domain", "flags", "--desired", "desired.yaml", "--observed", "observed.yaml"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copytree(EXAMPLE, folder / "source")
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--target", "site", "./source"]
    subprocess.run([sys.executable, "-m", "pip", *install], cwd=folder, check=True, capture_output=True)
    return folder / "site"


@pytest.fixture
def python(site, tmp_path):
    shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("desired.yaml", "observed.yaml", "test_contract.py"):
        shutil.copy(EXAMPLE / name, tmp_path)
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    return lambda *words: subprocess.run(
        [sys.executable, "-m", *words], cwd=tmp_path, env=env, capture_output=True, text=True, check=False
    )


def test_it_is_under_100_lines():
    files = [EXAMPLE / "pyproject.toml", *EXAMPLE.glob("verifier_flags/**/*.py"), *EXAMPLE.glob("*/policies/*.yaml")]
    assert sum(len(file.read_text().splitlines()) for file in files) < 100


def test_it_passes_the_contract(python):
    result = python("pytest", "-q", "test_contract.py")
    assert result.returncode == 0, result.stdout


def test_the_contract_fails_a_plugin_that_leaks_and_sees_no_orphans(python, tmp_path):
    for file, old, new in (
        ("policies/flags.yaml", "secret: [token]", ""),
        (
            "__init__.py",
            "pair_by_id(declaration, observation",
            "pair_by_id(declaration, observation, in_scope=lambda id: False",
        ),
    ):
        file = tmp_path / "site/verifier_flags" / file
        file.write_text(file.read_text().replace(old, new))
    contract = tmp_path / "test_contract.py"
    contract.write_text(
        contract.read_text().replace('"token"', '"bucket"')
    )  # The core would seal a `token` by its name.
    result = python("pytest", "-q", "test_contract.py", "-k", "not mistake")
    failed = [line for line in result.stdout.splitlines() if "FAILED" in line]
    assert {line.split("::")[2].partition("[")[0] for line in failed} == {
        "test_a_secret_reaches_no_output",
        "test_a_difference_is_drift_of_that_object",
    }


def test_the_contract_fails_a_plugin_that_skips_what_it_cannot_name(python, tmp_path):
    file = tmp_path / "site/verifier_flags/__init__.py"
    file.write_text(file.read_text().replace("        else:\n", "        elif name:\n"))
    result = python("pytest", "-q", "test_contract.py", "-k", "never_helps and missing")
    assert result.returncode == 1
    assert "the key $.name in" in result.stdout


def test_a_suggested_rule_passes_its_tests_and_excuses_the_drift(python):
    assert python("verifier", "verify", *SIDES).returncode == 1
    for words in (
        ["verifier", "policy", "suggest", *SIDES, "--reason", "An experiment", "--output", "rules/variant.yaml"],
        ["verifier", "policy", "test", "rules", "--fail-under", "100"],
        ["pytest", "-q", "rules"],
        ["verifier", "verify", *SIDES, "--policy", "rules"],
    ):
        result = python(*words)
        assert result.returncode == 0, result.stdout + result.stderr
