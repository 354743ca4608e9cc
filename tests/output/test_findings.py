import pytest

from verifier.model.finding import Finding
from verifier.model.verdict import Verdict
from verifier.output.findings import finding_lines


def shown(desired, observed, code="changed", **options):
    finding = Finding(code, Verdict.DRIFT, "differs", "", "$.x", desired, observed)
    return [line[12:] for line in finding_lines(finding, **options)[1:]]


def test_a_finding_cites_its_evidence():
    evidence = [
        {"type": "declaration", "file": "app.yaml", "line": 7, "template": "web/templates/app.yaml"},
        {"type": "observation", "source": "dump"},
        {"type": "manager", "name": "kubectl-edit", "operation": "Update", "time": "2030-01-01T00:00:00Z"},
        {"type": "check", "policy": "p@1.0.0", "name": "c", "values": {"observed.a": 1, "observed.b": None}},
    ]
    finding = Finding("changed", Verdict.DRIFT, "differs", "Deploy.", "$.x", "1", 1, evidence, "in-place")
    assert finding_lines(finding) == [
        "changed: $.x differs",
        '  desired   "1"',
        "  observed  1",
        "  declared  app.yaml:7 (template web/templates/app.yaml)",
        "  manager   kubectl-edit (Update), last write 2030-01-01T00:00:00Z",
        "  check     p@1.0.0#c",
        "  read      observed.a = 1",
        "            observed.b is not set",
        "  cost      changes in place",
        "  next      Deploy.",
    ]


@pytest.mark.parametrize(
    ("desired", "observed"),
    [
        (True, "true"),
        (True, 1),
        (None, ""),
        ("a", "a "),
        ("a", "a\n"),
        ("a b", "a\xa0b"),
        ("\xe9", "e\u0301"),
        ("x" * 500 + "1" + "y" * 500, "x" * 500 + "2" + "y" * 500),
        ("x" * 500, "x" * 501),
        (["x" * 300 + "1"], "x"),
    ],
)
def test_a_small_difference_stays_visible(desired, observed):
    left, right = shown(desired, observed)[:2]
    assert left != right
    assert left.isascii() and right.isascii() and max(len(left), len(right)) < 110


def test_lines_show_as_a_diff():
    text = "".join(f"line {number}\n" for number in range(1, 5001))
    assert shown(text, text.replace("line 2500\n", "line 2500 \n"))[1:] == [
        *("| line 2498", "| line 2499", "- line 2500", r"+ line 2500\x20", "| line 2501", "| line 2502"),
    ]


def test_a_diff_shows_a_lost_final_newline():
    assert shown("a\nb\n", "a\nb")[-1] == "+ (no newline at the end)"


@pytest.mark.parametrize("length", [50, 5000])
def test_a_long_diff_keeps_both_sides(length):
    lines = shown("old\n" * length, "new\n" * length, resource="ConfigMap/a")
    assert "- old" in lines and "+ new" in lines and len(lines) < 30
    assert "`verifier explain` shows ConfigMap/a" in lines[-1]
    assert shown("old\n" * length, "new\n" * length, full=True).count("+ new") == length


def test_long_lists_show_as_a_diff():
    flags = [f"--flag-{number}" for number in range(40)]
    assert shown(flags, [*flags, "--debug"])[1:] == ['| - "--flag-38"', '| - "--flag-39"', '+ - "--debug"']


def test_a_large_addition_is_laid_out():
    sidecar = {"name": "proxy", "args": ["a" * 60, "b" * 60]}
    assert shown(None, sidecar, "added") == ['name: "proxy"', "args:", f'  - "{"a" * 60}"', f'  - "{"b" * 60}"']


def test_hidden_values_do_not_pass_for_equal():
    assert shown("(secret)", "(secret)") == ["(secret)", "(secret)", "(what differs is secret, and is not shown)"]
