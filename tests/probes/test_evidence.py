"""Probes in stored evidence, at the gate, and in the commands that work on a report."""

import base64
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import pytest

from support.cli import run
from support.probed_servers import certificate, held_port, web_server

HEALTH = (200, {"X-Unread": "aside"}, '{"state": "ok", "unread": "aside"}')


def write_policy(kind, **body):
    heading = {"apiVersion": "verifier/v1", "kind": kind, "metadata": {"name": kind.lower(), "version": "1.0.0"}}
    Path(f"{kind}.json").write_text(json.dumps(heading | body))
    return f"{kind}.json"


def test_stored_answers_are_judged_without_a_request(site, monkeypatch):
    monkeypatch.setenv("TOKEN", "fake-word")
    with web_server({"/": HEALTH}) as web:
        probe = {"http": web.url, "bodyContains": "state", "expect": "observed.json.state == 'ok'", "tokenEnv": "TOKEN"}
        site.declare(probe)
        assert run("observe", "prod", "-o", "snapshot.json").code == 0
        live = site.verify("--bundle", "bundle.json").json
        monkeypatch.delenv("TOKEN")
        assert run("gate", "bundle.json", "--replay").code == 0
        assert "aside" not in Path("snapshot.json").read_text() + Path("bundle.json").read_text()
        for declared, outcomes in (
            ([probe], ["converged"]),
            ([probe | {"status": 204}], ["drift status"]),
            ([probe | {"http": f"{web.url}/other"}], ["unknown probe-not-asked"]),
            ([probe | {"expect": "!has(observed.json.unread)"}], ["unknown probe-not-asked"]),
            ([probe, probe], ["converged", "unknown probe-not-asked"]),
        ):
            site.declare(*declared)
            assert site.outcomes("--observed", "snapshot.json") == outcomes
        assert len(web.requests) == 2
        Path("dump.json").write_text(Path("desired.json").read_text())
        monkeypatch.setenv("TOKEN", "fake-word")
        assert site.outcomes("--observed", "dump.json") == ["converged"] * 2
        assert len(web.requests) > 2
    [cited] = [each["evidence"][1] for each in live["resources"] if each["kind"] == "Probe"]
    assert (cited["address"], bool(cited["probedFrom"])) == (f"127.0.0.1:{web.port}", True)


def test_days_are_counted_from_the_evaluation_time(site, authority):
    certificate(Path("server.pem"), "localhost", authority, days=20)
    with web_server({}, "server.pem") as web:
        site.declare({"tls": f"localhost:{web.port}", "validFor": "14d", "caFile": "ca.pem"})
        run("observe", "prod", "-o", "snapshot.json")
    for days, outcome in ((5, "converged"), (7, "drift days-left")):
        at = datetime.now(UTC) + timedelta(days=days)
        assert site.outcomes("--observed", "snapshot.json", "--at", at.isoformat()) == [outcome]


def test_echoed_credentials_are_kept_nowhere(site, monkeypatch):
    secrets = {"TOKEN": "plain words/here", "WORD": "pä&ss", "KEY": "918273645"}
    for name, value in (secrets | {"WHO": "me"}).items():
        monkeypatch.setenv(name, value)

    def echo(request):
        sent = [request.headers.get(name, "none") for name in ("Authorization", "X-Key")]
        body = {"sent": sent, sent[0]: 918273645, "word": "pä&ss", "link": quote(sent[0]), "password": "Zq8-theirs-41x"}
        return 200, {"X-Echo": sent[0]}, json.dumps(body)

    with web_server({"/": echo}) as web:
        probe = {"http": web.url, "headers": {"X-Echo": "no"}, "expect": "size(observed) == 0"}
        site.declare(
            probe | {"tokenEnv": "TOKEN", "sendEnv": {"X-Key": "KEY"}},
            probe | {"userEnv": "WHO", "passwordEnv": "WORD"},
            {"http": web.url, "tokenEnv": "TOKEN", "expect": "observed.json.sent[0].startsWith('(masked)')"},
        )
        assert site.outcomes() == ["drift headers expect", "drift headers expect", "converged"]
        run("observe", "prod", "-o", "snapshot.json")
        shown = site.verify("--bundle", "bundle.json").out + run("explain", "Probe/p0", "prod").out
        assert "replay-differs" not in run("gate", "bundle.json", "--replay", "--format", "json").out
    basic = base64.b64encode("me:pä&ss".encode()).decode()
    assert {each.headers["Authorization"] for each in web.requests} == {f"Basic {basic}", "Bearer plain words/here"}
    kept = shown + Path("snapshot.json").read_text() + Path("bundle.json").read_text()
    assert [each for each in ("words", "&ss", "918273645", basic[:-1], "Zq8-theirs") if each in kept] == []


