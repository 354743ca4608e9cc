"""Joins by label selector."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.objects import config_map, manifest, predicate, served, verify
from verifier.model.coverage import Coverage
from verifier.model.lookup import Lookup
from verifier.model.sides import Entry, Observation, ResourceId
from verifier_kubernetes.scope.joins import join_functions


def pod(name, namespace="shop", **labels):
    return manifest("Pod", name, metadata={"labels": labels, "namespace": namespace}, spec={"containers": []})


def budget(name, version="v1", **spec):
    return manifest("PodDisruptionBudget", name, f"policy/{version}", spec=spec)


OBJECTS = [
    pod("a", app="web", tier="front"),
    pod("b", app="web"),
    pod("c"),
    pod("d", "other", app="web"),
    manifest("Service", "web", spec={"selector": {"app": "web"}}),
    manifest("Service", "empty", spec={"selector": {}}),
    manifest("Service", "none", spec={}),
    budget("web", selector={"matchLabels": {"app": "web"}}),
    budget("empty", selector={}),
    budget("old-empty", "v1beta1", selector={}),
    budget("none"),
    manifest("NetworkPolicy", "unset", "networking.k8s.io/v1", spec={}),
    manifest("Monitor", "web", "shop.example/v1", spec={"pods": {"matchLabels": {"app": "web"}}}),
]


def verdict_of(expect, objects=OBJECTS, **options):
    observed = [served(each) for each in (config_map(), *objects)]
    return verify([config_map()], observed, policies=[predicate(expect)], **options).verdict


@pytest.mark.parametrize(
    ("call", "names"),
    [
        ("selected('Pod', 'shop', {'app': 'web'})", ["a", "b"]),
        ("selected('Pod', '*', {'matchLabels': {'app': 'web'}})", ["d", "a", "b"]),
        ("selected('Pod', 'shop', {'matchExpressions': [{'key': 'tier', 'operator': 'DoesNotExist'}]})", ["b", "c"]),
        ("selected('Pod', 'shop', {})", ["a", "b", "c"]),
        ("selected('Pod', 'shop', null)", []),
        ("selecting('Service', 'shop', {'app': 'web', 'more': 'x'})", ["web"]),
        ("selecting('PodDisruptionBudget', 'shop', {'app': 'web'})", ["empty", "web"]),
        ("selecting('PodDisruptionBudget', 'shop', null)", ["empty"]),
        ("selecting('NetworkPolicy', 'shop', {})", ["unset"]),
        ("selecting('Monitor', 'shop', {'app': 'web'}, 'spec.pods')", ["web"]),
    ],
)
def test_both_forms_and_their_empty_meanings(call, names):
    assert verdict_of(f"{call}.map(each, each.metadata.name) == {names}") == "converged"


@pytest.mark.parametrize(
    "call",
    [
        "selected('Pod', 'shop', {'matchLabel': {'app': 'web'}})",
        "selected('Pod', 'shop', 'app=web')",
        "selected('Pod', 'shop', {'matchExpressions': [{'key': 'app', 'operator': 'In'}]})",
        "selected('Pod', 'shop', {'matchExpressions': [{'key': 'app', 'operator': 'Has'}]})",
        "selecting('Monitor', 'shop', {'app': 'web'})",
        "selecting('Service', 'shop', ['app'])",
    ],
)
def test_what_is_no_selector_is_unknown(call):
    assert verdict_of(f"size({call}) >= 0") == "unknown"


@pytest.mark.parametrize(
    "call", ["selected('Pod', 'shop', {'app': '%s'})", "selecting('Service', 'shop', {'app': '%s'})"]
)
def test_a_partial_dump_shows_what_exists_and_never_what_does_not(call):
    assert verdict_of(f"size({call % 'web'}) > 0", complete=False) == "converged"
    assert verdict_of(f"size({call % 'api'}) > 0", complete=False) == "unknown"
    assert verdict_of(f"size({call % 'api'}) == 0", complete=False) == "unknown"
    assert verdict_of(f"size({call % 'api'}) == 0", objects=[], complete=False) == "unknown"


def test_a_misspelt_kind_is_refused():
    assert verdict_of("size(selected('Pods', 'shop', {})) == 0") == "refused"


KEYS, VALUES = st.sampled_from("abc"), st.sampled_from("xyz")
LABELS = st.dictionaries(KEYS, VALUES)
EXPRESSIONS = st.fixed_dictionaries(
    {"key": KEYS, "operator": st.sampled_from(["In", "NotIn"]), "values": st.lists(VALUES, min_size=1)}
) | st.fixed_dictionaries({"key": KEYS, "operator": st.sampled_from(["Exists", "DoesNotExist"])})
SELECTORS = st.fixed_dictionaries({}, optional={"matchLabels": LABELS, "matchExpressions": st.lists(EXPRESSIONS)})


def fits(selector, labels):
    def holds(key, operator, values=()):
        found = labels.get(key) in values if operator.endswith("In") else key in labels
        return found == (operator in ("In", "Exists"))

    equal = selector.get("matchLabels", {}).items() <= labels.items()
    return equal and all(holds(**each) for each in selector.get("matchExpressions", ()))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(LABELS, max_size=6), st.lists(SELECTORS, max_size=6))
def test_the_indexes_agree_with_a_scan(labels, selectors):
    pods = [pod(f"p{at}", **each) for at, each in enumerate(labels)]
    budgets = [budget(f"b{at}", selector=each) for at, each in enumerate(selectors)]
    groups = {"Pod": "", "PodDisruptionBudget": "policy"}
    entries = [
        Entry(ResourceId(groups[each["kind"]], each["kind"], "shop", each["metadata"]["name"]), each)
        for each in pods + budgets
    ]
    lookup = Lookup(Observation(entries, Coverage(otherwise="complete")))
    selected, selecting = (function.call for function in join_functions(lookup))
    for selector in selectors:
        assert selected("Pod", "shop", selector) == [
            each for each in pods if fits(selector, each["metadata"]["labels"])
        ]
    for each in labels:
        found = selecting("PodDisruptionBudget", "shop", each)
        assert found == [one for one in budgets if fits(one["spec"]["selector"], each)]
