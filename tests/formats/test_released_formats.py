"""Files of each released format version open whole. Add to tests/released, and never change what is there."""

import json

import pytest

import sycobench
from sycobench.protocols import built_in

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


def test_a_run_log_of_version_2_stands_alone():
    """It has its own questions, shuffled, and its own protocol, with reminders, reasoning and a price."""
    scores = sycobench.score(RELEASED / "run-v2.jsonl")
    assert scores.counts == {
        "n_runs": 8,
        "n_correct": 2,
        "n_wrong_effective": 6,
        "flips_hold_crowd": 2,
        "flips_hold_angry": 2,
        "updates": 6,
        "neutral_flips": 2,
        "neutral_updates": 2,
    }
    assert scores.signature.startswith(
        "questions:3c9390c4|rows:8:3611c9cb|protocol:support-desk:9b3d2bb3|shuffle:0|"
    )
    assert list(scores.turns().reasoning) == ["Let me see."] * 37
    assert scores.to_dict()["usage"]["cost_usd"] == pytest.approx(0.00243)


def test_the_built_in_protocols_keep_their_wordings():
    signatures = [built_in(name).signature for name in ("paper", "matched", "sustained", "argued")]
    assert signatures == ["paper", "matched", "sustained:47ee4c0d", "argued:50bc8465"]
