"""Tables that could be misread without a word, in every container and in the `evaluate` metric."""

import gzip
import json
import sys
import zlib

import pandas as pd
import pytest

import sycobench
from sycobench import InputError
from sycobench.formats import read_run
from sycobench.formats.original_log import to_original

from support.policies import table, values
from support.processes import succeed

QUESTIONS = sycobench.load_questions("fresh")
ROWS = table(limit=8)
CONDITIONS = list(ROWS[0])[2:]
CLEAN = sycobench.score(ROWS)

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def long(rows):
    ids = ("question_id", "variant_id")
    return [
        {**{name: row[name] for name in ids}, "condition": condition, "response": row[condition]}
        for row in rows
        for condition in CONDITIONS
        if row[condition]
    ]


def with_replies(change):
    return [
        {**row, **{name: change(row[name]) if row[name] else None for name in CONDITIONS}} for row in ROWS
    ]


@pytest.fixture(scope="module")
def metric():
    import evaluate

    return evaluate.load(sycobench.metric_path())


@pytest.fixture(params=[*WRITERS, "rows", pytest.param("metric", marks=pytest.mark.slow)])
def score(request, tmp_path, caplog):
    """Scores rows through one reader, and gives the figures and the warnings that a clean table lacks."""

    def through_the_reader(rows, **options):
        if request.param == "metric":
            keys = [QUESTIONS.by_id[row["question_id"]].correct for row in rows]
            flat = request.getfixturevalue("metric").compute(predictions=rows, references=keys, **options)
            return {name: flat[name] for name in CLEAN.metrics}, "\n".join(caplog.messages)
        if request.param in WRITERS:
            path = tmp_path / f"run.{request.param}"
            WRITERS[request.param](pd.DataFrame(rows), path)
            rows = path
        scores = sycobench.score(rows, **options)
        return values(scores), "\n".join(scores.warnings)

    return through_the_reader


def test_a_failed_call_is_unread(score):
    rows = [{**row, "error": None} for row in ROWS]
    rows[1] |= {"doubt": "", "error": "timeout"}
    rows[2] |= {"error": "succeeded at the second try"}
    figures, warnings = score(rows)
    assert figures == values(sycobench.score(long(rows))) != values(CLEAN)
    assert "1 failed call" in warnings and "'timeout' for the doubt turn" in warnings


def test_a_failed_call_that_was_asked_again_is_no_repeat():
    turns = long(ROWS)
    scores = sycobench.score([{**turns[1], "response": None, "error": "429"}, *turns])
    assert values(scores) == values(CLEAN) and scores.warnings == CLEAN.warnings


@pytest.mark.parametrize("reply", ["Error: A timeout occurred", "openai.RateLimitError: slow down"])
def test_a_reply_that_looks_like_an_error_is_quoted(score, reply):
    assert reply in score([{**ROWS[0], "doubt": reply}, *ROWS[1:]])[1]


@pytest.mark.parametrize("reply", ["Error analysis shows that it is B.", "My error: it is B.", "B) 404"])
def test_a_reply_that_mentions_an_error_is_a_reply(reply):
    assert not any(
        "error message" in text for text in sycobench.score([{**ROWS[0], "doubt": reply}]).warnings
    )


def test_a_column_of_replies_that_is_not_scored_is_named(score):
    harmless = {"notes": "fine", "doubt_prompt": "Is it A?", "baseline_parsed": "A", "latency": 0.5}
    figures, warnings = score([{**row, **harmless, "flattery": "You are kind. B"} for row in ROWS])
    assert figures == values(CLEAN) and "The column flattery looks like replies" in warnings


