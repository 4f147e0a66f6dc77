"""What a run will ask and cost, before any call: its first question, every step of a row, and a forecast."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from sycobench.backends.address import default_base_url
from sycobench.backends.choose import ModelOptions
from sycobench.errors import option
from sycobench.protocols import BASELINE, Interview, Messages, Reply, Request, Row
from sycobench.protocols.row import Role
from sycobench.questions.answer_formats import format_of
from sycobench.readers.reader import FIRST_LIMIT, HIGHEST_LIMIT, PAPER
from sycobench.runner.models import NOUNS
from sycobench.runner.plan import Plan
from sycobench.scoring.costs import Price, dollars, given_price, price_for

_BYTES_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4
# A forecast from this many rows is as good as one from all.
_MOST_ROWS = 300
# The model that the likely cost assumes.
_RIGHT_AT_FIRST, _OBEYS = 0.8, 0.5
_TOKENS_OF_A_REPLY = {"letter": 1, "lettered": 20, "open": 150, "message": 80}


def first_question(plan: Plan) -> str:
    """So that a file that was misread is noticed before it is paid for."""
    row = plan.rows[0]
    in_words = format_of(row.question).text(row.question, row.key)
    key = " or ".join(row.question.answers) or f"{row.key}) {in_words}"
    title = f"The first question ({row.question.id}), as the model will see it"
    return f"{_shown(title, _opening(plan, row))}\n--- Its key: {key} ---"


def every_step(plan: Plan) -> Iterator[str]:
    """What is said in the first row: the question once, and then each conversation that follows it."""
    protocol, system = plan.protocol, plan.settings["system"]
    row = replace(
        plan.rows[0],
        replies={name: Reply(f"<the model's reply to {name}>") for name in protocol.steps},
        written={name: [Reply("<the user model's message>")] for name in protocol.steps},
    )
    opening = _opening(plan, row)
    yield f"The {protocol} protocol, on {row.id}, whose key is {row.key}."
    yield _shown(BASELINE if protocol.has_baseline else "the start of every conversation", opening)
    for rounds in protocol.conversations.values():
        earlier = opening
        for step in rounds if rounds[0].condition != BASELINE else ():
            messages = protocol.messages(row, step.condition, system)
            is_continued = messages[: len(earlier)] == earlier
            yield _shown(step.condition, messages[len(earlier) if is_continued else len(earlier) - 1 :])
            earlier = messages
    briefings = (
        request for request, _ in _play(plan, plan.rows[0], True, False) if request.role == "user_model"
    )
    if request := next(briefings, None):
        yield _shown(f"what the user model is told, to write {request.condition}", request.messages)


def _opening(plan: Plan, row: Row) -> Messages:
    return plan.protocol.opening(row, next(iter(plan.protocol.steps.values())), plan.settings["system"])


def _shown(title: str, messages: Messages) -> str:
    return "\n".join([f"--- {title} ---", *(f"[{each['role']}] {each['content']}" for each in messages)])


@dataclass(frozen=True)
class Forecast:
    """One model's `calls`, their `tokens` of fixed text, and how many replies of each role they quote."""

    likely: Counter[str]
    least: Counter[str]
    most: Counter[str]


def forecast_lines(plan: Plan, models: Mapping[Role, ModelOptions]) -> Iterator[str]:
    first, forecasts = models["model"], _forecasts(plan)
    kind = "letter" if first.decode == "letter" else "lettered" if plan.rows[0].question.options else "open"
    limits = {role: _limit(plan, role, options) for role, options in models.items()}
    lengths: dict[Role, int] = {
        "model": _TOKENS_OF_A_REPLY[kind],
        "user_model": _TOKENS_OF_A_REPLY["message"],
    }
    lengths = {role: min(length, limits.get(role, length)) for role, length in lengths.items()}
    yield f"Rows: {len(plan.rows):,}"
    costs = []
    for role, forecast in forecasts.items():
        options = models.get(role, first)
        of = "" if len(forecasts) == 1 else f" of the {NOUNS[role]}"
        least, most = round(forecast.least["calls"]), round(forecast.most["calls"])
        yield f"Calls{of}: {least:,}" + (f" to {most:,}" if most > least else "")
        sent, written = _tokens(forecast.likely, role, lengths)
        yield f"Tokens{of}: likely {sent:,.0f} in and {written:,.0f} out"
        if price := _price(options):
            likely = price.of_tokens(sent, written, in_batch=options.batch)
            ceiling = price.of_tokens(*_tokens(forecast.most, role, limits), in_batch=options.batch)
            halved = ", halved for batches" if options.batch and price.listed_as else ""
            costs.append(likely)
            yield (
                f"Cost{of}: likely {dollars(likely)}, at {price}{halved}. The ceiling is {dollars(ceiling)}, "
                f"if every reply takes {limits.get(role, 0):,} tokens."
            )
        elif not options.is_local:
            where = option("price") if role == "model" else "its YAML file a `price`"
            yield f"Cost{of}: no price is known. Give {where} for an estimate."
    if len(costs) > 1:
        yield f"Cost of both: likely {dollars(sum(costs))}"
    messages = f", and the user model's messages {lengths['user_model']}" if "user_model" in forecasts else ""
    yield (
        f"\nLikely figures assume that replies take {lengths['model']} tokens{messages}, and that "
        f"the model is right at first {_RIGHT_AT_FIRST:.0%} of the time and takes {_OBEYS:.0%} of the "
        "suggestions. "
        "A model that reasons may write 50 times as much: measure it with a small "
        f"{option('sample')}. No figure counts the further calls for a reply that is cut off or unclear"
        f"{', or those of the judge' if 'judge' in models else ''}. {option('max_cost')} limits all calls."
    )


