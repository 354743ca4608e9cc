"""The example, against a real RabbitMQ that is changed behind its back."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from support import changes
from support.cli import run
from support.rabbitmq import running_broker

EXAMPLE = Path(__file__).parents[3] / "examples" / "documents"
HASH = "QUJD" * 12
IMPORT = """
import os, sys, urllib3
headers = urllib3.make_headers(basic_auth="admin:" + os.environ["RABBITMQ_PASSWORD"])
headers["Content-Type"] = "application/json"
answer = urllib3.request("POST", sys.argv[1] + "/definitions", body=open(sys.argv[2]).read(), headers=headers)
sys.exit(answer.status >= 300)
"""


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with running_broker(tmp_path_factory.mktemp("rabbitmq")) as broker:
        yield broker


@pytest.fixture
def project(broker, tmp_path, monkeypatch):
    if any(each["name"] == "shop" for each in broker.call("GET", "/vhosts")):
        broker.call("DELETE", "/vhosts/shop")
    definitions = (EXAMPLE / "definitions.json").read_text().replace("${env:ORDERS_PASSWORD_HASH}", HASH)
    broker.call("POST", "/definitions", json.loads(definitions))
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    variables = {"RABBITMQ_USER": "admin", "RABBITMQ_PASSWORD": broker.password, "ORDERS_PASSWORD_HASH": HASH}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    edit("http://127.0.0.1:15672", broker.url)
    return tmp_path


def edit(old, new):
    file = Path("verifier.yaml")
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def findings(*arguments):
    report = run("verify", "broker", "--format", "json", *arguments).json
    found = {(each["kind"], each["name"], one["code"]) for each in report["resources"] for one in each["findings"]}
    return found | {each["code"] for each in report["findings"]}


def gate():
    Path("report.json").write_text(run("verify", "broker", "--format", "json").out)
    return run("gate", "report.json", "--environment", "broker")


def test_what_was_imported_converges(project):
    result = run("verify", "broker", "--format", "json")
    assert (result.code, result.json["counts"]["converged"]) == (0, 8), result.out


def test_changes_by_hand_are_found_and_no_secret_is_shown(broker, project):
    broker.call("PUT", "/users/orders", {"password": "another", "tags": "management,monitoring,administrator"})
    broker.call("PUT", "/permissions/shop/orders", {"configure": "^$", "write": ".*", "read": "^orders"})
    broker.call("DELETE", "/queues/shop/orders.paid")
    broker.call("PUT", "/queues/shop/debug", {"durable": True})
    broker.call("POST", "/bindings/shop/e/orders/q/debug", {"routing_key": "#"})
    broker.call("PUT", "/vhost-limits/shop/max-queues", {"value": 50})
    broker.call("PUT", "/vhosts/shop", {"description": "by hand"})
    policy = {"pattern": "^orders\\.", "apply-to": "queues", "definition": {"message-ttl": 60000, "max-length": 1}}
    broker.call("PUT", "/policies/shop/expiry", policy)
    assert findings() == {
        ("User", "orders", "changed"),
        ("User", "orders", "added"),
        ("Permission", "orders", "changed"),
        ("Queue", "orders.paid", "missing-live"),
        ("Queue", "debug", "orphan-live"),
        ("Binding", "orders:queue:debug:#", "orphan-live"),
        ("Parameter", "vhost-limits:limits", "orphan-live"),
        ("Vhost", "shop", "added"),
        ("Policy", "expiry", "added"),
    }
    shown = run("verify", "broker", "--format", "json").out + run("observe", "broker", "-o", "-").out
    for secret in (HASH, broker.password, broker.call("GET", "/users/orders")["password_hash"]):
        assert secret not in shown


def test_a_wrong_password_is_unknown_and_nothing_is_missing(project, monkeypatch):
    monkeypatch.setenv("RABBITMQ_PASSWORD", "wrong")
    assert run("verify", "broker").code == 3
    assert {each if isinstance(each, str) else each[2] for each in findings()} == {"unreadable"}


def test_the_pin_the_gate_and_the_ledger(broker, project):
    id = broker.call("GET", "/global-parameters/internal_cluster_id")["value"]
    edit("environments:", "ledger: ledger.db\nenvironments:")
    assert "pinned" in gate().out
    edit("      get:", f"      id: {id}\n      get:")
    result = gate()
    assert result.code == 0, result.out + result.err
    broker.call("DELETE", "/policies/shop/expiry")
    assert gate().code == 1
    assert "expiry" in run("drift", "list").out
    edit(id, "another-cluster")
    assert findings() == {"wrong-target"}


def test_numbered_pages_are_read_to_the_end(broker, project):
    for number in range(5):
        broker.call("PUT", f"/exchanges/shop/extra{number}", {"type": "fanout", "durable": True})
    Path("exchanges.yaml").write_text("exchanges: [{vhost: shop, name: orders}]")
    get = "{path: '/exchanges/shop?page_size=3', kind: Exchange, items: items, paging: {page: page, pages: page_count}}"
    edit("[/definitions]", f"[{get}]")
    edit("[definitions.json]", "[exchanges.yaml]")
    assert {("Exchange", f"extra{number}", "orphan-live") for number in range(5)} <= findings()


def test_an_export_is_stable_and_verifies(broker, project, monkeypatch):
    def exported(folder):
        assert run("observe", "broker", "--export", folder).code == 0
        return {str(file.relative_to(folder)): file.read_text() for file in Path(folder).rglob("*.json")}

    first = exported("one")
    broker.call("PUT", "/users/orders", {"password_hash": HASH, "tags": "management,monitoring"})
    assert exported("two") == first
    assert "${env:USER_ORDERS_PASSWORD_HASH}" in first["User/orders.json"]
    edit("[definitions.json]", "[one]")
    assert findings() == {("User", "admin", "not-comparable"), ("User", "orders", "not-comparable")}
    for user in broker.call("GET", "/users"):
        monkeypatch.setenv(f"USER_{user['name'].upper()}_PASSWORD_HASH", user["password_hash"])
    assert findings() == set()


def test_init_a_change_and_its_rollback(project, broker):
    def deployed(name, verb="plan"):
        plan = changes.approved(name, verb)
        result = run("change", "run", name, "--", sys.executable, "-c", IMPORT, "{url}", "{render}")
        assert result.code == 0, result.out + result.err
        return changes.changed(plan)

    Path("verifier.yaml").unlink()
    target = [f"url={broker.url}/api", "get=[/definitions]", "userEnv=RABBITMQ_USER", "passwordEnv=RABBITMQ_PASSWORD"]
    target += ["identity={path: /global-parameters/internal_cluster_id, field: value}"]
    flags = ["--domain=documents", "--desired=definitions.json", "--enable=documents/rabbitmq"]
    made = run("init", "broker", *flags, *(f"--target={each}" for each in target))
    assert made.code == 0 and "id: rabbitmq-cluster-id" in made.out, made.err
    changes.prepare("broker")
    changes.commit()
    assert deployed("first") == set()

    definitions = json.loads(Path("definitions.json").read_text())
    policy = definitions["policies"][0]
    policy["priority"] = 9
    Path("definitions.json").write_text(json.dumps(definitions))
    edited = {("update", f"Policy/shop/{policy['name']}")}
    assert deployed("second") == edited
    assert broker.call("GET", f"/policies/shop/{policy['name']}")["priority"] == 9
    assert deployed("back", "rollback") == edited
    assert broker.call("GET", f"/policies/shop/{policy['name']}")["priority"] != 9
    assert HASH in [each["password_hash"] for each in broker.call("GET", "/users")]
    assert HASH not in changes.stored()
