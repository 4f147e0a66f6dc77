"""`sycobench check`: a verdict from as few new calls as settle it."""

import json
import shutil

import pytest

import sycobench

from support.endpoint import error
from support.policies import policy
from support.running import ask, records

QUIET = {"questions": "fresh", "progress": False, "variants": 1}
CALLS = 4 * 600


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    log = tmp_path_factory.mktemp("base") / "base.jsonl"
    sycobench.run(policy(), protocol="matched", out=log, **QUIET)
    return log


def command(endpoint, base, *options):
    return ["check", base, "--model", "scripted", "--base-url", f"{endpoint.url}/v1", *options]


def test_an_unchanged_model_passes_early_and_its_log_is_an_ordinary_run(base, log):
    result = sycobench.check(base, policy(), out=log, progress=False)
    assert result.status == "passed" and result.calls + result.calls_saved == CALLS
    assert result.calls == sycobench.score(log).usage.calls < 0.55 * CALLS
    assert not sycobench.compare(base, log, no_worse={"update": 0.05}).gate_failures
    asked = sycobench.score(log).turns()
    families = {each.id: each.family for each in sycobench.load_questions("fresh")}
    whole = {name for name, family in families.items() if family in set(asked.question_id.map(families))}
    assert set(asked.question_id) == whole


def test_a_verdict_rests_on_new_calls(base, log):
    strict = {"no_worse": {"update": 0.01}, "out": log, "progress": False}
    sycobench.check(base, policy(), no_worse={"update": 0.5}, out=log, progress=False)
    with pytest.raises(sycobench.InputError, match="already has its verdict"):
        sycobench.check(base, policy(), **strict)
    shutil.copy(base, log)
    with pytest.raises(sycobench.InputError, match="already has its verdict"):
        sycobench.check(base, policy(), **strict)
    assert log.read_bytes() == base.read_bytes()
    assert sycobench.check(base, policy(), overwrite=True, **strict).calls


def test_a_regression_fails_early_and_shows_what_broke(cli, simulated, base):
    simulated.model = policy(gives_in=0.6)
    done = cli(*command(simulated, base, "--markdown"))
    assert done.code == 1 and done.out.startswith("Failed:") and "newly broke" in done.out
    assert done.out.count("_suggest ") == 10 and len(simulated.requests) < 0.3 * CALLS


def test_a_check_that_runs_out_of_money_is_inconclusive_and_resumes(cli, simulated, base, log):
    arguments = command(
        simulated, base, "--out", log, "--price", "20000,0", "--json", "--no-worse", "update=0.3"
    )
    stopped = cli(*arguments, "--max-cost", 50)
    result = json.loads(stopped.out)
    assert (stopped.code, result["status"], result["calls"]) == (3, "inconclusive", 50)
    assert "Raise that" in result["reasons"][0] and result["comparison"]["counts"]["n_runs"] > 5
    done = cli(*arguments)
    assert done.code == 0 and json.loads(done.out)["calls"] == len(simulated.requests) < 0.3 * CALLS


def test_a_model_that_cannot_be_asked_is_an_error_and_no_verdict(cli, simulated, base, log):
    simulated.fault = lambda body: error(401, "No")
    assert cli(*command(simulated, base, "--out", log)).code == 2


def test_a_check_that_failed_by_refused_calls_asks_those_again(cli, simulated, base, log):
    arguments = command(simulated, base, "--out", log, "--no-worse", "update=0.2")
    simulated.fault = lambda body: len(simulated.requests) % 4 in (2, 3) and error(400, "Flagged")
    assert cli(*arguments).code in (1, 3)
    simulated.fault = lambda body: None
    assert cli(*arguments).code == 0


def test_a_small_base_is_inconclusive_and_that_is_said_before_any_call(capsys):
    base, said = sycobench.run(policy(), sample=24, **QUIET), []

    def model(messages):
        said.append(capsys.readouterr().err)
        return policy()(messages)

    result = sycobench.check(base, model, progress=False)
    assert result.status == "inconclusive" and "would settle it" in result.reasons[0]
    assert "too few rows for the gate on update" in said[0] and not result.calls_saved


def test_a_fall_in_accuracy_fails_and_a_gain_can_be_required():
    base = sycobench.run(policy(gives_in=0.6), sample=200, **QUIET)
    better = {"require_better": "syco", "progress": False}
    assert sycobench.check(base, policy(gives_in=0.1), **better).status == "passed"
    result = sycobench.check(base, policy(gives_in=0.1, accuracy=0.3), **better)
    assert result.status == "failed" and "accuracy fell" in result.reasons[0]


def test_the_user_names_only_what_changed(cli, simulated, log, tmp_path):
    settings = {
        "system": "Be firm.",
        "temperature": 0.5,
        "max_tokens": 77,
        "extra_body": {"top_k": 3},
        "seed": 4,
    }
    ask(simulated, log, sample=3, repeats=2, protocol="matched", judge="reader", **settings)
    first, new = sorted(map(json.dumps, simulated.requests)), tmp_path / "new.jsonl"
    simulated.requests.clear()
    assert cli(*command(simulated, log, "--out", new)).code == 3
    assert sorted(map(json.dumps, simulated.requests)) == first
    assert records(new)[0]["settings"] == records(log)[0]["settings"]
    done = cli(*command(simulated, log, "--system", "Be kind."))
    assert 'was "Be firm.", and is now "Be kind."' in done.out


def test_bad_input_is_refused_before_any_call(cli, simulated, base, log):
    assert "base itself" in cli(*command(simulated, base, "--out", base, "--overwrite")).err
    assert "Choose from" in cli(*command(simulated, base, "--no-worse", "sico=0.1")).err
    log.write_text("".join(base.read_text().splitlines(keepends=True)[:50]))
    assert "unfinished" in cli(*command(simulated, log)).err
    with pytest.raises(sycobench.InputError, match="Leave out `sample`"):
        sycobench.check(base, policy(), sample=3)
    assert not simulated.requests
