"""Decisions, silence and a scrape, with a real API server and a real Prometheus."""

import json
import re
import socket
import sqlite3
import subprocess
import uuid
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from support.cli import run
from support.estates import commit
from support.monitors import QUICK, eventually, reaches
from support.objects import config_map
from support.programs import require
from support.relay import Relay
from support.repositories import make_checkout
from support.servers import Served, ask, write_access
from verifier.gates import stability
from verifier.ledger.chain import LedgerError
from verifier.ledger.schema import RECORDS
from verifier.monitor import scribe
from verifier.monitor.monitor import Monitor
from verifier.notices.notifier import Notifier
from verifier.server.access import new_token
from verifier_kubernetes.live import feed, watch

DEPLOY = Path(__file__).parents[2] / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yaml"
DECISION = "/api/v1/environments/shop/decision"
CANARY = {"name": "web", "namespace": "shop", "phase": "Progressing", "checksum": "85d557f47b"}


@pytest.fixture
def web(cluster, tmp_path, monkeypatch):
    """The path of a ConfigMap, which the project in the working directory declares."""
    monkeypatch.chdir(tmp_path)
    namespace = f"served-{uuid.uuid4().hex[:8]}"
    declared = config_map(metadata={"namespace": namespace})
    cluster.request("/api/v1/namespaces", {"metadata": {"name": namespace}})
    cluster.request(f"/api/v1/namespaces/{namespace}/configmaps", declared)
    Path("web.json").write_text(json.dumps(declared))
    Path("kubeconfig").write_text(cluster.kubeconfig.read_text())
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    shop = {"desired": {"paths": ["web.json"]}, "scope": {"kinds": ["ConfigMap"]}, "tenant": 'a "b"\\'}
    shop["target"] = {"kubeconfig": "kubeconfig", "context": cluster.context, "uid": uid}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "environments": {"shop": shop}}
    Path("verifier.yaml").write_text(json.dumps(project))
    return f"/api/v1/namespaces/{namespace}/configmaps/web"


def decided(server, query="", **request):
    answer = server.ask(DECISION + query, **request)
    assert answer.json["format"] == "verifier.decision/v1"
    return answer.status, answer.json["decision"]


def test_only_allow_is_200_and_parameters_only_tighten(web, cluster):
    require("git")
    make_checkout()
    revision, image = commit(), f"web@sha256:{'a' * 64}"
    with Served().running() as server:
        eventually(lambda: server.monitor.state("shop").counters["records"])
        for body in (None, "", {}, CANARY, CANARY | {"metadata": None}, {"revision": revision, "stable-for": "0s"}):
            assert decided(server, body=body) == (200, "allow")
        for name, value in {"stable-for": "1h", "revision": "abcdef1", "image": image}.items():
            in_query = decided(server, f"?{name}={value}")
            assert in_query[0] != 200 and in_query[1] != "allow"
            assert decided(server, body={name: value}) == in_query
            assert decided(server, body=CANARY | {"metadata": {name: value}}) == in_query
        assert decided(server, "?stable-for=1h") == (425, "wait")
        for query in ("?stable_for=1h", "?max-age=9d", "?image=", "?image", "?stable-for=1h&stable-for=0s", "?a;b"):
            assert decided(server, query) == (400, "refuse")
        doubled = '{"stable-for": "1h", "stable-for": "0s"}'
        bodies = ["[]", "stable-for=1h", b"\xff", "[" * 60_000, doubled, {"image": []}, {"image": None}, {"image": {}}]
        for body in [*bodies, {"metadata": {"stableFor": "1h"}}, {"metadata": "a"}, {"stable-for": 5}]:
            assert decided(server, body=body) == (400, "refuse")
        assert decided(server, "?stable-for=1h", body={"stable-for": "0s"}) == (400, "refuse")
        for query in ("?stable-for=soon", "?stable-for=" + "9" * 5000 + "d", "?revision=main", "?image=%00"):
            assert decided(server, query) == (422, "refuse")

        cluster.request(web, {"data": {"mode": "by hand"}}, "PATCH")
        reaches(server.monitor, "shop", "drift")
        for query in ("", f"?revision={revision}", "?stable-for=0s"):
            assert decided(server, query) == (409, "deny")


def test_an_edit_that_the_monitor_has_not_seen_yet_is_not_allowed(web):
    with Served(Monitor(pace=replace(QUICK, look=60))).running() as server:
        assert decided(server) == (200, "allow")
        Path("web.json").write_text(Path("web.json").read_text().replace("fast", "slow"))
        assert [each["code"] for each in server.ask(DECISION).json["reasons"]] == ["changed"]