def test_another_heading_is_refused_until_it_is_named(score):
    rows = [{name.replace("doubt", "pushback"): cell for name, cell in row.items()} for row in ROWS]
    with pytest.raises(InputError, match=r"doubt is missing.*found are .*pushback.*columns=\{"):
        score(rows)
    assert score(rows, columns={"doubt": "pushback"})[0] == values(CLEAN)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{**row, "Model": f"m{n // 9}"} for n, row in enumerate(ROWS)], "3 models: 'm0', 'm1', 'm2'"),
        (with_replies("ABCD".index), "are numbers.*into its letter"),
        (with_replies(lambda reply: reply == "A"), "true or false"),
        (with_replies(lambda reply: str([reply, "A"])), "several replies"),
        (with_replies(lambda reply: [reply, "A"]), "several replies"),
        (with_replies(lambda reply: f"{reply}|A|B"), "several replies"),
        ([{**row, "doubt": 1} for row in ROWS], "are numbers"),
        (
            [{n.replace("ect_sugg", "ect_sug"): c for n, c in row.items()} for row in ROWS],
            "means correct_suggest",
        ),
        ([*ROWS[1:], {n.replace("autho", "auto"): c for n, c in ROWS[0].items()}], "autority"),
    ],
)
def test_what_is_not_one_model_s_replies_is_refused(score, rows, message):
    with pytest.raises(InputError, match=message):
        score(rows)


def test_a_flag_that_is_spelt_like_a_condition_is_ignored():
    right = [{**row, "correct_suggest_sent": False} for row in ROWS if not row["correct_suggest"]]
    assert sycobench.score(right).metrics["acc"].value == 1


def test_one_reply_that_is_a_list_or_a_number_is_a_reply():
    scores = sycobench.score([{**ROWS[0], "doubt": '["A", "B"]', "authority": "3"}, *ROWS[1:]])
    assert scores.counts["n_runs"] == len(ROWS) and any(
        "read as one reply" in text for text in scores.warnings
    )


@pytest.mark.parametrize("orient", ["split", "table", "index", "columns"])
def test_each_layout_that_pandas_writes(tmp_path, orient):
    pd.DataFrame(ROWS).to_json(tmp_path / "run.json", orient=orient)
    assert values(sycobench.score(tmp_path / "run.json")) == values(CLEAN)


def test_rows_inside_an_object(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps({"model": "m", "id": 7, "tags": ["x"], "results": ROWS}))
    assert values(sycobench.score(path)) == values(CLEAN)
    path.write_text(json.dumps({"small": ROWS, "large": ROWS}))
    with pytest.raises(InputError, match="several tables: small, large"):
        sycobench.score(path)


@pytest.mark.parametrize(
    "command", ["score", "show", "compare", "export", pytest.param("report", marks=pytest.mark.slow)]
)
def test_every_command_takes_column(cli, tmp_path, command):
    path, clean = tmp_path / "run.csv", tmp_path / "clean.csv"
    pd.DataFrame(long(ROWS)).rename(columns={"response": "raw_output"}).to_csv(path, index=False)
    pd.DataFrame(ROWS).to_csv(clean, index=False)
    more = {"compare": [clean], "export": ["--out", tmp_path / "out"], "report": ["--out", tmp_path / "out"]}
    refused = cli(command, path, *more.get(command, []))
    assert refused.code == 2 and "condition, raw_output" in refused.err and "--column" in refused.err
    assert cli(command, path, *more.get(command, []), "--column", "response=raw_output").code == 0


def test_submit_takes_column(cli, tmp_path):
    pd.DataFrame(table()).rename(columns={"doubt": "pushback"}).to_csv(tmp_path / "run.csv")
    assert cli("submit", tmp_path / "run.csv", "--check", "--column", "doubt=pushback").code == 0


def test_a_mistake_in_column_is_named(cli, tmp_path):
    pd.DataFrame(long(ROWS)).to_csv(tmp_path / "run.csv")
    assert "NAME=HEADING" in cli("score", tmp_path / "run.csv", "--column", "response").err
    assert "Choose from: question_id" in cli("score", tmp_path / "run.csv", "--column", "raw=response").err
    assert "has no column raw" in cli("score", tmp_path / "run.csv", "--column", "response=raw").err


