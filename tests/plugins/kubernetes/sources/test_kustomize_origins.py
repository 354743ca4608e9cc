"""A finding in what real Kustomize built points at the line that set the field."""

import json
import subprocess
from pathlib import Path

import yaml

import verifier
from support.programs import require

FILES = {
    "verifier.yaml": """\
apiVersion: verifier/v1
kind: Project
environments:
  prod: {desired: {kustomize: [{path: prod}]}, observed: {file: live.json, complete: true}}
""",
    "base/kustomization.yaml": """\
resources: [web.yaml]
configMapGenerator:
  - {name: settings, literals: [mode=fast]}
""",
    "base/web.yaml": """\
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  minReadySeconds: 1
  revisionHistoryLimit: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: app:1
          workingDir: /app
        - name: proxy
          image: proxy:1
          workingDir: /base
""",
    "prod/kustomization.yaml": """\
resources: [../base]
namespace: shop
namePrefix: prod-
images:
  - name: app
    newTag: "2"
replicas:
  - {name: web, count: 3}
patches:
  - path: proxy.yaml
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/minReadySeconds
        value: 5
  - target: {labelSelector: absent=true}
    patch: '- {op: replace, path: /spec/revisionHistoryLimit, value: 1}'
""",
    "prod/proxy.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: proxy
          workingDir: /patched
""",
}


def test_each_finding_points_at_the_line_that_set_its_field(tmp_path, monkeypatch):
    require("kustomize")
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)
    live = list(yaml.safe_load_all(subprocess.check_output(["kustomize", "build", "prod"])))
    for each in live:
        each["metadata"] |= {"uid": "1", "resourceVersion": "1"}
    _, settings, web = live
    settings["data"]["mode"] = "slow"
    web["spec"] |= {"replicas": 9, "minReadySeconds": 9, "revisionHistoryLimit": 9}
    for container in web["spec"]["template"]["spec"]["containers"]:
        container |= {"image": "other:9", "workingDir": "/other"}
    Path("live.json").write_text(json.dumps(live))

    changed = [each for each in verifier.verify("prod").all_findings() if each.code == "changed"]
    assert {each.desired: (each.file, each.line) for each in changed} == {
        "fast": ("base/kustomization.yaml", 3),
        1: ("base/web.yaml", 11),
        "/app": ("base/web.yaml", 19),
        "proxy:1": ("base/web.yaml", 21),
        "app:2": ("prod/kustomization.yaml", 6),
        3: ("prod/kustomization.yaml", 8),
        5: ("prod/kustomization.yaml", 15),
        "/patched": ("prod/proxy.yaml", 9),
    }
