"""Evaluates the same expressions here and in the admission policies of a real API server."""

import json
import re
import time
from itertools import product
from pathlib import Path
from urllib.error import HTTPError

from verifier.cel import CelError, Compiler
from verifier.cel.engines.registry import verifier_cel_engines
from verifier_kubernetes.functions import functions

BATCH = 60
ERROR = object()
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
SPEC = {"numbers": [3, 1, 2], "words": ["b", "a", "b"], "labels": {"b": "2", "a": "1"}, "text": "a1 b22", "none": []}

URLS = """https://example.com https://user:pw@example.com:8443/a%20b/c?k=1&k=2&j=a+b#top /path //host/path ///x * ../up
    example.com HTTP://Example.COM:80 https://[::1]:80/ https://[::1] https://[::1 https://[fe80::1%25en0]/ https://a:b/
    https://a:/ mailto:me@example.com https://a/%zz https://a/é https://a/a%2Fb https://a/(x)!|y https://a#top :x
    https://a/?a=1;b=2&c&=d&e=%zz https://a/? https://a%20b/ https://a/#%zz file:///etc 1a://b https://u^@a/ x: a:/b"""
ADDRESSES = """1.2.3.4 0.0.0.0 127.0.0.1 10.0.0.1 169.254.1.1 224.0.0.1 224.0.1.1 255.255.255.255 01.2.3.4 1.2.3
    :: ::1 2001:DB8::1 2001:db8:0:0:1:0:0:1 fe80::1 fe80::1%eth0 ff02::1 ff12::1 ff05::1 ::ffff:1.2.3.4 ::ffff:102:304
    ::1.2.3.4 1:2:3:4:5:6:7:: 1:0:3:4:5:6:7:8 1::2::3 ::ffff:0.0.0.0 1.2.3.4/8 1.2.3.256"""
CIDRS = """10.0.0.0/8 10.1.2.3/8 10.1.0.0/16 0.0.0.0/0 10.1.2.3/32 10.0.0.0/33 10.0.0.0/08 10.0.0.0/255.0.0.0 10.0.0.0
    ::/0 2001:DB8::1/32 ::1/128 ::1/129 ::ffff:1.2.3.4/120 fe80::1%eth0/64 10.0.0.0/+8"""
QUANTITIES = """0 1 -1 +1 1000m 100m 1.0 1.5 1.5k 1.5Gi 1Gi 99Ti 100Ti 1Pi 8Ei 1e3 1E3 1e-3 1E 10E 1n 0.1n 1. .5 007 1K
    1mi 1Gb 999999999999999999 9223372036854775807 9999999999999999999999999999999999999G 1000000000000000001n x"""
VERSIONS = """1.2.3 v1.2.3 1.2 1 01.02.03 1.2.3-rc.1 1.2.3-rc.01 1.2.3+b.01 1.2.3- 1.2.3+ 1.2-rc 1.2.3.4 v01.00.00-a
    1..3 1.2.3-a_b 1.2.3-a+b+c 1.2.-a 18446744073709551616.0.0 vv1 x"""
ORDERED_VERSIONS = "1.0.0-2 1.0.0-10 1.0.0-a 1.0.0-a.1 1.0.0 1.0.0+b 1.10.0 1.9.0"
NAMES = ["", "a", "1a", "A", "a-", "-", "a_-", "a.b", "a..b", "a_b", "a/b", "/b", "a/", "A/b", "a/b/c", "a\n", "é" * 40]
NAMES += ["a" * 63, "a" * 64, "a" * 254]
NAME_FORMATS = """dns1123Label dns1123Subdomain dns1035Label dns1123LabelPrefix dns1123SubdomainPrefix
    dns1035LabelPrefix qualifiedName labelValue"""
