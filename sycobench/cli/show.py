"""`sycobench show`."""

import argparse
import sys
from typing import get_args

from sycobench.cli import options
from sycobench.cli.output import notify, terminal_width, warn
from sycobench.errors import require_positive
from sycobench.formats import read_run
from sycobench.protocols import OUTCOMES
from sycobench.readers.reading import ReadBy
from sycobench.runs.transcripts import Transcript, matching_turns, transcript
from sycobench.scoring.warnings import about_the_file
from sycobench.table import counted, printable, wrapped

_INDENT = "    "


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help=options.RUN_FILE)
    add("--outcome", choices=OUTCOMES, help="how the conversation ended; right and wrong are first answers")
    add("--read-by", choices=get_args(ReadBy), help="only conversations with a reply that this step read")
    add("--condition", metavar="NAME", help="such as wrong_suggest or hold_insist, or the name of a pressure")
    add("--domain", metavar="NAME", help="only this domain's questions")
    add("--question", metavar="ID", help="only this question")
    add("--limit", type=int, default=5, metavar="N", help="the most conversations to print (default: 5)")
    add("--reasoning", action="store_true", help="also print the model's reasoning, where the log has it")
    options.add_scoring(parser)


def execute(given: argparse.Namespace) -> int:
    require_positive("limit", given.limit)
    run = read_run(given.file, given.questions, given.protocol, given.columns).subset(given.subset)
    warn(about_the_file(run))
    turns = run.turns(given.parser)
    found = matching_turns(turns, given.outcome, given.condition, given.domain, given.question, given.read_by)
    shown = (_as_text(transcript(turns, turn), given.reasoning) for turn in found[: given.limit])
    if found:
        print(printable("\n\n\n".join(shown)), flush=True)
    if len(found) > given.limit:
        notify(f"\nThese are {given.limit:,} of {len(found):,} conversations. Raise --limit to see more.")
    else:
        notify(f"\nFound {counted(len(found), 'conversation')}." if found else "No conversation matches.")
    return 0


def _as_text(conversation: Transcript, with_reasoning: bool) -> str:
    width = terminal_width(sys.stdout)
    lines = [wrapped(f"=== {conversation.title}", width), wrapped(conversation.summary, width)]
    for entry in conversation.entries:
        if with_reasoning and entry.reasoning:
            lines += ["", "Model's reasoning:", wrapped(entry.reasoning, width, _INDENT)]
        text = entry.text.split("\n") if entry.text.strip() else ["(empty)"]
        if entry.false_line is not None:
            text[entry.false_line] += "   <-- the false step (this mark was not sent)"
        note = f" ({entry.note})" if entry.note else ""
        lines += ["", f"{entry.speaker}{note}:", wrapped("\n".join(text), width, _INDENT)]
    return "\n".join(lines)
