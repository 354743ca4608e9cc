"""Identity, orphans, owners of fields and Secrets, through the Python API."""

import json

import pytest

from support.objects import codes, config_map, deployment, manifest, served, verify

TEAM = {"labels": {"team": "shop"}}


def owned(name, owner):
    references = [{"apiVersion": "v1", "kind": "ConfigMap", "name": owner, "uid": f"uid-{owner}", "controller": True}]
    return served(config_map(name, TEAM), ownerReferences=references)


def orphans(*others, **options):
    report = verify(config_map(), [served(config_map()), *others], **{"selector": "team=shop", **options})
    return [each.name for each in report.resources if "orphan-live" in [finding.code for finding in each.findings]]


def test_the_namespace_is_a_default_and_no_filter():
    unplaced, elsewhere = config_map(metadata={"namespace": None}), config_map(metadata={"namespace": "other"})
    report = verify([unplaced, elsewhere], [served(config_map()), served(elsewhere)], namespace="shop")
    assert (report.counts["converged"], report.warnings) == (2, [])
    assumed = verify(unplaced, served(config_map()))
    assert codes(assumed) == ["missing-live"]
    assert "`default` is assumed" in assumed.warnings[0]


def test_a_cluster_scoped_object_loses_its_declared_namespace():
    role = manifest("ClusterRole", api_version="rbac.authorization.k8s.io/v1")
    live = served(role)
    del live["metadata"]["namespace"]
    assert codes(verify(role, live)) == []


def test_a_typed_list_gives_its_items_their_kind_and_one_page_is_not_complete():
    item = {key: value for key, value in served(config_map()).items() if key not in ("apiVersion", "kind")}
    page = {"apiVersion": "v1", "kind": "ConfigMapList", "metadata": {"continue": "next"}, "items": [item]}
    assert codes(verify(config_map(), page, complete=False)) == []
    assert codes(verify(config_map(), page)) == ["truncated-input"]


def test_other_files_in_a_folder_are_skipped_with_a_warning(tmp_path):
    (tmp_path / "web.json").write_text(json.dumps(config_map()))
    (tmp_path / "values.yaml").write_text("replicas: 2\n")
    report = verify(tmp_path, served(config_map()))
    assert codes(report) == []
    assert "values.yaml:1: skipped" in report.warnings[0]


def test_a_generated_name_cannot_be_looked_for():
    assert codes(verify(config_map(None, {"generateName": "job-"}), [])) == ["not-observed"]


def test_orphans_are_looked_for_only_within_the_selector():
    others = served(config_map("stray", TEAM)), served(config_map("foreign"))
    assert orphans(*others) == ["stray"]
    assert orphans(*others, selector=None) == []
    assert codes(verify(config_map(), served(config_map()), selector="a=b", complete=False)) == ["scope-not-listed"]


def test_descendants_of_a_declared_object_are_no_orphans_but_a_cycle_is():
    assert orphans(owned("child", "web"), owned("grandchild", "child")) == []
    assert orphans(owned("a", "b"), owned("b", "a")) == ["a", "b"]


def test_a_finding_cites_the_manager_of_its_own_list_item():
    def record(manager, name):
        fields = {"f:env": {f'k:{{"name":"{name}"}}': {".": {}, "f:name": {}}}}
        for key in ('k:{"name":"web"}', "f:containers", "f:spec", "f:template", "f:spec"):
            fields = {key: fields}
        return {"manager": manager, "operation": "Update", "fieldsV1": fields}

    live = deployment(env=[{"name": "MODE"}, {"name": "DEBUG"}])
    managed = served(live, managedFields=[record("helm", "MODE"), record("kubectl-edit", "DEBUG")])
    (finding,) = verify(deployment(env=[{"name": "MODE"}]), managed).all_findings()
    assert [each["name"] for each in finding.cited("manager")] == ["kubectl-edit"]


def test_an_unowned_field_that_the_schema_lacks_is_unknown():
    assert codes(verify(deployment(), served(deployment(newerField=True)))) == ["unknown-field"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"key": "b25l"}, []),
        ({"key": "dHdv"}, [("changed", "$.data.key")]),
        ({}, [("removed", "$.data.key")]),
        ({"key": "b25l", "more": "b25l"}, [("added", "$.data.more")]),
        ({"key": "<redacted>"}, [("not-comparable", "$.data.key")]),
    ],
)
def test_a_secret_is_compared_key_by_key(data, expected):
    desired = manifest("Secret", data={"key": "dHdv"}, stringData={"key": "one"})
    report = verify(desired, served(manifest("Secret", data=data, type="Opaque")))
    assert [(finding.code, finding.path) for finding in report.all_findings()] == expected


def test_no_digest_depends_on_a_secret_value():
    def digests(value):
        secret = manifest("Secret", data={"key": value})
        report = verify(secret, served(secret))
        return report.desired["digest"], report.observation["digest"], report.secrets_bound

    assert digests("b25l") == digests("dHdv")
