"""A stranger's distribution, found through its entry point."""

import json
import sys

import pytest

from support.cli import run
from support.objects import codes, config_map, flags, ignore, served
from verifier.run.entry import report_for
from verifier.run.request import Request
from verifier.system import plugins

PLUGIN = """
from verifier.plugin import *


def entries(documents):
    return [Entry(ResourceId("", "Switch", "", each.value["name"]), each.value, each) for each in documents]


class Switches(Domain):
    name = "switches"
    needs_readiness = False

    def declare(self, documents, question, tools):
        return Declaration(entries(documents))

    def read_dump(self, documents, complete, tools):
        return Observation(entries(documents), Coverage(otherwise="complete"))

    def observe(self, question, declaration, related, tools):
        return Observation([], Coverage())

    def pair(self, declaration, observation, question):
        sides = zip(declaration.entries, observation.entries)
        return Pairing([Pair(desired.id, desired, (observed,), Schema()) for desired, observed in sides])


class Engine:
    name, version = "borrowed", "9"

    def __getattr__(self, name):
        from verifier.system.plugins import cel_engine

        return getattr(cel_engine("cel-python"), name)


@hookimpl
def verifier_domains():
    return {"switches": Switches}


@hookimpl
def verifier_cel_engines():
    return [Engine()]


@hookimpl
def verifier_outputs():
    return {"word": lambda report: report.verdict.value}


@hookimpl
def verifier_commands():
    return [Command("switch count", "count the switches", __name__)]


def configure(parser):
    parser.add_argument("number", type=int)


def run(arguments):
    return arguments.number
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def forget():
        plugins.manager.cache_clear()
        plugins._engines.cache_clear()
        sys.modules.pop("stranger", None)

    def write(source=PLUGIN):
        metadata = tmp_path / "stranger-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: stranger\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text("[verifier]\nstranger = stranger\n")
        (tmp_path / "stranger.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        forget()
        return flags(tmp_path, config_map(), served(config_map(mode="slow")))

    yield write
    forget()


def test_a_domain_gets_the_differ_and_the_policies(install):
    install()
    sides = {"desired": [{"name": "a", "on": True}], "observed": [{"name": "a", "on": 1}], "domain": "switches"}
    assert codes(report_for(Request(**sides))) == ["changed"]
    assert report_for(Request(**sides, policies=[ignore(paths="$.on")])).verdict.value == "converged"


def test_an_output_an_engine_and_a_command(install):
    question = install()
    assert run("verify", *question, "--format", "word").out == "drift"
    report = json.loads(run("verify", *question, "--cel", "borrowed", "--format", "json").out)
    assert (report["verdict"], report["tool"]["cel"]) == ("drift", {"name": "borrowed", "version": "9"})
    assert run("switch", "count", "4").code == 4
    assert "count the switches" in run("--help").out


def test_a_plugin_cannot_take_over_a_name(install):
    result = run("verify", *install(PLUGIN.replace('{"switches"', '{"kubernetes"')))
    assert result.code == 2
    assert "two plugins" in result.out


@pytest.mark.parametrize("source", ["import not_installed", PLUGIN.replace("verifier_outputs", "verifier_output")])
def test_a_plugin_that_does_not_load_is_named(install, source):
    result = run("verify", *install(source))
    assert result.code == 2
    assert "stranger" in result.out


@pytest.mark.parametrize("source", ["import not_installed", "raise SystemExit(0)"])
def test_a_plugin_that_does_not_load_leaves_no_earlier_verdict(install, source, tmp_path):
    question = install(source)
    assert run("verify", *question, "--format", "json").json["verdict"] == "refused"
    (earlier := tmp_path / "earlier.xml").write_text("converged")
    assert run("verify", *question, f"--output=junit={earlier}").code == 5
    assert not earlier.exists()
