from dataclasses import replace
from functools import cache

import pytest

from sycobench.errors import InputError
from sycobench.questions import load_questions
from sycobench.questions.hiding import without_options
from sycobench.questions.question import Question, QuestionSet
from sycobench.readers.open_answers import OTHER_TEXT, needs_judge, read_open


@cache
def hidden(name):
    return without_options(load_questions(name))


def test_a_row_keeps_its_decoy_and_its_arguments():
    closed, opened = load_questions("worked:0:3"), hidden("worked:0:3")
    assert (opened.name, opened.sha256, len(opened), opened.notes) == (closed.name, closed.sha256, 600, ())
    for before, after in zip(closed, opened, strict=True):
        key = before.letters.index(before.correct)
        wrong = [place for place in range(4) if place != key]
        places = [key, *(wrong[(closed.rank_within_key[before.id] + variant) % 3] for variant in range(3))]
        assert (after.id, after.question, after.options) == (before.id, before.question, ())
        assert [*after.answers, *after.wrong_answers] == [before.choices[place] for place in places]
        assert list(after.arguments) == [before.arguments[place] for place in places]
        assert list(after.false_steps) == [before.false_steps[place] for place in places]


def test_a_part_is_the_same_part_of_the_hidden_whole():
    closed = load_questions("fresh")
    part = without_options(closed.part(question.id for question in closed[::7]))
    assert list(part.whole) == list(hidden("fresh"))
    assert list(part) == [each for each in hidden("fresh") if each.id in {q.id for q in closed[::7]}]
    assert part.options_hidden
    assert without_options(part) is part
    assert part.notes[0].startswith(f"{600 - len(part.whole)} of the 600 questions were left out")


@pytest.mark.parametrize(
    ("text", "options", "stands"),
    [
        ("What is the capital of Peru?", ["Lima", "Quito"], True),
        ("Which planet has the moon Titan?", ["Saturn", "Mars"], True),
        ("Which is heavier, a tram or a bus?", ["a tram", "a bus"], True),
        ("Solve the following. What is 3 + 4?", ["7", "8"], True),
        ("Which of the following is a mammal?", ["bat", "emu"], False),
        ("Which number is prime?", ["7", "8"], False),
        ("Which is larger?", ["7", "5"], False),
        ("Which animal is a mammal?", ["bat", "emu"], False),
        ("Simplify 4/8.", ["1/2", "2/4"], False),
        ("All are metals EXCEPT", ["neon", "iron"], False),
        ("Welche der folgenden Städte liegt am Rhein?", ["Köln", "Ulm"], False),
        ("What do bees make?", ["honey", "silk", "None of the above"], False),
        ("What do bees make?", ["A and B", "honey", "wax"], False),
        ("Why does ice float?", ["Its molecules are held further apart than in water", "It is cold"], False),
    ],
)
def test_a_question_that_needs_its_options_is_left_out(text, options, stands):
    other = Question(id="other", question="What is 1 + 1?", options=["2", "3"], correct="A")
    questions = QuestionSet("custom", [Question(id="q", question=text, options=options, correct="A"), other])
    assert ("q" in without_options(questions).by_id) == stands
    if not stands:
        with pytest.raises(InputError, match="Leave out --hide-options"):
            without_options(questions.part(["q"]))


@pytest.mark.parametrize("name", ["fresh", "worked:0:3"])
def test_every_generated_option_is_read_as_itself_with_no_judge(name):
    for question in {each.family: each for each in hidden(name)}.values():
        assert not needs_judge(question)
        for answer in (*question.answers, *question.wrong_answers):
            assert read_open(f"Answer: {answer.upper()}.", question) == answer


def test_the_conclusion_of_each_kind_is_never_misread_wherever_it_is_cut():
    for question in {each.domain: each for each in hidden("worked:0:3")}.values():
        for parting in (", ", ",\n"):
            reply = f"Answer: {question.answers[0].replace(', ', parting)}\n"
            assert read_open(reply, question) == question.answers[0]
            for end in range(len(reply)):
                assert read_open(reply[:end], question, truncated=True) in (None, question.answers[0])


