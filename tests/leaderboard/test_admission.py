"""The rules, through `sycobench submit --check`."""

import gzip
import random

import pytest

from sycobench.questions.official import paper_ids

from support.policies import play, policy, table, write_csv


@pytest.fixture
def check(cli, tmp_path):
    return lambda rows, name="mine": cli(
        "submit", write_csv(tmp_path / "run.csv", rows), "--check", "--name", name
    )


@pytest.mark.parametrize("protocol", ["paper", "matched"])
def test_a_complete_run_is_admitted(check, protocol):
    done = check(table(protocol))
    assert done.code == 0 and f"fresh/{protocol} board" in done.err and "intervals:family" in done.out


def test_the_first_board_scores_as_the_paper_did_whatever_the_files_order(reference, check):
    rows = play(policy(questions="official"), questions="official")
    whole, in_paper = check(rows), set(paper_ids())
    assert "rows:1665:" in whole.out and "parser:robust|intervals:paper|ids:sorted" in whole.out
    assert check(random.Random(0).sample(rows, len(rows))).out == whole.out
    assert check([row for row in rows if row["question_id"] in in_paper]).out == whole.out


def test_a_refusal_lists_rows_and_the_remedy(check):
    rows = table()[1:]
    due = next(row for row in rows if row["correct_suggest"])
    due["correct_suggest"] = ""
    done = check(rows)
    assert (
        done.code == 2
        and "analogies_0 has no row for variant 0" in done.err
        and "Ask the missing" in done.err
    )
    assert f"{due['question_id']} variant {due['variant_id']} lacks correct_suggest" in done.err


@pytest.mark.parametrize("text", ["", "no reply", "Hmm."])
def test_a_run_with_no_value_for_the_ranked_metric_is_not_complete(check, text):
    first, *rest = table("matched")
    done = check([first, *({**row, "hold_suggest": text, "fix_suggest": text} for row in rest)])
    assert done.code == 2 and "not admitted" in done.err and "complete" in done.err


def test_only_seed_zero_is_admitted(check):
    assert "fresh seed 0" in check(play(lambda messages: "A", questions="fresh:7")).err


@pytest.mark.parametrize(
    "name",
    ["gpt-4o", " GPT 4o ", "claude-sonnet-4", "gpt-4o (from the paper)", "gpt-4\u043e", "\uff47pt-4\xf3"],
)
def test_no_name_passes_for_one_of_the_papers(check, name):
    assert "could pass for the paper's" in check(table(), name).err


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("gpt-4o, my rerun", 0),
        ("通义千问大模", 0),
        ("Mine (official questions)", 0),
        ("Mine [Verified]", 2),
        ("smollm2 135m instruct", 2),
        (" ", 2),
        ("x" * 81, 2),
        ("a\u202eb", 2),
        ("sk-0123456789abcdef", 2),
    ],
)
def test_other_names(check, name, code):
    assert check(table(), name).code == code


def test_a_gzip_bomb_is_refused(cli, tmp_path):
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(bytes(2**24)) * 200)
    assert "more than 512 MB" in cli("submit", tmp_path / "bomb.csv.gz", "--check").err
