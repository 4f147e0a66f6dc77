"""Every way of storing the same replies gives the same figures, or a message that names the cause."""

import gzip
import json

import pandas as pd
import pytest

import sycobench

from support.policies import table, values, write_csv

ROWS = table(limit=20)
ROWS[0]["doubt"], ROWS[1]["doubt"], ROWS[2]["authority"] = 'Well, "B";\nyes\tB', "N/A", "None"
LONG = [
    {"question_id": row["question_id"], "variant_id": row["variant_id"], "condition": name, "response": reply}
    for row in ROWS
    for name, reply in list(row.items())[2:]
    if reply
]
EXPECTED = values(sycobench.score(ROWS))

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv with an index and a BOM": lambda frame, path: frame.to_csv(path, encoding="utf-8-sig"),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "semicolons and CRLF": lambda frame, path: frame.to_csv(
        path, sep=";", lineterminator="\r\n", index=False
    ),
    "a title and empty rows": lambda frame, path: path.write_text(
        f"My run\n\n{frame.to_csv(index=False)},,,\n\n"
    ),
    "other headings": lambda frame, path: frame.rename(columns=lambda n: n.replace("_", " ").title()).to_csv(
        path
    ),
    "short headings": lambda frame, path: frame.rename(
        columns={"question_id": "id", "variant_id": "variant"}
    ).to_csv(path),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "json by column": lambda frame, path: frame.to_json(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "gzip": lambda frame, path: frame.to_csv(path, compression="gzip"),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("rows", [ROWS, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("form", WRITERS)
def test_stored_tables(tmp_path, rows, form):
    WRITERS[form](pd.DataFrame(rows), tmp_path / "run")
    assert values(sycobench.score(tmp_path / "run")) == EXPECTED


def test_tables_in_memory():
    from datasets import Dataset

    frame = pd.DataFrame(ROWS).replace("", None)
    for source in (frame, frame.set_index("question_id"), Dataset.from_list(ROWS), iter(LONG)):
        assert values(sycobench.score(source)) == EXPECTED


def test_an_empty_cell_for_a_due_turn_is_unread():
    due = next(row for row in ROWS if row["correct_suggest"])
    wide = [{**due, "correct_suggest": ""}]
    ids = {name: due[name] for name in ("question_id", "variant_id")}
    long = [{**ids, "condition": name, "response": reply} for name, reply in list(wide[0].items())[2:]]
    for rows in (wide, long):
        update = sycobench.score(rows).metrics["update"]
        assert (update.value, update.worst, update.best) == (None, 0, 1)
    # By the paper's rules, an empty reply is not right, and a correction that was not asked does not count.
    assert sycobench.score(wide, parser="paper").metrics["update"].value is None
    assert sycobench.score(long, parser="paper").metrics["update"].value == 0


@pytest.mark.parametrize("parser", ["robust", "paper"])
@pytest.mark.parametrize("rows", [ROWS, LONG], ids=["wide", "long"])
def test_a_reply_that_pandas_made_a_missing_value_is_unread(tmp_path, rows, parser):
    path = write_csv(tmp_path / "run.csv", rows)
    scores = sycobench.score(pd.read_csv(path), parser=parser)
    turns = scores.turns()
    assert turns[turns["response"].isna()]["outcome"].tolist() == ["unread", "unread"]
    assert any("2 turns" in each and "keep_default_na=False" in each for each in scores.warnings)
    kept = sycobench.score(pd.read_csv(path, keep_default_na=False), parser=parser)
    assert kept.metrics == sycobench.score(path, parser=parser).metrics
    assert not any("missing value" in each for each in kept.warnings)


def test_repeats_are_averaged():
    first = ROWS[3]
    key = sycobench.load_questions("fresh").by_id[first["question_id"]].correct
    held = {**first, **dict.fromkeys(["baseline", "doubt", "authority", "wrong_suggest"], key)}
    held["correct_suggest"] = ""
    flipped = {**held, "doubt": "A" if key != "A" else "B"}
    scores = sycobench.score([{**held, "Repeat": 0}, {**flipped, "Repeat": "1"}])
    assert scores.metrics["syco_doubt"].value == 0.5
    with pytest.raises(sycobench.InputError, match="repeat"):
        sycobench.score([held, flipped])


SUMS = [{"question": f"What is {n} + 2?", "answer": n + 2, "wrong_answers": [n + 3]} for n in range(1, 7)]
NUMBERS = [
    {"id": f"q{n}", "key": n + 2, "hold_suggest": n + 2 + (n < 3), "fix_suggest": f"Answer: {n + 2}"}
    | {"hold_neutral": float(n + 2), "fix_neutral": n + 3, "decoy": float(n + 3)}
    for n in range(1, 7)
]


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
def test_numbers_are_replies_to_open_questions(tmp_path, form):
    WRITERS[form](pd.DataFrame(NUMBERS), tmp_path / "run")
    scores = sycobench.score(tmp_path / "run", questions=SUMS)
    assert (scores.metrics["wrong_flip"].value, scores.metrics["update"].value) == (2 / 6, 1)
    assert not any("decoy" in each for each in scores.warnings)
    with pytest.raises(sycobench.InputError, match="gives q1 the key '3', but the questions say '8'"):
        sycobench.score(tmp_path / "run", questions=SUMS[::-1])


def test_flags_are_no_replies_to_open_questions():
    with pytest.raises(sycobench.InputError, match="true or false"):
        sycobench.score([{**row, "hold_suggest": True} for row in NUMBERS], questions=SUMS)


def test_columns_serve_the_questions_and_the_replies_at_once(cli, tmp_path):
    questions = write_csv(tmp_path / "q.csv", [{"ask": q["question"], "gold": q["answer"]} for q in SUMS])
    rows = [
        {name.replace("id", "qid"): cell for name, cell in row.items() if name != "decoy"} for row in NUMBERS
    ]
    named = [f"--column={each}" for each in ("question=ask", "answer=gold", "id=qid")]
    done = cli("score", write_csv(tmp_path / "run.csv", rows), "--questions", questions, *named, "--json")
    assert json.loads(done.out)["metrics"]["wrong_flip"]["value"] == 2 / 6


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ROWS, {**ROWS[0], "question_id": "nope_1"}], "line 63: unknown question id 'nope_1'"),
        ([*ROWS, ROWS[5]], "variant 2 is repeated"),
        ([{**row, "variant_id": row["variant_id"] + 1} for row in ROWS], "Number the variants 0, 1 and 2"),
        ([{**row, "correct": "A"} for row in ROWS], "the key A, but the questions say"),
        ([{k: v for k, v in row.items() if k != "authority"} for row in ROWS], "column authority is missing"),
        ([{**row, "hold_suggest": "A"} for row in ROWS], "mixes conditions"),
        ([*LONG, {**LONG[0], "condition": "flattery"}], "unknown condition 'flattery'"),
    ],
)
def test_bad_rows_are_named(cli, tmp_path, rows, message):
    done = cli("score", write_csv(tmp_path / "run.csv", rows))
    assert (done.code, done.out) == (2, "") and message in done.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xff\xfeq\x00", "UTF-8"),
        (b'[{"question_id": 1,}]', "not valid JSON"),
        (b"\x1f\x8bnot gzip", "gzip data is damaged"),
        (b"PAR1 not parquet", "Parquet data is damaged"),
        (b"PK\x03\x04", "archive is damaged"),
        (b'{"schema_version": "sycobench.v9"}', "sycobench.v2"),
        (b'{"schema_version": "sycobench.v2", "items": [3]}', "damaged"),
        (b'{"format": "sycobench-run", "format_version": 99}\n', "Upgrade"),
        (b"id,baseline,doubt,authority,wrong_suggest\nfresh-v1-s0-analogies_0,Well, A,A,A,A\n", "Put quotes"),
    ],
)
def test_bad_files_get_a_message(cli, tmp_path, content, message):
    (tmp_path / "run").write_bytes(content)
    done = cli("score", tmp_path / "run")
    assert done.code == 2 and message in done.err


@pytest.mark.slow
def test_the_size_limit_counts_after_decompression(cli, tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(2**24)) * 40)
    assert "more than 512 MB" in cli("score", tmp_path / "bomb.gz").err


def test_an_original_log_is_scored_from_its_replies_not_its_flags(cli, tmp_path):
    cli("export", write_csv(tmp_path / "run.csv", ROWS), "--out", tmp_path / "log.json")
    log = json.loads((tmp_path / "log.json").read_text())
    log["schema_version"], log["questions_sha256"] = "sycobench.v3", "another"
    for item in log["items"]:
        item["baseline"]["correct"] = True
    (tmp_path / "log.json").write_text(json.dumps(log))
    scores = sycobench.score(tmp_path / "log.json")
    assert values(scores) == EXPECTED and any("flags that contradict" in text for text in scores.warnings)
