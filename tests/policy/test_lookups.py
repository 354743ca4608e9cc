"""Which kinds a live run must read is found without compiling every expression."""

from support.objects import config_map, predicate
from verifier.policy.rulebook import Rulebook
from verifier.run.request import Request
from verifier.run.run import Run


def test_a_lookup_is_found_through_a_chain_of_variables():
    variables = {
        "found": "related('Service', 'edge')",
        "count": "size(variables.found)",
        "some": "variables['count'] > 0",
        "unread": "related('Secret', 'edge')",
    }
    run = Run(Request(desired=[config_map()], policies=[predicate("variables.some") | {"variables": variables}]))
    (entry,) = run.declaration.entries
    kinds = run.rulebook_about([entry]).related_kinds([(entry.id, {})])
    assert ("Service", "edge") in kinds
    assert ("Secret", "edge") not in kinds


def test_the_shipped_rules_look_up_what_all_their_expressions_do(monkeypatch):
    run = Run(Request())
    rulebook = run.rulebook_of([*run.library.in_force({"", "apps", "batch"}), *run.library.not_opted_into()])
    rules = [*rulebook.ignore_rules, *rulebook.normalization_rules]
    found = [set(rulebook.lookups(rule)) for rule in rules]
    monkeypatch.setattr(Rulebook, "_leading_to_lookups", lambda _, policy: list(policy.expressions()))
    assert any(found)
    assert found == [set(rulebook.lookups(rule)) for rule in rules]
