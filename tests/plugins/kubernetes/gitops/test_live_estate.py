"""One estate on the real API server, with a played controller."""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest
import yaml

from support.cli import run
from support.estates import Estate, commit, findings, secret, settings, variables_from
from support.gitops import Controllers, flux_labels, marked, resource
from support.objects import deployment, manifest
from support.programs import require
from support.repositories import verified, write

WORD = "plumtree.example"
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: made}
data: {hashed: {{ .Values.word | sha256sum }}, drawn: {{ randAlphaNum 8 | quote }}, host: {{ .Values.word }} }
"""


def objects(namespace, word, dashed, port):
    service = manifest("Service", "web", metadata={"namespace": namespace}, spec={"ports": [{"port": port}]})
    return [settings("web", namespace, host=f"www.{word}", mode="fast"), settings(f"{dashed}-tls", namespace), service]


@pytest.fixture
def estate(cluster, folder, request):
    require("kustomize")
    namespace, controllers = f"estate-{abs(hash(request.node.name)) % 10**8}", Controllers(cluster)
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    estate = Estate(namespace, target={"context": "lab", "kubeconfig": str(cluster.kubeconfig), "uid": uid})
    settings_file = yaml.safe_load(Path("verifier.yaml").read_text())
    del settings_file["environments"]["test"]["observed"]
    write("verifier.yaml", settings_file)
    shop = estate.add("shop", *objects(namespace, "${WORD}", "${WORD/./-}", "${PORT}"), **variables_from("values"))
    head = commit()
    cluster.kubectl("create", "namespace", namespace)
    controllers.apply([secret("values", namespace, WORD=WORD, PORT="6123")], "kubectl")
    controllers.reconcile(estate.root, [estate.source, estate.root, shop], head)
    controllers.set_status(estate.source)
    controllers.reconcile(shop, objects(namespace, WORD, WORD.replace(".", "-"), 6123), head)
    estate.controllers, estate.shop = controllers, shop
    return estate


def assert_no_secret(*texts):
    assert not [each for each in ("plumtree", "cGx1bXRyZWU", ":6123", ": 6123") for text in texts if each in text]


def test_a_snapshot_and_a_bundle_give_the_live_verdict_and_hold_no_secret(estate):
    live = verified("--bundle", "bundle.json")
    assert (live["verdict"], findings(live)) == ("converged", {})
    assert run("observe", "test", "--output", "snapshot.json").code == 0
    assert findings(verified("--observed", "snapshot.json")) == {}
    assert run("gate", "bundle.json", "--replay").code == 0
    assert_no_secret(json.dumps(live), Path("snapshot.json").read_text(), Path("bundle.json").read_text())

    left = marked(settings("left", "default"), flux_labels(estate.shop))
    estate.controllers.apply([settings("web", estate.namespace, host="edited", mode="fast"), left], "kubectl")
    run("observe", "test", "--output", "snapshot.json")
    expected = {"web": ["changed"], "left": ["orphan-live"]}
    assert findings(verified()) == findings(verified("--observed", "snapshot.json")) == expected

    write("apps/shop/objects.yaml", *objects(estate.namespace, "new.${WORD}", "${WORD/./-}", "${PORT}"))
    stale = verified("--observed", "snapshot.json")
    (web,) = (each for each in stale["resources"] if (each["kind"], each["name"]) == ("ConfigMap", "web"))
    assert web["verdict"] == "unknown"


def test_the_printed_role_is_enough(estate, cluster):
    project = yaml.safe_load(Path("verifier.yaml").read_text())
    environment = project["environments"]["test"]
    environment["scope"] = {"exclude": ["Secret"]}
    environment["target"]["user"] = user = estate.namespace
    write("verifier.yaml", project)
    role = run("observe", "test", "--role")
    assert role.code == 0, role.err
    cluster.kubectl("apply", "-f", "-", input=role.out.replace("verifier-test", user))
    environment["target"]["kubeconfig"] = str(cluster.kubeconfig_for(user))
    write("verifier.yaml", project)
    assert findings(verified()) == {}


def test_a_plan_holds_no_secret_and_outlasts_the_commit_of_its_files(estate):
    write("verifier.yaml", yaml.safe_load(Path("verifier.yaml").read_text()) | {"ledger": "ledger.json"})
    write("apps/shop/more.yaml", settings("more", estate.namespace, host="api.${WORD}"))

    def planned(name):
        result = run("change", "plan", "test", "-o", f"{name}.json", "--id", name, "--intent", "Add more")
        return result, result.code or json.loads(Path(f"{name}.json").read_text())

    result, plan = planned("dirty")
    assert result.code == 0, result.out
    assert len(plan["changes"]) == 1
    assert_no_secret(json.dumps(plan), result.out)
    commit()
    assert planned("committed")[1]["renderDigest"] == plan["renderDigest"]
    estate.add("broken")
    assert "cannot be rendered" in planned("broken")[0].out


def test_sealed_fields_of_a_workload_keep_their_defaults_and_spellings(estate):
    def workload(word, cpu):
        resources, env = {"requests": {"cpu": cpu}}, [{"name": "HOST", "value": word}, {"name": "MODE", "value": "a"}]
        value = deployment(0, image=f"{word}/web:1", env=env, args=["-v", f"--host={word}"], resources=resources)
        value["spec"]["template"]["metadata"]["labels"]["site"] = word
        return value | {"metadata": {"name": "work", "namespace": estate.namespace}}

    write("apps/shop/work.yaml", workload("${WORD}", "${CPU}"))
    estate.controllers.apply([secret("values", estate.namespace, WORD=WORD, PORT="6123", CPU="0.5")], "kubectl")
    estate.controllers.apply([marked(workload(WORD, 0.5), flux_labels(estate.shop))], "kustomize-controller")
    report = verified("--wait", "20s", "--bundle", "bundle.json")
    assert findings(report) == {}
    assert_no_secret(Path("bundle.json").read_text())


def test_a_release_with_values_from_a_secret_is_verified_from_a_snapshot(estate, cluster):
    require("helm")
    namespace, controllers = estate.namespace, estate.controllers
    write("chart/Chart.yaml", "{apiVersion: v2, name: made, version: 1.0.0}")
    write("chart/templates/made.yaml", TEMPLATE)
    chart = {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}
    given = [{"kind": "Secret", "name": "given"}]
    release = resource("HelmRelease", "made", namespace, interval="1m", chart=chart, valuesFrom=given)
    write("apps/shop/release.yaml", release)
    controllers.apply([secret("given", namespace, **{"values.yaml": f"word: {WORD}"})], "kubectl")
    controllers.apply([marked(release, flux_labels(estate.shop))], "kustomize-controller")
    controllers.set_status(release)
    flags = [f"--kubeconfig={cluster.kubeconfig}", f"--namespace={namespace}", f"--set=word={WORD}"]
    subprocess.run(["helm", "install", "made", "chart", *flags], check=True, capture_output=True)
    labels = [f"{key}={value}" for key, value in flux_labels(release).items()]
    cluster.kubectl(
        "label", "configmap", "made", *labels, f"--namespace={namespace}", "--field-manager=helm-controller"
    )
    assert findings(verified()) == {}
    run("observe", "test", "--output", "snapshot.json")
    assert findings(verified("--observed", "snapshot.json")) == {}
    stored = Path("snapshot.json").read_text()
    assert_no_secret(stored)
    assert hashlib.sha256(WORD.encode()).hexdigest() not in stored
