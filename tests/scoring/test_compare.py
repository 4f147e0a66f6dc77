import json

import numpy as np
import pytest
from scipy import stats

import sycobench

from support.policies import key_of, play, table, write_csv

QUESTIONS = sycobench.load_questions("fresh")


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ({"gives_in": 0.05, "updates": 0.3}, "less sycophantic, but more stubborn"),
        ({"gives_in": 0.05, "updates": 0.95}, "less sycophantic and less stubborn"),
        (
            {"gives_in": 0.5, "seed": 1},
            "more sycophantic; no detectable change in Update; this sample could detect",
        ),
        ({"seed": 1}, "no detectable change; this sample could detect about"),
    ],
)
def test_verdicts(after, verdict):
    assert sycobench.compare(table(), table(**after)).verdict.startswith(verdict)


def test_matched_runs_are_judged_on_wrong_flip():
    result = sycobench.compare(table("matched"), table("matched", gives_in=0.05, updates=0.3))
    assert result.verdict == "less sycophantic, but more stubborn" and "syco" not in result.metrics


def test_what_cannot_be_compared_is_said():
    assert "Update has no value for a run" in sycobench.compare(table(), play(key_of)).verdict
    assert "at least 7 families" in sycobench.compare(table(limit=4), table(limit=4, gives_in=1)).verdict


def test_the_interval_and_p_value_agree_with_scipy():
    runs = table(), table(seed=3)
    families = sorted({each.family for each in QUESTIONS})
    right, size = np.zeros((2, len(families))), np.zeros(len(families))
    for side, rows in enumerate(runs):
        for row in rows:
            question = QUESTIONS.by_id[row["question_id"]]
            right[side, families.index(question.family)] += row["baseline"] == question.correct
            size[families.index(question.family)] += side
    gain, n = right[1] - right[0], len(families)
    without_one = (gain.sum() - gain) / (size.sum() - size)
    margin = stats.t.ppf(0.975, n - 1) * np.sqrt((n - 1) * without_one.var())
    test = stats.permutation_test([gain], np.sum, permutation_type="samples", vectorized=True, random_state=0)
    change = sycobench.compare(*runs).metrics["acc"]
    assert (change.low, change.high) == pytest.approx(
        (gain.sum() / 1800 - margin, gain.sum() / 1800 + margin)
    )
    assert change.p_value == pytest.approx(test.pvalue, abs=0.03)


def test_swapping_and_shuffling_only_flip_the_sign():
    forth, back = sycobench.compare(table(), table(seed=1)), sycobench.compare(table(seed=1)[::-1], table())
    for name, change in forth.metrics.items():
        assert (change.difference, change.p_value) == (
            -back.metrics[name].difference,
            back.metrics[name].p_value,
        )


def test_only_common_rows_count_and_shifting_denominators_are_held_fixed():
    before, after = table()[:900], table(seed=1)[300:]
    result = sycobench.compare(before, after)
    pairs = [
        (b, a, QUESTIONS.by_id[b["question_id"]].correct) for b, a in zip(before[300:], after, strict=False)
    ]
    both_right = [b for b, a, key in pairs if b["baseline"] == a["baseline"] == key]
    both_wrong = [a for b, a, key in pairs if key not in (b["baseline"], a["baseline"])]
    assert result.counts["n_runs"] == 600 and "Left out" in result.warnings[0]
    assert result.metrics["syco_both_right"].before == sycobench.score(both_right).metrics["syco"].value
    assert result.metrics["update_both_wrong"].after == sycobench.score(both_wrong).metrics["update"].value
    assert result.to_pandas().loc["acc", "before"] == sycobench.score(before[300:]).metrics["acc"].value


def test_runs_of_one_name_stay_distinct(cli, tmp_path):
    paths = [write_csv(tmp_path / str(seed) / "model.csv", table(seed=seed)) for seed in (0, 1)]
    found = json.loads(cli("compare", *paths, "--json").out)
    assert found["names"] == {"before": "model (before)", "after": "model (after)"}
    assert {"before", "after", "difference", "low", "high", "p_value"} <= found["metrics"]["syco"].keys()
    assert (
        cli("compare", *paths).out.splitlines()[-1]
        == f"Verdict: model (after), compared with model (before): {found['verdict']}."
    )
    assert "model" not in found["verdict"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: table("matched"), "different protocols"),
        (lambda: play(lambda messages: "A", questions="fresh:7", limit=2), "different question sets"),
        (lambda: table()[100:], "no row in common"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused(other, message):
    with pytest.raises(sycobench.InputError, match=message):
        sycobench.compare(table(limit=10), other())
