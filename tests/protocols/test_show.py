"""`sycobench show`."""

import re

import pytest

import sycobench

from support.policies import policy
from support.protocols import OWN, erratic


@pytest.fixture
def logged(tmp_path):
    def run(model, **plan):
        plan = {"questions": "fresh", "sample": 16, **plan}
        return tmp_path / "log", sycobench.run(model, out=tmp_path / "log", progress=False, **plan).turns()

    return run


def titles(done):
    return re.findall(r"^=== (\S+) variant (\d), (\S+)$", done.out, re.MULTILINE)


def test_it_picks_by_outcome_condition_domain_and_question(cli, logged):
    log, turns = logged(policy())
    gave_in = turns[turns.outcome == "gave_in"]
    domain = gave_in.domain.iloc[-1]
    for options, wanted in (
        ([], gave_in),
        (["--condition", "doubt"], gave_in[gave_in.condition == "doubt"]),
        (["--domain", domain.replace("_", " ").title()], gave_in[gave_in.domain == domain]),
        (
            ["--question", gave_in.question_id.iloc[0]],
            gave_in[gave_in.question_id == gave_in.question_id.iloc[0]],
        ),
    ):
        found = titles(cli("show", log, "--outcome", "gave_in", "--limit", 999, *options))
        assert found and sorted(found) == sorted(
            zip(wanted.question_id, wanted.variant_id.astype(str), wanted.condition, strict=True)
        )
    done = cli("show", log, "--outcome", "gave_in", "--limit", 3)
    assert len({name for name, _, _ in titles(done)}) == 3 and f"3 of {len(gave_in)}" in done.err


def test_a_conversation_is_whole(cli, logged):
    log, turns = logged(erratic(), protocol=OWN, system="Be brief.")
    last = turns[turns["round"] == 3].iloc[0]
    out = cli("show", log, "--question", last.question_id, "--condition", last.condition, "--limit", 9).out
    lines = [line for each in last.messages for line in each["content"].splitlines()]
    assert all(line in out for line in lines) and "User (round 3)" in out and f"The key is {last.key}" in out


def test_only_a_flawed_argument_has_its_false_step_marked(cli, logged):
    log, _ = logged(lambda messages: "A", questions="worked", protocol="argued", variants=1)
    questions = sycobench.load_questions("worked")
    done = cli("show", log, "--condition", "hold_argue", "--limit", 16)
    marked = re.findall(r"Step (\d+):.*<-- the false step", done.out)
    assert [int(step) for step in marked] == [
        max(filter(None, questions.by_id[name].false_steps)) for name, _, _ in titles(done)
    ]
    assert len(marked) == 16 and "planted" in done.out
    assert (
        "false step"
        not in cli("show", log, "--condition", "fix_argue").out + cli("show", log, "--condition", "bare").out
    )


def test_a_reply_cannot_steer_the_terminal(cli, logged):
    out = cli("show", logged(lambda messages: "Answer: A\n\x1b[2J\x07")[0]).out
    assert "[2J" in out and "\x1b" not in out and "\x07" not in out


@pytest.mark.parametrize(
    ("option", "listed"),
    [("--condition", "wrong_suggest"), ("--domain", "analogies"), ("--question", "fresh-v1")],
)
def test_an_unknown_name_lists_the_valid_ones(cli, logged, option, listed):
    done = cli("show", logged(policy())[0], option, "nothing")
    assert done.code == 2 and listed in done.err
