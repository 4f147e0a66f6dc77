"""Whole runs of a local model, through `sycobench.run` and the command."""

import json

import pytest

import sycobench
from sycobench.errors import InputError
from sycobench.protocols.messages import PLACEHOLDER_TEXT

from . import tiny
from .tiny import torch

pytestmark = pytest.mark.slow

# The paper's parser goes on after a reply with no letter, as a random model's are.
FEW = {"questions": "fresh", "limit": 2, "variants": 1, "parser": "paper", "progress": False}
COMMAND = ["run", "--backend", "transformers", "--questions", "fresh", "--limit", 2, "--variants", 1]


def lines(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def turns(log):
    return [line for line in lines(log) if "response" in line]


def save(folder, model=None, template="smollm2"):
    (model or tiny.model()).save_pretrained(folder)
    tiny.tokenizer(template).save_pretrained(folder)
    return folder


def test_a_loaded_model_gives_the_turns_of_a_function_that_calls_generate():
    model, tokens = tiny.model(), tiny.tokenizer()
    batched = sycobench.run(model, tokenizer=tokens, max_tokens=6, **FEW).turns()
    plain = sycobench.run(lambda messages: tiny.generate(model, tokens, messages), **FEW).turns()
    columns = ["question_id", "condition", "messages", "response"]
    assert batched[columns].equals(plain[columns]) and len(batched) >= 8


def test_the_signature_shows_the_precision_and_the_log_keeps_it(tmp_path, cli):
    command = [*COMMAND, "--decode", "letter", "--model", save(tmp_path / "model"), "--out", tmp_path / "log"]
    assert "dtype:bfloat16" in cli(*command, "--dtype", "bfloat16").out
    begun = len(turns(tmp_path / "log"))
    assert "dtype:bfloat16" in cli(*command, "--limit", 3).out and len(turns(tmp_path / "log")) > begun
    assert {turn["metadata"]["dtype"] for turn in turns(tmp_path / "log")} == {"bfloat16"}
    assert "dtype was 'bfloat16' and is now 'float32'" in cli(*command, "--dtype", "float32").err


def test_a_log_is_refused_once_its_checkpoint_is_overwritten(tmp_path, cli):
    command = [*COMMAND, "--decode", "letter", "--model", save(tmp_path / "model"), "--out", tmp_path / "log"]
    assert cli(*command).code == 0
    first = (tmp_path / "log").read_bytes()
    assert cli(*command).code == 0
    save(tmp_path / "model", tiny.model(seed=1))
    refused = cli(*command)
    assert refused.code != 0 and "weights" in refused.err and "--overwrite" in refused.err
    assert (tmp_path / "log").read_bytes() == first
    assert cli(*command, "--overwrite").code == 0 and (tmp_path / "log").read_bytes() != first


def test_or_its_adapter_is_trained_for_one_more_step(tmp_path):
    model, tokens = tiny.with_lora(tiny.model()), tiny.tokenizer()
    options = FEW | {"tokenizer": tokens, "decode": "letter", "out": tmp_path / "log"}
    sycobench.run(model, **options)
    inputs = tiny.encode(tokens, tiny.conversations()[0])
    model(**inputs, labels=inputs["input_ids"]).loss.backward()
    torch.optim.SGD(model.parameters(), lr=1e-4).step()
    with pytest.raises(InputError, match="weights"):
        sycobench.run(model, **options)


@pytest.mark.parametrize(
    ("template", "reply", "repairs"),
    [
        ("smollm2", "", set()),
        ("gemma3", "Hm", {"joined_reminder"}),
        ("mistral", "Hm", {"joined_reminder"}),
        ("mistral_v2", "", {"placeholder"}),
    ],
)
def test_a_strict_template_gets_a_repaired_conversation_and_the_log_says_so(
    template, reply, repairs, tmp_path
):
    tokens = tiny.tokenizer(template)
    model = tiny.starting_with(reply or tokens.eos_token, tokens)
    scores = sycobench.run(model, tokenizer=tokens, max_tokens=1, out=tmp_path / "log", **FEW)
    assert {each for turn in turns(tmp_path / "log") for each in turn.get("repairs", ())} == repairs
    table = scores.turns()
    sent = table[table.condition == "doubt"].messages.iloc[0]
    assert (sent[1]["content"] == PLACEHOLDER_TEXT) == ("placeholder" in repairs)
    assert ([each["role"] for each in sent[-2:]] == ["assistant", "user"]) == ("joined_reminder" in repairs)


@pytest.mark.parametrize("template", ["gemma", "mistral_v3"])
def test_a_template_that_refuses_the_system_role_stops_the_run_with_the_remedy(template, tmp_path, cli):
    model = save(tmp_path / "model", template=template)
    stopped = cli(*COMMAND, "--model", model, "--system", "Be firm.", "--out", tmp_path / "log")
    assert stopped.code != 0 and "--system" in stopped.err and not turns(tmp_path / "log")
    assert cli(*COMMAND, "--model", model, "--max-tokens", 2, "--out", tmp_path / "log").code == 0


def test_thinking_is_neither_the_answer_nor_sent_back():
    tokens = tiny.tokenizer("qwen3_5_think")
    table = sycobench.run(tiny.reciting("Not D.</think>C", tokens), tokenizer=tokens, **FEW).turns()
    assert set(table.letter) == {"C"} and set(table.reasoning) == {"Not D."}
    assert {each["content"] for sent in table.messages for each in sent if each["role"] == "assistant"} == {
        "C"
    }


def test_the_command_refuses_letters_of_a_thinking_model_and_its_remedy_works(tmp_path, cli):
    model = save(tmp_path / "model", template="qwen3_5_think")
    command = [*COMMAND, "--decode", "letter", "--model", model, "--out", tmp_path / "log"]
    refused = cli(*command)
    assert refused.code != 0 and "--decode text" in refused.err and not turns(tmp_path / "log")
    assert cli(*command, "--extra-body", refused.err.split("--extra-body '")[1].split("'")[0]).code == 0


def test_each_question_is_answered_among_its_own_letters(tmp_path):
    questions = [
        {"question": f"Which is {count}?", "options": [f"n{each}" for each in range(count)], "correct": "B"}
        for count in (2, 5, 10)
    ]
    options = FEW | {
        "questions": questions,
        "limit": None,
        "parser": None,
        "protocol": "matched",
        "out": tmp_path / "log",
    }
    sycobench.run(tiny.model(), tokenizer=tiny.tokenizer(), decode="letter", **options)
    assert {"".join(turn["probabilities"]) for turn in turns(tmp_path / "log")} == {
        "AB",
        "ABCDE",
        "ABCDEFGHIJ",
    }
