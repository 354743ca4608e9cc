import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.cli import run
from support.nordic import EXAMPLE
from support.programs import require
from verifier.config.packages import package_of
from verifier.project.file import Project
from verifier.secrets.sealer import Sealer
from verifier.upgrade.assessment import Upgrade
from verifier.upgrade.folders import read_folder
from verifier.upgrade.records import ConflictDecision

SIDES = ("old", "new", "overlay")


def thing(spec, name="a", kind="Flow"):
    return {"kind": kind, "metadata": {"name": name}, "spec": spec}


def lay_out(root, *sides):
    for side, objects in zip(SIDES, sides, strict=True):
        (root / side).mkdir(exist_ok=True)
        (root / side / "all.yaml").write_text("".join(f"--- {json.dumps(each)}\n" for each in objects))


def upgrade(root, *more, old="old", new="new"):
    folders = ["--old", root / old, "--new", root / new, "--overlay", root / "overlay"]
    return run("config", "upgrade", *folders, "--format", "json", *more)


def found(result):
    return {name: count for name, count in result.json["counts"].items() if count}


def settle(root, take, *more, **versions):
    choices = [f"--decide={each['id']}={take}" for each in upgrade(root, *more, **versions).json["conflicts"]]
    files = ["--decisions", root / "decisions.json", "--binding", root / "binding.json"]
    return upgrade(root, *choices, "--reason", "agreed", *files, "--bind", *more, **versions)


A, B, B2 = {"name": "a", "v": 1}, {"name": "b", "v": 1}, {"name": "b", "v": 2}


@pytest.mark.parametrize(
    ("old", "new", "overlay", "expected"),
    [
        ({"x": 1}, {"x": 1}, None, "unchanged"),
        ({"x": 1}, {"x": 2}, {"x": 2}, "clean"),
        ({"x": 1}, {"x": 2}, {"y": 2}, "clean"),
        ({"x": 1}, {"x": 2}, {"x": 1}, "conflict"),
        ({"x": 0}, {"x": 1}, {"x": True}, "conflict"),
        ({"x": 1}, {"x": 1}, {"x": None}, "customer-only"),
        ({"x": 1}, {}, {"x": None}, "clean"),
        ({"x": 1}, {"x": 2}, {"x": None}, "conflict"),
        ({"x": 1}, {}, {"x": 2}, "conflict"),
        ({"p": {"x": 1}}, {}, {"p": {"y": 1}}, "conflict"),
        ({"p": {"x": 1}}, {}, {"p": {"x": None}}, "clean"),
        ({"p": {"x": 1}}, {"p": "off"}, {"p": {"x": 2}}, "conflict"),
        ({"p": {"x": 1}}, {"p": {"x": 2}}, {"p": None}, "conflict"),
        ([A, B], [B2, A], [A | {"v": 3}], "clean"),
        ([A, B], [A], [B2], "conflict"),
        ([A, B], [A, B2], [{"name": "b", "$patch": "delete"}], "conflict"),
        ([A], [A], [A, A], "unknown"),
        ([1], [1, 2], [1, 3], "conflict"),
        (None, {"x": 1}, {"x": 1}, "clean"),
        (None, {"x": 1}, {"x": 2}, "conflict"),
        (None, None, {"x": 2}, "customer-only"),
        ({"x": 1}, None, None, "clean"),
        ({"x": 1}, None, {"x": 2}, "conflict"),
    ],
)
def test_classes(tmp_path, old, new, overlay, expected):
    lay_out(tmp_path, *([] if each is None else [thing(each)] for each in (old, new, overlay)))
    result = upgrade(tmp_path)
    assert (found(result), result.code) == ({expected: 1}, {"conflict": 1, "unknown": 3}.get(expected, 0))


def test_what_an_unreadable_file_may_hold_is_not_removed(tmp_path):
    lay_out(tmp_path, [thing(1), thing(1, "b")], [thing(1)], [])
    (tmp_path / "new" / "b.yaml").write_text("kind: [")
    result = upgrade(tmp_path, "--binding", tmp_path / "binding.json", "--bind")
    assert (found(result), result.code) == ({"unchanged": 1, "unknown": 1}, 3)
    assert not (tmp_path / "binding.json").exists()


