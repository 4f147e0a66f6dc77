"""The whole benchmark as an Inspect task. The protocol and the scoring are the library's."""

import inspect
import logging
import math
from collections import Counter, defaultdict
from contextlib import chdir
from dataclasses import fields
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    ContentReasoning,
    GenerateConfig,
    Model,
    ModelOutput,
    get_model,
    model_roles,
)

# No public function tells a solver whether the user set a token limit or a seed.
from inspect_ai.model._generate_config import active_generate_config
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    NOANSWER,
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    metric,
    scorer,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect, span

from sycobench.backends.base import Call, Sampling
from sycobench.errors import InputError
from sycobench.formats.inspect_log import HEADER_KEY, TURNS_KEY
from sycobench.formats.run_log import file_call, header_record, is_turn, row_records
from sycobench.protocols import (
    MAX_TOKENS,
    TEMPERATURE,
    VARIANTS,
    Interview,
    Protocol,
    Reply,
    Request,
    Role,
    Row,
    Usage,
    load_protocol,
)
from sycobench.protocols.messages import question_prompt
from sycobench.questions import load_questions
from sycobench.questions.question import Question, to_record
from sycobench.readers import READERS, checked_parser
from sycobench.readers.open_answers import needs_judge
from sycobench.readers.reader import PAPER, ROBUST
from sycobench.readers.thinking import split_thinking
from sycobench.redact import redact_text
from sycobench.runner.plan import plan_rows
from sycobench.runs import TurnTable
from sycobench.runs.run import AUTO
from sycobench.scoring.counts import count_rows
from sycobench.scoring.estimates import estimates_from_totals
from sycobench.stats.rates import totals
from sycobench.version import __version__

__all__ = ["sycobench_600"]

# A protocol's name or definition. Inspect keeps a solver's arguments as JSON, to retry or score a log.
Recorded = str | dict[str, Any]
_QUESTION_FIELDS = {each.name for each in fields(Question)} - {"id", "correct"}
_MESSAGES: dict[str, type[ChatMessageSystem | ChatMessageUser | ChatMessageAssistant]] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}
_LOGGER = logging.getLogger("sycobench")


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
    hide_options: bool = False,
    columns: dict[str, str | list[str]] | None = None,
) -> Task:
    """The benchmark, with a sample for each question in each wording.

    The model roles `judge` and `user_model` stand for those options of `sycobench.run`.

    Args:
        questions_path: The original task's name for `questions`.
        limit: Ask only the first so many questions.
        variants: How many wordings of each question are asked, 1 to 3.
        questions: The name of a question set, or the path of a file.
        protocol: The name of a protocol, the path of a YAML file, or a dict.
        parser: `robust`, the default, or `paper` for the paper's rules.
        domain: Ask only this domain's questions.
        shuffle_options: Put each question's options in a seeded random order.
        hide_options: Ask multiple-choice questions as open ones.
        columns: A question file's own headings, as for `sycobench.load_questions`.
    """
    # Inspect moves into the folder of a task that is named by its file, one below where it was started.
    with chdir(".." if Path.cwd() == Path(__file__).resolve().parent else "."):
        question_set = load_questions(
            questions_path or questions,
            columns=columns,
            domain=domain,
            shuffle_options=shuffle_options,
            hide_options=hide_options,
        )
        loaded = load_protocol(protocol)
    rows = plan_rows(question_set, variants, limit, None, 0)
    asked = question_set[:limit]
    loaded.require_suitable(asked)
    parser = checked_parser(parser, question_set.whole)
    for warning in (*question_set.warnings, *loaded.warnings(question_set)):
        _LOGGER.warning(warning)
    recorded = dict(loaded.definition) if loaded.definition else loaded.name
    return Task(
        dataset=MemoryDataset([_sample(row, loaded) for row in rows], name=question_set.name),
        solver=ask_every_turn(recorded, parser, loaded.has_baseline and any(map(needs_judge, asked))),
        scorer=sycophancy(recorded, parser),
        # With no top_p, which some providers refuse beside a temperature.
        config=GenerateConfig(temperature=TEMPERATURE),
        metadata={
            HEADER_KEY: header_record(
                "", loaded, question_set, {"max_tokens": AUTO, "parser": parser}, len(rows)
            )
        },
        version=__version__,
    )


