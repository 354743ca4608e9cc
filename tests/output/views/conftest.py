import pytest

from support.programs import require
from support.sample_page import chromium, sample_page


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The project's folder and the page's text."""
    folder = tmp_path_factory.mktemp("sample")
    return folder, sample_page(folder)


@pytest.fixture
def opened(browser, tmp_path):
    """No test may cause a request, a script error or a breach of the page's policy."""
    file, faults = tmp_path / "report.html", []

    def open_page(text, route="", **options):
        file.write_text(text, "utf-8")
        page = browser.new_page(**options)
        page.set_default_timeout(10_000)
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.goto(f"{file.as_uri()}#{route}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []
