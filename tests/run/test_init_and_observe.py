import json

import pytest
import yaml

from support.cli import run
from support.objects import manifest
from support.programs import require


@pytest.fixture
def flags(cluster, folder):
    """Those of a namespace in which web.json is deployed."""
    namespace = f"project-{abs(hash(folder))}"
    cluster.kubectl("create", "namespace", namespace)
    (folder / "web.json").write_text(
        json.dumps(manifest("ConfigMap", metadata={"namespace": namespace}, data={"a": "b"}))
    )
    cluster.kubectl("apply", "-f", str(folder / "web.json"))
    return ["--kubeconfig", cluster.kubeconfig, "--context", cluster.context, "-n", namespace]


def test_init_pins_the_cluster_and_a_snapshot_gives_the_live_report(folder, flags):
    assert run("init", "test", "--desired", "web.json", *flags).code == 0
    written = (folder / "verifier.yaml").read_text()
    assert run("init", "test", "--desired", "web.json", *flags).code == 2
    assert (folder / "verifier.yaml").read_text() == written
    assert "Identified by the target's uid" in run("verify", "test", "--verbose").out
    assert run("observe", "test", "-o", "snapshot.json").code == 0
    live = run("verify", "test", "--format", "json").json
    offline = run("verify", "test", "--observed", "snapshot.json", "--format", "json").json
    for report in (live, offline):
        assert report.pop("observation")["target"]["uid"] in written
        del report["evaluatedAt"]
        for cited in report["resources"][0]["evidence"]:
            cited.pop("time", None)
    assert (offline, offline["verdict"]) == (live, "converged")
    assert "configmaps" in run("observe", "test", "--role").out


def test_observe_keeps_no_snapshot_of_the_wrong_cluster_and_replaces_no_other_file(folder, flags):
    run("init", "test", "--desired", "web.json", *flags)
    assert "is not a snapshot" in run("observe", "test", "-o", "web.json").out
    assert "cannot be written" in run("observe", "test", "-o", "absent/snapshot.json").out
    project = yaml.safe_load((folder / "verifier.yaml").read_text())
    project["environments"]["test"]["target"]["uid"] = "6f1c0a52-7d0e-4a43-9a55-3b1f6c2d8e47"
    (folder / "verifier.yaml").write_text(yaml.safe_dump(project))
    assert run("observe", "test", "-o", "snapshot.json").code == 2
    assert not (folder / "snapshot.json").exists()


@pytest.mark.parametrize("tool", ["helm", "kustomize", "helmfile"])
def test_init_finds_what_to_render(folder, flags, tool):
    require(tool)
    (folder / "chart/templates").mkdir(parents=True)
    (folder / "chart/Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    (folder / "chart/templates/web.yaml").write_text((folder / "web.json").read_text())
    if tool == "kustomize":
        (folder / "kustomization.yaml").write_text("resources: [web.json]\n")
    if tool == "helmfile":
        (folder / "helmfile.yaml").write_text(
            "environments:\n  test: {}\n---\nreleases: [{name: shop, chart: ./chart}]\n"
        )
    expected = {
        "helm": {"chart": "chart", "release": "shop"},
        "kustomize": ".",
        "helmfile": {"file": "helmfile.yaml", "environment": "test"},
    }
    result = run("init", "test", *flags, "--format", "json")
    assert result.code == 0, result.out
    assert result.json["environment"]["desired"] == {tool: expected[tool]}
    assert f"Declared by {tool}: " in run("verify", "test", "--verbose").out
