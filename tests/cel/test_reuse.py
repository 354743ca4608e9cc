"""What is remembered between evaluations and runs must never change an answer."""

import gc
import weakref

import pytest

from verifier.cel import CelError, Compiler, Function
from verifier.secrets.sealer import Sealer


def test_a_shared_program_calls_the_functions_of_its_own_compiler(engine):
    first, second = (Compiler(engine, [Function("f", (0,), call)]).compile("f()", ()) for call in (int, str))
    assert [first.evaluate({}), second.evaluate({}), first.evaluate({})] == [0, "", 0]


def test_a_shared_program_keeps_no_function_alive(engine):
    def call():
        return 1

    alive = weakref.ref(call)
    assert Compiler(engine, [Function("f", (0,), call)]).compile("f() + 1", ()).evaluate({}) == 2
    del call
    gc.collect()
    assert alive() is None


def test_a_remembered_result_is_a_copy(engine):
    expression = Compiler(engine).compile("[o]", ("o",))
    for _ in range(3):
        result = expression.evaluate({"o": {"a": 1}})
        assert result == [{"a": 1}]
        result[0]["a"] = 2


def test_equal_values_of_different_types_are_remembered_apart(engine):
    expression = Compiler(engine).compile("[o]", ("o",))
    assert [type(expression.evaluate({"o": value})[0]) for value in (1, True, 1.0, 1)] == [int, bool, float, int]


def test_each_given_value_has_its_own_answers(engine):
    expression = Compiler(engine).compile("o < params.limit", ("o", "params"))
    low, high = (expression.given("params", {"limit": limit}) for limit in (1, 9))
    assert [low.holds({"o": 5}), high.holds({"o": 5})] == [False, True]
    assert not expression.holds({"o": 5, "params": {"limit": 2}})


def test_a_given_value_that_cel_cannot_hold_is_still_an_error(engine):
    params = {"text": "a\0b"}
    expression = Compiler(engine).compile("params.text == 'a'", ("params",)).given("params", params)
    with pytest.raises(CelError, match="NUL"):
        expression.holds({"params": params})


def test_a_given_value_is_seen_beside_a_secret(engine):
    expression = Compiler(engine).compile("params.on && o == o", ("o", "params")).given("params", {"on": True})
    assert expression.holds({"o": Sealer().seal(b"secret")})
