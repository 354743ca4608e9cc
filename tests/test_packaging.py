"""The wheel, and an install from a git URL, do the main job with nothing from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from support.cli import run
from support.programs import require

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["package-dir"]
MAIN_JOB = ["verify", "--desired=desired", "--observed=observed.json", "--complete", "--selector=team=shop"]
MAIN_JOB += ["--at=2030-01-31T12:00:00Z", "--format=json"]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def pip(command, *arguments):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    call(sys.executable, "-m", "pip", command, *offline, *arguments)


def as_wheel(source):
    pip("wheel", "--wheel-dir", source.with_name("dist"), source)
    (wheel,) = source.with_name("dist").glob("drift_verifier-*-py3-none-any.whl")
    return wheel


def as_git_url(source):
    require("git")
    unconfigured = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    unconfigured |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for step in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"]):
        call("git", *step, cwd=source, env=unconfigured)
    return f"git+{source.as_uri()}"


def files_under(folder):
    return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc"}


@pytest.fixture
def source(tmp_path):
    """A copy, since a build leaves files beside its source."""
    copy = tmp_path / "source"
    for folder in PACKAGES.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def dependencies(tmp_path):
    """All that is installed here except verifier itself, whose code and entry points would hide a fault."""
    folder = tmp_path / "dependencies"
    folder.mkdir()
    for site in {Path(sysconfig.get_path(name)).resolve() for name in ("purelib", "platlib")}:
        for entry in site.iterdir():
            if "verifier" not in entry.name and not (folder / entry.name).exists():
                (folder / entry.name).symlink_to(entry)
    return folder


@pytest.mark.parametrize("packaged", [as_wheel, as_git_url])
def test_an_install_does_the_main_job_outside_the_checkout(packaged, source, dependencies, tmp_path, monkeypatch):
    target = tmp_path / "installed"
    expected_files = {package: files_under(source / folder) for package, folder in PACKAGES.items()}
    pip("install", "--no-compile", "--target", target, packaged(source))
    shutil.rmtree(source)
    assert {package: files_under(target / package) for package in PACKAGES} == expected_files

    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "shop", tmp_path / "shop"))
    # -S leaves out site-packages, and with it the editable install.
    command = [sys.executable, "-S", target / "bin" / "verifier", *MAIN_JOB]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (target, dependencies)))}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and done.stdout, done.stderr
    assert json.loads(done.stdout)["verdict"] == "drift"
    assert done.stdout == run(*MAIN_JOB).out


def test_a_class_name_means_one_thing():
    sources = [file for folder in ("verifier", "plugins") for file in (ROOT / folder).rglob("*.py")]
    names = Counter(name for file in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text()))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
