import json

from support.cli import run
from support.programs import require

TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: capabilities}
data: {deployments: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}}
"""


def test_a_snapshot_renders_a_chart_as_the_live_run_did(cluster, tmp_path, monkeypatch):
    require("helm")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: chart, version: 1.0.0}")
    (tmp_path / "chart/templates/map.yaml").write_text(TEMPLATE)
    cluster.kubectl("create", "configmap", "capabilities", "--from-literal=deployments=true")
    environment = {
        "desired": {"helm": {"chart": "chart", "release": "chart", "namespace": "default"}},
        "target": {"kubeconfig": str(cluster.kubeconfig), "context": cluster.context},
    }
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}}
    (tmp_path / "verifier.yaml").write_text(json.dumps(project))

    assert run("observe", "test", "-o", "snapshot.json").code == 0
    offline = run("verify", "test", "--observed", "snapshot.json")

    assert (offline.code, offline.err) == (0, "")
