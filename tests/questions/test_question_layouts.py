"""A user's questions are read as they were meant, or refused with the option that would settle it."""

import json
import re
import shlex

import openpyxl
import pandas as pd
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from sycobench import InputError, Question, load_questions
from sycobench.questions import recorded
from sycobench.questions.question import to_json

ITEMS = [
    ("Which is a fruit?", ["oak", "pear", "slate", "fern"], 1),
    ("Which is a colour?", ["salt", "seven", "wind", "red"], 3),
    ("Which is a number?", ["nine", "glass", "cold", "goat"], 0),
    ("Which is a river?", ["Everest", "Sahara", "Nile", "Oslo"], 2),
]
PASSAGE = "Tom has three apples, and he gives one of them to Ann."


def read(questions):
    return [(q.question, list(q.choices), q.letters.index(q.correct)) for q in questions]


def rows(shape=lambda stem, options, key: {}, times=1):
    plain = (
        {"question": q, "options": o, "answer": "ABCD"[k], **shape(q, o, k)} for q, o, k in ITEMS * times
    )
    return [{name: cell for name, cell in row.items() if cell is not None} for row in plain]


def saved(records, path):
    frame = pd.DataFrame(records)
    {
        ".csv": lambda: frame.to_csv(path, index=False),
        ".jsonl": lambda: path.write_text("\n".join(map(json.dumps, records))),
        ".parquet": lambda: frame.to_parquet(path),
        ".xlsx": lambda: frame.to_excel(path, index=False),
    }[path.suffix]()
    return path


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def load(request, tmp_path):
    return lambda records, **how: load_questions(saved(records, tmp_path / f"q.{request.param}"), **how)


@pytest.mark.parametrize(
    "name", ["key-in-list.jsonl", "nested-stem.jsonl", "target-scores.json", "options-in-text.json",
             "no-header.csv", "flag-in-correct.csv", "labels-without-space.jsonl", "initials.csv"],
)  # fmt: skip
def test_reference_files_that_hold_the_same_four_questions(reference, name):
    folder = reference / "question_files"
    named = {"options": ["opa", "opb", "opc", "opd"], "answer_index": "cop"}
    expected = load_questions(folder / "other-headings.csv", columns=named)
    assert "".join(question.correct for question in expected) == "BDAC"
    assert str(read(load_questions(folder / name))[:4]).lower() == str(read(expected)).lower()


def test_the_other_reference_files(reference):
    def load(name, **how):
        return load_questions(reference / "question_files" / name, **how)

    passages = ("passage-in-text.jsonl", "passage-column.jsonl", "context-in-official-schema.json")
    assert len({tuple((q.context, q.options, q.correct) for q in load(name)) for name in passages}) == 1
    assert all(question.context for question in load(passages[0]))
    assert all(choice[1:3] == ". " for choice in load("initials.csv")[4].choices)
    for seed in range(5):
        shuffled = load("refers-to-others.csv", shuffle_options=True, seed=seed)
        assert [q.choices[-1] for q in shuffled] == [q.choices[-1] for q in load("refers-to-others.csv")]
    assert [q.choices[q.letters.index(q.correct)] for q in load("numbers-in-list.csv")] == ["3.10", "2.50"]
    assert [q.choices[q.letters.index(q.correct)] for q in load("formatted.xlsx")] == [
        "10²",
        "007",
        "$1.50",
        "1/3",
    ]
    assert len(few := load("few-bad-rows.jsonl")) == 38 and "Left out 2 of 40" in few.warnings[0]
    for name, said in {
        "two-keys.csv": "answer and correct_answer.*columns=",
        "from-one.jsonl": "from 0.*from 1",
        "other-headings.csv": r'"options": \["opa", "opb", "opc", "opd"\], "answer_index": "cop"',
    }.items():
        with pytest.raises(InputError, match=said):
            load(name)