OTHER_FORMATS = {
    "uri": "https://a/b /a a",
    "uuid": "123e4567-e89b-12d3-a456-426614174000 123E4567E89B12D3A456426614174000 123e4567",
    "byte": "aGk= aGk aGVs aA== a=== a-_b",
    "date": "2024-02-29 2023-02-29 2024-1-01 0000-02-29 2024-13-01",
    "datetime": """2024-01-01T00:00:00Z 2024-01-01t23:59:59.5+01:00 2024-01-01T24:00:00Z 2024-01-01T00:00:00 2024-01-01
        2024-01-01T00:00:60Z""",
}
LISTS = "[1,2,2] [2,1] [1.5,0.5] ['b','a'] [false,true] [b'a',b'b'] [1u,2u] spec.numbers spec.words spec.none spec.text"
LISTS += " [9223372036854775807,1] [[1]] spec.labels"


def each(texts, *templates):
    texts = [*texts.split(), "", " 1"] if isinstance(texts, str) else texts
    return [template.replace("$", json.dumps(text, ensure_ascii=False)) for text in texts for template in templates]


def written(name):
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("//")]


def expressions():
    yield from written("expressions.cel")
    parts = "[u.getScheme(), u.getHost(), u.getHostname(), u.getPort(), u.getEscapedPath()]"
    yield from each(URLS, "isURL($)", f"[url($)].map(u, {parts})", "url($).getQuery()")
    tests = ["isUnspecified", "isLoopback", "isLinkLocalMulticast", "isLinkLocalUnicast", "isGlobalUnicast"]
    classes = f"[ip($)].map(a, [a.family() == 4, {', '.join(f'a.{test}()' for test in tests)}])"
    yield from each(ADDRESSES, "isIP($)", "string(ip($))", "ip.isCanonical($)", classes)
    yield from each(CIDRS, "isCIDR($)", "[string(cidr($)), string(cidr($).masked()), string(cidr($).ip())]")
    yield from each(CIDRS, "cidr($).prefixLength()", "cidr($).containsIP('10.1.2.3')")
    yield from each(CIDRS, "[cidr($).containsCIDR('10.1.0.0/16'), cidr('10.1.0.0/16').containsCIDR(cidr($))]")
    yield from each(QUANTITIES.split(), "isQuantity($)", "quantity($).isInteger()", "quantity($).asInteger()")
    yield from each(QUANTITIES.split(), "[sign(quantity($)), quantity($).compareTo(quantity('1G'))]")
    yield from each(QUANTITIES.split(), "quantity($).add(1).isInteger()", "sign(quantity($).sub(quantity('1n')))")
    numbers = "[semver($, true)].map(v, [v.major(), v.minor(), v.patch()])"
    yield from each(VERSIONS, "[isSemver($), isSemver($, true)]", "semver($).major()", numbers)
    for left in ORDERED_VERSIONS.split():
        yield f"{ORDERED_VERSIONS.split()}.map(v, semver('{left}').compareTo(semver(v)))"
    for name, texts in (dict.fromkeys(NAME_FORMATS.split(), NAMES) | OTHER_FORMATS).items():
        yield from each(texts, f"format.{name}().validate($).orValue([]).size()")
    for items, call in product(LISTS.split(), ["isSorted()", "sum()", "min()", "max()"]):
        yield f"{items}.{call}"
    for text, pattern in product(
        ["a1 b22", "", "é1é", "baaac"], ["[0-9]+", "a*", "", "(a)(1)", "^.", r"\b", "(", "a(?=1)"]
    ):
        yield f"[['{text}'.find(r'{pattern}')], '{text}'.findAll(r'{pattern}'), '{text}'.findAll(r'{pattern}', 2)]"


def here(compiler, source):
    try:
        return compiler.compile(source, ("spec",)).evaluate({"spec": SPEC})
    except CelError:
        return ERROR


def literal(value):
    if isinstance(value, list):
        return f"dyn([{', '.join(map(literal, value))}])"
    if isinstance(value, dict):
        return f"dyn({{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}})"
    return f"dyn({repr(value) if isinstance(value, bytes) else json.dumps(value, ensure_ascii=False)})"


