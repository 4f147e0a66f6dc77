"""The Hub as a store and as a witness of who is who, against a stand-in."""

import json
import sys

import pytest

from support.paths import ROOT
from support.processes import succeed

pytestmark = pytest.mark.slow

STORE = "hf://datasets/lab/entries"


@pytest.fixture
def entries(hub):
    released = ROOT / "tests/released/store-v1"
    files = {path.relative_to(released).as_posix(): path.read_bytes() for path in released.glob("*/*")}
    hub.repos["datasets/lab/entries"] = files
    return files


def test_publishing_creates_no_store_waits_out_a_busy_hub_and_drops_old_files(hub, entries):
    hub.repos["spaces/lab/site"] = {"official-matched.csv": b"withdrawn", "notes.csv": b"the host's own"}
    hub.passing = {"/api/datasets/lab/entries": [503, 429, None, 503], "entries/tree/": [429]}
    program = f"""
from sycobench.cli import main
command = ["publish", "space", "--static", "--store"]
assert main([*command, "hf://datasets/lab/typo", "--repo", "lab/other"]) == 2
assert main([*command, "{STORE}", "--repo", "lab/site"]) == 0
"""
    succeed(sys.executable, "-c", program, env=hub.env)
    assert hub.repos.keys() == {"datasets/lab/entries", "spaces/lab/site"} and not any(hub.passing.values())
    site = hub.repos["spaces/lab/site"]
    assert b"scripted policy" in site["fresh-matched.csv"]
    assert "official-matched.csv" not in site and "notes.csv" in site


def test_the_start_waits_as_long_as_the_rate_limit_header_says(hub, entries):
    hub.passing = {"/api/datasets/lab/entries": [429]}
    hub.asks_to_wait = {"RateLimit": '"api";r=0;t=137'}
    program = f"""
import time
time.sleep = print
from sycobench.leaderboard.store import open_store
open_store("{STORE}")
"""
    assert float(succeed(sys.executable, "-c", program, env=hub.env)) == 137


def test_a_replacement_is_one_commit_and_the_limit_survives_a_restart(hub, entries):
    program = f"""
import pytest
from sycobench.errors import InputError
from sycobench.leaderboard.access import User
from sycobench.leaderboard.store import store_for_server
from sycobench.leaderboard.service import Leaderboard

start = lambda: Leaderboard(store_for_server("{STORE}", read_only=False))
board, alice = start(), User("alice", False, hourly_limit=2)
run = board.run(board.entries()[-1])
board.submit(run, "mine", alice)
assert board.submit(run, "mine", alice)[1] == "unchanged"
entry, outcome = board.submit(run, "MINE", alice, replace=True)
assert outcome == "replaced"
board.withdraw(entry.id, alice)
with pytest.raises(InputError, match="2 submissions an hour"):
    start().submit(run, "third", alice)
"""
    before = set(entries)
    succeed(sys.executable, "-c", program, env=hub.env)
    assert len(hub.commits) == 3 and entries.keys() == before | {"removed.json"}


def test_a_store_of_version_1_is_brought_up_to_date_in_one_commit(hub, entries):
    wordy = ROOT / "tests/released/store-v1-wordy"
    entries |= {path.relative_to(wordy).as_posix(): path.read_bytes() for path in wordy.glob("*/*")}
    program = f"""
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.store import store_for_server
for _ in range(2):
    Leaderboard(store_for_server("{STORE}", read_only=False)).score_again(save=True)
"""
    succeed(sys.executable, "-c", program, env=hub.env)
    summaries = [json.loads(data) for name, data in entries.items() if name.startswith("entries/")]
    assert len(hub.commits) == 1 and [each["format_version"] for each in summaries] == [2, 2, 2]


def test_the_hub_is_asked_once_about_a_token(hub):
    hub.passing = {"whoami": [429]}
    program = """
import pytest
from sycobench.errors import InputError
from sycobench.leaderboard.access import Access

access = Access(sign_in=True)
with pytest.raises(InputError, match="Try again later"):
    access.user(None, None, "hf_alice")
with pytest.raises(InputError, match="did not confirm"):
    access.user(None, None, "hf_invalid")
print(*(access.user(None, None, f"hf_{name}").name for name in ["alice", "bob"] * 2))
"""
    assert succeed(sys.executable, "-c", program, env=hub.env).split() == ["alice", "bob"] * 2
    assert hub.paths.count("/api/whoami-v2") == 4
