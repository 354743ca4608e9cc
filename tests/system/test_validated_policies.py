"""The generated table of validated policies saves time, and never changes what a policy says."""

import runpy
from pathlib import Path

import pytest

from verifier.system import shipped_policies
from verifier.system.shipped_policies import VALIDATED, ShippedPolicies, policies_written_in

ROOT = Path(__file__).parents[2]
GENERATOR = runpy.run_path(ROOT / "scripts" / "generate_validated_policies.py")
DELETION = ROOT / "predicates" / "kubernetes" / "deletion.yaml"


def described(policies):
    return [(each.body, repr(each.body), each.digest, each.shipped, each.document) for each in policies]


def test_the_table_is_up_to_date():
    is_current = (ROOT / "policies" / VALIDATED).read_text(encoding="utf-8") == GENERATOR["table"]()
    assert is_current, "run scripts/generate_validated_policies.py"


def test_each_form_gives_what_its_file_gives():
    for file in GENERATOR["policy_files"]():
        assert described(shipped_policies._policies_in(file)) == described(policies_written_in(file)), file


def test_an_edited_file_is_read_as_it_stands(tmp_path):
    (tmp_path / DELETION.name).write_text(DELETION.read_text().replace("otherwise: pending", "otherwise: drift"))
    [policy] = ShippedPolicies([tmp_path]).for_groups(())
    assert policy.members[0].otherwise == "drift"
    assert policy.digest != policies_written_in(DELETION)[0].digest


@pytest.mark.parametrize("damage", [None, b"", b"\xff\x00", "cut"])
def test_a_lost_or_damaged_table_costs_only_time(tmp_path, monkeypatch, damage):
    if damage is not None:
        (tmp_path / VALIDATED).write_bytes(GENERATOR["row"](DELETION).encode()[:-20] if damage == "cut" else damage)
    (tmp_path / DELETION.name).write_bytes(DELETION.read_bytes())
    monkeypatch.setattr(shipped_policies, "_in_package", lambda package, name: tmp_path / name)
    monkeypatch.setattr(shipped_policies, "_validated_forms", shipped_policies._validated_forms.__wrapped__)
    [policy] = ShippedPolicies([tmp_path]).for_groups(())
    assert policy.digest == policies_written_in(DELETION)[0].digest
