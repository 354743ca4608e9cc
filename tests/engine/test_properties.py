"""What must hold for every input."""

import base64
import json
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.cli import run
from support.manifests import changed, manifests, numbered, templates
from support.objects import config_map, deployment, flags, manifest, policy, predicate, served, verify
from verifier import Verdict
from verifier.engine.evaluation import evaluate, rulebook_for
from verifier.engine.normalize import Filled, identical, normalize
from verifier.engine.shape import Shape
from verifier.plugin import ANY, Coverage, Question, Read
from verifier.run.request import Request
from verifier.run.run import Run, case_for

NOW = datetime(2030, 1, 31, tzinfo=UTC)
DIFFERENCES = {"changed", "removed", "added", "unknown-field"}
any_manifest = st.sampled_from(sorted(templates())).flatmap(manifests).map(lambda each: numbered(each, 1000))


@cache
def shape_of(api_version, kind):
    case = case_for(Request(desired=[manifest(kind, api_version=api_version)], observed=[]))
    (pair,) = case.domain.pair(case.declaration, case.observation, case.question).pairs
    rulebook = rulebook_for(case.domain, case.engine, case.observation, case.library.in_force([pair.id.group]))
    return Shape.root(pair.schema, rulebook.normalizing.matching(pair.id, {}), case.domain.spellings())


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, step))


def content(value):
    """The places that neither identify the object nor belong to the server."""
    for path, inner in places(value):
        in_metadata = path[:2] in (("metadata", "labels"), ("metadata", "annotations"))
        if in_metadata or not {"apiVersion", "kind", "metadata", "status", "stringData"} & set(path[:1]):
            yield path, inner


def as_observed(desired):
    stored = Run(Request()).domain.as_served(desired)
    return stored | {"metadata": stored["metadata"] | {"uid": "1", "resourceVersion": "1"}}


def accounted_for(desired, observed):
    (resource,) = verify(desired, observed, namespace="default").resources
    assert all("@" in excuse.rule and "#" in excuse.rule for excuse in resource.excused)
    found = [each for each in resource.findings if each.code in DIFFERENCES] + resource.excused
    return {(each.code, each.path, repr(each.observed)) for each in found}


def filled(value, shape):
    return json.loads(json.dumps(Filled(value, shape), default=dict))


@given(any_manifest, st.sampled_from([normalize, filled]))
def test_normalizing_twice_changes_nothing(value, form):
    shape = shape_of(value["apiVersion"], value["kind"])
    once = form(value, shape)
    assert identical(form(once, shape), once)


@given(any_manifest, st.data())
def test_a_changed_value_is_found_or_excused_by_a_named_rule(desired, data):
    desired["metadata"]["labels"] = {"team": "shop"}
    leaves = [(path, value) for path, value in content(desired) if isinstance(value, str | int)]
    path, old = data.draw(st.sampled_from(leaves))
    new = not old if isinstance(old, bool) else old + 7919 if isinstance(old, int) else "b3RoZXI="
    observed = as_observed(desired)
    assert accounted_for(desired, changed(observed, ("edit", path, new))) - accounted_for(desired, observed)


@given(any_manifest, st.data(), st.sampled_from(["b3RoZXI=", 7919, True, ["x"], {"inner": "x"}]))
def test_an_added_field_is_found_or_excused_by_a_named_rule(desired, data, new):
    path = data.draw(st.sampled_from([path for path, value in content(desired) if isinstance(value, dict)]))
    observed = as_observed(desired)
    added = changed(observed, ("add", (*path, "zzExtra"), new))
    assert accounted_for(desired, added) - accounted_for(desired, observed)


@cache
def converged_case():
    objects = [deployment(), config_map(), manifest("ServiceAccount", "runner")]
    lookup = predicate("size(related('LimitRange', 'shop')) == 0")
    question = Question(scope={"selector": "team=shop"})
    case = case_for(Request(question, objects, [served(each) for each in objects], True, [lookup]))
    assert evaluate(case, NOW).verdict is Verdict.CONVERGED
    return case


@given(st.data(), st.lists(st.booleans(), min_size=4, max_size=4), st.booleans())
def test_unreadable_evidence_never_gives_converged(data, widened, objects_kept):
    case = converged_case()
    needed = [entry.id for entry in case.observation.entries] + [("", "LimitRange", "shop", "limits")]
    lost = data.draw(st.sampled_from(needed))
    subject = [ANY if wide else part for part, wide in zip(lost, widened, strict=True)]
    subject[3] = ANY if ANY in subject[1:3] else subject[3]
    coverage = Coverage([Read(*subject, failure="forbidden")], otherwise="complete")
    entries = [entry for entry in case.observation.entries if objects_kept or entry.id != lost]
    observation = replace(case.observation, entries=entries, coverage=coverage)
    assert evaluate(replace(case, observation=observation), NOW).verdict is Verdict.UNKNOWN


def test_an_unreadable_namespace_is_a_gap_in_all_namespaces():
    coverage = Coverage([Read("", ANY, "shop", failure="forbidden")], otherwise="complete")
    assert coverage.gap(ANY, "LimitRange").code == "unreadable"
    assert coverage.gap(ANY, "LimitRange", "other") is None
    assert coverage.gap("apps", "Deployment") is None


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def kubectl_secret(password):
    secret = manifest("Secret", data={"password": encoded(password)})
    copies = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(secret), "example.com/dsn": password}
    return served(secret, annotations=copies)


PRYING = [
    "observed.data.password == 'x'",
    "int(desired.data.password) > 0",
    "observed.metadata.annotations.all(key, int(observed.metadata.annotations[key]) > 0)",
    "related('Secret', 'shop').all(each, {}[each.data.password])",
    "[observed, desired] == []",
]
passwords = st.text("bcdfghjkmnpqrstvwxz0123456789", min_size=12, max_size=24).map("Zq".__add__)


@pytest.mark.filterwarnings("ignore:The recursion limit")  # cel-python raises it
@pytest.mark.parametrize("engine", ["cel-expr-python", "cel-python"])
@settings(max_examples=15)
@given(passwords, passwords, st.sampled_from(PRYING), st.sampled_from(["sound", "raw", "broken", "swapped"]))
def test_no_secret_value_reaches_any_output(tmp_path_factory, engine, declared, live, expression, fault):
    folder = tmp_path_factory.mktemp("secrets")
    desired, observed = manifest("Secret", stringData={"password": declared}), kubectl_secret(live)
    sides = {
        "sound": (desired, observed),
        "raw": (manifest("Secret", data={"password": f"{declared}!"}), observed),
        "broken": (json.dumps(desired).replace(declared, f'{declared}" {declared}'), observed),
        "swapped": (observed, desired),
    }[fault]
    rules = [{"name": "pry", "reason": "To see", "when": "int(difference.observed) > 0"}]
    prying = [predicate(expression, detail="string(observed.data.password)"), policy("IgnorePolicy", "i", rules=rules)]
    (folder / "policy.yaml").write_text("\n---\n".join(map(json.dumps, prying)))
    question = [*flags(folder, *sides), "--policy", folder / "policy.yaml", "--cel", engine]
    for command in (["verify"], ["explain", "Secret/web"]):
        for format in ("text", "json"):
            result = run(*command, *question, "--format", format)
            assert result.code in ((1, 3) if fault == "sound" else (2,)), result
            for secret in (declared, live, encoded(declared), encoded(live)):
                assert secret not in result.out + result.err
