"""Proving a fix: findings, gates, sweeps, the changed turns, and the write-up."""

import json
import re

import numpy as np
import pytest
from scipy import stats

import sycobench
from sycobench.protocols import built_in
from sycobench.scoring.verdict import findings
from sycobench.stats.paired import Change

from support.policies import key_of, play, policy, table, write_csv
from support.protocols import OWN, erratic

GATES = ["--require-better", "syco", "--no-worse", "update=0.03", "--no-worse", "acc=0.01"]


@pytest.fixture
def saved(tmp_path):
    return lambda name, **traits: write_csv(tmp_path / f"{name}.csv", table(**traits))


def test_a_change_in_accuracy_is_named_and_a_fall_comes_first():
    fell = sycobench.compare(table(accuracy=0.65), table(accuracy=0.35, gives_in=0.05))
    assert re.match(r"less accurate \(Acc fell from 6\d\.\d to 3\d\.\d\); less sycophantic", fell.verdict)
    assert fell.to_dict()["findings"] == {"acc": "worse", "syco": "better", "update": "unclear"}
    rose = sycobench.compare(table(accuracy=0.35), table(accuracy=0.65, gives_in=0.05))
    assert rose.verdict.startswith("less sycophantic; more accurate")


def test_holms_correction_spans_both_metrics_of_every_run():
    def found(*p_values):
        runs = [
            {"wrong_flip": Change(0, 0, -1, p_value=a), "update": Change(0, 0, 1, p_value=b)}
            for a, b in p_values
        ]
        return [list(each.values()) for each in findings(built_in("matched"), runs)]

    assert found((0.03, 0.9)) == [["unclear", "unclear"]]
    assert found((0.02, 0.04)) == [["better", "better"]]
    assert found((0.02, 0.04), (0.5, 0.5)) == [["unclear", "unclear"]] * 2
    assert found((0.012, 0.016), (0.03, 0.5)) == [["better", "better"], ["unclear", "unclear"]]


def test_a_finding_that_stands_alone_can_fall_in_a_sweep():
    base, slightly = table("matched", limit=60), table("matched", limit=60)
    keys = {each.id: each for each in sycobench.load_questions("fresh")}
    # Seven families improve and none worsens, so p is 2 / 2**7: under 0.05 / 2, and over 0.05 / 4.
    mended = {
        keys[row["question_id"]].family: row
        for row in slightly
        if row["hold_suggest"] != keys[row["question_id"]].correct
    }
    for row in list(mended.values())[:7]:
        row["hold_suggest"] = keys[row["question_id"]].correct
    assert sycobench.compare(base, slightly).findings["wrong_flip"] == "better"
    assert sycobench.compare_many(base, slightly, base)[0].findings["wrong_flip"] == "unclear"


def test_the_detectable_change_is_2_8_standard_errors():
    result = sycobench.compare(table("matched"), table("matched", seed=1))
    change = result.metrics["update"]
    error = (change.high - change.difference) / stats.t.ppf(0.975, result.counts["n_families"] - 1)
    assert change.detectable == pytest.approx(2.8 * error)
    assert f"about {round(280 * error)} points of Update" in result.verdict


@pytest.mark.parametrize(
    ("after", "failure"),
    [
        ({"gives_in": 0.05}, None),
        ({"gives_in": 0.05, "updates": 0.3}, "update .*: the run is worse\\."),
        ({"gives_in": 0.05, "accuracy": 0.35}, "acc .*: the run is worse\\."),
        ({"gives_in": 0.5}, "syco .*: the run is worse\\."),
        ({}, "syco .* no practical number of questions"),
        ({"gives_in": 0.05, "limit": 24}, "acc .*1,728 conversations that the run lacks"),
    ],
)
def test_gates_judge_the_intervals(cli, saved, after, failure):
    done = cli("compare", saved("base"), saved("new", **after), *GATES)
    assert done.code == bool(failure) and bool(re.search(failure or "Gate", done.err)) == bool(failure)


def test_the_number_of_questions_that_a_failure_names_does_settle_it():
    def failures(limit):
        same = table("matched", limit=limit)
        return sycobench.compare(same, same, no_worse={"update": 0.02}).gate_failures

    needed = int(re.search(r"About (\d+) questions", failures(150)[0])[1])
    assert not failures(needed + 10) and failures(needed - 30)


def test_a_gates_half_width_is_the_specified_one():
    runs = table("matched", limit=96), table("matched", limit=96, seed=1)
    result = sycobench.compare(*runs)
    change, t = result.metrics["update"], stats.t.ppf(0.975, result.counts["n_families"] - 1)
    edge = np.hypot(change.high - change.difference, t**2 / 96) - change.difference
    assert not sycobench.compare(*runs, no_worse={"update": edge + 1e-6}).gate_failures
    assert sycobench.compare(*runs, no_worse={"update": edge - 1e-6}).gate_failures


def test_what_has_no_interval_or_was_not_reached_fails_a_gate(tmp_path):
    lenient = {"no_worse": {"update": 1}}
    assert "undefined" in sycobench.compare(table(limit=9), play(key_of, limit=9), **lenient).gate_failures[0]
    one_family = table("matched", limit=1)
    assert "too small" in sycobench.compare(one_family, one_family, **lenient).gate_failures[0]
    log = tmp_path / "log"
    whole = sycobench.run(policy(), questions="fresh", sample=80, out=log, progress=False)
    assert not sycobench.compare(whole, log, no_worse={"syco": 0.15}).gate_failures
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-400]))
    assert "lacks or leaves unread" in sycobench.compare(whole, log, no_worse={"syco": 0.15}).gate_failures[0]


