"""For the tests of the web page, which drive a real Chromium against a real server."""

from contextlib import ExitStack

import pytest

from tests.browser import CHROMIUM, DESKTOP, chromium


# Not for the session: Playwright's event loop would be in the way of other tests.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address in a browser that has never been there.

    A script error, a breach of the page's policy or a request to another host fails the test.
    """
    faults = []

    def watch(page):
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))

    def open_page(url, **settings):
        context = contexts.enter_context(browser.new_context(**{"viewport": DESKTOP} | settings))
        context.on("page", watch)
        page = context.new_page()
        page.goto(str(url))
        return page

    with ExitStack() as contexts:
        yield open_page
    assert not faults


@pytest.fixture
def page(visit, server_url):
    return visit(server_url)
