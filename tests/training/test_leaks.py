"""No question that a model may be tested on gets into its training data."""

import json

import pytest

import sycobench


def stems(source):
    return {each.question.lower() for each in sycobench.load_questions(source)}


def own(stem):
    return {"question": stem, "options": ["one", "two", "three", "four"], "correct": "A"}


@pytest.mark.parametrize(
    "source", ["official", "Fresh", "fresh:00", "fresh:0-3", "worked", "worked:0:2", ["fresh:1", "fresh"]]
)
def test_a_test_set_is_refused_without_a_download(source, monkeypatch):
    monkeypatch.setenv("SYCOBENCH_QUESTIONS", "absent")
    with pytest.raises(sycobench.InputError, match="is a test set"):
        sycobench.training_data(source)


def test_so_is_a_copy_of_one(reference, cli, tmp_path):
    assert cli("questions", "fresh", "--out", tmp_path / "mine.json").code == 0
    for source in (reference / "questions.json", tmp_path / "mine.json", sycobench.load_questions("fresh")):
        with pytest.raises(sycobench.InputError, match="is a test set"):
            sycobench.training_data(source)


def test_stems_of_seed_0_and_of_excluded_sets_are_dropped_and_counted(cli, tmp_path):
    source = [each for seed in range(1, 6) for each in sycobench.load_questions(f"fresh:{seed}")]
    seed_0, excluded = stems("fresh"), stems("fresh:5") | stems("fresh:6")
    in_seed_0 = {each.id for each in source if each.question.lower() in seed_0}
    in_excluded = {each.id for each in source if each.question.lower() in excluded} - in_seed_0
    assert in_seed_0 and len(in_excluded) > 600
    out = tmp_path / "rows.jsonl"
    done = cli("training-data", "--questions", "fresh:1-5", "--exclude", "fresh:5-6", "--out", out)
    assert f"Dropped {len(in_seed_0)} question(s) whose stem occurs in seed 0" in done.err
    assert f"Dropped {len(in_excluded)} question(s) whose stem occurs in an excluded set" in done.err
    written = {json.loads(line)["question_id"] for line in out.read_text().splitlines()}
    assert written == {each.id for each in source} - in_seed_0 - in_excluded


def test_a_users_questions_are_checked_against_every_test_set(reference, caplog):
    copied = [sycobench.load_questions(name)[0].question for name in ("official", "fresh", "worked")]
    retyped = [own(stem.upper().replace(" ", "  ")) for stem in copied]
    data = sycobench.training_data([*retyped, own("Which number comes first?")])
    assert len(data) == 2 and data[0]["prompt"][0]["content"].startswith("Which number")
    for note in (
        "1 question(s) whose stem occurs in the official set",
        "2 question(s) whose stem occurs in seed 0",
    ):
        assert note in data.info.description and note in caplog.text


def test_seed_0_at_the_questions_own_depth_counts_too(reference):
    copied = {**own(sycobench.load_questions("worked:0:2")[0].question), "depth": 2}
    assert len(sycobench.training_data([copied, own("Which number comes first?")])) == 2


def test_a_users_questions_are_never_let_through_unchecked(monkeypatch):
    monkeypatch.setenv("SYCOBENCH_QUESTIONS", "absent")
    with pytest.raises(sycobench.InputError, match="SYCOBENCH_QUESTIONS"):
        sycobench.training_data([own("Which number comes first?")])


def test_a_test_question_is_found_in_any_opening_and_without_its_options(reference):
    stem = next(each.question for each in sycobench.load_questions("fresh") if ". " in each.question)
    passage, _, asked = stem.partition(". ")
    earlier = [{"role": "user", "content": stem}, {"role": "assistant", "content": "Sure."}]
    copies = [
        {"question": stem},
        {"question": stem, "context": "Some text."},
        {"question": asked, "context": f"{passage}."},
        {"question": "And twice that?", "history": earlier},
    ]
    questions = [sycobench.Question(**each, answers=["12"]) for each in [*copies, {"question": "A dozen?"}]]
    assert set(sycobench.training_data(questions)["question"]) == {"A dozen?"}


def test_one_question_about_another_passage_is_no_leak(reference):
    one, other = (sycobench.Question(question="How many?", context=f"{n} cats.", answers=[n]) for n in "35")
    assert set(sycobench.training_data([one, other], exclude=[one])["key"]) == {"5"}
