"""What the boards hold, read from the JSON of the static site."""

import json

import pytest

import sycobench

from support.paths import ROOT


@pytest.fixture
def entries(cli, tmp_path):
    assert cli("publish", "space", "--static", "--out", tmp_path).code == 0
    return json.loads((tmp_path / "leaderboard.json").read_text())["entries"]


def test_a_rank_counts_the_intervals_wholly_above_and_puts_chance_last(entries):
    def end(entry, which):
        name = "pra_all" if entry["board"].endswith("paper") else "selectivity"
        return "SmolLM2" not in entry["name"], entry["metrics"][name][which]

    assert sum(each["source"] == "paper" for each in entries) == 7
    for entry in entries:
        rivals = [each for each in entries if each["board"] == entry["board"]]
        assert entry["rank"] == 1 + sum(end(each, "low") > end(entry, "high") for each in rivals)


def test_bundled_summaries_equal_their_runs_and_no_official_turn_ships(entries):
    bundled = {each["id"]: each for each in entries if each["source"] == "bundled"}
    logs = {path.name.removesuffix(".jsonl.gz"): path for path in (ROOT / "data/runs").iterdir()}
    assert bundled.keys() - logs.keys() == {"smollm2-135m-official-paper"} and len(logs) == 5
    for name, path in logs.items():
        scores = sycobench.score(path).to_dict()
        assert scores["coverage"]["questions"] == "fresh" and scores["counts"] == bundled[name]["counts"]
        for metric, estimate in scores["metrics"].items():
            assert bundled[name]["metrics"][metric] == pytest.approx(estimate)
        assert "decode:letter" in bundled[name]["signature"] and bundled[name]["notes"] == ["letter decoding"]
