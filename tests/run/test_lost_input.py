"""Input that would be lost in silence is refused: empty files, joined manifests and dropped flags."""

import io
import json

import pytest

import verifier
from support.cli import run

WEB = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\ndata: {a: '1'}\n"
JOBS = WEB.replace("web", "jobs")
SEEN = WEB.replace("shop", "shop, uid: u, resourceVersion: '1'")
RULE = """\
{apiVersion: verifier/v1, kind: Predicate, metadata: {name: a/b, version: 1.0.0},
 checks: [{name: c, expect: 'true', otherwise: drift, message: m}]}
"""
TEST = "{apiVersion: verifier/v1, kind: PolicyTest}"
ASK = ("verify", "--desired", "web.yaml", "--observed", "seen.yaml", "--complete")


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    monkeypatch.chdir(tmp_path)
    write("web.yaml", WEB)
    write("seen.yaml", SEEN)
    return write


@pytest.mark.parametrize("flag", ["--desired", "--observed", "--policy"])
@pytest.mark.parametrize("text", ["", "# nothing\n---\n"])
@pytest.mark.parametrize("path", ["more/empty.yaml", "more"])
def test_an_empty_path_among_others(write, flag, text, path):
    write("more/empty.yaml", text)
    result = run(*ASK, flag, path)
    assert (result.code, path in result.out) == (2, True)


def test_empty_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    assert "<stdin>" in run(*ASK, "--desired", "-").out


@pytest.mark.parametrize("key", ["paths", "layers"])
def test_an_empty_file_in_a_project(write, key):
    environment = {"desired": {key: ["web.yaml", "more.yaml"]}, "observed": {"file": "seen.yaml"}}
    write(
        "verifier.yaml",
        json.dumps({"apiVersion": "verifier/v1", "kind": "Project", "environments": {"a": environment}}),
    )
    write("more.yaml", WEB if key == "layers" else "[]")
    assert verifier.verify("a").verdict == "converged"
    write("more.yaml", "")
    assert verifier.verify("a").verdict == "refused"


def test_comments_in_a_folder_and_a_file_reached_twice_are_ordinary(write):
    write("all/web.yaml", WEB)
    write("all/later.yaml", "# later\n")
    assert run("verify", "--desired", "all", "--desired", "./all/web.yaml", "--observed", "seen.yaml").code == 0


def test_tests_alone_are_no_policy(write):
    write("rules/a.test.yaml", TEST)
    assert run(*ASK, "--policy", "rules").code == 2
    write("rules/a.yaml", RULE)
    assert run(*ASK, "--policy", "rules/a.test.yaml").code == 2
    assert run(*ASK, "--policy", "rules/a.yaml", "--policy", "rules/a.test.yaml").code == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (JOBS + WEB, 2),
        ("# Source: a/templates/b.yaml\n" + JOBS + WEB, 2),
        ("apiVersion: v1\nkind: List\nitems:\n-" + "".join(f"  {each}\n" for each in (JOBS + WEB).splitlines())[1:], 2),
        ("data: {b: '2'}\n" + WEB, 2),
        (WEB + "x:\n- name: a\n  name: b\n", 2),
        ('{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "metadata": {"name": "web"}}', 2),
        ("# Source: a/templates/b.yaml\ndata: {b: '2'}\n" + WEB, 0),
        ("kind: ConfigMap\ndata: {}\n" + WEB, 0),
        (WEB + WEB, 0),
        (WEB.replace("{a:", "{a: '0', a:"), 0),
        (WEB.replace("{a:", "{<<: {a: {b: c}}, a:"), 0),
        ("apiVersion: v1\nkind: List\nmetadata: {name: a}\nitems:\n- " + WEB.replace("\n", "\n  "), 0),
    ],
)
def test_a_repeated_key_loses_nothing(write, text, code):
    write("web.yaml", text)
    assert run(*ASK).code == code


def test_joined_dumps_and_layers(write):
    write("seen.yaml", SEEN.replace("web", "stray") + SEEN)
    assert "joined" in run(*ASK).out
    assert "joined" in run("config", "show", "--layer", "seen.yaml").out


@pytest.mark.parametrize(
    "words",
    [
        (*ASK, "-n", "a", "--namespace=b"),
        ("init", "a", "--context", "c", "--kustomize", "a", "--kustomize", "b"),
        ("gate", "report.json", "--max-age", "1m", "--max-age", "1d"),
        ("verify", "--desired", "web.yaml", "--target", "context=a", "--target", "context=b"),
        ("verify", "--desired", "web.yaml", "--target", "context=a", "--context", "b"),
    ],
)
def test_a_flag_with_two_values(words):
    result = run(*words)
    assert (result.code, "given twice" in result.out) == (2, True)


def test_a_flag_may_say_the_same_twice():
    assert run(*ASK, "-n", "shop", "-n", "shop").code == 0


@pytest.mark.parametrize("domain", ["compose", "opentofu", "documents", "realms"])
@pytest.mark.parametrize("flag", ["--selector", "--namespace"])
def test_a_flag_that_the_domain_does_not_take(domain, flag):
    result = run(*ASK, "--domain", domain, flag, "a")
    assert (result.code, f"Leave out {flag}" in result.out) == (2, True)


@pytest.mark.parametrize("value", ["1", "2"])
def test_a_report_is_true_only_if_it_is_converged(write, value):
    write("seen.yaml", SEEN.replace("{a: '1'}", f"{{a: '{value}'}}"))
    report = verifier.verify(desired="web.yaml", observed="seen.yaml")
    assert {bool(each) for each in (report, report.verdict, report.resource("ConfigMap/web"))} == {value == "1"}
