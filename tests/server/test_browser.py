import json

from support.monitors import reaches
from support.objects import config_map, served
from support.programs import require
from support.sample_page import chromium
from support.servers import Served, write_access
from verifier.model.report import full_name
from verifier.output.links import finding_link
from verifier.server.access import new_token


def test_a_link_opens_behind_a_password_and_the_page_follows_the_finding(folder, write_project):
    require("chromium")
    from playwright.sync_api import expect

    write_project("  eu/shop: {desired: {paths: [web.json]}, observed: {file: dump.json}, tenant: shop}\n")
    (folder / "dump.json").write_text(json.dumps(served(config_map(mode="first edit"))))
    token = new_token()
    with Served(access=write_access({token: ["shop"]})).running() as server, chromium() as browser:
        [resource] = reaches(server.monitor, "eu/shop", "drift").report.resources
        [row] = server.ask("/api/v1/environments/eu/shop", token=token).json["resources"]
        page = browser.new_context(http_credentials={"username": "any", "password": token}).new_page()
        page.goto(finding_link(server.url, "eu/shop", full_name(resource.id), row["findings"][0]["fingerprint"]))
        expect(page.locator("main")).to_contain_text("first edit")
        (folder / "dump.json").write_text(json.dumps(served(config_map(mode="second edit"))))
        expect(page.locator("main")).to_contain_text("second edit", timeout=30_000)
