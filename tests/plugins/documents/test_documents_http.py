"""Paging, redirects and faults, from servers on loopback."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import verifier
from support.cli import run

A, B = ({"kind": "K", "name": name} for name in "ab")
TOKEN = "token-5d1f0c"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.headers["Authorization"])
        status, headers, body = self.server.routes.get(self.path, (404, {}, TOKEN))
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(data)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("API_TOKEN", TOKEN)
    servers = []

    def start(routes):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.asked, server.url = routes, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def ok(body, link=None):
    return 200, {"Link": link} if link else {}, body


def codes(server, get=(), **target):
    target = {"url": server.url, "get": [{"path": "/k", "kind": "K", **dict(get)}], "tokenEnv": "API_TOKEN"} | target
    report = verifier.verify(domain="documents", desired=[A, B], target=target)
    found = report.findings + [one for each in report.resources for one in each.findings]
    assert not any(TOKEN in each.message for each in found)
    return [each.code for each in found]


@pytest.mark.parametrize(
    ("get", "routes"),
    [
        ({}, {"/k": ok([A], '</z>; rel="last", </k?p=2,3>; title="a,b"; rel="next"'), "/k?p=2,3": ok([B])}),
        ({}, {"/k": (302, {"Location": "/moved"}, ""), "/moved": ok([A, B])}),
        (
            {"items": "v", "paging": {"next": "to.next"}},
            {"/k": ok({"v": [A], "to": {"next": "2"}}), "/2": ok({"v": [B]})},
        ),
        (
            {"items": "v", "paging": {"next": "n", "cursor": "c"}},
            {"/k": ok({"v": [A], "n": "x&y"}), "/k?c=x%26y": ok({"v": [B], "n": None})},
        ),
        ({"paging": {"page": "p", "first": 0}}, {"/k?p=0": ok([A]), "/k?p=1": ok([B]), "/k?p=2": ok([])}),
        ({"paging": {"page": "p"}}, {"/k?p=0": ok([A]), "/k?p=1": ok([A]), "/k?p=2": ok([B]), "/k?p=3": ok([])}),
    ],
)
def test_every_page_is_read(serve, get, routes):
    server = serve(routes)
    assert codes(server, get) == []
    assert server.asked == [f"Bearer {TOKEN}"] * len(routes)


@pytest.mark.parametrize(
    ("get", "routes"),
    [
        ({}, {}),
        ({}, {"/k": (206, {}, [A])}),
        ({}, {"/k": (200, {"Content-Length": 999}, [A])}),
        ({}, {"/k": ok({"error": "busy"})}),
        ({}, {"/k": ok([A], "</2>; rel=next"), "/2": (500, {}, [])}),
        ({}, {"/k": ok([A], "</2>; rel=next"), "/2": ok([A])}),
        ({}, {"/k": ok([A], "</k>; rel=next")}),
        ({}, {"/k": (302, {"Location": "/k"}, "")}),
        ({"items": "v"}, {"/k": ok({"w": []})}),
        ({"paging": {"page": "p"}}, {"/k?p=0": ok([B]), "/k?p=1": ok([A]), "/k?p=2": ok([])}),
        ({"paging": {"page": "p"}}, {"/k?p=0": (503, {}, []), "/k?p=1": ok([A]), "/k?p=2": ok([])}),
        ({"paging": {"maxPages": 1}}, {"/k": ok([A], "</2>; rel=next"), "/2": ok([B])}),
    ],
)
def test_a_failed_read_is_a_gap(serve, get, routes):
    assert codes(serve(routes), get) == ["unreadable"] * 2


@pytest.mark.parametrize(("body", "code"), [([A], "missing-live"), (A, "not-observed")])
def test_only_a_list_shows_absence(serve, body, code):
    assert codes(serve({"/k": ok(body)})) == [code]


@pytest.mark.parametrize("how", ["redirect", "link", "field"])
def test_another_origin_is_never_asked(serve, how):
    other = serve({"/k": ok({"v": [A, B]})})
    away = f"{other.url}/k"
    answer = {
        "redirect": (307, {"Location": away}, ""),
        "link": ok({"v": []}, f"<{away}>; rel=next"),
        "field": ok({"v": [], "next": away}),
    }[how]
    assert codes(serve({"/k": answer}), {"items": "v", "paging": {"next": "next"}}) == ["unreadable"] * 2
    assert other.asked == []


@pytest.mark.parametrize(
    ("path", "id", "expected"),
    [
        ("/id", "one", []),
        ("/id", "two", ["wrong-target"]),
        ("/id", "TODO", ["placeholder-identity"]),
        ("/gone", "one", ["unproven-target", "unreadable", "unreadable"]),
    ],
)
def test_a_pinned_identity(serve, path, id, expected):
    server = serve({"/k": ok([A, B]), "/id": ok({"id": "one"})})
    assert codes(server, identity={"path": path, "field": "id"}, id=id) == expected


@pytest.mark.parametrize("token", ["", "two\nlines"])
def test_an_unusable_token_is_refused_before_any_request(serve, monkeypatch, token):
    server = serve({})
    monkeypatch.setenv("API_TOKEN", token)
    assert (codes(server), server.asked) == (["bad-usage"], [])


def test_an_export_that_would_lose_the_kind_is_refused(serve, tmp_path):
    server = serve({"/k": ok([{"name": "a"}])})
    flags = ["--target", f"url={server.url}", "--target", "get={path: /k, kind: K}"]
    result = run("observe", "--domain", "documents", *flags, "--export", tmp_path / "out")
    assert (result.code, (tmp_path / "out").exists()) == (2, False)
    assert "would not be read back" in result.out + result.err


def test_a_silent_server_is_a_gap(serve):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert codes(serve({}), url=url, timeout=0.05) == ["unreadable"] * 2


@pytest.mark.parametrize("rest", [{"next": "2"}, {"links": {"next": {"href": "2"}}}, {"to": "2", "has_more": True}])
def test_a_mistyped_next_is_not_the_last_page(serve, rest):
    server = serve({"/k": ok({"v": [A, B], **rest})})
    assert codes(server, {"items": "v", "paging": {"next": "nxet"}}) == ["unreadable"] * 2


@pytest.mark.parametrize(("rest", "warned"), [({"has_more": False}, True), ({"n": None}, False)])
def test_a_next_that_was_never_seen_is_named(serve, rest, warned):
    get = {"path": "/k", "kind": "K", "items": "v", "paging": {"next": "n"}}
    target = {"url": serve({"/k": ok({"v": [A, B], **rest})}).url, "get": [get]}
    report = verifier.verify(domain="documents", desired=[A, B], target=target)
    assert report.verdict.value == "converged"
    assert any("the only page" in each for each in report.warnings) == warned


@pytest.mark.parametrize(
    ("status", "headers", "code"),
    [
        (200, {"X-Total-Count": "2"}, "unreadable"),
        (200, {"X-Total-Count": "1"}, "missing-live"),
        (200, {"X-WP-TotalPages": "2"}, "unreadable"),
        (200, {"X-Next-Page": "2"}, "unreadable"),
        (200, {"x-ms-continuation": "x"}, "unreadable"),
        (200, {"X-Pagination": '{"TotalCount": 2}'}, "unreadable"),
        (200, {"Content-Range": "items 0-0/2"}, "unreadable"),
        (200, {"Content-Range": "0-0/*"}, "missing-live"),
        (206, {"Content-Range": "0-0/*"}, "unreadable"),
        (206, {"Content-Range": "0-0/1"}, "missing-live"),
    ],
)
def test_headers_that_speak_of_pages(serve, status, headers, code):
    assert codes(serve({"/k": (status, headers, [A])})) == [code]


def test_a_list_as_long_as_the_limit_that_was_asked_for_may_go_on(serve):
    server = serve({"/k?max=1": ok([A]), "/k?max=2": ok([A])})
    assert [codes(server, {"path": f"/k?max={limit}"}) for limit in (1, 2)] == [["unreadable"], ["missing-live"]]


@pytest.mark.parametrize(
    ("last", "expected"), [({"total": 1, "cursor": "x"}, "missing-live"), ({"total": 2}, "unreadable")]
)
def test_the_last_page_is_checked_against_all_that_was_read(serve, last, expected):
    server = serve({"/k": ok({"v": [A], "n": "2"}), "/2": ok({"v": [], **last})})
    assert codes(server, {"items": "v", "paging": {"next": "n"}}) == [expected]


def test_a_near_miss_of_an_unusual_field_is_not_the_last_page(serve):
    server = serve({"/k": ok({"v": [A, B], "suite": "x"})})
    assert codes(server, {"items": "v", "paging": {"next": "siute"}}) == ["unreadable"] * 2