def test_the_gate_needs_each_probe_as_it_is_declared(site):
    probe = {"dns": "localhost"}
    site.declare(probe)
    Path("report.json").write_text(site.verify().out)
    for declared, codes in (
        ([probe], []),
        ([probe, probe], ["missing-probe"]),
        ([probe | {"resolvesTo": "127.0.0.9"}], ["changed-probe"]),
    ):
        site.declare(*declared)
        decision = run("gate", "report.json", "--format", "json")
        assert ([each["code"] for each in decision.json["reasons"]], decision.code) == (codes, 2 if codes else 0)


def test_waiting_outlasts_no_answer_and_a_wrong_one(site):
    replies = iter([None, (503, {}, ""), HEALTH])
    with web_server({"/": lambda request: next(replies)}) as web:
        site.declare({"http": web.url})
        assert site.outcomes("--wait", "20s") == ["converged"]
    assert len(web.requests) == 3


def test_only_policies_that_name_probes_apply_to_them(site):
    check = {"name": "never", "expect": "resource.kind != 'Probe'", "otherwise": "drift", "message": "No"}
    rule = {"name": "all", "reason": "test", "codes": ["not-observed", "missing-live"], "match": {"kind": "Probe"}}
    with held_port() as closed:
        probes = [{"dns": "localhost"}, {"tls": f"localhost:{closed}"}]
        site.declare(
            *probes, policies=[write_policy("Predicate", checks=[check]), write_policy("IgnorePolicy", rules=[rule])]
        )
        assert site.outcomes() == ["converged", "unknown probe-unanswered"]
        write_policy("Predicate", checks=[check], match={"kind": "Probe"})
        assert site.outcomes() == ["drift never", "unknown probe-unanswered"]


def test_a_wrong_answer_can_be_waived(site):
    rule = {"name": "moving", "reason": "test", "checks": ["probes/dns#addresses"], "expires": "2999-01-01"}
    rule["match"] = {"kind": "Probe", "name": "p0"}
    site.declare({"dns": "localhost", "resolvesTo": "127.0.0.9"}, policies=[write_policy("IgnorePolicy", rules=[rule])])
    assert site.outcomes() == ["converged"]


def test_an_adoption_is_proven_with_the_first_answers(site):
    Path("desired.json").write_text(Path("desired.json").read_text().replace("1", "2"))
    with web_server({}) as web:
        site.declare({"http": web.url})
        assert run("fix", "prod", "--adopt", "--write").code == 0
    assert (json.loads(Path("desired.json").read_text())["value"], len(web.requests)) == (1, 1)


def test_the_ledger_and_pytest_list_a_probe(site):
    site.declare({"dns": "localhost", "resolvesTo": "127.0.0.9"})
    Path("verifier.yaml").write_text(json.dumps(json.loads(Path("verifier.yaml").read_text()) | {"ledger": "l.db"}))
    site.verify()
    assert "open Probe/p0" in run("drift", "list").out
    tests = subprocess.run([sys.executable, "-m", "pytest", "--verifier-env", "prod"], capture_output=True, text=True)
    assert "FAILED verifier::prod::Probe/p0" in tests.stdout


def test_without_probes_nothing_of_them_is_loaded_or_in_force(site):
    site.declare()
    script = "import sys, verifier; r = verifier.verify(environment='prod'); print(bool(r), r.policies, *sys.modules)"
    words = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert words.startswith("True")
    assert [each for each in ("probes/", "verifier.probes", "project.probes", " dns") if each in words] == []


@pytest.mark.parametrize(
    ("command", "code", "text"),
    [
        ("explain Probe/p0 prod", 1, "probedFrom"),
        ("fix prod --adopt", 0, "not a difference"),
        ("policy suggest prod --all --reason test", 2, "no finding that a baseline can accept"),
        ("fleet", 1, "prod"),
        *((f"verify prod --format {each}", 1, "p0") for each in ("junit", "sarif", "markdown", "html")),
    ],
)
def test_other_commands_cope(site, command, code, text):
    site.declare({"dns": "localhost", "resolvesTo": "127.0.0.9"})
    result = run(*command.split())
    assert (result.code, text in result.out + result.err) == (code, True), result
