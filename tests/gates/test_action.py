import json
import os
import re
import secrets
import shutil
import subprocess
import sysconfig
from pathlib import Path

import yaml

from support.cli import run
from support.objects import config_map
from support.programs import require
from support.releases import NEW, Release, key_pair, trust_file

ROOT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def act(folder, **inputs):
    """Runs the action's step as a runner would, and gives its exit code and outputs."""
    [step], outputs = ACTION["runs"]["steps"], folder / "outputs"
    outputs.write_text("")
    names = {key: re.fullmatch(r"\$\{\{ inputs\.(\S+) \}\}", value)[1] for key, value in step["env"].items()}
    assert set(names.values()) == ACTION["inputs"].keys()
    assert "${{" not in step["run"]
    variables = {key: inputs.get(name.replace("-", "_"), "") for key, name in names.items()}
    variables |= {"GITHUB_ACTION_PATH": ROOT, "RUNNER_TEMP": folder, "GITHUB_OUTPUT": outputs}
    variables |= {"GITHUB_STEP_SUMMARY": folder / "summary", "PATH": f"{sysconfig.get_path('scripts')}:{os.defpath}"}
    done = subprocess.run(["bash", "-c", step["run"]], cwd=folder, env=os.environ | variables, check=False)
    return done.returncode, dict(line.split("=", 1) for line in outputs.read_text().splitlines())


def test_the_action_and_the_documented_workflows_pass_actionlint(tmp_path):
    require("actionlint")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github/workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    workflows = re.findall(r"```yaml\n(on: .*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    assert len(workflows) == 2
    for number, text in enumerate(workflows):
        # actionlint reads only a local action, and then checks it, and each use of its inputs and outputs.
        (tmp_path / f".github/workflows/{number}.yml").write_text(text.replace("OWNER/verifier@COMMIT", "./"))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_action_on_a_real_server(cluster, tmp_path):
    space = f"action-{secrets.token_hex(3)}"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": space}})
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    target = {"kubeconfig": str(cluster.kubeconfig), "context": cluster.context, "uid": uid}
    release = Release(tmp_path, {"target": target}, trust="trust.yaml")
    cluster.kubectl("apply", "-f", release.write("web.json", config_map(metadata={"namespace": space})))
    release.write("trust.yaml", trust_file(ci=(key_pair(tmp_path / "ci"), "attester", "gatekeeper")))
    keys = dict.fromkeys(("attester_key", "gatekeeper_key"), (tmp_path / "ci").read_text())

    code, outputs = act(tmp_path, environment="prod", wait="5s", **keys)
    assert (code, outputs["decision"]) == (0, "allow")
    folder = Path(outputs["folder"])
    checked = run(
        "decision", folder / "decision.json", "--evidence", folder / "evidence.json", "--project", release.project
    )
    assert checked.code == 0
    assert "CONVERGED" in (tmp_path / "summary").read_text()
    assert not list(tmp_path.glob("keys.*"))

    code, outputs = act(tmp_path, environment="prod", images=f"\nweb@{NEW}\r\n", attester_key=keys["attester_key"])
    reasons = json.loads(Path(outputs["folder"], "decision.json").read_text())["reasons"]
    assert (code, outputs["decision"], [each["code"] for each in reasons]) == (1, "deny", ["image-not-running"])
    for name in ("", "--help", "prod; touch ran $(touch ran)"):
        assert act(tmp_path, environment=name)[0] == 2
    assert not (tmp_path / "ran").exists()
