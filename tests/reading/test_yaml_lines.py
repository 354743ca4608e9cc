"""Whatever the line reader accepts, it must read as the full parser does."""

import random
from pathlib import Path

import pytest

from verifier.reading.yaml_lines import LineReader, NotPlain
from verifier.reading.yaml_stream import _split
from verifier.reading.yaml_values import ValueBuilder

KEYS = ["a", "b", "c", "d.e/f-g", "on", "0644", "1.0", "null", "'k''s'", '"q: r"', '""', "...", "<<", "a b", "k" * 1100]
VALUES = [
    *("", "", "", "", "", "x", "x", "1", "0o17", "1e3", "1_0", ".inf", "no", "~", "-x", "-1", "a b  c", "a:b", "a#b"),
    *(
        "|",
        "|",
        "|-",
        "|+",
        "|2",
        ">",
        "{}",
        "[]",
        "[ ]",
        "[a, 'b, c',\"\", 1, y]",
        "[a,]",
        "[a b]",
        "{a: 1}",
        "[.nan]",
    ),
    *(
        "'it''s'",
        "''",
        "'open",
        '"a\\n\\"b\\\\"',
        '"\\/"',
        '"#"',
        '"a"b',
        "a: b",
        "a:",
        "a :",
        "- a",
        "-",
        "---",
        "? a",
    ),
    *("&x 1", "*x", "!!str 1", "%a", "@a", "a, [b]", "é 😀", "a\tb", "a\x85b", "a\u2028b", "a\xa0", "\x7f", "a\ufeff"),
]
ENDS = ["", "", "", "", "", "", " ", " # note", "# note", "  #: x"]


def document(pick):
    lines, indent = [pick(["", "", "---\n", "--- # note\n", "---  \n"])], 0
    for _ in range(pick(range(1, 7))):
        key = pick(KEYS[: pick([3, 3, None])]) + pick([": "] * 12 + [":", " : ", ":   "])
        start = pick([key, key, key, key, f"- {key}", "- ", "-   ", "", "# "])
        value = pick(VALUES[: pick([7, 23, None])])
        lines.append(f"{' ' * indent}{start}{value}{pick(ENDS)}\n")
        opens = not value or value[0] == "|"
        indent = max(0, indent + pick([0, 2, 2, 1] if opens else [0, 0, 0, 0, -2, -2, 2, -1]))
    return "".join(lines)


def is_read(text, reader):
    try:
        value = reader.read(text)
    except NotPlain:
        return False
    # Unlike ==, repr tells True from 1, and shows the order of keys.
    assert repr((value, False)) == repr(ValueBuilder("file").build(text, 1)), text
    return True


def test_generated_documents():
    pick, reader = random.Random(0).choice, LineReader()
    assert sum(is_read(document(pick), reader) for _ in range(40_000)) > 2_000


def test_the_yaml_files_of_this_project():
    root = Path(__file__).parents[2]
    files = [file for folder in ("examples", "policies", "predicates") for file in (root / folder).rglob("*.yaml")]
    assert sum(is_read(text, LineReader()) for file in files for text, _ in _split(file.read_text("utf-8"))) > 10


@pytest.mark.parametrize(
    "text",
    [
        "a:\n- b: |\n    x\n\n      y\n     \n\n  # note\n  c:\n  - |-\n   z\nd:\n",
        "a:\n  - b:\n      c: []\n    d:\n  - e\nf: {}\n",
    ],
)
def test_the_usual_layouts_need_no_full_parser(text):
    assert is_read(text, LineReader())


def test_equal_lines_give_separate_values():
    reader = LineReader()
    reader.read("a: [b]\n")["a"].append("changed")
    assert reader.read("a: [b]\n") == {"a": ["b"]}


def test_deep_nesting_is_left_to_the_full_parser():
    with pytest.raises(NotPlain):
        LineReader().read("".join(f"{' ' * depth}a:\n" for depth in range(300)))
