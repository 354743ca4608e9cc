"""The HTML page, in a real Chromium."""

from playwright.sync_api import expect

from support.cli import run
from verifier.model.finding import Finding
from verifier.model.report import Advisory, Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.output.html import Page, render_html

MARKUP = '</script><!--<img src="x.png"><b id="injected">&amp;'
NOW = "2030-01-01T00:00:00Z"


def changed(desired, observed):
    return Finding(
        code="changed",
        verdict=Verdict.DRIFT,
        message="differs",
        next_step="Deploy.",
        path="$.a",
        desired=desired,
        observed=observed,
    )


def test_from_portfolio_to_a_field_and_its_link(opened, sample):
    page = opened(sample[1])
    for name in ("shop-prod", "Deployment/shop/web", "Link to this finding"):
        page.get_by_role("link", name=name, exact=True).first.click()
    page.reload()
    for text in ("web:1.4.2", "web:1.4.3-hotfix", "kubectl-set", "desired/web.yaml:17", "storefront-team"):
        expect(page.locator(".chosen")).to_contain_text(text)


def test_by_keyboard_alone(opened, sample):
    page = opened(sample[1])
    for words, title in (("shop-prod", "shop-prod"), ("DEBUG", "Deployment/shop/web")):
        page.keyboard.press("/")
        page.keyboard.type(words)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(title)
    page.keyboard.press("6")
    expect(page.locator("h1")).to_have_text("Audit")


def test_the_views_of_the_ledger_and_the_package(opened, sample):
    page = opened(sample[1])
    for name, text in (
        ("Package", "checkout-api"),
        ("Audit", "with no outcome"),
        ("Environment", "Slow gateway"),
        ("change-43", "security-key as security"),
    ):
        page.get_by_role("link", name=name, exact=True).first.click()
        expect(page.locator("main")).to_contain_text(text)


def test_the_theme_switches_and_outlasts_a_reload(opened, sample):
    page = opened(sample[1], color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 25)")
    page.get_by_role("button", name="Theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 248)")


def test_markup_stays_text_and_large_numbers_stay_exact(opened):
    resource = ResourceReport("", "ConfigMap", "", MARKUP, [changed(MARKUP, 2**53 + 1)])
    page = opened(render_html(Report(NOW, resources=[resource], environment=MARKUP)))
    for name in (MARKUP, f"ConfigMap/{MARKUP}"):
        page.get_by_role("link", name=name, exact=True).first.click()
    expect(page.locator("h1")).to_have_text(f"ConfigMap/{MARKUP}")
    expect(page.locator(".finding pre")).to_contain_text(["</script><!--<img", str(2**53 + 1)])
    assert page.locator("img, #injected").count() == 0


def test_a_large_report_is_paged_and_filtered(opened):
    resources = [ResourceReport("", "ConfigMap", "shop", f"item-{at}") for at in range(20_000)]
    resources[-1].findings.append(changed(1, 2))
    page = opened(render_html(Report(NOW, resources=resources)))
    page.keyboard.press("3")
    expect(page.locator("tbody tr")).to_have_count(50)
    page.get_by_label("Verdict").select_option("drift")
    expect(page.locator("tbody a")).to_have_text(["ConfigMap/shop/item-19999"])


def test_verdicts_need_no_javascript(opened, sample):
    page = opened(sample[1], java_script_enabled=False)
    assert page.inner_text("#verdict") == "drift"
    assert "nordic-test: unknown" in page.inner_text("main")


def test_an_empty_page_is_unknown():
    assert "<title>unknown" in Page().render()


def test_a_page_holds_nothing_of_other_tenants(sample):
    project = sample[0] / "verifier.yaml"
    shop, alpine = (
        run("verify", name, "--project", project, "--format", "html") for name in ("shop-prod", "alpine-prod")
    )
    assert (shop.code, alpine.code) == (1, 0)
    assert "change-42" in shop.out
    assert [word for word in ("alpine", "nordic") if word in shop.out] == []
    assert [word for word in ("shop-prod", "change-42", "nordic") if word in alpine.out] == []


def test_the_fleet_page_of_a_tenant(opened, sample):
    text = run("fleet", "--project", sample[0] / "verifier.yaml", "--tenant", "nordic", "--format", "html").out
    assert "worker-failed" not in text  # It would change the verdicts, and so the order of the rows.
    assert [word for word in ("shop-prod", "change-42", "alpine") if word in text] == []
    expect(opened(text).locator("tbody .name a")).to_have_text(["nordic-test", "nordic-prod"])


def test_a_stored_report_gets_its_history_from_a_project(sample, tmp_path):
    project, stored = sample[0] / "verifier.yaml", tmp_path / "report.json"
    run("verify", "shop-prod", "--project", project, "--output", f"json={stored}")
    assert "change-42" not in run("report", stored, "--format", "html").out
    assert "change-42" in run("report", stored, "--format", "html", "--project", project).out


def test_advisories_are_listed_as_text(opened):
    resource = ResourceReport("", "ConfigMap", "shop", "web")
    advisory = Advisory("shop/a@1.0.0#owner", Finding("check-failed", Verdict.DRIFT, MARKUP, "Add it."), resource.id)
    page = opened(render_html(Report(NOW, resources=[resource], advisories=[advisory])))
    expect(page.locator("main")).to_contain_text("1 advisory")
    for name in ("report", "ConfigMap/shop/web"):
        page.get_by_role("link", name=name, exact=True).first.click()
        for text in ("would be drift", advisory.check, MARKUP):
            expect(page.locator("main")).to_contain_text(text)