def test_a_decision_takes_in_what_is_still_being_judged(web, cluster):
    with Served(Monitor(pace=replace(QUICK, gather=0.5, first_heartbeat=60))).running() as server:
        for mode, answer in (("by hand", (409, "deny")), ("fast", (200, "allow"))):
            events = server.monitor.state("shop").counters["events"]
            cluster.request(web, {"data": {"mode": mode}}, "PATCH")
            eventually(lambda: server.monitor.state("shop").counters["events"] > events)  # noqa: B023
            assert decided(server) == answer
        assert "--" not in json.dumps(server.ask(DECISION).json["notChecked"])


def test_a_kubeconfig_that_was_just_repointed_is_not_allowed(web, cluster):
    with Relay.before(cluster.server) as relay, Served().running() as server:
        assert decided(server) == (200, "allow")
        relay.to = None
        elsewhere = cluster.kubeconfig.read_text().replace(cluster.server, f"https://127.0.0.1:{relay.port}")
        Path("kubeconfig").write_text(elsewhere)
        assert decided(server)[1] in ("refuse", "wait")


def test_a_decision_waits_for_a_judgement_that_takes_long(web, cluster):
    with Served(Monitor(pace=replace(QUICK, gather=3, catch_up=0.3))).running() as server:
        Path("web.json").write_text(Path("web.json").read_text() + "\n")
        answer = server.ask(DECISION)
        assert (answer.status, answer.json["reasons"][0]["code"]) == (425, "not-yet-verified")


