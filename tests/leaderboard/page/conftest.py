"""One browser and one server for all the page's tests, since each takes seconds to start."""

import pytest
from playwright.sync_api import expect, sync_playwright

from .actions import PASSWORD, ROOT_ADDRESS, fill_store, open_view, watched_page
from support.processes import served


@pytest.fixture(scope="package")
def chromium(browser):
    expect.set_options(timeout=30_000)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser, args=flags)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    store = tmp_path_factory.mktemp("board") / "store"
    ids = fill_store(store)
    with served(store, {"SYCOBENCH_PASSWORD": PASSWORD, "SYCOBENCH_INSTALL_URL": ROOT_ADDRESS}) as server:
        server.ids = ids
        yield server


@pytest.fixture(scope="package")
def open_page(chromium, server):
    with watched_page(chromium) as page:
        page.goto(server.url)
        expect(page.locator("#board table")).to_be_visible()
        yield page


@pytest.fixture
def page(open_page):
    """The first board, at 1280 px."""
    open_page.set_viewport_size({"width": 1280, "height": 800})
    open_view(open_page, "")
    yield open_page
    trouble, open_page.trouble[:] = list(open_page.trouble), []
    assert not trouble
