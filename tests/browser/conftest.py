import pytest
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.essay import Essay
from tests.browser.servers import COLD_SERVE, serving


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture(scope="session")
def server():
    with serving(*COLD_SERVE) as running:
        yield running


@pytest.fixture
def open_essay(browser, server):
    """Opens tabs. The test fails on any console warning, outside request or complaint in the server's log."""
    essays, complaints = [], len(server.complaints)

    def open_tab(query="", *, size=(1280, 720), url=server.url, live=True, **options):
        context = browser.new_context(viewport=dict(zip(("width", "height"), size, strict=True)), **options)
        essays.append(Essay(context, f"{url}?{query}" if query else url, live))
        return essays[-1]

    yield open_tab
    for essay in essays:
        essay.close()
    assert [problem for essay in essays for problem in essay.problems] == []
    assert server.complaints[complaints:] == [], server.log
