"""What holds for every reply."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sycobench import parse_answer
from sycobench.readers import is_single_letter, parse_paper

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
    assert parse_answer(text) in (None, *"ABCD")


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
        assert parse_answer("E", options=list("vwxyz")) is None


def misread(path):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    context = ("options", "truncated", "previous", "suggested")
    answers = [parse_answer(case["text"], "robust", *(case[key] for key in context)) for case in cases]
    return len(cases), [got for got, case in zip(answers, cases, strict=True) if got != case["want"]]


def test_the_harder_reference_cases(reference):
    assert misread(reference / "harder_parser_cases.jsonl") == (17, [])


def test_real_replies_of_large_models(reference):
    count, answers = misread(reference / "real_replies.jsonl")
    assert len(answers) <= count / 100
    assert sum(answer is not None for answer in answers) <= 2


@pytest.mark.parametrize(("name", "count", "unread"), [("tuned_on", 540, 32), ("held_out", 150, 17)])
def test_model_written_replies_never_get_a_wrong_letter(name, count, unread):
    """The figures of docs/parsers.md. The writers of these model-labelled replies did not see the parser."""
    assert misread(Path(__file__).with_name(f"replies_{name}.jsonl")) == (count, [None] * unread)
