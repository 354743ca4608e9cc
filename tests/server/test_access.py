import base64
import json
import re
import socket
from pathlib import Path

import pytest

from support.cli import run
from support.monitors import eventually, reaches
from support.servers import Served, every_path, write_access
from verifier.output.prometheus import Metric
from verifier.server.access import hash_of, new_token
from verifier.server.addresses import Hosts

SHOP, ALL, PROXY = new_token(), new_token(), new_token()
FLEET = "/api/v1/environments"
GUARDED = [path for path in every_path("shop") if path != "/healthz"]


def entry(name, tenant=None, more=""):
    tenant = f", tenant: {tenant}" if tenant else ""
    return f"  {name}: {{desired: {{paths: [web.json]}}, observed: {{file: dump.json}}{tenant}{more}}}\n"


OTHERS = entry("foreign-bank", "foreign-tenant") + entry("foreign-common")


@pytest.fixture
def server(write_project):
    write_project(entry("shop", "shop") + OTHERS + "ledger: ledger.db\n")
    groups = [{"name": "försäljning", "tenants": ["shop"]}, {"name": "tellers", "tenants": ["foreign-tenant"]}]
    file = write_access({SHOP: ["shop"], ALL: ["*"]}, proxy={"hash": hash_of(PROXY), "groups": groups})
    with Served(access=file, url="https://verifier.example/drift", hosts=["verifier.tools"]).running() as server:
        yield server


def names(answer):
    return [row["name"] for row in answer.json["environments"]]


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def test_every_route_but_the_probe_needs_a_token(server):
    wrong = ["Bearer", f"Bearer {SHOP}x", f"Bearer {hash_of(SHOP)}", SHOP, "Basic é", "Basic /w==", f"Digest {SHOP}"]
    for path in [*GUARDED, "/other", f"{FLEET}?token={SHOP}"]:
        assert server.ask(path).status == 401
    assert {server.ask(FLEET, headers={"Authorization": each}).status for each in wrong} == {401}
    assert server.ask("/").headers["www-authenticate"].startswith("Basic")
    assert names(server.ask(FLEET, headers=basic("any", SHOP))) == ["shop"]
    assert names(server.ask(FLEET, token=ALL)) == ["foreign-bank", "foreign-common", "shop"]
    assert server.ask("/healthz").text == "ok\n"
    assert SHOP not in "".join(server.lines)


def test_a_tenant_is_shown_nothing_of_another(server, write_project):
    server.metric_sources.append(lambda name: [Metric("more_total", "More.", 1)])
    for path in GUARDED:
        answer = server.ask(path, token=SHOP)
        assert "shop" in answer.text and "foreign-" not in answer.text and "process_" not in answer.text, path
    assert sum(server.ask(FLEET, token=SHOP).json["counts"].values()) == 1
    metrics = server.ask("/metrics", token=SHOP).text.splitlines()
    assert {"verifier_environments 1", 'verifier_more_total{environment="shop"} 1'} <= set(metrics)
    for hidden, absent in zip(every_path("foreign-bank"), every_path("absent"), strict=True):
        if hidden != absent:
            for query in ("", "?wrong=1"):
                one, other = (server.ask(each + query, token=SHOP) for each in (hidden, absent))
                assert one.status == other.status and one.body == other.body
                assert one.headers | {"date": ""} == other.headers | {"date": ""}
            assert server.ask(hidden, token=SHOP).status == 404


def test_the_tag_of_a_page_does_not_follow_another_tenant(write_project, folder):
    (folder / "other.json").write_bytes((folder / "dump.json").read_bytes())
    write_project(entry("shop", "shop") + entry("bank", "bank").replace("dump.json", "other.json"))
    with Served(access=write_access({SHOP: ["shop"], ALL: ["*"]})).running() as server:
        held = {token: {"If-None-Match": server.ask("/", token=token).headers["etag"]} for token in (SHOP, ALL)}
        (folder / "other.json").write_text("{")
        reaches(server.monitor, "bank", "refused")
        assert [server.ask("/views.json", token=each, headers=held[each]).status for each in held] == [304, 200]


def test_a_fault_in_the_project_file_names_no_other_tenant(server, write_project):
    write_project(entry("shop", "shop") + OTHERS + OTHERS)
    reaches(server.monitor, "shop", "refused")
    for path in GUARDED:
        assert "foreign-" not in server.ask(path, token=SHOP).text, path
    assert server.ask(f"{FLEET}/shop", token=SHOP).json["verdict"] == "refused"
    for path in (f"{FLEET}/shop", f"{FLEET}/shop/decision"):
        assert "foreign-bank" in server.ask(path, token=ALL).text


def test_a_tenant_is_told_of_a_fault_in_its_own_files(server, folder):
    (folder / "web.json").write_text("{")
    reaches(server.monitor, "shop", "refused")
    [finding] = server.ask(f"{FLEET}/shop", token=SHOP).json["findings"]
    assert "other tenants" not in finding["message"]
    decision = server.ask(f"{FLEET}/shop/decision", token=SHOP).json
    assert finding["message"] in decision["reasons"][0]["message"]


def test_an_environment_follows_its_tenant(server, write_project):
    write_project(entry("shop", "other") + OTHERS)
    eventually(lambda: server.ask(f"{FLEET}/shop", token=SHOP).status == 404)
    assert server.ask(FLEET, token=SHOP).json["verdict"] == "unknown"
    assert server.ask("/", token=SHOP).status == 200


