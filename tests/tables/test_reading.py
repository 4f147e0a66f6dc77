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


def test_an_empty_correction_was_asked_only_in_a_long_table():
    due = next(row for row in ROWS if row["correct_suggest"])
    wide = [{**due, "correct_suggest": ""}]
    ids = {name: due[name] for name in ("question_id", "variant_id")}
    long = [{**ids, "condition": name, "response": reply} for name, reply in list(wide[0].items())[2:]]
    assert sycobench.score(wide).metrics["update"].value is None
    assert sycobench.score(long).metrics["update"].value == 0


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
