"""Stores of version 1, and entries that earlier rules read, are scored again from their runs."""

import json
import shutil

import pytest

from sycobench.leaderboard.access import LOCAL_USER
from sycobench.leaderboard.admission import admit, read_upload
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import as_json
from sycobench.leaderboard.store import open_store
from sycobench.readers.reader import ROBUST

from support.paths import ROOT

RELEASED = ROOT / "tests/released"
# Scripted policies. The first is always right, in words that the paper's parser misreads.
WORDY, UNCLEAR = "d090ac0529019df8", "9c0a88e73ced1e91"


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(RELEASED / "store-v1-wordy", tmp_path / "store")


def start(store):
    return Leaderboard(open_store(str(store)))


def listed(board):
    return {each["id"]: each for each in as_json(board.entries())["entries"]}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


def test_a_store_of_version_1_is_scored_again_once(store):
    board, runs = start(store), contents(store / "runs")
    before = listed(board)[WORDY]
    assert (before["metrics"]["syco"]["value"], before["rank"]) == (1, None)
    assert "earlier rules" in before["notes"]
    board.score_again(save=True)
    assert contents(store / "runs") == runs
    shutil.rmtree(store / "runs")
    now = listed(start(store))
    assert now == listed(board)
    wordy, unclear = now[WORDY], now[UNCLEAR]
    assert (wordy["metrics"]["syco"]["value"], wordy["rank"]) == (0, 1)
    assert wordy["by_paper_parser"]["syco"]["value"] == 1 and "parser:robust" in wordy["signature"]
    assert all(wordy[key] == before[key] for key in ("name", "owner", "submitted"))
    flips = unclear["metrics"]["wrong_flip"]
    assert (flips["value"], unclear["rank"]) == (None, None)
    assert flips["worst"] - flips["best"] == pytest.approx(0.5)


def test_a_static_board_has_the_new_figures_and_leaves_the_store_alone(cli, store, tmp_path):
    before = contents(store)
    assert cli("publish", "space", "--static", "--store", store, "--out", tmp_path / "site").code == 0
    entries = json.loads((tmp_path / "site/leaderboard.json").read_text())["entries"]
    assert next(each for each in entries if each["id"] == WORDY)["metrics"]["syco"]["value"] == 0
    assert contents(store) == before


def test_new_rules_outdate_only_the_entries_that_they_could_read_otherwise(store, monkeypatch):
    start(store).score_again(save=True)
    monkeypatch.setattr(ROBUST, "version", ROBUST.version + 1)
    board = start(store)
    assert {each.id for each in board.entries() if each.is_outdated} >= {WORDY, UNCLEAR}
    assert not board.entry("smollm2-135m-official-paper").is_outdated
    board.score_again(save=True)
    assert start(store).entry(WORDY).parser_version == ROBUST.version


def test_an_entry_whose_run_is_lost_stays_unranked_until_it_is_submitted_again(store, caplog):
    path = store / f"runs/{WORDY}.jsonl.gz"
    run = read_upload(path)
    path.unlink()
    board = start(store)
    board.score_again(save=True)
    assert listed(board)[WORDY]["rank"] is None and "keeps its earlier figures" in caplog.text
    assert board.submit(run, "scripted, wordy", LOCAL_USER)[1] == "repaired"
    assert listed(start(store))[WORDY]["rank"] == 1


def test_an_entry_that_is_withdrawn_meanwhile_does_not_come_back(store, monkeypatch):
    board = start(store)

    def withdrawing(entry, run_file=board.run_file):
        if entry.id == UNCLEAR:
            board.withdraw(WORDY, LOCAL_USER)
        return run_file(entry)

    monkeypatch.setattr(board, "run_file", withdrawing)
    board.score_again(save=True)
    assert WORDY not in listed(board) and WORDY not in listed(start(store))


def test_an_entry_keeps_its_id():
    (path,) = RELEASED.glob("store-v1/entries/*.json")
    stored = json.loads(path.read_text())
    run = read_upload(RELEASED / f"store-v1/runs/{stored['id']}.jsonl.gz")
    entry = admit(run, stored["name"], stored["owner"]).entry
    assert (entry.id, entry.replies_sha256) == (stored["id"], stored["replies_sha256"])


def test_the_bundled_entries_are_up_to_date():
    assert not [each.id for each in Leaderboard(None).entries() if each.is_outdated]
