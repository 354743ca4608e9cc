"""What each sort of probe makes of real servers."""

import gzip
import socket
import threading
from pathlib import Path

import pytest

from support.probed_servers import certificate, drip, held_port, web_server


def test_dns(site, dns):
    with held_port(socket.SOCK_DGRAM) as silent:
        site.check(
            ({"dns": "localhost", "resolvesTo": ["127.0.0.1"]}, "converged"),
            ({"dns": "localhost", "resolvesTo": ["127.0.0.9"]}, "drift addresses"),
            ({"dns": "shop.test", "dnsServer": dns}, "converged"),
            ({"dns": "WWW.test.", "dnsServer": dns, "resolvesTo": "127.0.0.7"}, "converged"),
            ({"dns": "both.test", "dnsServer": dns, "resolvesTo": ["0:0::1", "127.0.0.1"]}, "converged"),
            ({"dns": "shop.test", "dnsServer": dns, "resolvesTo": ["::1", "127.0.0.1"]}, "drift addresses"),
            ({"dns": "gone.test", "dnsServer": dns}, "drift resolves"),
            ({"http": "http://gone.test/", "dnsServer": dns}, "drift resolves"),
            ({"dns": "refused.invalid", "dnsServer": dns}, "unknown probe-unanswered"),
            ({"dns": "shop.test", "dnsServer": f"127.0.0.1:{silent}", "timeout": "0.3s"}, "unknown probe-unanswered"),
        )


def test_tls(site, authority, dns):
    certificate(Path("good.pem"), "shop.test", authority, days=20)
    certificate(Path("old.pem"), "shop.test", authority, days=-1)
    certificate(Path("own.pem"), "shop.test")
    middle = certificate(Path("middle.pem"), "middle.test", authority, days=3, authority=True)
    certificate(Path("leaf.pem"), "shop.test", middle)
    Path("chain.pem").write_text(Path("leaf.pem").read_text() + Path("middle.pem").read_text())
    with (
        web_server({"/": (200, {}, "")}, "good.pem") as good,
        web_server({}, "old.pem") as old,
        web_server({}, "own.pem") as own,
        web_server({}, "leaf.pem") as leaf,
        web_server({}, "chain.pem") as chain,
        web_server({"/": (200, {}, "")}, "good.pem") as other,
        held_port() as closed,
    ):
        trusting = {"dnsServer": dns, "caFile": "ca.pem"}
        site.check(
            ({"tls": f"shop.test:{good.port}", "validFor": "14d", **trusting}, "converged"),
            ({"tls": f"shop.test:{good.port}", "validFor": "21d", **trusting}, "drift days-left"),
            ({"tls": f"shop.test:{good.port}", "dnsServer": dns}, "drift chain"),
            ({"tls": f"localhost:{good.port}", "caFile": "ca.pem"}, "drift name"),
            ({"tls": f"shop.test:{old.port}", **trusting}, "drift chain"),
            ({"tls": f"shop.test:{own.port}", **trusting}, "drift chain"),
            ({"tls": f"shop.test:{leaf.port}", **trusting}, "drift chain"),
            ({"tls": f"shop.test:{chain.port}", **trusting}, "converged"),
            ({"tls": f"shop.test:{chain.port}", "validFor": "14d", **trusting}, "drift days-left"),
            ({"tls": f"127.0.0.1:{closed}"}, "unknown probe-unanswered"),
            ({"http": f"https://shop.test:{other.port}/", **trusting}, "converged"),
            ({"http": f"https://shop.test:{own.port}/", **trusting}, "drift chain"),
        )


