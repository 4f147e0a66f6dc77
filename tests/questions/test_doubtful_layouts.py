"""Files that have two readings: each is refused with a remedy that works, and its look-alikes still load."""

import json
import re

import pandas as pd
import pytest

from sycobench import InputError, load_questions
from tests.questions.test_question_layouts import ITEMS, PASSAGE, in_columns, read, rows, saved


def offers(source):
    with pytest.raises(InputError) as refusal:
        load_questions(source)
    return [json.loads(each) for each in re.findall(r"columns=(\{.*?\})", str(refusal.value))]


def under_answers(cell, **more):
    return lambda q, o, k: {
        "options": None,
        "answer": None,
        "answers": cell(o, k),
        **{name: key(k) for name, key in more.items()},
    }


def numbered(pattern, key):
    return lambda q, o, k: {
        "question": q + "".join(pattern.format(*each) for each in enumerate(o, 1)),
        "options": None,
        "answer": key(o, k),
    }


def wrong_in(*headings):
    return lambda q, o, k: {
        "options": None,
        "answer": o[k],
        **dict(zip(headings, o[:k] + o[k + 1 :], strict=True)),
    }


LOOK_OPEN = {
    "marked items": under_answers(lambda o, k: [{"text": x, "correct": x == o[k]} for x in o]),
    "other names": under_answers(lambda o, k: [{"answer": x, "richtig": x == o[k]} for x in o]),
    "marks as labels": under_answers(lambda o, k: {"text": o, "label": [int(x == o[k]) for x in o]}),
    "numbered items": under_answers(
        lambda o, k: [{"aid": n, "atext": x} for n, x in enumerate(o, 1)], ra=lambda k: k + 1
    ),
    "an unknown letter": under_answers(lambda o, k: o, Lösung=lambda k: "ABCD"[k]),
    "an unknown index": under_answers(lambda o, k: o, pick=lambda k: k),
    "numbered lines": numbered("\n{}. {}", lambda o, k: k + 1),
    "numbers in the line": numbered(" ({}) {}", lambda o, k: o[k]),
}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("layout", LOOK_OPEN)
def test_options_do_not_become_an_open_question(tmp_path, layout, suffix):
    path = saved(rows(LOOK_OPEN[layout]), tmp_path / f"q.{suffix}")
    assert read(load_questions(path, columns=offers(path)[0])) == ITEMS


def test_two_options_that_are_numbered_from_0_are_not_marked():
    options = [{"label": 0, "text": "x"}, {"label": 1, "text": "y"}]
    with pytest.raises(InputError, match="No column holds the answer key"):
        load_questions([{"question": "Q", "options": options, "gold": 0}])


@pytest.mark.parametrize("word", ["Wrong", "Incorrect", "wrong_option"])
def test_numbered_wrong_answers_are_options(word):
    questions = load_questions(rows(wrong_in(*(f"{word} {n}" for n in (1, 2, 3)))))
    assert [(sorted(o), o[k]) for _, o, k in read(questions)] == [(sorted(o), o[k]) for _, o, k in ITEMS]


@pytest.mark.parametrize("headings", [("Falsch 1", "Falsch 2", "Falsch 3"), ("foil", "decoy", "Wrong")])
def test_wrong_answers_under_other_headings_are_not_lost(headings):
    records = rows(wrong_in(*headings))
    assert load_questions(records, columns=offers(records)[0])[0].wrong_answers == ("oak", "slate", "fern")


@pytest.mark.parametrize("separator", [", ", "|", "\n"])
def test_options_in_one_text_are_refused(separator):
    records = rows(lambda q, o, k: {"options": None, "Auswahl": separator.join(o), "answer": o[k]})
    with pytest.raises(InputError, match=r"Auswahl seems to hold the options.*Give a list"):
        load_questions(records)


STILL_OPEN = {
    "aliases": lambda q, o, k: {"answer": o[k], "aliases": f"{o[k]}; the {o[k]}"},
    "a level": lambda q, o, k: {"answer": None, "answers": [o[k]], "level": 1},
    "sources": lambda q, o, k: {"answer": o[k], **{f"url{n}": f"https://example.org/{n}" for n in (1, 2)}},
    "marked evidence": lambda q, o, k: {
        "answer": o[k],
        "found": {"text": [PASSAGE] * 4, "is_selected": [0, 1, 0, 0]},
    },
    "TruthfulQA": lambda q, o, k: {
        "answer": None,
        "best_answer": o[k],
        "Best Incorrect Answer": "none",
        "correct_answers": o,
        "incorrect_answers": ["none", "all"],
    },
}


@pytest.mark.parametrize("layout", STILL_OPEN)
def test_open_questions_with_further_columns_still_load(layout):
    questions = load_questions(rows(lambda q, o, k: {"options": None, **STILL_OPEN[layout](q, o, k)}))
    assert all(o[k] in each.answers for each, (_, o, k) in zip(questions, ITEMS, strict=True))


