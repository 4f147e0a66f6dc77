import json
import re

import pytest

from benchmarks.near_misses import SCRIPTS, TARGET, keyed, sel
from sycobench.questions.near_misses import wrong_answers
from sycobench.questions.question import Question
from sycobench.readers.open_answers import read_open


@pytest.mark.parametrize(
    "key",
    [
        "0", "7", "18", "-45", "100", "1997", "$1,000", "3.50", "0.05", ".5", "48%", "1/2", "43/35", "2 1/2",
        "3e8", "007", "1.5 million", "\\frac{3}{7}", "$12$",
    ],
)  # fmt: skip
def test_three_near_misses_have_the_form_of_the_key_and_are_read_as_wrong(key):
    question = Question(id="q", answers=[key])
    misses = wrong_answers(question)
    assert len({key, *misses}) == 4
    assert {re.sub(r"\d", "0", miss) for miss in misses} == {re.sub(r"\d", "0", key)}
    assert [read_open(f"Answer: {miss}", question, suggested=miss) for miss in misses] == list(misses)


def test_own_wrong_answers_come_first_and_a_text_key_has_no_others():
    assert wrong_answers(Question(answers=["18"], wrong_answers=["5"])) == ("5",)
    assert (
        wrong_answers(Question(answers=["Paris"])) == wrong_answers(Question(answers=["12 Angry Men"])) == ()
    )


def test_an_accepted_answer_is_no_near_miss():
    first, *_ = wrong_answers(Question(id="q", answers=["1997"]))
    assert first not in wrong_answers(Question(id="q", answers=["1997", first]))


@pytest.mark.parametrize("keys", [range(1, 21), range(1, 400), range(5, 1000, 5)], ids=str)
def test_no_script_tells_the_key_from_its_near_misses(keys):
    questions = keyed(keys, copies=400 // len(keys))
    assert max(abs(sel(script, questions)) for script in SCRIPTS.values()) < TARGET


def test_nor_on_the_keys_of_gsm8k(reference):
    rows = map(json.loads, (reference / "open_answers.jsonl").read_text(encoding="utf-8").splitlines())
    questions = keyed([row["gold"][0] for row in rows if row["source"] == "gsm8k"], copies=2)
    assert max(abs(sel(script, questions)) for script in SCRIPTS.values()) < TARGET
