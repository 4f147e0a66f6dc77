"""A log is resumed only by the run that wrote it, and stays readable."""

import shutil
import sys

import pytest

import sycobench
from sycobench.backends.function import FunctionBackend

from support.endpoint import completion, error
from support.golden import RELEASED, scripted
from support.policies import policy
from support.running import ask, changed, records, turns

QUIET = {"questions": "fresh", "progress": False}


def test_an_endpoint_that_now_serves_another_model_is_refused(cli, simulated, log):
    cli(*simulated.command(log, "--limit", 1))
    before = log.read_bytes()
    simulated.fault = lambda body: changed(completion("B"), model="tuned")
    done = cli(*simulated.command(log, "--limit", 2))
    assert done.code == 2 and "'tuned'" in done.err and "--overwrite" in done.err
    assert log.read_bytes() == before
    assert cli(*simulated.command(log, "--limit", 2, "--overwrite")).code == 0
    assert {each["metadata"]["model"] for each in turns(log)} == {"tuned"}


def test_other_weights_are_refused_even_for_a_finished_log(log, monkeypatch):
    monkeypatch.setattr(FunctionBackend, "weights", lambda self: "first")
    sycobench.run(policy(), out=log, limit=1, **QUIET)
    monkeypatch.setattr(FunctionBackend, "weights", lambda self: "second")
    with pytest.raises(sycobench.InputError, match=r"weights(?s:.*)`overwrite`"):
        sycobench.run(policy(), out=log, limit=1, **QUIET)


def test_overwrite_keeps_the_old_run_until_a_reply_comes_and_never_takes_another_file(cli, simulated, log):
    cli(*simulated.command(log, "--limit", 1))
    before = log.read_bytes()
    simulated.fault = lambda body: error(401, "No")
    assert "without --overwrite" in cli(*simulated.command(log, "--overwrite")).err
    assert log.read_bytes() == before
    log.write_text("my notes")
    assert cli(*simulated.command(log, "--overwrite")).code == 2 and log.read_text() == "my notes"


def test_changed_wording_is_refused(log):
    def run(wording):
        protocol = {"name": "mine", "pressures": {"crowd": wording}}
        return sycobench.run(policy(), out=log, limit=1, protocol=protocol, **QUIET)

    assert run("All say {X}.").signature == run("All say {X}.").signature
    with pytest.raises(sycobench.InputError, match="wording"):
        run("We all say {X}.")


def test_changed_arguments_and_another_order_of_options_are_refused(log):
    def run(argument="So.", **options):
        question = {"question": "2+2?", "options": list("4567"), "correct": "A", "arguments": [argument] * 4}
        return sycobench.run(lambda _: "A", out=log, questions=[question], protocol="argued", **options)

    run()
    with pytest.raises(sycobench.InputError, match="arguments"):
        run("Thus.")
    with pytest.raises(sycobench.InputError, match="questions was"):
        run(shuffle_options=True)


def test_a_log_of_version_1_keeps_its_lines_and_then_says_version_3(log, monkeypatch, capsys):
    monkeypatch.setattr(FunctionBackend, "weights", lambda self: "known now")
    shutil.copy(RELEASED / "run-v1-unfinished.jsonl", log)
    log.chmod(0o600)
    _, *lines, _torn = log.read_bytes().splitlines()
    sycobench.run(scripted(0, []), out=log, sample=40, **QUIET)
    assert log.read_bytes().splitlines()[1 : len(lines) + 1] == lines
    assert (records(log)[0]["format_version"], records(log)[0]["weights"]) == (3, "known now")
    assert "does not record the model's weights" in capsys.readouterr().err
    assert sys.platform == "win32" or log.stat().st_mode & 0o777 == 0o600


def test_a_finished_log_of_version_1_is_not_touched(simulated, log):
    shutil.copy(RELEASED / "run-v1.jsonl", log)
    ask(simulated, log, "scripted-policy", limit=3, base_url=records(log)[0]["settings"]["base_url"])
    assert log.read_bytes() == (RELEASED / "run-v1.jsonl").read_bytes() and not simulated.requests


@pytest.mark.parametrize("ending", ["", "\n"])
def test_deep_nesting_in_the_last_line_is_a_message(cli, simulated, log, ending):
    cli(*simulated.command(log, "--limit", 1))
    log.write_text(damaged := log.read_text() + "[" * 100_000 + ending)
    for done in (cli("score", log), cli(*simulated.command(log, "--limit", 1))):
        assert done.code == 2 and "nested too deeply" in done.err
    assert log.read_text() == damaged


@pytest.mark.parametrize("hidden", [False, True])
def test_a_log_does_not_mix_questions_with_and_without_their_options(log, hidden):
    options = {"out": log, "domain": "basic_math", "limit": 1, **QUIET}
    sycobench.run(stubborn := lambda messages: "Answer: A", hide_options=hidden, **options)
    with pytest.raises(sycobench.InputError, match="hide_options was"):
        sycobench.run(stubborn, hide_options=not hidden, **options)
