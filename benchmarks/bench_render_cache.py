"""A Flux repository of 100 HelmReleases that has not changed since the last run, against a run with an empty cache."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from live_workload import control_plane, support
from measuring import VERIFIER, Comparison, Setup, has_counts

BAR = 0.2
RELEASES = 100
URL = "https://git.example/fleet"
WITH_EMPTY_CACHE = 'XDG_CACHE_HOME=$(mktemp -d "$PWD/cache.XXXXXX") exec "$@"'

# The chart generates nothing, so it takes the fewest renders, which is the hardest case for the ratio.
TEMPLATE = """\
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }} }
stringData: {password: {{ .Values.password }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data: {settings: "workers = 4"}
---
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }} }
spec: {clusterIP: None, selector: {app: {{ .Release.Name }} }, ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  selector: {matchLabels: {app: {{ .Release.Name }} } }
  template:
    metadata:
      labels: {app: {{ .Release.Name }} }
      annotations: {checksum/login: {{ sha256sum .Values.password | quote }} }
    spec:
      containers: [{name: app, image: "registry.example/app:1", envFrom: [{secretRef: {name: {{ .Release.Name }} } }]}]
"""


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    folder = setup.folder / "fleet"
    with control_plane(setup, "flux-cluster") as plane:
        _deploy(plane, folder)
        target = {"kubeconfig": str(plane.kubeconfig), "context": plane.context}
        desired = {"flux": {"path": "cluster", "repositories": {URL: "."}}}
        project = {"apiVersion": "verifier/v1", "kind": "Project"}
        project_file = folder / "verifier.yaml"
        project_file.write_text(json.dumps(project | {"environments": {"e": {"desired": desired, "target": target}}}))
        verify = [*VERIFIER, "verify", "e", "--project", str(project_file), "--format", "json"]
        # No controller runs, so the Deployments are pending.
        check = has_counts({"converged": 4 * RELEASES + 1, "pending": RELEASES})
        yield Comparison(
            about=f"verify {RELEASES} unchanged HelmReleases on an API server, against the first run",
            ours=verify,
            check=check,
            reference=["sh", "-c", WITH_EMPTY_CACHE, "sh", *verify],
            check_reference=check,
            bar=BAR,
            clock="wall",
            most_runs=2,
        )


def _deploy(plane: Any, folder: Path) -> None:
    charts, gitops = support("chart_servers"), support("gitops")
    chart = charts.write_chart(folder / "app", files={"templates/app.yaml": TEMPLATE})
    source = gitops.resource("GitRepository", "fleet", "default", url=URL)
    spec = {"chart": "app", "sourceRef": {"kind": "GitRepository", "name": "fleet"}}
    releases, objects = [], []
    for name in (f"app-{number}" for number in range(RELEASES)):
        values = {"password": f"word-of-{name}"}
        releases.append(gitops.resource("HelmRelease", name, "default", chart={"spec": spec}, values=values))
        rendered = yaml.safe_load_all(charts.helm("template", name, chart, f"--set=password={values['password']}"))
        objects += [gitops.marked(each, gitops.flux_labels(releases[-1])) for each in rendered]
    charts.write_files(folder, {"cluster/all.yaml": [source, *releases]})
    controllers = gitops.Controllers(plane)
    controllers.apply([source, *releases], "kustomize-controller")
    controllers.apply(objects, "helm-controller")
    for each in (source, *releases):
        controllers.set_status(each)
