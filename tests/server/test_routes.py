import gzip
import json
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from support.cli import run
from support.monitors import eventually, reaches
from support.servers import Served, ask, every_path, serve_command
from verifier.monitor.reader import EnvironmentReader
from verifier.output.links import finding_link
from verifier.server import connections, routes

FLEET = "/api/v1/environments"
DECISION = f"{FLEET}/eu/shop/decision"


@pytest.fixture(autouse=True)
def project(write_project):
    write_project("  eu/shop: {desired: {paths: [web.json]}, observed: {file: dump.json}}\n")


@pytest.fixture
def server():
    with Served().running() as server:
        yield server


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_the_command_needs_no_set_up_and_stops_on_a_signal(ending):
    with serve_command() as (process, port), socket.create_connection(("127.0.0.1", port)) as stalled:
        stalled.sendall(f"POST {DECISION} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n".encode())
        assert ask(port, FLEET).json["verdict"] == "converged"
        process.send_signal(ending)
        assert process.wait(30) == 0
        assert [line.split(" ", 1)[-1] for line in process.stdout] == ["eu/shop: converged\n", "Stopped.\n"]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = run("serve")
    assert result.code == 2 and "drift-verifier[serve]" in result.out


def test_the_routes_give_what_the_commands_give(server, folder):
    (folder / "web.json").write_text((folder / "web.json").read_text().replace("fast", "slow"))
    reaches(server.monitor, "eu/shop", "drift")
    report, verified = server.ask(f"{FLEET}/eu/shop").json, run("verify", "eu/shop", "--format", "json").json
    assert (report["format"], report["resources"]) == ("verifier.report/v1", verified["resources"])
    assert server.ask(f"{FLEET}/eu%2Fshop").status == 200
    assert server.ask(FLEET).json == run("fleet", "--format", "json").json
    page = server.ask("/", headers={"Accept-Encoding": "gzip"})
    assert b"eu/shop" in gzip.decompress(page.body)
    assert "script-src 'sha256-" in page.headers["content-security-policy"]


def test_all_is_unknown_before_the_first_verification(monkeypatch):
    held = threading.Event()
    monkeypatch.setattr(EnvironmentReader, "report", lambda *_: held.wait(30) / 0)
    with Served().running(judged=False) as server:
        answers = {path: server.ask(path) for path in every_path("eu/shop")}
        held.set()
    assert {path for path, answer in answers.items() if answer.status != 200} == {DECISION}
    assert answers[FLEET].json["verdict"] == answers[f"{FLEET}/eu/shop"].json["verdict"] == "unknown"
    assert 'verifier_verdict{environment="eu/shop",verdict="unknown"} 1' in answers["/metrics"].text
    assert (answers[DECISION].status, answers[DECISION].json["decision"]) == (425, "wait")


def test_it_is_read_only_and_every_answer_has_safe_headers(server):
    for path in [*every_path("eu/shop"), "/other"]:
        for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
            answer = server.ask(path, method=method)
            if method not in ("GET", "HEAD") and (method, path) != ("POST", DECISION):
                assert answer.status == (404 if path == "/other" else 405), (method, path)
            assert (answer.headers["x-content-type-options"], answer.headers["cache-control"]) == (
                "nosniff",
                "no-store",
            )
            assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
            assert not {"server", "access-control-allow-origin"} & answer.headers.keys()


@pytest.mark.parametrize("end", ["/", "/decision/", "/decisions", "?stable-for=1h", "/decision%0A"])
def test_a_near_miss_of_the_gate_is_no_200(server, end):
    assert server.ask(f"{FLEET}/eu/shop{end}").status >= 400


def test_an_internal_error_is_not_quoted(server, monkeypatch):
    monkeypatch.setattr(routes, "summary", lambda _: int("a secret"))
    answer = server.ask(FLEET)
    assert answer.status == 500 and "Internal error (ValueError)" in server.lines[-1]
    assert "secret" not in answer.text + server.lines[-1]


def test_the_probe_fails_when_the_monitor_has_ended(server):
    server.monitor.stop()
    assert server.ask("/healthz").status == 503


def test_companions_run_around_the_monitor():
    server, seen = Served(), []

    @contextmanager
    def companion():
        seen.append(server.monitor.is_alive)
        yield
        seen.append(server.monitor.is_alive)

    server.companions.append(companion())
    with server.running():
        assert server.ask("/healthz").status == 200
    assert seen == [False, False]


def test_a_link_keeps_names_as_text():
    link = finding_link("https://a.example/", "eu/shop", "Role/a&b) c", "1f")
    assert link == "https://a.example/#view=resource&env=eu%2Fshop&id=Role%2Fa%26b%29%20c&finding=1f"


def connect(server, sent=""):
    client = socket.create_connection(("127.0.0.1", server.address.port), timeout=20)
    client.sendall(sent.encode())
    return client


def test_large_requests_are_refused(server):
    start = f"POST {DECISION} HTTP/1.1\r\nHost: localhost\r\n"
    large = "a" * 66_000
    requests = {
        f"{start}Content-Length: {10**12}\r\n\r\n": [413],
        f"{start}Transfer-Encoding: chunked\r\n\r\n{len(large):x}\r\n{large}\r\n": [413],
        f"{start}Cookie: {large}\r\n\r\n": [400, 431],
        f"{start}Cookie: {large}": [400],
    }
    for request, statuses in requests.items():
        with connect(server, request) as client:
            assert int(client.recv(100).split()[1]) in statuses


@pytest.mark.parametrize(
    "start",
    [
        "",
        "GET / HTTP/1.1\r\nName: ",
        f"POST {DECISION} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n",
        "GET /healthz HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n",
        "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /",
    ],
)
def test_a_client_that_sends_slowly_is_dropped(server, monkeypatch, start):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.2)
    with connect(server, start) as client, pytest.raises(ConnectionError):
        for _ in range(400):
            time.sleep(0.05)
            client.sendall(b"a")


def test_a_client_that_does_not_read_is_dropped(server, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.3)
    monkeypatch.setattr(connections, "SLOWEST_BYTES_PER_SECOND", 10**9)
    monkeypatch.setattr(routes, "render_json", lambda _: "a" * 20_000_000)
    open_ones = server._server.server_state.connections
    with connect(server, f"GET {FLEET}/eu/shop HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n") as client:
        assert client.recv(12) == b"HTTP/1.1 200"
        eventually(lambda: not open_ones)


def test_slow_work_is_not_held_against_the_client(server, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    monkeypatch.setattr(routes, "render_json", lambda _: time.sleep(1) or json.dumps({}))
    assert server.ask(f"{FLEET}/eu/shop").status == 200


def test_idle_connections_do_not_keep_a_probe_out(server, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 5)
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 60)
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(server)) for _ in range(10)]
        assert server.ask("/healthz").status == 200
        with suppress(ConnectionError):
            assert idle[0].recv(1) == b""


def test_a_busy_route_turns_requests_away_and_holds_up_no_other(server, monkeypatch):
    held, request = threading.Event(), f"GET {FLEET}/eu/shop HTTP/1.1\r\nHost: localhost\r\n\r\n"
    monkeypatch.setattr(routes, "_MOST_WAITING", 1)
    monkeypatch.setattr(routes, "render_json", lambda _: str(held.wait(30)))
    with ExitStack() as stack:
        stack.callback(held.set)
        for _ in range(5):
            stack.enter_context(connect(server, request))
            assert server.ask("/metrics").status == 200
        assert server.ask(f"{FLEET}/eu/shop").status == 503
