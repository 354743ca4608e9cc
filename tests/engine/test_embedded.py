"""JSON, YAML, TOML and properties inside a string, compared as data."""

import json

import pytest

from support.cli import run
from support.objects import codes, config_map, flags, ignore, policy, predicate, served, verify
from verifier.formats.report import report_to_json
from verifier.gates.evidence import open_evidence

TEXT = "$.data['app.conf']"
OLD, NEW = "hunter2-Xq7old", "hunter2-Zk9new"
LAYOUTS = {
    "json": '{{\n  "db": {{\n    "password": "{password}",\n    "pool": {pool}\n  }},\n  "level": "{level}"\n}}\n',
    "yaml": "db:\n  password: {password}\n  pool: {pool}\nlevel: {level}\n",
    "toml": 'level = "{level}"\n[db]\npassword = "{password}"\npool = {pool}\n',
    "properties": "db.password={password}\ndb.pool={pool}\nlevel={level}\n",
}


def reading(format, *more):
    rule = {"name": "conf", "match": {"kind": "ConfigMap"}, "paths": ["$.data"], "embedded": {"app.conf": format}}
    return policy("Normalization", "shop/texts", rules=[rule, *more])


def holding(text):
    return config_map(**{"app.conf": text})


def judged(format, declared, live, *policies, **metadata):
    return verify([holding(declared)], [served(holding(live), **metadata)], policies=[reading(format), *policies])


def settings(format, password=OLD, pool=5, level="info"):
    return LAYOUTS[format].format(password=password, pool=pool, level=level)


def found(report):
    return [(each.code, each.path.removeprefix(TEXT)) for each in report.all_findings()]


def files(folder, declared, live, *policies):
    (folder / "policies.json").write_text("\n".join(map(json.dumps, [reading("yaml"), *policies])))
    return [*flags(folder, holding(declared), served(holding(live))), "--policy", folder / "policies.json"]


@pytest.mark.parametrize(
    ("format", "declared", "live"),
    [
        ("json", '{"a": 1, "b": [true]}', '{\n "b": [ true ],\n "a": 1\n}'),
        ("yaml", "a: 1\nb: [x, ~]\n", "---\n# A note\nb:\n  - 'x'\n  - null\na: 1"),
        ("toml", "a = {b = 1}", "[a]\nb = 1  # A note"),
        ("properties", "a=1\nb=x y", "! A note\nb : x \\\n   y\na 1"),
        ("json", settings("json"), json.dumps(json.loads(settings("json")))),
        ("yaml", settings("yaml"), f"level: info\ndb: {{pool: 5, password: {OLD}}}"),
    ],
)
def test_layout_is_no_drift(format, declared, live):
    assert judged(format, declared, live).verdict == "converged"


