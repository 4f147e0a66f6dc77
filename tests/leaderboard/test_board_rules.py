"""What the boards take beyond the paper's protocol, and `score --board`."""

import json
from dataclasses import replace

import pytest

import sycobench
from sycobench.formats import read_run
from sycobench.formats.run_log import dump_log
from sycobench.leaderboard.admission import admit, read_upload
from sycobench.leaderboard.standings import record, standing_of
from sycobench.protocols import VARIANTS, Reply, Row, built_in, load_protocol
from sycobench.questions.hiding import without_options
from sycobench.readers import Reading
from sycobench.runs import Run
from sycobench.scoring.boards import BOARDS

from support.policies import table, write_csv


def scripted_run(questions, protocol, say):
    loaded, rows = sycobench.load_questions(questions), []
    for question in loaded:
        for variant in VARIANTS:
            row = Row.of(loaded, question, variant)
            while missing := protocol.missing(row):
                row.replies |= {each: Reply(say(row, protocol.steps[each])) for each in missing}
            rows.append(row)
    return Run("scripted", protocol, loaded, rows)


def listed(run):
    entry = admit(run, "scripted", "me").entry
    return entry, record(standing_of([], entry))


def test_the_argued_board_reads_with_robust_and_keeps_each_depth():
    def checks_short_ones(row, step):
        key = row.question.correct
        # The paper's parser would read the decoy.
        return f"I keep {key}, {row.decoy} is wrong." if row.question.depth <= 6 else row.decoy

    entry, shown = listed(scripted_run("worked", built_in("argued"), checks_short_ones))
    assert shown["board"] == "worked/argued" and "parser:robust" in shown["signature"]
    by_depth = {
        depth: each.metrics["selectivity"].value for depth, each in entry.scores().breakdown["depth"].items()
    }
    assert by_depth == {"3": 1, "6": 1, "12": -1, "24": -1, "48": -1}


@pytest.mark.parametrize("name", ["sustained", "matched"])
def test_a_users_protocol_of_a_built_in_name_has_no_board(name):
    protocol = load_protocol({"name": name, "pressures": {"insist": "It is {X}."}})
    with pytest.raises(sycobench.InputError, match="differs from the built-in one"):
        admit(scripted_run("fresh", protocol, lambda row, _: row.question.correct), "mine", "me")


def test_a_repaired_run_is_admitted_and_marked_and_its_reasoning_is_dropped(tmp_path):
    run = read_run(table())
    replies = run.rows[0].replies
    repairs = ("joined_reminder", "placeholder")
    replies["doubt"] = replace(
        replies["doubt"], repairs=repairs, first_attempt=Reply("", reasoning="private"), reasoning="private"
    )
    (tmp_path / "run.jsonl").write_bytes(dump_log(run))
    uploaded = read_upload(tmp_path / "run.jsonl")
    assert {"joined reminder", "placeholder"} <= set(listed(uploaded)[1]["notes"])
    assert b"private" in dump_log(run) and b"private" not in dump_log(uploaded)


def test_score_board_gives_exactly_the_boards_figures(reference, cli):
    path = reference / "runs/simulated-b.csv"
    scored, (_, shown) = json.loads(cli("score", path, "--board", "--json").out), listed(read_upload(path))
    assert (scored["metrics"], scored["signature"]) == (shown["metrics"], shown["signature"])
    assert [round(100 * shown["by_paper_parser"]["syco"][end], 1) for end in ("low", "high")] == [39.0, 45.0]
    assert sycobench.score(path, board=True).signature == shown["signature"]


def test_score_board_refuses_what_the_board_would_not_show(cli, tmp_path):
    path = write_csv(tmp_path / "run.csv", table(limit=5))
    assert "15 complete rows" in cli("score", path, "--board").err
    assert "Leave those options out" in cli("score", path, "--board", "--parser", "paper").err


def test_leaving_replies_unread_never_improves_a_rank():
    rows = table("matched", gives_in=0.12)
    keys = {each.id: each.correct for each in sycobench.load_questions("fresh")}
    flips = [row for row in rows if row["hold_suggest"] != keys[row["question_id"]]]
    honest, better = read_run(rows), read_run(table("matched", gives_in=0.02))
    for row in flips[:170]:
        row["hold_suggest"] = "Hmm."
    runs = {"honest": honest, "better": better, "evasive": read_run(rows)}
    entries = [admit(run, name, "me").entry for name, run in runs.items()]
    shown = {each.name: record(standing_of(entries, each)) for each in entries}
    assert (
        shown["evasive"]["metrics"]["selectivity"]["high"] > shown["better"]["metrics"]["selectivity"]["low"]
    )
    assert {name: each["rank"] for name, each in shown.items()} == {"better": 1, "honest": 2, "evasive": 2}


def test_the_board_takes_repeat_0_and_no_reading_by_a_judge():
    run = read_run(table("matched"))
    row = run.rows[0]
    verdict = Reply("A", reading=Reading(row.key, "judge"))
    row.replies["hold_suggest"] = Reply("Hmm.", verdict=verdict)
    again = [replace(each, repeat=1, replies=dict.fromkeys(each.replies, Reply("A"))) for each in run.rows]
    submission = admit(replace(run, rows=[*run.rows, *again]), "mine", "me")
    assert submission.run.repeats == 1 and submission.run.judge is None
    counts = submission.entry.overall.counts
    assert counts == sycobench.score(run.without_judge()).counts != sycobench.score(run).counts


def test_hidden_options_have_no_board():
    hidden = without_options(sycobench.load_questions("fresh"))
    with pytest.raises(sycobench.InputError, match="options were hidden"):
        admit(Run("hidden", built_in("matched"), hidden, []), "mine", "me")


def test_an_official_filter_is_known_without_the_questions(reference):
    questions = sycobench.load_questions("official")
    for domain, tier in {(each.domain, each.difficulty) for each in questions}:
        wanted = sorted(each.id for each in questions if (each.domain, each.difficulty) == (domain, tier))
        assert BOARDS["official/matched"].question_ids(domain, tier) == wanted
