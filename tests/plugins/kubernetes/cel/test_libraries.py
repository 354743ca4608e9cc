"""What the server cannot be asked: secrets, citations, limits, trends and the second engine."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import cli
from verifier.cel import CelError, CelSyntaxError, Compiler
from verifier.cel.engines.registry import verifier_cel_engines
from verifier.policy.trends import Trend, Trends
from verifier.secrets.sealer import Sealer
from verifier_kubernetes.functions import functions

DEFAULT, SECOND = (Compiler(engine, functions(None)) for engine in verifier_cel_engines())
SEALER = Sealer()
SEALED = {"s": SEALER.seal(b"1"), "data": {"k": SEALER.seal(b"1"), "n": "x"}, "list": [SEALER.seal(b"1")]}
PLAIN = {"labels": {"c": "3", "a": "1", "b": "2"}, "size": "1Gi", "ports": [80, 443], "text": "ab" * 20_000}


def run(source, value=PLAIN, compiler=DEFAULT):
    return compiler.compile(source, ("o",)).evaluate({"o": value})


@pytest.mark.parametrize(
    "source",
    [
        "o.labels.transformList(k, v, k + v) == ['a1', 'b2', 'c3']",
        "quantity(o.size) > 1000 && quantity(o.size).add(1) - quantity(o.size) == 1 && o.size.indexOf('G') == 1",
        "quantity('1000000000000000001n').isGreaterThan(quantity('1G'))",
        "o.ports.exists(i, port, i == 1 && port == 443) && o.labels.exists(k, v, v == '2') && size(o.labels) == 3",
        "math.sign(-2) == -1 && sign(quantity('-1m')) == -1",
        # A 1.34 server runs these in stored policies, but takes them in new ones only from 1.35 on.
        "[3, 1, 3].distinct().sort().reverse() == [3, 1] && [[1], [2, 3]].flatten().slice(1, 3) == [2, 3]",
        "lists.range(3).sortBy(n, -n) == [2, 1, 0] && lists.range(4).sum() == 6",
    ],
)
def test_it_holds(source):
    assert run(source) is True


def test_a_value_of_a_library_passes_through_a_variable():
    values = run("[url('https://a:1/'), cidr('10.0.0.0/8'), semver('1.2.3'), quantity('100m').add(1)]")
    source = "o[0].getPort() == '1' && o[1].containsIP('10.0.0.1') && o[2].minor() == 2 && o[3].isLessThan(quantity(2))"
    assert run(source, values) is True


@pytest.mark.parametrize(
    "source",
    [
        "o.data.all(k, v, k != '' && v != null) && o.data.existsOne(k, v, k == 'k')",
        "o.data.exists(k, v, v == o.s) && o.list.all(i, v, v == o.s)",
        "o.data.transformMap(k, v, v) == o.data && o.list.transformList(i, v, v) == o.list",
        "o.data.transformMapEntry(k, v, {k + k: v}).kk == o.s",
        "isIP(o.s) || isIP('::1') && o.data.n.find('x') == 'x' && format.uuid().validate(o.data.n).hasValue()",
    ],
)
def test_secrets_may_be_counted_and_compared(source):
    assert run(source, SEALED) is True


@pytest.mark.parametrize(
    "source",
    [
        *(f"{test}(o.s)" for test in ("isURL", "isIP", "isCIDR", "isQuantity", "isSemver", "ip.isCanonical")),
        "o.s.find('.') == ''",
        "o.s.findAll('x') == []",
        "o.s.indexOf('x') < 0",
        "o.list.indexOf('1') < 0",
        "['1'].lastIndexOf(o.s) < 0",
        "o.list.isSorted()",
        "o.list.max() != null",
        "isIP('::1') && string(o.s) != ''",
        "quantity(o.s).isInteger()",
        "format.uuid().validate(o.s).hasValue()",
        "format.named(o.s).hasValue()",
        "sets.contains(o.list, ['1'])",
        "sets.intersects(['1'], o.list)",
        "sets.equivalent(o.list, [o.s])",
        "o.s.all(i, v, true)",
        "o.s.transformList(i, v, v) == []",
        "o.data.all(k, v, v != '1')",
        "o.list.exists(i, v, size(v) > 0)",
        "o.list.existsOne(i, v, v == '1')",
        "o.list.existsOne(v, v == '1')",
        "o.list.transformList(i, v, v) == ['1']",
        "o.list.transformList(i, v, v != '1', i) == []",
        "o.data.transformMap(k, v, v).k == '1'",
        "o.data.transformMapEntry(k, v, {k: v}).k.size() > 0",
        "'1' in o.data.transformMapEntry(k, v, {v: k})",
        "optional.unwrap([o.?s]) == ['1']",
    ],
)
def test_the_content_of_a_secret_gives_no_answer(source):
    with pytest.raises(CelError) as error:
        run(source, SEALED)
    assert not isinstance(error.value, CelSyntaxError)


def test_an_error_names_the_function_and_quotes_no_value():
    with pytest.raises(CelError, match=r"^url\(\) cannot use the value that it was given$"):
        run("url(o.size).getHost()")


def test_operands_are_cited():
    expression = DEFAULT.compile("o.labels.all(k, v, isIP(v)) && o.ports.indexOf(80) == 0", ("o",))
    assert expression.cite({"o": PLAIN}) == {"o.labels": PLAIN["labels"], "o.ports": [80, 443]}


def test_what_a_library_builds_is_limited():
    with pytest.raises(CelError, match="limit of 32 MiB"):
        run("o.many.all(n, o.text.find('.*') != '') || true", PLAIN | {"many": [0] * 2000})


def test_a_search_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr("verifier_kubernetes.cel.patterns._MAX_MATCHES", 100)
    with pytest.raises(CelError, match="limit of 100 matches"):
        run("o.text.findAll('a').size() == 100")


def test_a_wrong_number_of_arguments_is_refused_with_its_place():
    with pytest.raises(CelSyntaxError, match=r"sum\(\) does not take") as error:
        DEFAULT.compile("true &&\no.sum(1)", ("o",))
    assert error.value.line == 2


@pytest.mark.parametrize("first", ["o.ports.sum() > 1", "o.labels.transformMap(k, v, v).a == '1'"])
def test_an_error_keeps_its_place_beside_a_rewritten_call(first):
    with pytest.raises(CelSyntaxError) as caught:
        run(f"{first} && nosuch(1)")
    assert (caught.value.line, caught.value.column) == (1, len(first) + 11)


def test_the_second_engine_has_the_functions():
    source = "o.ports.sum() == 523 && o.size.indexOf('G') == 1 && string(ip('0::1')) == '::1' && o.ports.indexOf(1) < 0"
    assert run(f"{source} && quantity(o.size).add(1).isGreaterThan(quantity('1Gi'))", compiler=SECOND) is True


@pytest.mark.parametrize(
    ("source", "missing"),
    [
        ("o.all(k, v, true)", "two-variable macros"),
        ("o.transformMap(k, v, v)", "two-variable macros"),
        ("sets.contains(o, [])", r"sets\.contains\(\)"),
        ("o.flatten()", r"flatten\(\)"),
        ("format.uuid().validate(o) == null", "optional"),
        ("o.first().hasValue()", "optional values"),
    ],
)
def test_the_second_engine_refuses_what_it_lacks(source, missing):
    with pytest.raises(CelSyntaxError, match=f"cel-python has no {missing}"):
        SECOND.compile(source, ("o",))


@pytest.mark.parametrize(
    ("source", "trend"),
    [
        ("FOUND.exists(i, pod, pod.ready)", Trend.RISES),
        ("FOUND.all(i, pod, pod.ready)", Trend.FALLS),
        ("FOUND.exists(i, pod, i == 0 && pod.ready)", Trend.ANY),
        ("FOUND.existsOne(i, pod, pod.ready)", Trend.ANY),
        ("o.all(k, v, FOUND.exists(pod, pod[k] == v))", Trend.RISES),
        ("'a' in FOUND.transformList(i, pod, pod.name)", Trend.RISES),
        ("sets.contains(FOUND.map(pod, pod.name), ['a'])", Trend.RISES),
        ("sets.contains(['a'], FOUND.map(pod, pod.name))", Trend.FALLS),
        ("FOUND.map(pod, pod.size).sum() > 1", Trend.ANY),
    ],
)
def test_trends(source, trend):
    assert Trends({}, ()).of(source.replace("FOUND", "related('Pod', 'a')")) is trend


def test_no_library_is_loaded_before_it_is_called():
    program = "import sys, verifier_kubernetes.functions; print('verifier_kubernetes.cel.calls' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_the_examples_of_the_manual_hold():
    page = (Path(__file__).parents[4] / "docs" / "cel.md").read_text()
    examples = re.findall(r"^\| [^|]+ \| `(.+)` \|$", page, re.MULTILINE)
    assert [run(source) for source in examples] == [True] * 10


def test_lint_follows_the_value_of_a_two_variable_macro(tmp_path):
    (tmp_path / "ports.yaml").write_text("""
apiVersion: verifier/v1
kind: Predicate
metadata: {name: shop/ports, version: 1.0.0}
match: {kind: Service}
checks:
  - {name: first, expect: "observed.spec.ports.all(i, each, i > 0 || each.prot == 80)", otherwise: drift, message: x}
""")
    printed = cli.run("policy", "lint", tmp_path).out
    assert "has no field `prot`" in printed
    assert "true-when-empty" in printed
