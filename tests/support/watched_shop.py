"""A small application in a real API server, with a project that a monitor can follow."""

import itertools
import json
from pathlib import Path

from support.monitors import QUICK
from support.objects import config_map
from verifier.monitor.monitor import Monitor

_NUMBERS = itertools.count()
OURS = {"labels": {"team": "shop"}}
KINDS = ["ConfigMap", "Secret", "Lease", "Deployment", "Pod", "Service"]


class Shop:
    """A namespace of its own, and a project in the working directory that declares what is in it."""

    def __init__(self, cluster):
        self.cluster, self.namespace = cluster, f"watched-{next(_NUMBERS)}"
        cluster.request("/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        self.target = {"kubeconfig": str(cluster.kubeconfig), "context": "lab"}
        self.target["uid"] = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
        self.declare(config_map(metadata=OURS))

    def path(self, plural, name=""):
        group = {"leases": "/apis/coordination.k8s.io/v1", "deployments": "/apis/apps/v1"}.get(plural, "/api/v1")
        return f"{group}/namespaces/{self.namespace}/{plural}/{name}".rstrip("/")

    def here(self, value):
        return value | {"metadata": value["metadata"] | {"namespace": self.namespace}}

    def create(self, value):
        self.cluster.request(self.path(f"{value['kind'].lower()}s"), self.here(value))

    def patch(self, plural, name, **fields):
        self.cluster.request(self.path(plural, name), fields, "PATCH")

    def declare(self, value):
        self.create(value)
        Path("desired").mkdir(exist_ok=True)
        Path("desired", f"{value['kind']}-{value['metadata']['name']}.json").write_text(json.dumps(self.here(value)))

    def monitor(self, pace=QUICK, kinds=KINDS, ledger=None, **more):
        scope = {"selector": "team=shop"} | ({"kinds": kinds} if kinds else {})
        environment = {"desired": {"paths": ["desired"]}, "target": self.target, "scope": scope, **more}
        project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"shop": environment}}
        Path("verifier.yaml").write_text(json.dumps(project | ({"ledger": ledger} if ledger else {})))
        return Monitor(pace=pace)

    def reach_through(self, relay):
        config = self.cluster.kubeconfig.read_text().replace(self.cluster.server, f"https://127.0.0.1:{relay.port}")
        Path("kubeconfig").write_text(config)
        self.target["kubeconfig"] = "kubeconfig"