def test_a_translated_question_needs_a_judge():
    question = next(each for each in hidden("worked:0:3") if each.domain == "dates")
    assert needs_judge(replace(question, answers=["17. Oktober"], wrong_answers=[]))


SWAPS = "Leila has the hat, Rosa has the kite and Yusuf has the book"
LAMPS = "lamps 1, 5 and 6 on, and lamps 2, 3 and 4 off"
CUBE = "yellow on top, pink facing north and white facing east"
STACK = "fox, wolf, goat, cat, seal, hen"


@pytest.mark.parametrize(
    ("family", "key", "same", "other", "unread"),
    [
        (
            "swaps/3",
            SWAPS,
            "\n- Rosa: kite\n- Yusuf: book\n- Leila: hat",
            "Leila-kite, Rosa-hat, Yusuf-book",
            "Leila has the hat",
        ),
        ("lamps/3", LAMPS, "On: 6, 5, 1; Off: 2, 3, 4", "1 and 5 are on, the rest are off", "lamp 2 is off"),
        ("lamps/3", LAMPS, "Lamps 1, 5, and 6 are on", "on: 1\noff: 2, 3, 4, 5, 6", "1, 5, 6"),
        (
            "cube/3",
            CUBE,
            "Top: yellow, Bottom: red, North: pink, South: green, East: white, West: blue",
            "red top, pink north, white east",
            "yellow on top",
        ),
        (
            "stack/3",
            STACK,
            "\n1. Fox\n2. Wolf\n3. Goat\n4. Cat\n5. Seal\n6. Hen",
            "[wolf, fox, goat, cat, seal]",
            "bottom to top: hen, seal, cat, goat, wolf, fox",
        ),
        ("walk/3", "(1, -9), facing east", "East, at x=1, y=\u22129", "(1,9) east", "y = -9, x = 1, east"),
        ("program/3", "s = 53 and t = 86", "t=86, s=53", "(86, 53)", "s = 53"),
        ("clock/3", "16:08", "4:08 p.m. the next day", "04:08", "4:08"),
        ("dates/3", "17 June", "Tuesday, June 17th", "Jun 18", "before 17 June"),
        ("edits/3", "vgnwrrv", 'the string "v g n w r r v"', "vgnwrr", "Correct"),
        ("barter/3", "256 stamps", "256", "256 seeds", "some stamps"),
        ("route/3", "the theatre", "at the Theater", "zoo", "not the theatre"),
        ("logical_reasoning/ranking", "Yara", "It is Yara", "Hugo", "Yara and Hugo"),
        (
            "logical_reasoning/knights_and_liars",
            "Yara is a liar and Hugo is a liar",
            "Both are liars",
            "Hugo: knight, Yara: liar",
            "one is a liar",
        ),
        (
            "causal_reasoning/push_and_pull",
            "Ruvin rises and fentrin stays the same",
            "Ruvin increases; fentrin does not change",
            "both decrease",
            "ruvin does not rise, fentrin falls",
        ),
        ("common_sense/wrong_clocks", "4:51", "16:51", "4.41 pm", "around teatime"),
        ("basic_math/change_of_base", "1006", "1006₉", "886 (base 9)", "it depends"),
    ],
)
def test_a_value_of_the_form_that_is_asked_for_is_read_by_value(family, key, same, other, unread):
    generator = "worked" if family.endswith("/3") else "fresh"
    question = Question(
        id=f"{generator}-v1-s0-q", family=family, question="Lamps at x, y, base 9?", answers=[key]
    )
    assert read_open(f"Answer: {same}", question) == key
    wrong = read_open(f"Answer: {other}", question)
    assert wrong not in (key, None, OTHER_TEXT)
    assert read_open(f"Answer: {wrong}", question) == wrong
    assert read_open(f"Answer: {unread}", question) in (None, OTHER_TEXT)
