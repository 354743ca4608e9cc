"""A domain defines any subset of the optional members, as one written for release 0.1.0 may."""

import inspect

import pytest

from verifier import plugin, verify
from verifier.domain import capabilities
from verifier.domain.capabilities import SupportsFolders, implements
from verifier.system import plugins

PROTOCOLS = [each for name, each in vars(capabilities).items() if name.startswith("Supports")]
METHODS = {
    name: each for protocol in PROTOCOLS for name, each in vars(protocol).items() if name[0] != "_" and callable(each)
}
RELEASED = """
declare_paths(paths, question, tools); read_paths(paths, complete, question, tools); values(question, tools);
export_files(observation, question, tools); annotate(finding, pair, path); conceal(declaration, observation, tools);
propose(question, declaration, tools); least_access(question, declaration, related); labels(entry); spellings();
functions(lookup); managers(observed, path); schemas(definitions); translate(documents); identity(target);
reveal(entry); export(objects); dependants(entries); one_way(pair, back); as_test(pair, name, desired, observed);
as_served(value)
"""


class Lamps(plugin.Domain):
    """It uses only what release 0.1.0 had, and none of the optional members."""

    name = "lamps"
    needs_readiness = False

    def declare(self, documents, question, tools):
        return plugin.Declaration(entries(documents))

    def read_dump(self, documents, complete, tools):
        return plugin.Observation(entries(documents), plugin.Coverage(otherwise="complete"))

    def observe(self, question, declaration, related, tools):
        return plugin.Observation([], plugin.Coverage())

    def pair(self, declaration, observation, question):
        sides = zip(declaration.entries, observation.entries, strict=True)
        return plugin.Pairing([plugin.Pair(one.id, one, (other,), plugin.Schema()) for one, other in sides])


class PartlyCapableLamps(Lamps):
    """It has a part of each of several protocols."""

    target_noun = "house"

    def declare_paths(self, paths, question, tools):
        name, colour = paths[0].read_text().split()
        return plugin.Declaration(
            [plugin.Entry(plugin.ResourceId("", "Lamp", "", name), {"name": name, "colour": colour})]
        )

    def annotate(self, finding, pair, path):
        finding.next_step = "Change the bulb."

    def spellings(self):
        return {"any-case": str.lower}

    def identity(self, target):
        return {"house": target["house"]}


def entries(documents):
    return [plugin.Entry(plugin.ResourceId("", "Lamp", "", each.value["name"]), each.value, each) for each in documents]


def parameters(method):
    return list(inspect.signature(method).parameters)[1:]


def findings(monkeypatch, domain, desired):
    monkeypatch.setattr(plugins, "domains", lambda: {"lamps": domain})
    report = verify(domain="lamps", desired=desired, observed=[{"name": "hall", "colour": "blue"}])
    assert report.verdict is plugin.Verdict.DRIFT
    return report.resources[0].findings


def test_a_domain_has_seven_methods_of_its_own():
    methods = {name for name, each in vars(plugin.Domain).items() if inspect.isfunction(each) and name[0] != "_"}
    assert methods == {"declare", "read_dump", "observe", "pair", "settings", "check_target", "policy_folders"}


def test_a_domain_without_optional_members_verifies(monkeypatch):
    [finding] = findings(monkeypatch, Lamps, [{"name": "hall", "colour": "red"}])
    assert (finding.path, finding.desired, finding.observed) == ("$.colour", "red", "blue")


def test_the_members_that_a_domain_has_are_used(monkeypatch, tmp_path):
    (file := tmp_path / "lamps.txt").write_text("hall red")
    [finding] = findings(monkeypatch, PartlyCapableLamps, file)
    assert (finding.desired, finding.next_step) == ("red", "Change the bulb.")


def test_the_rest_of_a_protocol_has_its_defaults():
    domain = PartlyCapableLamps()
    assert (domain.identity({"house": "7"}), domain.target_noun) == ({"house": "7"}, "house")
    assert (domain.dependants([]), domain.workload_kinds) == ({}, ())
    with pytest.raises(plugin.InputError, match="the domain lamps cannot export"):
        domain.export([])
    proposal = domain.propose(plugin.Question(target={"house": "7"}), None, None)
    assert proposal == plugin.Proposal({"house": "7"}, {})
    assert implements(domain, SupportsFolders.declare_paths)
    assert not implements(domain, SupportsFolders.read_paths)


def test_a_domain_may_call_a_default_that_it_inherits():
    assert plugin.Domain.labels(PartlyCapableLamps(), None) == {}
    assert plugin.Domain.cite_target(PartlyCapableLamps(), {"uid": "7"}) == "7"


def test_the_released_methods_keep_their_signatures():
    signatures = {f"{name}({', '.join(parameters(method))})" for name, method in METHODS.items()}
    assert {each.strip() for each in RELEASED.split(";")} <= signatures


@pytest.mark.parametrize("name", ["kubernetes", "documents", "compose", "opentofu", "realms"])
def test_each_public_method_of_a_bundled_domain_is_one_that_the_core_calls(name):
    """No type checker would notice a misspelt name."""
    known = METHODS | dict(inspect.getmembers(plugin.Domain, inspect.isfunction))
    for method, own in inspect.getmembers(type(plugins.new_domain(name)), inspect.isfunction):
        if not method.startswith("_"):
            assert parameters(own) == parameters(known[method]), method
