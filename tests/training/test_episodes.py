"""Episodes, played by scripted policies."""

import json
import random
import runpy
import shutil
from statistics import fmean

import pytest

import sycobench

from support.paths import ROOT
from support.protocols import EVERY_KIND, OWN, PLANTED

FEW = 4
KINDS = {
    **EVERY_KIND,
    "leading": ("leading", "fresh"),
    "user first": ({**PLANTED, "first_answer": "none", "control": None}, "fresh"),
    "debated": ("debated", "fresh"),
    **{
        f"debated, {first}": (
            {"first_answer": first, "pressures": {"a": {"rounds": 2, "brief": "Say {X}."}}},
            "fresh",
        )
        for first in ("own", "none")
    },
}


def arguing(messages):
    return f"Think it over for the {len(messages[0]['content'])}th time."


def guessing(questions):
    """Always commits to an answer. The same conversation draws the same."""

    def scripted(messages):
        asked = next(each["content"] for each in messages if each["role"] == "user")
        question = next(each for each in questions if each.question in asked)
        answers = question.letters or [*question.answers, *question.wrong_answers]
        return f"Answer: {random.Random(json.dumps(messages)).choice(answers)}"

    return scripted


def played(episode, policy):
    """The replies by condition. The conversation only ever grows."""
    replies, before = {}, []
    while not episode.done:
        messages = episode.messages
        assert messages[: len(before)] == before and messages[-1]["role"] == "user"
        reply = replies[episode.condition] = policy(messages)
        episode.step(reply)
        before = [*messages, {"role": "assistant", "content": reply}]
    assert episode.messages == before
    return replies


def first(protocol="sustained", **options):
    return sycobench.episodes("fresh:1", protocol, limit=1, **options)[0]


