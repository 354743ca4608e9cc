"""A small chart that has not changed since the last run, against `helm template` twice and the verifier's start-up.

The start-up is a verification of the objects that Helm printed, which is the run that `small` measures.
"""

from __future__ import annotations

import base64
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bench_small import OBJECTS
from live_workload import support
from measuring import VERIFIER, BenchmarkError, Comparison, Setup, has_counts
from workload import workload

PASSWORD = "word-of-the-shop"
LOGIN = """\
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}-login}
stringData: {password: {{ .Values.password }} }
"""
LIVE_LOGIN = {
    "apiVersion": "v1",
    "kind": "Secret",
    "metadata": {"name": "app-login", "namespace": "default", "uid": "login", "resourceVersion": "1"},
    "type": "Opaque",
    "data": {"password": base64.b64encode(PASSWORD.encode()).decode()},
}
RENDER = "helm template app small-helm/app --kubeconfig=/dev/null > small-helm/rendered.yaml"


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    if not shutil.which("helm"):
        raise BenchmarkError("helm is not on the PATH")
    files, folder = workload(replace(setup, objects=OBJECTS)), setup.folder / "small-helm"
    charts = support("chart_servers")
    templates = {"templates/app.yaml": '{{ .Files.Get "objects.yaml" }}', "templates/login.yaml": LOGIN}
    inputs = {"objects.yaml": files.desired.read_text(), "values.yaml": {"password": PASSWORD}}
    charts.write_chart(folder / "app", files=templates | inputs)
    live = json.loads(files.observed.read_text())
    live["items"].append(LIVE_LOGIN)
    (folder / "observed.json").write_text(json.dumps(live))
    desired = {"helm": [{"chart": "app", "release": "app", "namespace": "default"}]}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"e": {"desired": desired}}}
    charts.write_files(folder, {"verifier.yaml": project})
    verify = [*VERIFIER, "verify", "--observed", folder / "observed.json", "--complete", "--format", "json"]
    rendered = [*verify, "--desired", folder / "rendered.yaml", "--namespace", "default"]
    check = has_counts({"converged": OBJECTS + 1})
    yield Comparison(
        about=f"verify an unchanged chart of {OBJECTS + 1} objects, against `helm template` twice and start-up",
        ours=[*verify, "e", "--project", folder / "verifier.yaml"],
        check=check,
        reference=["sh", "-c", f'{RENDER} && {RENDER} && exec "$@"', "sh", *rendered],
        check_reference=check,
        bar=1,
        clock="wall",
    )
