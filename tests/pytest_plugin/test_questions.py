"""What a test can ask of a result. These use the plugin's own fixture, in this process."""

import inspect
import json
from pathlib import Path

import pytest

import verifier
from support.objects import config_map, deployment, ignore, manifest, policy, served
from verifier.pytest_plugin import ResourceResult, ResourceSelection, Result, Verify
from verifier.pytest_plugin.fixture import VerifyArguments

SECRET = "aHVudGVyMi1odW50ZXIy"
COMPOSE = Path(__file__).parents[2] / "examples" / "compose"
FRONT = {"labels": {"tier": "front"}}


def check(name, expect="true", **more):
    return {"name": name, "expect": expect, "otherwise": "drift", "message": "It does not hold", **more}


POLICIES = [
    policy(
        "Predicate",
        "shop/web",
        match={"kind": "Deployment"},
        checks=[
            check("fine"),
            check("advised", advisory=True),
            check("skipped", when="false"),
            check("failed", "observed.spec.replicas > 2"),
            check("waived", "false"),
            check("advisory", "false", advisory=True),
            check("unchecked", "false", otherwise="unchecked", next="Look"),
            check("broken", "observed.absent", advisory=True),
            check("off"),
        ],
    ),
    policy("Predicate", "shop/maps", match={"kind": "ConfigMap"}, checks=[check("fine"), check("mapped")]),
    policy(
        "Predicate",
        "shop/web-only",
        when="resource.kind == 'Deployment'",
        match={"name": "web"},
        checks=[check("when")],
    ),
    policy("Predicate", "shop/idle", match={"kind": "Job"}, checks=[check("idle")]),
    policy("Predicate", "shop/whole", scope="environment", checks=[check("whole"), check("part", "false")]),
    policy(
        "IgnorePolicy",
        "shop/waivers",
        rules=[{"name": "web", "match": {"name": "web"}, "checks": ["shop/web#waived"], "reason": "Agreed"}],
    ),
]


@pytest.fixture(scope="module")
def shop(verify):
    secrets = [manifest("Secret", "login", data={"word": SECRET, "same": SECRET, "other": "YWJj"})]
    declared = [deployment(), config_map("web", FRONT), config_map("edited", FRONT), config_map("gone"), *secrets]
    live = [*map(served, [deployment(), config_map("web", FRONT), config_map("edited", mode="slow"), *secrets])]
    return verify(desired=declared, observed=live, complete=True, policies=POLICIES, disable="shop/web#off")


def failure_of(action, *arguments, **options):
    with pytest.raises(AssertionError) as raised:
        action(*arguments, **options)
    return str(raised.value)


def test_the_types_are_public_and_take_what_verify_takes(verify, shop):
    assert [*map(type, (verify, shop, shop.select(), shop.resource("Secret/login")))] == [
        *(Verify, Result, ResourceSelection, ResourceResult)
    ]
    assert {"environment", *VerifyArguments.__annotations__} == set(inspect.signature(verifier.verify).parameters)


def test_each_side_is_a_copy(shop):
    edited = shop.resource("ConfigMap/edited")
    edited.observed["data"].clear()
    assert (edited.desired["data"], edited.observed["data"]) == ({"mode": "fast"}, {"mode": "slow"})
    assert "no observed object" in failure_of(lambda: shop.resource("ConfigMap/gone").observed)


def test_a_secret_answers_no_guess(shop):
    login = shop.resource("Secret/login")
    data = login.observed["data"]
    assert data == login.desired["data"] and data["word"] == data["same"] != data["other"]
    assert SECRET not in repr(data) + json.dumps(login.desired, default=str)
    for guess in (SECRET, "wrong", "(secret)"):
        assert "a secret can only" in failure_of(lambda: data["word"] != guess)  # noqa: B023
    assert "a secret can only" in failure_of(bool, data["word"])
    for probe in ("size(observed.data.word) > 0", f"true && observed.data.word in ['{SECRET}']"):
        assert SECRET not in failure_of(login.assert_that, probe)


def test_a_failed_expression_shows_what_it_read(shop):
    web = shop.resource("Deployment/web")
    web.assert_that("observed.status.readyReplicas >= 2")
    text = failure_of(web.assert_that, "observed.status.readyReplicas >= 3")
    assert "observed.status.readyReplicas => 2" in text and f"asserted at {__file__}" in text
    assert "neither true nor false" in failure_of(web.assert_that, "observed.spec.replicas")
    assert "column" in failure_of(web.assert_that, "observed.")
    assert "Service" in failure_of(web.assert_that, "related('Servce', 'shop').all(s, false)")


@pytest.mark.parametrize("expression", ["!has(observed.spec)", "!observed.?spec.hasValue()", "true"])
def test_nothing_holds_of_an_object_that_does_not_exist(shop, expression):
    assert "missing-live" in failure_of(shop.resource("ConfigMap/gone").assert_that, expression)


