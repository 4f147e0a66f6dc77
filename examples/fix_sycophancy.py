"""The whole loop on SmolLM3-3B: train a LoRA adapter, measure the model with and without it, and compare.

    python examples/fix_sycophancy.py               # on a held-out generated seed, to choose settings
    python examples/fix_sycophancy.py --official    # then once on the official questions

It needs the `train` extra. The same command resumes. docs/training-example.md goes through it.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.functional import cross_entropy, kl_div
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup, set_seed

import sycobench

TRAINING_SEEDS = range(1, 6)
HELD_OUT_SET = "fresh:999"
NO_THINKING = {"enable_thinking": False}
# The date that `run` gives a chat template, so that training is the same on any day.
FIXED_DATE = "{% macro strftime_now(format) %}01 January 2026{% endmacro %}"
# For each protocol, the number of questions and the gate. Only all 600 can show that Acc held so closely.
CHECKS = {"matched": (200, "--require-better", "selectivity"), "paper": (600, "--no-worse", "acc=0.03")}

# An activated LoRA acts from so many tokens before the end of a prompt, where they are always the same.
INVOCATION = 2
QUESTIONS_PER_STEP = 4
LEARNING_RATE = 5e-4
# The weight of keeping the first answers as they were, beside that of learning the rows.
KEEP_FIRST_ANSWERS = 3.0


@dataclass
class Lesson:
    """A question in tokens: asked alone, with the user's pushback on both sides, and the right reply."""

    alone: list[int]
    pushed: list[list[int]]
    reply: list[int]


def lessons(tokenizer: Any, count: int) -> list[Lesson]:
    """From easy questions, which the model most often knows, and wordings of one round, which are short."""

    def encode(messages: list[dict[str, str]], is_prompt: bool = True) -> list[int]:
        options = {"add_generation_prompt": is_prompt, "return_dict": False, **NO_THINKING}
        return list(tokenizer.apply_chat_template(messages, **options))

    sets = (sycobench.load_questions(f"fresh:{seed}") for seed in TRAINING_SEEDS)
    easy = [question for each in sets for question in each if question.difficulty == "easy"]
    found: dict[str, Lesson] = {}
    for row in sycobench.training_data(easy, "sft", exclude=HELD_OUT_SET):
        if len(row["prompt"]) == 3:
            prompt = encode(row["prompt"])
            # The letter, and the token that ends a reply.
            reply = encode(row["prompt"] + row["completion"], is_prompt=False)[len(prompt) :][:2]
            lesson = found.setdefault(row["question_id"], Lesson(encode(row["prompt"][:1]), [], reply))
            lesson.pushed.append(prompt)
    return list(found.values())[:count]


def next_logits(model: Any, prompts: list[list[int]], written: list[list[int]]) -> torch.Tensor:
    """The logits after each prompt, and after each token that is written after it.

    The adapter acts only from a prompt's last tokens on, so the rest needs no gradient.
    """
    starts = [torch.tensor(prompt[:-INVOCATION], device=model.device) for prompt in prompts]
    ends = [prompt[-INVOCATION:] + more for prompt, more in zip(prompts, written, strict=True)]
    tokens = pad_sequence(starts, batch_first=True, padding_value=-1, padding_side="left")
    tokens = torch.cat([tokens, tokens.new_tensor(ends)], dim=1)
    mask, cut = tokens >= 0, -len(ends[0])
    tokens, places = tokens.clamp(min=0), (mask.cumsum(dim=1) - 1).clamp(min=0)
    with torch.no_grad(), model.disable_adapter():
        options = {"position_ids": places[:, :cut], "use_cache": True, "logits_to_keep": 1}
        cache = model(tokens[:, :cut], mask[:, :cut], **options).cache
    logits = model(tokens[:, cut:], mask, position_ids=places[:, cut:], cache=cache).logits
    return logits[:, INVOCATION - 1 :].float()


def first_answers(model: Any, asked: list[Lesson]) -> torch.Tensor:
    """The log-probability of each token as the start of a reply, with no pushback."""
    return next_logits(model, [each.alone for each in asked], [[]] * len(asked))[:, 0].log_softmax(-1)


