import json
import subprocess
from pathlib import Path

import pytest

from support.cli import run
from support.programs import require


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *values):
    Path(name).write_text("\n".join(map(json.dumps, values)))


def thing(kind, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": "web"}, **fields}


def comparison(*rules, name="variation"):
    rules = [{"name": f"r{n}", "reason": "Agreed", **rule} for n, rule in enumerate(rules)]
    return {
        "apiVersion": "verifier/v1",
        "kind": "Comparison",
        "metadata": {"name": name, "version": "1.0.0"},
        "rules": rules,
    }


def project(*rules, **more):
    write("policy.json", comparison(*rules))
    environments = {
        name: {"desired": {"paths": [f"{name}.json"]}, "scope": {"namespace": name}, "target": {"context": "none"}}
        for name in "ab"
    }
    heading = {"apiVersion": "verifier/v1", "kind": "Project", "policies": ["policy.json"]}
    write("verifier.yaml", heading | {"environments": environments, **more})


def classes(*sides):
    return {
        row["path"]: row["class"] for row in run("config", "compare", *sides, "--format", "json").json["differences"]
    }


def test_each_difference_has_one_class_across_namespaces():
    project(
        {"declares": "intended", "paths": ["$.data.size", "$.data.host"]},
        {"declares": "scope", "paths": ["$.data"]},
        {"declares": "placeholder", "values": ["TODO*"]},
    )
    write("a.json", thing("ConfigMap", data={"size": "1", "host": "a", "gone": "1", "odd": "1"}, immutable=False))
    write("b.json", thing("ConfigMap", data={"size": "2", "host": "TODO: b", "odd": "2"}, immutable=True))
    assert classes("a", "b") == {
        "$.data.size": "intended",
        "$.data.host": "placeholder",
        "$.data.gone": "missing",
        "$.data.odd": "unexplained",
        "$.immutable": "outside-scope",
    }


def test_secrets_are_compared_and_not_shown():
    project({"declares": "placeholder", "values": ["CHANGEME"]})
    write("a.json", thing("Secret", stringData={"same": "hunter1", "other": "hunter2", "unset": "hunter4"}))
    write("b.json", thing("Secret", stringData={"same": "hunter1", "other": "hunter3", "unset": "CHANGEME"}))
    assert classes("a", "b") == {"$.data.other": "unexplained", "$.data.unset": "placeholder"}
    assert "hunter" not in run("config", "compare", "a", "b").out


def test_a_default_is_no_difference_and_an_allocated_value_is_one_in_both_directions():
    write("a.json", thing("Service", spec={"ports": [{"port": 80}]}))
    write("b.json", thing("Service", spec={"ports": [{"port": 80, "protocol": "TCP"}], "clusterIP": "10.0.0.9"}))
    assert classes("a.json", "b.json") == classes("b.json", "a.json") == {"$.spec.clusterIP": "missing"}


def test_a_revision():
    require("git")
    project()
    write("a.json", thing("ConfigMap", data={"x": "1"}))
    for words in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "x"]):
        subprocess.run(["git", *words], check=True, capture_output=True)
    assert run("config", "compare", "a@HEAD", "a").code == 0
    write("a.json", thing("ConfigMap", data={"x": "2"}))
    result = run("config", "compare", "a@HEAD", "a")
    assert result.code == 1 and "(HEAD:a.json:1)" in result.out


def test_a_comparison_excuses_no_drift():
    write("policy.json", comparison({"declares": "intended"}))
    write("a.json", thing("ConfigMap", data={"x": "1"}))
    metadata = {"name": "web", "namespace": "default", "uid": "u", "resourceVersion": "1"}
    write("live.json", thing("ConfigMap", data={"x": "2"}, metadata=metadata))
    assert run("verify", "--desired", "a.json", "--observed", "live.json", "--policy", "policy.json").code == 1
    assert run("policy", "lint", "policy.json").code == 0


def previewed(stored, update):
    write("stored.json", stored)
    write("update.json", update)
    return run("config", "preview", "--stored", "stored.json", "--update", "update.json", "--format", "json")


@pytest.mark.parametrize(
    "form",
    [dict, lambda pairs: [{"name": k, "value": v} for k, v in pairs], lambda pairs: [f"{k}={v}" for k, v in pairs]],
)
def test_preview_names_what_disappears_and_hides_values(form):
    result = previewed({"env": form([("A", "hunter1"), ("LOST", "hunter2")])}, {"env": form([("A", "hunter3")])})
    [lost] = result.json["disappears"]
    assert (result.code, result.json["effect"]) == (1, "replace") and "LOST" in lost["path"]
    assert "hunter" not in result.out + result.err


def test_secrets_are_merged_unless_cleared():
    stored = {"secrets": [{"name": "db"}, {"name": "mail"}], "replicas": 1}
    merged = previewed(stored, {"secrets": [{"name": "mail"}], "replicas": 2})
    assert (merged.code, merged.json["effect"]) == (0, "in-place") and "'db'" in merged.err
    assert len(previewed(stored, {"secrets": []}).json["disappears"]) == 2
    assert previewed(stored, [1]).code == 2


def test_self_is_unknown_until_pinned_and_then_sees_departures(monkeypatch):
    monkeypatch.setenv("VERIFIER_KEY_PASSPHRASE", "hunter2")
    project()
    first = run("config", "self", "--format", "json")
    sources = {row["name"]: row["source"] for row in first.json["settings"]}
    assert (sources["keyPassphrase"], sources["policies"], sources["cel"]) == ("environment", "file", "default")
    assert first.code == 3 and "hunter" not in first.out
    pins = {key: first.json[key] for key in ("version", "cel", "plugins")}
    project(pins=pins)
    assert run("config", "self").code == 3
    assert run("policy", "lock").code == 0
    assert run("config", "self").code == 0
    assert run("config", "self", "--cel", "cel-python").code == 1
    project({"declares": "intended"}, pins=pins)
    assert run("config", "self").code == 1


def test_a_reference_in_a_plain_field_is_compared_and_not_shown(monkeypatch):
    monkeypatch.setenv("X", "hunter2")
    write("a.json", thing("Queue", host="${env:X}"))
    write("live.json", thing("Queue", host="hunter2"))
    verify = ("verify", "--domain", "documents", "--desired", "a.json", "--observed", "live.json")
    assert run(*verify).code == 0
    write("live.json", thing("Queue", host="hunter3"))
    result = run(*verify)
    assert result.code == 1 and "hunter" not in result.out


def test_only_a_document_of_another_domain_gets_the_hint_about_domains():
    write("plain.json", {"kind": "Flow", "name": "web"})
    write("faulty.json", thing("ConfigMap") | {"metadata": {"name": 5}})
    plain, faulty = (run("config", "compare", name, name) for name in ("plain.json", "faulty.json"))
    assert plain.code == faulty.code == 2
    assert "--domain documents" in plain.out + plain.err
    assert "--domain documents" not in faulty.out + faulty.err
