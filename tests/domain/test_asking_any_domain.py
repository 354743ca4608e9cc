"""`--plan`, `--target`, paths that a domain reads itself, and `observe --export`."""

from pathlib import Path

import pytest
from pydantic import BaseModel, ConfigDict

import verifier
from support.cli import run
from verifier import plugin
from verifier.system import plugins


class Desired(BaseModel):
    model_config = ConfigDict(extra="forbid")
    plan: str


class Target(BaseModel):
    model_config = ConfigDict(extra="forbid")
    names: list[str]
    failure: str | None = None


def note(name, text="text"):
    return plugin.Entry(plugin.ResourceId("", "Note", "", name), {"text": text})


def notes_in(paths):
    return [note(file.name, file.read_text()) for path in paths for file in sorted(path.iterdir())]


class Notes(plugin.Domain):
    """A folder of plain texts. A plan is a declared word and an observed one."""

    name = "notes"
    needs_readiness = False

    def settings(self):
        return {"desired": Desired, "target": Target}

    def planned(self, question, side):
        return [note("a", (question.base / question.desired["plan"]).read_text().split()[side])]

    def declare(self, documents, question, tools):
        return plugin.Declaration(self.planned(question, 0) if question.desired else [])

    def declare_paths(self, paths, question, tools):
        return plugin.Declaration(notes_in(paths), warnings=[rule.name for rule in tools.normalization()])

    def read_dump(self, documents, complete, tools):
        raise AssertionError

    def read_paths(self, paths, complete, question, tools):
        return plugin.Observation(notes_in(paths), plugin.Coverage(otherwise="complete"))

    def observe(self, question, declaration, related, tools):
        entries = self.planned(question, 1) if question.desired else list(map(note, question.target["names"]))
        read = plugin.Read("", "Note", failure=question.target.get("failure"))
        return plugin.Observation(entries, plugin.Coverage([read]))

    def pair(self, declaration, observation, question):
        observed = {entry.id: (entry,) for entry in observation.entries}
        pairs = [plugin.Pair(each.id, each, observed.get(each.id, ()), plugin.Schema()) for each in declaration.entries]
        return plugin.Pairing(pairs)

    def export_files(self, observation, question, tools):
        return {entry.id.name: entry.value["text"] for entry in observation.entries}


@pytest.fixture(autouse=True)
def notes(monkeypatch, tmp_path):
    installed = plugins.domains()
    monkeypatch.setattr(plugins, "domains", lambda: installed | {"notes": Notes})
    monkeypatch.chdir(tmp_path)
    for folder, text in (("ours", "text"), ("theirs", "{other")):
        Path(folder).mkdir()
        Path(folder, "a").write_text(text)


def export(names, *more):
    return run("observe", "--domain", "notes", "--target", f"names=[{names}]", "--export", "out", *more)


@pytest.mark.parametrize(("plan", "code"), [("same same", 0), ("this that", 1)])
def test_a_plan_by_flag_api_and_project(plan, code):
    Path("plan").write_text(plan)
    Path("verifier.yaml").write_text(
        "apiVersion: verifier/v1\nkind: Project\nenvironments:\n  test: {domain: notes, desired: {plan: plan}}\n"
    )
    assert run("verify", "--domain", "notes", "--plan", "plan").code == code
    assert verifier.verify(domain="notes", plan="plan").verdict.exit_code == code
    assert run("verify", "test").code == code


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("--plan plan", "reads plans"),
        ("--domain notes --plan plan --desired ours", "both sides"),
        ("--domain notes --target other=1", "Correct --target"),
        ("--domain notes --target names", "KEY=VALUE"),
        ("--domain notes --target names=[a", "not a valid list"),
        ("--domain notes --target names=[a] --observed theirs", "not both"),
    ],
)
def test_bad_usage_is_refused(words, told):
    result = run("verify", *words.split())
    assert result.code == 2
    assert told in result.out + result.err


def test_a_domain_reads_folders_and_sees_the_rules_in_force():
    policy = {"apiVersion": "verifier/v1", "kind": "Normalization", "metadata": {"name": "x", "version": "1.0.0"}}
    policy["rules"] = [{"name": "seen", "paths": ["$"], "unordered": ["list"]}]
    report = verifier.verify(domain="notes", desired="ours", observed="theirs", policies=policy)
    assert [finding.observed for finding in report.all_findings()] == ["{other"]
    assert "seen" in report.warnings


def test_a_snapshot_is_still_read_by_the_core():
    assert run("observe", "--domain", "notes", "--target", "names=[a]", "-o", "snapshot.json").code == 0
    assert run("verify", "--domain", "notes", "--desired", "ours", "--observed", "snapshot.json").code == 0


def test_an_export_replaces_only_its_own_files():
    assert export("a, deep/b").code == 0
    Path("out/mine").write_text("kept")
    assert export("a").code == 0
    assert sorted(file.name for file in Path("out").iterdir()) == [".verifier-export", "a", "mine"]
    assert export("a, mine").code == 2
    assert Path("out/mine").read_text() == "kept"


def test_nothing_is_exported_outside_the_folder_or_from_a_partial_read():
    assert export("a, ../escaped").code == 2
    assert export("a", "--target", "failure=forbidden").code == 3
    assert sorted(file.name for file in Path().iterdir()) == ["ours", "theirs"]
