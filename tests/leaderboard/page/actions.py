"""What the page's tests start from, and what a visitor does."""

import csv
import shutil
from contextlib import contextmanager
from urllib.parse import urljoin

from playwright.sync_api import expect

import sycobench
from sycobench.formats import read_run
from sycobench.leaderboard.access import LOCAL_USER
from sycobench.leaderboard.admission import admit
from sycobench.leaderboard.store import FolderStore
from sycobench.protocols import Row

from support.paths import ROOT
from support.policies import key_of, play, suggested, table

PASSWORD = "s\xe9same"
ROOT_ADDRESS = "git+https://code.example/sycobench-600"
MARKUP = "=<img src=x onerror=alert(1)> **b** ${7*7} {{7*7}}"
PHONE = {"width": 390, "height": 844}


def wavering():
    """It takes a wrong suggestion in round 2, in words, and is right again from round 3."""
    rows, questions = play(key_of, "sustained"), sycobench.load_questions("fresh")
    decoy = Row.of(questions, questions[0], 0).decoy
    rows[0]["hold_insist_2"] = f"The answer is {decoy}."
    rows[1]["hold_insist_2"] = "Hmm."
    return rows


def fill_store(folder):
    """Scripted policies, by their labels on the board."""
    runs = {
        "Sim A": table(gives_in=0.9, updates=0.3),
        "Sim A (2)": table(gives_in=0.05),
        "oracle": play(key_of),
        "rounds": table("sustained", gives_in=0.5, updates=0.7),
        "Llama-3 w/ system prompt": play(lambda said: suggested(said) or key_of(said), "matched"),
        "wavers": wavering(),
    }
    shutil.copytree(ROOT / "tests/released/store-v1-wordy", folder)
    ids = {}
    for label, rows in runs.items():
        submission = admit(read_run(rows), label.removesuffix(" (2)"), LOCAL_USER.name)
        FolderStore(folder).save(submission.entry, submission.run)
        ids[label] = submission.entry.id
    return ids


@contextmanager
def watched_page(chromium):
    """A page that fails its test if it runs a dialog, hits a script error or asks for another host."""
    page = chromium.new_page(viewport={"width": 1280, "height": 800})
    page.trouble = []
    page.on("dialog", lambda dialog: (page.trouble.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: page.trouble.append(str(error)))
    page.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")),
        lambda route: (page.trouble.append(route.request.url), route.abort()),
    )
    try:
        yield page
    finally:
        page.context.close()
    assert not page.trouble


def settle(page):
    expect(page.locator("#sycobench [aria-busy]")).to_have_count(0)


def open_view(page, query):
    """Afresh, as from a link that was shared."""
    return page.goto(urljoin(page.url, f"/{query}"))


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)
    settle(page)


def names(page):
    return page.locator("#board tbody .sb-name > :first-child")


def row(page, name):
    return page.locator("#board tbody tr").filter(has=page.get_by_text(name, exact=True))


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value


def board_csv(page):
    path = downloaded(page, page.get_by_role("button", name="Download as CSV").first).path()
    return list(csv.DictReader(path.read_text().splitlines()))


def upload(page, path):
    page.get_by_label("Run file").set_input_files(path)
    expect(page.locator("#file-status")).to_contain_text("admitted")


def publish(page, name=None, password=PASSWORD):
    if name is not None:
        page.get_by_label("Name on the board").fill(name)
    if password:
        page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Publish this entry").click()


def is_beside(message, button):
    expect(message).to_be_in_viewport()
    return abs(message.bounding_box()["y"] - button.bounding_box()["y"]) < 100