@pytest.mark.parametrize(
    ("format", "declared", "live"),
    [
        ("json", '{"a": 1}', '{"a": 1'),
        ("json", '{"a": 1}', '{"a": 2, "a": 1}'),
        ("json", '{"a": NaN}', '{"a":NaN}'),
        ("json", '{"a": "x"}', '{"a": "\\ud800"}'),
        ("json", "[]", "[" * 5000 + "]" * 5000),
        ("yaml", "a: 1", "a: 2\na: 1"),
        ("yaml", "a: 1", "a: 1\n---\nb: 2"),
        ("yaml", "a: b", "a: !secret b"),
        ("yaml", "a: 1", "%YAML 1.1\n---\na: 1"),
        ("yaml", "a: yes", "a: '!!bool yes'"),
        ("yaml", "one two", "one\ntwo"),
        ("toml", "a = 1", "a = 2\na = 1"),
        ("toml", "a = 1", "a." * 100_000 + "a = 1"),
        ("properties", "a=1", "a=" + "\\\n" * 2000 + "1"),
        ("properties", "a=1", "a=2\na=1"),
        ("properties", "a=1", "a=\\u12"),
        ("properties", "[x]\na=1\n[y]", "[x]\n[y]\na=1"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_plainly_data_is_compared_as_text(format, declared, live):
    for sides in ((declared, live), (live, declared)):
        report = judged(format, *sides, ignore(paths=[f"{TEXT}.a"]))
        assert found(report) == [("changed", "")]
        assert "compared as text, because the " in report.all_findings()[0].message


@pytest.mark.parametrize(
    ("format", "declared", "live"),
    [
        ("yaml", "a: 1.10", "a: 1.1"),
        ("yaml", "a: yes", "a: true"),
        ("yaml", "a: no", "a: 'no'"),
        ("yaml", "a: 010", "a: 8"),
        ("yaml", "a: 22:22", "a: '22:22'"),
        ("yaml", "a: 2030-01-01", "a: '2030-01-01'"),
        ("yaml", "a: 1", "a: 1.0"),
        ("toml", "a = 1", "a = 1.0"),
        ("json", '{"a": 100}', '{"a": 1e2}'),
        ("json", '{"a": 12345678901234567890.1}', '{"a": 12345678901234567890.9}'),
        ("yaml", "a: 1", "a: '1'"),
        ("json", '{"a": 1}', '{"a": true}'),
        ("json", '{"a": 18446744073709551617}', '{"a": 18446744073709551616}'),
        ("toml", "a = 2030-01-01", "a = '2030-01-01'"),
    ],
)
def test_values_that_a_program_could_tell_apart_differ(format, declared, live):
    assert found(judged(format, declared, live)) == [("changed", ".a")]


@pytest.mark.parametrize("key", ["on", "1", "<<"])
def test_quotes_that_change_a_key_count(key):
    assert judged("yaml", f"{key}: {{a: 1}}", f"'{key}': {{a: 1}}").verdict == "drift"


def test_each_finding_names_its_key_and_its_path_excuses_it_alone():
    sides = "yaml", "a: {b.c: 1}\nl: [x]\ngone: null\n", "a: {b.c: 2}\nl: [x, z]\nnew: ''\n"
    every = found(judged(*sides))
    assert every == [("changed", ".a['b.c']"), ("added", ".l[1]"), ("removed", ".gone"), ("added", ".new")]
    for code, path in every:
        report = judged(*sides, ignore(paths=[TEXT + path], codes=[code]))
        assert found(report) == [each for each in every if each[1] != path]


def test_a_rule_for_the_field_sees_the_text_as_a_whole():
    assert judged("yaml", "a: 1", "a: 1\nb: 2", ignore(paths=[TEXT], codes=["changed"])).verdict == "converged"
    assert found(judged("yaml", "a: 1", "a: 1\nb: 2", ignore(paths=["$.data"], codes=["added"]))) == [("added", ".b")]


def test_normalization_rules_reach_into_the_text():
    inner = {"name": "inner", "paths": [TEXT], "unordered": ["l"], "defaults": {"port": 80}}
    sides = [holding("l: [a, b]")], [served(holding("l: [b, a]\nport: 80"))]
    assert verify(*sides, policies=[reading("yaml", inner)]).verdict == "converged"


def test_the_manager_of_the_text_is_cited():
    owned = [{"manager": "kubectl-edit", "operation": "Update", "fieldsV1": {"f:data": {"f:app.conf": {}}}}]
    report = judged("yaml", "a: 1\nb: 1", "a: 2\nc: 1", managedFields=owned)
    assert [each.cited("manager")[0]["name"] for each in report.all_findings()] == ["kubectl-edit"] * 3


@pytest.mark.parametrize("format", LAYOUTS)
def test_an_excused_key_does_not_hide_a_changed_password(format):
    level = ignore(paths=[f"{TEXT}.level"])
    assert judged(format, settings(format), settings(format, level="debug"), level).verdict == "converged"
    report = judged(format, settings(format), settings(format, NEW, level="debug"), level)
    assert found(report) == [("changed", "['db.password']" if format == "properties" else ".db.password")]
    assert "hunter2" not in json.dumps(report_to_json(report))


def test_a_changed_password_in_a_masked_line_is_drift():
    declared, live = (json.dumps(json.loads(settings("json", each))) for each in (OLD, NEW))
    report = judged("json", declared, live, ignore(paths=[f"{TEXT}.level"]))
    assert report.verdict == "drift"
    assert "hunter2" not in json.dumps(report_to_json(report))


def test_moved_lines_around_a_password_are_no_findings():
    live = f"level: debug\ndb:\n  pool: 5\n  password: {OLD}\n"
    assert found(judged("yaml", settings("yaml"), live)) == [("changed", ".level")]


def test_a_field_called_secret_inside_a_text_is_never_shown():
    secret = {"name": "inner", "paths": [TEXT], "secret": ["motto"]}
    report = verify([holding("motto: one")], [served(holding("motto: hunter2"))], policies=[reading("yaml", secret)])
    assert found(report) == [("changed", "")]
    assert "hunter2" not in json.dumps(report_to_json(report))


@pytest.mark.parametrize(
    "expect",
    [
        "json('{\"a\": 1, \"a\": 2}').a == 2 && json('3') == 3",
        "yaml(observed.data['app.conf']).a.b[0] == 1",
        "toml('[a]\\nb = 2030-01-01').a.b == '2030-01-01'",
        "properties('a.b = 1')['a.b'] == '1'",
        "[json('{'), yaml('a: ['), toml('a'), properties('a=\\\\u1')].all(each, each == null)",
    ],
)
def test_cel_parses_the_formats(expect):
    assert judged("yaml", "a: {b: [1]}", "a: {b: [1]}", predicate(expect)).verdict == "converged"


@pytest.mark.parametrize("text", ["[" * 300 + "]" * 300, "[" * 3000 + "]" * 3000, settings("yaml")], ids=len)
def test_cel_does_not_take_a_text_past_the_limits_or_a_sealed_one_for_invalid(text):
    report = judged("yaml", text, text, predicate("yaml(observed.data['app.conf']) == null"))
    assert codes(report) == ["expression-failed"]


@pytest.mark.parametrize("keyed", [False, True])
def test_a_bundle_replays_and_its_snapshot_gives_the_same_findings(tmp_path, keyed):
    (tmp_path / "key").write_text("0123456789abcdef" * 4)
    given = files(tmp_path, settings("yaml"), settings("yaml", level="debug"))
    given += ["--secret-key-file", tmp_path / "key"] * keyed
    first = run("verify", *given, "--bundle", tmp_path / "bundle.json", "--format", "json").json
    text = (tmp_path / "bundle.json").read_text()
    assert [each["path"] for each in first["resources"][0]["findings"]] == [f"{TEXT}.level"]
    assert "hunter2" not in text
    assert open_evidence(json.loads(text)).replay().differences == []
    (tmp_path / "observed.json").write_text(json.dumps(json.loads(text)["inputs"]["snapshot"]))
    again = run("verify", *given, "--format", "json").json["resources"][0]["findings"]
    assert [each["path"] for each in again] == [f"{TEXT}.level" if keyed else TEXT]


@pytest.mark.parametrize("how", [["--revert"], ["--adopt", "--write"]])
def test_a_fix_leaves_a_finding_inside_a_text(tmp_path, how):
    given = files(tmp_path, "a: 1\nb: 1", "a: 2\nb: 2", ignore(paths=[f"{TEXT}.b"]))
    before = (tmp_path / "desired.json").read_text()
    result = run("fix", *given, *how)
    assert "it is inside a text" in result.out + result.err
    assert "kubectl" not in result.out
    assert (tmp_path / "desired.json").read_text() == before


def test_a_baseline_accepts_todays_inner_values_only(tmp_path):
    (tmp_path / "key").write_text("0123456789abcdef" * 4)
    keyed, baseline = ["--secret-key-file", tmp_path / "key"], tmp_path / "baseline.yaml"
    given = files(tmp_path, settings("yaml"), settings("yaml", NEW, level="off"))
    assert (
        run(
            "policy", "suggest", *given, *keyed, "--all", "--reason", "Known", "--expires", "2030-03-01", "-o", baseline
        ).code
        == 0
    )
    assert "hunter2" not in baseline.read_text()
    assert run("policy", "lint", baseline).code == 0
    assert run("verify", *given, *keyed, "--policy", baseline).code == 0
    files(tmp_path, settings("yaml"), settings("yaml", "hunter2-third3", level="off"))
    report = run("verify", *given, *keyed, "--policy", baseline, "--format", "json").json
    assert [each["path"] for each in report["resources"][0]["findings"]] == [f"{TEXT}.db.password"]


def test_lint_takes_a_path_into_a_field_that_is_called_embedded(tmp_path):
    rule = ignore(match={"kind": "ConfigMap"}, paths=["$.data.settings.level"])
    (tmp_path / "ignore.json").write_text(json.dumps(rule))
    assert "dotted-key" in run("policy", "lint", tmp_path).out
    more = {"name": "more", "paths": ["$.data"], "embedded": {"settings": "json"}}
    (tmp_path / "texts.json").write_text(json.dumps(reading("yaml", more)))
    assert run("policy", "lint", tmp_path).code == 0
