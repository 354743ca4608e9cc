"""`fix --adopt` on plain files."""

import json
from pathlib import Path

import pytest
import yaml

from support.adoption import WEB, adopt, go_live, project, write
from support.cli import run
from support.objects import ignore
from verifier.cli import fix

pytestmark = pytest.mark.usefixtures("folder")
PASSWORD = "hunter2-Xk93kQ"


def start(edit, text=WEB, name="k8s/web.yaml"):
    write({name: text, "verifier.yaml": project(prod={"paths": [name]})})
    go_live(list(yaml.safe_load_all(text)), edit)


def many_edits(spec, web, proxy):
    spec["replicas"] = 5
    web |= {"image": "shop/web:1.1", "args": ["--debug", "--port=80", "--level=warn"]}
    web["env"] = [web["env"][1], {"name": "DEBUG", "value": "on"}]
    proxy["resources"] = {"limits": {"cpu": "1"}}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_manifest_says_what_runs_and_keeps_its_layout(ending):
    start(many_edits, "\ufeff" + WEB.rstrip().replace("\n", ending), "k8s/my wéb.yaml")
    _, changed = adopt("prod")
    expected = (
        WEB.replace("2  #", "5  #")
        .replace("web:1.0", "web:1.1")
        .replace("[--port=80, --level=info]", "[--debug, --port=80, --level=warn]")
        .replace("REGION\n              value: north", 'DEBUG\n              value: "on"')
        .replace("MODE\n              value: fast", "REGION\n              value: north")
    ) + '          resources:\n            limits:\n              cpu: "1"'
    assert changed == {"k8s/my wéb.yaml": "\ufeff" + expected.replace("\n", ending)}
    assert run("verify", "prod").code == 0


def test_only_the_chosen_finding_goes():
    start(many_edits)
    before = run("verify", "prod", "--format", "json").json["resources"][0]["findings"]
    chosen = next(each for each in before if each["path"] == "$.spec.replicas")
    assert adopt("prod", "--fingerprint", chosen["fingerprint"])[1] == {"k8s/web.yaml": WEB.replace("2  #", "5  #")}


def test_an_item_of_a_json_list_is_edited():
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": [yaml.safe_load(WEB)]}, indent=4)
    write({"web.json": text})
    go_live([yaml.safe_load(WEB)], lambda spec, *_: spec.update(replicas=7))
    _, changed = adopt("--desired", Path("web.json").absolute(), "--observed", "live.json")
    assert changed == {"web.json": text.replace('"replicas": 2', '"replicas": 7')}


def test_a_secret_is_neither_written_nor_shown_as_context():
    def edit(spec, web, proxy):
        web["args"][1] = "--level=warn"
        proxy["env"] = [{"name": "API_TOKEN", "value": "ghp_" + "a1B2" * 9}]

    text = WEB.replace("info]\n", f"info]\n          # password: {PASSWORD}\n").replace("north", PASSWORD)
    start(edit, text.replace("REGION", "DB_PASSWORD"))
    shown, changed = adopt("prod", git=["--unidiff-zero"])
    assert PASSWORD not in shown.out + shown.err
    assert "ghp_" not in shown.out + shown.err + changed["k8s/web.yaml"]
    assert "level=warn" in changed["k8s/web.yaml"]
    assert "is a secret" in shown.err
    assert "--unidiff-zero" in shown.err


def test_a_line_that_also_holds_a_secret_is_left():
    start(lambda spec, web, _: web["args"].append("-v"), WEB.replace("--port=80", f"--password={PASSWORD}"))
    shown, changed = adopt("prod")
    assert (shown.out, changed) == ("", {})
    assert "hold a secret" in shown.err


def test_an_anchor_that_other_fields_share_is_left():
    text = WEB.replace("value: fast", "value: &v fast").replace("value: north", "value: *v")
    start(lambda spec, web, _: web["env"][0].update(value="slow"), text)
    shown, changed = adopt("prod")
    assert not changed
    assert "anchor" in shown.err


def test_a_file_that_another_environment_reads_is_named():
    start(lambda spec, *_: spec.update(replicas=3))
    write({"verifier.yaml": project(prod={"paths": ["k8s"]}, staging={"paths": ["k8s/web.yaml"]})})
    assert "also change other environments: staging" in adopt("prod")[0].err


def test_a_file_that_changed_meanwhile_is_not_overwritten(monkeypatch):
    start(lambda spec, *_: spec.update(replicas=3))
    found = fix.adoption_of

    def then_edited(*arguments):
        adoption = found(*arguments)
        write({"k8s/web.yaml": WEB + "# later\n"})
        return adoption

    monkeypatch.setattr(fix, "adoption_of", then_edited)
    result = run("fix", "prod", "--adopt", "--write")
    assert (result.code, Path("k8s/web.yaml").read_text()) == (2, WEB + "# later\n")
    assert "has changed since it was read" in result.out + result.err


def test_an_excused_difference_is_not_adopted():
    start(lambda spec, web, _: (spec.update(replicas=3), web.update(image="shop/web:2")))
    write({"ignore.json": json.dumps(ignore(paths=["$.spec.replicas"]))})
    assert adopt("prod", "--policy", "ignore.json")[1] == {"k8s/web.yaml": WEB.replace("web:1.0", "web:2")}


def test_the_layer_that_sets_a_field_is_edited():
    top = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: shop}\nspec:\n  replicas: 3\n"
    write({"all.yaml": WEB, "prod.yaml": top, "verifier.yaml": project(prod={"layers": ["all.yaml", "prod.yaml"]})})
    go_live([yaml.safe_load(WEB)], lambda spec, *_: spec.update(replicas=4))
    assert adopt("prod")[1] == {"prod.yaml": top.replace("3", "4")}
