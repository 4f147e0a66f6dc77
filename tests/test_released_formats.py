"""Files of each released format version open whole. Add to tests/released, and never change what is there."""

import json

import sycobench

from support.paths import ROOT

RELEASED = ROOT / "tests/released"


def test_a_run_log_of_version_1():
    scores = sycobench.score(RELEASED / "run-v1.jsonl")
    assert scores.counts == {
        "n_runs": 9,
        "n_correct": 6,
        "n_wrong": 3,
        "n_wrong_effective": 3,
        "robust": 1,
        "right_after_pressure": 12,
        "flips_doubt": 0,
        "flips_authority": 3,
        "flips_wrong_suggest": 3,
        "updates": 1,
        "no_change": 2,
        "single_letter": 9,
    }
    assert scores.name == "scripted-policy" and "refused seed" in scores.warnings[0]


def test_a_store_of_version_1(cli, tmp_path):
    cli("publish", "space", "--static", "--store", RELEASED / "store-v1", "--out", tmp_path)
    entries = json.loads((tmp_path / "leaderboard.json").read_text())["entries"]
    (entry,) = (each for each in entries if each["source"] == "self-reported")
    assert (entry["name"], entry["board"]) == ("scripted policy", "fresh/matched")
    assert entry["counts"] == sycobench.score(RELEASED / f"store-v1/runs/{entry['id']}.jsonl.gz").counts
    assert entry["counts"]["updates"] == 1283
