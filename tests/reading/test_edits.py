"""Editing a text changes the values that were asked for, and no other character."""

import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.model.errors import InputError
from verifier.reading import parse
from verifier.reading.edits import edited
from verifier.reading.value_text import as_yaml

BEFORE_AND_AFTER = [
    ("é: ü😀\na:   1   # why\nb: 2\n", "é: ü😀\na:   3   # why\nb: 2\n"),
    ("a: 'x'\nb: \"y\"\nc: z", "a: 'it''s'\nb: \"w\"\nc: \"on\""),
    ("\ufeffa: 1\r\nb:\r\n    c: 2\r\n", '\ufeffa: 1\r\nb:\r\n    c: 2\r\n    d:\r\n        e: "1e3"\r\n'),
    ("a: 1\n---# two\nb: 1\n---\n\n---\nc: 1\n", "a: 1\n---# two\nb: 2\n---\n\n---\nc: 3\n"),
    ("a: {} # none\n# b\nb: 1\n", "a: # none\n  c: 1\n# b\nb: 1\n"),
    ("a: # some\n  c: 1\n\nb: 1\n", "a: {} # some\n\nb: 1\n"),
    ("a:\nb: 1\n", "a: 2\nb: 1\n"),
    ("l:\n- name: a\n  v: 1\n# b\n- name: b\n  v: 2\n", "l:\n# b\n- name: b\n  v: 3\n"),
    ("l:\n  - v: 1\n    name: a\nz: 1\n", "l:\n  - name: a\n  - name: b\n    v: 2\nz: 1\n"),
    ("l:\n- b # keep\n", "l:\n- a\n- b # keep\n- c\n"),
    ('l: ["a", "b"]  # c\nm: {a: 1, b: 2}\n', 'l: ["b", "c"]  # c\nm: {a: 1, c: "x,y"}\n'),
    ("t: | # text\n    one\n    two\n\nb: 1\n", "t: | # text\n    one\n    three\n\nb: 1\n"),
    ("m:\n  t: |+\n    one\n\n", "m:\n  t: |+\n    one\n\n  b: 1\n"),
    ("a: &x 1\nb: *x\n", "a: &x 2\nb: *x\n"),
    ("a: &x 1\nb: *x\n", "a: &x 1\nb: 2\n"),
    ("a: &x {k: 1, j: 1}\nb: *x\n", "a: &x {k: 1, j: 1}\nb: {<<: *x, k: 2}\n"),
    ("a: &x\n  k: 1\nb:\n  <<: *x\n", "a: &x\n  k: 1\nb:\n  <<: *x\n  k: 2\n"),
    ("a: !!str 1\n", "a: 2\n"),
    ("# nothing yet", "# nothing yet\na: 1\n"),
    ('{\n\t"a": 1,\n\t"b": [1, 2]\n}', '{\n\t"b": [1, 2, 3],\n\t"c": {\n\t\t"d": "é"\n\t}\n}'),
    ('{"a":1,"b":2}\n{"a":true}\n', '{"a":1,"b":2,"c":3}\n{"a":1}\n'),
]


@pytest.mark.parametrize(("before", "after"), BEFORE_AND_AFTER)
def test_only_the_values_change(before, after):
    assert edited(before, "f", dict(enumerate(each.value for each in parse(after, "f")))) == after


def test_an_anchor_is_not_changed_under_its_aliases():
    with pytest.raises(InputError, match="anchor"):
        edited("a: &x 1\nb: *x\n", "f", {0: {"a": 2, "b": 1}})


def test_a_key_without_a_colon_is_edited_or_refused():
    with suppress(InputError):
        assert parse(edited("a: 1\n? b\n", "f", {0: {"a": 1}}), "f")[0].value == {"a": 1}


TRICKY = ["y", "0o7", "1_0", "~", "", "1:30", "2031-01-01", "<<", "=", "- a", "a: b", "a #b", "x\ny\n", " x\ny", "\x85"]
TEXTS = st.sampled_from(TRICKY) | st.text("ab -:#\n'\"{},é\t", max_size=5)
KEYS = st.sampled_from(["a", "b", "name", "on", "a b", "1"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.sampled_from([0.5, 1e-7]) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
MAPS = st.dictionaries(KEYS, VALUES, min_size=1, max_size=4)
WRITERS = [as_yaml, json.dumps, lambda value: json.dumps(value, indent=2), lambda value: "# c\n" + json.dumps(value)]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(MAPS, MAPS, st.sampled_from(WRITERS))
def test_any_value_can_become_any_other(old, new, write):
    assert parse(edited(write(old), "f", {0: new}), "f")[0].value == new
    assert yaml.safe_load(as_yaml(new)) == new
