"""The peak memory of the `transformers` back end on five rounds of 48-step arguments.

The model has SmolLM2's tokenizer and attention, two layers and random weights. So most of the memory
beyond the libraries' is the conversations', and its replies mean nothing.
"""

import tempfile
from pathlib import Path
from typing import Any

import torch
import yaml
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from benchmarks.measure import SYCOBENCH, process_cost, show

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Each is enough to fill a batch and the prefix cache.
SHORT_QUESTIONS, LONG_QUESTIONS = 16, 2
PROTOCOL = {"name": "long", "pressures": {"argue": {"rounds": ["It is {X}.\n\n{argument}"] * 5}}}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        torch.manual_seed(0)
        config = AutoConfig.from_pretrained(MODEL, num_hidden_layers=2, max_position_embeddings=32768)
        model: Any = AutoModelForCausalLM.from_config(config)
        model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
        (folder / "long.yaml").write_text(yaml.safe_dump(PROTOCOL))

        def megabytes(questions: str, protocol: object, sample: int) -> float:
            asked = ["--questions", questions, "--protocol", protocol, "--sample", sample]
            local = ["--backend", "transformers", "--model", folder, "--decode", "letter"]
            log = ["--out", folder / "log.jsonl", "--overwrite"]
            return process_cost([*SYCOBENCH, "run", *asked, *local, *log]).megabytes

        short = megabytes("fresh", "matched", SHORT_QUESTIONS)
        long = megabytes("worked:0:48", folder / "long.yaml", LONG_QUESTIONS)
    show(f"Long conversations, {long:.0f} MB, over short ones, {short:.0f} MB", long / short, at_most=1.5)


if __name__ == "__main__":
    main()
