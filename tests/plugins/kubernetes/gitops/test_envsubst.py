"""Flux's variables and string functions."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from verifier.plugin import InputError
from verifier_kubernetes.gitops.flux.envsubst import substituted

VARIABLES = {"zone": "eu-West-1", "path": "a/b/c.tar.gz", "empty": "", "two": "2", "city": "Århus", "raw": "${zone}"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("in ${zone}, ${unset}.", "in eu-West-1, ."),
        ("$zone $(zone) $ $$ $${zone} $$${two}", "$zone $(zone) $ $ ${zone} $2"),
        ("${raw}", "${zone}"),
        ("${empty:=a} ${unset=b} ${unset:-c d} ${two:=e} ${unset:=}", "a b c d 2 "),
        ("${unset:+a} ${two:+a} ${unset:?b}", "a 2 b"),
        ("${unset:=x-${empty:=${two}}-y}", "x-2-y"),
        ("${zone^} ${zone^^} ${city,} ${zone,,}", "Eu-West-1 EU-WEST-1 århus eu-west-1"),
        ("${#zone} ${#city} ${#unset}", "9 6 0"),
        ("${zone:3} ${zone:0:2} ${zone:3:99} ${zone:${two}:1} ${zone:99}|${zone:x}", "West-1 eu West-1 - |eu-West-1"),
        ("${path#*/} ${path##*/} ${path%.*} ${path%%.*}", "b/c.tar.gz c.tar.gz a/b/c.tar a/b/c"),
        (r"${zone#[a-f]?} ${zone#[^e]} ${zone#\e}", "-West-1 eu-West-1 u-West-1"),
        ("${zone/-/_} ${zone//-/_} ${zone//-/} ${zone/e*/x}", "eu_West-1 eu_West_1 euWest1 eu-West-1"),
        ("${zone/#eu/us} ${zone/%1/${two}} ${zone/#eu/}", "us-West-1 eu-West-2 eu-West-1"),
        (r"${path//\//-}", "a-b-c.tar.gz"),
    ],
)
def test_expressions(written, expected):
    assert substituted(written, VARIABLES) == expected


@pytest.mark.parametrize(
    "written", ["${", "${}", "${a", "${a.b}", "${a-b}", "${a:=b", "${a/b}", "${a#}", "${zone:2:-1}", "${a:=" * 5000]
)
def test_what_flux_cannot_evaluate_is_refused(written):
    with pytest.raises(InputError, match="malformed"):
        substituted(written, VARIABLES)


@seed(1)
@settings(max_examples=100, deadline=None)
@given(st.text("${}:=/#%\\[]*two", max_size=14))
def test_doubling_the_dollars_protects_any_text(text):
    assert substituted(text.replace("$", "$$"), VARIABLES) == text
