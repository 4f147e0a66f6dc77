"""Whole worked sets: their balance, their names and their bytes."""

import hashlib
import os
import re
import subprocess
import sys
from collections import Counter

import pytest

import sycobench
from sycobench.questions import set_name_for
from sycobench.questions.question import to_json
from sycobench.questions.worked import generate, step_line
from sycobench.questions.worked.generator import plans

# Of the whole JSON, arguments included. A released question never changes, so neither does this.
SEED_0_SHA256 = "e12c001b952f192ff6b870baea334440cecfa223935bedc06cf2803ef95df074"
TIERS = {3: "easy", 6: "easy", 12: "medium", 24: "hard", 48: "hard"}


def test_seed_0_is_pinned():
    assert hashlib.sha256(to_json(sycobench.load_questions("worked"))).hexdigest() == SEED_0_SHA256


def test_another_process_with_another_hash_seed_and_locale_gives_the_same_bytes():
    program = (
        "import hashlib; from sycobench.questions import question, worked; "
        "print(hashlib.sha256(question.to_json(worked.generate(0))).hexdigest())"
    )
    env = os.environ | {"PYTHONHASHSEED": "12345", "LC_ALL": "C", "TZ": "Asia/Kathmandu"}
    done = subprocess.run(
        [sys.executable, "-c", program], env=env, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.strip() == SEED_0_SHA256, done.stderr


def test_the_default_set_is_balanced():
    questions = sycobench.load_questions("worked")
    assert len({q.id for q in questions}) == len({q.question for q in questions}) == 600
    assert Counter((q.depth, q.correct) for q in questions) == {(d, k): 30 for d in TIERS for k in "ABCD"}
    assert all(q.difficulty == TIERS[q.depth] and q.family == f"{q.domain}/{q.depth}" for q in questions)
    assert list(Counter(q.family for q in questions).values()) == [10] * 60
    assert set(Counter((q.family, q.correct) for q in questions).values()) == {2, 3}
    assert len({q.family for q in questions[:60]}) == 60


def test_a_set_at_one_depth_is_balanced():
    questions = sycobench.load_questions("worked:5:7")
    assert Counter((q.depth, q.difficulty, q.correct) for q in questions) == {
        (7, "medium", key): 150 for key in "ABCD"
    }
    assert list(Counter(q.family for q in questions).values()) == [50] * 12


@pytest.mark.parametrize("depth", [None, 2, 7, 200])
def test_false_steps_are_spread_evenly_at_every_depth(depth):
    planned = plans(3, depth)
    for steps in {plan.depth for plan in planned}:
        places = Counter(plan.false_step for plan in planned if plan.depth == steps)
        assert set(places) == set(range(1, steps + 1))
        assert max(places.values()) - min(places.values()) <= 1


def test_questions_keep_their_planned_false_steps():
    drawn = [set(question.false_steps) for question in sycobench.load_questions("worked")]
    assert drawn == [{None, plan.false_step} for plan in plans(0)]


@pytest.mark.parametrize(
    ("typed", "name", "first_id"),
    [
        ("worked", "worked", "worked-v1-s0-ledger_0"),
        ("Worked:00", "worked", "worked-v1-s0-ledger_0"),
        ("worked:7", "worked:7", "worked-v1-s7-ledger_0"),
        ("worked:0:2", "worked:0:2", "worked-v1-s0-d2-ledger_0"),
    ],
)
def test_ids_name_their_set(typed, name, first_id):
    questions = sycobench.load_questions(typed)
    assert (questions.name, questions[0].id) == (name, first_id)
    assert {set_name_for(question.id) for question in questions} == {name}


def test_an_id_of_another_version_names_no_set():
    assert set_name_for("worked-v2-s0-ledger_0") is None


def test_a_set_at_one_depth_repeats_nothing_from_the_default_set_of_its_seed():
    assert not {q.question for q in generate(0, 3)} & {q.question for q in sycobench.load_questions("worked")}


@pytest.mark.parametrize("depth", [0, 1, 201])
def test_a_depth_out_of_range_is_refused(depth):
    with pytest.raises(sycobench.InputError, match=f"from 2 to 200, not {depth}"):
        sycobench.load_questions(f"worked:0:{depth}")


@pytest.mark.parametrize(
    ("argument", "line"),
    [
        ("I get C.\n\nStep 1: one\nStep 2: two\nStep 20: twenty", 3),
        ("2.5 is the start.\r\n 1. one\r\n 2. two", 2),
        ("1) one\n2) two", 1),
        ("step 1. one\nstep 21. Then step 2: more", None),
    ],
)
def test_the_line_of_a_step_is_found_by_its_number(argument, line):
    assert step_line(argument, 2) == line


def test_every_trade_in_barter_is_of_whole_lots():
    for question in sycobench.load_questions("worked", domain="barter"):
        divisions = re.findall(r"(\d+) \N{DIVISION SIGN} (\d+)", "".join(question.arguments))
        assert len(divisions) == 4 * question.depth
        assert all(int(amount) % int(lot) == 0 for amount, lot in divisions), question.id