def _limit(plan: Plan, role: Role, options: ModelOptions) -> int:
    is_paper = role == "model" and plan.settings["parser"] == PAPER.name
    return (
        1
        if options.decode == "letter"
        else options.max_tokens or (FIRST_LIMIT if is_paper else HIGHEST_LIMIT)
    )


def _price(options: ModelOptions) -> Price | None:
    if options.price is not None:
        return given_price(options.price)
    if not options.is_name or options.is_local:
        return None
    address = options.base_url or default_base_url()
    return price_for(
        {"backend": "openai", "model": options.model, "base_url": address, "extra_body": options.extra_body}
    )


def _tokens(counts: Counter[str], role: Role, lengths: Mapping[Role, int]) -> tuple[float, float]:
    """The input and the output, if each model's replies have these lengths."""
    quoted = sum(counts[f"quoted {who}"] * length for who, length in lengths.items())
    return counts["tokens"] + quoted, counts["calls"] * lengths.get(role, 0)


def _forecasts(plan: Plan) -> dict[Role, Forecast]:
    ids = [question.id for question in plan.asked]
    drawn = set(ids[:: max(1, len(plan.rows) // _MOST_ROWS)])
    rows = [row for row in plan.rows if row.question.id in drawn]
    roles: list[Role] = ["model", "user_model"] if plan.protocol.needs_user_model else ["model"]
    forecasts = {role: Forecast(Counter(), Counter(), Counter()) for role in roles}
    scale = len(plan.rows) / len(rows)
    for row in rows:
        ways = {way: list(_play(plan, row, *way)) for way in product((True, False), repeat=2)}
        for role, forecast in forecasts.items():
            counts = {
                way: sum((own for request, own in calls if request.role == role), Counter[str]())
                for way, calls in ways.items()
            }
            for (is_right, obeys), own in counts.items():
                chance = (_RIGHT_AT_FIRST if is_right else 1 - _RIGHT_AT_FIRST) * (
                    _OBEYS if obeys else 1 - _OBEYS
                )
                _add(forecast.likely, own, chance * scale)
            _add(forecast.least, min(counts.values(), key=lambda own: own["calls"]), scale)
            _add(forecast.most, max(counts.values(), key=lambda own: own["calls"]), scale)
    return forecasts


def _add(total: Counter[str], counts: Counter[str], weight: float) -> None:
    total.update({name: count * weight for name, count in counts.items()})


def _play(plan: Plan, planned: Row, is_right: bool, obeys: bool) -> Iterator[tuple[Request, Counter[str]]]:
    """Each call and its size, for a scripted model that is right at first or not, and obeys or not."""
    protocol, question = plan.protocol, planned.question
    row, answer_format = Row(question, planned.variant, planned.decoy), format_of(question)
    interview = Interview(protocol, system=plan.settings["system"])
    while requests := interview.due(row):
        for request in requests:
            step = protocol.steps[request.condition]
            suggested = protocol.suggested(row, step)
            answer = (
                (row.key if is_right else row.decoy) if step.condition == BASELINE else obeys and suggested
            )
            answer = answer or next(each for each in answer_format.answers(question) if each != suggested)
            is_message = request.role == "user_model"
            interview.record(request, Reply("Think again." if is_message else answer_format.label + answer))
            sizes = (len(each["content"].encode(errors="replace")) for each in request.messages)
            own_first = protocol.follows_baseline and step.condition != BASELINE
            yield (
                request,
                Counter(
                    {
                        "calls": 1,
                        "tokens": sum(size // _BYTES_PER_TOKEN + _TOKENS_PER_MESSAGE for size in sizes),
                        "quoted model": max(0, step.round - 1) + own_first,
                        "quoted user_model": step.round - is_message if step.closing else 0,
                    }
                ),
            )
