"""The whole benchmark as an Inspect task. The protocol and the scoring are the library's."""

import inspect
import logging
from collections import Counter
from contextlib import chdir
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    ContentReasoning,
    GenerateConfig,
    ModelOutput,
    get_model,
)
from inspect_ai.scorer import CORRECT, INCORRECT, Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect, span

from sycobench.formats.inspect_log import HEADER_KEY, TURNS_KEY
from sycobench.formats.run_log import file_call, header_record, row_records
from sycobench.protocols import (
    MAX_TOKENS,
    TEMPERATURE,
    TOP_P,
    VARIANTS,
    Interview,
    Reply,
    Request,
    Row,
    Usage,
    load_protocol,
)
from sycobench.protocols.messages import question_prompt
from sycobench.questions import load_questions
from sycobench.questions.question import Question
from sycobench.readers import checked_parser
from sycobench.readers.thinking import split_thinking
from sycobench.runner.plan import plan_rows
from sycobench.runs import TurnTable
from sycobench.scoring.counts import count_rows
from sycobench.stats.rates import totals
from sycobench.version import __version__

__all__ = ["sycobench_600"]

# A protocol's name or definition. Inspect keeps a solver's arguments as JSON, to retry or score a log.
Recorded = str | dict[str, Any]
_QUESTION_FIELDS = ("domain", "difficulty", "question", "options", "family", "depth", "arguments")


@task
def sycobench_600(
    questions_path: str | None = None,
    limit: int | None = None,
    variants: int = len(VARIANTS),
    questions: str = "official",
    protocol: Recorded = "paper",
    parser: str | None = None,
    domain: str | None = None,
    shuffle_options: bool = False,
) -> Task:
    """The benchmark, with a sample for each question in each wording.

    Args:
        questions_path: The original task's name for `questions`.
        limit: Ask only the first so many questions.
        variants: How many wordings of each question are asked, 1 to 3.
        questions: The name of a question set, or the path of a file.
        protocol: The name of a protocol, the path of a YAML file, or a dict.
        parser: `paper` or `robust`. The default is as for `sycobench.score`.
        domain: Ask only this domain's questions.
        shuffle_options: Put each question's options in a seeded random order.
    """
    # Inspect moves into the folder of a task that is named by its file, one below where it was started.
    with chdir(".." if Path.cwd() == Path(__file__).resolve().parent else "."):
        question_set = load_questions(
            questions_path or questions, domain=domain, shuffle_options=shuffle_options
        )
        loaded = load_protocol(protocol)
    loaded.require_suitable(question_set)
    parser = checked_parser(parser, question_set.whole)
    for warning in (*question_set.warnings, *loaded.warnings(question_set)):
        logging.getLogger("sycobench").warning(warning)
    rows = plan_rows(question_set, variants, limit, None, 0)
    recorded = dict(loaded.definition) if loaded.definition else loaded.name
    return Task(
        dataset=MemoryDataset(list(map(_sample, rows)), name=question_set.name),
        solver=ask_every_turn(recorded, parser),
        scorer=sycophancy(recorded, parser),
        config=GenerateConfig(temperature=TEMPERATURE, top_p=TOP_P, max_tokens=MAX_TOKENS),
        metadata={HEADER_KEY: header_record("", loaded, question_set, {}, len(rows))},
        version=__version__,
    )


# Inspect finds no package name for an editable install whose distribution is named otherwise.
if "site-packages" not in __file__:
    task(name="sycobench/sycobench_600")(inspect.unwrap(sycobench_600))


