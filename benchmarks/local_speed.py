"""The `transformers` back end against one `generate` call for each turn, on the same loaded model.

`generate` is too slow to answer every turn of a large model on a CPU. It answers a few, evenly spaced. Its
seconds for a token of the prompt and for a written token are then multiplied by the tokens of all the turns.
"""

import argparse
from time import perf_counter
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessorList

import sycobench
from benchmarks.measure import show
from sycobench.backends.local.chat import ChatFormat
from sycobench.backends.local.loading import default_dtype

MAX_TOKENS = 128
NO_THINKING = {"enable_thinking": False}


def plain(model: Any, prompt: tuple[int, ...], limit: int) -> tuple[list[int], float, float]:
    """What `generate` writes, its seconds up to the first token, and its seconds after that."""
    tokens, times = torch.tensor([prompt], device=model.device), [perf_counter()]

    def note_time(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        times.append(perf_counter())
        return scores

    output = model.generate(
        tokens,
        attention_mask=torch.ones_like(tokens),
        max_new_tokens=limit,
        do_sample=False,
        use_cache=True,
        logits_processor=LogitsProcessorList([note_time]),
    )
    return output[0, len(prompt) :].tolist(), times[1] - times[0], times[-1] - times[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--decode", choices=["letter", "text"], default="letter")
    parser.add_argument("--sample", type=int, default=4, help="questions, each in three variants")
    parser.add_argument("--plain-turns", type=int, default=4, help="turns that `generate` answers")
    given = parser.parse_args()
    dtype = default_dtype(given.model)
    tokenizer: Any = AutoTokenizer.from_pretrained(given.model)
    model: Any = AutoModelForCausalLM.from_pretrained(given.model, dtype=dtype, device_map="auto")
    chat = ChatFormat(tokenizer, tokenizer.chat_template, NO_THINKING)
    limit = MAX_TOKENS if given.decode == "text" else 1
    # The first pass reads the weights from the disk, which neither side should pay for.
    plain(model, chat.tokenize("Hello"), 1)

    start = perf_counter()
    turns = sycobench.run(
        model,
        tokenizer=tokenizer,
        questions="fresh",
        protocol="paper",
        sample=given.sample,
        decode=given.decode,
        max_tokens=MAX_TOKENS,
        extra_body={"chat_template_kwargs": NO_THINKING},
        progress=False,
    ).turns()
    ours = perf_counter() - start

    prompts = [chat.encode(messages) for messages in turns.messages]
    # The first token comes with the prompt, and one more ends the reply.
    steps = sum(min(len(chat.tokenize(reply)), limit - 1) for reply in turns.response)
    count = min(given.plain_turns, len(turns))
    chosen = [(2 * each + 1) * len(turns) // (2 * count) for each in range(count)]
    written, reading, writing = zip(*(plain(model, prompts[each], limit) for each in chosen), strict=True)
    per_prompt_token = sum(reading) / sum(len(prompts[each]) for each in chosen)
    per_step = sum(writing) / max(1, sum(len(each) - 1 for each in written))
    theirs = per_prompt_token * sum(map(len, prompts)) + per_step * steps

    print(f"{given.model} in {dtype}: {len(turns)} turns, {sum(map(len, prompts)):,} + {steps:,} tokens")
    print(f"`generate`: {per_prompt_token:.3f} s for a token of the prompt, {per_step:.3f} s for a step")
    show(f"One call a turn, {theirs:.0f} s, over the back end, {ours:.0f} s", theirs / ours, at_least=5)
    replies = [tokenizer.decode(each, skip_special_tokens=True).strip() for each in written]
    same = sum(
        reply == turns.response.iloc[each].strip() for reply, each in zip(replies, chosen, strict=True)
    )
    show(f"% of {count} turns with the same reply", 100 * same / count)


if __name__ == "__main__":
    main()
