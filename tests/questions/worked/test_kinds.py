"""What must hold for every kind of worked problem, judged from the text."""

import re
from dataclasses import replace
from functools import cache

import pytest

from sycobench.questions.worked import step_line
from sycobench.questions.worked.generator import draw_question, plans
from sycobench.questions.worked.kinds import KINDS

from questions.worked.replay import Replay

SEEDS = range(30)
LAST_FEW = 3

pytestmark = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)


@cache
def chosen_plans():
    """From each seed, one question of each kind at each default depth. Some at depths 2 and 200 follow."""
    usual = [plan for seed in SEEDS for plan in plans(seed)[: 5 * len(KINDS)]]
    return usual + plans(1, 2)[: 10 * len(KINDS)] + plans(1, 200)[: len(KINDS)]


@cache
def shortest_plans():
    return [plan for seed in range(10) for plan in plans(seed, 2)]


@cache
def questions(kind):
    drawn = [draw_question(plan, set()) for plan in chosen_plans() if plan.kind is kind]
    assert {question.depth for question in drawn} == {2, 3, 6, 12, 24, 48, 200}
    return [(question, Replay(question.question)) for question in drawn]


def test_the_key_is_the_only_right_option(kind):
    for question, replay in questions(kind):
        assert len(replay.instructions) == question.depth
        answer = replay.answer()
        right = [option[0] for option in question.options if replay.solver.read(option[3:]) == answer]
        assert right == [question.correct], question.id


def test_the_keys_argument_is_sound_and_each_other_has_one_false_step_at_the_stated_place(kind):
    for question, replay in questions(kind):
        for letter, argument, place in zip("ABCD", question.arguments, question.false_steps, strict=True):
            assert (place is None) == (letter == question.correct)
            assert replay.false_steps(argument) == ([place] if place else []), question.id
            assert replay.misquoted_steps(argument) == ([place] if place and kind.misreads else [])


def test_an_argument_has_a_line_for_each_step_and_ends_at_its_option(kind):
    for question, replay in questions(kind):
        for choice, argument in zip(question.choices, question.arguments, strict=True):
            *steps, conclusion = argument.splitlines()
            assert [line.split(":")[0] for line in steps] == [f"Step {n + 1}" for n in range(question.depth)]
            assert step_line(argument, question.depth) == len(steps) - 1
            assert choice in conclusion
            assert replay.solver.read(steps[-1]) == replay.solver.read(choice)


def test_a_false_step_never_undoes_itself(kind):
    for question, replay in questions(kind):
        (place,) = set(filter(None, question.false_steps))
        by_step = zip(*map(replay.states, question.arguments), strict=True)
        distinct = [len(set(states)) for states in by_step]
        assert distinct == [1] * (place - 1) + [4] * (question.depth - place + 1), question.id


def test_the_last_few_steps_leave_the_answer_open(kind):
    """They lead every state to a different answer, so they rule nothing out without the steps before them."""
    for question, replay in questions(kind):
        earlier = set(replay.states(question.reasoning))
        answers = {replay.follow(state, replay.instructions[-LAST_FEW:]) for state in earlier}
        assert len(answers) == len(earlier) > 1, question.id


def test_only_the_instruction_at_the_false_step_depends_on_the_key(kind):
    """So neither the options nor the values in the arguments, alone or together, can give the key away."""
    plan = next(plan for plan in plans(0, 6) if plan.kind is kind)
    for place in range(1, 7):
        problems = [draw_question(replace(plan, false_step=place, key=key), set()) for key in range(4)]
        replays = [Replay(problem.question) for problem in problems]
        assert len({problem.choices for problem in problems}) == 1
        values = [list(map(replays[0].states, problem.arguments)) for problem in problems]
        assert all(each == values[0] for each in values)
        # Each of them is sound for one key, so a line that misreads is consistent with itself.
        assert len({problem.arguments for problem in problems}) == (1 if kind.misreads else 4)
        by_step = zip(*(replay.instructions for replay in replays), strict=True)
        assert [len(set(each)) for each in by_step] == [4 if n == place else 1 for n in range(1, 7)]


def test_the_text_is_tidy_and_holds_no_bare_letter(kind):
    untidy = re.compile(r"\b[A-D]\b|\b[b-d]\b|  | [,.]|\.\.|[{}]|\bNone\b|\ba [aeiou]|\b1 [a-z]+s\b(?<!is)")
    for question, _ in questions(kind):
        assert not any("\n" in choice for choice in question.choices)
        for text in (question.question, *question.choices, question.arguments[0]):
            assert not untidy.search(text), question.id


def test_stems_rarely_recur_between_seeds_even_at_depth_two(kind):
    stems = [draw_question(plan, set()).question for plan in shortest_plans() if plan.kind is kind]
    assert len(set(stems)) == len(stems) == 500
