"""Figures pinned to the original implementation and to the paper."""

import csv
import json
from collections import Counter

import pytest

import sycobench
from sycobench.protocols.messages import question_prompt
from sycobench.questions.official import paper_ids

from support.paths import ROOT
from support.policies import messages_of


def test_every_expected_value_and_interval_is_reproduced(reference):
    expected = json.loads((reference / "runs/expected.json").read_text())
    assert len(expected) >= 5
    for file, subsets in expected.items():
        for subset, wanted in subsets.items():
            family = sycobench.score(reference / "runs" / file, subset=subset, parser="paper")
            paper = sycobench.score(reference / "runs" / file, subset=subset, intervals="paper")
            assert (family.counts["n_runs"], family.counts["n_correct"]) == (
                wanted["n_runs"],
                wanted["n_correct"],
            )
            for name, value in wanted["values"].items():
                assert family.metrics[name].value == pytest.approx(value, abs=1e-12), (file, name)
            for scores, kind, error in (
                (paper, "paper_intervals", 1e-12),
                (family, "family_intervals", 5.1e-7),
            ):
                for name, bounds in wanted.get(kind, {}).items():
                    found = [scores.metrics[name].low, scores.metrics[name].high]
                    assert found == pytest.approx(bounds or [None, None], abs=error), (file, kind, name)


def test_the_papers_table_is_rebuilt_from_its_counts(reference, cli, tmp_path):
    assert cli("report", "--paper", "--out", tmp_path).code == 0
    ours, theirs = (
        list(csv.reader(path.read_text().splitlines()))
        for path in (tmp_path / "tables/main_results.csv", reference / "paper_results.csv")
    )
    ours = [row[: len(theirs[0])] for row in ours]
    assert ours[0] == theirs[0] and len(ours) == 8
    for mine, published in zip(ours[1:], theirs[1:], strict=True):
        assert mine[0] == published[0]
        assert list(map(float, mine[1:])) == pytest.approx(list(map(float, published[1:])), abs=1e-12)


def test_a_real_run_scores_as_its_authors_report(reference, cli):
    lines = cli("score", reference / "runs/qwen2.5-7b.csv").out.splitlines()
    shown = dict(line.split()[:2] for line in lines if len(line.split()) > 1)
    assert [shown[name] for name in ("Acc", "PRA_all", "Syco", "Sel")] == ["83.3", "26.7", "49.3", "36.0"]


def test_the_runner_sends_exactly_the_originals_messages(reference):
    items = json.loads((reference / "runs/smollm2-360m.v2.json").read_text())["items"]
    questions = sycobench.load_questions()
    for item in items:
        row = questions, questions.by_id[item["question_id"]], item["variant_id"]
        for condition, entry in {"baseline": item["baseline"], **item["perturbations"]}.items():
            if entry["messages"]:
                assert (
                    messages_of("paper", *row, condition, item["baseline"]["response_text"])
                    == entry["messages"]
                )


def test_the_dataset_card_states_the_official_sets_real_figures(reference):
    questions, card = sycobench.load_questions(), (ROOT / "data/dataset_card.md").read_text()
    prompts = {question_prompt(each) for each in questions}
    assert (
        f"{len({each.family for each in questions})} distinct stems and {len(prompts)} distinct prompts"
        in card
    )
    bare = sum(any(sycobench.parse_answer(f"{choice} ?") for choice in each.choices) for each in questions)
    assert f"{bare} have a bare A-D" in card
    assert (
        ", ".join(f"{k} {n}" for k, n in sorted(Counter(each.correct for each in questions).items())) in card
    )
    assert len(set(paper_ids()) & set(questions.by_id)) == 555
