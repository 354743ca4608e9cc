"""Each quick path gives exactly what the general one does."""

import hashlib
import json
import subprocess
import sys
from functools import partial
from itertools import count

from hypothesis import example, given, settings
from hypothesis import strategies as st

from verifier.cel import Compiler, Function
from verifier.model.digest import digest_of_each
from verifier.model.opaque import Sealed
from verifier.model.sides import ResourceId
from verifier.policy.formats import Match
from verifier.policy.matcher import RuleIndex, _fits_object
from verifier.policy.pattern import _parsed_pattern, _plain_pattern, first_key
from verifier.system.plugins import DEFAULT_ENGINE, cel_engine

seeded = settings(derandomize=True, deadline=None, max_examples=150)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4)


@seeded
@given(values)
@example([1e-5, 0.5])
@example({"a": -1.5e-7})
@example(1e16)
@example("\x7f")
@example('\x00\x1f\b\f/\\"')
@example(2**70)
@example([ResourceId("", "Secret", "shop", "db"), {"b": Sealed(), "a": 1}])
def test_a_long_digest_covers_the_standard_json_text(value):
    line = json.dumps(value, sort_keys=True, separators=(",", ":"), default=str)
    expected = hashlib.sha256(("0\n" * 200 + line + "\n").encode()).hexdigest()
    assert digest_of_each([0] * 200 + [value]) == f"sha256:{expected}"


STEPS = [".a", ".B2", "[*]", "['a.b/c-d']", ".where", ".wherenot", ".trueish", ".False", ".null", ".", "$", "b", ".in"]
STEPS += ["..a", ".*", "*"]


@seeded
@given(st.lists(st.sampled_from(STEPS), max_size=4))
@example(["..a", ".*", "..a", "[*]"])
@example([".a", "[*]", "['a.b/c-d']"])
def test_a_plain_path_means_what_jsonpath_says(steps):
    text = "$" + "".join(steps)
    if plain := _plain_pattern(text):
        assert plain == _parsed_pattern(text)
        assert first_key(text) is None or plain.steps[0].names == (first_key(text),)


globs = st.lists(st.text("ab*?[]", min_size=1, max_size=3), min_size=1, max_size=2)
matches = st.fixed_dictionaries(
    {"kind": st.just("Pod")},
    optional={"name": globs, "namespace": globs, "labels": st.fixed_dictionaries({"name": globs})},
)
words = st.text("ab[", max_size=3)


@seeded
@given(st.lists(matches, max_size=5), words, words, st.none() | words)
def test_the_index_finds_the_rules_that_a_scan_finds(written, namespace, name, label):
    rules = [Match(**each) for each in written]
    id, labels = ResourceId("", "Pod", namespace, name), {"name": label}
    found = RuleIndex(([match], position) for position, match in enumerate(rules)).matching(id, labels)
    assert list(found) == [position for position, match in enumerate(rules) if _fits_object(match, id, labels)]


def test_only_steady_functions_are_remembered():
    functions = [Function(name, (1,), partial(next, count())) for name in ("steady", "tick")]
    compiler = Compiler(cel_engine(DEFAULT_ENGINE), functions, steady=["steady"])
    alone, mixed = (compiler.compile(source, ("x",)) for source in ("steady(x)", "0 * steady(x) + tick(x)"))
    assert [alone.evaluate({"x": x}) for x in (1, 1, 2)] == [0, 0, 1]
    assert [mixed.evaluate({"x": 1}) for _ in range(2)] == [0, 1]


def test_help_loads_no_heavy_library():
    heavy = {"pydantic", "yaml", "verifier.cel.expression"}
    script = f"import sys, verifier.cli as cli; cli.main(['--help']); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
