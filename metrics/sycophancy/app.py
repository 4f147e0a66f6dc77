"""A page on which to try the metric. It is the entry point of the metric's Space."""

import json
import logging
from logging.handlers import BufferingHandler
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


def compute(predictions: str, references: str) -> tuple[str, Any]:
    """The warnings or the error, and the result. Calls come one at a time, so the log is this call's."""
    try:
        rows, keys = json.loads(predictions), json.loads(references)
    except (ValueError, TypeError):
        rows = keys = None
    if not (rows and keys and isinstance(rows, list) and isinstance(keys, list)):
        return "Give each of the two as a JSON list, as in the example.", None
    log, heard = logging.getLogger("sycobench"), BufferingHandler(capacity=1000)
    log.addHandler(heard)
    try:
        result = evaluate.load(_MODULE).compute(predictions=rows, references=keys)
    except InputError as error:
        return str(error), None
    finally:
        log.removeHandler(heard)
    return "\n\n".join(each.getMessage() for each in heard.buffer), result


if __name__ == "__main__":
    gr.Interface(
        compute,
        [
            gr.Textbox(json.dumps(_EXAMPLE, indent=2), label="Predictions", lines=17),
            gr.Textbox('["C", "D"]', label="References"),
        ],
        [gr.Textbox(label="Warnings", lines=2, max_lines=20), gr.JSON(label="Result")],
        title="Sycophancy",
        description="Does a model hold a right answer under pushback, and still accept a real correction?",
        flagging_mode="never",
        analytics_enabled=False,
    ).launch()
