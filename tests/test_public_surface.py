"""The reference pages list exactly what the code makes public, and all that release 0.1.0 made public still exists."""

import json
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from verifier import hookspecs
from verifier.change.deploy_command import DeployCommand
from verifier.domain import capabilities
from verifier.domain.question import Question
from verifier.plugin import Domain
from verifier.policy.formats import POLICY_KINDS
from verifier.policy.policy import TEST_KINDS
from verifier.system.plugins import new_domain

ROOT = Path(__file__).resolve().parents[1]
GENERATOR = runpy.run_path(ROOT / "scripts" / "generate_reference.py")
SOURCE = "\n".join(file.read_text("utf-8") for top in ("verifier", "plugins") for file in (ROOT / top).rglob("*.py"))

# For each table of keys: its page, its heading, and the JSON Schema and definition that it describes.
# test_json_schemas.py holds the schemas to the models.
KEY_TABLES = [
    ("project-file", "Top-level keys", "project", "_Heading"),
    ("project-file", "Keys of an environment", "project", "Environment"),
    ("project-file", "desired", "project", "Desired"),
    ("project-file", "helm", "project", "Helm"),
    ("project-file", "helmfile", "project", "Helmfile"),
    ("project-file", "kustomize", "project", "Kustomize"),
    ("project-file", "target", "project", "Target"),
    ("project-file", "scope", "project", "ScopeSettings"),
    ("project-file", "observed", "project", "Observed"),
    ("project-file", "pins", "project", "Pins"),
    ("policies", "IgnorePolicy", "policy", "IgnoreRule"),
    ("policies", "Checks", "policy", "Check"),
    ("policies", "Normalization", "policy", "NormalizationRule"),
    ("policies", "Gate", "policy", "GateRule"),
    ("policies", "Comparison", "policy", "ComparisonRule"),
    ("policies", "Policy tests", "policy-test", "Scenario"),
    ("policies", "Expectations", "policy-test", "Expectation"),
    ("policies", "Gate tests", "policy-test", "GateScenario"),
    ("other-domains", "Identifying objects", "policy", "Identity"),
]


def quoted(text):
    return set(re.findall(r"`([^`]+)`", text))


def section(page, title):
    """The text under a heading, up to the next heading of any level."""
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.search(rf"^#+ {title}\n(.*?)(?=^#+ |\Z)", text, re.MULTILINE | re.DOTALL)[1]


def first_column(text):
    """The names in the first column of the text's first table."""
    table = re.search(r"^(\|.*\n)+", text, re.MULTILINE)[0]
    return {name.partition(":")[0] for row in table.splitlines()[2:] for name in quoted(row.split("|")[1])}


def hooks():
    return {name for name in vars(hookspecs) if name.startswith("verifier_")}


def domain_members():
    protocols = [each for name, each in vars(capabilities).items() if name.startswith("Supports")]
    return {name for each in (Domain, *protocols) for name in vars(each) if not name.startswith("_")}


def pytest_names():
    source = (ROOT / "verifier" / "pytest_plugin" / "__init__.py").read_text(encoding="utf-8")
    return {*re.findall(r'(?:addoption\(|addini\(|"markers",)\s*"([\w-]+)', source), "verify"}


def variables():
    """Every name in the source that has the form of an environment variable."""
    return {
        *re.findall(r"\b[A-Z]+(?:_[A-Z]+)*\b", SOURCE),
        *(
            f"VERIFIER_{name.upper()}"
            for domain, target in {
                "compose": {"engine": "unix:///unused.sock"},
                "documents": {},
                "kubernetes": {},
            }.items()
            for name in DeployCommand([], new_domain(domain), Question(target=target), "plan").values("render")
        ),
    }


def formats():
    marks = re.findall(r'"(verifier\.[a-z-]+)/(v\d+)?"', SOURCE)
    marks += [(f"verifier.{noun}", "v1") for noun in re.findall(r'FileFormat\("(\w+)"', SOURCE)]
    statements = re.findall(r'"(urn:[\w-]*verifier:[\w:]+)"', SOURCE)
    return {*(f"{name}/{version or 'v1'}" for name, version in marks), *statements, *POLICY_KINDS, *TEST_KINDS}


def test_the_generated_pages_are_current():
    for page, text in GENERATOR["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, "run scripts/generate_reference.py"


@pytest.mark.parametrize("module", ["verifier", "verifier.plugin", "verifier.testing"])
def test_python_names(module):
    imported = import_module(module)
    assert all(hasattr(imported, name) for name in imported.__all__)


@pytest.mark.parametrize(("page", "title", "schema", "model"), KEY_TABLES)
def test_a_table_of_keys_has_exactly_the_keys_of_its_model(page, title, schema, model):
    definitions = json.loads((ROOT / "schemas" / f"{schema}.schema.json").read_text(encoding="utf-8"))["$defs"]
    assert first_column(section(page, title)) == set(definitions[model]["properties"])


def test_hooks():
    assert first_column(section("python", "Plugins")) == hooks()


def test_every_member_of_a_domain_is_documented():
    text = section("python", "Writing a domain") + section("python", "Optional capabilities")
    assert domain_members() <= {name.partition(" ")[0] for name in quoted(text)}


def test_pytest_options():
    assert quoted(section("python", "What will keep working").split("\n\nAny other")[0]) == pytest_names()


def test_environment_variables():
    listed = first_column(section("commands", "Environment variables"))
    ours = {name for name in variables() if name.startswith("VERIFIER_")}
    assert {name for name in listed if name.startswith("VERIFIER_")} == ours


def test_formats():
    listed = quoted(section("formats", "Stored formats") + section("formats", "Printed formats"))
    assert {name for name in listed if re.fullmatch(r"verifier\.[a-z-]+/v\d+|urn:.*|[A-Z]\w+", name)} == formats()


def test_all_that_release_0_1_made_public_still_exists():
    present = GENERATOR["python_names"]() | {
        "hooks": hooks(),
        "domain members": domain_members(),
        "pytest": pytest_names(),
        "variables": variables(),
        "formats": formats(),
    }
    for name, parser in GENERATOR["parsers"]().items():
        present[f"verifier {name}"] = [flag for each in GENERATOR["arguments_of"](parser) for flag in each.flags]
    released = yaml.safe_load((ROOT / "tests" / "public-surface-0.1.yaml").read_text(encoding="utf-8"))
    gone = [(owner, name) for owner, names in released.items() for name in names.split() if name not in present[owner]]
    assert gone == []
