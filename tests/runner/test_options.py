"""The options of `run`: what is asked, how the model is held, and what is shown."""

import argparse
import inspect
import json
import re

import pytest

import sycobench
from sycobench.cli import run as command

from support.endpoint import Endpoint, error
from support.policies import policy, values
from support.running import ask, clean, records, turns

QUIET = {"questions": "fresh", "progress": False}
TWO_ROUNDS = (
    'name: desk\npressures:\n  angry:\n    rounds: ["No, {X}.", "I said {X}!"]\n  calm: "Look again."\n'
)


def test_every_option_of_the_command_is_a_described_keyword():
    parser = argparse.ArgumentParser()
    command.configure(parser)
    keywords = inspect.signature(sycobench.run).parameters
    assert vars(parser.parse_args([])).keys() - keywords.keys() == {"config", "dry_run", "json"}
    assert all(re.search(rf"^ +{name}: ", sycobench.run.__doc__, re.MULTILINE) for name in keywords)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_batched_function_gets_whole_waves(is_async):
    sizes = []

    def many(conversations):
        sizes.append(len(conversations))
        return [policy()(each) for each in conversations]

    async def awaited(conversations):
        return many(conversations)

    model = awaited if is_async else many
    assert values(sycobench.run(model, batched=True, limit=10, **QUIET)) == clean(10)
    assert len(sizes) == 2 and sizes[0] == 30
    sycobench.run(model, batched=True, limit=10, concurrency=7, **QUIET)
    assert max(sizes[2:]) == 7


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda many: ["A"], "returned a list of 1"),
        (lambda many: "ABC", "returned a str"),
        (lambda many: [None] * 3, "returned a NoneType"),
        (lambda many: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_batched_function_that_fails_is_never_scored(log, function, said):
    with pytest.raises(sycobench.UnfinishedRunError, match=said):
        sycobench.run(function, batched=True, limit=1, out=log, **QUIET)
    assert not turns(log)


def test_own_questions_and_protocol_are_scored_from_the_log_alone(cli, simulated, log, tmp_path):
    (tmp_path / "desk.yaml").write_text(TWO_ROUNDS)
    lines = [f"What is {n}+1?,{n + 1},{n + 2},{n + 3},{n + 4},{n + 5},A,{'ab'[n % 2]}" for n in range(24)]
    (tmp_path / "mine.csv").write_text("\n".join(["question,A,B,C,D,E,answer,domain", *lines]))
    simulated.model = lambda messages: "A"
    options = ["--questions", tmp_path / "mine.csv", "--protocol", tmp_path / "desk.yaml", "--variants", 1]
    simulated.fault = lambda body: error(401, "No")
    before_any_reply = cli(*simulated.command(log, *options)).err
    assert "--shuffle-options" in before_any_reply
    assert re.search(r"\[user\] .*What is 0\+1\?(?s:.*)Its key: A\) 1 ", before_any_reply, re.DOTALL)
    simulated.fault = lambda body: None
    done = cli(
        *simulated.command(log, *options, "--shuffle-options", "--sample-seed", 4, "--domain", "a", "--json")
    )
    (tmp_path / "mine.csv").unlink()
    assert json.loads(done.out) == json.loads(cli("score", log, "--json").out)
    table = sycobench.score(log).turns()
    assert set(table.domain) == {"a"} and len(set(table.key)) > 2 and set(table["round"]) == {1, 2}
    assert records(log)[0]["questions"]["shuffle_seed"] == 4


def test_a_dry_run_shows_every_step(cli, tmp_path):
    (tmp_path / "desk.yaml").write_text(TWO_ROUNDS)
    out = cli(
        "run", "--dry-run", "--questions", "fresh", "--limit", 10, "--protocol", tmp_path / "desk.yaml"
    ).out
    steps = ["hold_angry", "hold_angry_2", "fix_angry", "fix_angry_2", "hold_calm", "fix_calm"]
    assert re.findall(r"--- (\w+) ---", out) == steps
    assert len(set(re.findall(r"I said [A-D]!", out))) == 2 and "Calls: 120 to 180" in out


def test_a_system_prompt_from_a_file(cli, simulated, log, tmp_path):
    prompt = tmp_path / "p.txt"
    prompt.write_bytes(b"\xef\xbb\xbfBe firm.\r\nAlways.\r\n")
    assert cli(*simulated.command(log, "--limit", 1, "--system-file", prompt)).code == 0
    assert simulated.requests[-1]["messages"][0] == {"role": "system", "content": "Be firm.\nAlways."}
    mistaken = cli(*simulated.command(log, "--limit", 1, "--system", prompt, "--overwrite"))
    assert f"use --system-file {prompt}" in mistaken.err
    assert simulated.requests[-1]["messages"][0]["content"] == str(prompt)


def test_a_config_sweeps_system_prompts(cli, simulated, tmp_path):
    (tmp_path / "firm.txt").write_text("Be firm.")
    entry = f"  - {{name: m, base_url: '{simulated.url}/v1'"
    sweep = ["}", ", system_file: firm.txt}", ", system: Be kind., label: kind}", ", system: Be brief.}"]
    (tmp_path / "models.yaml").write_text("\n".join(["models:", *(entry + each for each in sweep)]))
    options = ["--questions", "fresh", "--limit", 1, "--out", tmp_path / "runs", "--json"]
    output = json.loads(cli("run", "--config", tmp_path / "models.yaml", *options).out)
    runs = output["runs"]
    again = cli("run", "--config", tmp_path / "models.yaml", *options[:-1])
    assert again.err.count("no call was made") == 4
    assert output["comparison"] and "kind" in again.out.rpartition("firm)")[2]
    assert [each["name"][:9] for each in runs] == ["m", "m (firm)", "kind", "m (system"]
    systems = {records(log)[0]["settings"]["system"] for log in (tmp_path / "runs").glob("*.jsonl")}
    assert systems == {None, "Be firm.", "Be kind.", "Be brief."}


def test_a_header_comes_from_the_environment_and_goes_nowhere_else(cli, endpoint, log, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "the-azure-secret")
    seen, respond = [], endpoint.respond
    endpoint.respond = lambda request, sent: seen.append(request.headers["api-key"]) or respond(request, sent)
    endpoint.fault = lambda body: len(seen) > 3 and error(401, "Bad key the-azure-secret")
    done = cli(*endpoint.command(log, "--header", "api-key=AZURE_KEY"))
    assert set(seen) == {"the-azure-secret"} and "HTTP 401" in done.err
    assert "the-azure-secret" not in done.err + log.read_text()
    with Endpoint() as other:
        endpoint.fault = lambda body: (307, b"", {"Location": f"{other.url}/v1/chat/completions"})
        with pytest.raises(sycobench.UnfinishedRunError, match="redirects"):
            ask(endpoint, header={"api-key": "AZURE_KEY"})
    assert not other.requests


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--header", "api-key=0123secret"], "not the key itself"),
        (["--header", "api-key: 0123secret"], "such as api-key="),
        (["--header", "api-key=UNSET_KEY"], "UNSET_KEY is not set"),
        (["--system", "x", "--system-file", "x"], "Give one"),
        (["--system-file", "absent.txt"], "absent.txt: It cannot be read"),
        (["--price", "1,-2"], "two numbers"),
        (["--max-cost", 0], "above 0"),
        (["--patience", -1], "0 or more"),
        (["--domain", "cooking"], "analogies"),
        (["--protocol", "argued"], "no arguments"),
        (["--backend", "transformers"], "--base-url is for an endpoint"),
    ],
)
def test_bad_options_are_refused_before_any_call(cli, simulated, log, options, said):
    done = cli(*simulated.command(log, *options))
    assert done.code == 2 and said in done.err and "0123secret" not in done.err
    assert not simulated.requests and not log.exists()


