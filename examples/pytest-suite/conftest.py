"""Deploy the chart once, observe it, tamper with it and observe again.

Run it in this folder: pytest --kubeconfig=FILE --context=NAME. It creates the namespace verifier-suite, and deletes it.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from verifier.pytest_plugin import Result, Verify

NAMESPACE = "verifier-suite"


@dataclass
class Cluster:
    kubeconfig: str
    context: str

    def kubectl(self, *words: str) -> None:
        self._run("kubectl", "--context", self.context, *words)

    def helm(self, *words: str) -> None:
        self._run("helm", "--kube-context", self.context, *words)

    def _run(self, *command: str) -> None:
        subprocess.run([*command, "--kubeconfig", self.kubeconfig, "--namespace", NAMESPACE], check=True)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--kubeconfig", required=True, help="the kubeconfig of a test cluster")
    parser.addoption("--context", required=True, help="its context")


@pytest.fixture(scope="session")
def cluster(pytestconfig: pytest.Config) -> Iterator[Cluster]:
    cluster = Cluster(pytestconfig.getoption("kubeconfig"), pytestconfig.getoption("context"))
    cluster.kubectl("create", "namespace", NAMESPACE)
    yield cluster
    cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false")


@pytest.fixture(scope="session")
def deployed(cluster: Cluster, verify: Verify) -> Result:
    cluster.helm("install", "web", str(Path(__file__).parent / "chart"))
    return verify("suite", kubeconfig=cluster.kubeconfig, context=cluster.context, related=["ConfigMap", "Secret"])


@pytest.fixture(scope="session")
def tampered(cluster: Cluster, verify: Verify, deployed: Result) -> Result:
    """`deployed` keeps what it saw before this, so the tests may run in any order."""
    cluster.kubectl("set", "image", "deployment/web", "web=registry.example/web:latest")
    cluster.kubectl("patch", "secret/login", "--patch", '{"stringData": {"PASSWORD": "set-by-hand"}}')
    cluster.kubectl("delete", "service/web")
    return verify("suite", kubeconfig=cluster.kubeconfig, context=cluster.context)
