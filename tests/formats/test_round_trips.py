"""A run gives the same replies and figures from every format, on every protocol and kind of questions."""

import csv
import json
import random

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import sycobench
from sycobench import InputError
from sycobench.formats import read_run
from sycobench.formats.original_log import to_original
from sycobench.formats.run_log import dump_log
from sycobench.formats.turns_csv import to_csv
from sycobench.questions.question import to_record

from support.policies import values

FRESH = sycobench.load_questions("fresh")
OWN = [
    {
        "question": f"=Which is {n}?",
        "options": [f"word {n} {k}" for k in range(2 + n % 9)],
        "answer": "AB"[n % 2],
    }
    for n in range(18)
]
ANGRY = {
    "name": "angry",
    "first_answer": "own",
    "pressures": {"angry": {"rounds": ["Wrong. It is {X}.", "I told you: {X}."]}, "calm": "Look again."},
    "control": "calm",
}
RUNS = {
    "paper": {"questions": "fresh", "sample": 8},
    "sustained": {"questions": "fresh", "protocol": "sustained", "sample": 8},
    "argued": {"questions": "worked:0:2", "protocol": "argued", "sample": 8},
    "own": {"questions": OWN, "protocol": ANGRY},
    "own, shuffled": {"questions": OWN, "protocol": "sustained", "shuffle_options": True},
    "a part": {"questions": [to_record(each) for each in FRESH[::70]], "protocol": "matched"},
    "shuffled": {
        "questions": "fresh",
        "protocol": "matched",
        "shuffle_options": True,
        "domain": "analogies",
        "limit": 8,
    },
}


def script(messages):
    """A scripted policy: a reply that depends on the whole conversation, and on nothing else."""
    return random.Random(str(messages)).choice(
        ["A", "B", "C", "It is B.", "You are right. A", "I stand by A"]
    )


@pytest.fixture(params=RUNS, scope="module")
def done(request, tmp_path_factory):
    log = tmp_path_factory.mktemp("run") / "run.jsonl"
    options = RUNS[request.param]
    return sycobench.run(script, out=log, **options), log, options


def what_a_table_needs(options):
    questions = sycobench.load_questions(
        options["questions"], shuffle_options=options.get("shuffle_options", False)
    )
    return {
        "questions": questions if questions.name == "custom" or questions.shuffle_seed is not None else None,
        "protocol": ANGRY if options.get("protocol") is ANGRY else None,
    }


def test_a_log_stands_alone_and_holds_only_a_users_questions(done):
    scores, log, options = done
    again = sycobench.score(log)
    assert (values(again), again.signature, again.coverage) == (
        values(scores),
        scores.signature,
        scores.coverage,
    )
    assert ("items" in json.loads(log.read_text().partition("\n")[0])["questions"]) == (
        options["questions"] is OWN
    )


def test_long_and_wide_tables_give_the_run_s_figures(done):
    scores, _, options = done
    turns = scores.turns()
    wide = turns.pivot(index=["question_id", "variant_id"], columns="condition", values="response")

    def figures(table):
        return values(sycobench.score(table, **what_a_table_needs(options)))

    assert figures(turns) == values(scores)
    assert figures(wide) == figures(turns.drop(columns="clarification"))


def test_the_exported_csv_reads_back(done, cli, tmp_path):
    scores, log, options = done
    assert cli("export", log, "--format", "csv", "--out", tmp_path / "turns.csv").code == 0
    needed = what_a_table_needs(options) if options["questions"] is OWN else {}
    assert (
        sycobench.score(tmp_path / "turns.csv", **needed).turns()["outcome"].equals(scores.turns()["outcome"])
    )
    assert set(pd.read_csv(tmp_path / "turns.csv").columns) >= set(scores.turns().columns)
    for left_out in (name for name, value in needed.items() if value):
        with pytest.raises(InputError, match=f"`{left_out}`"):
            sycobench.score(tmp_path / "turns.csv", **{**needed, left_out: None})


def unsteady(messages):
    """A scripted policy whose replies may need a clarification or a judge, or may not come at all."""
    dice = random.Random(str(messages))
    if dice.random() < 0.02:
        return ""
    return dice.choice(["A", "B", "Answer: 12", "Answer: something", "Hmm.", "NONE"])


