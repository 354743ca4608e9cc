import gzip
import json

import pytest

from verifier.model.errors import InputError
from verifier.reading import limits, parse


def problems(data):
    with pytest.raises(InputError) as caught:
        parse(data, "f")
    return caught.value.problems


@pytest.mark.parametrize(
    ("data", "code", "line", "cause"),
    [
        ("a: 1\nb: {{ .Values.hunter2 }}\n", "unrendered-template", 2, "template"),
        ("{{- if .hunter2 }}\na: 1\n{{- end }}\n", "unrendered-template", 1, "template"),
        ("a:\n  {{- include hunter2 . | nindent 2 }}\n", "unrendered-template", 2, "template"),
        ("a: 1\n{% if hunter2 %}\nb: 2\n", "unrendered-template", 2, "template"),
        ('a: 1\nb: "{{ include "hunter2" . }}"\n', "unrendered-template", 2, "template"),
        ("a: x-{{ hunter2: 1 }}\n", "unrendered-template", 1, "template"),
        ("a: |\n  {{ x }}\nb: it's\nc: {{ hunter2 }}\n", "unrendered-template", 4, "template"),
        ('{"a":\n {{ hunter2 }}}', "unrendered-template", 2, "template"),
        ("a: |\n  {{ x }}\nb: '{{ y }}' # {{ z }}\nc: d {{ e }}\nf: hunter2: 1\n", "invalid-syntax", 5, "YAML"),
        ("Warning: hunter2 is deprecated\nkind: Pod\n", "tool-output", 1, "warning"),
        ("kind: Pod\nWarning: hunter2 is deprecated\n", "tool-output", 2, "warning"),
        ("WARNING: hunter2 is readable. Location: /x\n---\nkind: Pod\n", "tool-output", 1, "warning"),
        ('W0102 03:04:05.678901   12 warnings.go:70] hunter2\n{"a": 1}\n', "tool-output", 1, "warning"),
        ("E0102 03:04:05.678901   12 cache.go:70] hunter2: no\na: 1\n", "tool-output", 1, "warning"),
        ("walk.go:74: found hunter2\n---\na: 1\n", "tool-output", 1, "warning"),
        ("Pulled: example.com/hunter2:1\nDigest: sha256:00\n---\na: 1\n", "tool-output", 1, "warning"),
        ('Warning: hunter2\n{"a": 1}\n', "tool-output", 1, "warning"),
        ('{"a": 1}\nWarning: hunter2\n', "tool-output", 2, "warning"),
        ("a: 1\n<<<<<<< hunter2\nb: 1\n=======\nb: 2\n>>>>>>> x\n", "merge-conflict", 2, "conflict"),
        ('{\n<<<<<<< hunter2\n"b": 1\n=======\n"b": 2\n>>>>>>> x\n}', "merge-conflict", 2, "conflict"),
        ("a:\n\tb: hunter2\n", "invalid-syntax", 2, "tab"),
        ("a:\n  b: 1\n\tc: hunter2\n", "invalid-syntax", 3, "tab"),
        ("```yaml\na: hunter2\n```\n", "invalid-syntax", 1, "Markdown"),
        ("a:\u00a0hunter2\nb: 1\n", "invalid-syntax", 1, "no-break"),
        ('// hunter2\n{\n"a": 1}', "invalid-syntax", 1, "comments"),
        ('{\n// hunter2\n"a": 1}', "invalid-syntax", 2, "comments"),
        ("a: 1\nb: 'hunter2\nc: 1\n", "invalid-syntax", 2, "ends inside"),
        ("a: 1\nhunter2\nc: 1\n", "invalid-syntax", 2, "':'"),
        ("a: 1\n...\nb: hunter2\n", "invalid-syntax", 3, "end of a document"),
        ("%YAML 1.2\n---\na: hunter2\n", "invalid-syntax", 1, "directive"),
        ("a: *hunter2\n", "invalid-syntax", 1, "not defined"),
        ("a: &hunter2 [*hunter2]\n", "invalid-syntax", 1, "contains it"),
        ("a: !hunter2!x 1\n", "invalid-syntax", 1, "tag"),
        ("a: !!int hunter2\n", "invalid-syntax", 1, "!!int"),
        ('{"a": "hunter2"\n "b": 1}', "invalid-syntax", 2, "JSON"),
        ('{"a": "NaN",\n"hunter2": NaN}', "invalid-input", 2, "NaN"),
        ('{"hunter2":\n1e999}', "invalid-input", 2, "too large"),
        (b"a: 1\nb: hunter2\xe9\n", "invalid-encoding", 2, "UTF-8"),
        ("a: hunter2\n".encode("utf-16-le"), "invalid-encoding", 1, "UTF-16"),
        ("a: hunter2\n".encode("utf-32"), "invalid-encoding", 1, "UTF-32"),
        (b"\x7fELF\0\0\0hunter2", "invalid-encoding", 1, "binary"),
        (gzip.compress(b"a: hunter2", mtime=0), "invalid-encoding", 1, "compressed"),
        ("é: 1\nb: \x1b[0mhunter2\n", "invalid-encoding", 2, "colour"),
    ],
)
def test_the_cause_is_named_and_no_text_is_quoted(data, code, line, cause):
    (problem,) = problems(data)
    assert (problem.file, problem.code, problem.line) == ("f", code, line)
    assert cause in problem.message
    assert problem.next_step
    assert "hunter2" not in repr(problem)


def test_json_cut_anywhere_is_called_truncated():
    text = json.dumps({"a": [True, False, None, -1.5e-9, 'é"\\\U0001f600'], "b": {"c": {}}}, indent=1)
    assert {problems(text[:length])[0].code for length in range(1, len(text))} == {"truncated-input"}


def test_all_broken_documents_are_reported():
    assert [each.line for each in problems("a: b: c\n---\nfine: 1\n---\nd: {{ e }}\n---\nf: *g\n")] == [1, 5, 7]
    assert [each.line for each in problems('{"a" 1}\n{"fine": 1}\n{"b": [}\n{"c": \n')] == [1, 3, 4]


def test_the_list_of_problems_is_bounded():
    found = problems("a: b: c\n---\n" * 10_000)
    assert (len(found), found[-1].code) == (limits.MAX_PROBLEMS + 1, "limit-exceeded")


@pytest.mark.parametrize("start", ["", "--- "], ids=["json", "yaml"])
def test_depth_limit(start):
    def nested(depth):
        return start + "[" * depth + "]" * depth

    assert parse(nested(limits.MAX_DEPTH), "f")[0].line_of([0] * limits.MAX_DEPTH) == 1
    for depth in (limits.MAX_DEPTH + 1, 200_000):
        assert ["nested deeper" in each.message for each in problems(nested(depth))] == [True]


def test_aliases_cannot_pass_the_depth_limit():
    text = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(limits.MAX_DEPTH))
    assert "nested deeper" in problems(text)[0].message


@pytest.mark.parametrize("wrap", ["[{0}, {0}]", "{{p: {{<<: {0}}}, q: {{<<: [{0}]}}}}"])
def test_alias_and_merge_bombs_stop_the_file(wrap):
    bomb = "a0: &a0 {k: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {wrap.format(f'*a{n}')}\n" for n in range(40))
    assert ["aliases expand" in each.message for each in problems(f"{bomb}---\n{bomb}")] == [True]


def test_long_text_counts_towards_the_alias_limit():
    assert "aliases expand" in problems(f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 1000}]")[0].message
