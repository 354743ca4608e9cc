"""Undeclared objects that are, or follow from, declared ones."""

import pytest

from support.objects import codes, config_map, manifest, served, verify
from verifier.plugin import Sealer
from verifier_kubernetes.objects.observed import observed_entry

LABELS = {"labels": {"team": "shop"}}


def role(group, uid):
    return served(manifest("Role", api_version=f"{group}/v1", metadata=LABELS), uid=uid)


@pytest.mark.parametrize(("uid", "expected"), [("one", []), ("another", ["orphan-live"])])
def test_a_declared_object_is_no_orphan_under_a_second_group(uid, expected):
    declared = manifest("Role", api_version="rbac.authorization.k8s.io/v1", metadata=LABELS)
    observed = [served(declared, uid="one"), role("alias.example", uid)]
    assert codes(verify([declared], observed, selector="team=shop")) == expected


def test_an_orphan_under_two_groups_is_reported_once():
    observed = [served(config_map()), role("alias.example", "one"), role("rbac.authorization.k8s.io", "one")]
    report = verify([config_map()], observed, selector="team=shop")
    assert [each.group for each in report.resources if each.findings] == ["rbac.authorization.k8s.io"]


@pytest.mark.parametrize(("complete", "expected"), [(True, "drift"), (False, "unknown")])
def test_a_chain_of_owners_that_breaks_off_excuses_nothing(complete, expected):
    def owned(name, owner, **metadata):
        reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": owner, "uid": f"uid-{owner}"}
        return served(config_map(name), ownerReferences=[reference], **metadata)

    observed = [served(config_map()), owned("parent", "absent"), owned("child", "parent", **LABELS)]
    report = verify([config_map()], observed, selector="team=shop", complete=complete)
    assert {each.name: each.verdict for each in report.resources} == {"web": "converged", "child": expected}


def test_a_release_record_in_a_config_map_is_kept_without_its_content():
    record = config_map("sh.helm.release.v1.web.v1", {"labels": {"owner": "helm"}}, release="content")
    assert "data" not in observed_entry(served(record), Sealer()).value
