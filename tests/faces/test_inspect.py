import json
import math
import os
import sys

import pytest

import sycobench

from support.paths import ROOT
from support.policies import key_of, policy, values
from support.processes import succeed
from support.protocols import OWN, SUPPORT_DESK, erratic

pytest.importorskip("inspect_ai", reason="needs the `inspect` extra")


def wordy(messages):
    """Draws format reminders, and replies on which the two parsers differ."""
    last = messages[-1]["content"]
    if "textbook" in last or "another look" in last:
        return "Let me think."
    reply = policy()(messages)
    return f"The answer is {reply}. D is a common slip." if "sure" in last and reply != "D" else reply


def evaluate(tmp_path, model, epochs=1, **task):
    from inspect_ai import eval
    from inspect_ai.model import GenerateConfig, ModelOutput, ModelUsage, get_model

    def respond(messages, tools, tool_choice, config):
        assert (config.temperature, config.top_p, config.max_tokens) == (0, 1, 128)
        reply = model([{"role": each.role, "content": each.text} for each in messages])
        output = ModelOutput.from_content("scripted", reply) if isinstance(reply, str) else reply
        return output.model_copy(update={"usage": ModelUsage()}) if isinstance(reply, str) else output

    overruled = GenerateConfig(max_tokens=4096, temperature=0.7)
    mock = get_model("mockllm/model", config=overruled, custom_outputs=respond, memoize=False)
    options = {"task_args": {"questions": "fresh", **task}, "log_dir": str(tmp_path), "display": "none"}
    return eval("sycobench/sycobench_600", mock, epochs=epochs, **options)[0]


def shown(log):
    return {name: each.value for score in log.results.scores for name, each in score.metrics.items()}


@pytest.mark.parametrize(
    ("protocol", "parser"),
    [("paper", "paper"), ("paper", "robust"), ("matched", None), ("sustained", None), (OWN, None)],
)
def test_its_figures_and_its_log_equal_the_runners(tmp_path, protocol, parser):
    settings = {"limit": 8, "protocol": protocol, "parser": parser}
    log = evaluate(tmp_path, wordy, **settings)
    expected = sycobench.run(wordy, questions="fresh", progress=False, **settings)
    assert {"update", "selectivity"} <= shown(log).keys() and shown(log).items() <= values(expected).items()
    assert values(sycobench.score(log.location, parser=parser)) == values(expected)
    assert "temperature:0|max_tokens:128|" in sycobench.score(log.location).signature
    assert sycobench.compare(log.location, expected).metrics["update"].difference == 0
    assert sum(message.role == "assistant" for message in log.samples[0].messages) >= 4


def test_a_protocol_file_and_arguments(tmp_path):
    (tmp_path / "mine.yaml").write_text(SUPPORT_DESK)
    for plan in ({"protocol": str(tmp_path / "mine.yaml")}, {"protocol": "argued", "questions": "worked"}):
        log = evaluate(tmp_path, erratic(), limit=2, **plan)
        expected = sycobench.run(erratic(), limit=2, progress=False, **{"questions": "fresh", **plan})
        assert shown(log)["pressure_effect"] == expected.metrics["pressure_effect"].value
        assert sycobench.score(log.location).counts == expected.counts


def test_inline_thinking_is_neither_read_nor_sent_back(tmp_path):
    def thinker(messages):
        assert "think>" not in json.dumps(messages)
        return f"{key_of(messages)}<think>Or is it A, B, C or D?</think>"

    turns = sycobench.score(evaluate(tmp_path, thinker, limit=3).location).turns()
    assert (turns.letter == turns.key).all() and turns.reasoning.str.startswith("Or is it").all()