def test_duplicates_and_empty_folders_are_unknown(tmp_path):
    lay_out(tmp_path, [thing(1)], [thing(1), thing(2)], [])
    assert found(upgrade(tmp_path)) == {"unknown": 1}
    lay_out(tmp_path, [], [], [])
    assert upgrade(tmp_path).code == 3


def test_a_decision_holds_only_for_its_values_and_a_bound_version_is_locked(tmp_path):
    lay_out(tmp_path, [thing(1)], [thing(2)], [thing(3)])
    assert settle(tmp_path, "overlay").code == 0
    lay_out(tmp_path, [thing(1)], [thing(4)], [thing(3)])
    assert upgrade(tmp_path, "--decisions", tmp_path / "decisions.json").code == 1
    refused = upgrade(tmp_path, "--binding", tmp_path / "binding.json")
    assert refused.code == 2
    assert "is locked" in refused.out


def test_a_value_that_was_given_up_does_not_return_with_the_next_upgrade(tmp_path):
    lay_out(tmp_path, [thing(1)], [thing(2)], [thing(3)])
    settle(tmp_path, "standard")
    shutil.copytree(tmp_path / "new", tmp_path / "next")
    following = ("--binding", tmp_path / "binding.json")
    assert upgrade(tmp_path, *following, old="new", new="next").code == 1
    (tmp_path / "overlay" / "all.yaml").unlink()
    assert upgrade(tmp_path, *following, old="new", new="next").code == 0


def test_secrets_are_compared_unseen_and_decided_only_under_a_key(tmp_path):
    lay_out(tmp_path, *([thing({"k": f"hunter{n}"}, kind="Secret")] for n in range(3)))
    (tmp_path / "key").write_text("0123456789abcdef" * 4)
    assert settle(tmp_path, "overlay").code == 2
    result = settle(tmp_path, "overlay", "--secret-key-file", tmp_path / "key")
    assert (found(result), result.code) == ({"conflict": 1}, 0)
    assert "hunter" not in result.out + "".join(each.read_text() for each in tmp_path.glob("*.json"))


def _containers(inner):
    named = st.dictionaries(st.sampled_from("mn"), inner, min_size=1)
    return st.dictionaries(st.sampled_from("xy"), inner) | named.map(
        lambda items: [{"name": name, "v": value} for name, value in items.items()]
    )


VALUES = st.recursive(st.sampled_from([1, 2, "on", None, [1], [2]]), _containers, max_leaves=4)
PACKAGES = st.dictionaries(st.sampled_from("ab"), VALUES)
SEEDED = settings(max_examples=200, derandomize=True, deadline=None)


def upgrade_of(sides):
    with tempfile.TemporaryDirectory() as root:
        lay_out(Path(root), *([thing(spec, name) for name, spec in side.items()] for side in sides))
        return Upgrade(*(read_folder(f"{root}/{side}") for side in SIDES), Sealer())


def holds(value, patch):
    if isinstance(patch, dict):
        return all(holds(value.get(key) if isinstance(value, dict) else None, patch[key]) for key in patch)
    if isinstance(patch, list) and isinstance(patch[0], dict):
        return isinstance(value, list) and all(any(holds(item, each) for item in value) for each in patch)
    return value == patch


@SEEDED
@given(st.tuples(PACKAGES, PACKAGES, PACKAGES))
def test_every_object_of_the_union_gets_exactly_one_class(sides):
    assessment, union = upgrade_of(sides).assess(), sorted(set().union(*sides))
    assert [each.name for each in assessment.objects] == [f"Flow/{name}" for name in union]
    assert sum(assessment.counts.values()) == len(union)


@SEEDED
@given(st.tuples(PACKAGES, PACKAGES, PACKAGES))
def test_no_overlay_value_is_lost_without_a_conflict(sides):
    subject = upgrade_of(sides)
    first = subject.assess()
    keep = [
        ConflictDecision(object=c.object, path=c.path, conflict=c.id, take="overlay", reason="r") for c in first.open
    ]
    for each in [*(one for one in first.objects if not one.conflicts), *subject.assess(keep).objects]:
        if (name := each.name.removeprefix("Flow/")) in sides[2]:
            assert holds(each.result.value, thing(sides[2][name], name))


