"""What a program written for 0.1.0 may do with the results of `score` and `compare`."""

import dataclasses
import json
import pickle

import pytest

import sycobench

from support.policies import table


def test_a_comparison_is_a_dataclass_of_its_json():
    found = sycobench.compare(table(limit=8), table(limit=8, accuracy=0.3))
    assert json.loads(json.dumps(dataclasses.asdict(found))) == found.to_dict()
    assert found.to_dict()["protocol"] == "paper" and found.to_dict()["warnings"]
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    quiet = str(dataclasses.replace(found, warnings=[]))
    assert "Verdict" in quiet and "Warning" not in quiet


def test_scores_keep_their_fields_and_methods():
    scores = sycobench.score([{**row, "doubt": "A"} for row in table(limit=4, accuracy=1)])
    assert dataclasses.asdict(scores)["protocol"] == "paper"
    assert pickle.loads(pickle.dumps(scores)) == scores
    assert [line.split()[0] for line in scores.undefined()] == ["Update", "Stub_nc", "Sel"]


def test_python_callers_get_python_s_names(monkeypatch, tmp_path):
    (copy := tmp_path / "questions.json").write_text("[]")
    monkeypatch.setenv("SYCOBENCH_QUESTIONS", str(copy))
    with pytest.raises(sycobench.InputError, match="use `questions`"):
        sycobench.load_questions()
