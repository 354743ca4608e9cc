"""A small fleet that fills every view of the HTML page, with no cluster.

The verifications, the decisions and the package are real, from the examples. The change is written into the ledger.
"""

import json
import shutil
import socket
from contextlib import chdir, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from playwright.sync_api import sync_playwright

import verifier
from support.cli import run
from verifier.change import states
from verifier.fleet.rows import row_for
from verifier.ledger.store import open_ledger
from verifier.output.html import Page
from verifier.output.html.history import history_for
from verifier.project.file import Project

EXAMPLES = Path(__file__).parents[2] / "examples"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
RULES = """
apiVersion: verifier/v1
kind: Predicate
metadata: {name: shop/house, version: 1.0.0}
match: {kind: Deployment, name: api}
checks:
  - {name: has-contact, expect: "'contact' in observed.metadata.labels", otherwise: drift, message: it names no contact}
  - {name: spread, expect: "observed.spec.replicas > 9", otherwise: drift, message: it runs in one zone}
---
apiVersion: verifier/v1
kind: IgnorePolicy
metadata: {name: shop/waivers, version: 1.0.0}
rules:
  - {name: one-zone, match: {name: api}, checks: ["shop/house#spread"], reason: The second zone is not built yet}
"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def sample_page(folder):
    """Leaves the project in `folder`, and gives the page's text."""
    now, page = datetime.now(UTC), Page()
    with chdir(folder), socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # It does not listen, so a connection is refused.
        _write_project(deaf.getsockname()[1])
        for days, kept in ((6, ["background"]), (5, ["web"]), (3, ["api"]), (2, ["api", "web"]), (1, ["api", "web"])):
            _declare(kept)
            run("verify", "shop-prod", "--at", (now - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ"))
        _declare(["api", "web", "background"])
        resources = run("verify", "shop-prod", "--format", "json").json["resources"]
        found = next(each for each in resources if each["name"] == "web-settings")["findings"][0]
        run("drift", "decide", found["fingerprint"], "deviate", "--expires", "14d", "--reason", "Slow gateway")
        [missing] = next(each for each in resources if each["kind"] == "NetworkPolicy")["findings"]
        run("drift", "decide", missing["fingerprint"], "accept", "--reason", "The mesh does this now")
        _record_change(next(each for each in resources if (each["kind"], each["name"]) == ("Deployment", "web")))
        project = Project.load()
        for name in project.names:
            report = verifier.verify(name)
            page.add(row_for(name, project.environment(name), report, now), report, history_for(project, name))
    return page.render()


def _declare(files):
    shutil.rmtree("desired", ignore_errors=True)
    Path("desired").mkdir()
    for name in files:
        shutil.copy(EXAMPLES / f"shop/desired/{name}.yaml", "desired")


def _write_project(closed_port):
    Path("rules.yaml").write_text(RULES)
    cluster = {"name": "edge", "cluster": {"server": f"https://127.0.0.1:{closed_port}"}}
    context = {"name": "edge", "context": {"cluster": "edge", "user": "reader"}}
    users = [{"name": "reader", "user": {"token": "unused"}}]
    Path("kubeconfig").write_text(json.dumps({"clusters": [cluster], "contexts": [context], "users": users}))
    shutil.copy(EXAMPLES / "shop/observed.json", ".")
    shutil.copytree(EXAMPLES / "nordic/package", "package")
    for name, file, count in (("api", "api", 3), ("worker", "background", 1)):
        documents = list(yaml.safe_load_all((EXAMPLES / f"shop/desired/{file}.yaml").read_text()))
        Path(f"{name}.yaml").write_text(yaml.safe_dump_all(documents[:count]))

    def environment(tenant, owner, desired, complete=True):
        observed = {"file": "observed.json", "complete": complete}
        return {"tenant": tenant, "owner": owner, "desired": desired, "observed": observed}

    package = {"package": {"binding": "package/binding.json", "next": "package/standard/1.1.0"}}
    environments = {
        "shop-prod": environment("shop", "storefront-team", {"paths": ["desired"]}),
        "shop-test": environment("shop", "storefront-team", {"paths": ["worker.yaml"]}),
        "nordic-prod": environment("nordic", "platform-team", {"paths": ["api.yaml"]}),
        "nordic-test": environment("nordic", "platform-team", package, complete=False),
        "alpine-prod": environment("alpine", "platform-team", {"paths": ["api.yaml"]}),
        "alpine-edge": {
            "tenant": "alpine",
            "owner": "platform-team",
            "desired": {"paths": ["api.yaml"]},
            "target": {"kubeconfig": "kubeconfig", "context": "edge", "uid": "6f1c02d4-9a3b-4c58-8e21-7d0b5a94c3f1"},
        },
    }
    environments["shop-prod"] |= {"policies": ["rules.yaml"], "advisory": ["shop/house#has-contact"]}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "environments": environments}
    Path("verifier.yaml").write_text(json.dumps(project))


def _record_change(web):
    path = "$.spec.template.spec.containers[?(@.name=='web')].image"
    image = {"code": "changed", "path": path, "before": "shop/web:1.4.1", "after": "shop/web:1.4.2", "cost": "restart"}
    plan = {"id": "change-42", "digest": "sha256:" + "5e7b3bd6" * 8, "environment": "shop-prod", "tenant": "shop"}
    plan |= dict.fromkeys(("createdAt", "window", "executor", "rollback")) | {"warnings": [], "risk": "medium"}
    plan |= {
        "intent": "Release 1.4.2 of the storefront",
        "changes": [
            {
                "resource": "Deployment.apps/shop/web",
                "action": "update",
                "differences": [image],
                "dependants": ["Service/shop/web"],
            }
        ],
        "prerequisites": [{"name": "shop-test", "met": True}, {"name": "alpine-prod", "met": True}],
        "rollbackNeeds": {"plan": "change-41", "obstacles": []},
    }
    approval = {"approver": "release-key", "role": "release-manager"}
    start = {"approval": approval, "approvals": [approval, {"approver": "security-key", "role": "security"}]}
    start |= {"target": {"uid": "6f1c02d4"}, "targetNoun": "cluster"}
    found = [{key: each[key] for key in ("code", "path", "message")} for each in web["findings"]]
    read_back = {
        "verdict": "drift",
        "objects": {"declared": 10, "observed": 9},
        "workloads": {"declared": 3, "observed": 3},
        "excused": [],
        "deviations": [],
        "findings": [each | {"resource": "Deployment/shop/web"} for each in found],
        "effects": [{"resource": "Deployment.apps/shop/web", "effect": "differs"}],
    }
    following = plan | {"id": "change-43", "intent": "Release 1.4.3 of the storefront"}
    with open_ledger("ledger.db", Path()) as ledger, ledger.writing() as transaction:
        for state, body in (
            ("planned", {"plan": plan}),
            ("approved", approval),
            ("apply-started", start),
            ("applied", {"exitCode": 0}),
            ("verification-started", {}),
            ("verification-failed", {"verdict": "drift", "readBack": read_back}),
        ):
            states.advance(transaction, "change-42", "shop-prod", state, body)
        for state, body in (("planned", {"plan": following}), ("approved", approval), ("apply-started", start)):
            states.advance(transaction, "change-43", "shop-prod", state, body)