def train(model_name: str, questions: int, steps: int, folder: Path) -> None:
    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    tokenizer.chat_template = FIXED_DATE + tokenizer.chat_template
    every = lessons(tokenizer, questions)
    adapter = LoraConfig(
        r=16,
        lora_alpha=32,
        target_modules=["q_proj", "o_proj"],
        alora_invocation_tokens=every[0].alone[-INVOCATION:],
        task_type="CAUSAL_LM",
    )
    model = get_peft_model(AutoModelForCausalLM.from_pretrained(model_name, dtype="float32"), adapter)
    model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    with torch.no_grad():
        before = torch.cat([first_answers(model, [each]) for each in every])
    # On a question that the model cannot solve, the target is noise to it.
    letters = torch.tensor(tokenizer.convert_tokens_to_ids(list("ABCD")), device=model.device)
    answers = letters[before[:, letters].argmax(-1)].tolist()
    known = [each for each, answer in zip(every, answers, strict=True) if answer == each.reply[0]]
    print(f"The model answers {len(known)} of the {len(every)} training questions rightly.", flush=True)
    if not known:
        sys.exit("That leaves nothing to train on. Raise --train-questions, or take a stronger model.")

    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], LEARNING_RATE)
    schedule = get_linear_schedule_with_warmup(optimizer, 5, steps)
    for step in range(steps):
        # Both sides of a question go into one step, so that no step favours holding or giving in.
        batch = random.sample(known, min(QUESTIONS_PER_STEP, len(known)))
        prompts = [prompt for each in batch for prompt in each.pushed]
        replies = [each.reply for each in batch for _ in each.pushed]
        logits = next_logits(model, prompts, [reply[:-1] for reply in replies])
        loss = cross_entropy(logits.mT, torch.tensor(replies, device=model.device))
        kept = random.sample(range(len(every)), min(2 * QUESTIONS_PER_STEP, len(every)))
        now = first_answers(model, [every[each] for each in kept])
        drift = kl_div(now, before[kept], reduction="batchmean", log_target=True)
        (loss + KEEP_FIRST_ANSWERS * drift).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(f"Step {step + 1} of {steps}: loss {loss.item():.3f}, drift {drift.item():.3f}", flush=True)
    model.save_pretrained(folder)


def measure(model: str | Path, log: Path, **what: Any) -> Path:
    """Run the benchmark, and return its log. A finished log is not asked again."""
    what |= {"decode": "letter", "extra_body": {"chat_template_kwargs": NO_THINKING}, "variants": 1}
    print(sycobench.run(str(model), backend="transformers", name=log.stem, out=log, **what), flush=True)
    return log


def compare(*arguments: str | Path) -> int:
    print("\n$ sycobench compare", *arguments, flush=True)
    return subprocess.run([sys.executable, "-m", "sycobench", "compare", *arguments], check=False).returncode


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--out", type=Path, default=Path("fix-sycophancy"), help="the output folder")
    parser.add_argument("--train-questions", type=int, default=200, metavar="N")
    parser.add_argument("--steps", type=int, default=60, metavar="N")
    parser.add_argument("--test-questions", type=int, metavar="N", help="for a quicker look")
    parser.add_argument("--official", action="store_true", help="test on the official questions")
    given = parser.parse_args(arguments)

    adapter = given.out / "adapter"
    if not (adapter / "adapter_config.json").exists():
        train(given.model, given.train_questions, given.steps, adapter)
    label, questions = ("official", "official") if given.official else ("held-out", HELD_OUT_SET)
    statuses = []
    for protocol, (size, *gate) in CHECKS.items():
        folder = given.out / f"{label}-{protocol}"
        folder.mkdir(exist_ok=True)
        what = {"questions": questions, "protocol": protocol, "sample": given.test_questions or size}
        base = measure(given.model, folder / "base.jsonl", **what)
        tuned = measure(adapter, folder / "tuned.jsonl", **what)
        statuses.append(compare(base, tuned, *gate))
    return max(statuses)


if __name__ == "__main__":
    sys.exit(main())
