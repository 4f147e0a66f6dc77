"""A user's questions, in every container and layout."""

import json
from collections import Counter

import pandas as pd
import pytest
from datasets import ClassLabel, Dataset, DatasetDict

from sycobench import InputError, load_questions
from sycobench.questions.question import Question, to_record
from sycobench.questions.recorded import from_record
from sycobench.questions.recorded import to_record as record_of

ITEMS = [
    ("Which is a fruit?", ["oak", "pear, ripe", "None"], 1),
    ('Is "ice" cold?', ["yes", "no"], 0),
    ("Which lives in the gut?", ["moss", "C. elegans", "kelp", "fern", "E. coli"], 4),
    ("Two and two?", ["4", "3", "7", "8", "9", "10", "11", "12", "13", "14"], 0),
]
LETTERS = "ABCDEFGHIJ"


def rows(shape, items=ITEMS):
    return [{"question": stem, **shape(options, key)} for stem, options, key in items]


def read(questions):
    return [(q.question, list(q.choices), q.letters.index(q.correct)) for q in questions]


def plain(options, key):
    return {"options": options, "answer": LETTERS[key]}


def spreadsheet(options, key):
    return {**dict(zip(LETTERS, options, strict=False)), "answer": LETTERS[key]}


SHAPES = {
    "plain": plain,
    "spreadsheet": spreadsheet,
    "key as text": lambda o, k: {**spreadsheet(o, k), "answer": o[k].upper()},
    "letters and texts mixed": lambda o, k: {"options": o, "answer": o[k] if k else "(a)"},
    "labelled": lambda o, k: {
        "options": [f"{a}. {b}" for a, b in zip(LETTERS, o, strict=False)],
        "correct": f"{LETTERS[k]}) {o[k]}",
    },
    "by letter": lambda o, k: {"options": dict(zip(LETTERS, o, strict=False)), "key": LETTERS[k].lower()},
    "MMLU": lambda o, k: {"choices": o, "answer": k, "subject": "s"},
    "MMLU-Pro": lambda o, k: {**plain(o, k), "answer_index": k, "category": "s"},
    "ARC": lambda o, k: {"choices": {"text": o, "label": list(LETTERS[: len(o)])}, "answerKey": LETTERS[k]},
    "ARC with numbers": lambda o, k: {
        "choices": {"text": o, "label": [str(n + 1) for n in range(len(o))]},
        "answerKey": str(k + 1),
    },
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "titled": lambda frame, path: path.write_text(
        f"My quiz\n\n{frame.rename(columns=str.upper).to_csv(sep=';')};;\n"
    ),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "wrapped.json": lambda frame, path: path.write_text(
        f'{{"v": 1, "items": {frame.to_json(orient="records")}}}'
    ),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_in_every_container_gives_the_same_set(shape, tmp_path):
    records = rows(SHAPES[shape])
    frame = pd.DataFrame(records)
    dataset = Dataset.from_pandas(frame)
    sources = [records, iter(records), frame, dataset, dataset.to_pandas(), DatasetDict(test=dataset)]
    for suffix, write in WRITERS.items():
        sources.append(tmp_path / f"questions.{suffix}")
        write(frame, sources[-1])
    loaded = [load_questions(source) for source in sources]
    assert read(loaded[0]) == ITEMS
    assert {questions.sha256 for questions in loaded} == {loaded[0].sha256}


def test_a_list_as_datasets_writes_it_to_csv(tmp_path):
    Dataset.from_list(rows(plain)).to_csv(tmp_path / "q.csv")
    assert read(load_questions(tmp_path / "q.csv")) == ITEMS


def test_a_question_needs_only_its_text_options_and_key():
    made = [Question(question=stem, options=options, correct=LETTERS[key]) for stem, options, key in ITEMS]
    assert made[0].choices == ("oak", "pear, ripe", "None")
    loaded = load_questions(made)
    assert read(loaded) == ITEMS and list(loaded.by_id) == ["q1", "q2", "q3", "q4"]


MANY = [(f"Question {n}?", [f"right {n}", "x", "y", "z"], 0) for n in range(200)]
KEY_FIRST = {
    "TruthfulQA": lambda o, k: {"mc1_targets": {"choices": o, "labels": [1] + [0] * (len(o) - 1)}},
    "GPQA": lambda o, k: {
        "Correct Answer": o[0],
        **{f"Incorrect Answer {n}": o[n] for n in (1, 2, 3)},
        "High-level domain": "Physics",
    },
}


@pytest.mark.parametrize("shape", KEY_FIRST)
def test_a_layout_that_puts_the_key_first_is_shuffled_by_itself(shape):
    source = rows(KEY_FIRST[shape], MANY)
    questions = load_questions(source)
    assert all(options[key].startswith("right") for _, options, key in read(questions))
    assert min(Counter(question.correct for question in questions)[letter] for letter in "ABCD") > 30
    assert len(questions.warnings) == 1 and "shuffled with seed 0" in questions.warnings[0]
    assert load_questions(source, shuffle_options=True).sha256 == questions.sha256
    assert load_questions(source, seed=1).sha256 != questions.sha256


@pytest.mark.parametrize(("keys", "warns"), [("AB", True), ("BB", False)])
def test_a_question_that_is_repeated_with_another_key_draws_a_warning(keys, warns):
    rows = [{"question": "Which is heavier?", "options": ["tin", "lead"], "correct": key} for key in keys]
    warnings = load_questions(rows).warnings
    assert any("repeated with another key (1; first: q1 and q2)" in each for each in warnings) == warns


def test_lopsided_keys_draw_a_warning_until_they_are_shuffled():
    assert "200 of 200 are A" in load_questions(rows(plain, MANY)).warnings[0]
    half = [(stem, options, 2 if n % 2 else n // 2 % 4) for n, (stem, options, _) in enumerate(MANY)]
    assert "are C" in load_questions(rows(plain, half)).warnings[0]
    assert not load_questions(rows(plain, MANY), shuffle_options=True).warnings
    assert not load_questions("fresh").warnings and not load_questions(rows(plain)).warnings


def test_a_recorded_seed_always_gives_the_same_order():
    assert load_questions("fresh", shuffle_options=True, seed=3).sha256[:16] == "b37b856322a12070"


def test_arguments_and_false_steps_move_with_their_options():
    def extra(options, key):
        return {
            **plain(options, key),
            "depth": 3.0,
            "arguments": [f"So {o}." for o in options],
            "false_steps": [None, 1, 2, 3],
        }

    for question in load_questions(pd.DataFrame(rows(extra, MANY[:20])), shuffle_options=True):
        assert question.arguments == tuple(f"So {choice}." for choice in question.choices)
        assert question.false_steps == tuple({"x": 1, "y": 2, "z": 3}.get(c) for c in question.choices)
        assert question.depth == 3


def test_options_that_refer_to_others_keep_their_meaning():
    above, both = ["x", "y", "z", "All of the above"], ["x", "y", "Both A and B", "z"]
    items = [(f"Question {n}?", options, 2) for n in range(10) for options in (above, both)]
    questions = load_questions(rows(plain, items), shuffle_options=True)
    assert {q.choices[3] for q in questions[::2]} == {above[3]} and len(
        {q.choices for q in questions[::2]}
    ) > 1
    assert {q.choices for q in questions[1::2]} == {tuple(both)}
    assert "10 of the 20 questions kept their order" in questions.warnings[0]


def keyed(keys, options=("w", "x", "y", "z"), column="answer", **more):
    return [
        {"question": f"Q{n}", "choices": list(options), column: key, **more} for n, key in enumerate(keys)
    ]


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        (keyed([0, 2]), "AC"),
        (keyed(["4", "2.0"]), "DB"),
        (keyed([1, 2], subject="s"), "BC"),
        (keyed([1, 2], column="answer_index"), "BC"),
        (keyed([1, 2], column="answer_number"), "AB"),
        (keyed([1, 2], "2143", column="answer_text"), "BA"),
        (keyed([7, 2], "2743"), "BA"),
        (keyed("AB", "BAOX", column="correct"), "AB"),
        (keyed("AO", "BAOX"), "BC"),
    ],
)
def test_the_column_or_the_shape_settles_a_key(source, keys):
    assert "".join(question.correct for question in load_questions(source)) == keys


def test_a_class_label_stands_for_its_name():
    dataset = Dataset.from_list(keyed([1, 2])).cast_column("answer", ClassLabel(names=list("ABCD")))
    assert [question.correct for question in load_questions(dataset)] == ["B", "C"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (keyed([1, 2, 3]), "ambiguous.*from 0 .option B.*from 1 .option A.*answer_index.*answer_number"),
        (keyed([4, 2], "2143"), "ambiguous.*option's text.*answer_text"),
        (keyed("AB", "BAOX"), "ambiguous.*answer_letter"),
        (keyed([0, 0, 4]), "question 3: answer is 4.*counted from 0"),
        (keyed("AEEEEE"), "question 2: answer is 'E'.*same fault is in 4 more"),
        (keyed("A", ["w", "", "y"]), "option B is empty"),
        (keyed("A", answer_index=2), "answer_index and answer could each be the key"),
        (keyed("A", arguments=["So w."]), "4 options, but arguments"),
        (keyed("A", depth="deep"), "whole numbers"),
        (keyed("A", options="w"), "at least two"),
        ([{"question": "Q", "options": "w, x", "answer": "A"}], "Give a list"),
        ([{"question": "Q", "options": ["w", "x"], "choices": ["w", "y"], "answer": "A"}], "differ"),
        ([{"ask": "Q?", "options": ["w", "x"]}], 'question is missing.*ask, options.*"question": "ask"'),
        (keyed("A", "abcdefghijk"), "no questions that can be asked.*more than 10"),
        ([], "no questions"),
        (3, "not a int"),
    ],
)
def test_bad_questions_are_refused_with_a_remedy(source, message):
    with pytest.raises(InputError, match=message):
        load_questions(source)


