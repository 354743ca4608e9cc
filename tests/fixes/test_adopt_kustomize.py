"""`fix --adopt` in a Kustomize overlay."""

import pytest

from support.adoption import WEB, adopt, go_live, objects_of, project, write
from support.cli import run
from support.programs import require

OVERLAY = "prod/kustomization.yaml"
PATCH = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: shop}\nspec:\n  replicas: 3 # busy\n"


@pytest.fixture(autouse=True)
def base(folder):
    require("kustomize")
    write({"base/web.yaml": WEB, "base/kustomization.yaml": "resources: [web.yaml]\n"})
    write({"verifier.yaml": project(prod={"kustomize": "prod"}, dev={"kustomize": "base"})})


def adopted(edit):
    """The render must then be the live objects exactly, with every list in its order."""
    go_live(live := objects_of("kustomize", "build", "prod"), edit)
    shown, changed = adopt("prod")
    assert objects_of("kustomize", "build", "prod") == live, shown.err
    assert run("verify", "prod").code == 0
    return changed


def test_patches_go_into_the_overlay_and_do_not_pile_up():
    def first(spec, web, proxy):
        spec["replicas"] = 4
        spec["template"]["spec"]["nodeSelector"] = {"a/b": "1", "c": "2"}
        web["args"][1] = "--level=warn"
        web["env"] = [web["env"][1], {"name": "DEBUG", "value": "1"}]
        proxy["image"] = "proxy:2"

    def second(spec, web, proxy):
        spec["replicas"], web["args"][1], web["env"][1]["value"], proxy["image"] = 6, "--level=off", "2", "proxy:3"

    write({OVERLAY: "# Production.\nnamePrefix: p-\nnamespace: live\nresources:\n- ../base\n"})
    once, twice = adopted(first), adopted(second)
    assert once.keys() == twice.keys() == {OVERLAY}
    assert once[OVERLAY].startswith("# Production.\n")
    assert once[OVERLAY].count("\n") == twice[OVERLAY].count("\n")


def test_what_sets_the_field_is_edited():
    text = "resources: [../base]\nimages:\n- {name: shop/web, newTag: '1.2'}\nreplicas:\n- name: web\n  count: 3\n"
    write({OVERLAY: text})
    changed = adopted(lambda spec, web, _: (spec.update(replicas=9), web.update(image="shop/web:1.10")))
    assert changed == {OVERLAY: text.replace("1.2", "1.10").replace("3", "9")}


def test_a_patch_file_is_changed_and_extended():
    write({OVERLAY: "resources: [../base]\npatches:\n- path: more/web.yaml\n", "prod/more/web.yaml": PATCH})
    changed = adopted(lambda spec, *_: spec.update(replicas=4, minReadySeconds=5))
    assert changed == {"prod/more/web.yaml": PATCH.replace("3", "4") + "  minReadySeconds: 5\n"}


def test_the_overlays_own_manifest_is_edited():
    write({OVERLAY: "resources: [web.yaml]\n", "prod/web.yaml": WEB})
    assert adopted(lambda spec, *_: spec.update(replicas=4)) == {"prod/web.yaml": WEB.replace("2  #", "4  #")}


def test_a_new_order_is_adopted():
    write({OVERLAY: "resources: [../base]\n"})
    assert "op: move" in adopted(lambda spec, web, _: web["args"].reverse())[OVERLAY]


def test_a_field_that_a_transformer_sets_everywhere_is_left():
    write({OVERLAY: "resources: [../base]\ncommonAnnotations: {team: a}\n"})
    live = objects_of("kustomize", "build", "prod")
    go_live(live, lambda spec, *_: spec["template"]["metadata"]["annotations"].update(team="b"))
    shown, changed = adopt("prod")
    assert not changed
    assert "something else sets the field" in shown.err


def test_a_text_keeps_its_last_line_break_in_a_new_patch():
    write({OVERLAY: "resources: [../base]\n"})
    assert adopted(lambda spec, web, _: web["env"][0].update(value="one\ntwo\n")).keys() == {OVERLAY}
