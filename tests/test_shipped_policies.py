"""Every shipped policy passes the tests beside it, and they cover all of it, on both CEL engines."""

from collections import Counter
from pathlib import Path

import pytest

from support.cli import run
from verifier.reading import read_file
from verifier.system import plugins
from verifier.system.shipped_policies import SIGNS, TEST_SUFFIX, ShippedPolicies

ROOT = Path(__file__).parent.parent
FILES = sorted(
    str(file.relative_to(ROOT)) for folder in ("policies", "predicates") for file in (ROOT / folder).rglob("*.yaml")
)
TEST_FILES = [file for file in FILES if file.endswith(TEST_SUFFIX)]
INDEXES = [file for file in FILES if file.endswith(f"/platforms/{SIGNS}")]
# `policy test` has no format for this kind, so it is tested here.
PRECEDENCE = "policies/precedence.yaml"


def test_every_policy_has_tests_beside_it():
    assert TEST_FILES
    policies = set(FILES) - {*TEST_FILES, *INDEXES, PRECEDENCE}
    assert {file.removesuffix(".yaml") + TEST_SUFFIX for file in policies} == set(TEST_FILES)


@pytest.mark.parametrize("domain", sorted(plugins.domains()))
def test_no_two_policies_share_a_name(domain):
    """Bundles, `disable` and replacing all go by the name."""
    names = Counter(each.name for each in ShippedPolicies(plugins.new_domain(domain).policy_folders()).everything())
    assert [name for name, count in names.items() if count > 1] == []


def test_every_platform_has_signs():
    listed = {
        str(Path(index).with_name(f"{name}.yaml"))
        for index in INDEXES
        for name, signs in read_file(ROOT / index)[0].value["signs"].items()
        if isinstance(signs, list) and signs and all(isinstance(sign, str) and sign for sign in signs)
    }
    assert listed == {file for file in FILES if "/platforms/" in file} - {*TEST_FILES, *INDEXES}


@pytest.mark.parametrize("level", ["platform", "environment", "tenant", "runtime"])
@pytest.mark.parametrize(
    "field", ["replicas", "securityContext", "podSecurityContext", "hostNetwork", "hostPID", "hostIPC", "hostPath"]
)
def test_precedence_keeps_isolation_from_the_top_levels(level, field, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in (("base", 1), (level, 2)):
        Path(f"{name}.yaml").write_text(f"{{kind: Service, metadata: {{name: shop}}, spec: {{{field}: {value}}}}}")
    result = run("config", "show", "--layer", "base=base.yaml", "--layer", f"{level}={level}.yaml")
    outside = level in ("tenant", "runtime") and field != "replicas"
    assert (result.code, "outside the remit" in result.out + result.err) == (int(outside), outside)


@pytest.mark.parametrize("cel", ["cel-expr-python", "cel-python"])
@pytest.mark.parametrize("file", TEST_FILES)
def test_policy(file, cel):
    result = run("policy", "test", ROOT / file, "--cel", cel, "--fail-under", 100)
    assert result.code == 0, result.out + result.err
