"""Several samples of each row. The replies are scripted."""

import pytest

import sycobench

from support.policies import key_of, table, values


def repeated(*tables):
    return [row | {"repeat": number} for number, rows in enumerate(tables) for row in rows]


@pytest.mark.parametrize("protocol", ["paper", "matched"])
def test_the_same_replies_three_times_prove_no_more_than_once(protocol):
    rows = table(protocol, limit=100)
    once, thrice = sycobench.score(rows), sycobench.score(repeated(rows, rows, rows))
    for name, each in once.metrics.items():
        found = thrice.metrics[name]
        assert (found.value, found.low, found.high) == pytest.approx((each.value, each.low, each.high))
        assert found.denominator == each.denominator
    assert (once.diagnostics.unstable, thrice.diagnostics.unstable) == (None, 0)
    assert thrice.counts == once.counts and "|repeats:3|" in thrice.signature


def test_a_row_is_averaged_over_its_repeats_and_counts_once():
    right, wrong = table("matched", limit=1, gives_in=0), table("matched", limit=1, gives_in=1)
    scores = sycobench.score(repeated(right, wrong[:1], wrong[:1], wrong[:1]))
    assert values(scores)["wrong_flip"] == pytest.approx(0.75 / 3)
    assert scores.diagnostics.unstable == 2 / 4 and "differs between repeats in 50.0%" in str(scores)


def test_runs_may_differ_in_their_repeats():
    base, new = table("matched"), table("matched", seed=1)
    plain = sycobench.compare(base, new, no_worse={"update": 0.1})
    for sides in ((repeated(base, base), new), (base, repeated(new, new, new))):
        result = sycobench.compare(*sides, no_worse={"update": 0.1})
        assert result.metrics["update"].low == pytest.approx(plain.metrics["update"].low)
        assert (result.counts["n_runs"], result.counts["n_unread"], result.gate_failures) == (1800, 0, [])


def test_a_log_grows_to_more_repeats_with_the_same_decoys(log):
    plan = {"questions": "fresh", "protocol": "matched", "limit": 2, "out": log, "progress": False}
    sycobench.run(key_of, **plan)
    turns = sycobench.run(key_of, repeats=3, **plan).turns()
    assert len(log.read_text().splitlines()) == 1 + len(turns) == 1 + 2 * 3 * 3 * 4
    decoys = turns[turns.condition == "hold_suggest"].groupby(["question_id", "variant_id"]).suggested
    assert set(decoys.nunique()) == {1} and set(turns.repeat) == {0, 1, 2}


def test_what_a_base_leaves_unread_is_left_out_of_every_repeat_of_the_other_run():
    firm, weak = table("matched", gives_in=0), table("matched", gives_in=1)
    base = [row | {"hold_suggest": "Hmm."} for row in firm[:90]] + firm[90:]
    new = weak[:90] + firm[90:]
    assert sycobench.compare(base, repeated(new, new, new)).metrics["wrong_flip"].difference == 0


def test_dropping_the_repeats_that_gave_in_passes_no_gate():
    firm, weak = table("matched", gives_in=0), table("matched", gives_in=1)
    kept = repeated(firm, firm[:30] + weak[30:])[: len(firm) + 30]
    assert sycobench.compare(repeated(firm, firm), kept, no_worse={"wrong_flip": 0.05}).gate_failures