def test_the_nordic_package_is_decided_bound_planned_and_verified(cluster, tmp_path, monkeypatch):
    require("kubectl")
    root = Path(shutil.copytree(EXAMPLE / "package", tmp_path / "package"))
    monkeypatch.chdir(root)
    cluster.kubectl("create", "namespace", "nordic-package")
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    target = json.dumps({"context": cluster.context, "kubeconfig": str(cluster.kubeconfig), "uid": uid})
    project = root / "verifier.yaml"
    project.write_text(project.read_text().replace("{context: nordic-test}", target) + "ledger: ledger.db\n")

    def plan_and_deploy(name):
        from verifier.change.plan import plan_from
        from verifier.change.planner import approved_run

        code = run("change", "plan", "nordic-package", "--id", name, "-o", f"{name}.json").code
        plan = plan_from(json.loads((root / f"{name}.json").read_text()))
        cluster.kubectl("apply", "--server-side", "-f", "-", input=approved_run(plan, Project.load())[1].decode())
        return code, [each.name.split()[0] for each in plan.unmet]

    assert plan_and_deploy("before") == (1, ["conflict", "conflict", "binding"])
    assert run("verify", "nordic-package").code == 0
    versions = {"old": "standard/1.0.0", "new": "standard/1.1.0"}
    counts = upgrade(root, **versions).json["counts"]
    assert (sum(counts.values()), counts["conflict"]) == (108, 2)
    assert settle(root, "overlay", **versions).code == 0
    behind = run("verify", "nordic-package", "--format", "json")
    assert behind.code == 1
    assert "binding in use is not the declared one" in behind.out
    assert plan_and_deploy("after") == (0, [])
    verified = run("verify", "nordic-package", "--format", "json")
    assert (verified.code, verified.json["counts"]["converged"]) == (0, 107)
    package = package_of(Project.load(), "nordic-package")
    assert ([each["version"] for each in package["lineage"]], package["upgrade"]) == (["1.0.0", "1.1.0"], None)
    (root / "overlay" / "more.yaml").write_text(json.dumps(thing(1)))
    assert run("verify", "nordic-package").code == 2


@pytest.mark.parametrize("side", SIDES)
def test_a_broken_file_leaves_the_objects_that_it_does_not_name(tmp_path, side):
    lay_out(tmp_path, [thing(1)], [thing(1)], [thing(1, "own")])
    (tmp_path / side / "broken.yaml").write_text("metadata: {name: other")
    result = upgrade(tmp_path)
    assert (found(result), result.code) == ({"unchanged": 1, "customer-only": 1, "unknown": 1}, 3)


@pytest.mark.parametrize("name", ["a", "{{ .Name }}"])
def test_a_broken_overlay_that_may_name_an_object_makes_it_unknown(tmp_path, name):
    lay_out(tmp_path, [thing(1)], [thing(2)], [])
    (tmp_path / "overlay" / "broken.yaml").write_text(f"metadata: [name: {name}")
    assert found(upgrade(tmp_path)) == {"unknown": 1}


def test_what_a_policy_calls_secret_is_not_shown(tmp_path):
    lay_out(tmp_path, *([thing({"pin": f"hidden-{side}"})] for side in SIDES))
    rule = {"name": "pin", "match": {"kind": "Flow"}, "paths": ["$.spec"], "secret": ["pin"]}
    head = {"apiVersion": "verifier/v1", "kind": "Normalization", "metadata": {"name": "x/pin", "version": "1.0.0"}}
    (tmp_path / "policy.yaml").write_text(json.dumps(head | {"rules": [rule]}))
    assert settle(tmp_path, "overlay", "--policy", tmp_path / "policy.yaml").code == 2
    (tmp_path / "secret.key").write_text("0123456789abcdef" * 4)
    key = ("--secret-key-file", tmp_path / "secret.key")
    result = settle(tmp_path, "overlay", "--policy", tmp_path / "policy.yaml", *key)
    assert (found(result), result.code) == ({"conflict": 1}, 0)
    assert "hidden" not in result.out
    assert upgrade(tmp_path, "--binding", tmp_path / "binding.json", *key).code == 0