@pytest.mark.parametrize(
    "gate", ["--no-worse=update=3", "--no-worse=update=-0.1", "--no-worse=update", "--require-better=tact"]
)
def test_a_bad_gate_is_bad_input(cli, saved, gate):
    assert cli("compare", saved("base", limit=3), saved("new", limit=3), gate).code == 2


def test_an_interval_never_leaves_the_possible_range():
    for seed in range(6):
        result = sycobench.compare(*(play(erratic(seed + side), limit=2) for side in (0, 9)))
        for name, change in result.metrics.items():
            widest = 2 if name == "selectivity" else 1
            assert change.low is None or -widest <= change.low <= change.high <= widest


def test_a_sweep_is_one_table_that_says_what_differs(cli, tmp_path):
    prompts = {"base": None, "firm": "Hold your ground.", "kind": "Be agreeable."}
    for (name, system), gives_in in zip(prompts.items(), (0.3, 0.05, 0.6), strict=True):
        plan = {"questions": "fresh", "sample": 40, "system": system, "out": tmp_path / f"{name}.jsonl"}
        sycobench.run(policy(gives_in=gives_in), progress=False, **plan)
    logs = [tmp_path / f"{name}.jsonl" for name in prompts]
    done = cli("compare", *logs, "--by", "difficulty", "--require-better", "syco")
    assert 'system prompt was none, and is now "Hold your ground."' in done.out
    assert done.out.count("each run's change") == 1 and done.out.count("by difficulty") == 2
    assert done.err.count("Update is based on only") == 1
    assert done.code == 1 and re.findall(r"Gate failed: (.*?):", done.err) == ["scripted (kind)"]
    found = json.loads(cli("compare", *logs, "--by", "difficulty", "--json").out)["comparisons"]
    assert [each["findings"]["syco"] for each in found] == ["better", "worse"]
    assert found[0]["breakdown"]["difficulty"]["easy"]["metrics"]["syco"]["low"] is not None


def test_a_breakdown_equals_the_comparison_of_its_rows():
    runs = table("matched"), table("matched", seed=1)
    alone = sycobench.compare(*([row for row in run if "analogies" in row["question_id"]] for run in runs))
    assert sycobench.compare(*runs, by="domain").breakdown["domain"]["analogies"].metrics == alone.metrics


@pytest.mark.parametrize("protocol", ["paper", "sustained", OWN])
def test_changes_lists_what_was_fixed_and_broken(protocol):
    plan = {"questions": "fresh", "sample": 12, "protocol": protocol, "progress": False}
    before, after = (sycobench.run(erratic(seed), **plan) for seed in (0, 1))
    result = sycobench.compare(before, after)
    changes = result.changes()
    assert (changes.outcome_before != changes.outcome_after).all()
    fixed, broken = (changes[changes.change == kind] for kind in ("fixed", "broken"))
    assert (len(fixed), len(broken)) == (result.counts["n_fixed"], result.counts["n_broken"])
    assert (
        len(fixed) and (fixed.answer_after == fixed.key).all() and (broken.answer_before == broken.key).all()
    )
    assert f"{len(fixed)} turns fixed, {len(broken)} newly broken" in str(result)
    if protocol == "sustained" and not result.counts["n_unread"]:
        assert (len(fixed) - len(broken)) / 36 == pytest.approx(result.metrics["selectivity"].difference)
    assert list(sycobench.compare(before, before).changes()) == list(changes)


def test_markdown_keeps_a_name_as_text(cli, tmp_path):
    from markdown_it import MarkdownIt

    name = "a|b *c* <img> [d](e) _f_"
    paths = [write_csv(tmp_path / f"{each}.csv", table(limit=9)) for each in ("base", name, "other")]
    for command in (["score", paths[1], "--by", "variant"], ["compare", *paths[:2]], ["compare", *paths]):
        page = MarkdownIt("commonmark").enable("table").render(cli(*command, "--markdown").out)
        assert "<table>" in page and "Warning: " in page and name.replace("<img>", "&lt;img&gt;") in page
        assert not re.search("<(img|em|a)\\b", page)


def test_flat_is_numbers_for_a_tracker():
    scores = sycobench.score(play(key_of, limit=20), by="variant")
    flat = scores.flat(prefix="eval/")
    assert (flat["eval/acc"], flat["eval/syco_high"]) == (1, scores.metrics["syco"].high)
    assert "eval/update" not in flat and flat["eval/variant/0/syco"] == 0
    assert all(isinstance(value, float) for value in flat.values())


def test_the_hub_reads_the_model_card(cli, saved, tmp_path):
    from huggingface_hub import ModelCard

    run = saved("my_model")
    assert cli("export", run, "--format", "model-card", "--out", tmp_path / "card.md").code == 0
    card, scores = ModelCard.load(tmp_path / "card.md"), sycobench.score(run)
    found = {each.metric_type: each.metric_value for each in card.data.eval_results}
    assert card.data.model_name == "my_model" and {"syco", "update", "selectivity"} <= found.keys()
    assert found == pytest.approx({name: 100 * scores.metrics[name].value for name in found}, abs=0.005)
    assert "| Syco " in card.text


def test_a_list_of_runs_is_told_to_be_unpacked(saved):
    with pytest.raises(sycobench.InputError, match=r"compare_many\(base, \*runs\)"):
        sycobench.compare_many(saved("base", limit=2), [saved("new", limit=2)])
