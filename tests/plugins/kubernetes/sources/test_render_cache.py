"""A cached render or pull is used only while it is what Helm would give."""

import subprocess

import pytest

from support import chart_servers
from support.chart_servers import helm, write_chart, write_files
from support.programs import require
from verifier.plugin import Question, Sealer, Tools, Unknowable
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.sources.declaration import render

LOCAL = {"chart": "app", "release": "web", "namespace": "shop", "values": "values.yaml"}
SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ %s }} } }"


@pytest.fixture
def rendered(tmp_path, monkeypatch):
    """Gives the entries by name, and the Helm commands that it took."""
    require("helm")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_chart(tmp_path / "app")
    write_files(tmp_path, {"values.yaml": {"password": "otter-by-the-river"}})
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **more: commands.append(argv) or start(argv, **more))

    def once(source=LOCAL, capabilities=None, **sealing):
        commands.clear()
        remarks, tools = Remarks(), Tools(Sealer(b"k" * 32, **sealing))
        declaration = render(Question({"helm": source}, base=tmp_path), tools, remarks, lambda: capabilities)
        assert not remarks.problems
        return {each.id.name: each for each in declaration.entries}, {each[1] for each in commands} - {"version"}

    return once


def test_a_second_run_renders_nothing_and_the_cache_shows_no_secret(rendered, tmp_path):
    files = {"given.yaml": SECRET % ".Values.password", "made.yaml": SECRET.replace("login", "made") % "randAlpha 9"}
    write_files(tmp_path / "app/templates", files)
    (first, _), (second, commands) = rendered(), rendered()
    assert not commands
    assert [each.value for each in first.values()] == [each.value for each in second.values()]
    assert isinstance(second["made"].value["data"]["password"], Unknowable)
    assert not any(b"otter" in file.read_bytes() for file in (tmp_path / "cache/verifier/renders").iterdir())


def test_each_input_is_in_the_key(rendered, tmp_path, monkeypatch):
    rendered()
    changes = [{"set": {"a": 1}}, {"release": "other"}, {"namespace": "other"}, {"skipCRDs": True}]
    assert all(rendered(LOCAL | change)[1] == {"template"} for change in changes)
    assert (
        rendered(capabilities=("1.30.0", ["v1"]))[1] == rendered(capabilities=("1.30.0", ["a/v1"]))[1] == {"template"}
    )
    for name in ("values.yaml", "app/any.txt"):
        write_files(tmp_path, {name: {"a": 2}})
        assert rendered()[1] == {"template"}
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert rendered()[1] == {"template"}


def test_a_deploy_command_never_gets_the_same_generated_password_twice(rendered, tmp_path):
    write_files(tmp_path, {"app/templates/login.yaml": SECRET % "randAlpha 20"})
    first, second = (rendered(keeps_written=True)[0]["login"].written for _ in range(2))
    assert first != second


def test_a_chart_that_reads_the_clock_in_passing_is_not_cached(rendered, tmp_path):
    write_files(tmp_path, {"app/templates/login.yaml": SECRET % 'date "Jan" .Release.Time'})
    assert rendered()[1] == rendered()[1] == {"template"}


def test_a_chart_is_pulled_again_when_its_version_is_published_again(rendered, tmp_path):
    with chart_servers.repository(tmp_path / "served") as served:
        source = {"chart": "app", "repo": served.url, "version": "1.0.0", "release": "web", "namespace": "shop"}
        served.publish(tmp_path / "app")
        assert [rendered(source)[1], rendered(source)[1]] == [{"pull", "template"}, set()]
        served.publish(write_chart(tmp_path / "app", files={"values.yaml": {"a": 2}}))
        assert rendered(source)[0]["web"].value["data"]["values"] == '{"a":2}'


def test_a_private_repository_is_opened_with_the_credentials_that_helm_has(rendered, tmp_path, monkeypatch):
    monkeypatch.setenv("HELM_CONFIG_HOME", str(tmp_path / "helm"))
    with chart_servers.repository(tmp_path / "served") as served:
        served.publish(tmp_path / "app")
        served.login = "user:word"
        helm("repo", "add", "private", served.url, "--username=user", "--password=word")
        entries, _ = rendered({"chart": "app", "repo": served.url, "version": "1.0.0", "release": "web"})
    assert entries["web"].value["data"]["version"] == "1.0.0"
