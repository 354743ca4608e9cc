from collections.abc import Mapping

import pytest

from verifier.cel import CelError, Compiler, Function, PathRead
from verifier.model.errors import EvidenceError
from verifier.model.schema import ABSENT


class Lazy(Mapping):
    def __init__(self, **values):
        self._values = values
        self.touched = set()

    def __getitem__(self, key):
        self.touched.add(key)
        if isinstance(value := self._values[key], Exception):
            raise value
        return value

    def __iter__(self):
        return iter(self._values)

    def __len__(self):
        return len(self._values)


def related(kind, namespace, name=None):
    if kind == "Secret":
        raise EvidenceError("listing Secrets is forbidden")
    if kind == "Bug":
        raise AttributeError("a bug")
    return [Lazy(name=name, count=int(namespace), unread=AssertionError("not needed"))]


@pytest.fixture(scope="module")
def compile_(engine):
    compiler = Compiler(engine, [Function("related", (2, 3), related)])
    return lambda source: compiler.compile(source, ("o", "v"))


def test_compiles_once(compile_):
    assert compile_("o.a") is compile_("o.a")


def test_reads(compile_):
    expression = compile_("has(o.a) && 'k' in o.b && o['c/d'] == 1 && o.l.all(v, v.x) && cel.bind(s, o.s, s.n > 1)")
    assert expression.reads == (
        PathRead("o", ("a",), "presence"),
        PathRead("o", ("b", "k"), "presence"),
        PathRead("o", ("c/d",), "identity"),
        PathRead("o", ("l",), "value"),
        PathRead("o", ("s", "n"), "value"),
    )


def test_cite(compile_):
    expression = compile_("has(o.s) && o.s.n > 1 && o['a/b'].c && o.l.all(i, i.x) && 'k' in o.tags && v.bad")
    bindings = {"o": {"s": {"n": 1, "z": 0}, "l": [{"x": 1}], "tags": ["k"]}, "v": Lazy(bad=CelError("no"))}
    assert expression.cite(bindings) == {"o.s.n": 1, "o['a/b'].c": ABSENT, "o.l": [{"x": 1}], "o.tags": ["k"]}


@pytest.mark.parametrize("value", [None, 0, "", False, [], [None], {}, {"": None}])
def test_a_comparison_with_null(compile_, value):
    assert compile_("o.a == null").holds({"o": {"a": value}}) is (value is None)


def test_a_comparison_with_null_reads_nothing_inside(compile_):
    assert compile_("o != null").holds({"o": Lazy(unread=AssertionError("not needed"))})


def test_calls(compile_):
    expression = compile_("size(related('Pod', o.ns)) + size(related(o.kind, '1', 'web')) > 0")
    assert expression.calls == (("related", ("Pod", None)), ("related", (None, "1", "web")))


def test_only_the_keys_read_are_touched(compile_):
    inner = Lazy(a=1, b=2)
    bindings = Lazy(o={"inner": inner}, v=1)
    assert compile_("o.inner.a == 1 && !has(o.inner.c)").holds(bindings)
    assert (bindings.touched, inner.touched) == ({"o"}, {"a", "c"})


@pytest.mark.parametrize("use", ["v.bad", "!v.bad", "v.bad.x", "has(v.bad)", "'bad' in v", "v.bad == null"])
def test_a_failed_look_up_is_an_error_value(compile_, use):
    bindings = {"v": Lazy(bad=EvidenceError("forbidden"), good=True)}
    assert compile_(f"{use} || v.good").holds(bindings)
    with pytest.raises(CelError, match=r"^forbidden$"):
        compile_(f"{use} || !v.good").holds(bindings)


def test_a_long_rule_still_runs_beside_a_failed_look_up(compile_):
    clause = "(has(o.l) && o.l.exists(c, c.t == 'a' && (has(c.n) ? c.n + 1 >= size(c.t.lowerAscii()) : false)))"
    bindings = {"o": {"l": [{"t": "a", "n": 1}]}, "v": Lazy(bad=EvidenceError("forbidden"))}
    assert compile_(f"v.bad || ({' && '.join([clause] * 20)})").holds(bindings)


def test_function_results_are_pruned(compile_):
    assert compile_("related('Pod', '2', 'web').filter(p, p.name == 'web').map(p, p.count)").evaluate({}) == [2]


def test_function_errors(compile_):
    assert compile_("size(related('Secret', '1')) > 0 || true").holds({})
    with pytest.raises(CelError, match=r"^listing Secrets is forbidden$"):
        compile_("size(related('Secret', '1')) > 0").holds({})
    with pytest.raises(CelError, match=r"^related\(\) cannot use the value that it was given$"):
        compile_("related('Pod', o)").evaluate({"o": "hunter2"})
    with pytest.raises(AttributeError, match="a bug"):
        compile_("size(related('Bug', '1')) > 0 || true").holds({})


def test_function_results_are_not_remembered(engine):
    expression = Compiler(engine, [Function("tick", (0,), iter([1, 2]).__next__)]).compile("tick()", ())
    assert [expression.evaluate({}), expression.evaluate({})] == [1, 2]


def test_the_memo_tells_equal_python_values_apart(compile_):
    values = [True, 1, 1.0, "1", 0.0, -0.0, False]
    assert repr([compile_("o.a").evaluate({"o": {"a": value}}) for value in values]) == repr(values)
