import json

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.model.errors import InputError
from verifier.reading import parse

quick = settings(derandomize=True, deadline=None, max_examples=100)

scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e15, 1e15) | st.text()
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12)
documents = st.lists(st.dictionaries(st.text(), values, max_size=4), max_size=3)
FRAGMENTS = [
    *"\n\n\n \t\r{}[],'\"#|>?%\\\x85\u2028\ufeff\0",
    *("a", "a: ", "b:", "- ", "  ", "\n  ", "\n---\n", "--- ", "...", "&a ", "*a ", "<<: ", "!!int ", "!%ff ", "! "),
    *("{{", "}}", '"a":', "1", "1e999", "NaN", "~", "\\ud800", "Warning: ", "<<<<<<< ", "%YAML 1.1", "%TAG ! %ff"),
]


class QuotingDumper(yaml.SafeDumper):
    """PyYAML leaves `y` and `1e3` bare, which kubectl does not read as text."""


QuotingDumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"'))


def paths(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[step], (*path, step))


@quick
@given(documents, st.sampled_from([True, False, None]))
def test_yaml_round_trip(written, flow):
    text = yaml.dump_all(written, Dumper=QuotingDumper, default_flow_style=flow)
    assert [document.value for document in parse(text, "f")] == written


@quick
@given(documents, st.booleans())
def test_json_round_trip_with_lines(written, ascii_only):
    text = "\n".join(json.dumps(value, indent=1, ensure_ascii=ascii_only) for value in written)
    read, lines = parse(text, "f"), text.split("\n")
    assert [document.value for document in read] == written
    for document in read:
        for path, _ in paths(document.value):
            key = json.dumps(path[-1], ensure_ascii=ascii_only) if path and isinstance(path[-1], str) else ""
            assert lines[document.line_of(path) - 1].startswith(" " * len(path) + key)


@settings(quick, max_examples=1000)
@given(st.binary() | st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_any_input_gives_plain_values_or_an_input_error(data):
    try:
        read = parse(data, "f")
    except InputError as error:
        assert error.problems
        assert all(problem.file == "f" and problem.next_step for problem in error.problems)
        return
    for document in read:
        assert json.loads(json.dumps(document.value, allow_nan=False, ensure_ascii=False).encode()) == document.value
        assert all(document.line_of(path) >= document.line for path, _ in paths(document.value))
        assert all(line >= document.line for _, line in document.duplicate_keys)


awkward = st.text('a:"\\é', max_size=3).map(json.dumps)
objects = st.recursive(
    awkward,
    lambda inner: st.lists(st.tuples(awkward, inner).map(" :".join), max_size=3).map(
        lambda all: f"{{{','.join(all)}}}"
    ),
    max_leaves=8,
)


@settings(quick, max_examples=300)
@given(st.lists(objects, max_size=2), st.sampled_from([0, 262_130, 262_131]))
def test_counting_json_keys_finds_the_repeats_that_parsing_does(items, padding):
    """The padding puts the end of a scanned block among backslashes, or just before them."""
    first = json.dumps("a" * padding + '\\":' * 6)
    (document,) = parse(f"[{', '.join([first, *items])}]", "f")
    assert document._source.may_repeat_keys == document._source.root.repeats_keys()
