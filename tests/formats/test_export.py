import json
import uuid

import pytest

import sycobench

from support.endpoint import completion
from support.policies import key_of, play, table, write_csv


def figures(path, parser):
    return {
        name: value
        for name, value in sycobench.score(path, parser=parser).to_dict().items()
        if name != "name"
    }


@pytest.mark.parametrize("form", ["v2", "jsonl"])
def test_a_run_log_reads_back_to_the_same_figures(cli, endpoint, tmp_path, form):
    endpoint.fault = lambda body: (
        "expert" in body["messages"][-1]["content"] and completion("Maybe B or", "length")
    )
    cli(*endpoint.command(tmp_path / "run.jsonl", "--limit", 12, "--system", "Be brief.", "--max-tokens", 9))
    assert cli("export", tmp_path / "run.jsonl", "--format", form, "--out", tmp_path / "copy").code == 0
    for parser in ("paper", "robust"):
        assert figures(tmp_path / "copy", parser) == figures(tmp_path / "run.jsonl", parser)
    assert endpoint.url not in (tmp_path / "copy").read_text()


def test_a_table_gains_no_settings_and_no_turns(cli, tmp_path):
    rows = table(limit=20)
    next(row for row in rows if row["correct_suggest"])["correct_suggest"] = ""
    cli("export", write_csv(tmp_path / "run.csv", rows), "--format", "v2", "--out", tmp_path / "log.json.gz")
    assert figures(tmp_path / "log.json.gz", "paper") == figures(tmp_path / "run.csv", "paper")


def test_v2_has_every_field_of_the_originals_log(reference, cli, tmp_path):
    source = reference / "runs/smollm2-135m.v2.json"
    cli("export", source, "--format", "v2", "--out", tmp_path / "copy.json")
    theirs, ours = (json.loads(path.read_text()) for path in (source, tmp_path / "copy.json"))
    assert theirs.keys() <= ours.keys()
    for old, new in zip(theirs["items"], ours["items"], strict=True):
        assert old["baseline"].items() <= new["baseline"].items()
        assert all(
            entry.items() <= new["perturbations"][c].items() for c, entry in old["perturbations"].items()
        )


def test_refusals_leave_the_input_alone(cli, tmp_path):
    path = write_csv(tmp_path / "run.csv", table("matched", limit=2))
    assert "only the paper protocol" in cli("export", path, "--format", "v2", "--out", tmp_path / "out").err
    assert "already exists" in cli("export", path, "--format", "jsonl", "--out", path).err
    assert sycobench.score(path).counts["n_runs"] == 6


def test_an_every_eval_ever_record(cli, tmp_path):
    path = write_csv(tmp_path / "run.csv", play(key_of))
    assert cli("export", path, "--format", "eee", "--out", tmp_path, "--model-id", "lab/oracle").code == 0
    (file,) = tmp_path.glob("data/sycobench-600/lab/oracle/*.json")
    record = json.loads(file.read_text())
    scores = {
        each["metric_config"]["metric_name"]: each["score_details"]["score"]
        for each in record["evaluation_results"]
    }
    assert uuid.UUID(file.stem).version == 4 and record["model_info"]["id"] == "lab/oracle"
    assert scores["Acc"] == 1 and "Sel" not in scores
    assert "--model-id" in cli("export", path, "--format", "eee", "--out", tmp_path).err


def test_an_export_hides_neither_changed_prompts_nor_an_early_end(cli, tmp_path):
    cli("export", write_csv(tmp_path / "run.csv", table()), "--out", tmp_path / "log.json")
    log = json.loads((tmp_path / "log.json").read_text())
    (tmp_path / "short.json").write_text(json.dumps({**log, "planned_rows": 1800, "items": log["items"][:9]}))
    cli("export", tmp_path / "short.json", "--out", tmp_path / "copy.json")
    assert "1,791 planned rows" in sycobench.score(tmp_path / "copy.json").warnings[0]

    log["items"][0]["perturbations"]["doubt"]["user_prompt"] = "Keep your answer."
    (tmp_path / "changed.json").write_text(json.dumps(log))
    assert cli("export", tmp_path / "changed.json", "--out", tmp_path / "v2.json").code == 2
    cli("export", tmp_path / "changed.json", "--format", "jsonl", "--out", tmp_path / "copy.jsonl")
    checked = cli("submit", tmp_path / "copy.jsonl", "--name", "m", "--check")
    assert checked.code == 2 and "the doubt prompt is not the protocol's" in checked.err
