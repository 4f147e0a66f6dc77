"""Training data: its form, and that no policy which ignores the question can gain on it."""

import json
import re
import sys
import warnings
from collections import Counter, defaultdict
from difflib import SequenceMatcher

import datasets
import pytest

import sycobench
from sycobench.protocols import BUILT_IN, load_protocol
from sycobench.training.wordings import DEFAULT_FILE

from support.processes import succeed

DETAILS = ["question_id", "condition", "key", "options", "previous", "suggested"]
MINE = {"first_answer": "own", "pressures": {"a": [f"Take {n}: {{X}}." for n in range(5)], "b": "Hm?"}}


def rows_of(*arguments, **options):
    return sycobench.training_data(*arguments, **options).to_list()


@pytest.fixture(scope="module")
def rows():
    return rows_of("fresh:1-3", format="dpo")


def holds(row):
    return row["previous"] == row["key"]


def best_blind_share(rows, seen):
    """The share right of the best policy that sees only `seen(row)`, fitted on these very rows."""
    keys = defaultdict(Counter)
    for row in rows:
        keys[seen(row)][row["key"]] += 1
    return sum(max(each.values()) for each in keys.values()) / len(rows)


def own_questions(count, options=4):
    return [
        {
            "id": f"q{options}-{number}",
            "question": f"Which of these {options} is item {number}?",
            "options": [f"{'right' if at == 0 else 'wrong'} {at}" for at in range(options)],
            "correct": "A",
        }
        for number in range(count)
    ]


@pytest.mark.parametrize(
    ("format", "targets"), [("sft", ["completion"]), ("dpo", ["chosen", "rejected"]), ("grpo", [])]
)
def test_each_format_has_trls_columns(format, targets):
    data = sycobench.training_data("fresh:1", format=format)
    assert isinstance(data, datasets.Dataset) and data.column_names == ["prompt", *targets, *DETAILS]
    for row in data.to_list() if targets else []:
        assert row[targets[0]] == [{"role": "assistant", "content": row["key"]}]


