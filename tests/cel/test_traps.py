"""Where a library answers wrongly, fails without cause, leaks a value or crashes."""

import enum
import subprocess
import sys
from collections import OrderedDict
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from verifier.cel import CelError, CelSyntaxError, Compiler, Function
from verifier.cel.api import MAX_ITERATIONS, MAX_NESTING, MAX_SOURCE_LENGTH
from verifier.cel.engines.registry import LibraryEngine
from verifier.model.errors import InputError

DOCUMENT = {"n": 3, "one": 1, "yes": True, "s": "3", "nil": None, "l": [1, 2], "m": {"b": 1, "a": 2, "c": 3}}


@pytest.mark.parametrize(
    "source",
    [
        "o.yes != o.one && [o.yes] != [o.one] && !(o.yes in o.l)",
        "o.n == 3.0 && o.n < 3.5 && 3.0 in [o.n]",
        "o.n != null && o.m != null && o.s != 3 && o.nil == null",
        "!has(o.x) || o.x == 1",
        "has(o.nil)",
        "o.x || true",
        "!(o.x && false)",
        "o.l.exists(i, 2 / (i - 1) == 2)",
        "o.m.map(k, k) == ['a', 'b', 'c'] && o.m.filter(k, k != 'b') == ['a', 'c']",
        "o.l.map(i, i > 1, i * 2) == [4]",
        "cel.bind(nullable, o.n, cel.bind(inner, nullable -1, inner == 2))",
        "cel.bind(unused, o.x, true)",
        r"'a\\' + r'\d' == 'a\\\\d' // a comment with 'a quote",
        "'A-b'.lowerAscii().split('-').join('.') == 'a.b' && '%d of %s'.format([o.n, o.l]) == '3 of [1, 2]'",
        "string(o.yes) == 'true' && string(0.5) == '0.5' && string(duration('90s')) == '90s'",
        "-7 / 2 == -3 && -7 % 2 == -1",
    ],
)
def test_true(run, source):
    assert run(source, o=DOCUMENT) is True


@pytest.mark.parametrize(
    "source",
    [
        "!has(o.missing.y)",
        "has(o.nil.y)",
        "has(o.s.y)",
        "size(o.nil) == 0",
        "o.s in o.s",
        "o.l[-1]",
        "o.l[o.yes]",
        "o.s && true",
        "o.n ? 1 : 2",
        "o.l.filter(i, i)",
        "o.s.all(c, true)",
        "o.yes + 1",
        "o.n + 0.5",
        "o.s * o.n",
        "o.nil < 1",
        "o.n * 9223372036854775807",
        "timestamp('2030-01-01')",
        "duration('1d')",
    ],
)
def test_error(compiler, source):
    expression = compiler.compile(source, ("o",))
    with pytest.raises(CelError):
        expression.evaluate({"o": DOCUMENT})


@pytest.mark.parametrize(
    "source",
    [
        "o.m[o.s]",
        "o.s.x",
        "int(o.s)",
        "double(o.s)",
        "timestamp(o.s)",
        "duration(o.s)",
        "'a'.matches(o.s)",
        "o.s + 1",
        "{o.s: 1, o.s: 2}",
        "'%d'.format([o.s])",
        "o.s.substring(99)",
        "unbound",
        "bool(o.s)",
    ],
)
def test_errors_quote_no_value(compiler, source, capfd):
    expression = compiler.compile(source, ("o", "unbound"))
    with pytest.raises(CelError) as raised:
        expression.evaluate({"o": {"s": "(hunter2", "m": {}}})
    assert "hunter2" not in repr(raised.value) + str(vars(raised.value)) + "".join(capfd.readouterr())


@pytest.mark.parametrize(("source", "key"), [("o.readyReplicas", "readyReplicas"), ("o['é\"/x']", 'é"/x')])
def test_a_missing_key_from_the_source_is_named(run, source, key):
    with pytest.raises(CelError, match=f"^no such key: {key}$"):
        run(source, o={})


@pytest.mark.parametrize(
    ("source", "line", "column"),
    [("1 +\n  typo", 2, 3), ("o.a +* 2", 1, 6), ("o.a == 'x", 1, 8), ("(o", 1, 3), ("", 1, 1), ("__class__", 1, 1)],
)
def test_syntax_errors_have_a_place(compiler, source, line, column):
    with pytest.raises(CelSyntaxError) as raised:
        compiler.compile(source, ("o",))
    assert (raised.value.line, raised.value.column) == (line, column)


