"""Downloading the official questions for a server, from a stand-in."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import sycobench
from sycobench.errors import for_visitors
from sycobench.questions import official

from support.loopback import Loopback


class SlowAuthor(Loopback):
    def __init__(self, data):
        self.data, self.requests, self.may_answer = data, 0, threading.Event()

    def respond(self, *_):
        self.requests += 1
        self.may_answer.wait(30)
        return 200, self.data, {}


@pytest.fixture
def author(reference, monkeypatch, tmp_path):
    monkeypatch.delenv("SYCOBENCH_QUESTIONS")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    with SlowAuthor((reference / "questions.json").read_bytes()) as server:
        monkeypatch.setitem(official.SOURCE, "url", f"{server.url}/questions.json")
        yield server
        server.may_answer.set()
    official.limit_waiting(None)


def test_a_slow_download_holds_no_caller_and_is_shared(author):
    official.limit_waiting(0.2)
    with ThreadPoolExecutor(2) as workers:
        waiting = [workers.submit(sycobench.load_questions) for _ in range(200)]
        assert len(workers.submit(sycobench.load_questions, "fresh").result(timeout=15)) == 600
    assert all("still being downloaded" in for_visitors(each.exception()) for each in waiting)
    official.limit_waiting(None)
    deadline = time.monotonic() + 20
    while not author.requests and time.monotonic() < deadline:
        time.sleep(0.01)
    author.may_answer.set()
    assert len(sycobench.load_questions()) == 600 and author.requests == 1


def test_a_failure_tells_the_host_what_to_set_and_the_visitor_to_wait(author, monkeypatch, caplog):
    author.data = b"[]"
    author.may_answer.set()
    for copy in ("", "/no/such/file"):
        caplog.clear()
        monkeypatch.setenv("SYCOBENCH_QUESTIONS", copy)
        with pytest.raises(sycobench.InputError) as failure:
            sycobench.load_questions()
        told = for_visitors(failure.value)
        assert "Try again later" in told and "SYCOBENCH" not in told and "--" not in told
        assert "SYCOBENCH_QUESTIONS" in caplog.text