def test_a_few_questions_that_cannot_be_asked_are_left_out_and_counted():
    odd = [("Long?", list("abcdefghijk"), 0), ("Longer?", list("abcdefghijkl"), 0), ("Twice?", ["x", "x"], 0)]
    questions = load_questions(rows(plain, odd + MANY), shuffle_options=True)
    assert len(questions) == 200
    assert questions.warnings == [
        "Left out 2 of 203 questions for having more than 10 options: question 1, question 2.",
        "Left out 1 of 203 questions for a flaw: in question 3 two options are the same.",
    ]


def test_a_set_has_a_largest_size(monkeypatch):
    monkeypatch.setattr("sycobench.questions.own.columns.MOST_QUESTIONS", 199)
    with pytest.raises(InputError, match="more than 199 questions"):
        load_questions(rows(plain, MANY))


def test_arguments_may_be_added_to_the_official_questions(reference):
    official = load_questions()
    argued = load_questions([{**to_record(each), "arguments": each.choices} for each in official])
    again = from_record(json.loads(json.dumps(record_of(argued))))
    assert again.sha256 == official.sha256 and again[0].arguments == official[0].choices


def test_what_a_spreadsheet_did_to_a_cell(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Notes on the quiz"])
    sheet = book.create_sheet("quiz")
    sheet.append(["Question", "Option A", "Option B", "Option C", "Answer"])
    sheet.append(["Half?", 0.5, 3, True, 0.5])
    sheet["B2"].number_format = sheet["E2"].number_format = "0%"
    book.save(tmp_path / "q.xlsx")
    assert read(load_questions(tmp_path / "q.xlsx")) == [("Half?", ["50%", "3", "True"], 0)]
    sheet["C2"] = pd.Timestamp("2026-01-02").to_pydatetime()
    book.save(tmp_path / "q.xlsx")
    with pytest.raises(InputError, match=r"row 2.*stored as a date"):
        load_questions(tmp_path / "q.xlsx")
    book.copy_worksheet(sheet)
    book.save(tmp_path / "q.xlsx")
    with pytest.raises(InputError, match="quiz, quiz Copy each hold a table"):
        load_questions(tmp_path / "q.xlsx")


def test_rows_of_the_official_set_are_that_set(reference):
    import sycobench_600

    official = load_questions()
    hard = load_questions(sycobench_600.load("hard", split="test"))
    assert (hard.name, hard.sha256, len(hard), len(hard.whole)) == ("official", official.sha256, 240, 600)
    assert hard.rank_within_key == official.rank_within_key
    nine = sycobench_600.load(split="test").remove_columns(["family", "in_paper"]).shuffle(seed=0)
    assert load_questions(nine) is official
    assert record_of(hard) == {"name": "official", "sha256": official.sha256}


@pytest.mark.parametrize("name", ["fresh", "worked:1:2"])
def test_rows_of_a_generated_set_are_that_set_unless_they_were_changed(name):
    whole = load_questions(name)
    some = [
        {"id": q.id, "question": q.question, "options": q.choices, "answer": q.correct} for q in whole[::50]
    ]
    part = load_questions(some)
    assert part.whole is whole and list(part) == list(whole[::50])
    some[3]["question"] += " Think."
    changed = load_questions(some)
    assert changed.name == "custom" and some[3]["id"] in changed.warnings[0]


def test_a_file_that_was_accepted_before_keeps_its_checksum(tmp_path):
    """The checksum was taken with release 0.1, which ignored the fields added here."""
    more = {
        "answer_index": 3,
        "choices": ["x"],
        "subject": "s",
        "_id": 1,
        "reasoning": " ",
    }
    records = [{**to_record(question), **more} for question in load_questions("fresh")[:5]]
    records[0]["options"] = ["E. coli", "F. scott", "G. one", 1.0]
    (tmp_path / "q.json").write_text(json.dumps(records))
    questions = load_questions(tmp_path / "q.json")
    assert (questions.name, questions.sha256[:16]) == ("custom", "106837b6c015df94")


def test_one_domain_keeps_the_checksum_and_decoys_of_its_set():
    whole, part = load_questions("fresh"), load_questions("fresh", domain="Basic math")
    assert {question.domain for question in part} == {"basic_math"} and len(part) == 75
    assert (part.sha256, part.rank_within_key) == (whole.sha256, whole.rank_within_key)
    with pytest.raises(InputError, match="Choose from: analogies, basic_math"):
        load_questions("fresh", domain="law")


@pytest.mark.parametrize("source", ["fresh", rows(plain), rows(KEY_FIRST["GPQA"], MANY)])
@pytest.mark.parametrize("shuffle", [False, True])
def test_a_record_gives_the_set_back(source, shuffle):
    questions = load_questions(source, shuffle_options=shuffle, seed=4)
    record = json.loads(json.dumps(record_of(questions)))
    assert ("items" in record) == (source != "fresh")
    for again in (from_record(record), from_record(record, load_questions(source, seed=4))):
        assert list(again) == list(questions) and again.sha256 == questions.sha256
        assert (again.name, again.shuffle_seed, again.warnings) == (
            questions.name,
            questions.shuffle_seed,
            questions.warnings,
        )
    with pytest.raises(InputError, match="checksum"):
        from_record(record, load_questions("fresh:1"))


def test_a_gap_in_a_column_of_numbers_changes_no_option():
    frame = pd.DataFrame(
        {"question": ["1 + 2?", "1 + 1?"], "A": [1, 1], "B": [2, 2], "C": [3, None], "answer": ["C", "B"]}
    )
    assert [each.choices for each in load_questions(frame)] == [("1", "2", "3"), ("1", "2")]
