"""What an expression builds is limited, and the limit changes no other answer."""

import subprocess
import sys

import pytest

from support.objects import config_map, predicate, served, verify
from verifier.cel import CelError, Compiler, Function
from verifier.cel.api import MAX_BUILT_SIZE
from verifier.cel.sizes import Ceiling
from verifier.secrets.sealer import Sealer

VALUES = {"s": "ab" * 50_000, "items": list(range(3_000))}


def repeated(step, times=9, start="s"):
    return f"[{start}]" + f".map(x, {step})" * times + ".size() > 0"


GROWING = [
    repeated("x + x + x + x"),
    repeated("x + x + x + x", start="bytes(s)"),
    repeated("x + x + x + x + x + x", start="items"),
    repeated("[x, x, x, x, x, x, x, x]", start="items"),
    repeated("{'a': x, 'b': x, 'c': x, 'd': x}"),
    repeated("'%s%s%s%s'.format([x, x, x, x])"),
    repeated("x.replace('a', 'aaaaaaaa')"),
    repeated("x + x + x + x", start="large()"),
    "cel.bind(a, s + s + s + s, cel.bind(b, a.replace('', a), b != ''))",
    "s.split('').join(s) != ''",
    "items.map(i, s).size() > 0",
    "items.map(i, large()).size() > 0",
    "items.all(i, s.upperAscii() != '')",
    "s.replace('a', s) != '' || true",
]
WITH_EXTENSIONS = [
    "lists.range(2000000000).size() > 0",
    "lists.range(size(s)).distinct().size() > 0",
    "items.transformList(i, v, s).size() > 0",
    "items.transformMap(i, v, s).size() > 0",
    "items.transformMapEntry(i, v, {i: s}).size() > 0",
    "items.all(i, v, s.upperAscii() != '')",
    "[s]" + ".transformList(i, x, x + x + x + x)" * 9 + ".size() > 0",
    "sets.contains(lists.range(size(s)), lists.range(size(s)))",
    "'%.2000000000f'.format([1.0]) != ''",
    repeated("[optional.of(x), optional.of(x), optional.of(x), optional.of(x)]"),
    repeated("base64.encode(bytes(base64.encode(bytes(base64.encode(bytes(x))))))"),
]
# In a process of its own, where a missed limit ends in a failure and not in swapping.
PROGRAM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from verifier.cel import CelError, Compiler, Function
from verifier.system.plugins import cel_engine
values = {"s": "ab" * 50_000, "items": list(range(3_000))}
compiler = Compiler(cel_engine(sys.argv[1]), [Function("large", (0,), lambda: values["s"])])
for source in sys.argv[2:]:
    try:
        print(compiler.compile(source, tuple(values)).evaluate(values))
    except CelError as error:
        print(error)
"""


def test_a_huge_value_meets_the_limit(engine):
    sources = GROWING + WITH_EXTENSIONS * (engine.name == "cel-expr-python")
    done = subprocess.run([sys.executable, "-c", PROGRAM, engine.name, *sources], capture_output=True, text=True)
    answers = dict(zip(sources, done.stdout.splitlines(), strict=True))
    assert {source: answer for source, answer in answers.items() if "reached the limit of 32 MiB" not in answer} == {}


def answer(engine, source, values):
    compiler = Compiler(engine, [Function("twice", (1,), lambda value: [value, value])])
    try:
        return compiler.compile(source, tuple(values)).evaluate(values)
    except CelError as error:
        return type(error)


@pytest.mark.parametrize(
    "source",
    [
        "a.name + ':' + string(a.n + 1)",
        "a.list.map(x, x > 1, {'k': [x, null]})",
        "a.list.all(x, a.missing + 1 > 0 || x > 0)",
        "a.missing + 'x'",
        "a.n.replace('a', 'b')",
        "a.name.split('').join('-').replace('-', '', 1).upperAscii()",
        "'%s %.2f'.format([a.list, 0.5])",
        "strings.quote(a.name)",
        "twice(a.name + 's').map(x, x + x)",
        "[a.secret].size() + 1",
        "a.secret + 'x'",
        "[uint(a.n)][0] + 1u",
        "timestamp('2030-01-01T00:00:00Z') + duration(string(a.n) + 's')",
        "type(a.n) in [int, type(a.name)]",
        "[?a.?name, ?a.?missing]",
    ],
)
def test_metering_changes_no_answer(engine, source, monkeypatch):
    values = {"a": {"name": "web", "n": 2, "list": [1, 2], "secret": Sealer().seal(b"x")}}
    plain = answer(engine, source, values)
    monkeypatch.setattr(Ceiling, "fits", lambda *_: False)
    assert answer(engine, source, values) == plain


def test_large_values_can_be_read_and_worked_on(run):
    assert run("s.contains('z')", s="a" * (MAX_BUILT_SIZE + 1)) is False
    assert run("s.split('\\n').filter(line, line.trim() + '!' == 'z!')", s=f"{'a' * 500}\n" * 2_000 + "z") == ["z"]


def test_variables_share_a_limit_and_fail_alone(engine):
    doubled = {f"v{n}": f"variables.v{n - 1} + variables.v{n - 1}" for n in range(1, 23)}
    copies = {f"c{n}": f"variables.v22 + '{n}'" for n in range(8)}
    rule = predicate(" && ".join(f"variables.{name} != ''" for name in copies))
    rule["variables"] = {"v0": "observed.metadata.name", **doubled, **copies}
    rule["checks"].append(predicate("false", name="other")["checks"][0])
    findings = verify(config_map(), served(config_map()), policies=rule, cel=engine.name).all_findings()
    assert [each.code for each in findings] == ["expression-failed", "check-failed"]
    assert "variables reached the limit" in findings[0].message