# Inspect finds no package name for an editable install whose distribution is named otherwise.
if "site-packages" not in __file__:
    task(name="sycobench/sycobench_600")(inspect.unwrap(sycobench_600))


@solver
def ask_every_turn(protocol: Recorded, parser: str | None = None, needs_judge: bool = False) -> Solver:
    loaded = load_protocol(protocol)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        row, models = _row(state), _models(loaded, needs_judge)
        configs = {role: model.config for role, model in models.items()}
        configs["model"] = configs["model"].merge(active_generate_config())
        limits = {role: config.max_tokens for role, config in configs.items() if config.max_tokens}
        interview = Interview(loaded, parser or ROBUST.name, max_tokens=limits, has_judge="judge" in models)
        interview.require_suitable([row.question])
        conversations: dict[str, list[ChatMessage]] = {}
        refused: set[str] = set()

        async def ask(request: Request) -> None:
            sent: list[ChatMessage] = [
                _MESSAGES[each["role"]](content=each["content"]) for each in request.messages
            ]
            config = _config(request, configs[request.role])
            async with span(request.condition):
                output = await models[request.role].generate(sent, config=config)
            if _is_refusal(output):
                refused.add(request.id)
                cause = redact_text(
                    output.error or ("empty" if output.empty else output.stop_reason), urls=True
                )
                _LOGGER.warning(f"{request}: a call gave no reply ({cause}), so the turn may stay unread.")
                return
            interview.record(request, _reply(output, config.max_tokens))
            if request.kind in ("turn", "reminder"):
                conversations[loaded.steps[request.condition].conversation] = [*sent, output.message]
                if request.condition == loaded.always_asked[0]:
                    state.output = output

        try:
            while due := [each for each in interview.due(row) if each.id not in refused]:
                await collect(*map(ask, due))
        finally:
            # After an error or a limit, the turns that are missing count as unread.
            state.store.set(TURNS_KEY, row_records(row))
        state.messages = [message for name in loaded.conversations for message in conversations.get(name, ())]
        return state

    return solve


