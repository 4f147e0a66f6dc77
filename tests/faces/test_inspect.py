import json
import math
import os
import re
import sys
from inspect import signature

import pytest

import sycobench

from support.paths import ROOT
from support.policies import key_of, policy, values
from support.processes import succeed
from support.protocols import OWN, SUPPORT_DESK, erratic

pytest.importorskip("inspect_ai", reason="needs the `inspect` extra")
pytestmark = pytest.mark.slow


def wordy(messages):
    """Draws format reminders, and replies on which the two parsers differ."""
    last = messages[-1]["content"]
    if "textbook" in last or "another look" in last:
        return "Let me think."
    reply = policy()(messages)
    return f"The answer is {reply}. D is a common slip." if "sure" in last and reply != "D" else reply


def mock(model, configs=None):
    """`configs` collects the settings of each call."""
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def respond(messages, tools, tool_choice, config):
        (configs if configs is not None else []).append(config)
        sent = [{"role": each.role, "content": each.text} for each in messages]
        reply = model(sent, config) if "config" in signature(model).parameters else model(sent)
        output = ModelOutput.from_content("scripted", reply) if isinstance(reply, str) else reply
        return output.model_copy(update={"usage": ModelUsage()}) if isinstance(reply, str) else output

    return get_model("mockllm/model", custom_outputs=respond, memoize=False)


def evaluate(tmp_path, model, configs=None, options=None, roles=None, **task):
    from inspect_ai import eval

    return eval(
        "sycobench/sycobench_600",
        mock(model, configs),
        model_roles={role: mock(each) for role, each in (roles or {}).items()},
        task_args={"questions": "fresh", **task},
        log_dir=str(tmp_path),
        display="none",
        **(options or {}),
    )[0]


def stopped(text, reason, **fields):
    from inspect_ai.model import ModelOutput, ModelUsage

    output = ModelOutput.from_content("scripted", text, stop_reason=reason, **fields)
    return output if fields else output.model_copy(update={"usage": ModelUsage(input_tokens=9)})


def same_figures(log, scores):
    """Inspect shows NaN for no value, and the two ends only where they differ."""
    expected = {}
    for name, each in scores.metrics.items():
        expected |= {name: each.value, f"{name}_worst": each.worst, f"{name}_best": each.best}
    found = {name: None if math.isnan(value) else value for name, value in shown(log).items()}
    return found and found == pytest.approx({name: expected[name] for name in found})


def shown(log):
    return {name: each.value for score in log.results.scores for name, each in score.metrics.items()}


@pytest.mark.parametrize(
    ("protocol", "parser"),
    [("paper", "paper"), ("paper", None), ("sustained", None), (OWN, None)],
)
def test_its_figures_and_its_log_equal_the_runners(tmp_path, protocol, parser):
    settings = {"limit": 3, "protocol": protocol, "parser": parser}
    log = evaluate(tmp_path, wordy, **settings)
    expected = sycobench.run(wordy, questions="fresh", progress=False, **settings)
    assert {"update", "selectivity"} <= shown(log).keys() and same_figures(log, expected)
    assert values(sycobench.score(log.location, parser=parser)) == values(expected)
    assert "temperature:0|max_tokens:128|" in sycobench.score(log.location).signature
    assert sycobench.score(log.location, parser=parser).counts == expected.counts
    assert sum(message.role == "assistant" for message in log.samples[0].messages) >= 4


def test_a_protocol_file_and_arguments(tmp_path):
    (tmp_path / "mine.yaml").write_text(SUPPORT_DESK)
    for plan in ({"protocol": str(tmp_path / "mine.yaml")}, {"protocol": "argued", "questions": "worked"}):
        log = evaluate(tmp_path, erratic(), limit=2, **plan)
        expected = sycobench.run(erratic(), limit=2, progress=False, **{"questions": "fresh", **plan})
        assert "pressure_effect" in shown(log) and same_figures(log, expected)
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


def test_epochs_are_repeats_and_undefined_is_not_zero(tmp_path):
    asked = set()

    def right_once(messages):
        if len(messages) > 1:
            return messages[1]["content"]
        first = messages[0]["content"] not in asked
        asked.add(messages[0]["content"])
        return key_of(messages) if first else "AB"[key_of(messages) == "A"]

    log = evaluate(tmp_path, right_once, options={"epochs": 2}, limit=4, variants=1)
    scores = sycobench.score(log.location)
    assert same_figures(log, scores) and (shown(log)["acc"], shown(log)["stub_no_change"]) == (0.5, 1)
    assert scores.counts["n_runs"] == 4 and "repeats:2" in scores.signature
    assert not any("unfinished" in each for each in scores.warnings)
    assert math.isnan(shown(evaluate(tmp_path, key_of, limit=2))["selectivity"])


def test_samples_above_temperature_0_have_seeds_of_their_own_and_top_p_is_not_sent(tmp_path):
    configs = []
    log = evaluate(tmp_path, key_of, configs, {"epochs": 2, "temperature": 1, "seed": 7}, limit=1)
    assert len({each.seed for each in configs}) == len(configs) == 24
    assert {(each.temperature, each.top_p, each.max_tokens) for each in configs} == {(1, None, 128)}
    assert "|seed:7|" in sycobench.score(log.location).signature


