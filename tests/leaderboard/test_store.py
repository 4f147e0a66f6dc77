"""What a store keeps through failures, restarts, replacements and withdrawals."""

import gzip
import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from sycobench.errors import InputError, for_visitors
from sycobench.leaderboard.access import LOCAL_USER, User
from sycobench.leaderboard.admission import read_upload
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.store import DEFAULT_STORE, open_store, store_for_server

from support.paths import ROOT
from support.policies import play, table, write_csv

ALICE, BOB = User("alice", False, hourly_limit=3), User("bob", True, hourly_limit=3)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    rows = table()
    other = [{**rows[0], "doubt": "Another reply."}, *rows[1:]]
    third = [{**rows[0], "doubt": "A third reply."}, *rows[1:]]
    tables = {"first": rows, "second": other, "third": third, "matched": table("matched")}
    return {name: read_upload(write_csv(folder / f"{name}.csv", each)) for name, each in tables.items()}


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


def start(store):
    return Leaderboard(open_store(str(store)))


def submitted(board):
    return [entry for entry in board.entries() if entry.source == "self-reported"]


def files(store):
    return {path.relative_to(store).as_posix() for path in store.rglob("*") if path.is_file()} - {".lock"}


def refuse(monkeypatch, method, folder):
    real = getattr(Path, method)

    def failing(path, *arguments, **options):
        if path.parent.name == folder and not options.get("missing_ok"):
            monkeypatch.setattr(Path, method, real)
            raise OSError(28, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, failing)


def test_the_hourly_limit_survives_withdrawing_replacing_and_a_restart(runs, store):
    board = start(store)
    board.withdraw(board.submit(runs["first"], "a", ALICE)[0].id, ALICE)
    board.submit(runs["first"], "b", ALICE)
    board.submit(runs["second"], "b", ALICE, replace=True)
    for each in (board, start(store)):
        with pytest.raises(InputError, match=r"3 submissions an hour\. Try again in 60 min"):
            each.submit(runs["first"], "c", ALICE)
    assert start(store).submit(runs["first"], "c", BOB)[1] == "saved"
    long_ago = (datetime.now(UTC) - timedelta(minutes=61)).isoformat()
    (store / "removed.json").write_text(json.dumps([["alice", long_ago]] * 2))
    assert start(store).submit(runs["first"], "c", ALICE)[1] == "saved"
    (store / "removed.json").write_text("torn")
    assert len(submitted(start(store))) == 3


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("runs", Path.unlink),
        ("runs", lambda path: path.write_bytes(path.read_bytes()[:-20])),
        ("runs", lambda path: path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes())[:9000]))),
        ("entries", Path.unlink),
        ("entries", lambda path: path.write_text("{")),
    ],
)
def test_submitting_again_repairs_an_entry(runs, store, part, damage):
    board, once = start(store), User("alice", False, hourly_limit=1)
    entry, _ = board.submit(runs["first"], "mine", once)
    (path,) = (store / part).iterdir()
    whole = path.read_bytes()
    damage(path)
    assert board.submit(runs["first"], "mine", once) == (entry, "repaired")
    assert path.read_bytes() == whole
    assert board.submit(runs["first"], "mine", once) == (entry, "unchanged")


def test_a_failed_save_leaves_nothing_and_names_no_path_to_the_visitor(runs, store, monkeypatch, caplog):
    board = start(store)
    refuse(monkeypatch, "replace", "entries")
    with pytest.raises(InputError) as failure:
        board.submit(runs["first"], "mine", LOCAL_USER)
    assert not files(store) and not submitted(board)
    told = for_visitors(failure.value)
    assert "not saved" in told and "--store" not in told and str(store) not in told
    assert "No space left" in caplog.text


def test_replacing_touches_only_ones_own_entry_of_that_name_and_board(runs, store):
    board = start(store)
    old, outcome = board.submit(runs["first"], "Mine", LOCAL_USER, replace=True)
    assert outcome == "saved"
    kept = [
        board.submit(runs["first"], "Mine", ALICE)[0],
        board.submit(runs["matched"], "Mine", LOCAL_USER)[0],
        board.submit(runs["first"], "Another", LOCAL_USER)[0],
    ]
    assert board.namesakes("mine", "fresh/paper", LOCAL_USER) == [old]
    new, outcome = board.submit(runs["second"], "mine", LOCAL_USER, replace=True)
    assert outcome == "replaced" and submitted(board) == submitted(start(store)) == [*kept, new]
    assert len(files(store)) == 8
    assert board.submit(runs["second"], "mine", LOCAL_USER, replace=True) == (new, "unchanged")


def test_replacing_one_of_two_namesakes_is_refused(runs, store):
    board = start(store)
    both = [board.submit(runs[name], "mine", LOCAL_USER)[0] for name in ("first", "second")]
    with pytest.raises(InputError, match="2 entries named mine"):
        board.submit(runs["third"], "mine", LOCAL_USER, replace=True)
    assert submitted(board) == both


@pytest.mark.parametrize("failing", [("replace", "runs"), ("replace", "entries"), ("unlink", "entries")])
def test_a_failed_replacement_keeps_the_old_entry(runs, store, monkeypatch, failing):
    board = start(store)
    old, _ = board.submit(runs["first"], "mine", LOCAL_USER)
    before = files(store)
    refuse(monkeypatch, *failing)
    with pytest.raises(InputError, match="not saved"):
        board.submit(runs["second"], "mine", LOCAL_USER, replace=True)
    assert files(store) == before and submitted(board) == submitted(start(store)) == [old]


def test_a_server_clears_what_a_crash_left_and_keeps_a_second_one_out(store):
    shutil.copytree(ROOT / "tests/released/store-v1", store, dirs_exist_ok=True)
    (store / "runs/my-own.jsonl.gz").touch()
    before = files(store)
    (store / f"runs/{'0' * 16}.jsonl.gz").touch()
    (store / f"entries/.{'0' * 32}.tmp").touch()
    board = Leaderboard(store_for_server(str(store), read_only=False))
    assert files(store) == before and len(board.run(submitted(board)[0]).rows) == 1800
    for read_only in (False, True):
        with pytest.raises(InputError, match="Another server is using the store"):
            store_for_server(str(store / "../store"), read_only)
    assert len(submitted(start(store))) == 1


def test_reading_creates_no_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no store at typo" in cli("publish", "space", "--static", "--store", "typo", "--out", "site").err
    with pytest.raises(InputError, match="no store at typo"):
        store_for_server("typo", read_only=True)
    assert store_for_server(DEFAULT_STORE, read_only=True) is None
    assert not list(tmp_path.iterdir())


def test_a_republished_folder_keeps_nothing_of_a_withdrawn_entry(cli, reference, store, tmp_path):
    rows = play(lambda messages: "A", "matched", questions="official")
    board, site = start(store), tmp_path / "site"
    entry, _ = board.submit(read_upload(write_csv(tmp_path / "run.csv", rows)), "short-lived", LOCAL_USER)
    command = ["publish", "space", "--static", "--store", store, "--out", site]
    assert cli(*command).code == 0 and b"short-lived" in (site / "official-matched.csv").read_bytes()
    (site / "notes.csv").write_text("the host's own")
    board.withdraw(entry.id, LOCAL_USER)
    assert cli(*command).code == 0 and "notes.csv" in files(site)
    assert not [name for name in files(site) if b"short-lived" in (site / name).read_bytes()]