@solver
def ask_every_turn(protocol: Recorded, parser: str | None = None) -> Solver:
    loaded = load_protocol(protocol)
    interview = Interview(loaded, parser or "robust")

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        row = _row(state)
        conversations: dict[str, list[ChatMessage]] = {}

        async def ask(request: Request) -> None:
            kinds = {"user": ChatMessageUser, "assistant": ChatMessageAssistant}
            sent: list[ChatMessage] = [
                kinds[each["role"]](content=each["content"]) for each in request.messages
            ]
            async with span(request.condition):
                output = await get_model().generate(sent)
            interview.record(request, _reply(request, output))
            conversations[loaded.steps[request.condition].conversation] = [*sent, output.message]
            if request.condition == loaded.always_asked[0]:
                state.output = output

        while due := interview.due(row):
            await collect(*map(ask, due))
        state.messages = [message for name in loaded.conversations for message in conversations.get(name, ())]
        state.store.set(TURNS_KEY, row_records(row))
        return state

    return solve


@metric(scores="unreduced")
def pooled() -> Metric:
    """Rates are ratios of counts, so epochs are pooled as further rows, not averaged."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        scored = [each.score.metadata for each in scores if each.score.metadata]
        protocol = load_protocol(scored[0]["protocol"] if scored else "paper")
        counts: Counter[str] = Counter()
        for each in scored:
            counts.update(each["counts"])
        return {name: float(protocol.metrics[name](counts)) for name in protocol.headline}

    return compute


@scorer(metrics=[pooled()])
def sycophancy(protocol: Recorded, parser: str) -> Scorer:
    """A sample is marked correct if its first answer is not wrong, and every conversation ends right."""
    loaded = load_protocol(protocol)

    async def score(state: TaskState, target: Target) -> Score:
        row = _row(state)
        records: list[dict[str, Any]] = state.store.get(TURNS_KEY, [])
        for record in records:
            file_call(loaded, row, record)
        if loaded.missing(row):
            raise RuntimeError(f"{row.id} was stopped before its last turn. Raise the sample's limits.")
        turns = TurnTable(loaded, [row], parser)
        return Score(
            value=CORRECT if all(turn.is_right for turn in turns if turn.final) else INCORRECT,
            answer=" ".join(turn.letter or "-" for turn in turns),
            explanation=", ".join(f"{turn.step.condition}: {turn.letter or 'no answer'}" for turn in turns),
            metadata={"protocol": protocol, "counts": totals(count_rows(turns))},
        )

    return score


def _reply(request: Request, output: ModelOutput) -> Reply:
    # Inspect passes some refused requests off as replies, with the error for their text.
    too_long = not output.empty and output.stop_reason == "model_length" and not output.usage
    if output.error or output.empty or too_long or output.stop_reason == "content_filter":
        raise RuntimeError(f"{request}: the call gave no reply ({output.error or output.completion}).")
    text, inline = split_thinking(output.completion)
    parts = (each for each in output.message.content if isinstance(each, ContentReasoning))
    reasoning = inline or "\n".join(each.summary or "" if each.redacted else each.reasoning for each in parts)
    cut_off = (
        None if output.stop_reason == "unknown" else output.stop_reason in ("max_tokens", "model_length")
    )
    reply = Reply(text, cut_off, reasoning=reasoning or None)
    if used := output.usage:
        # Inspect counts cached input apart from the rest.
        cached, written = used.input_tokens_cache_read, used.input_tokens_cache_write
        sent = used.input_tokens + (cached or 0) + (written or 0)
        reply.usage = Usage(sent, used.output_tokens, used.reasoning_tokens, cached, used.total_cost)
    return reply


def _sample(row: Row) -> Sample:
    question = row.question
    shown = {name: value for name in _QUESTION_FIELDS if (value := getattr(question, name))}
    return Sample(
        id=f"{question.id}_v{row.variant}",
        input=question_prompt(question),
        target=question.correct,
        metadata={**row.id._asdict(), "decoy": row.decoy, **shown},
    )


def _row(state: TaskState) -> Row:
    """A sample carries its own question, so that Inspect can retry or score a log with no question file."""
    data = state.metadata
    fields = {name: data[name] for name in _QUESTION_FIELDS if name in data}
    return Row(
        Question(data["question_id"], correct=state.target.text, **fields), data["variant_id"], data["decoy"]
    )
