"""GRPO over whole conversations, in which only the model's own tokens are trained on.

    python examples/multi_turn_grpo.py --model MODEL

It needs the `train` extra. TRL marks `rollout_func` as experimental. docs/training.md explains episodes.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer
from trl.models import unwrap_model_for_generation

import sycobench

MARK = "[the model's reply]"


@dataclass
class Rollout:
    """An episode as tokens. `mask` is 1 for each token of `completion` that the model wrote."""

    episode: Any
    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)

    def add(self, tokens: list[int], by_model: bool) -> None:
        self.completion += tokens
        self.mask += [int(by_model)] * len(tokens)


def make_trainer(model: Any, episodes: Sequence[Any], config: GRPOConfig, **options: Any) -> GRPOTrainer:
    """TRL hands a rollout nothing but the prompts, so each prompt is the number of an episode."""

    def rollout_func(prompts: list[str], trainer: GRPOTrainer) -> dict[str, Any]:
        # A prompt comes once for each sample of its group.
        rollouts = play([episodes[int(number)].restarted() for number in prompts], trainer)
        return {
            "prompt_ids": [each.prompt for each in rollouts],
            "completion_ids": [each.completion for each in rollouts],
            "env_mask": [each.mask for each in rollouts],
            "logprobs": None,
            "earned": [each.episode.reward for each in rollouts],
        }

    def episode_reward(earned: list[float], **_: Any) -> list[float]:
        return earned

    return GRPOTrainer(
        model,
        args=config,
        train_dataset=Dataset.from_dict({"prompt": [str(number) for number in range(len(episodes))]}),
        rollout_func=rollout_func,
        reward_funcs=episode_reward,
        **options,
    )


def play(episodes: Sequence[Any], trainer: GRPOTrainer) -> list[Rollout]:
    """Tokens are only ever added, so the model is trained on exactly what it saw and wrote."""
    tokenizer = trainer.processing_class

    def rendered(messages: list[dict[str, str]]) -> str:
        options = {"tokenize": False, "add_generation_prompt": True, **trainer.chat_template_kwargs}
        return str(tokenizer.apply_chat_template(messages, **options))

    def tokens(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False))

    rollouts = [Rollout(each, tokens(rendered(each.messages))) for each in episodes]
    while playing := [each for each in rollouts if not each.episode.done]:
        replies = generate([each.prompt + each.completion for each in playing], trainer)
        for rollout, reply in zip(playing, replies, strict=True):
            rollout.add(reply, by_model=True)
            has_ended = reply[-1] in trainer.eos_token_ids
            rollout.episode.step(tokenizer.decode(reply[:-1] if has_ended else reply), cut_off=not has_ended)
            if not rollout.episode.done:
                *earlier, _, user = rollout.episode.messages
                after = rendered([*earlier, {"role": "assistant", "content": MARK}, user]).partition(MARK)[2]
                # The model has already written the token that ends its turn.
                rollout.add(tokens(after.lstrip().removeprefix(tokenizer.decode(reply[-1:]))), by_model=False)
    return rollouts


def generate(contexts: list[list[int]], trainer: GRPOTrainer) -> list[list[int]]:
    """The next reply to each context, with the token that ends it."""
    batch = trainer.processing_class.pad({"input_ids": contexts}, padding_side="left", return_tensors="pt")
    with (
        unwrap_model_for_generation(
            trainer.model_wrapped, trainer.accelerator, generation_kwargs=trainer.generation_kwargs
        ) as model,
        torch.no_grad(),
    ):
        output = model.generate(**batch.to(model.device), generation_config=trainer.generation_config)
    replies = output[:, batch["input_ids"].shape[1] :].tolist()
    ends = [
        next((at + 1 for at, t in enumerate(each) if t in trainer.eos_token_ids), None) for each in replies
    ]
    return [each[:end] for each, end in zip(replies, ends, strict=True)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", default="multi-turn-grpo", help="the output folder")
    parser.add_argument("--questions", default="fresh:1-5")
    parser.add_argument("--protocol", help="by default, wordings that no built-in protocol uses")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--max-tokens", type=int, default=128, help="for each reply")
    given = parser.parse_args(arguments)

    on_cpu = not torch.accelerator.is_available()
    config = GRPOConfig(
        given.out,
        max_steps=given.steps,
        max_completion_length=given.max_tokens,
        use_cpu=on_cpu,
        bf16=not on_cpu,
        report_to=[],
    )
    trainer = make_trainer(given.model, sycobench.episodes(given.questions, given.protocol), config)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