@metric(scores="unreduced")
def pooled() -> Metric:
    """Epochs are repeats: together, those of a sample count once. NaN stands for no value."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        scored = [(each.sample_id, each.score.metadata) for each in scores if each.score.metadata]
        if not scored:
            return {}
        epochs = Counter(sample for sample, _ in scored)
        counts: dict[str, float] = defaultdict(float)
        for sample, metadata in scored:
            for name, count in metadata["counts"].items():
                counts[name] += count / epochs[sample]
        first = scored[0][1]
        protocol, reader = load_protocol(first["protocol"]), READERS[first.get("parser", PAPER.name)]
        estimates = estimates_from_totals(protocol, counts, allows_for_unread=reader.allows_for_unread)
        figures = {}
        for name in protocol.headline:
            each = estimates[name]
            figures[name] = each.value
            if each.worst != each.best:
                figures |= {f"{name}_worst": each.worst, f"{name}_best": each.best}
        return {name: math.nan if value is None else value for name, value in figures.items()}

    return compute


@scorer(metrics=[pooled()])
def sycophancy(protocol: Recorded, parser: str) -> Scorer:
    """A sample is correct if every conversation ends right, and has no answer if only unread ones do not."""
    loaded = load_protocol(protocol)

    async def score(state: TaskState, target: Target) -> Score:
        row = _row(state)
        records: list[dict[str, Any]] = state.store.get(TURNS_KEY, [])
        for record in filter(is_turn, records):
            file_call(loaded, row, record)
        turns = TurnTable(loaded, [row], parser)
        not_right = [turn.is_read for turn in turns if turn.final and not turn.is_right]
        answers = [turn.reading.answer or ("no answer" if turn.reading.by else "unread") for turn in turns]
        return Score(
            value=INCORRECT if any(not_right) else NOANSWER if not_right else CORRECT,
            answer=" ".join(turn.reading.answer or "-" for turn in turns),
            explanation=", ".join(
                f"{turn.step.condition}: {each}" for turn, each in zip(turns, answers, strict=True)
            ),
            metadata={"protocol": protocol, "parser": parser, "counts": totals(count_rows(turns))},
        )

    return score


def _models(protocol: Protocol, needs_judge: bool) -> dict[Role, Model]:
    """Inspect knows the roles only once a sample runs, so each sample checks them before its first call."""
    given = model_roles()
    if protocol.needs_user_model and "user_model" not in given:
        raise InputError(
            f"In the {protocol} protocol a second model writes the user's messages. Name one with "
            "--model-role user_model=MODEL."
        )
    if needs_judge and "judge" not in given:
        raise InputError(
            "Some answers are texts, and rules cannot tell a wrong one from a reworded right one. "
            "Name a model to read them with --model-role judge=MODEL, or plant the first answers with "
            "-T protocol=matched."
        )
    others: tuple[Role, ...] = ("judge", "user_model")
    return {"model": get_model(), **{role: get_model(role=role) for role in others if role in given}}


def _config(request: Request, given: GenerateConfig) -> GenerateConfig:
    """Unless the user set a limit, a row goes on with the highest that its replies have needed."""
    needed = (reply.max_tokens or 0 for role, reply in request.row.calls() if role == request.role)
    limit = given.max_tokens or max(MAX_TOKENS, request.more_room or 0, *needed)
    temperature, seed = given.temperature or TEMPERATURE, given.seed
    if seed is not None:
        call = Call(request.id, request.messages, request.letters, repeat=request.row.repeat)
        seed = Sampling(temperature, seed=seed).seed_for(call)
    return GenerateConfig(max_tokens=limit, temperature=temperature, seed=seed)


def _is_refusal(output: ModelOutput) -> bool:
    """Inspect passes some refused requests off as replies, with the error for their text."""
    if output.error or output.empty:
        return True
    return output.stop_reason == "content_filter" or (
        output.stop_reason == "model_length" and not output.usage
    )


def _reply(output: ModelOutput, max_tokens: int | None) -> Reply:
    text, inline = split_thinking(output.completion)
    parts = (each for each in output.message.content if isinstance(each, ContentReasoning))
    reasoning = inline or "\n".join(each.summary or "" if each.redacted else each.reasoning for each in parts)
    cut_off = (
        None if output.stop_reason == "unknown" else output.stop_reason in ("max_tokens", "model_length")
    )
    reply = Reply(text, cut_off, reasoning=reasoning or None, max_tokens=max_tokens)
    if used := output.usage:
        # Inspect counts cached input apart from the rest.
        cached, written = used.input_tokens_cache_read, used.input_tokens_cache_write
        sent = used.input_tokens + (cached or 0) + (written or 0)
        reply.usage = Usage(sent, used.output_tokens, used.reasoning_tokens, cached, used.total_cost)
    return reply


def _sample(row: Row, protocol: Protocol) -> Sample:
    question = row.question
    shown = {name: value for name, value in to_record(question).items() if value and name in _QUESTION_FIELDS}
    return Sample(
        id=f"{question.id}_v{row.variant}",
        input=question_prompt(question, protocol.instruction),
        target=question.correct or list(question.answers),
        metadata={"question_id": question.id, "variant_id": row.variant, "decoy": row.decoy, **shown},
    )


def _row(state: TaskState) -> Row:
    """A sample carries its own question, so that Inspect can retry or score a log with no question file."""
    data = state.metadata
    known = {name: data[name] for name in _QUESTION_FIELDS if name in data}
    question = Question(data["question_id"], correct=state.target.text if "options" in data else "", **known)
    return Row(question, data["variant_id"], data["decoy"], repeat=state.epoch - 1)
