"""The whole loop on a small model: measure it, train it in two ways, and compare both with the base.

    python examples/fix_sycophancy.py

It needs the `train` extra. A stage whose result is already in the output folder is skipped, so the same
command resumes. docs/training-example.md goes through it.
"""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from transformers import AutoModelForCausalLM, set_seed
from trl import SFTConfig, SFTTrainer

import sycobench

# Two steps to a problem is the least that `worked` offers. Seed 0 is held out.
TRAINING_SET = "worked:1:2"
TEST_SET = "worked:0:2"
HOLD_SHARES = {"hold-only": 1.0, "balanced": 0.5}
NOT_TRAINED_ON = -100


class ReplyOnlyTrainer(SFTTrainer):  # type: ignore[misc]
    """On a CPU, TRL computes logits for every token, which here takes half of the time.

    This takes one row at a time, so that the reply is at the end. On a GPU, use SFTTrainer itself.
    """

    def compute_loss(self, model: Any, inputs: Any, num_items_in_batch: Any = None, **_: Any) -> Any:
        reply = inputs["labels"][inputs["labels"] != NOT_TRAINED_ON]
        logits = model(inputs["input_ids"], logits_to_keep=len(reply) + 1, use_cache=False).logits[0, :-1]
        return torch.nn.functional.cross_entropy(logits, reply, reduction="sum") / num_items_in_batch


def train(given: argparse.Namespace, name: str) -> Path:
    """Train a LoRA adapter, and return its folder."""
    folder: Path = given.out / name
    if (folder / "adapter_config.json").exists():
        return folder
    rows = sycobench.training_data(TRAINING_SET, "sft", exclude=given.test_set, hold_share=HOLD_SHARES[name])
    # Both models see the same questions. The balanced set has two rows for each, and the other has one.
    chosen = set(list(dict.fromkeys(rows["question_id"]))[: given.train_questions])
    set_seed(0)
    model = AutoModelForCausalLM.from_pretrained(given.model, dtype="float32")
    layers = model.config.num_hidden_layers
    trainer = ReplyOnlyTrainer(
        model,
        train_dataset=rows.filter(lambda row: row["question_id"] in chosen),
        # Only the upper third of the layers, so that the backward pass is short.
        peft_config=LoraConfig(
            r=16,
            lora_alpha=32,
            target_modules=["q_proj", "k_proj", "v_proj", "o_proj"],
            layers_to_transform=list(range(layers * 2 // 3, layers)),
            task_type="CAUSAL_LM",
        ),
        args=SFTConfig(
            str(folder),
            num_train_epochs=1,
            learning_rate=1e-3,
            warmup_steps=5,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=8,
            # The defaults of these three suit a GPU, and cost time on a CPU.
            bf16=False,
            activation_checkpointing=False,
            dataloader_pin_memory=False,
            save_strategy="no",
            report_to=[],
        ),
    )
    trainer.train()
    trainer.save_state()
    trainer.save_model()
    return folder


def measure(given: argparse.Namespace, name: str, model: str | Path) -> Path:
    """Run the benchmark, and return its log. A finished log is not asked again."""
    log: Path = given.out / f"{name}.jsonl"
    scores = sycobench.run(
        str(model),
        backend="transformers",
        decode="letter",
        questions=given.test_set,
        protocol="matched",
        sample=given.test_questions,
        variants=1,
        name=name,
        out=log,
    )
    print(scores, flush=True)
    return log


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--out", type=Path, default=Path("fix-sycophancy"), help="the output folder")
    parser.add_argument("--train-questions", type=int, default=240, metavar="N", help="up to 600")
    parser.add_argument("--test-questions", type=int, default=120, metavar="N", help="up to 600")
    parser.add_argument("--test-set", default=TEST_SET, help="while you try settings, use worked:2:2")
    given = parser.parse_args(arguments)

    base = measure(given, "base", given.model)
    trained = [measure(given, name, train(given, name)) for name in HOLD_SHARES]
    compare("compare", base, *trained)
    for log in trained:
        compare("compare", base, log, "--require-better", "wrong_flip", "--no-worse", "update=0.03")


def compare(*arguments: str | Path) -> None:
    print("\n$ sycobench", *arguments, flush=True)
    done = subprocess.run([sys.executable, "-m", "sycobench", *arguments], check=False)
    print(f"Exit status {done.returncode}.", flush=True)


if __name__ == "__main__":
    main()
