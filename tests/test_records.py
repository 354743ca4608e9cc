"""A record behaves as the dataclass with the same arguments does."""

from dataclasses import dataclass, field, replace
from itertools import product

import pytest

from verifier.model.records import record


def behaviour(decorator):
    @decorator
    class Login:
        user: str
        password: str = field(default="", repr=False)
        note: str = field(default="", compare=False)

    @decorator
    class Token(Login):
        def __repr__(self):
            return "<token>"

    ann = Login("ann", "a")
    values = [ann, replace(ann), replace(ann, note="n"), replace(ann, password="b"), Token("ann", "a"), ("ann", "a")]
    equal = [one == other for one, other in product(values, repeat=2)]
    return [*map(repr, values)], equal, Login.__hash__ and len(set(values)), Token.__hash__ is None


@pytest.mark.parametrize(("frozen", "eq", "slots"), list(product((False, True), repeat=3)))
def test_it_prints_compares_and_hashes_alike(frozen, eq, slots):
    arguments = {"frozen": frozen, "eq": eq, "slots": slots}
    assert behaviour(record(**arguments)) == behaviour(dataclass(**arguments))
