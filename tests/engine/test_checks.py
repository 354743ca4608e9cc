"""Advisory checks, waivers, checks of the whole environment, and checks of undeclared objects."""

import pytest

from support.objects import codes, config_map, deployment, ignore, manifest, policy, predicate, served, verify
from verifier.formats.report import report_to_json
from verifier.formats.report_reader import report_from_json

WEB, OLD = config_map(), config_map("old-api")
WIDGET = manifest("Widget", api_version="shop.example/v1", spec={})
CHECK = "shop/predicate#check"


def judged(*policies, objects=(WEB,), more=(), **options):
    return verify(list(objects), [*map(served, [*objects, *more])], policies=list(policies), **options)


def advising(*names):
    return policy("PolicySet", "shop/choices", advisory=list(names))


def waiver(**more):
    return ignore(**{"match": {"name": "old-api"}, "checks": [CHECK]} | more)


def advised(report):
    return [(each.check, each.resource and each.resource.name, each.evaluated) for each in report.advisories]


@pytest.mark.parametrize("otherwise", ["drift", "pending", "unknown", "refused"])
def test_an_advisory_is_listed_and_changes_no_verdict(otherwise):
    report = judged(predicate("false", otherwise, advisory=True))
    assert report.verdict == "converged"
    assert advised(report) == [("shop/predicate@1.0.0#check", "web", True)]
    assert report.advisories[0].finding.verdict == otherwise
    assert report_from_json(report_to_json(report)) == report


@pytest.mark.parametrize("name", ["shop/predicate", CHECK])
def test_the_selection_makes_a_check_advisory_and_the_digest_shows_it(name):
    enforced, report = judged(predicate("false")), judged(predicate("false"), advising(name))
    assert (enforced.verdict, report.verdict, len(report.advisories)) == ("drift", "converged", 1)
    assert report.policies["selection"] == {"advisory": [name]}
    assert report.policies["digest"] != enforced.policies["digest"]


@pytest.mark.parametrize("name", ["shop/predicat", "shop/predicate#chek", "shop/predicate#", "shop/ignore"])
def test_a_wrong_name_under_advisory_is_refused(name):
    assert codes(judged(predicate("false"), ignore(paths=["$.a"]), advising(name))) == ["invalid-policy"]


@pytest.mark.parametrize("broken", [{}, {"when": "observed.nothing"}])
def test_an_advisory_that_cannot_be_evaluated_says_so(broken):
    report = judged(predicate("observed.nothing", advisory=True) | broken)
    assert report.verdict == "converged"
    assert [each.evaluated for each in report.advisories] == [False]


@pytest.mark.parametrize("expect", ["true", "false"])
def test_an_advisory_predicate_does_not_explain_readiness(expect):
    ready = predicate(expect, "pending") | {"readiness": True}
    assert codes(judged(ready, advising("shop/predicate"), objects=[WIDGET])) == ["readiness-unknown"]
    written = predicate(expect, "pending", advisory=True) | {"readiness": True}
    assert codes(judged(written, objects=[WIDGET])) == ["readiness-unknown"]


@pytest.mark.parametrize(("expect", "found"), [("true", []), ("false", ["readiness-unknown"])])
def test_an_unready_object_is_not_green_when_one_readiness_check_is_made_advisory(expect, found):
    ready = predicate(expect, "pending") | {"readiness": True}
    ready["checks"].append(ready["checks"][0] | {"name": "other", "expect": "true"})
    assert codes(judged(ready, advising(CHECK), objects=[WIDGET])) == found


def test_an_unready_deployment_is_not_green_under_advisory_shipped_readiness():
    live = served(deployment())
    live["status"] |= {"readyReplicas": 0, "availableReplicas": 0}
    [finding] = verify([deployment()], [live]).all_findings()
    [cited] = finding.cited("check")
    name = cited["policy"].partition("@")[0]
    for switch in (name, f"{name}#{cited['name']}"):
        report = verify([deployment()], [live], policies=[advising(switch)])
        assert (codes(report), len(report.advisories)) == (["readiness-unknown"], 1)


def test_a_waiver_covers_the_named_resource_and_is_cited():
    report = judged(predicate("false"), waiver(owner="shop", expires="2030-01-31"), objects=[WEB, OLD])
    assert {each.name: each.verdict for each in report.resources} == {"web": "drift", "old-api": "converged"}
    [excuse] = report.resource("ConfigMap/old-api").excused
    assert (excuse.rule, excuse.check) == ("shop/ignore@1.0.0#rule", "shop/predicate@1.0.0#check")
    assert (excuse.reason, excuse.owner, excuse.expires) == ("Agreed", "shop", "2030-01-31")
    assert report.policies["unused"] == []
    assert report_from_json(report_to_json(report)) == report


def test_a_waived_advisory_is_no_advisory():
    report = judged(predicate("false", advisory=True), waiver(), objects=[WEB, OLD])
    assert [name for _, name, _ in advised(report)] == ["web"]


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (predicate("false", "unknown"), "unknown"),
        (predicate("false", "refused"), "refused"),
        (predicate("observed.nothing"), "unknown"),
        (predicate("true"), "converged"),
    ],
)
def test_a_waiver_covers_nothing_else_and_is_then_unused(check, verdict):
    report = judged(check, waiver(), objects=[OLD])
    assert (report.verdict, report.policies["unused"]) == (verdict, ["shop/ignore@1.0.0#rule"])


