"""What the chart renders, and the values that it refuses."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from support.programs import require
from verifier import __version__

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "deploy"
LEAST = {"image": "verifier:1", "access": {"secret": "access"}, "project": {"configMap": {"name": "project"}}}
GIT = {"url": "https://git.example/shop", "image": "git-sync:4"}


def template(values):
    require("helm")
    command = ["helm", "template", "verifier", CHART, "--namespace=ops", "--kubeconfig=/dev/null", "--values=-"]
    return subprocess.run(command, input=yaml.safe_dump(LEAST | values), capture_output=True, text=True)


def render(**values):
    done = template(values)
    assert (done.returncode, done.stderr) == (0, "")
    return {each["kind"]: each for each in yaml.safe_load_all(done.stdout) if each}


def role(resource="configmaps", verb="get", group=""):
    rule = {"apiGroups": [group], "resources": [resource], "verbs": [verb]}
    return yaml.safe_dump({"kind": "Role", "metadata": {"name": "reader", "namespace": "shop"}, "rules": [rule]})


def granting(text):
    return {"rbac": {"roles": {"prod": text}}}


def test_it_grants_nothing_by_default():
    assert set(render()) == {"Deployment", "PersistentVolumeClaim", "Service", "ServiceAccount"}


def test_the_roles_of_several_environments_are_joined():
    roles = {"a": f"{role()}---\n{role('secrets')}", "b": f"# A remark\n{role()}".replace("\n", "\r\n")}
    objects = render(rbac={"roles": roles, "allowSecrets": True})
    assert [rule["resources"] for rule in objects["Role"]["rules"]] == [["configmaps"], ["secrets"]]
    assert objects["RoleBinding"]["subjects"] == [{"kind": "ServiceAccount", "name": "verifier", "namespace": "ops"}]
    assert objects["Role"]["metadata"]["namespace"] == "shop" and "ClusterRole" not in objects


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (granting(role(verb="patch")), "the verb `patch`"),
        (granting(role(verb="*")), "the verb `*`"),
        (granting(role("*")), "no wildcard"),
        (granting(role(group="*")), "no wildcard"),
        (granting(role("pods/exec")), "`pods/exec`"),
        (granting(role("secrets")), "rbac.allowSecrets"),
        (granting(role().replace("namespace: shop", "")), "without a namespace"),
        (granting("role.yaml"), "--set-file"),
        (granting("\n"), "holds no role"),
        ({"tenant": "shop"}, "tenant"),
        ({"image": ""}, "Set `image`"),
        ({"access": {}}, "access.secret"),
        ({"project": {}}, "Set either"),
        ({"project": {"git": GIT, "configMap": {"name": "project"}}}, "Set either"),
        ({"project": {"git": GIT | {"url": "https://me:hunter2@git.example/shop"}}}, "httpsSecret"),
        ({"serviceMonitor": {"enabled": True}}, "tokenSecret"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(values, cause):
    done = template(values)
    assert done.returncode and cause in done.stderr and "hunter2" not in done.stderr


def test_prometheus_gets_the_shipped_rules_and_the_service():
    monitor = {"enabled": True, "tokenSecret": "scrape", "labels": {"release": "prometheus"}}
    objects = render(prometheusRule={"enabled": True}, serviceMonitor=monitor)
    assert objects["PrometheusRule"]["spec"] == yaml.safe_load((CHART / "prometheus" / "alerts.yaml").read_text())
    service, scraped = objects["Service"], objects["ServiceMonitor"]["spec"]
    assert scraped["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert scraped["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]


def test_git_sync_and_the_server_do_not_get_each_others_credentials():
    pod = render(project={"git": GIT | {"sshSecret": "key"}})["Deployment"]["spec"]["template"]["spec"]
    sync, server = ({m["name"] for m in pod[key][0]["volumeMounts"]} for key in ("initContainers", "containers"))
    assert sync & server == {"project"} and pod["automountServiceAccountToken"] is False


def test_the_chart_and_the_image_fit_the_package():
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == __version__
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())
    steps = (CHART / "Containerfile").read_text()
    copied = {name for line in re.findall(r"^COPY ([^-].*) \S+$", steps, re.MULTILINE) for name in line.split()}
    folders = {Path(folder).parts[0] for folder in package["tool"]["setuptools"]["package-dir"].values()}
    assert copied == folders | {"pyproject.toml", "constraints.txt", package["project"]["readme"]}
    assert set(re.search(r'"\.\[(.*)\]"', steps)[1].split(",")) <= set(package["project"]["optional-dependencies"])
