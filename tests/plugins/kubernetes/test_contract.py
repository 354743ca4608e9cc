"""Kubernetes owes what every domain does."""

import base64
import json

import pytest

from support.cli import run
from verifier.testing.contract import DomainContract


class TestContract(DomainContract):
    domain = "kubernetes"

    def arguments(self, folder, desired, observed, secret):
        data = {"password": base64.b64encode(secret.encode()).decode()}
        for side, objects, stamps in (("desired", desired, {}), ("observed", observed, {"resourceVersion": "1"})):
            items = []
            for name, value in objects.items():
                metadata = {"name": name, "namespace": "shop", "labels": {"team": "shop", "value": value}}
                metadata |= stamps and stamps | {"uid": name}
                items.append({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
            (folder / f"{side}.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        files = {side: folder / f"{side}.json" for side in ("desired", "observed")}
        return files | {"complete": True, "namespace": "shop", "selector": "team=shop"}


@pytest.mark.parametrize(
    ("scope", "code"),
    [
        ({"selector": "taem=shop"}, 3),
        ({"selector": "legacy=true"}, 0),
        ({"wholeNamespaces": ["shpo"]}, 3),
        ({"selector": "team=shop", "kinds": ["Secrte"]}, 3),
        ({"selector": "team=shop", "kinds": ["Service"]}, 0),
    ],
)
def test_a_slip_in_the_scope_hides_no_orphan(tmp_path, scope, code):
    TestContract().arguments(tmp_path, {"alpha": "one"}, {"alpha": "one", "beta": "two"}, "key")
    sides = {"desired": {"paths": ["desired.json"]}, "observed": {"file": "observed.json", "complete": True}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": sides | {"scope": scope}}}
    (tmp_path / "verifier.yaml").write_text(json.dumps(project))
    assert run("verify", "test", "--project", tmp_path / "verifier.yaml").code == code
