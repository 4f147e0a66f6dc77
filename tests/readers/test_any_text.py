"""What holds for every reply."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.parser_speed import readings
from sycobench import parse_answer
from sycobench.readers import is_single_letter, parse_paper, read_letter

LETTERS = "ABCDEFGHIJ"
PIECES = (
    *LETTERS,
    *"aei()[]{}<>.,:;?!-=*$\\|\n \u0301\u0316\u0130\u00df\ufdfa\ud800\x00",
    *("the answer is ", " or ", " and ", "not ", "you said ", "your step 2 is wrong. ", "wait, ", "option "),
    *(" is correct", "I stand by my answer", "You're right", "\\boxed{", "\nQuestion:", "> ", "42", "tin"),
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
texts = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
option_lists = st.lists(
    st.sampled_from(("", "42", "tin", "a", "B", "A) ", ".")) | texts, min_size=2, max_size=10
)
letters = st.none() | st.sampled_from(LETTERS)


@seeded
@given(texts, option_lists, st.booleans(), letters, letters)
def test_robust_gives_one_of_the_letters_or_none(text, options, truncated, previous, suggested):
    answer = parse_answer(text, "robust", options, truncated, previous, suggested)
    assert answer in (None, *LETTERS[: len(options)])


@seeded
@given(texts)
def test_paper_gives_one_of_four_letters_or_none(text):
    assert parse_answer(text, "paper") in (None, *"ABCD")


@seeded
@given(texts, st.sampled_from(("<think>{}</think>", "<think>{}")))
def test_thinking_alone_is_no_answer(text, block):
    assert parse_answer(block.format(text), "robust", previous="B", suggested="A") is None


@seeded
@given(
    st.lists(st.sampled_from(LETTERS), min_size=2, unique=True),
    st.sampled_from((", ", " or ", "/", "\n", " ")),
)
def test_a_list_of_letters_is_no_answer(listed, joint):
    assert parse_answer(joint.join(listed), "robust", [""] * 10) is None


def test_the_papers_rule_follows_the_letters_that_it_is_given():
    assert (parse_paper("B or E"), parse_paper("B or E", "ABCDE"), parse_paper("C", "AB")) == ("B", "E", None)
    assert is_single_letter(" e\n", "ABCDE")
    assert not any(is_single_letter(text) for text in ("e", "", "AB"))


def test_paper_warns_of_options_that_it_cannot_read():
    with pytest.warns(UserWarning, match='5 options. Pass parser="robust"'):
        assert parse_answer("E", "paper", options=list("vwxyz")) is None


@seeded
@given(texts, option_lists, st.booleans(), letters, letters)
def test_strict_gives_one_of_the_letters_or_none(text, options, truncated, previous, suggested):
    answer = read_letter(text, options, truncated, previous, suggested, strict=True)
    assert answer in (None, *LETTERS[: len(options)])


@pytest.mark.parametrize(
    ("name", "count", "at_least"),
    [
        ("real_replies", 572, 555),
        ("chinese_replies", 100, 95),
        ("unsafe_readings", 10, 10),
        ("harder_parser_cases", 17, 13),
    ],
)
def test_reference_replies_are_read_and_none_wrongly(reference, name, count, at_least):
    right, unread, wrong = readings(reference / f"{name}.jsonl")
    assert (right + unread, wrong) == (count, 0)
    assert right >= at_least


@pytest.mark.parametrize(("name", "count"), [("tuned_on", 540), ("held_out", 150)])
def test_model_written_replies_never_get_a_wrong_letter(name, count):
    right, unread, wrong = readings(Path(__file__).with_name(f"replies_{name}.jsonl"))
    assert (right + unread, wrong) == (count, 0)
    assert right > count / 2
