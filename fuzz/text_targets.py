"""The targets for data inside a text, for edits of a text, and for the values of CEL's libraries."""

import json
import zlib
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from verifier.model.errors import InputError
from verifier.model.images import repository
from verifier.plugin import EvidenceError
from verifier.reading import embedded_yaml, parse  # noqa: F401  It is imported here so that it is instrumented.
from verifier.reading.edits import edited, scalar_lines
from verifier.reading.embedded import read_embedded
from verifier.reading.embedded_values import NotData
from verifier.reading.splices import same
from verifier_kubernetes.cel import formats
from verifier_kubernetes.cel.calls import call
from verifier_opentofu.blocks import _File

_NEW_VALUES = (None, True, 7, 1.5, "", "no", "010", "a: b # c", " ä\n\tb\n\n", "\x85", [], ["a", {"b": 1}], {"<<": {}})
_METHODS = {
    "url": ".getScheme .getHost .getHostname .getPort .getEscapedPath .getQuery",
    "ip": ".family .isLinkLocalMulticast .isGlobalUnicast string",
    "cidr": ".ip .masked .prefixLength string",
    "semver": ".major .patch",
    "quantity": "sign .isInteger .asInteger .asApproximateFloat",
}


def embedded(data):
    for format in ("json", "yaml", "toml", "properties"):
        for exact in (True, False):
            with suppress(NotData):
                value = read_embedded(data.decode(errors="replace"), format, exact=exact)
                if exact:
                    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def edits(data):
    text, choose = data.decode(errors="replace"), Random(zlib.crc32(data)).choice
    try:
        documents = parse(text, "input")
    except InputError:
        return
    list(scalar_lines(text, documents))
    values = json.loads(json.dumps([each.value for each in documents]))
    if not (found := [(at, *place) for at, value in enumerate(values) for place in places(value)]):
        return
    at, holder, key = choose(found)
    new, change = deepcopy(choose(_NEW_VALUES)), choose(("set", "add", "remove"))
    if change == "remove":
        del holder[key]
    elif change == "add" and isinstance(holder, list):
        holder.insert(key, new)
    else:
        holder[key if change == "set" else "new key"] = new
    try:
        result = edited(text, "input", {at: values[at]})
    except InputError:
        return
    assert same([each.value for each in parse(result, "input")], values)


def libraries(data):
    text = data.decode(errors="replace")
    for test in ("isURL", "isIP", "isCIDR", "isSemver", "isQuantity"):
        call(test, text)
    call("isSemver", text, True)
    for name in formats._CHECKS:
        call(".validate", call("format.named", name), text)
    for maker, methods in _METHODS.items():
        with suppress(EvidenceError):
            value = call(maker, text)
            assert maker not in ("semver", "quantity") or call(".compareTo", value, value) == 0
            assert maker != "cidr" or call(".containsCIDR", value, text)
            for method in methods.split():
                with suppress(EvidenceError):
                    call(method, value)


def images(data):
    assert "@" not in repository(data.decode(errors="replace"))


def blocks(data):
    with TemporaryDirectory() as folder:
        for name in ("main.tf", "main.tf.json"):
            Path(folder, name).write_bytes(data)
            file = _File(Path(folder, name))
            for block in list(file.blocks)[:3]:
                for path in (["tags", "team"], ["rule", 1, "port", 0], [0]):
                    assert file.line_of(block, path) >= 1


_MODULE = """\
resource "a_b" "c" { # note
  tags = { team = "x", "y" : 1 }
  /* resource "d" "e" { */
  rule { port = [1, 2] }
  dynamic "rule" {
    content { port = [3] }
  }
  text = <<-END
    module "f" {
  END
}
"""

TARGETS = {
    embedded: lambda: [
        '{"a": [1.10, "\\u00e4"]}',
        "a: &x [yes, 1:30]\nb: *x\n",
        "[a.b]\nc = 2031-03-01\n",
        "a=b\\\n c\n",
    ],
    edits: lambda: [
        "# top\na: &x\n  - b: 'c' # d\n    e: |\n      f\n  - [1, {g: h}]\ni: *x\n---\nj:\n- k\n-\n? l\n: m\n",
        '\ufeff{\r\n\t"a": [1, {"b": null}],\r\n\t"c": {}\r\n}\r\n',
    ],
    libraries: lambda: [
        *("https://u:p@[::1]:80/a%20b?c=d&e#f", "::ffff:1", "192.0.2.1/24", "1.2.3-rc.1+b", "1.5Gi", "12e-3"),
        *("2031-03-01T10:00:00.5Z", "0000-02-29", "a.example/b-c"),
    ],
    images: lambda: ["registry.example:5000/a/b:1@sha256:00", "nginx:1"],
    blocks: lambda: [_MODULE, '{"resource": {"a_b": {"c": {"tags": {"team": "x"}}}}, "module": {"d": {}}}'],
}