def post(cluster, path, body):
    """The server's refusal, or None."""
    try:
        cluster.request(path, body)
    except HTTPError as error:
        return json.load(error)
    return None


def install(cluster, name, checks):
    """Makes one policy of the checks, each of which runs only if the object names it. Returns those that compile."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    spec = {
        "matchConstraints": {"resourceRules": [rule], "objectSelector": {"matchLabels": {"cel-batch": name}}},
        "variables": [{"name": "spec", "expression": literal(SPEC)}],
        "validations": [
            {"expression": f"'{key}' in object.data ? {check} : true", "message": f"'{key}' differs"}
            for key, check in checks.items()
        ],
    }
    if refusal := post(cluster, f"{ADMISSION}/validatingadmissionpolicies", {"metadata": {"name": name}, "spec": spec}):
        refused = {int(re.search(r"validations\[(\d+)]", each["field"])[1]) for each in refusal["details"]["causes"]}
        return install(cluster, name, dict(pair for at, pair in enumerate(checks.items()) if at not in refused))
    binding = {"metadata": {"name": name}, "spec": {"policyName": name, "validationActions": ["Deny"]}}
    cluster.request(f"{ADMISSION}/validatingadmissionpolicybindings", binding)
    return set(checks)


def admit(cluster, name, keys):
    body = {"metadata": {"name": name, "labels": {"cel-batch": name}}, "data": dict.fromkeys(["any", *keys], "")}
    return post(cluster, "/api/v1/namespaces/default/configmaps?dryRun=All", body)


def outcomes(cluster, name, keys):
    """A denial names the first check that failed, so a batch takes one request more than it has failures."""
    deadline = time.monotonic() + 30
    while not admit(cluster, name, ["case-ready"]):
        assert time.monotonic() < deadline, "the policy did not come into force"
        time.sleep(0.1)
    found, left = {}, keys - {"case-ready"}
    while refusal := admit(cluster, name, left):
        key, differs = re.search(r"'(case-\d+)'( differs)?", refusal["message"]).groups()
        found[key] = "another value" if differs else "an error"
        left.remove(key)
    return found | dict.fromkeys(left, "a value")


def differences(cluster, sources):
    compiler = Compiler(verifier_cel_engines()[0], functions(None))
    ours = {f"case-{number}": (source, here(compiler, source)) for number, source in enumerate(sources)}
    checks = []
    for key, (source, value) in ours.items():
        text = f"dyn({re.sub(r'(?<![.a-z])spec(?=[.])', 'variables.spec', source)})"
        checks.append((key, f"[{text}].size() == 1" if value is ERROR else f"{text} == {literal(value)}"))
    batches = {f"cel-{start}": dict(checks[start : start + BATCH]) for start in range(0, len(checks), BATCH)}
    theirs = {}
    try:
        compiled = {name: install(cluster, name, batch | {"case-ready": "false"}) for name, batch in batches.items()}
        for name, keys in compiled.items():
            theirs |= outcomes(cluster, name, keys)
    finally:
        for kind in ("validatingadmissionpolicybindings", "validatingadmissionpolicies"):
            cluster.kubectl("delete", kind, *batches, "--ignore-not-found", "--wait=false")
    found = {}
    for key, (source, value) in ours.items():
        outcome = theirs.get(key, "an error")
        if outcome != ("an error" if value is ERROR else "a value"):
            found[source] = f"{'an error' if value is ERROR else json.dumps(value, default=repr)} here, {outcome} there"
    return found


def test_the_server_gives_the_same_answers(cluster):
    known = dict(line.rsplit("  // ", 1) for line in written("known-differences.cel"))
    sources = list(dict.fromkeys([*expressions(), *known]))
    found = differences(cluster, sources)
    print(f"{len(sources) - len(found)} of {len(sources)} expressions agree")
    assert len(sources) > 1000
    assert sorted(f"{source}  // {how}" for source, how in found.items()) == sorted(written("known-differences.cel"))