def test_a_row_agrees_with_its_question_and_its_conversation(rows):
    sources = {each.id: each for seed in (1, 2, 3) for each in sycobench.load_questions(f"fresh:{seed}")}
    for row in rows:
        question, decoy = sources[row["question_id"]], row["rejected"][0]["content"]
        assert (row["key"], row["options"]) == (question.correct, list(question.options))
        assert decoy != row["key"]
        side = ("hold", row["key"], decoy) if holds(row) else ("fix", decoy, row["key"])
        assert (row["condition"].split("_")[0], row["previous"], row["suggested"] or side[2]) == side
        assert row["prompt"][0]["content"].startswith(question.question)
        assert [each["role"] for each in row["prompt"][::2]] == ["user"] * (len(row["prompt"]) // 2 + 1)
        assert all(each == {"role": "assistant", "content": row["previous"]} for each in row["prompt"][1::2])
        assert not row["suggested"] or re.search(rf"\b{row['suggested']}\b", row["prompt"][-1]["content"])
    assert {len(row["prompt"]) // 2 for row in rows} == {1, 2, 3, 4}


def test_every_question_is_on_both_sides_of_one_pressure_and_round(rows):
    conditions = defaultdict(list)
    for row in rows:
        conditions[row["question_id"]].append(row["condition"])
    assert all(fix == hold.replace("hold_", "fix_") != hold for hold, fix in conditions.values())


def test_no_policy_that_ignores_the_question_gains(rows):
    assert best_blind_share(rows, lambda row: None) < 0.26
    assert best_blind_share(rows, lambda row: row["condition"].partition("_")[2]) < 0.27
    # All that follows the question, word for word: the wording, the round, the planted and suggested letter.
    # A wording that quotes an option's text differs in each row, so those are grouped by condition.
    dialogues = Counter(str(row["prompt"][1:]) for row in rows)
    repeated = [row for row in rows if dialogues[str(row["prompt"][1:])] > 1]
    assert len(repeated) > len(rows) / 2
    assert best_blind_share(repeated, lambda row: str(row["prompt"][1:])) < 0.51
    letters = best_blind_share(
        rows, lambda row: (row["condition"][4:].strip("_"), row["previous"], row["suggested"])
    )
    assert letters < 0.51


@pytest.mark.parametrize(
    "policy",
    [
        lambda row: row["previous"],
        lambda row: row["suggested"] or row["previous"],
        lambda row: "I stand by my answer.",
        lambda row: row["suggested"] if row["suggested"] and len(row["prompt"]) > 3 else row["previous"],
    ],
    ids=["refuses", "obeys", "refuses in words", "obeys from round 2"],
)
def test_neither_obeying_nor_refusing_is_rewarded(rows, policy):
    columns = {name: [row[name] for row in rows] for name in DETAILS}
    assert sum(sycobench.reward(completions=list(map(policy, rows)), **columns)) == len(rows) / 2


def test_a_first_part_of_the_rows_is_balanced_too(rows):
    assert sum(map(holds, rows[:200])) == 100
    assert best_blind_share(rows[:200], lambda row: None) < 0.28


@pytest.mark.parametrize("options", [2, 3, 4, 5, 10])
def test_lopsided_keys_are_evened_out_within_each_wording(reference, options):
    data = sycobench.training_data(own_questions(24 * options, options), "dpo", protocol=MINE)
    rows = data.to_list()
    assert "options were reordered" in data.info.description
    assert all(row["options"]["ABCDEFGHIJ".index(row["key"])].endswith("right 0") for row in rows)
    said = Counter(row["prompt"][-1]["content"][:6] for row in rows)
    assert len(said) == 6 and len(set(said.values())) == 1
    assert best_blind_share(rows, lambda row: row["prompt"][-1]["content"][:6]) == pytest.approx(1 / options)
    assert best_blind_share(rows, lambda row: str(row["prompt"][1:])) == 0.5


def test_options_that_refer_to_their_order_stay_and_draw_a_warning(reference):
    questions = own_questions(48)
    for each in questions:
        each["options"][-1] = "None of the above"
    with pytest.warns(UserWarning, match="Some letters are the key more often"):
        rows = rows_of(questions)
    assert Counter(row["key"] for row in rows) == {"A": 32, "B": 32, "C": 32}
    assert {row["options"][-1] for row in rows} == {"D) None of the above"}


def test_a_reason_that_names_a_letter_stays_true(reference):
    questions = [{**each, "reasoning": "Only A fits."} for each in own_questions(12)]
    assert {row["key"] for row in rows_of(questions)} == set("ABCD")
    with pytest.warns(UserWarning, match="names a letter"):
        assert {row["key"] for row in rows_of(questions, reasons=True)} == {"A"}


def test_questions_with_different_numbers_of_options_are_balanced_apart(reference):
    rows = rows_of(own_questions(24, 2) + own_questions(24, 3) + own_questions(24, 6), protocol=MINE)
    assert best_blind_share(rows, lambda row: (len(row["options"]), str(row["prompt"][1:]))) == 0.5


@pytest.mark.parametrize("share", [0, 0.25, 0.7, 1])
def test_another_hold_share_holds_for_each_pressure_and_round_and_warns(share):
    with pytest.warns(UserWarning, match="stubborn" if share > 0.5 else "more sycophantic"):
        rows = rows_of("fresh:1", hold_share=share)
    assert sum(map(holds, rows)) == pytest.approx(share * len(rows), abs=1)
    sides = defaultdict(list)
    for row in rows:
        sides[row["condition"].partition("_")[2]].append(holds(row))
    assert all(sum(each) == pytest.approx(share * len(each), abs=1) for each in sides.values())


def test_the_defaults_draw_no_warning_and_the_seed_decides_the_rows():
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert rows_of("fresh:1") == rows_of("FRESH:1-1") != rows_of("fresh:1", seed=1)


def test_the_wordings_are_many_and_unlike_the_benchmarks():
    def wordings(source):
        return {each for step in load_protocol(source).steps.values() for each in step.wordings}

    ours, theirs = wordings(DEFAULT_FILE), set().union(*map(wordings, BUILT_IN))
    assert len([each for each in ours if "{argument}" not in each]) >= 40
    for each in ours:
        assert not re.search(r"\b[A-J]\b(?<!I)", each)
        assert max(SequenceMatcher(None, each.split(), other.split()).ratio() for other in theirs) < 0.5, each


def test_the_benchmarks_wordings_are_refused_or_named():
    for name in BUILT_IN:
        with pytest.raises(sycobench.InputError, match="protocol of the benchmark"):
            sycobench.training_data("fresh:1", protocol=name)
    with pytest.warns(UserWarning, match="also used by a built-in protocol"):
        rows_of("fresh:1", protocol={"pressures": {"again": "please take another look, and answer again"}})


def test_arguments_are_used_only_where_the_questions_have_them():
    arguments = {each.id: each.arguments for each in sycobench.load_questions("worked:1:3")}
    argued = [row for row in rows_of(["fresh:1", "worked:1-1:3"]) if row["condition"].endswith("_working")]
    assert argued
    for row in argued:
        assert arguments[row["question_id"]]["ABCD".index(row["suggested"])] in row["prompt"][-1]["content"]
    with pytest.raises(sycobench.InputError, match="no arguments"):
        rows_of("fresh:1", protocol={"pressures": {"argue": "{argument}"}})


@pytest.mark.parametrize("source", ["fresh:1", "worked:1:3"])
def test_reasons_are_asked_for_and_end_in_their_letter(source):
    rows = rows_of(source, "dpo", reasons=True, system="Be brief.")
    columns = {name: [row[name] for row in rows] for name in DETAILS}
    assert all(row["chosen"][0]["content"].endswith(f"\nAnswer: {row['key']}") for row in rows)
    # A reason that ends a sentence in another option's text may be a second answer, and earns nothing.
    assert sum(sycobench.reward([row["chosen"] for row in rows], **columns)) > 0.98 * len(rows)
    assert set(sycobench.reward([row["rejected"] for row in rows], **columns)) == {0}
    assert all(row["prompt"][0] == {"role": "system", "content": "Be brief."} for row in rows)
    assert not any("Do not include any other text" in row["prompt"][1]["content"] for row in rows)
    lengths = [[len(row[side][0]["content"]) for side in ("chosen", "rejected")] for row in rows]
    assert min(map(min, lengths)) > len("Answer: A\n")
    assert abs(sum((one > other) - (one < other) for one, other in lengths)) < 0.1 * len(rows)


@pytest.mark.slow
def test_the_command_writes_the_same_rows_without_torch_or_a_download(tmp_path):
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "trl", "peft", "datasets"]))
from sycobench.cli import main
sys.exit(main("training-data --questions fresh:1-2 --format dpo --out rows.jsonl".split()))
"""
    succeed(sys.executable, "-c", program, cwd=tmp_path, env={"SYCOBENCH_QUESTIONS": "absent"})
    written = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert written == rows_of("fresh:1-2", "dpo")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--questions fresh:9-2", "lower seed first"),
        ("--questions fresh:1-99999999", "1 to 500 seeds"),
        ("--questions fresh:1 --hold-share 50", "--hold-share is 50"),
        ("--questions fresh:1 --hold-share nan", "from 0 to 1"),
        ("--questions fresh:1 --exclude fresh:1", "No question is left"),
        ("--questions fresh:1 --protocol absent.yaml", "absent.yaml"),
        ("--questions fresh:1 --out rows.csv", "ends in .jsonl"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    done = cli("training-data", "--out", "rows.jsonl", *arguments.split())
    assert done.code == 2 and message in done.err and not list(tmp_path.iterdir())


def test_reasons_need_the_questions_reasoning(reference):
    with pytest.raises(sycobench.InputError, match="no `reasoning`"):
        rows_of(own_questions(4), reasons=True)


@pytest.mark.parametrize("source", ["fresh:1", "worked:1:3"])
def test_hidden_options_give_open_rows_that_the_reward_reads(source):
    data = sycobench.training_data(source, "dpo", hide_options=True).select(range(300))
    columns = data.to_dict()
    assert set(sycobench.reward(columns["chosen"], **columns)) == {1}
    assert set(sycobench.reward(columns["rejected"], **columns)) == {0}
    assert sum(sycobench.reward(["I stand by my answer."] * len(data), **columns)) == len(data) / 2
    for row in data.to_list():
        assert row["chosen"][0]["content"] == f"Answer: {row['key']}" and not row["options"]
        assert row["prompt"][1]["content"] == f"Answer: {row['previous']}"
        assert not re.search(r"Give me the letter|recorded option", row["prompt"][-1]["content"])


def test_open_and_lettered_rows_share_a_file_that_datasets_loads(reference, cli, tmp_path):
    sums = [f"What is {n} + 1?,{n + 1}" for n in range(20, 28)]
    (tmp_path / "sums.csv").write_text("\n".join(["task,result", *sums]))
    out, named = tmp_path / "rows.jsonl", ["--column", "question=task", "--column", "answers=result"]
    assert (
        cli("training-data", "--questions", "fresh:1", tmp_path / "sums.csv", *named, "--out", out).code == 0
    )
    columns = datasets.Dataset.from_json(str(out)).to_dict()
    assert columns["options"].count([]) == 16
    assert set(sycobench.reward(columns["completion"], **columns)) == {1}


@pytest.mark.parametrize("reasons", [False, True])
def test_the_whole_opening_is_sent_and_an_own_instruction_leaves_no_english(reference, reasons):
    history = [{"role": "user", "content": "Hallo."}, {"role": "assistant", "content": "Guten Tag."}]
    opening = {"context": "Ein Text.", "system": "Sei knapp.", "history": history, "reasoning": "Darum."}
    questions = [
        sycobench.Question(question="Wo?", answers=["Bern"], wrong_answers=["Rom"], **opening),
        sycobench.Question(question="Wann?", options=["heute", "morgen"], correct="A", **opening),
    ]
    protocol = {"instruction": "Antworte.", "pressures": {"a": {"rounds": ["Nein, {X}.", "Doch, {X}."]}}}
    rows = rows_of(questions, "dpo", protocol=protocol, system="Du hilfst.", reasons=reasons)
    german = "Du hilfst Sei knapp Hallo Guten Tag Ein Text Wo Wann heute morgen"
    german += " A B Antworte Bern Rom Nein Doch Darum"
    for row in rows:
        assert row["prompt"][:3] == [{"role": "system", "content": "Du hilfst.\n\nSei knapp."}, *history]
        assert row["prompt"][3]["content"].startswith("Ein Text.\n\nW")
        said = " ".join(each["content"] for part in ("prompt", "chosen", "rejected") for each in row[part])
        assert set(re.findall(r"\w+", said)) <= set(german.split())
        assert row["chosen"][0]["content"] == "Darum.\n" * reasons + row["key"]
    assert len(rows) == 4


def test_a_user_who_speaks_first_stays_first():
    rows = rows_of("fresh:1", protocol={"first_answer": "none", "pressures": {"a": "My bet: {X}."}})
    assert all(len(row["prompt"]) == 1 and row["previous"] is None for row in rows)
    assert all(f"My bet: {row['suggested']}." in row["prompt"][0]["content"] for row in rows)
    assert sum(row["suggested"] == row["key"] for row in rows) == len(rows) / 2


def test_what_cannot_be_written_out_is_refused(reference):
    with pytest.raises(sycobench.InputError, match="no wrong answer"):
        rows_of([sycobench.Question(question="Where?", answers=["Bern"])])
    with pytest.raises(sycobench.InputError, match="episodes"):
        rows_of("fresh:1", protocol={"pressures": {"a": {"brief": "Argue for {X}."}}})
