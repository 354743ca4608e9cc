import base64
import json
import shutil

import pytest

from support import nordic
from support.cli import run
from support.control_plane import PROGRAMS, ControlPlane
from support.programs import require


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    require(*PROGRAMS)
    folder = tmp_path_factory.mktemp("nordic")
    with ControlPlane(folder / "cluster") as plane:
        yield plane, nordic.deploy(plane, folder / "project")


def verify(project):
    return run("verify", nordic.ENVIRONMENT, "--project", project, "--format", "json").json


def faults(report):
    found = [(each["name"], finding["code"]) for each in report["resources"] for finding in each["findings"]]
    return found + [("", finding["message"]) for finding in report["findings"]]


def test_a_switched_off_release_is_an_orphan(deployed):
    _, project = deployed
    report = verify(project)
    assert ("legacy-credentials", "orphan-live") in faults(report)
    assert {code for _, code in faults(report)} == {"orphan-live"}
    assert "fake-legacy-password" not in json.dumps(report)
    workloads = {each["name"]: each for each in report["resources"] if each["kind"] in ("Deployment", "StatefulSet")}
    assert [each["verdict"] for each in workloads.values()] == ["converged"] * 37
    assert {each["namespace"] for each in workloads.values()} == {"nordic-shop", "nordic-office", "nordic-data"}
    (replicas,) = [each for each in workloads["gateway"]["excused"] if each.get("path") == "$.spec.replicas"]
    assert (replicas["desired"], replicas["observed"]) == (1, 3)


def test_the_whole_change_loop(deployed, tmp_path):
    """It uninstalls the `secrets` release, so it comes after the test that needs it."""
    plane, original = deployed
    project = shutil.copytree(original.parent, tmp_path / "project")
    summary = nordic.loop(project).rpartition("\nSummary\n")[2]
    for sentence in (
        "Plan change-42 for nordic-test, digest ",
        "release-desk in role release-manager",
        "security-desk in role security",
        f"was applied to verified cluster {plane.request('/api/v1/namespaces/kube-system')['metadata']['uid']}",
        "37 of 37 workloads were observed. 3 of 3 probes held.",
        "One replicas difference is excused: An autoscaler targets",
        "switched-off Helm release nordic-data/secrets",
        "so the environment has not converged.",
        "It was rolled back by change-44.",
    ):
        assert sentence in summary
    assert summary.endswith("The environment has converged. No finding is left.\n")
    changes = run("change", "show", "--project", project, "--format", "json").json["changes"]
    assert [(each["plan"], each["state"], each["readBack"]["verdict"]) for each in changes] == [
        ("change-44", "verified", "converged"),
        ("change-43", "rolled-back", "converged"),
        ("change-42", "verification-failed", "drift"),
    ]
    (setting,) = [one for each in verify(project)["resources"] for one in each["findings"]]
    assert (setting["desired"], setting["observed"]) == ("debug", "warn")
    assert run("audit", "--project", project).code == 0
    kept = b"".join(file.read_bytes() for file in (*project.glob("ledger.db*"), *project.glob("*.json")))
    assert b"fake-legacy-password" not in kept
    assert base64.b64encode(b"fake-legacy-password") not in kept


def test_a_stored_manifest_is_marked_as_such(deployed):
    _, project = deployed
    stored = project.with_name("stored.yaml")
    helm = "helm: {release: stores, namespace: nordic-data, installed: true}"
    stored.write_text(project.read_text().replace("helmfile: {file: helmfile.yaml, environment: test}", helm))
    report = verify(stored)
    assert (report["verdict"], report["counts"]["converged"]) == ("converged", 6)
    assert "helm-installed" in json.dumps(report)
    assert "in Helm release nordic-data/stores" in json.dumps(report["resources"][0])
