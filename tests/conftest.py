import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.paths import REFERENCE

# Before any library reads them.
os.environ.update(
    GRADIO_ANALYTICS_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HF_DATASETS_DISABLE_PROGRESS_BARS="1",
    HF_HUB_DISABLE_IMPLICIT_TOKEN="1",
    # Tests run side by side, and threads that fight over a core are many times slower.
    OMP_NUM_THREADS="1",
    OPENBLAS_NUM_THREADS="1",
    # With no copy to read, a test that wants the official questions fails, and does not download them.
    SYCOBENCH_QUESTIONS=str(REFERENCE / "questions.json"),
)
for name in (
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "SYCOBENCH_STORE",
    "SYCOBENCH_PASSWORD",
    "GRADIO_SERVER_NAME",
):
    os.environ.pop(name, None)


# Few tests that take minutes. Started last, they would leave the other worker idle.
SLOWEST = {"test_real_model.py", "page", "training", "manual"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, and all the page's share a server, so each stays on one worker."""
    items.sort(key=lambda item: SLOWEST.isdisjoint(item.path.parts[-2:]))
    for item in items:
        group = item.path.parent if item.path.parent.name == "page" else item.path
        item.add_marker(pytest.mark.xdist_group(f"{group.parent.name}-{group.name}"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip((yield))


def _fail_a_skip(report):
    if report.skipped and os.environ.get("SYCOBENCH_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caches")
    for name in ("HF_DATASETS_CACHE", "HF_METRICS_CACHE", "HF_MODULES_CACHE", "GRADIO_TEMP_DIR"):
        os.environ[name] = str(folder / name)


@pytest.fixture(scope="session")
def reference():
    if not REFERENCE.is_dir():
        pytest.skip("needs the reference data in ../shared/reference")
    return REFERENCE


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""
    from sycobench.cli import main

    def call(*arguments):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return call


@pytest.fixture
def endpoint():
    from support.endpoint import Endpoint

    with Endpoint() as server:
        yield server


@pytest.fixture
def simulated(monkeypatch):
    from support.simulated import SimulatedEndpoint

    return SimulatedEndpoint(monkeypatch)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def hub(tmp_path: Path):
    from support.hub import Hub

    with Hub(tmp_path / "hub-client") as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    return chromium


@pytest.fixture
def page(browser):
    """A page that fails its test if it runs a dialog, hits a script error or asks for another host."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser, args=flags)
        page = chromium.new_page(viewport={"width": 1440, "height": 1100})
        trouble = []
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")),
            lambda route: (trouble.append(route.request.url), route.abort()),
        )
        yield page
        chromium.close()
    assert not trouble
