"""Plans that are hard to provoke with the `local` provider, and bad input."""

import json
import zipfile

import pytest

import verifier
from support.cli import run
from support.objects import codes, ignore, predicate
from verifier.testing.contract import DomainContract


def resource(name, actions, before, after, change=(), **more):
    change = {"actions": actions, "before": before, "after": after, **dict(change)}
    return {"address": f"vm.{name}", "mode": "managed", "type": "vm", "change": change, **more}


def plan(*changes, **more):
    return {"format_version": "1.2", "planned_values": {}, "resource_changes": list(changes), **more}


SAME = {"size": 1}
QUIET = resource("quiet", ["no-op"], SAME, SAME)


class TestContract(DomainContract):
    domain = "opentofu"

    def arguments(self, folder, desired, observed, secret):
        changes = []
        for name in sorted({*desired, *observed}):
            before, after = ({"text": s[name], "key": secret} if name in s else None for s in (observed, desired))
            action = "no-op" if before == after else "update" if before and after else "create" if after else "delete"
            marks = dict.fromkeys(("before_sensitive", "after_sensitive"), {"key": True})  # noqa: RUF024
            changes.append(resource(name, [action], before, after, marks))
        (folder / "plan.json").write_text(json.dumps(plan(*changes)))
        return {"plan": folder / "plan.json"}


def verify(tmp_path, value):
    (tmp_path / "plan.json").write_text(json.dumps(value))
    return run("verify", "--domain", "opentofu", "--plan", tmp_path / "plan.json", "--format", "json")


@pytest.mark.parametrize(
    ("value", "exit_code", "code"),
    [
        (plan(QUIET, format_version="2.0"), 2, "invalid-input"),
        ({"format_version": "1.0", "values": {}}, 2, "not-an-observation"),
        ({"version": 4, "lineage": "x"}, 2, "not-an-observation"),
        ([1], 2, "not-an-observation"),
        (plan({"address": 1}), 2, "invalid-input"),
        (plan(QUIET, QUIET), 2, "invalid-input"),
        (plan(), 3, "nothing-declared"),
        (plan(QUIET, errored=True), 3, "plan-errored"),
        (plan(QUIET, complete=False), 3, "plan-incomplete"),
        (plan(QUIET, deferred_changes=[{}]), 3, "plan-incomplete"),
        (plan(QUIET, checks=[{"address": {"to_display": "check.a"}, "status": "unknown"}]), 3, "check-failed"),
        (plan(resource("a", ["teleport"], SAME, SAME)), 3, "unreadable"),
        (plan(resource("a", ["update"], SAME, {}, {"after_unknown": {"size": True}})), 3, "not-comparable"),
        (plan(QUIET, resource("a", ["read"], None, {}, mode="data")), 3, "not-comparable"),
        (plan(resource("a", ["update"], SAME, SAME)), 1, "changed"),
        (plan(resource("a", ["create", "delete"], SAME, SAME)), 1, "changed"),
        (plan(resource("a", ["no-op"], SAME, SAME, {"importing": {"id": "x"}})), 1, "changed"),
        (plan(QUIET, resource("quiet", ["delete"], SAME, None, deposed="ab12")), 1, "orphan-live"),
        (plan(QUIET, resource("a", ["forget"], SAME, None)), 1, "orphan-live"),
        (plan(QUIET, output_changes={"o": {"actions": ["update"], "before": 1, "after": 2}}), 1, "changed"),
    ],
)
def test_what_is_not_converged(tmp_path, value, exit_code, code):
    result = verify(tmp_path, value)
    assert result.code == exit_code, result.out + result.err
    assert f'"{code}"' in result.out


def test_a_binary_plan_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "plan", "w") as archive:
        archive.writestr("tfplan", "")
    result = run("verify", "--domain", "opentofu", "--plan", tmp_path / "plan")
    assert result.code == 2
    assert "show -json" in result.out + result.err


@pytest.mark.parametrize(("saved", "cause"), [(3, "outside"), (1, "both"), (2, "configuration")])
def test_the_cause_of_an_update(tmp_path, saved, cause):
    drift = resource("a", ["update"], {"size": saved}, {"size": 2})
    result = verify(tmp_path, plan(resource("a", ["update"], {"size": 2}, {"size": 3}), resource_drift=[drift]))
    [finding] = result.json["resources"][0]["findings"]
    assert (finding["cost"], finding["evidence"][-1]["cause"]) == ("in-place", cause)


def test_drift_that_the_plan_keeps_is_excused_by_name(tmp_path):
    result = verify(tmp_path, plan(QUIET, resource_drift=[resource("quiet", ["update"], {"size": 5}, SAME)]))
    assert result.code == 0
    assert "opentofu/accepted-drift" in result.json["resources"][0]["excused"][0]["rule"]


def test_the_shipped_policy_passes_its_tests(request):
    result = run("policy", "test", "--domain", "opentofu", request.config.rootpath / "policies" / "opentofu")
    assert result.code == 0, result.out + result.err


@pytest.mark.parametrize(("action", "before", "after"), [("delete", SAME, None), ("create", None, SAME)])
def test_a_predicate_sees_a_resource_that_has_one_side(tmp_path, action, before, after):
    checks = [
        {"name": "frozen", "expect": "resource.action == 'no-op'", "otherwise": "refused", "message": "Frozen"},
        {"name": "both", "expect": "desired.size == observed.size", "otherwise": "drift", "message": "Other"},
    ]
    header = {"apiVersion": "verifier/v1", "kind": "Predicate", "metadata": {"name": "t/p", "version": "1.0.0"}}
    (tmp_path / "plan.json").write_text(json.dumps(plan(QUIET, resource("a", [action], before, after))))
    report = verifier.verify(domain="opentofu", plan=tmp_path / "plan.json", policies=[header | {"checks": checks}])
    assert [one.verdict for each in report.resources for one in each.findings] == ["drift", "refused"]


def test_a_value_opposite_an_unknown_one_is_a_secret_only_if_it_is_marked(tmp_path):
    unknown = {"after_unknown": {"size": True}}
    marked = resource("b", ["update"], {"size": 4711}, {}, unknown | {"after_sensitive": {"size": True}})
    result = verify(tmp_path, plan(resource("a", ["update"], SAME, {}, unknown), marked))
    assert [one["observed"] for each in result.json["resources"] for one in each["findings"]] == [1, "(secret)"]


def test_a_waiver_that_cannot_be_evaluated_leaves_a_one_sided_resource_unknown(tmp_path):
    waiver = ignore(match={"name": "*"}, checks=["shop/predicate#check"], when="desired.size == 1")
    (tmp_path / "plan.json").write_text(json.dumps(plan(resource("a", ["delete"], SAME, None))))
    report = verifier.verify(domain="opentofu", plan=tmp_path / "plan.json", policies=[predicate("false"), waiver])
    assert "expression-failed" in codes(report)