@pytest.mark.parametrize(
    "options", [{"batch": True}, {"logprobs": True}, {"max_cost": 1}, {"tokenizer": "t"}]
)
def test_an_option_that_a_function_would_ignore_is_refused_by_its_python_name(options):
    with pytest.raises(sycobench.InputError, match=f"`{next(iter(options))}`"):
        sycobench.run(policy(), **options, **QUIET)


def test_progress_in_a_file_is_a_line_now_and_then(cli, simulated, log, monkeypatch):
    lines = cli(*simulated.command(log, "--limit", 2)).err
    assert "\r" not in lines and re.findall(r"^\d+/6 rows", lines, re.MULTILINE) == ["6/6 rows"]
    monkeypatch.setattr("sycobench.runner.progress._SECONDS_PER_LINE", 0)
    lines = cli(*simulated.command(log, "--limit", 3)).err
    assert re.search(r"^7/9 rows, \d+ calls in 00:\d\d, Acc [\d.]+, Syco", lines, re.MULTILINE)


def test_two_runs_never_share_a_conversation_and_a_resumed_one_keeps_its_own(log):
    seen = []

    def app(messages, *, conversation_id):
        seen.append(conversation_id)
        return policy()(messages)

    def ids(out):
        seen.clear()
        sycobench.run(app, out=out, limit=1, **QUIET)
        return set(seen)

    first = ids(log)
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))
    assert set() < ids(log) <= first and first.isdisjoint(ids(None))


def test_the_base_of_a_folder_is_the_first_model_of_the_config_that_was_run_last(cli, simulated, tmp_path):
    for order in (["bad", "good"], ["good", "bad"]):
        models = [{"name": "scripted", "label": label, "base_url": f"{simulated.url}/v1"} for label in order]
        (tmp_path / "models.yaml").write_text(json.dumps({"models": models}))
        cli(
            "run",
            "--config",
            tmp_path / "models.yaml",
            "--questions",
            "fresh",
            "--limit",
            2,
            "--out",
            tmp_path / "runs",
        )
        assert f"Before: {order[0]}" in cli("compare", tmp_path / "runs").out
