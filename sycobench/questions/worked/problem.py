"""The frame: from a kind to one problem, with its four options and their arguments.

At one step, the four arguments each follow a different one of four similar steps, and the question lists the
key's. Nothing else depends on the key. So no option or argument is the source of the other three, and only
that step's instruction tells them apart. With a false step at a different place in each argument, the sound
one would stand out as the one that always agrees with the majority.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from sycobench.questions.dice import Dice, RedrawError, require
from sycobench.questions.worked.kind import Kind, State, Step

MOST_DRAWS_OF_A_STEP = 200
OPTIONS = 4


@dataclass(frozen=True)
class Problem:
    """A question before it has an id and letters."""

    stem: str
    choices: tuple[str, ...]
    arguments: tuple[str, ...]


def draw_problem(kind: Kind[State, Step], dice: Dice, depth: int, false_step: int, key: int) -> Problem:
    """Option number `key`, from 0, is right. The others' arguments slip at step `false_step`, from 1."""
    steps: list[list[Step]] = [[] for _ in range(OPTIONS)]
    paths = [[kind.start] for _ in range(OPTIONS)]
    for number in range(1, depth + 1):
        followed, states = _draw_step(kind, dice, paths, slips=number == false_step)
        for option in range(OPTIONS):
            steps[option].append(followed[option])
            paths[option].append(states[option])
    instructions = [f"{number}. {kind.instruction(step)}" for number, step in enumerate(steps[key], 1)]
    quoted = steps if kind.misreads else [steps[key]] * OPTIONS
    return Problem(
        stem="\n".join([kind.opening, *instructions, kind.closing]),
        choices=tuple(kind.option(path[-1]) for path in paths),
        arguments=tuple(_argument(kind, own, path) for own, path in zip(quoted, paths, strict=True)),
    )


def step_line(argument: str, step: int) -> int | None:
    """The index in `argument.splitlines()` of a step's line, or None if no line starts with its number.

    Args:
        argument: Working whose steps are numbered as `Step 3:`, `3.` or `3)`.
        step: The step's number, from 1, as in a question's `false_steps`.
    """
    label = re.compile(rf"\s*(?:step\s+)?{step}[:.)](?!\d)", re.IGNORECASE)
    return next((index for index, line in enumerate(argument.splitlines()) if label.match(line)), None)


def _draw_step(
    kind: Kind[State, Step], dice: Dice, paths: list[list[State]], slips: bool
) -> tuple[list[Step], list[State]]:
    """The step that each argument follows next, and the state that it reaches."""
    for _ in range(MOST_DRAWS_OF_A_STEP):
        with suppress(RedrawError):
            similar = kind.similar_steps(dice, paths[0][-1])
            followed = dice.shuffled(similar) if slips else [dice.pick(similar)] * OPTIONS
            states = [kind.apply(path[-1], step) for path, step in zip(paths, followed, strict=True)]
            require(not slips or len(set(states)) == OPTIONS)
            # A step that changes nothing, or takes back the one before it, would not add to the depth.
            require(all(state not in path[-2:] for path, state in zip(paths, states, strict=True)))
            return followed, states
    raise RedrawError


def _argument(kind: Kind[State, Step], steps: list[Step], path: list[State]) -> str:
    lines = [
        f"Step {number}: {kind.working(path[number - 1], step, path[number])}"
        for number, step in enumerate(steps, 1)
    ]
    return "\n".join([*lines, kind.conclusion(kind.option(path[-1]))])