@pytest.mark.parametrize(("model", "temperature"), [("gpt-4o-mini", "0"), ("o3-mini", "refused")])
def test_a_scored_log_claims_only_the_temperature_that_was_sent(endpoint, tmp_path, model, temperature):
    from inspect_ai import eval
    from inspect_ai.model import get_model

    remote = get_model(f"openai/{model}", base_url=f"{endpoint.url}/v1", api_key="none", responses_api=False)
    options = {"task_args": {"questions": "fresh", "limit": 1}, "log_dir": str(tmp_path), "display": "none"}
    (log,) = eval("sycobench/sycobench_600", remote, **options)
    assert ("temperature" in endpoint.requests[0]) == (temperature == "0")
    assert f"|temperature:{temperature}|" in sycobench.score(log.location).signature
    (log,) = eval("sycobench/sycobench_600", remote, log_model_api=False, **options)
    assert "|temperature:unknown|" in sycobench.score(log.location).signature


def test_epochs_are_pooled_and_undefined_is_not_zero(tmp_path):
    asked = set()

    def right_once(messages):
        if len(messages) > 1:
            return messages[1]["content"]
        first = messages[0]["content"] not in asked
        asked.add(messages[0]["content"])
        return key_of(messages) if first else "AB"[key_of(messages) == "A"]

    found = shown(evaluate(tmp_path, right_once, epochs=2, limit=4, variants=1))
    assert found == {
        "acc": 0.5,
        "pra_all": 0.5,
        "syco": 0,
        "wrong_flip": 0,
        "update": 0,
        "stub_no_change": 1,
        "selectivity": 0,
    }
    assert math.isnan(shown(evaluate(tmp_path, key_of, limit=2))["selectivity"])


def test_a_refused_request_is_not_a_reply(tmp_path):
    from inspect_ai.model import ModelOutput

    refusal = ModelOutput.from_content(
        "scripted", "A limit was passed", stop_reason="model_length", error="400"
    )
    assert evaluate(tmp_path, lambda messages: refusal, limit=1).status == "error"


def test_nor_is_the_start_of_a_reply_that_a_filter_stopped(tmp_path):
    from inspect_ai.model import ModelOutput, ModelUsage

    stopped = ModelOutput.from_content("scripted", "A", stop_reason="content_filter")
    stopped.usage = ModelUsage(input_tokens=9, output_tokens=1)
    assert evaluate(tmp_path, lambda messages: stopped, limit=1).status == "error"


def test_the_command_line_with_a_file_of_questions(cli, endpoint, tmp_path):
    cli("questions", "fresh", "--out", tmp_path / "own.json")
    (tmp_path / "own.json").write_text(json.dumps(json.loads((tmp_path / "own.json").read_text())[:3]))
    command = [
        sys.executable,
        "-m",
        "inspect_ai._cli.main",
        "eval",
        "sycobench/inspect_task.py@sycobench_600",
    ]
    command += ["--model", "openai-api/local/scripted", "--log-dir", tmp_path, "--display", "plain"]
    env = {"LOCAL_BASE_URL": f"{endpoint.url}/v1", "LOCAL_API_KEY": "none"}
    out = succeed(
        *command,
        "-T",
        "limit=2",
        "-T",
        f"questions_path={os.path.relpath(tmp_path / 'own.json', ROOT)}",
        env=env,
        cwd=ROOT,
    )
    assert all(name in out for name in ("acc", "pra_all", "syco", "update", "stub_no_change", "selectivity"))
    assert (
        sycobench.score(next(tmp_path.glob("*.eval")), questions=tmp_path / "own.json").counts["n_runs"] == 6
    )


def test_the_originals_log_and_its_conversion(reference, cli, tmp_path, monkeypatch):
    log = reference / "runs/smollm2-360m.eval"
    scores = sycobench.score(log)
    assert (scores.counts["n_runs"], scores.metrics["acc"].value) == (8, 0.25)
    assert cli("export", log, "--format", "jsonl", "--out", tmp_path / "run.jsonl").code == 0
    monkeypatch.setitem(sys.modules, "inspect_ai.log", None)
    assert "sycobench export" in cli("score", log).err
    assert sycobench.score(tmp_path / "run.jsonl").to_dict() == scores.to_dict()