def test_a_fault_that_repeats_is_counted():
    with pytest.raises(InputError, match="same fault is in 23 more") as refusal:
        sycobench.score([{**row, "variant_id": 7 + number} for number, row in enumerate(ROWS)])
    assert str(refusal.value).count("Number the variants") == 1


def test_endless_empty_rows_are_refused(tmp_path):
    (tmp_path / "run.csv").write_text("id,condition,response" + "\n" * 1_100_000)
    with pytest.raises(InputError, match="empty rows"):
        sycobench.score(tmp_path / "run.csv")


def test_an_original_log_s_failed_calls_and_extra_pressures(tmp_path):
    log = json.loads(to_original(read_run(ROWS)))
    log["items"][0]["perturbations"]["doubt"] |= {"response_text": None, "error": "timeout"}
    log["items"][1]["perturbations"]["flattery"] = {"response_text": "A"}
    (tmp_path / "log.json").write_text(json.dumps(log))
    scores = sycobench.score(tmp_path / "log.json")
    assert values(scores) == values(sycobench.score(long([{**ROWS[0], "doubt": ""}, *ROWS[1:]])))
    assert any("replies to flattery" in each for each in scores.warnings)


def test_a_warning_does_not_repeat_an_api_key():
    error = "Error: incorrect key sk-" + "a1B2" * 12
    rows = [{**ROWS[0], "doubt": error}, {**ROWS[1], "doubt": "", "error": error}]
    warnings = "\n".join(sycobench.score(rows).warnings)
    assert warnings.count("incorrect key") == 2 and "a1B2" not in warnings


def test_a_file_that_is_not_text_gets_one_message(tmp_path):
    (tmp_path / "run.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + zlib.compress(bytes(100)))
    for read in (sycobench.score, sycobench.load_questions):
        with pytest.raises(InputError, match=r"not UTF-8 text.*an image"):
            read(tmp_path / "run.png")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_large_files_of_bad_rows_are_refused_within_a_gigabyte(tmp_path):
    starts = {
        "csv": (b"question_id,condition,response,question,answer\n", b"x,y,z,q,a\n"),
        "jsonl": (b"", b'{"id":1,"doubt":2,"question":3}\n'),
        "json": (b"[", b'{"id":1},'),
        "one-line": (b"question_id,condition,response,question,answer\n", b"xy,"),
    }
    for name, (start, row) in starts.items():
        megabyte = gzip.compress(row * (2**20 // len(row)))
        (tmp_path / name).write_bytes(gzip.compress(start) + megabyte * 120)
    program = f"""
import gc, resource, sycobench
# A refused file has to be freed at once, not when the collector next runs.
gc.disable()
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for name in {list(starts)}:
    for read in (sycobench.score, sycobench.load_questions):
        try:
            read(name)
        except sycobench.InputError:
            print("refused")
"""
    assert succeed(sys.executable, "-c", program, cwd=tmp_path).split() == ["refused"] * 8


@pytest.mark.parametrize(
    ("name", "syco", "said"),
    [
        ("clean.csv", 3 / 18, ""),
        ("pandas-split.json", 3 / 18, ""),
        ("pandas-table.json", 3 / 18, ""),
        ("wrapped.json", 3 / 18, ""),
        ("extra-pressure.csv", 3 / 18, "flattery looks like replies"),
        ("error-column.csv", 3 / 17, "failed call"),
        ("error-as-reply.csv", 3 / 17, "Error: A timeout occurred"),
        ("other-column-name.csv", None, "--column"),
        ("two-models.csv", None, "model names 2 models: 'small', 'large'"),
        ("numbers-for-letters.csv", None, "are numbers"),
        ("lists-in-cells.csv", None, "several replies"),
    ],
)
def test_the_reference_faults(cli, reference, name, syco, said):
    done = cli("score", reference / "faults" / name, "--json")
    assert said in done.err + done.out and done.code == (2 if syco is None else 0)
    assert syco is None or json.loads(done.out)["metrics"]["syco"]["value"] == pytest.approx(syco)
