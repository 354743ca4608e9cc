"""`fix --adopt` in the values of Helm and Helmfile."""

import subprocess

import pytest
import yaml

from support.adoption import adopt, go_live, objects_of, project, write
from support.cli import run
from support.programs import require

CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: '1.0'\n",
    "chart/values.yaml": "size: 1\nimage: {repository: shop/web, tag: ''}\nlevel: info\nzone: a\nextraEnv: []\ndb: x\n",
    "chart/templates/web.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {zone: {{ .Values.zone }}}}
spec:
  replicas: {{ .Values.size }}
  minReadySeconds: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, zone: {{ .Values.zone }}}}
    spec:
      containers:
        - name: web
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          args: ["--level={{ .Values.level }}"]
          resources: {{ toJson .Values.resources }}
          env:
            - {name: DATABASE, value: "postgres://shop:{{ .Values.db }}@db/shop"}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
""",
}
VALUES = {"common.yaml": "level: warn\n", "prod.yaml": "# Production.\ndb: sesame42\n\nsize: 2 # two\n"}


@pytest.fixture(autouse=True)
def chart(folder):
    require("helm")
    write(CHART | VALUES)


def helm(*values, **more):
    return {"helm": {"release": "web", "namespace": "shop", "chart": "./chart", "values": list(values), **more}}


def live(edit, *flags):
    go_live(objects_of("helm", "template", "web", "chart", *(flags or ("-f", "common.yaml", "-f", "prod.yaml"))), edit)


def test_the_keys_are_found_and_go_into_the_environments_file():
    def edit(spec, web):
        spec["replicas"] = 5
        web |= {"image": "shop/web:1.10", "args": ["--level=debug"], "resources": {"limits": {"cpu": "2"}}}
        web["env"].append({"name": "DEBUG", "value": "1"})

    write({"verifier.yaml": project(prod=helm("common.yaml", "prod.yaml"), dev=helm("common.yaml"))})
    live(edit)
    shown, changed = adopt("prod")
    assert list(changed) == ["prod.yaml"]
    assert changed["prod.yaml"].startswith(VALUES["prod.yaml"].replace("2 #", "5 #"))
    assert yaml.safe_load(changed["prod.yaml"])["image"] == {"tag": "1.10"}
    assert "sesame42" not in shown.out + shown.err
    assert run("verify", "prod", "--format", "json").json["resources"][0]["verdict"] == "converged"


def test_what_no_value_sets_alone_is_left():
    def edit(spec, web):
        spec["minReadySeconds"], spec["template"]["metadata"]["labels"]["zone"] = 9, "b"

    write({"verifier.yaml": project(prod=helm("common.yaml", "prod.yaml"))})
    live(edit)
    shown, changed = adopt("prod")
    assert not changed
    assert "no value of the chart was found" in shown.err
    assert "would cause another finding: Deployment/shop/web changed $.metadata.labels.zone" in shown.err


def test_set_is_edited_where_it_gives_the_value():
    write({"verifier.yaml": (text := project(prod=helm("prod.yaml", set={"size": 3})))})
    live(lambda spec, web: spec.update(replicas=4), "-f", "prod.yaml")
    assert adopt("prod")[1] == {"verifier.yaml": text.replace("size: 3", "size: 4")}


def test_the_charts_own_values_are_never_edited():
    live(lambda spec, web: spec.update(replicas=4), "--set=size=1")
    write({"verifier.yaml": project(prod=helm("chart/values.yaml"))})
    shown, changed = adopt("prod")
    assert list(changed) == ["verifier.yaml"]
    assert "give the same values to whatever deploys" in shown.err


def test_helmfile_gets_the_file_that_no_other_environment_reads():
    require("helmfile")
    state = "environments: {prod: {}, dev: {}}\n---\nreleases:\n- name: web\n  namespace: shop\n  chart: ./chart\n"
    write(
        {"helmfile.yaml.gotmpl": state + "  values: ['{{ .Environment.Name }}.yaml', common.yaml]\n", "dev.yaml": "#\n"}
    )
    sources = {name: {"helmfile": {"file": "helmfile.yaml.gotmpl", "environment": name}} for name in ("prod", "dev")}
    write({"verifier.yaml": project(**sources)})
    live(lambda spec, web: spec.update(replicas=4))
    result = run("fix", "prod", "--adopt")
    assert result.out.startswith("--- a/prod.yaml\n"), result.err
    assert "+size: 4 # two" in result.out
    assert "other environments" not in result.err


def test_a_live_release_with_a_generated_value_is_adopted(cluster):
    template = CHART["chart/templates/web.yaml"].replace("namespace: shop", "namespace: adopt")
    write({"chart/templates/web.yaml": template.replace("{{ .Values.db }}", "{{ randAlphaNum 12 }}")})
    install = ["helm", "install", "web", "chart", "--namespace=adopt", "--create-namespace", "--values=prod.yaml"]
    subprocess.run([*install, f"--kubeconfig={cluster.kubeconfig}"], check=True, capture_output=True)
    cluster.kubectl("scale", "--namespace=adopt", "deployment/web", "--replicas=4")
    settings = yaml.safe_load(project(prod=helm("prod.yaml", namespace="adopt")))
    target = {"kubeconfig": str(cluster.kubeconfig), "context": cluster.kubectl("config", "current-context").strip()}
    settings["environments"]["prod"] |= {"observed": None, "target": target}
    write({"verifier.yaml": yaml.safe_dump(settings)})
    result = run("fix", "prod", "--adopt")
    assert "+size: 4 # two" in result.out, result.err


@pytest.mark.parametrize(("annotation", "is_adopted"), [("checksum/config", True), ("cache-key", False)])
def test_a_checksum_may_follow_the_value(annotation, is_adopted):
    mark = f"    metadata: {{annotations: {{{annotation}: {{{{ sha256sum .Values.level }}}}}}, labels:"
    write({"chart/templates/web.yaml": CHART["chart/templates/web.yaml"].replace("    metadata: {labels:", mark)})
    write({"verifier.yaml": project(prod=helm("common.yaml", "prod.yaml"))})
    live(lambda spec, web: web.update(args=["--level=debug"]))
    shown, written = adopt("prod")
    assert bool(written) == is_adopted, shown.err
    assert ("is drift until the edit is deployed" in shown.err) == is_adopted