def test_http(site):
    pages = {
        "/": (200, {"X-Release": "2"}, '{"state": "ök", "parts": [{"up": true}], "load": 1.0}'),
        "/down": (503, {}, "down"),
        "/hang-up": lambda request: None,
        "/other": lambda request: request.wfile.write(b"SSH-2.0-other\r\n") and None,
        "/hints": lambda request: request.wfile.write(b"HTTP/1.1 103 Early Hints\r\n\r\n") and (200, {}, ""),
        "/deep": (200, {}, "[" * 5000 + "]" * 5000),
        "/short": (200, {"Content-Length": "99"}, "some"),
        "/realm": (401, {"WWW-Authenticate": 'Basic realm="shop"'}, ""),
    }
    with web_server(pages) as web, held_port() as closed:
        url = web.url
        site.check(
            ({"http": url, "status": 200, "headers": {"x-release": "2"}, "bodyContains": "ök"}, "converged"),
            ({"http": url, "headers": {"X-Release": "3"}, "bodyContains": ["ök", "no"]}, "drift headers body"),
            ({"http": url, "headers": {"X-Absent": ""}}, "drift headers"),
            ({"http": url, "expect": "observed.json.parts.all(p, p.up) && observed.json.load < 1.5"}, "converged"),
            ({"http": url, "expect": "observed.headers['x-release'] == '2' && size(observed.json) == 3"}, "converged"),
            ({"http": url, "expect": "!has(observed.json.state)"}, "drift expect"),
            ({"http": url, "expect": "!('state' in observed.json)"}, "drift expect"),
            ({"http": url, "expect": "observed.body.contains('error')"}, "drift expect"),
            ({"http": url, "expect": "observed.json.absent == 1"}, "unknown expect"),
            ({"http": f"{url}/down", "expect": "observed.json.state == 'ok'"}, "drift status json"),
            ({"http": f"{url}/down", "status": [503]}, "converged"),
            ({"http": f"{url}/realm", "status": 401, "headers": pages["/realm"][1]}, "converged"),
            ({"http": f"{url}/hints"}, "converged"),
            ({"http": f"{url}/deep", "expect": "size(observed.json) == 1"}, "unknown whole"),
            ({"http": f"{url}/hang-up"}, "unknown probe-unanswered"),
            ({"http": f"{url}/other"}, "drift protocol"),
            ({"http": f"{url}/short", "expect": "!observed.body.contains('error')"}, "unknown whole"),
            ({"http": f"http://127.0.0.1:{closed}/"}, "unknown probe-unanswered"),
        )


def test_redirects_stay_on_the_declared_origin(site):
    with web_server({"/": (200, {}, "")}) as other, web_server({"/": (200, {}, "home")}) as web:
        places = {"/in": "/", "/loop": "/loop", "/port": other.url, "/host": f"http://127.0.0.1:{web.port}/unasked"}
        web.pages.update({path: (302, {"Location": place}, "") for path, place in places.items()})
        site.check(
            ({"http": f"{web.url}/in", "bodyContains": "home"}, "converged"),
            ({"http": f"{web.url}/in", "status": 302, "headers": {"Location": "/"}}, "converged"),
            *(({"http": web.url + path}, "drift status") for path in ("/loop", "/port", "/host")),
        )
    assert other.requests == []
    assert "/unasked" not in [each.path for each in web.requests]


def test_a_sign_in_page_does_not_pass_for_the_page(site):
    ways = {"/a": "/users/sign_in", "/b": "/gate?rd=%2Fb", "/c": "/oauth2/start", "/d": "/authors", "/login": "/login/"}
    with web_server(dict.fromkeys(ways.values(), (200, {}, "a form"))) as web:
        web.pages.update({path: (302, {"Location": place}, "") for path, place in ways.items()})
        site.check(
            *(({"http": web.url + path, "status": 200}, "drift status") for path in ("/a", "/b", "/c")),
            *(({"http": web.url + path}, "converged") for path in ("/d", "/login")),
            ({"http": f"{web.url}/a", "bodyContains": "a form"}, "converged"),
        )
        site.declare({"http": web.url, "expect": "'status' != '500'"})
        assert "reads nothing of the reply" in site.verify().out


