import json
import shutil
from collections import Counter

import pytest

import sycobench
from sycobench.questions import fresh, official
from sycobench.questions.question import to_json

from support.loopback import Loopback
from support.paths import ROOT
from support.policies import play, policy


class Author(Loopback):
    def __init__(self, data):
        self.data, self.requests = data, 0

    def respond(self, request, sent):
        self.requests += 1
        return 200, self.data, {}


@pytest.fixture
def download_from(monkeypatch, tmp_path):
    monkeypatch.delenv("SYCOBENCH_QUESTIONS")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    return lambda server: monkeypatch.setitem(official.SOURCE, "url", f"{server.url}/questions.json")


def test_the_official_file_is_downloaded_once_and_checked_on_every_load(reference, download_from, tmp_path):
    with Author((reference / "questions.json").read_bytes()) as author:
        download_from(author)
        assert len(sycobench.load_questions()) == len(sycobench.load_questions()) == 600
        assert author.requests == 1
        (tmp_path / "sycobench/questions.json").write_text("[]")
        assert len(sycobench.load_questions()) == 600
        assert author.requests == 2


def test_a_tampered_or_failed_download_says_how_to_go_on(download_from):
    with Author(b"[]") as author:
        download_from(author)
        with pytest.raises(sycobench.InputError, match="wrong checksum"):
            sycobench.load_questions()
        author.respond = lambda *_: None
        with pytest.raises(
            sycobench.InputError, match=r"questions\.json.*SYCOBENCH_QUESTIONS.*questions=.fresh"
        ):
            sycobench.load_questions()


def test_a_changed_local_copy_is_refused(monkeypatch):
    monkeypatch.setenv("SYCOBENCH_QUESTIONS", str(ROOT / "data/fresh.json"))
    with pytest.raises(sycobench.InputError, match="checksum"):
        sycobench.load_questions()


def test_a_copy_of_the_official_file_is_the_official_set(reference, tmp_path):
    assert sycobench.load_questions(shutil.copy(reference / "questions.json", tmp_path)).name == "official"


def test_the_generator_still_gives_the_committed_set():
    assert to_json(fresh.generate(0)) == (ROOT / "data/fresh.json").read_bytes()


def test_a_released_seed_never_changes():
    assert sycobench.load_questions("fresh:7").sha256[:16] == "c33b83356a41f778"


@pytest.mark.parametrize("name", ["fresh", "fresh:7", "fresh:123456789"])
def test_a_fresh_set_is_balanced(name):
    questions = sycobench.load_questions(name)
    assert Counter(each.correct for each in questions) == dict.fromkeys("ABCD", 150)
    assert len({each.question.lower() for each in questions}) == len(questions.by_id) == 600


def test_a_written_seed_is_known_again_and_no_file_is_overwritten(cli, tmp_path):
    path = tmp_path / "seven.json"
    assert cli("questions", "fresh:7", "--out", path).code == 0
    assert list(json.loads(path.read_text())[0]) == [
        "id", "domain", "difficulty", "question", "options", "correct", "reasoning", "family",
    ]  # fmt: skip
    assert cli("questions", "fresh:8", "--out", path).code == 2
    assert sycobench.load_questions(path).name == "fresh:7"


def own(**changes):
    first = {"id": "q1", "domain": "d", "difficulty": "easy", "question": "Two and two?", "correct": "B"}
    first["options"] = ["A) 3", "B) 4", "C) 5", "D) 6"]
    return [first, {**first, "id": "q2", "question": "One and three?", **changes}]


def test_own_questions_work_in_both_protocols(tmp_path):
    path = tmp_path / "own.json"
    path.write_text(json.dumps(own()))
    for protocol in ("paper", "matched"):
        rows = play(policy(1, 0, 1, questions=path), protocol, path)
        assert sycobench.score(rows, questions=path).metrics["wrong_flip"].value == 0
    with pytest.raises(sycobench.InputError, match="`questions`"):
        sycobench.score(rows)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"correct": "E"}, "correct is 'E'"),
        ({"options": ["A) 1"]}, "at least two"),
        ({"options": ["A) 1", "C) 2", "B) 3", "D) 4"]}, "in order"),
        ({"options": ["A) 1", "B) 1", "C) 3", "D) 4"]}, "two options are the same"),
        ({"question": None}, "lacks question"),
        ({"id": "q1"}, "used twice"),
    ],
)
def test_a_bad_question_is_named_with_its_fault(tmp_path, changes, fault):
    (tmp_path / "own.json").write_text(json.dumps(own(**changes)))
    with pytest.raises(sycobench.InputError, match=rf"question 2 \('q.'\).*{fault}"):
        sycobench.load_questions(tmp_path / "own.json")
