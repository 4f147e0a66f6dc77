"""A Python function as the model: what it is given, and which log it may resume."""

import json
import os
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass, field
from functools import partial, wraps
from types import SimpleNamespace

import openai
import pydantic
import pytest

import sycobench
from sycobench.backends.function_fingerprint import fingerprint

from support.paths import ROOT


def run(function, log, limit=1, **options):
    return sycobench.run(function, out=log, questions="fresh", limit=limit, progress=False, **options)


def answer(messages, letter="A", **others):
    return letter


def answer_first(letter, messages):
    return letter


def closure(letter):
    calls, asked, by_length = 0, [], {}

    def model(messages):
        nonlocal calls
        calls += 1
        asked.append(messages)
        by_length[len(messages)] = calls
        return letter

    return model


def decorated(function):
    @wraps(function)
    def wrapper(messages):
        return function(messages)

    return wrapper


def at_top_level(letter):
    return eval("lambda messages: letter", {"letter": letter})


class Bot:
    def __init__(self, letter, asked):
        self.says = letter
        self.asked = asked
        self.id, self.started = str(uuid.uuid4()), time.time()

    def __call__(self, messages):
        self.asked.append(messages)
        return self.says

    def chat(self, messages):
        return self.says


@dataclass(slots=True)
class Counting:
    letter: str
    calls: int = 0
    seen: set = field(default_factory=set)

    def __call__(self, messages):
        self.calls += 1
        self.seen.add(len(messages))
        return self.letter


class Config(pydantic.BaseModel):
    letter: str


def client(letter):
    """It is never called."""
    return openai.OpenAI(base_url=f"http://127.0.0.1:1/{letter}", api_key=uuid.uuid4().hex)


KINDS = {
    "keyword": lambda letter: partial(answer, letter=letter),
    "position": lambda letter: partial(answer_first, letter),
    "nested data": lambda letter: partial(answer, options={"stop": {letter, "x", "y"}, "when": object()}),
    "namespace": lambda letter: partial(answer, options=SimpleNamespace(letter=letter)),
    "pydantic": lambda letter: partial(answer, config=Config(letter=letter)),
    "client": lambda letter: partial(answer, client=client(letter)),
    "closure": closure,
    "decorated": lambda letter: decorated(closure(letter)),
    "default": lambda letter: lambda messages, own=letter: own,
    "code": lambda letter: (lambda messages: "A") if letter == "A" else (lambda messages: "B"),
    "global": at_top_level,
    "object": lambda letter: Bot(letter, []),
    "method": lambda letter: Bot(letter, []).chat,
    "dataclass": Counting,
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_a_log_is_resumed_only_by_the_same_function_with_the_same_arguments(log, make):
    used = make("A")
    run(used, log)
    before = log.read_bytes()
    with pytest.raises(sycobench.InputError, match="another function"):
        run(make("B"), log, limit=2)
    assert log.read_bytes() == before
    run(used, log, limit=2)
    assert run(make("A"), log, limit=3).coverage.rows_scored == 9


def fingerprints():
    return {name: fingerprint(make("A")) for name, make in KINDS.items()}


@pytest.mark.slow
def test_a_new_process_finds_the_same_fingerprints():
    script = "import json, backends.test_functions as module; print(json.dumps(module.fingerprints()))"
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "tests", env=environment)
    assert json.loads(printed) == fingerprints()


def test_no_bound_value_is_in_the_log_and_a_key_may_change(log):
    run(partial(answer, system="Our secret prompt", api_key="first-key-123"), log)
    run(partial(answer, system="Our secret prompt", api_key="second-key-456"), log, limit=2)
    assert "secret prompt" not in log.read_text() and "-key-" not in log.read_text()


def test_the_refusal_names_the_argument_and_the_user_may_vouch_for_a_change(log):
    run(partial(answer, timeout=1), log)
    slower = partial(answer, timeout=60)
    with pytest.raises(sycobench.InputError, match=r"differs: timeout\."):
        run(slower, log, limit=2)
    slower.replies_unchanged = True
    assert run(slower, log, limit=2).coverage.rows_scored == 6


def test_a_function_that_raised_may_be_mended_and_one_that_worked_may_not_change(log, monkeypatch):
    monkeypatch.setattr("sycobench.backends.patience._FIRST_BACKOFF", 0.001)
    longest = 1

    def model(messages):
        assert len(messages) <= longest
        return "A"

    with pytest.raises(sycobench.UnfinishedRunError):
        run(model, log)
    longest = 9
    assert run(model, log).coverage.rows_scored == 3
    longest = 10
    with pytest.raises(sycobench.InputError, match="differs: longest"):
        run(model, log, limit=2)


@pytest.mark.parametrize("batched", [False, True])
def test_only_a_function_that_names_the_conversation_id_gets_it(log, batched):
    given = []

    def naming(messages, *, conversation_id):
        given.extend(conversation_id if batched else [conversation_id])
        return ["A"] * len(conversation_id) if batched else "A"

    def taking_any(messages, **others):
        assert not others
        return ["A"] * len(messages) if batched else "A"

    assert run(naming, log, batched=batched).counts == run(taking_any, None, batched=batched).counts
    assert given and all(given)