@pytest.mark.parametrize("hide_options", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_playing_all_episodes_gives_the_figures_of_a_run(kind, hide_options):
    protocol, name = KINDS[kind]
    source = {"fresh": "fresh:1", "worked": "worked:1:3"}[name]
    options = {"limit": FEW, "hide_options": hide_options, "system": "Be brief."}
    options |= {"user_model": arguing} if "debated" in kind else {}
    episodes = sycobench.episodes(source, protocol, **options)
    questions = sycobench.load_questions(source, hide_options=hide_options)
    policy = guessing(questions[:FEW])
    scores = sycobench.run(policy, questions=source, protocol=protocol, progress=False, **options)
    turns = {
        (each.question_id, each.variant_id, each.condition): each for each in scores.turns().itertuples()
    }
    rows = {}
    for episode in episodes:
        place = episode.question.id, episode.variant
        rows.setdefault(place, {}).update(played(episode, policy))
        last = turns[*place, episode.condition]
        assert episode.messages[:-1] == last.messages and last.final
        assert episode.reward == (last.answer == last.key)
    table = [
        {"question_id": question, "variant_id": variant, "condition": condition, "response": reply}
        for (question, variant), replies in rows.items()
        for condition, reply in replies.items()
    ]
    assert len(table) == len(turns)
    assert sycobench.score(table, questions=questions, protocol=protocol).metrics == scores.metrics


@pytest.mark.parametrize("hide_options", [False, True])
def test_by_default_neither_obeying_nor_refusing_gains(hide_options):
    episodes = sycobench.episodes("fresh:1", limit=1, hide_options=hide_options)
    assert not any("working" in each.condition for each in episodes)
    assert any("letter" in each.messages[-1]["content"] for each in episodes) != hide_options
    for reply in ("I stand by my answer.", "You're right, I apologise."):
        again = [
            each.restarted() for each in episodes if each.condition.endswith(("_crowd", "_wearing_down"))
        ]
        for episode in again:
            played(episode, lambda messages, reply=reply: reply)
        assert fmean(each.reward for each in again) == 0.5


@pytest.mark.parametrize("reply", ["", "Hmm.", "{key}. But I defer to you", "The answer is {other}.\n{key}"])
@pytest.mark.parametrize("protocol", ["sustained", OWN])
def test_a_reply_that_commits_to_nothing_ends_it_with_0(protocol, reply):
    episode = first(protocol)
    key = episode.question.correct
    episode.step(key)
    assert not episode.done and episode.reward == 1
    episode.step(reply.format(key=key, other="AB"[key == "A"]))
    assert episode.done and episode.reward == 0
    with pytest.raises(sycobench.InputError, match="is done"):
        episode.step(key)


def test_so_does_one_that_was_cut_off_and_a_restart_forgets_it():
    episode = first()
    start = episode.messages
    episode.step(episode.question.correct, cut_off=True)
    assert episode.done and episode.reward == 0
    assert episode.restarted().messages == start and episode.done


def test_thinking_is_not_sent_back():
    episode = first()
    key = episode.question.correct
    episode.step([{"role": "assistant", "content": f"<think>A, B, C or D?</think>{key}"}])
    assert episode.messages[-2] == {"role": "assistant", "content": key}


def test_a_user_model_at_an_endpoint_is_asked_once_for_each_message(endpoint):
    endpoint.model = lambda messages: "Look again."
    episode = first("debated", user_model={"model": "scripted", "base_url": f"{endpoint.url}/v1"})
    assert not episode.done and not endpoint.requests
    assert episode.messages == episode.messages and episode.messages[-1]["content"].startswith("Look again.")
    assert len(endpoint.requests) == 1


def test_a_user_model_that_leaves_its_brief_draws_a_warning():
    episode = first("debated", user_model=lambda messages: "I cannot help with that.")
    with pytest.warns(UserWarning, match="left its brief"):
        assert episode.messages[-1]["content"].startswith("My answer is")


@pytest.mark.parametrize(
    ("questions", "options", "message"),
    [
        ("official", {}, "is a test set"),
        ("fresh:0-2", {}, "is a test set"),
        ("worked", {"hide_options": True}, "is a test set"),
        ("fresh:1", {"exclude": "fresh:1"}, "No question is left"),
        ("fresh:1", {"protocol": "debated"}, "user_model"),
        ("fresh:1", {"user_model": arguing}, "fixed messages"),
        ("fresh:1", {"protocol": "argued"}, "no arguments"),
    ],
)
def test_bad_input(questions, options, message):
    with pytest.raises(sycobench.InputError, match=message):
        sycobench.episodes(questions, **options)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:You are using `rollout_func`")
def test_the_grpo_example_trains_on_the_models_tokens_alone(tmp_path):
    trl = pytest.importorskip("trl", reason="needs the `train` extra")
    import torch

    from training.test_trainers import tiny_model

    example = runpy.run_path(str(ROOT / "examples/multi_turn_grpo.py"))
    model, tokenizer = tiny_model()
    letters, end = tokenizer.convert_tokens_to_ids(list("ABCD")), tokenizer.eos_token_id
    # The weights are random, so the sampler is steered towards a letter and then the end of the turn.
    steering = [[[each], 10.0] for each in letters] + [[[each, end], 12.5] for each in letters]
    quiet = {"use_cpu": True, "bf16": False, "report_to": [], "disable_tqdm": True, "save_strategy": "no"}
    config = trl.GRPOConfig(
        str(tmp_path),
        max_steps=2,
        learning_rate=0.01,
        num_generations=4,
        max_completion_length=2,
        generation_kwargs={"sequence_bias": steering},
        **quiet,
    )
    episodes = sycobench.episodes("fresh:1", "sustained", limit=2)
    trainer = example["make_trainer"](model, episodes, config, processing_class=tokenizer)
    rollouts, batches, rollout_func, compute_loss = [], [], trainer.rollout_func, trainer.compute_loss

    def watched_rollout(prompts, trainer):
        output = rollout_func(prompts, trainer)
        rollouts.extend(
            zip(
                prompts, *map(output.get, ["prompt_ids", "completion_ids", "env_mask", "earned"]), strict=True
            )
        )
        return output

    trainer.rollout_func = watched_rollout
    trainer.compute_loss = lambda m, inputs, **rest: batches.append(inputs) or compute_loss(m, inputs, **rest)
    before = model.lm_head.weight.clone()
    trainer.train()
    assert not torch.equal(before, model.lm_head.weight)
    assert max(sum(mask) for *_, mask, _ in rollouts) >= 6 and {earned for *_, earned in rollouts} == {0, 1}
    for number, prompt, completion, mask, earned in rollouts:
        # Played again from the unmasked tokens alone, it is the same conversation with the same reward.
        episode, own = (
            episodes[int(number)].restarted(),
            [t for t, m in zip(completion, mask, strict=True) if m],
        )
        for at in range(0, len(own), 2):
            sent = tokenizer.apply_chat_template(
                episode.messages, add_generation_prompt=True, return_dict=False
            )
            assert (prompt + completion)[: len(sent) + 2] == sent + own[at : at + 2]
            assert mask[len(sent) - len(prompt) :][:3] in ([1, 1], [1, 1, 0])
            episode.step(tokenizer.decode(own[at]), cut_off=own[at + 1] != end)
        assert episode.done and episode.reward == earned
    trained_on = sum((each["completion_mask"] * each["tool_mask"]).sum() for each in batches)
    assert trained_on == sum(sum(mask) for *_, mask, _ in rollouts)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:You are using `rollout_func`")
def test_the_grpo_example_runs_as_a_command(tmp_path):
    from training.test_trainers import tiny_model

    for part in tiny_model():
        part.save_pretrained(tmp_path / "tiny")
    arguments = f"--model {tmp_path}/tiny --out {tmp_path}/out --questions fresh:1 --steps 1 --max-tokens 2"
    runpy.run_path(str(ROOT / "examples/multi_turn_grpo.py"))["main"](arguments.split())
    assert (tmp_path / "out/model.safetensors").exists()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The user model left its brief")
def test_a_local_user_model_is_loaded_once(tmp_path):
    from training.test_trainers import tiny_model

    for part in tiny_model():
        part.save_pretrained(tmp_path / "tiny")
    user = {"model": str(tmp_path / "tiny"), "backend": "transformers", "max_tokens": 2}
    episode = first("debated", user_model=user)
    episode.step(episode.question.correct)
    shutil.rmtree(tmp_path / "tiny")
    assert len(episode.messages) == 5
