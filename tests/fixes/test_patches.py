"""Whatever was done to a list, its patch puts it back."""

import json
import re
import subprocess

from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.cli import run
from support.objects import codes, deployment, flags, ignore, served, verify
from verifier.output.shell import NEWLINE_VARIABLE, word

_NAMES = st.lists(st.sampled_from("abcde"), unique=True, max_size=5)


@st.composite
def deployments(draw):
    def words():
        return draw(st.lists(st.sampled_from("xyz"), max_size=4))

    def variable(name):
        return {"name": name, "value": draw(st.sampled_from(["1", "2", "$(a)"]))}

    value = deployment(args=words(), env=[variable(name) for name in draw(_NAMES) + words()[:2]])
    pod = value["spec"]["template"]["spec"]
    pod["initContainers"] = [{"name": name, "image": "init:1", "args": words()} for name in draw(_NAMES)]
    pod["tolerations"] = [{"key": key, "value": value} for key, value in zip(draw(_NAMES), words(), strict=False)]
    pod["nodeSelector"] = dict(zip(draw(_NAMES), words(), strict=False))
    return without_empties(value)


def without_empties(value):
    if isinstance(value, dict):
        return {key: without_empties(inner) for key, inner in value.items() if inner not in ([], {})}
    return list(map(without_empties, value)) if isinstance(value, list) else value


def patched(value, script):
    """Applies the script's JSON patch as the API server would."""

    def place(pointer):
        *steps, last = pointer.split("/")[1:]
        parent = value
        for step in steps:
            parent = parent[int(step) if isinstance(parent, list) else step]
        return parent, last if isinstance(parent, dict) else len(parent) if last == "-" else int(last)

    def take(parent, at):
        return parent.pop(at)

    for text in re.findall(r"(?ms)^kubectl patch [^\n]*\n(.*?)^EOF$", script):
        for each in json.loads(text):
            new = take(*place(each["from"])) if each["op"] == "move" else each.get("value")
            parent, at = place(each["path"])
            if each["op"] == "test":
                assert (parent.get(at) if isinstance(parent, dict) else parent[at]) == new
            elif each["op"] == "remove":
                take(parent, at)
            elif isinstance(parent, list) and each["op"] != "replace":
                assert at <= len(parent)
                parent.insert(at, new)
            else:
                parent[at] = new
    return without_empties(value)


def with_variables(**values):
    return deployment(env=[{"name": name, "value": value} for name, value in values.items()])


@settings(max_examples=40)
@example(desired=with_variables(a="1", b="$(a)"), edited=with_variables(b="1", a="1"))
@given(deployments(), deployments())
def test_one_patch_undoes_every_difference(tmp_path_factory, desired, edited):
    observed = served(edited)
    script = run("fix", "--revert", *flags(tmp_path_factory.mktemp("sides"), desired, observed)).out
    assert codes(verify(desired, patched(observed, script))) == []


def test_an_item_comes_back_in_its_place_beside_an_excused_one(tmp_path):
    def with_init(*names):
        value = deployment()
        value["spec"]["template"]["spec"]["initContainers"] = [{"name": name, "image": "init:1"} for name in names]
        return value

    rule = ignore(paths=["$.spec.template.spec.initContainers[?(@.name=='mesh')]"])
    (tmp_path / "policy.yaml").write_text(json.dumps(rule))
    observed = served(with_init("mesh", "a", "c"))
    sides = flags(tmp_path, with_init("a", "b", "c"), observed)
    script = run("fix", "--revert", *sides, "--policy", tmp_path / "policy.yaml").out
    assert patched(observed, script)["spec"] == with_init("mesh", "a", "b", "c")["spec"]


@settings(max_examples=20)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("'\"\n#$`\\%-"))))
def test_any_text_is_one_word_of_one_line(texts):
    line = " ".join(map(word, ["first", *texts]))
    assert line.isascii()
    assert line.isprintable()
    printed = subprocess.run(["sh", "-c", f"{NEWLINE_VARIABLE}\nprintf '%s\\0' {line}"], capture_output=True).stdout
    assert printed.decode().split("\0")[1:-1] == texts
