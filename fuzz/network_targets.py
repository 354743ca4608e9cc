"""The targets for what arrives over a network, and for addresses. Each calls a parser alone and opens no connection."""

import io
import json
from contextlib import suppress

from urllib3 import HTTPResponse

from verifier.model.errors import InputError
from verifier.policy.validation import validated
from verifier.probes import web
from verifier.probes.excerpts import excerpt_of
from verifier.project.probes import Probe, declared_probes, host_and_port
from verifier.reading import parse
from verifier.secrets.sealer import Sealer
from verifier.server.access import AccessFile, hash_of
from verifier.server.addresses import Address, Hosts, public_url
from verifier.server.decisions import parameters_from
from verifier_kubernetes.live.answers import ApiError
from verifier_kubernetes.live.stream import Stream

_URL, _TOKEN = "http://127.0.0.1:9/a?b=c", "t" * 32
_PROBE = Probe.model_validate({"name": "a", "http": _URL, "bodyContains": "up", "headers": {"X-A": "b"}})


def replies(data):
    line, _, body = data.partition(b"\n")
    header = line.decode("latin-1")
    reply = web.Reply(200, {"content-type": header, "x-a": header}, body, None)
    excerpt = excerpt_of(reply, _PROBE, [("json",), ("body",)], [_TOKEN], Sealer())
    json.dumps(excerpt, default=repr, allow_nan=False, ensure_ascii=False).encode()
    if target := web._redirect(_URL, HTTPResponse(status=302, headers={"Location": header})):
        web._is_sign_in(target, _URL)


def addresses(data):
    text = data.decode(errors="replace")
    with suppress(ValueError):
        assert 0 < host_and_port(text, 443)[1] < 65536
    for read in (Address.parse, public_url, lambda name: Hosts(None, [name])):
        with suppress(InputError):
            read(text)
    Hosts(None, []).accepts(text, text)


def probes(data):
    with suppress(InputError):
        for document in parse(data, "input"):
            if isinstance(document.value, dict) and "probes" in document.value:
                declared_probes(document)


def access_rules(data):
    with suppress(InputError):
        for document in parse(data, "input"):
            rules = validated(AccessFile, document, code="invalid-input", reference="")
            rules.viewer(_TOKEN, lambda name: ["a, b"])
            assert rules.viewer("u" * 32, lambda name: ["a, b"]) is None


def requests(data):
    with suppress(InputError):
        given = parameters_from([], data)
        assert all(isinstance(value, str) and value.strip() for values in given.values() for value in values)


def events(data):
    with suppress(ApiError):
        for event in Stream(HTTPResponse(io.BytesIO(data), preload_content=False)).events():
            assert isinstance(event, dict)


_PROBES = """\
probes:
  - {name: a, dns: a.example, dnsServer: "127.0.0.1:53", resolvesTo: [127.0.0.1], timeout: 5s}
  - {name: b, tls: "[::1]:443", validFor: 14d}
  - {name: c, http: "http://127.0.0.1/a?b", status: 200, headers: {X-A: b}, sendEnv: {X-B: B}, bodyContains: up}
"""
_ACCESS = f"""\
apiVersion: verifier/v1
kind: Access
tokens: [{{name: a, hash: "{hash_of("a")}", tenants: ["*"]}}]
proxy: {{hash: "{hash_of(_TOKEN)}", groupsHeader: X-Groups, groups: [{{name: a, tenants: [shop]}}]}}
"""

TARGETS = {
    replies: lambda: [
        'application/json; charset=utf-8\n{"a": [1.5, "\\u00e4"], "password": "b"}',
        *("/login?to=/a\nup", "text/plain; charset=utf-7\n+2AA-", "text/plain; charset*0=a; charset*=b\nup"),
    ],
    addresses: lambda: ["[::1]:8080", "127.0.0.1:53", "https://a.example:1/b/"],
    probes: lambda: [_PROBES],
    access_rules: lambda: [_ACCESS],
    requests: lambda: ['{"name": "a", "metadata": {"image": ["a@sha256:0", "\\u00e4"], "stable-for": "5m"}}'],
    events: lambda: ['{"type": "ADDED", "object": {"metadata": {"resourceVersion": "1"}}}\n\n{"type": "ERROR"}\n'],
}
STRUCTURED = (probes, access_rules)