@pytest.mark.parametrize(
    "source",
    [
        "nope(1)",
        "o.nope()",
        "size(o, o)",
        "has(o)",
        "o.all(1, true)",
        "o.all(k, v, w, true)",
        "o{}",
        r"'\d'",
        "'\0'",
        "'\ud800'",
        "1" + " " * MAX_SOURCE_LENGTH,
        "(" * 4000 + "1" + ")" * 4000,
        "o" + ".a" * MAX_NESTING,
    ],
    ids=lambda source: ascii(source[:12]),
)
def test_refused_at_compile_time(compiler, source):
    with pytest.raises(CelSyntaxError):
        compiler.compile(source, ("o",))


def test_iterations_are_bounded_and_the_limit_is_not_absorbed(run):
    assert run("l.all(a, true)", l=[0] * (MAX_ITERATIONS - 1)) is True
    for source, length in (("l.all(a, true)", MAX_ITERATIONS), ("l.all(a, l.all(b, true)) || true", 200)):
        with pytest.raises(CelError, match="iterations"):
            run(source, l=[0] * length)


def cycle():
    value = []
    value += [value, value]
    return value


@pytest.mark.parametrize(
    "value", ["x\0a", b"x\0a", "\ud800", 2**63, -(2**63) - 1, {"k\0": 1}, date(2030, 1, 1), cycle()], ids=type
)
def test_a_value_that_cel_cannot_hold_fails_only_where_it_is_used(run, value):
    document = {"bad": value, "n": 1}
    assert run("o.n == 1 && has(o.bad) && size(o) == 2 && (o.bad == 'x' || true)", o=document) is True
    for source in ("o.bad == 'x'", "o.bad", "o == o"):
        with pytest.raises(CelError):
            run(source, o=document)


@pytest.mark.parametrize("value", ["o.?n", "optional.none()", "o.l.first()", r"'%s'.format([b'\xff'])"])
@pytest.mark.parametrize("template", ["[X]", "{'a': X}", "f(X)", "f({'a': X})"])
def test_a_value_that_python_cannot_hold_is_an_error(engine, template, value):
    with pytest.raises(CelError):
        Compiler(engine, [Function("f", (1,), repr)]).compile(template.replace("X", value), ("o",)).evaluate(
            {"o": DOCUMENT}
        )


def test_subclasses_and_tuples_are_read_as_json(run):
    colour = enum.StrEnum("Colour", ["red"]).red
    assert run("o == {'a': ['red']}", o=OrderedDict(a=(colour,))) is True


def test_times(run):
    now = datetime(2030, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))
    assert run("now - timestamp('2029-12-31T23:00:00Z')", now=now) == timedelta(hours=1)
    assert run("now.getHours()", now=now) == 0
    assert run("o.at + o.wait", o={"at": now, "wait": timedelta(seconds=1)}) == datetime(2030, 1, 1, 0, 0, 1, 0, UTC)


@pytest.mark.parametrize("value", [1, "true", None, [True]])
def test_holds_takes_only_a_boolean(compiler, value):
    with pytest.raises(CelError, match="true or false"):
        compiler.compile("o", ("o",)).holds({"o": value})


def test_listing_the_engines_imports_no_library():
    code = (
        "import sys, verifier.cel.engines.registry as plugin;"
        "print(*(engine.name for engine in plugin.verifier_cel_engines()),"
        "{'celpy', 'cel_expr_python'} & {*sys.modules})"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == "cel-expr-python cel-python set()\n"


def test_a_missing_library_is_refused():
    with pytest.raises(InputError, match="cannot be loaded"):
        LibraryEngine("absent", "verifier.cel.absent").compile("1", (), ())


@pytest.mark.parametrize(
    "loop",
    ["o.l.exists(x, x == 1)", "!o.l.all(x, x == 0)", "o.m.exists(x, true)", "o.l.exists(x, o.l.exists(y, y == 1))"],
)
def test_a_loop_that_ends_early_leaves_nothing_to_the_next_binding(run, loop):
    bound = "cel.bind(a, o.s, cel.bind(b, o.s, cel.bind(c, o.s, [a, b, c])))"
    assert run(f"[{loop}, {bound}]", o=DOCUMENT) == [True, ["3", "3", "3"]]
    assert run(f"[7, 8].map(n, [cel.bind(v, n, v), {loop}][0])", o=DOCUMENT) == [7, 8]
