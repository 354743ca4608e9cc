"""What is grouped, filtered, folded and kept for --verbose."""

import json
import shlex

import pytest

from support.cli import run

NOW = "2030-01-11T10:00:00Z"


def config(name, namespace="shop", writes=None, **data):
    metadata = {"name": name, "namespace": namespace, "labels": {"team": "shop"}}
    value = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": "1"} | data}
    if writes is not None:
        fields = {"f:data": {f"f:{key}": {} for key in data}}
        records = [{"manager": who, "operation": "Update", "time": when, "fieldsV1": fields} for who, when in writes]
        metadata |= {"uid": name, "resourceVersion": "1", "creationTimestamp": "2030-01-01T09:00:00Z"}
        metadata["managedFields"] = records
    return value


def by(who, second=0):
    return [(who, f"2030-01-01T09:00:{second:02}Z")]


@pytest.fixture
def verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def verify(live, *flags, orphans=()):
        declared = [config(each["metadata"]["name"], each["metadata"]["namespace"]) for each in live]
        for file, items in (("d.json", declared), ("o.json", [*live, *orphans])):
            (tmp_path / file).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        question = ["--desired", "d.json", "--observed", "o.json", "--complete", "-l", "team=shop"]
        return run("verify", *question, "--at", NOW, *flags)

    return verify


def undone_by_the_steps(text):
    commands = [line.split("`")[1] for line in text.splitlines() if "`verifier fix" in line]
    return [run(*shlex.split(command)[1:]).out.count("# Undo:") for command in commands]


def test_one_path_in_many_objects_is_one_thing(verify):
    live = [config(f"c{n}", writes=by("bot", n), x=str(n)) for n in range(14)]
    text = verify(live).out
    assert text.count("$.data.x is not declared") == 1 and "DRIFT 14 resources" in text
    assert 'ConfigMap/shop/c3 ("3", by bot at 2030-01-01T09:00:03Z, d.json:1)' in text
    assert "and 4 more" in text and "ConfigMap/shop/c13" in verify(live, "--verbose").out
    assert undone_by_the_steps(text) == [14]


def test_the_step_of_a_group_fixes_nothing_else(verify):
    live = [config(f"c{n}", writes=by("bot", n), a="2") for n in range(12)]
    live[0]["data"].pop("a")
    assert sorted(undone_by_the_steps(verify(live).out)) == [1, 11]


def test_one_edit_is_one_thing(verify):
    live = [config("c1", writes=by("ann"), x="1", y="1"), config("c2", writes=by("bob"), w="1")]
    live += [config("c3", writes=by("bob"), z="1"), config("c4", writes=by("bob", 5), v="1")]
    text = verify(live).out
    assert "DRIFT ConfigMap/shop/c1\n  2 fields last written by ann at 2030-01-01T09:00:00Z:" in text
    assert "2 fields last written by bob at 2030-01-01T09:00:00Z:\nDRIFT ConfigMap/shop/c2" in text
    assert text.count("manager ") == 1 and text.count("is not declared") == 5
    assert undone_by_the_steps(text) == [2, 2, 1]


def test_an_orphan_has_a_maker_and_an_age(verify):
    orphans = [config("stray", writes=by("kubectl-create")), config("old", writes=by("kubectl-edit", 9))]
    text = verify([config("c", writes=[])], orphans=orphans).out
    assert "created   at 2030-01-01T09:00:00Z (10d ago) by kubectl-create" in text
    assert "(10d ago) probably by kubectl-edit" in text


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        (["--show-namespace", "b*"], ["two"]),
        (["--show-manager", "ann"], ["one"]),
        (["--show-manager", "ann", "--show-manager", "bob"], ["one", "two"]),
        (["--show-kind", "configmap", "--show-verdict", "drift"], ["one", "two"]),
        (["--show-kind", "Secret"], []),
        (["--show-verdict", "pending"], []),
    ],
)
def test_a_filter_changes_only_what_is_shown(verify, flags, shown, format):
    live = [config("one", writes=by("ann"), x="1"), config("two", "bank", by("bob"), y="1")]
    result = verify(live, *flags, "--format", format)
    assert (result.code, [name for name in ("one", "two") if f"/{name}" in result.out]) == (1, shown)
    assert "DRIFT: 2 drift" in result.out
    assert (f"The filter hides {2 - len(shown)} finding" in result.out) == (len(shown) < 2)
    assert verify(live, *flags, "--format", "json").json["counts"]["drift"] == 2


def test_markdown_has_a_short_summary_and_folds_the_rest(verify):
    live = [config(f"c{n}", writes=by(f"m{n}"), **{f"x{n}": "1"}) for n in range(300)]
    text = verify(live, "--format", "markdown").out
    summary, _, folded = text.partition("<details>")
    assert summary.count("\n") < 25 and "- and 288 more" in summary
    assert folded.count("\n") < 420 and "Left out to fit a comment" in folded.partition("</details>")[2]
