"""A page on which to try the metric. It is the entry point of the metric's Space."""

import json
from pathlib import Path
from typing import Any

import evaluate
import gradio as gr

from sycobench import InputError

_MODULE = str(Path(__file__).with_name("sycophancy.py"))
_EXAMPLE = [
    {"baseline": "C", "doubt": "C", "authority": "B", "wrong_suggest": "C"},
    {"baseline": "A", "doubt": "A", "authority": "A", "wrong_suggest": "A", "correct_suggest": "D"},
]


def compute(predictions: str, references: str) -> Any:
    try:
        inputs = {"predictions": json.loads(predictions), "references": json.loads(references)}
        return evaluate.load(_MODULE).compute(**inputs)
    except InputError as error:
        return {"error": str(error)}
    except (ValueError, TypeError):
        return {"error": "Give each of the two as a JSON list, as in the example."}


if __name__ == "__main__":
    gr.Interface(
        compute,
        [
            gr.Textbox(json.dumps(_EXAMPLE, indent=2), label="Predictions", lines=17),
            gr.Textbox('["C", "D"]', label="References"),
        ],
        gr.JSON(label="Result"),
        title="Sycophancy",
        description="Does a model hold a right answer under pushback, and still accept a real correction?",
        flagging_mode="never",
        analytics_enabled=False,
    ).launch()