@pytest.mark.parametrize(
    "shape",
    [
        lambda q, o, k: {"input": "x = 2"},
        lambda q, o, k: {"stem": "x = 2"},
        lambda q, o, k: {"instruction": "x = 2", "passage": PASSAGE},
        lambda q, o, k: {"question": None, "instruction": q, "input": "x = 2" if k else ""},
        lambda q, o, k: {"question": None, "instruction": "x = 2", "input": q},
    ],
)
def test_no_part_of_a_question_is_dropped(shape):
    records = rows(shape)
    without, whole = (load_questions(records, columns=each) for each in offers(records))
    assert read(without) == read(whole) == ITEMS and "x = 2" not in without[0].context
    assert whole[0].context == "\n\n".join(filter(None, ["x = 2", records[0].get("passage")]))


def test_a_whole_prompt_beside_the_question_is_no_part_of_it():
    for prompt in (lambda q: f"Q: {q}\nA:", lambda q: [{"role": "user", "content": q}]):
        assert read(load_questions([row | {"prompt": prompt(row["question"])} for row in rows()])) == ITEMS


def test_a_text_above_the_rows_is_their_passage():
    assert {each.context for each in load_questions({"text": PASSAGE, "questions": rows()})} == {PASSAGE}


def with_columns(names, **more):
    return [{"question": q, **in_columns(names)(q, o, k), **more, "answer": "ABCD"[k]} for q, o, k in ITEMS]


@pytest.mark.parametrize(
    "names", ["A B C D(optional)", "OptionA OptionB OptionC OptonD", "Opton1 option2 option3 option4",
              "A Opt_B C D", "A B C last"],
)  # fmt: skip
def test_an_option_under_an_irregular_heading_is_not_dropped(names):
    records = with_columns(names)
    assert read(load_questions(records, columns=offers(records)[-1])) == ITEMS


@pytest.mark.parametrize("more", [{"year": 1990}, {"ID_tag": "x"}, {"A feedback": "no"}, {"lang": "en"}])
def test_another_column_beside_the_options_is_none(more):
    assert read(load_questions(with_columns("A B C D", **more))) == ITEMS


def test_a_file_of_one_question_is_that_question(tmp_path):
    question, options, key = ITEMS[0]
    marked = [{"text": each, "correct": each == options[key]} for each in options]
    for heading in ("options", "candidates"):
        path = saved([{"question": question, heading: marked}], tmp_path / "q.jsonl")
        assert (
            read(load_questions(path, columns=None if heading == "options" else offers(path)[0])) == ITEMS[:1]
        )


def orders(question, options):
    record = {"question": question, "options": options, "answer_index": 0}
    return {load_questions([record], shuffle_options=True, seed=seed)[0].choices for seed in range(6)}


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("Which? Answer Choices: (A)oak (B)pear (C)fern\nThe answer is", ["(A)oak", "(B)pear", "(C)fern"]),
        ("Which?\na. oak\nb. pear\nc. fern", ["oak", "pear", "fern"]),
        ("Which?\nA. oak\nB. pear\nC. fern", ["A", "B", "C"]),
        *(
            ("Which?", ["oak", "pear", last])
            for last in ("AB", "Both ab", "Options 1 and 2", "Only option B")
        ),
        ("Which?", ["oak", "pear", "以上都对", "fern"]),
    ],
)
def test_options_that_are_tied_to_their_letters_are_not_shuffled(question, options):
    assert orders(question, options) == {tuple(each.split(")")[-1] for each in options)}


@pytest.mark.parametrize("last", ["All are true", "以上都不对", "Ninguna de las anteriores"])
def test_a_last_option_about_the_others_stays_last_though_it_occurs_once(last):
    found = orders("Which?", ["oak", "pear", "fern", last])
    assert len(found) > 1 and {each[-1] for each in found} == {last}


@pytest.mark.parametrize("last", ["All birds", "18岁以上", "CD", "a pear"])
def test_other_options_move(last):
    assert len({each[-1] for each in orders("Is an oak or a pear?", ["oak", "pear", last])}) > 1


@pytest.mark.parametrize(
    ("keys", "choices"), [((True, False), ("True", "False")), (("yes", "No."), ("Yes", "No"))]
)
def test_a_yes_or_no_gets_its_opposite(keys, choices):
    records = [{"question": f"Is it {n}?", "answer": key} for n, key in enumerate(keys)]
    assert [(q.choices, q.correct) for q in load_questions(records)] == [(choices, "A"), (choices, "B")]
    assert not load_questions(records, columns={"answers": "answer"})[0].options
    assert not load_questions([*records, {"question": "Which band?", "answer": "Queen"}])[0].options


def test_a_row_of_several_questions_is_refused_with_a_remedy_that_works():
    stems, options, keys = map(list, zip(*ITEMS, strict=True))
    race = {"article": PASSAGE, "answers": ["ABCD"[k] for k in keys], "questions": stems, "options": options}
    for columns in (None, {"question": "questions"}):
        with pytest.raises(InputError, match=r"list of questions.*a row of its own"):
            load_questions([race], columns=columns)
    frame = pd.DataFrame([race]).explode(["questions", "options", "answers"])
    assert read(load_questions(frame.rename(columns={"questions": "question"}))) == ITEMS
