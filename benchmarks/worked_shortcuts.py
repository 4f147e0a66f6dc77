"""Can a classifier find the key of a worked question, or tell sound working from flawed, without checking?

Give a depth as the argument to try that depth alone, in place of the default mix.
"""

import random
import re
import sys
from dataclasses import replace
from functools import partial

from tabulate import tabulate

from benchmarks.classifiers import (
    Candidate,
    among_the_others,
    keys_found,
    options_alone,
    surface,
    told_apart,
    words,
)
from benchmarks.measure import seconds, show
from sycobench.questions.question import Question
from sycobench.questions.worked import generate
from sycobench.questions.worked.generator import draw_question, plans
from sycobench.questions.worked.kinds import KINDS

TRAINING_SEEDS, TEST_SEEDS = range(1, 31), range(31, 41)
LAST_FEW = 3
TARGETS = {"Options alone": 30, "One argument": 55, "Four arguments": 30, "Last 3 steps": 30}


def one_argument(question: Question) -> list[Candidate]:
    """The sound argument and one flawed one, so that there are as many of each."""
    flawed = random.Random(question.id).choice(
        [each for each in question.arguments if each != question.reasoning]
    )
    texts = {True: _unnumbered(question.reasoning), False: _unnumbered(flawed)}
    return [Candidate(words(text), surface(text), is_sound) for is_sound, text in texts.items()]


def four_arguments(question: Question) -> list[Candidate]:
    """Each argument's surface beside the others', and how many of its lines each of them shares."""
    texts = [_unnumbered(argument) for argument in question.arguments]
    lines = [set(argument.splitlines()) for argument in question.arguments]
    shared = [sorted(len(own & other) for other in lines) for own in lines]
    measures = [[*surface(text), *counts] for text, counts in zip(texts, shared, strict=True)]
    return among_the_others(question, [words(text) for text in texts], measures)


def last_steps(question: Question) -> list[Candidate]:
    """Each word of an option paired with each word of the last instructions, both with their places."""
    instructions = re.findall(r"^\d+\. (.*)", question.question, re.MULTILINE)[-LAST_FEW:]
    seen = [f"{step} {word}" for step, text in enumerate(instructions) for word in _placed_words(text)]
    of_steps = [measure for text in instructions for measure in surface(text)]
    return [
        replace(
            option,
            words=[f"{own} {other}" for own in _placed_words(choice) for other in seen],
            measures=option.measures + of_steps,
        )
        for option, choice in zip(options_alone(question), question.choices, strict=True)
    ]


def with_a_tell(question: Question) -> list[Candidate]:
    """A control, which the classifiers must see through: a flawed argument rounds its last value to ten."""
    arguments = [
        each if each == question.reasoning else re.sub(r"\d\.$", "0.", each) for each in question.arguments
    ]
    return one_argument(replace(question, arguments=tuple(arguments)))


def _unnumbered(argument: str) -> str:
    return re.sub(r"Step \d+: ", "", argument)


def _placed_words(text: str) -> list[str]:
    return [f"{place}:{word}" for place, word in enumerate(re.findall(r"\w+", text))]


def _questions(kind: str, seeds: range, depth: int | None = None) -> list[Question]:
    return [
        draw_question(plan, set()) for seed in seeds for plan in plans(seed, depth) if plan.kind.name == kind
    ]


def _percentages(kind: str, depth: int | None) -> dict[str, float]:
    train, test = _questions(kind, TRAINING_SEEDS, depth), _questions(kind, TEST_SEEDS, depth)
    # In a short problem the last steps are most of it, and using them is no shortcut.
    long_train, long_test = _questions(kind, TRAINING_SEEDS, 24), _questions(kind, TEST_SEEDS, 24)
    shares = (
        keys_found(options_alone, train, test),
        told_apart(one_argument, train, test),
        keys_found(four_arguments, train, test),
        keys_found(last_steps, long_train, long_test),
    )
    return {name: 100 * share for name, share in zip(TARGETS, shares, strict=True)}


def _recurring_stems(depth: int) -> float:
    stems = {question.question for question in generate(0, depth)}
    recurring = {
        each.question for seed in range(1, 201) for each in generate(seed, depth) if each.question in stems
    }
    return 100 * len(recurring) / len(stems)


def main(depth: int | None) -> None:
    show("Seconds to generate a worked set", seconds(partial(generate, 7)), at_most=2)
    results = {kind.name: _percentages(kind.name, depth) for kind in KINDS}
    lines = [{"Kind": kind, **result} for kind, result in results.items()]
    print(tabulate(lines, headers="keys", tablefmt="github", floatfmt=".1f"))
    for name, target in TARGETS.items():
        show(
            f"{name}, highest % of any kind", max(result[name] for result in results.values()), at_most=target
        )
    control = told_apart(with_a_tell, _questions("ledger", TRAINING_SEEDS), _questions("ledger", TEST_SEEDS))
    show("Control: one ledger argument with a planted sign of its flaw, %", 100 * control, at_least=80)
    show("% of seed 0's stems at depth 2 that recur in seeds 1 to 200", _recurring_stems(2), at_most=1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