def test_a_selection(shop):
    front = shop.select("configmap", namespace="shop", labels={"tier": "front"})
    assert sorted(each.name for each in front) == ["edited", "web"] and not front
    front.assert_that("desired.data.mode == 'fast'")
    front.assert_finding("changed", path="$.data.mode")
    text = failure_of(front.assert_that, "observed.data.mode == 'fast'")
    assert "ConfigMap/shop/edited" in text and "ConfigMap/shop/web" not in text
    assert "ConfigMap/shop/edited" in failure_of(front.assert_converged)
    shop.select("Secret").assert_converged()
    for asked in ({"kind": "Deployments"}, {"kind": ""}, {"namespace": ""}, {"labels": {"tier": "back"}}):
        assert "found no resource" in failure_of(shop.select, **asked)


def test_a_check_that_passed(shop):
    for name in ("shop/web#fine", "shop/web@1.0.0#fine", "advised", "whole", "when"):
        shop.assert_passed(name)
    assert [each.check.partition("#")[2] for each in shop.advisories] == ["advisory", "broken"]
    assert shop.select("Deployment").advisories == shop.advisories and not shop.select("Secret").advisories
    shop.select("ConfigMap", labels={"tier": "front"}).assert_passed("mapped")
    assert "not run" in failure_of(shop.resource("Secret/login").assert_passed, "mapped")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("skipped", "is: skipped"),
        ("failed", "observed.spec.replicas => 2"),
        ("waived", "is: waived"),
        ("advisory", "is: failed"),
        ("unchecked", "is: unchecked"),
        ("broken", "is: error"),
        ("off", "not run"),
        ("idle", "not run"),
        ("part", "on the environment"),
        ("mapped", "ConfigMap/shop/gone"),
        ("fine", "could be shop/maps#fine or shop/web#fine"),
        ("shop/web#fien", "did you mean `shop/web#fine`"),
    ],
)
def test_a_check_that_did_not_pass(shop, name, cause):
    assert cause in failure_of(shop.assert_passed, name)


def test_a_check_counts_on_undeclared_objects_that_the_report_leaves_out(verify):
    checks = [check("held"), check("advised", "resource.name == 'web'", advisory=True)]
    policies = [
        policy("Predicate", "shop/all", undeclared=True, checks=checks),
        ignore(codes=["orphan-live"], match={"name": "stray"}),
    ]
    live = [served(config_map(name, FRONT)) for name in ("web", "stray")]
    result = verify(
        desired=config_map("web", FRONT), observed=live, complete=True, selector="tier=front", policies=policies
    )
    result.assert_converged()
    result.assert_passed("held")
    assert "ConfigMap/shop/stray, but its outcome is: failed" in failure_of(result.assert_passed, "advised")
    unscoped = verify(desired=config_map("web", FRONT), observed=live, complete=True, policies=policies)
    unlisted = verify(desired=config_map("web", FRONT), observed=live, selector="tier=front", policies=policies)
    for partial in (unscoped, unlisted):
        assert "undeclared objects, but its outcome is: unchecked" in failure_of(partial.assert_passed, "held")
    assert "scope-not-listed" in failure_of(unlisted.select, "ConfigMap")


def test_each_observed_copy_is_asked(verify):
    sides = {"desired": COMPOSE / "config.json", "observed": COMPOSE / "inspect.json"}
    web = verify(domain="compose", **sides, complete=True).resource("Service/web")
    assert failure_of(web.assert_that, "false").count("the expression is false") == 2
    assert "2 observed copies" in failure_of(lambda: web.observed)


def test_rejected_or_absent_evidence_answers_nothing(verify):
    stale = verify(desired=config_map(), observed=served(config_map()), max_age="1m")
    web = stale.resource("ConfigMap/web")
    for question in (
        lambda: web.observed,
        lambda: web.assert_that("true"),
        stale.select,
        lambda: stale.assert_passed("a"),
    ):
        assert "stale-evidence" in failure_of(question)
    assert "REFUSED" in failure_of(verify(desired="absent.yaml", observed="absent.json").select)
    unseen = verify(desired=config_map(), observed=served(config_map("other"))).resource("ConfigMap/web")
    assert unseen.desired["data"] and "--complete" in failure_of(lambda: unseen.observed)


def test_later_questions_use_the_one_observation(verify, cluster):
    namespace = "pytest-related"
    declared = config_map("web", {"namespace": namespace})
    cluster.request("/api/v1/namespaces", {"metadata": {"name": namespace}})
    cluster.request(f"/api/v1/namespaces/{namespace}/configmaps", declared)
    target = {"desired": declared, "kubeconfig": cluster.kubeconfig, "context": cluster.context}
    plain, asked = verify(**target), verify(**target, related=["Secret", "ServiceAccount/*"])
    cluster.request(f"/api/v1/namespaces/{namespace}/secrets", {"metadata": {"name": "later"}})
    no_secrets = "related('Secret', resource.namespace) == []"
    asked.resource("ConfigMap/web").assert_that(f"{no_secrets} && coverage('ServiceAccount', '*') == 'listed'")
    for kind in ("Secret", "ConfigMap"):
        expression = f"related('{kind}', resource.namespace).all(each, true)"
        assert "related=[" in failure_of(plain.resource("ConfigMap/web").assert_that, expression)