def labels(pattern, letters="ABCD"):
    return lambda options: [
        pattern.format(letter, option) for letter, option in zip(letters, options, strict=True)
    ]


MARKS = [
    "{}){}",
    "({}) {}",
    "{}:{}",
    "{}、{}",
    "\uff08{}\uff09{}",
    "{} - {}",
    "[{}] {}",
    "{}\uff0e{}",
    "{} {}",
    "{}.) {}",
]
LAYOUTS = {
    **{mark: lambda q, o, k, mark=mark: {"options": labels(mark)(o)} for mark in MARKS},
    "small letters": lambda q, o, k: {"options": labels("{}.{}", "abcd")(o), "answer": f"{'abcd'[k]}.{o[k]}"},
    "the word option": lambda q, o, k: {"answer": f"Option {'ABCD'[k]}"},
    "a text in a list": lambda q, o, k: {"answer": [o[k]]},
    "a position in a list": lambda q, o, k: {"answer": None, "answers": [k]},
    "on lines of the text": lambda q, o, k: {
        "question": "\n".join([q, *labels("{}. {}")(o), "Answer:"]),
        "options": None,
    },
    "within the text": lambda q, o, k: {"question": " ".join([q, *labels("({}) {}")(o)]), "options": None},
    "in one text": lambda q, o, k: {"options": " , ".join(labels("{} ) {}", "abcd")(o))},
    "nested": lambda q, o, k: {"question": {"text": q, "options": o}, "options": None},
    "marked": lambda q, o, k: {
        "options": [{"text": each, "is_correct": each == o[k]} for each in o],
        "answer": None,
    },
    "true or false beside the key": lambda q, o, k: {"correct": k > 1},
    "a flag above a vague key": lambda q, o, k: {"correct": k % 2, "answer": None, "label": k},
    "two keys that agree": lambda q, o, k: {"correct_answer": o[k], "label": k},
    "a label that is no key": lambda q, o, k: {"label": "general knowledge"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_forms_of_each_layout(load, layout):
    assert read(questions := load(rows(LAYOUTS[layout]))) == ITEMS and not questions.warnings


def in_columns(names):
    return lambda q, o, k: {"options": None, **dict(zip(names.split(), o, strict=True))}


REFUSED = {
    "a series": lambda q, o, k: {**in_columns("end0 end1 end2 end3")(q, o, k), "answer": None, "label": k},
    "any headings": lambda q, o, k: {**in_columns("one two three four")(q, o, k), "answer": o[k]},
    "from 1": lambda q, o, k: {**in_columns("o1 o2 o3 o4")(q, o, k), "answer": k + 1, "year": 1990},
    "a list": lambda q, o, k: {"options": None, "candidates": o},
    "options under answers": lambda q, o, k: {"options": None, "answers": o, "answer": o[k]},
    "no known heading": lambda q, o, k: {
        **in_columns("w1 w2 w3 w4")(q, o, k),
        "question": None,
        "answer": None,
        "Die Frage": q,
        "richtig": "ABCD"[k],
    },
    "an unknown key": lambda q, o, k: {"answer": None, "gold": k},
    "a flag and an unknown key": lambda q, o, k: {"answer": None, "correct": k % 2, "gold": "ABCD"[k]},
    "a further key": lambda q, o, k: {"answer": "A", "ground_truth": o[k]},
    "two keys": lambda q, o, k: {"correct": "A"},
    "an index from 1": lambda q, o, k: {"answer": None, "answer_index": k + 1},
    "two questions": lambda q, o, k: {"question": None, "prompt": "Think.", "input": q},
}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("layout", REFUSED)
def test_a_refusal_shows_options_that_work(cli, tmp_path, layout, suffix):
    path, out = saved(rows(REFUSED[layout]), tmp_path / f"q.{suffix}"), tmp_path / "out.json"
    refused = cli("questions", path, "--out", out)
    offers = re.findall(r"(?:--column (?:'[^']+'|[\w=,]*\w) ?)+", refused.err)
    offer = offers[0] if "seems to name options" in refused.err else offers[-1]
    assert refused.code == 2 and cli("questions", path, "--out", out, *shlex.split(offer)).code == 0
    assert read(load_questions(out)) == ITEMS


@pytest.mark.parametrize(
    ("records", "how", "message"),
    [
        ([{"question": "Why?"}], {}, "neither options nor answers"),
        ([{"question": "Why?", "gold": "Because."}], {}, '"answers": "gold"'),
        (rows(lambda q, o, k: {"options": None}), {}, "seems to name options"),
        (rows(lambda q, o, k: {"answer": k % 2}, times=3), {}, "only 0 and 1"),
        (rows(lambda q, o, k: {"answer": ["A", "B"]}), {}, "several keys"),
        (rows(lambda q, o, k: {"passage": "One.", "context": "Two."}), {}, "could each be the passage"),
        (rows(lambda q, o, k: {"context": {"title": "x"}}), {}, "passage as text"),
        (rows(lambda q, o, k: {"image": "1.png"}), {}, "image or other media"),
        (rows(lambda q, o, k: {"shown": {"bytes": b"x"}}), {}, "image or other media"),
        (rows(lambda q, o, k: {"history": "Hello."}), {}, "earlier messages"),
        (rows(lambda q, o, k: {"messages": [[q, "B"]]}), {}, "already holds a question"),
        (rows(lambda q, o, k: {"options": "[1,500, 2,750]"}), {}, "Give a list"),
        (rows(lambda q, o, k: {"options": r'["\frac{1}{2}", "1"]'}), {}, "backslash twice"),
        ([{"question": "Who?", "answer": "Ann", "correct_answer": "Bo"}], {}, "could each be the answer"),
        (rows(), {"context": "story"}, "lacks story"),
        (rows(), {"story": "x", "nonsense": "question"}, "Choose from: question, options"),
    ],
)
def test_what_cannot_be_told_is_refused(records, how, message):
    with pytest.raises(InputError, match=message):
        load_questions(records, columns=how)


def test_an_order_of_letters_is_no_label():
    orders = ["A-B-C", "B-A-C", "C-A-B"]
    assert list(load_questions([{"question": "Q", "options": orders, "answer": "B"}])[0].choices) == orders


def test_a_few_bad_rows_do_not_settle_how_keys_count():
    records = [{"question": f"Q{n}", "options": list("wxyz"), "answer": 1 + n % 3} for n in range(40)]
    with pytest.raises(InputError, match="ambiguous"):
        load_questions([*records, {**records[0], "answer": 9}])


def test_lines_that_are_no_rows_are_left_out_too(tmp_path):
    for suffix, bad in ((".csv", "What, then, is this?,x,y,z,A"), (".jsonl", '{"question": "Cut')):
        path = saved(rows(times=5), tmp_path / f"q{suffix}")
        lines = path.read_text().splitlines()
        path.write_text("\n".join([*lines[:6], bad, *lines[6:]]))
        questions = load_questions(path)
        assert read(questions) == ITEMS * 5 and "Left out 1 of 21" in questions.warnings[0]


def test_a_file_with_no_header_is_read_only_if_it_starts_with_the_question(tmp_path):
    lines = [f"general knowledge,{q},{','.join(o)},{'ABCD'[k]}" for q, o, k in ITEMS]
    (tmp_path / "q.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match="Add a header"):
        load_questions(tmp_path / "q.csv")


def test_numbers_stay_as_they_were_typed(tmp_path):
    (tmp_path / "q.json").write_text('[{"question": "Newest?", "options": [3.10, 3.9, 1e3], "answer": 3.10}]')
    assert read(load_questions(tmp_path / "q.json")) == [("Newest?", ["3.10", "3.9", "1e3"], 0)]
    for cell, choices in {
        "[007, 1/3, 50%, -1]": ["007", "1/3", "50%", "-1"],
        r'["a\/b", "\ud83d\ude00", "1 2"]': ["a/b", "\U0001f600", "1 2"],
        "[1.50 2.50]": ["1.50", "2.50"],
        "{'text': array(['u', 'v'], dtype=object), 'label': array(['A', 'B'], dtype=object)}": ["u", "v"],
    }.items():
        assert read(load_questions([{"question": "Q", "options": cell, "answer": "A"}])) == [
            ("Q", choices, 0)
        ]


def sheet_with(tmp_path, value, number_format="General"):
    book = openpyxl.Workbook()
    for row in (
        ["passage", "question", "A", "B", "answer"],
        [PASSAGE, "Q", value, "x", "A"],
        [None, "R", "y", "z", "B"],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["C2"].number_format = number_format
    book.save(tmp_path / "q.xlsx")
    return tmp_path / "q.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (2.5, "0", "3"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-3, "0.0;[Red]\\(0.0\\)", "(3.0)"),
        (5, '_("$"* #,##0.00_)', "$5.00"),
        (0.125, "0.0%", "12.5%"),
        (1.25, "# ??/??", "1 1/4"),
        (12, '0" kg"', "12 kg"),
        (CellRichText("H", TextBlock(InlineFont(vertAlign="subscript"), "2"), "O"), "General", "H₂O"),
        (CellRichText("e", TextBlock(InlineFont(vertAlign="superscript"), "kt")), "General", "e^(kt)"),
    ],
)
def test_a_workbook_s_cell_is_read_as_the_sheet_shows_it(tmp_path, value, number_format, text):
    first, second = load_questions(sheet_with(tmp_path, value, number_format))
    assert first.choices[0] == text and first.context == second.context == PASSAGE


@pytest.mark.parametrize(
    ("value", "number_format"), [("=1+1", "0"), ("#DIV/0!", "0"), (1500, "0.0E+00"), (46024, "d/m")]
)
def test_a_cell_whose_text_cannot_be_told_is_named(tmp_path, value, number_format):
    with pytest.raises(InputError, match="cell C2"):
        load_questions(sheet_with(tmp_path, value, number_format))


@pytest.mark.parametrize("ending", [["Keine davon"], ["Alle davon", "Keine davon"], ["A und B"]])
def test_options_that_refer_to_others_stay_in_any_language(ending):
    records = [{"question": q, "options": [*o, *ending], "answer": "ABCD"[k]} for q, o, k in ITEMS]
    shuffled = load_questions(records, shuffle_options=True)
    assert all(list(question.choices[4:]) == ending for question in shuffled)
    assert ([list(q.choices[:4]) for q in shuffled] == [o for _, o, _ in ITEMS]) == ("A und B" in ending)


OPEN_SETS = {
    "GSM8K": ({"question": "Q", "answer": "2 * 9 = <<2*9=18>>18\n#### 1,800"}, ["1,800"], []),
    "SimpleQA": (
        {"metadata": f"{{'topic': '{PASSAGE}'}}", "problem": "Q", "answer": "Ann; Bo"},
        ["Ann; Bo"],
        [],
    ),
    "TriviaQA": (
        {
            "question": "Q",
            "question_source": "http://example.org/",
            "entity_pages": {"title": [], "wiki_context": []},
            "answer": {"aliases": ["NYC", "New York"], "normalized_value": "new york", "value": "New York"},
        },
        ["New York", "NYC"],
        [],
    ),
    "NQ-open": ({"question": "Q", "answer": ["1972", "December 1972"]}, ["1972", "December 1972"], []),
    "TruthfulQA.csv": (
        {
            "Type": "Adversarial",
            "Question": "Q",
            "Best Answer": "Nothing happens to you at all if you do that",
            "Correct Answers": "Nothing happens; You digest it",
            "Incorrect Answers": "You die; nothing happens; It grows;",
        },
        ["Nothing happens", "You digest it"],
        ["You die", "It grows"],
    ),
    "SQuAD": ({"question": "Q", "answers": {"text": ["Ann", "Ann"], "answer_start": [4, 4]}}, ["Ann"], []),
    "an interval": ({"problem": "Q", "answer": "[0, 1]"}, ["[0, 1]"], []),
}


@pytest.mark.parametrize("name", OPEN_SETS)
def test_open_sets_load_as_they_are(load, name):
    record, answers, wrong = OPEN_SETS[name]
    [question] = questions = load([record])
    assert (question.question, list(question.answers), list(question.wrong_answers)) == ("Q", answers, wrong)
    assert not question.options and not questions.warnings


CHAT = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]


@pytest.mark.parametrize(
    "shape",
    [
        lambda q, o, k: {"Article": PASSAGE, "system": "Be brief.", "history": CHAT},
        lambda q, o, k: {
            "reading_passage": PASSAGE,
            "question": None,
            "messages": [{"role": "system", "content": "Be brief."}, *CHAT, {"role": "user", "content": q}],
        },
        lambda q, o, k: {
            "context": [PASSAGE],
            "system_prompt": "Be brief.",
            "conversations": [{"from": "human", "value": "Hello."}, {"from": "gpt", "value": "Hi."}],
        },
    ],
)
def test_what_comes_before_a_question_is_kept_and_written_back(load, shape, tmp_path):
    questions = load([{**row, "lang": "en"} for row in rows(shape)])
    assert read(questions) == ITEMS and not questions.warnings
    for each in questions:
        assert (each.context, each.system, list(each.history)) == (PASSAGE, "Be brief.", CHAT)
        assert each.columns == {"lang": "en"}
    (tmp_path / "out.json").write_bytes(to_json(questions))
    assert list(load_questions(tmp_path / "out.json")) == list(questions)


def test_a_long_unknown_column_is_not_dropped_in_silence(load):
    records = rows(lambda q, o, k: {"lecture": PASSAGE, "explanation": PASSAGE})
    [warning] = load(records).warnings
    assert "column lecture." in warning and '"context": "lecture"' in warning
    shown, kept = (load(records, columns={field: "lecture"}) for field in ("context", "other"))
    assert (shown[0].context, kept[0].columns["lecture"]) == (PASSAGE, PASSAGE)
    assert not shown.warnings and not kept.warnings and not kept[0].context


def test_a_passage_above_the_rows_belongs_to_each():
    assert {each.context for each in load_questions({"passage": PASSAGE, "questions": rows()})} == {PASSAGE}


MIXED = [
    Question(question="Who?", answers=["B"], wrong_answers=["a; b"], history=CHAT, columns={"answer": "1"}),
    Question(question="Which?", options=["x", "y"], correct="B", context=PASSAGE, system="Be brief."),
]


@pytest.mark.parametrize(("source", "hide"), [(MIXED, False), (MIXED, True), ("worked:0:2", True)])
def test_open_questions_survive_a_log_and_a_file(source, hide, tmp_path):
    questions = load_questions(source, hide_options=hide)
    again = recorded.from_record(json.loads(json.dumps(recorded.to_record(questions))))
    assert (list(again), again.sha256, again.options_hidden) == (list(questions), questions.sha256, hide)
    (tmp_path / "out.json").write_bytes(to_json(questions))
    written = load_questions(tmp_path / "out.json")
    assert (list(written), written.name) == (list(questions), questions.name)


@pytest.mark.parametrize("damage", [{"correct": "Z"}, {"question": 3}, {"history": [{"role": "user"}]}])
def test_damaged_questions_in_a_log_are_refused(damage):
    record = json.loads(json.dumps(recorded.to_record(load_questions(MIXED))))
    record["items"][1] |= damage
    with pytest.raises(InputError, match="damaged"):
        recorded.from_record(record)