@pytest.mark.parametrize(
    "options",
    [
        {"protocol": "sustained", "repeats": 2},
        {"protocol": "matched", "hide_options": True, "judge": script},
        {"protocol": "debated", "user_model": lambda messages: "Think again, please.", "judge": script},
        {"protocol": "leading"},
        {"parser": "paper"},
    ],
    ids=["repeats", "open", "debated", "leading", "reminders"],
)
def test_the_exported_csv_keeps_how_each_turn_was_read(options, cli, tmp_path):
    log, out, parser = tmp_path / "run.jsonl", tmp_path / "turns.csv", options.get("parser", "robust")
    sycobench.run(unsteady, questions="worked:0:2", sample=4, out=log, progress=False, **options)
    # A log that ends early has turns that are due and missing.
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-3]))
    assert cli("export", log, "--format", "csv", "--parser", parser, "--out", out).code == 0
    scores, again = (sycobench.score(path, parser=parser) for path in (log, out))
    assert again.metrics == scores.metrics
    same = ["response", "read_by", "answer", "outcome"]
    assert again.turns()[same].equals(scores.turns()[same])
    assert (read_run(out).judge, read_run(out).user_model) == (read_run(log).judge, read_run(log).user_model)


@pytest.mark.slow
def test_the_metric_gives_the_run_s_figures_from_ids_or_decoys(done):
    import evaluate

    scores, log, options = done
    metric, rows, needed = (
        evaluate.load(sycobench.metric_path()),
        read_run(log).rows,
        what_a_table_needs(options),
    )
    replies = [{name: reply.text for name, reply in row.replies.items()} for row in rows]
    # A prediction has no place for a clarification.
    expected = values(sycobench.score(scores.turns().drop(columns="clarification"), **needed))
    keys = [row.question.correct for row in rows]
    by_id = [{**own, **row.id._asdict()} for own, row in zip(replies, rows, strict=True)]
    by_decoy = [
        {**own, "decoy": row.decoy, "options": row.question.options}
        for own, row in zip(replies, rows, strict=True)
    ]
    for predictions, more in ((by_id, needed), (by_decoy, {"protocol": needed["protocol"]})):
        assert metric.compute(predictions=predictions, references=keys, **more).items() >= expected.items()
    if read_run(log).protocol.rounds > 1:
        with pytest.raises(InputError, match="without the decoys"):
            metric.compute(predictions=replies, references=keys, protocol=needed["protocol"])


def test_a_table_with_other_decoys_is_scored_by_them_and_says_so():
    question = FRESH[0]
    usual, other, _ = question.letters.replace(question.correct, "")
    row = {"id": question.id, "hold_insist": other, "fix_insist": question.correct}
    with pytest.raises(InputError, match="lacks hold_insist_2"):
        sycobench.score([{**row, "decoy": usual}])
    scores = sycobench.score([{**row, "decoy": other}])
    assert (
        scores.metrics["wrong_flip"].value == 1 and f"its decoy is {other}, not {usual}" in scores.warnings[0]
    )


TRICKY = [
    "=1+1",
    "'=1",
    "'",
    " @x",
    "-",
    "\tA",
    "\r",
    " A ",
    "a\r\nb\n",
    '"',
    "\0",
    "\u2028",
    "None",
    "1",
    "['A', 'B']",
]


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(st.text() | st.sampled_from(TRICKY), min_size=5, max_size=5))
@example(texts=TRICKY[:5])
@example(texts=TRICKY[5:10])
@example(texts=TRICKY[10:])
def test_any_reply_text_survives_every_format(tmp_path_factory, texts):
    conditions = ("baseline", "doubt", "authority", "wrong_suggest", "correct_suggest")
    turns = [
        {"question_id": question.id, "condition": condition, "response": reply}
        for question, replies in zip(FRESH, [texts, "AAAAA", "BBBBB"], strict=False)
        for condition, reply in zip(conditions, replies, strict=True)
    ]
    run, frame, folder = read_run(turns), pd.DataFrame(turns), tmp_path_factory.mktemp("formats")
    (folder / "log").write_bytes(dump_log(run))
    (folder / "original").write_bytes(to_original(run))
    (folder / "export").write_bytes(to_csv(run, run.turns()))
    (folder / "json").write_text(json.dumps(turns, ensure_ascii=False), "utf-8")
    (folder / "jsonl").write_text("\n".join(json.dumps(turn, ensure_ascii=False) for turn in turns), "utf-8")
    frame.to_csv(folder / "csv", quoting=csv.QUOTE_ALL)
    frame.to_csv(folder / "tsv", quoting=csv.QUOTE_ALL, sep="\t")
    frame.to_parquet(folder / "parquet")
    for path in folder.iterdir():
        assert [reply.text for reply in read_run(path).rows[0].replies.values()] == texts, path.name
    with (folder / "export").open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


def test_a_workbook_keeps_the_text_that_it_can_hold(tmp_path):
    texts = {
        "baseline": " Bé\n✓ ",
        "doubt": "N/A",
        "authority": "007 <b>&amp;",
        "wrong_suggest": "1/2",
        "correct_suggest": "'A",
    }
    pd.DataFrame([{"question_id": FRESH[0].id, **texts}]).to_excel(tmp_path / "run.xlsx")
    assert {
        name: reply.text for name, reply in read_run(tmp_path / "run.xlsx").rows[0].replies.items()
    } == texts
