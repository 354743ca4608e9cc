import pytest

from verifier.cel import CelError, Compiler, Function
from verifier.cel.engines.registry import verifier_cel_engines
from verifier_kubernetes.schemas.spellings import quantity_value


@pytest.fixture(params=verifier_cel_engines(), ids=lambda engine: engine.name)
def holds(request):
    compiler = Compiler(request.param, [Function("quantity", (1,), quantity_value, exact=True)])
    return lambda source: compiler.compile(source.replace("q(", "quantity("), ()).holds({})


@pytest.mark.parametrize(
    "source",
    [
        "q('9007199254740993') > q('8Pi') && q('8Pi') != 9007199254740993",
        "q('1000000000000000001n') > q('1G')",
        "q('100m') + q('200m') == q('300m') && q('1.1') - q('100m') == 1",
        "cel.bind(a, q('9007199254740993'), cel.bind(b, q('8Pi'), a > b))",
        "q('100m') == 0.1 && q('1Gi') > 1000 && 2 >= q(2) && q('1Ei') == 1152921504606846976.0",
        "q('9Pi') / q('10Pi') == 0.9 && q('10Pi') * 0.5 == q('5Pi') && q(1) / q(0) > 1.0",
        "[q('1'), q('500m')].map(each, each * 2.0) == [2.0, 1.0] && type(q('1Gi')) == double && -q(1) < 0.0",
        "q('1') != null && q('1') != true && int(q('1k')) == 1000 && q('0e2000000000') == 0",
    ],
)
def test_it_is_exact_and_still_a_number(holds, source):
    assert holds(source)


@pytest.mark.parametrize("source", ["q('lots') > 1", "q('1') < '2'", "[q('1000000000000000001n')] == [q('1G')]"])
def test_what_has_no_exact_answer_is_an_error(holds, source):
    with pytest.raises(CelError):
        holds(source)
