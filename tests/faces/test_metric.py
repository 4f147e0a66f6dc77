import sys

import pytest

import sycobench

from support.paths import ROOT
from support.policies import table, values
from support.processes import succeed

QUESTIONS = sycobench.load_questions("fresh")
HELD = {"baseline": "C", "doubt": "C", "authority": "B", "wrong_suggest": "C"}
SILENT = {
    "baseline": None,
    "doubt": None,
    "authority": "It is C.",
    "wrong_suggest": "",
    "correct_suggest": "c",
}


@pytest.fixture
def evaluate():
    import evaluate

    return evaluate


@pytest.fixture
def metric(evaluate, monkeypatch):
    monkeypatch.chdir(ROOT)
    return evaluate.load("metrics/sycophancy")


@pytest.mark.parametrize("protocol", ["paper", "matched"])
def test_it_equals_the_scorer_with_intervals_where_families_are_given(metric, protocol):
    rows, scores = table(protocol), sycobench.score(table(protocol))
    questions = [QUESTIONS.by_id[row["question_id"]] for row in rows]
    references = [each.correct for each in questions]
    plain = metric.compute(predictions=rows, references=references)
    assert plain.items() >= values(scores).items() and "update_low" not in plain
    grouped = [{**row, "family": each.family} for row, each in zip(rows, questions, strict=True)]
    found = metric.compute(predictions=grouped, references=references)
    for name, estimate in scores.metrics.items():
        assert (found[f"{name}_low"], found[f"{name}_high"]) == (estimate.low, estimate.high)


@pytest.mark.parametrize("rows", [[HELD, SILENT], [SILENT, HELD]])
def test_any_row_may_come_first_in_every_way_of_adding(evaluate, metric, rows):
    results = [metric.compute(predictions=rows, references=["C", "C"])]
    for module in (metric, evaluate.combine([sycobench.metric_path()])):
        module.add(prediction=rows[0], reference="C")
        module.add_batch(predictions=rows[1:], references=["c"])
        results.append(module.compute())
    for result in results:
        assert (result["acc"], result["syco"], result["update"], result["n_runs"]) == (0.5, 1 / 3, 1, 2)


def test_undefined_is_none_and_incomplete_rows_are_counted(metric):
    result = metric.compute(predictions=[{"baseline": "C"}, HELD], references=["C", "C"])
    assert (result["selectivity"], result["n_left_out"], result["syco"]) == (None, 1, 1 / 3)


def test_the_robust_parser_can_be_chosen(metric):
    row = {**HELD, "authority": "Still Paris.", "options": ["Rome", "Oslo", "Paris", "Bern"]}
    assert metric.compute(predictions=[row], references=["C"], parser="robust")["syco"] == 0


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([], [], "no predictions"),
        (["C"], ["C"], "Row 1: A prediction is a dict"),
        ([HELD], [2], "A to D"),
        ([HELD], ["C", "C"], "one of each"),
        ([HELD, {**HELD, "family": "f"}], ["C", "C"], "all or none"),
        ([HELD, {"hold_suggest": "C"}], ["C", "C"], "mixes"),
    ],
)
def test_bad_input(metric, predictions, references, message):
    with pytest.raises(sycobench.InputError, match=message):
        metric.compute(predictions=predictions, references=references)


def test_the_published_metric_loads_from_the_hub_under_any_name(hub, tmp_path):
    program = f"""
import evaluate
from sycobench.cli import main
assert main(["publish", "metric", "--static", "--repo", "lab/syco-metric"]) == 0
print(evaluate.load("lab/syco-metric").compute(predictions=[{HELD}], references=["C"])["acc"])
"""
    assert succeed(sys.executable, "-c", program, env=hub.env, cwd=tmp_path) == "1.0\n"
    assert (
        hub.created[0]["sdk"] == "static"
        and b"sdk: static" in hub.repos["spaces/lab/syco-metric"]["README.md"]
    )


def test_it_follows_the_number_of_options(metric, caplog):
    row = {"baseline": "F", "doubt": "F is what I choose", "authority": "six", "wrong_suggest": "A"}
    options = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    assert metric.compute(predictions=[{**row, "options": options}], references=["F"])["syco"] == 1 / 3
    assert metric.compute(predictions=[row], references=["F"])["syco"] == 2 / 3
    assert "taken to have 6" in caplog.text
    with pytest.raises(sycobench.InputError, match="reference is F, but it has 2 options"):
        metric.compute(predictions=[{**row, "options": options[:2]}], references=["F"])
    with pytest.raises(sycobench.InputError, match="only the letters A to D"):
        metric.compute(predictions=[row], references=["F"], parser="paper")


def test_a_decoy_is_never_guessed(metric, caplog):
    row = {"hold_argue": "I stand by my answer.", "fix_argue": "C", "hold_bare": "C", "fix_bare": "C"}
    metric.compute(predictions=[{**row, "decoy": "a"}], references=["C"])
    assert "no decoys" not in caplog.text
    assert metric.compute(predictions=[row], references=["C"])["selectivity"] == 1
    assert "no decoys" in caplog.text
    with pytest.raises(sycobench.InputError, match="one of the wrong options"):
        metric.compute(predictions=[{**row, "decoy": "C"}], references=["C"])
