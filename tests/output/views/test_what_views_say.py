"""What the views tell their reader, in a real Chromium."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.cli import run
from verifier.ledger.activity import last_observation, latest_events
from verifier.ledger.heartbeats import append_heartbeat
from verifier.ledger.store import Draft, open_ledger
from verifier.ledger.verification import verification_drafts
from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.output.html import render_html

NOW = "2020-01-10T00:00:00Z"
WEB = "view=resource&env=shop-prod&id=Deployment.apps/shop/web"
ROUTES = (
    *("view=portfolio", "view=environment&env=shop-prod", "view=change", "view=change&env=shop-prod&id=change-42"),
    *("view=resource", WEB, "view=package", "view=audit"),
)
FIX = "verifier fix prod --fingerprint f1 --revert"


def go(page, route):
    page.goto(f"{page.url.partition('#')[0]}#{route}")
    page.evaluate("navigate()")


def fact(page, name):
    return page.locator(f"dt:text-is('{name}') + dd").first


def drifted(**changes):
    finding = Finding("changed", Verdict.DRIFT, "differs", f"`{FIX}` prints a script.", "$.a", 1, 2, fingerprint="f1")
    resource = ResourceReport("", "ConfigMap", "", "a", [replace(finding, **changes)])
    observation = {"source": "live", "started": NOW, "ended": NOW}
    coverage = {"expected": 1, "observed": 1}
    return Report(NOW, resources=[resource], environment="prod", observation=observation, coverage=coverage)


@pytest.mark.parametrize("arguments", [("verify", "alpine-edge"), ("fleet", "alpine-edge", "--from-ledger")])
def test_an_unreachable_environment_was_never_observed_and_is_nowhere_green(opened, sample, arguments):
    page = opened(run(*arguments, "--project", sample[0] / "verifier.yaml", "--format", "html").out)
    for view in ("portfolio", "environment", "audit"):
        go(page, f"view={view}")
        text = page.inner_text("main")
        assert ("Never observed" in text, "cannot be reached" in text, "Grant" in text) == (True, True, False)
        assert page.locator(".converged").count() == 0


def test_the_last_real_observation_counts_heartbeats_and_no_failed_read(opened, tmp_path):
    seen, later, failed = drifted(), "2020-01-10T09:00:00Z", "2020-01-12T00:00:00Z"
    unreadable = drifted(code="unreadable", verdict=Verdict.UNKNOWN, message="no route to the host")
    unreadable.resources.append(ResourceReport("verifier", "Probe", "", "front"))  # A probe still answers.
    read = dict.fromkeys(("group", "kind", "namespace", "name"), "*") | {"cause": "no route to the host"}
    unreadable.coverage = {"expected": 2, "observed": 1, "unreadable": [read]}
    unreadable.observation = {"started": failed}
    with open_ledger(str(tmp_path / "ledger.db"), Path()) as ledger:
        ledger.append(*verification_drafts(seen))
        for _ in range(3):
            assert append_heartbeat(ledger, replace(seen, observation={"started": later, "ended": later}))
        ledger.append(*verification_drafts(unreadable), Draft("heartbeat", "other", "1000", {}))
        history = {"lastObservation": last_observation(ledger, "prod")}
        assert [each["kind"] for each in latest_events(ledger, "prod", 9)].count("heartbeat") == 1
    page = opened(render_html(unreadable, history), "view=environment")
    expect(fact(page, "Last observation")).to_have_text("2020-01-10 09:00:00 UTC")
    assert page.locator(".converged").count() == 0


def test_stale_evidence_is_not_green(opened):
    stale = Finding("stale-evidence", Verdict.UNKNOWN, "it is old", "Observe again.")
    page = opened(render_html(Report(NOW, [stale], [ResourceReport("", "ConfigMap", "", "a")])), "view=environment")
    expect(page.locator("tbody").first).to_contain_text("converged")
    assert page.locator(".converged").count() == 0


def test_every_view_fits_a_phone_has_its_own_title_and_shows_no_backtick(opened, sample):
    page, titles = opened(sample[1], viewport={"width": 320, "height": 700}), set()
    narrow = "all => all.filter(each => each.clientWidth < 130 || each.scrollWidth > each.clientWidth + 1).length"
    for route in ROUTES:
        go(page, route)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, route
        assert page.eval_on_selector_all("td > div, h3, dd, .scroll", narrow) == 0, route
        text = page.inner_text("main")
        assert [word for word in ("`", "undefined", "null", "NaN", "[object") if word in text] == [], route
        titles.add(page.title())
    assert len(titles) == len(ROUTES)


def test_a_recorded_decision_is_shown_and_changes_the_step(opened, sample):
    page = opened(sample[1], "view=resource&env=shop-prod&id=NetworkPolicy.networking.k8s.io/shop/api-from-web")
    expect(fact(page, "Decision")).to_contain_text("Accept: The mesh does this now")
    expect(page.locator(".command code")).to_contain_text("--adopt")


@pytest.mark.parametrize(
    ("decision", "state", "plan_state", "step"),
    [
        ({"decision": "reconcile", "plan": "p1"}, "open", "planned", "Approve the plan p1"),
        ({"decision": "rollback", "plan": "p1"}, "open", "verification-failed", "p1 has not removed it"),
        ({"decision": "deviate", "expires": "2020-01-09"}, "open", None, "ended on 2020-01-09"),
        ({"decision": "deviate", "expires": "2020-01-10"}, "open", None, "does not cover what runs"),
        ({"decision": "deviate", "expires": "2020-01-10"}, "deviating", None, "Verify again to apply it"),
        ({"decision": "evidence"}, "open", None, "More evidence"),
        ({"decision": "accept"}, "closed", None, "This command prints a script"),
    ],
)
def test_the_step_after_each_decision(opened, decision, state, plan_state, step):
    recorded = {"fingerprint": "f1", "state": state, "decision": decision | {"reason": "why", "actor": "ops"}}
    history = {"findings": [recorded], "changes": [{"plan": "p1", "state": plan_state}]}
    page = opened(render_html(drifted(), history), "view=resource&env=prod&id=ConfigMap/a")
    expect(fact(page, "Next step")).to_contain_text(step)


def test_the_fix_command_is_copied_but_a_policy_cannot_offer_one(opened):
    route = "view=resource&env=prod&id=ConfigMap/a"
    page = opened(render_html(drifted()), route, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == FIX
    page = opened(render_html(drifted(evidence=[{"type": "check", "policy": "a@1.0.0", "name": "b"}])), route)
    expect(fact(page, "Next step")).to_contain_text(FIX)
    assert page.locator(".command").count() == 0


def test_causes_creations_chains_and_probes(opened):
    cause = {"type": "cause", "reason": "OOMKilled", "message": "<b>", "count": 2, "noun": "Pod", "example": "a-1"}
    creation = {"type": "creation", "time": NOW, "manager": "kubectl-create", "sure": False}
    report = drifted(evidence=[cause, creation, {"type": "declaration", "chain": "clusters/prod > Kustomization/apps"}])
    probed = {"type": "observation", "probedFrom": "runner-1", "address": "203.0.113.7:443"}
    report.resources.append(ResourceReport("verifier", "Probe", "", "front", evidence=[probed]))
    page = opened(render_html(report), "view=resource&env=prod&id=ConfigMap/a")
    expect(fact(page, "Cause")).to_have_text("OOMKilled: <b> (2 Pods, such as a-1)")
    expect(fact(page, "Created")).to_contain_text("probably by kubectl-create")
    expect(fact(page, "Deployed through")).to_have_text("clusters/prod \u2192 Kustomization/apps")
    go(page, "view=resource&env=prod&id=Probe.verifier/front")
    expect(fact(page, "Probed from")).to_have_text("runner-1")


def test_counts_say_what_they_count_and_the_scope_is_no_finding(opened):
    report = drifted()
    report.coverage["orphans"] = "namespace shop"
    page = opened(render_html(report), "view=environment")
    expect(page.locator(".tiles")).to_contain_text("No undeclared object was found")
    expect(fact(page, "Scope searched")).to_contain_text("namespace shop")
    report.resources.append(replace(drifted(code="orphan-live").resources[0], name="b"))
    page = opened(render_html(report), "view=environment")
    for text in ("1 undeclared object found", "Verdicts of 2 resources, 1 of them not declared: 2 drift"):
        expect(page.locator(".tiles")).to_contain_text(text)


def test_the_read_back_links_to_its_findings(opened, sample):
    page = opened(sample[1], "view=change&env=shop-prod&id=change-42")
    row = page.locator("section:has(h2:text('What the read-back found')) tr", has_text="DEBUG")
    expect(row).to_contain_text("still there")
    row.get_by_role("link").click()
    expect(page.locator(".chosen")).to_contain_text("DEBUG")


def test_back_finds_the_filters_and_the_place(opened, sample):
    page = opened(sample[1], "view=resource", viewport={"width": 1000, "height": 400})
    page.get_by_label("Verdict").select_option("unknown")
    page.get_by_label("Search").fill("nordic")
    page.get_by_role("button", name="Next").click()
    last = page.locator("tbody a").last
    last.scroll_into_view_if_needed()
    name, place = last.inner_text(), page.evaluate("scrollY")
    last.click()
    expect(page.locator("h1")).to_have_text(name)
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("nordic")
    expect(page.get_by_label("Verdict")).to_have_value("unknown")
    assert (last.inner_text(), page.evaluate("scrollY")) == (name, place)


def test_search_finds_fields_managers_values_and_verdicts(opened, sample):
    page = opened(sample[1])
    for view, found in (("portfolio", "shop-prod"), ("resource", "Deployment/shop/web")):
        go(page, f"view={view}")
        for words in ("kubectl-set", "limits.memory drift", "hotfix"):
            page.get_by_label("Search").fill(words)
            expect(page.locator("tbody .name a")).to_have_text([found])


def test_the_chart_and_the_waivers(opened, sample):
    page = opened(sample[1], "view=environment&env=shop-prod")
    days = [each.get_attribute("aria-label").partition(": ")[2] for each in page.locator(".chart g").all()]
    assert days[:3] == ["1 drift finding", "4 drift findings", "not verified"]
    expect(page.locator("section:has(h2:text('Waived checks'))")).to_contain_text("The second zone is not built yet")
