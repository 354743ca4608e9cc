"""Which files the monitor follows, and what happens when it cannot."""

import json
import math
import subprocess
import threading
from contextlib import closing
from dataclasses import replace

from support.estates import commit
from support.monitors import QUICK, eventually, reaches
from support.objects import config_map
from support.programs import require
from support.repositories import make_checkout
from support.watched_shop import Shop
from verifier.monitor import monitor as monitoring
from verifier.monitor import reader
from verifier.monitor.files import FileMarks, heads_of, paths_read_by
from verifier.monitor.monitor import Monitor
from verifier.project.file import Project
from verifier.run.environments import environment_request


def entry(name, **more):
    return f"  {name}: {json.dumps({'desired': {'paths': ['web.json']}, 'observed': {'file': 'dump.json'}} | more)}\n"


def test_values_that_look_like_paths_are_not_walked_and_a_chart_anywhere_is(write_project):
    values = {"certificate": "A" * 400, "path": "/", "data": "/usr"}
    write_project(entry("a", desired={"helm": [{"chart": "/opt", "release": "a", "namespace": "a", "set": values}]}))
    assert {"/", "/usr", "/opt"}.intersection(paths_read_by(environment_request(Project.load(), "a"))) == {"/opt"}


def test_a_base_is_followed_beside_layers(folder, write_project):
    for name, text in (("base", "resources: []"), ("overlay", "resources: [../base]")):
        (folder / name).mkdir()
        (folder / name / "kustomization.yaml").write_text(text)
    write_project(entry("a", desired={"kustomize": [{"path": "overlay"}], "layers": ["web.json"]}))
    assert str(folder / "base") in paths_read_by(environment_request(Project.load(), "a"))


def test_a_commit_in_a_linked_work_tree_is_noticed(folder):
    require("git")
    make_checkout()
    commit()
    subprocess.run(["git", "worktree", "add", "--quiet", "--detach", "linked"], check=True)
    before = FileMarks().of(heads_of(["linked/web.json"]))
    git = ["git", "-C", "linked", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message", "Next"], check=True)
    assert FileMarks().of(heads_of(["linked/web.json"])) != before


def test_a_render_during_which_the_checkout_moved_is_never_published(folder, write_project, monkeypatch):
    write_project(entry("a"))
    (folder / ".git").mkdir()
    judged, reports, told = reader.judged, [], []

    def moving(case):
        reports.append(judged(case))
        if len(reports) == 1:
            (folder / ".git" / "HEAD").write_text("another commit")
        return reports[-1]

    monkeypatch.setattr(reader, "judged", moving)
    monitor = Monitor(pace=QUICK)
    monitor.subscribe(lambda state: told.append(state.report))
    with monitor:
        assert eventually(lambda: told)[0] is not reports[0]


def test_an_unforeseen_fault_refuses_one_environment_and_the_others_are_still_followed(
    folder, write_project, monkeypatch
):
    write_project(entry("a") + entry("b"))
    monkeypatch.setattr(
        monitoring, "paths_read_by", lambda it: 1 / (it.question.environment == "b") and paths_read_by(it)
    )
    with Monitor(pace=QUICK) as monitor:
        reaches(monitor, "a", "refused"), reaches(monitor, "b", "converged")
        (folder / "web.json").write_text(json.dumps(config_map(mode="slow")))
        reaches(monitor, "b", "drift", seconds=10)


def test_nothing_stays_converged_while_the_files_cannot_be_followed(write_project, monkeypatch):
    write_project(entry("a"))
    released = threading.Event()
    with Monitor(pace=replace(QUICK, stalled=1)) as monitor:
        reaches(monitor, "a", "converged")
        monkeypatch.setattr(Monitor, "_reload_project", lambda _: released.wait())
        reaches(monitor, "a", "refused")
        released.set()
        reaches(monitor, "a", "converged")


def test_a_name_that_passes_to_another_tenant_takes_no_report_along(write_project, monkeypatch):
    write_project(entry("a", tenant="shop"))
    released, judged = threading.Event(), reader.judged
    with Monitor(pace=QUICK) as monitor:
        reaches(monitor, "a", "converged")
        monkeypatch.setattr(reader, "judged", lambda case: released.wait() and judged(case))
        write_project(entry("a", tenant="bank"))
        state = eventually(lambda: (state := monitor.state("a")).written["tenant"] == "bank" and state)
        assert (state.report.resources, state.last_observed) == ([], None)
        released.set()
        reaches(monitor, "a", "converged")


def test_what_a_command_reads_without_naming_it_is_rendered_again(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shop = Shop(cluster)
    (tmp_path / "render.sh").write_text("cat desired/*.json")
    monkeypatch.setattr("verifier.monitor.pace._IDLE_COST", 0)
    with shop.monitor(
        replace(QUICK, poll=0.2), kinds=["ConfigMap"], desired={"command": ["sh", "render.sh"]}
    ) as monitor:
        reaches(monitor, "shop", "converged")
        [file] = (tmp_path / "desired").iterdir()
        file.write_text(file.read_text().replace("fast", "slow"))
        reaches(monitor, "shop", "drift", seconds=10)


def test_a_kept_render_cites_the_commit_that_it_was_made_from(cluster, tmp_path, monkeypatch):
    require("git")
    monkeypatch.chdir(tmp_path)
    Shop(cluster).monitor(kinds=["ConfigMap"])
    make_checkout()
    first, request = commit(), environment_request(Project.load(), "shop")
    with closing(reader.EnvironmentReader(lambda: None)) as kept:
        kept.report(request, math.inf)
        (tmp_path / "other").write_text("another")
        assert commit() != first
        assert [each["revision"] for each in kept.report(request, math.inf).desired["sources"]] == [first]