def test_a_waiver_excuses_no_difference():
    report = verify([OLD], [served(config_map("old-api", mode="slow"))], policies=[predicate("false"), waiver()])
    assert codes(report) == ["changed"]


def test_an_expired_waiver_is_named():
    [finding] = judged(predicate("false"), waiver(expires="2030-01-30"), objects=[OLD]).all_findings()
    assert finding.verdict == "drift"
    assert finding.message.endswith("shop/ignore@1.0.0#rule would waive it, but expired on 2030-01-30")


@pytest.mark.parametrize(("when", "verdict"), [("true", "converged"), ("false", "drift"), ("observed.no", "unknown")])
def test_a_waiver_with_a_condition(when, verdict):
    assert judged(predicate("false"), waiver(when=when), objects=[OLD]).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (waiver(checks=["shop/predicate#chek"]), "did you mean `check`"),
        (waiver(checks=["shop/predicat#check"]), "did you mean `shop/predicate`"),
        (waiver(checks=["shop/predicate"]), "does not name a check"),
        (waiver(checks=["shop/predicate@1.0.0#check"]), "does not name a check"),
        (waiver(checks=["shop/ignore#rule"]), "has no check"),
        (waiver(checks=[]), "must not be empty"),
        (waiver(checks=None), "is empty"),
        (waiver(paths=["$.data"]), "excuses no difference"),
        (waiver(when="difference.sealed"), "sees no `difference`"),
        (ignore(checks=[CHECK]), "names no resources"),
    ],
)
def test_a_faulty_waiver_is_refused(rule, cause):
    [finding] = judged(predicate("false"), rule).all_findings()
    assert (finding.verdict, cause in finding.message) == ("refused", True)


def test_a_waiver_for_other_environments_may_name_their_checks():
    assert judged(waiver() | {"environments": ["prod"]}).verdict == "converged"


GUARDED = "related('Namespace', '').all(n, size(related('NetworkPolicy', n.metadata.name)) > 0)"
NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}
DENY = manifest("NetworkPolicy", api_version="networking.k8s.io/v1", spec={"podSelector": {}})


def of_environment(expect=GUARDED, **check):
    return predicate(expect, **check) | {"scope": "environment"}


def test_an_environment_check_runs_once():
    report = judged(of_environment(), objects=[WEB, OLD], more=[NAMESPACE])
    assert ([each.code for each in report.findings], report.verdict) == (["check-failed"], "drift")
    assert report.counts["converged"] == 2
    assert report_from_json(report_to_json(report)) == report
    passed = judged(of_environment(), more=[NAMESPACE, DENY])
    assert (passed.verdict, [each.outcome for each in passed.checks]) == ("converged", ["passed"])
    assert passed.policies["unapplied"] == []


@pytest.mark.parametrize("more", [[], [NAMESPACE], [NAMESPACE, DENY]])
def test_a_partial_dump_cannot_pass_it(more):
    assert judged(of_environment(), more=more, complete=False).verdict == "unknown"


def test_an_environment_check_can_be_advisory_or_waived():
    assert advised(judged(of_environment("false", advisory=True))) == [("shop/predicate@1.0.0#check", None, True)]
    waived = judged(of_environment("false"), ignore(checks=[CHECK]))
    assert (waived.verdict, [each.code for each in waived.excused]) == ("converged", ["check-failed"])
    assert judged(of_environment("false"), waiver()).verdict == "refused"


@pytest.mark.parametrize(
    "faulty", [of_environment("has(observed.data)"), of_environment() | {"match": {"kind": "Pod"}}]
)
def test_an_environment_check_has_no_resource(faulty):
    assert codes(judged(faulty)) == ["invalid-policy"]


STRAY = config_map("old-api", {"labels": {"app": "web"}}, mode="slow")
ORPHANS = policy("IgnorePolicy", "shop/orphans", rules=[{"name": "all", "codes": ["orphan-live"], "reason": "Known"}])


def with_stray(expect, *policies, undeclared=True, selector="app=web", **check):
    asking = predicate(expect, **check) | {"undeclared": undeclared}
    return judged(asking, ORPHANS, *policies, more=[STRAY], selector=selector)


def test_a_predicate_runs_on_an_excused_orphan_only_if_it_asks():
    fast = "observed.data.mode == 'fast'"
    assert with_stray(fast, undeclared=False).verdict == "converged"
    assert with_stray(fast).resource("ConfigMap/old-api").verdict == "drift"
    assert [each.name for each in with_stray("true").resources] == ["web"]
    assert [name for _, name, _ in advised(with_stray(fast, advisory=True))] == ["old-api"]
    assert [each.code for each in with_stray(fast, waiver()).excused] == ["orphan-live", "check-failed"]


def test_reading_the_absent_side_of_an_undeclared_object_is_unknown():
    assert codes(with_stray("desired.data.mode == 'fast'")) == ["expression-failed"]


def test_without_a_scope_the_report_says_that_undeclared_objects_went_unchecked():
    assert [each["check"] for each in with_stray("true", selector=None).coverage["unchecked"]] == [
        "shop/predicate@1.0.0"
    ]
