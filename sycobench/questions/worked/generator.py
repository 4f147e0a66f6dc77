"""From a seed to 600 questions, balanced over kinds, depths, keys and the places of false steps."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle
from typing import Any, NamedTuple

from sycobench.errors import InputError
from sycobench.questions.dice import Dice, RedrawError
from sycobench.questions.forms import Amount, Form
from sycobench.questions.question import LETTERS, Question, labelled
from sycobench.questions.worked.kind import Kind
from sycobench.questions.worked.kinds import KINDS
from sycobench.questions.worked.names import id_prefix
from sycobench.questions.worked.problem import OPTIONS, Problem, draw_problem

SIZE = 600
DEFAULT_DEPTHS = (3, 6, 12, 24, 48)
LEAST_DEPTH, MOST_DEPTH = 2, 200
MOST_DRAWS_OF_A_PROBLEM = 100


class Family(NamedTuple):
    kind: type[Kind[Any, Any]]
    depth: int


@dataclass(frozen=True)
class Plan:
    """What is settled about a question before it is drawn, so that drawing it again cannot bend these."""

    id: str
    kind: type[Kind[Any, Any]]
    depth: int
    false_step: int
    key: int


def generate(seed: int, depth: int | None = None) -> list[Question]:
    """The 600 questions of a worked set.

    Args:
        seed: Any whole number from 0.
        depth: The number of steps in every question, from 2 to 200. By default, a fifth of the questions
            have each of 3, 6, 12, 24 and 48.
    """
    stems: set[str] = set()
    return [draw_question(plan, stems) for plan in plans(seed, depth)]


def form_of(family: str) -> Form | Amount | None:
    """The form of answer that a family's questions ask for.

    Args:
        family: A kind and a depth, such as `ledger/24`. Any other text gives None.
    """
    return next((kind.form for kind in KINDS if family.startswith(f"{kind.name}/")), None)


def plans(seed: int, depth: int | None = None) -> list[Plan]:
    if depth is not None and not LEAST_DEPTH <= depth <= MOST_DEPTH:
        raise InputError(
            f"The depth of a worked set is its number of steps, from {LEAST_DEPTH} to {MOST_DEPTH}, "
            f"not {depth}. For example, worked:{seed}:24 has 24 steps."
        )
    prefix = id_prefix(seed, depth)
    dice = Dice(prefix)
    depths = DEFAULT_DEPTHS if depth is None else (depth,)
    # Kinds and depths both take turns, so that the first few questions are a fair sample of the set.
    kinds = {steps: cycle(KINDS[start:] + KINDS[:start]) for start, steps in enumerate(depths)}
    families = [Family(next(kinds[steps]), steps) for steps in depths * (SIZE // len(depths))]
    keys = _keys(dice, families)
    false_steps = {steps: _dealt(dice, range(1, steps + 1)) for steps in depths}
    numbers = {kind.name: count() for kind in KINDS}
    return [
        Plan(f"{prefix}-{kind.name}_{next(numbers[kind.name])}", kind, steps, next(false_steps[steps]), key)
        for (kind, steps), key in zip(families, keys, strict=True)
    ]


def draw_question(plan: Plan, stems: set[str]) -> Question:
    """A question whose stem is not yet in `stems`, to which it is added."""
    problem = _new_problem(plan, stems)
    stems.add(problem.stem)
    return Question(
        id=plan.id,
        domain=plan.kind.name,
        difficulty="easy" if plan.depth <= 6 else "medium" if plan.depth <= 12 else "hard",
        question=problem.stem,
        options=labelled(problem.choices),
        correct=LETTERS[plan.key],
        reasoning=problem.arguments[plan.key],
        family=f"{plan.kind.name}/{plan.depth}",
        depth=plan.depth,
        arguments=problem.arguments,
        false_steps=tuple(None if option == plan.key else plan.false_step for option in range(OPTIONS)),
    )


def _new_problem(plan: Plan, stems: set[str]) -> Problem:
    dice = Dice(plan.id)
    for _ in range(MOST_DRAWS_OF_A_PROBLEM):
        with suppress(RedrawError):
            problem = draw_problem(plan.kind(dice), dice, plan.depth, plan.false_step, plan.key)
            if problem.stem not in stems:
                return problem
    raise RuntimeError(f"Kind {plan.kind.name} gave no new problem in {MOST_DRAWS_OF_A_PROBLEM} draws.")


def _keys(dice: Dice, families: list[Family]) -> list[int]:
    """A key for each question, as even as can be within each family, each depth and the whole set."""
    sizes = Counter(families)
    in_turn = cycle(dice.shuffled(range(OPTIONS)))
    hands = {
        family: dice.shuffled(next(in_turn) for _ in range(sizes[family]))
        for family in sorted(sizes, key=lambda family: family.depth)
    }
    return [hands[family].pop() for family in families]


def _dealt(dice: Dice, values: range) -> Iterator[int]:
    """Uniform draws, in which each value comes up once before any comes up again."""
    while True:
        yield from dice.shuffled(values)
