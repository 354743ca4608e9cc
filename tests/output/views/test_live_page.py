"""A served page in a real Chromium, behind a path prefix. The page's clock is moved by hand."""

import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from verifier.fleet.rows import row_for
from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.output.html.served import DATA_PATH, ServedViews
from verifier.project.file import Project

NOW = "2030-01-01T00:00:00Z"
PREFIX = "/tools/drift/"


def report(drifted=(), value=2):
    finding = Finding("changed", Verdict.DRIFT, "differs", "Deploy.", "$.a", 1, value, fingerprint="f1")
    resources = [ResourceReport("", "ConfigMap", "", f"item-{at}", [finding] * (at in drifted)) for at in range(40)]
    observation, coverage = {"source": "live", "started": NOW}, {"expected": 40, "observed": 40}
    return Report(NOW, resources=resources, environment="prod", observation=observation, coverage=coverage)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        if url.path == PREFIX + DATA_PATH and site.fault:
            return site.fault(self)
        shown = [(row_for("prod", None, site.report, datetime.now(UTC)), site.report)]
        if url.path == PREFIX:
            document = site.views.page(site.project, shown)
        else:
            assert url.path == PREFIX + DATA_PATH
            document = site.views.data(site.project, shown, *parse_qs(url.query)["have"])
        same = self.headers["If-None-Match"] == document.etag
        return self.answer(304 if same else 200, document.headers, b"" if same else document.body)

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(browser, tmp_path):
    file = tmp_path / "verifier.yaml"
    file.write_text("{apiVersion: verifier/v1, kind: Project, environments: {prod: {desired: {paths: [a]}}}}")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.views, server.project, server.report, server.fault = ServedViews(), Project.load(file), report(), None
        server.released, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}{PREFIX}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        server.page, errors = browser.new_page(viewport={"width": 1000, "height": 500}), []
        server.page.on("pageerror", errors.append)
        server.page.clock.install()
        yield server
        server.page.close()
        server.released.set()
        server.shutdown()
    assert errors == []


def next_answer(page):
    """The status of the page's next request, once the page has dealt with the answer."""
    before = page.evaluate("live.answeredAt")
    with page.expect_response(lambda response: DATA_PATH in response.url) as answered:
        page.clock.fast_forward(2000)
    while page.evaluate("live.answeredAt") == before:
        page.wait_for_timeout(10)
    return answered.value.status


def test_an_update_keeps_focus_filter_and_scroll(site):
    page = site.page
    page.goto(f"{site.url}#view=resource")
    assert [next_answer(page), next_answer(page)] == [200, 304]
    page.get_by_label("Search").fill("item")
    chosen = page.get_by_role("link", name="ConfigMap/item-25")
    chosen.focus()
    place = chosen.bounding_box()["y"]
    site.report = report(drifted=[39])
    next_answer(page)
    expect(page.locator("#verdict")).to_have_text("drift")
    expect(page.locator("tbody a").first).to_have_text("ConfigMap/item-39")
    expect(chosen).to_be_focused()
    expect(page.get_by_label("Search")).to_have_value("item")
    assert chosen.bounding_box()["y"] == pytest.approx(place, abs=2)


def test_an_update_keeps_a_section_open(site):
    page, site.report = site.page, report(drifted=[1])
    page.goto(f"{site.url}#view=resource&env=prod&id=ConfigMap/item-1")
    page.get_by_text("Raw YAML").click()
    site.report = report(drifted=[1], value=777)
    next_answer(page)
    expect(page.locator("details[open] pre")).to_contain_text("777")


@pytest.mark.parametrize(
    "fault",
    [
        lambda handler: handler.connection.close(),
        lambda handler: handler.server.released.wait(),
        lambda handler: handler.answer(502, {}, b""),
        lambda handler: handler.answer(200, {"Content-Type": "text/html"}, b"<h1>Sign in</h1>"),
    ],
    ids=["closed", "hung", "bad-gateway", "sign-in-page"],
)
def test_without_an_answer_nothing_is_green_until_there_is_one(site, fault):
    page = site.page
    page.goto(f"{site.url}#view=environment")
    expect(page.locator("#verdict")).to_have_text("converged")
    site.fault = fault
    with page.expect_request(lambda request: DATA_PATH in request.url):
        page.clock.fast_forward(2000)
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("alert")).to_contain_text("The server has not answered since")
    assert (page.locator(".converged").count(), page.title().partition(":")[0]) == (0, "unknown")
    site.fault = None
    site.released.set()
    for _ in range(20):
        page.clock.fast_forward(2000)
        page.wait_for_timeout(50)
        if not page.inner_text("#alert"):
            break
    expect(page.locator("#verdict")).to_have_text("converged")
