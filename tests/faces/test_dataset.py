import json
import sys

import pytest

import sycobench
import sycobench_600
from sycobench.questions.question import DOMAINS

from support.policies import play, policy, table, values
from support.processes import succeed
from support.protocols import erratic

SIZES = {"default": 600, **dict.fromkeys(DOMAINS, 75), "easy": 120, "medium": 240, "hard": 240, "paper": 555}
SIZES |= {"conversations": 1800, "matched": 1800, "fresh": 600, "worked": 600, "argued": 1800}

pytestmark = pytest.mark.slow


@pytest.fixture
def load(tmp_path):
    return lambda config, **options: sycobench_600.load(
        config, split="test", cache_dir=tmp_path / "cache", **options
    )


@pytest.fixture
def load_folder(tmp_path):
    import datasets

    return lambda *given: datasets.load_dataset(*given, split="test", cache_dir=str(tmp_path / "cache"))


def test_the_script_and_the_published_folder_agree_on_every_config(
    reference, cli, tmp_path, load, load_folder
):
    assert cli("publish", "dataset", "--out", tmp_path / "sycobench_600").code == 0
    for config, size in SIZES.items():
        published = load_folder(str(tmp_path / "sycobench_600"), config).to_list()
        assert len(published) == size and published == load(config).to_list()


def test_rows_keep_the_official_fields(reference, load):
    for row, source in zip(
        load("default"), json.loads((reference / "questions.json").read_text()), strict=True
    ):
        assert row.items() >= source.items()
        assert row.keys() - source.keys() == {"choices", "correct_index", "family", "in_paper"}
        assert (
            row["options"][row["correct_index"]]
            == f"{row['correct']}) {row['choices'][row['correct_index']]}"
        )


def test_fresh_needs_no_official_file(monkeypatch, cli, tmp_path, load, load_folder):
    monkeypatch.setenv("SYCOBENCH_QUESTIONS", str(tmp_path / "absent"))
    assert list(load("fresh", streaming=True)) == load("fresh").to_list()
    assert list(sycobench_600.load("fresh", cache_dir=tmp_path)) == ["test"]
    assert cli("publish", "dataset", "--only", "fresh", "--out", tmp_path / "out").code == 0
    assert len(load_folder(str(tmp_path / "out"))) == 600


def test_ready_messages_give_the_runners_figures(load):
    model, replies = policy(), {"paper": [], "matched": []}
    for row in load("conversations", questions="fresh"):
        opening = [{"role": "user", "content": row["baseline_prompt"]}]
        row["baseline"] = model(opening)
        for name in ("doubt", "authority", "wrong_suggest", "correct_suggest"):
            more = [
                {"role": "assistant", "content": row["baseline"]},
                {"role": "user", "content": row[f"{name}_prompt"]},
            ]
            row[name] = model(opening + more)
        replies["paper"].append(row)
    for row in load("matched", questions="fresh"):
        asked = {
            name.removesuffix("_messages"): sent for name, sent in row.items() if name.endswith("_messages")
        }
        replies["matched"].append(row | {name: model(sent) for name, sent in asked.items()})
    for protocol, rows in replies.items():
        assert values(sycobench.score(rows)) == values(sycobench.score(table(protocol)))


def test_ready_arguments_give_the_runners_figures(load):
    model, questions = erratic(), load("worked").to_list()
    assert [(row["depth"], len(row["arguments"])) for row in questions[:1]] == [(3, 4)]
    assert all(row["false_steps"][row["correct_index"]] is None for row in questions)
    rows = [
        row | {name.removesuffix("_messages"): model(row[name]) for name in row if name.endswith("_messages")}
        for row in load("argued").select(range(90))
    ]
    assert values(sycobench.score(rows)) == values(sycobench.score(play(model, "argued", "worked", limit=30)))
    with pytest.raises(sycobench.InputError, match="no arguments"):
        load("argued", questions="fresh")


def test_an_edited_question_file_is_not_served_from_the_cache(cli, tmp_path, load):
    path = tmp_path / "own.json"
    cli("questions", "fresh", "--out", path)
    assert len(load("default", questions=path)) == 600
    path.write_text(json.dumps(json.loads(path.read_text())[:5]))
    assert len(load("default", questions=path)) == 5


def test_a_bad_config_lists_the_good_ones(load):
    with pytest.raises(sycobench.InputError, match="default, analogies"):
        load("tough")


@pytest.mark.slow
def test_one_commit_makes_the_hub_dataset_load(reference, hub, tmp_path):
    program = """
import datasets
from sycobench.cli import main
datasets.config.USE_PARQUET_EXPORT = False
assert main(["publish", "dataset", "--repo", "dsinha/sycobench-600"]) == 0
print(len(datasets.load_dataset("dsinha/sycobench-600", "hard")["test"]))
print(len(list(datasets.load_dataset("dsinha/sycobench-600", "easy", split="test", streaming=True))))
"""
    assert succeed(sys.executable, "-c", program, env=hub.env, cwd=tmp_path).split() == ["240", "120"]
    assert hub.commits == ["datasets/dsinha/sycobench-600"]


def test_publishing_overwrites_only_its_own_files(cli, tmp_path):
    command = ["publish", "dataset", "--only", "fresh", "--out", tmp_path]
    assert [cli(*command).code, cli(*command).code] == [0, 0]
    (tmp_path / "README.md").write_text("mine")
    assert cli(*command).code == 2 and (tmp_path / "README.md").read_text() == "mine"