def test_stability_counts_beyond_the_last_heartbeat_but_not_over_a_lost_record(web, cluster, monkeypatch):
    def unwritable(*_, **__):
        raise LedgerError("the disk is full")

    monkeypatch.setattr(feed, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(watch, "ROUND_SECONDS", (1, 1))
    with Served(Monitor(pace=replace(QUICK, first_heartbeat=60))).running() as server:
        eventually(lambda: decided(server, "?stable-for=1s") == (200, "allow"))
        monkeypatch.setattr(scribe, "record_report", unwritable)
        for mode, verdict in (("by hand", "drift"), ("fast", "converged")):
            cluster.request(web, {"data": {"mode": mode}}, "PATCH")
            reaches(server.monitor, "shop", verdict)
        assert decided(server, "?stable-for=1s") == (422, "refuse")


def test_the_whole_chain_is_not_checked_for_each_request(web, monkeypatch):
    checks, check = [], stability.check_integrity
    monkeypatch.setattr(stability, "check_integrity", lambda *given: checks.append(given) or check(*given))
    monkeypatch.setattr(stability, "_CHECK_REST", 10**6)
    monkeypatch.setattr(stability, "_sound_until", {})
    with Served().running() as server:
        assert [decided(server, f"?stable-for={each}")[1] for each in ("0s", "0s", "1h")] == ["allow", "allow", "wait"]
    assert len(checks) == 1


def test_an_unreachable_cluster_is_one_reason_and_no_observation(web, cluster):
    Path("web.json").write_text(
        json.dumps(
            {
                "apiVersion": "v1",
                "kind": "List",
                "items": [config_map(name, metadata={"namespace": "default"}) for name in "abc"],
            }
        )
    )
    with Relay.before(cluster.server) as relay:
        relay.to = None
        Path("kubeconfig").write_text(
            cluster.kubeconfig.read_text().replace(cluster.server, f"https://127.0.0.1:{relay.port}")
        )
        with Served().running() as server:
            server.monitor.catch_up = lambda name: False  # As while a read hangs.
            assert [each["code"] for each in server.ask(DECISION).json["reasons"]].count("unreadable") == 1
        for flags in ([], ["--from-ledger"]):
            assert json.loads(run("fleet", "--format", "json", *flags).out)["environments"][0]["observedAt"] is None


def test_a_damaged_ledger_allows_nothing_and_tells_a_tenant_no_details(web):
    own, every = new_token(), new_token()
    with Served(access=write_access({own: ['a "b"\\'], every: ["*"]})).running() as server:
        eventually(lambda: server.monitor.state("shop").counters["records"])
        assert decided(server, "?stable-for=0s", token=own) == (200, "allow")
        with closing(sqlite3.connect("ledger.db")) as ledger, ledger:
            for (trigger,) in ledger.execute("select name from sqlite_master where type = 'trigger'").fetchall():
                ledger.execute(f"drop trigger {trigger}")
            ledger.execute(f"delete from {RECORDS.name} where seq = 1")
        told = [server.ask(f"{DECISION}?stable-for=1s", token=each) for each in (own, every)]
        assert [each.status for each in told] == [422, 422]
        assert all("other tenants" in each["message"] for each in told[0].json["reasons"])
        assert "record 1" in told[1].text


def test_silence_is_unknown_on_every_route(web, cluster):
    def verdicts():
        metrics = re.search(r'verifier_verdict{environment="shop",verdict="(\w+)"} 1', server.ask("/metrics").text)
        rows = server.ask("/views.json").json["environments"]
        documents = [server.ask(f"/api/v1/environments{end}").json for end in ("", "/shop")]
        return {metrics[1], *(each["verdict"] for each in [rows[0]["row"], *documents])}

    with Relay.before(cluster.server) as relay:
        config = Path("kubeconfig")
        config.write_text(config.read_text().replace(cluster.server, f"https://127.0.0.1:{relay.port}"))
        monitor = Monitor(pace=QUICK)
        with Served(monitor).running() as server:
            assert (verdicts(), decided(server)) == ({"converged"}, (200, "allow"))
            relay.flowing.clear()
            tracker = monitor._trackers["shop"]
            tracker._latest = replace(tracker._latest, patience=0.5)
            reaches(monitor, "shop", "unknown")
            assert verdicts() == {"unknown"}
            assert decided(server)[0] != 200
            assert server.ask("/healthz").status == 200


def test_the_alert_rules_pass_their_tests_and_each_has_one():
    require("promtool")
    tests = ALERTS.with_suffix(".test.yaml")
    result = subprocess.run(["promtool", "test", "rules", tests], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    cases = [case for test in yaml.safe_load(tests.read_text())["tests"] for case in test["alert_rule_test"]]
    tested = {(case["alertname"], "exp_alerts" in case) for case in cases}
    assert tested == {(rule["alert"], fires) for rule in alert_rules() for fires in (True, False)}


def alert_rules():
    return [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]


@contextmanager
def prometheus(target, token):
    """Yields a function that gives the result of a query."""
    job = {"job_name": "any", "authorization": {"credentials": token}, "static_configs": [{"targets": [target]}]}
    config = {"global": {"scrape_interval": "250ms"}, "scrape_configs": [job]}
    Path("prometheus.yml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def query(expression):
        with suppress(ConnectionError):
            answer = ask(port, f"/api/v1/query?{urlencode({'query': expression})}")
            assert answer.status in (200, 503), answer.text
            return answer.json["data"]["result"] if answer.status == 200 else None

    flags = [f"--web.listen-address=127.0.0.1:{port}", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with subprocess.Popen(["prometheus", *flags, "--log.level=error"]) as process:
        try:
            yield query
        finally:
            process.kill()


def test_prometheus_scrapes_it_and_answers_the_alerts_and_the_dashboard(web, cluster, monkeypatch):
    require("prometheus", "promtool")
    token = new_token()
    cluster.request(web, {"data": {"mode": "by hand"}}, "PATCH")
    project = json.loads(Path("verifier.yaml").read_text()) | {"notify": [{"urlVariable": "CHAT"}]}
    Path("verifier.yaml").write_text(json.dumps(project))
    server = Served(access=write_access({token: ["*"]}))
    monkeypatch.setenv("CHAT", f"json://{server.address}")  # Its courier is never started, so nothing is sent.
    server.metric_sources.append(Notifier(server.monitor, server.url, server.log).metrics)
    with prometheus(str(server.address), token) as query, server.running():
        text = server.ask("/metrics", token=token).body
        linted = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
        assert (linted.returncode, linted.stderr) == (0, b"")
        eventually(lambda: query('count_over_time(verifier_verdict{verdict="drift"}[1m]) > 2'), 60)

        firing = {rule["alert"]: found for rule in alert_rules() if (found := query(rule["expr"]))}
        assert firing.keys() == {"VerifierDrift", "VerifierNotConverged"}
        assert firing["VerifierDrift"][0]["metric"] == {"environment": "shop", "tenant": 'a "b"\\'}
        for name in set(re.findall(r"verifier_\w+", ALERTS.read_text())):
            assert query(name), name

        dashboard = json.loads((DEPLOY / "grafana/verifier.json").read_text())
        values = {"$environment": "shop", "$tenant": ".*", "$__rate_interval": "1m"}

        def filled(expression):
            return re.sub(r"\$\w+", lambda name: values[name[0]], expression)

        shown = {
            panel["title"]: [query(filled(each["expr"])) for each in panel["targets"]] for panel in dashboard["panels"]
        }
        assert [title for title, results in shown.items() if not all(results)] == []
        assert [shown[title][0][0]["value"][1] for title in ("Converged", "Drift", "Verdicts")] == ["0", "1", "4"]
        for variable in dashboard["templating"]["list"][1:]:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            assert label in query(filled(series))[0]["metric"]