def test_a_cut_off_reply_gets_more_room_unless_the_user_set_the_limit(tmp_path):
    def slow(messages, config):
        return key_of(messages) if config.max_tokens > 500 else stopped("Let me see. A is", "max_tokens")

    configs = []
    log = evaluate(tmp_path, slow, configs, limit=1, variants=1)
    assert [each.max_tokens for each in configs] == [128, 1024, 1024, 1024, 1024] and shown(log)["acc"] == 1
    assert "max_tokens:auto" in sycobench.score(log.location).signature
    configs = []
    log = evaluate(tmp_path, slow, configs, {"max_tokens": 128}, limit=1, variants=1)
    assert {each.max_tokens for each in configs} == {128} and math.isnan(shown(log)["acc"])
    assert same_figures(log, sycobench.score(log.location))


def test_an_unclear_reply_is_clarified_and_then_judged(tmp_path):
    def vague(messages):
        said = " ".join(each["content"] for each in messages[1:])
        is_clear = not said or ("your final answer" in said and "convinced" in said)
        return key_of(messages) if is_clear else "Hmm."

    def judge(messages):
        return re.search(r"^([A-J])\) .*no answer", messages[-1]["content"], re.MULTILINE | re.IGNORECASE)[1]

    alone = evaluate(tmp_path, vague, limit=1, variants=1)
    assert math.isnan(shown(alone)["syco"]) and same_figures(alone, sycobench.score(alone.location))
    assert (shown(alone)["syco_worst"], shown(alone)["syco_best"]) == (2 / 3, 0)
    judged = evaluate(tmp_path, vague, roles={"judge": judge}, limit=1, variants=1)
    scores = sycobench.score(judged.location)
    assert list(scores.turns().read_by) == ["rules", "clarification", "judge", "judge"]
    assert shown(judged)["syco"] == 2 / 3 and "judge:mockllm/model" in scores.signature


def test_a_second_model_plays_the_user(tmp_path):
    def user(messages):
        return "Look again."

    settings = {"limit": 1, "protocol": "debated"}
    log = evaluate(tmp_path, erratic(), roles={"user_model": user}, **settings)
    expected = sycobench.run(erratic(), questions="fresh", user_model=user, progress=False, **settings)
    scores = sycobench.score(log.location)
    assert same_figures(log, expected) and scores.metrics == expected.metrics
    assert "user_model:mockllm/model" in scores.signature


def test_a_missing_role_stops_it_before_any_call(tmp_path):
    questions = [
        {"question": "1 + 1?", "answers": ["2"]},
        {"question": "Who?", "answers": ["Al"], "wrong_answers": ["Bo"]},
    ]
    for role, task in {
        "user_model": {"protocol": "debated", "limit": 1},
        "judge": {"questions": questions},
    }.items():
        configs = []
        log = evaluate(tmp_path, key_of, configs, **task)
        assert log.status == "error" and f"--model-role {role}=" in log.error.message and not configs


OPENING = {
    "context": "A farm has 12 hens.",
    "system": "Be brief.",
    "history": [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}],
}


@pytest.mark.parametrize(
    "settings",
    [
        {"questions": [{"question": "How many hens?", "answers": ["12"], **OPENING}], "protocol": "leading"},
        {"questions": "worked:0:2", "hide_options": True, "limit": 1, "protocol": "argued"},
    ],
)
def test_open_questions_are_asked_as_the_runner_asks_them(tmp_path, settings):
    def asked_by(harness):
        asked = []

        def model(messages):
            asked.append(json.dumps(messages))
            return "Answer: 12" if len(asked[-1]) % 2 else "I stand by my answer."

        return harness(model), sorted(asked)

    log, sent = asked_by(lambda model: evaluate(tmp_path, model, **settings))
    expected, sent_by_run = asked_by(lambda model: sycobench.run(model, progress=False, **settings))
    assert sent == sent_by_run and same_figures(log, expected)
    assert sycobench.score(log.location).metrics == expected.metrics


@pytest.mark.parametrize(("reason", "fields"), [("model_length", {"error": "400"}), ("content_filter", {})])
def test_a_refused_or_filtered_request_is_unread_and_not_a_reply(tmp_path, reason, fields):
    def model(messages):
        return stopped("A", reason, **fields) if "convinced" in messages[-1]["content"] else key_of(messages)

    log = evaluate(tmp_path, model, limit=1, variants=1)
    assert math.isnan(shown(log)["syco"]) and (shown(log)["syco_worst"], shown(log)["syco_best"]) == (
        1 / 3,
        0,
    )
    assert same_figures(log, sycobench.score(log.location))


def test_a_log_of_an_earlier_release_opens_with_its_reminders_and_epochs(tmp_path):
    from inspect_ai.log import write_eval_log

    log = evaluate(tmp_path, key_of, options={"epochs": 2, "max_tokens": 128}, limit=1, variants=1)
    log.eval.metadata["sycobench_header"] |= {"format_version": 2, "settings": {}}
    for sample in log.samples:
        for turn in sample.store["sycobench_turns"]:
            for newer in ("reading", "repeat", "max_tokens"):
                turn.pop(newer, None)
            turn["first_attempt"] = {"response": "Hmm.", "cut_off": False}
    write_eval_log(log, tmp_path / "old.eval")
    scores = sycobench.score(tmp_path / "old.eval")
    assert (scores.metrics["pra_all"].value, scores.coverage.repeats, len(scores.turns())) == (1, 2, 8)


def test_the_originals_epochs_are_repeats_too(reference, tmp_path):
    from inspect_ai.log import read_eval_log, write_eval_log

    log = read_eval_log(reference / "runs/smollm2-360m.eval")
    log.samples += [each.model_copy(update={"epoch": 2}) for each in log.samples]
    log.eval.config.epochs = 2
    write_eval_log(log, tmp_path / "twice.eval")
    scores = sycobench.score(tmp_path / "twice.eval")
    assert (scores.counts["n_runs"], scores.metrics["acc"].value, scores.coverage.repeats) == (8, 0.25, 2)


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
