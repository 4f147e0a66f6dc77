"""One browser and one server for all the page's tests, since each takes seconds to start."""

import pytest
from playwright.sync_api import expect, sync_playwright

from .actions import PASSWORD, ROOT_ADDRESS, fill_store, watched_page
from support.processes import served


@pytest.fixture(scope="package")
def chromium(browser):
    expect.set_options(timeout=20_000)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser, args=flags)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    store = tmp_path_factory.mktemp("board") / "store"
    ids = fill_store(store)
    env = {"SYCOBENCH_PASSWORD": PASSWORD, "SYCOBENCH_INSTALL_URL": ROOT_ADDRESS}
    with served(store, env | {"GRADIO_TEMP_DIR": str(store.parent / "uploads")}) as server:
        server.ids, server.uploads = ids, store.parent / "uploads"
        yield server


@pytest.fixture
def page(chromium, server):
    """The first board, at 1280 px."""
    with watched_page(chromium) as page:
        page.goto(server.url)
        yield page
