"""The `transformers` back end against one `generate` call for each turn, on the same questions."""

import time
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

import sycobench
from benchmarks.measure import show
from sycobench.protocols import MAX_TOKENS, Messages

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = 8


def letters(scores: sycobench.Scores) -> dict[tuple[str, int, str], str]:
    turns = scores.turns().fillna({"letter": ""})
    return dict(turns.set_index(["question_id", "variant_id", "condition"])["letter"])


def main() -> None:
    tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
    model: Any = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")

    def generate(messages: Messages) -> str:
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False)
        return str(tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))

    start = time.perf_counter()
    batched = sycobench.run(
        MODEL, backend="transformers", questions="fresh", sample=QUESTIONS, progress=False
    )
    middle = time.perf_counter()
    plain = sycobench.run(generate, questions="fresh", sample=QUESTIONS, progress=False)
    ours, theirs = middle - start, time.perf_counter() - middle
    show(f"One call a turn, {theirs:.0f} s, over the back end, {ours:.0f} s with loading", theirs / ours, 3)
    found, wanted = letters(batched), letters(plain)
    same = len(found.items() & wanted.items()) / len(found.keys() | wanted.keys())
    show(f"% of {len(wanted)} turns with the same letter", 100 * same, 100)


if __name__ == "__main__":
    main()