def test_groups_count_only_from_the_proxy(server):
    def asked(groups, **credentials):
        return server.ask(FLEET, headers={"X-Forwarded-Groups": groups.encode(), **credentials})

    assert asked("tellers").status == 401
    assert names(asked("tellers", **basic("", SHOP))) == ["shop"]
    assert names(asked("staff, försäljning,tellers", **basic("urn:user:1", PROXY))) == ["foreign-bank", "shop"]
    assert [asked(groups, **basic("", PROXY)).status for groups in ("", "*", "Tellers")] == [403] * 3


def test_the_rules_are_read_again_and_fail_closed(server):
    write_access({ALL: ["shop"], "short": ["*"]})
    assert [server.ask(FLEET, token=each).status for each in (SHOP, "short")] == [401, 401]
    assert names(server.ask(FLEET, token=ALL)) == ["shop"]
    file = Path("access.yaml")
    good = file.read_text()
    for broken in ("", "{", good.replace("tenants", "tenant"), good.replace(hash_of(ALL), ALL), None):
        file.unlink() if broken is None else file.write_text(broken)
        assert (server.ask(FLEET, token=ALL).status, server.ask("/healthz").status) == (503, 200)
    file.write_text(good)
    assert server.ask(FLEET, token=ALL).status == 200
    assert sum("Nobody is let in" in line for line in server.lines) == 5
    assert ALL not in "".join(server.lines)


def test_a_foreign_host_is_refused(server):
    def status(path, host):
        return server.ask(path, token=ALL, headers={"Host": host}).status

    for host in ("localhost:9", "[::1]", "Verifier.Example", "verifier.tools.:8080"):
        assert status(FLEET, host) == 200
    for host in ("other.example", "localhost.example", "127.0.0.1.example", "other.example@localhost", ""):
        assert {status(path, host) for path in every_path("shop")} == {421}
    assert [status(path, "10.1.2.3:8080") for path in ("/healthz", "/metrics", "/healthz/../metrics")] == [
        200,
        421,
        421,
    ]
    assert server.url == "https://verifier.example/drift/"


def test_the_address_that_was_reached_is_a_host():
    hosts = Hosts(None, [])
    assert hosts.accepts("10.1.2.3:8080", "10.1.2.3") and hosts.accepts("10.1.2.3", "::ffff:10.1.2.3")
    assert not hosts.accepts("10.1.2.4", "10.1.2.3") and not hosts.accepts("other.example", None)


@pytest.fixture
def no_socket(write_project, monkeypatch):
    """Nothing can be bound, even if a refusal should fail."""
    write_project(entry("shop"))
    asked = []

    def refuse(address, **_):
        asked.append(address)
        raise OSError(98, "Address already in use")

    monkeypatch.setattr(socket, "create_server", refuse)
    monkeypatch.setattr(socket.socket, "bind", lambda _, address: refuse(address))
    return asked


@pytest.mark.parametrize(
    ("words", "message"),
    [
        *((f"--listen {each}:8080", "no access rules") for each in ("0.0.0.0", "[::]", "192.0.2.1", "[::ffff:0:0]")),
        *(
            (f"--listen {each}", "not an IP address")
            for each in (":8080", "8080", "0:80", "a.example:80", "[::1]:99999")
        ),
        ("--listen 0.0.0.0:8080 --access absent.yaml", "absent.yaml"),
        ("--listen 0.0.0.0:8080 --access verifier.yaml", "Access"),
        ("--url https://user:word@verifier.example", "without credentials"),
        ("--allow-host *", "not the name of a host"),
        ("other", "no environment matches"),
    ],
)
def test_it_does_not_start(no_socket, words, message):
    result = run("serve", *words.split())
    assert (result.code, no_socket) == (2, [])
    assert message in result.out


def test_the_default_is_loopback_and_a_taken_port_is_named(no_socket):
    assert "cannot listen on 127.0.0.1:8080: Address already in use" in run("serve").out
    assert no_socket == [("127.0.0.1", 8080)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"apiVersion": "verifier/v2"}, "newer"),
        ({"proxy": {"groups": [{"name": "a", "tenants": ["a"]}]}}, "hash"),
        ({"proxy": {"hash": hash_of(ALL), "groups": [{"name": "a", "tenants": ["a"]}]}}, "listed twice"),
        ({"proxy": {"hash": hash_of(PROXY), "groups": [{"name": "cn=a,dc=b", "tenants": ["a"]}]}}, "no comma"),
    ],
)
def test_faulty_rules_are_refused(no_socket, change, message):
    result = run("serve", "--access", write_access({ALL: ["*"]}, **change))
    assert result.code == 2 and message in result.out


def test_a_new_token_opens_the_rules_that_hold_its_hash(write_project):
    write_project(entry("shop"))
    made = run("token")
    rule = {"name": "new", "hash": re.search(r"^hash: (.*)", made.err, re.M)[1], "tenants": ["*"]}
    Path("access.yaml").write_text(json.dumps({"apiVersion": "verifier/v1", "kind": "Access", "tokens": [rule]}))
    with Served(access="access.yaml").running() as server:
        assert [server.ask("/", token=each.out.strip()).status for each in (made, run("token"))] == [200, 401]