def test_time_and_size_are_bounded(site):
    pages = {
        "/headers": drip(b"HTTP/1.0 200 OK\r\nX-Slow: "),
        "/body": drip(b"HTTP/1.0 200 OK\r\n\r\n"),
        "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"start" + bytes(20 << 20) + b"end", 1)),
    }
    with web_server(pages) as web:
        site.check(
            ({"http": f"{web.url}/headers", "timeout": "1s"}, "unknown probe-unanswered"),
            ({"http": f"{web.url}/body", "timeout": "1s", "bodyContains": "end"}, "unknown whole"),
            ({"http": f"{web.url}/body"}, "converged"),
            ({"http": f"{web.url}/packed", "bodyContains": "start"}, "converged"),
            ({"http": f"{web.url}/packed", "bodyContains": "end"}, "unknown whole"),
        )


def test_probes_run_at_once(site):
    together = threading.Barrier(8, timeout=5)
    with web_server({"/": lambda request: (together.wait(), (200, {}, ""))[1]}) as web:
        site.check(*[({"http": web.url}, "converged")] * 8)


def test_a_client_certificate_comes_from_the_environment(site, authority, monkeypatch):
    certificate(Path("server.pem"), "localhost", authority)
    certificate(Path("client.pem"), "client.test", authority)
    monkeypatch.setenv("CLIENT", "client.pem")
    with web_server({"/": (200, {}, "")}, "server.pem", clients_of="ca.pem") as web:
        site.check(
            ({"http": web.url, "caFile": "ca.pem", "clientCertEnv": "CLIENT"}, "converged"),
            ({"http": web.url, "caFile": "ca.pem"}, "unknown probe-unanswered"),
        )


@pytest.mark.parametrize(
    ("probe", "message"),
    [
        ({"http": None}, "`http` has no value"),
        ({"dns": "localhost", "tls": "localhost"}, "exactly one"),
        ({"dns": "localhost", "resolvesTo": None}, "`resolvesTo` has no value"),
        ({"dns": "localhost", "resolveTo": []}, "did you mean `resolvesTo`"),
        ({"dns": "localhost", "status": 200}, "does not go with `dns`"),
        ({"dns": "localhost", "dnsServer": "localhost"}, "expected an IP address"),
        ({"dns": "localhost", "name": "p0"}, "two probes are called p0"),
        ({"tls": "https://localhost"}, "expected a host"),
        ({"tls": "localhost:PORT", "caFile": "none.pem"}, "caFile none.pem is not a file"),
        ({"http": "http://me:pass@localhost:PORT/"}, "no spaces or credentials"),
        ({"http": "http://localhost:PORT/?token=k8Zq2LmW9xT4"}, "seems to hold a credential"),
        ({"http": "http://localhost:PORT/", "send": {"Authorization": "Bearer k8Zq2LmW9xT4"}}, "hold a credential"),
        ({"http": "http://localhost:PORT/", "tokenEnv": "NOT_SET_HERE"}, "NOT_SET_HERE is not set"),
        ({"http": "http://shop.test:PORT/", "dnsServer": "127.0.0.1:PORT", "tokenEnv": "HOME"}, "without TLS"),
        ({"http": "http://localhost:PORT/", "expect": "reply.status =="}, "invalid CEL"),
        ({"http": "http://localhost:PORT/", "expect": "!has(observed.jsno.error)"}, "did you mean `json`"),
        ({"http": "http://localhost:PORT/", "expect": "has(observed.headers.Server)"}, "lower case"),
    ],
)
def test_a_faulty_probe_is_refused_at_its_line(site, probe, message):
    with held_port() as port:
        placed = {
            key: each.replace("PORT", str(port)) if isinstance(each, str) else each for key, each in probe.items()
        }
        site.declare({"dns": "localhost"}, placed)
        result = site.verify()
    [finding] = result.json["findings"]
    assert (result.code, finding["evidence"][0]["file"]) == (2, "verifier.yaml")
    assert message in finding["message"]
    assert "k8Zq2" not in result.out + result.err
