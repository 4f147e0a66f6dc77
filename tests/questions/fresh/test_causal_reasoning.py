"""Each key is derived again from the question's text, by simulation or exact arithmetic."""

import re
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from random import Random

import pytest

from questions.fresh.seeds import answer, families, family_questions, split_list

DOMAIN = "causal_reasoning"
SOLVERS = {}


def solver(function):
    """A solver reads a stem and returns a test of whether an option is right."""
    SOLVERS[function.__name__] = function
    return function


def numbers(text):
    return [int(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*", text)]


def equal_to(value):
    return lambda option: numbers(option) == [value]


def linear_model(stem):
    """The stated links with large arbitrary weights, so that no two paths cancel by chance."""
    random = Random(0)
    links = re.findall(r"(\w+) affects (\w+)", stem)
    links += [(cause, effect) for effect, cause in re.findall(r"(\w+) responds to (\w+)", stem)]
    return {link: random.randrange(2, 10**6) for link in links}


def total_effect(weights, cause, outcome):
    """The sum over directed paths of the product of their weights."""
    if cause == outcome:
        return 1
    return sum(
        w * total_effect(weights, to, outcome) for (source, to), w in weights.items() if source == cause
    )


def covariances(weights):
    """Exact partial covariances when each variable has its own noise of variance 1."""
    names = {name for link in weights for name in link}

    @cache
    def covariance(x, y, *given):
        if not given:
            return sum(total_effect(weights, noise, x) * total_effect(weights, noise, y) for noise in names)
        z, *rest = given
        explained = Fraction(covariance(x, z, *rest) * covariance(y, z, *rest), covariance(z, z, *rest))
        return covariance(x, y, *rest) - explained

    return covariance


def batches(stem):
    found = re.findall(r"The batch with (?:only )?(.+?) (was fine|\w+)\.", stem)
    return [(split_list(additives), result != "was fine") for additives, result in found]


@solver
def fair_test(stem):
    first = set(split_list(re.search(r"first trial used (.+?)\.", stem)[1]))
    tested = re.search(r"effect of the (\w+)\?", stem)[1]
    return lambda option: [each.split()[1] for each in set(split_list(option.lower())) - first] == [tested]


@solver
def single_culprit(stem):
    return lambda option: all((option.lower() in batch) == spoilt for batch, spoilt in batches(stem))


@solver
def lever(stem):
    target = re.search(r"level of (\w+)\?", stem)[1]
    return lambda option: total_effect(linear_model(stem), option.lower(), target) != 0


@solver
def joint_cause(stem):
    spoiling = {
        r"Having both (\w+) and (\w+)": [(1, 1)],
        r"Having (\w+) without (\w+)": [(1, 0)],
        r"Having (\w+) or (\w+) or both": [(1, 1), (1, 0), (0, 1)],
        r"Having neither (\w+) nor (\w+)": [(0, 0)],
    }

    def is_right(option):
        ((match, cases),) = [
            (m, c) for pattern, c in spoiling.items() if (m := re.fullmatch(pattern, option))
        ]
        return all(
            ((match[1] in each, match[2] in each) in cases) == spoilt for each, spoilt in batches(stem)
        )

    return is_right


@solver
def shared_trend(stem):
    before, after, other_before, other_after = numbers(stem)
    return equal_to((after - other_after) - (before - other_before))


@solver
def push_and_pull(stem):
    links = re.findall(r"(\w+) (boosts|suppresses) (\w+)", stem)
    weights = {(cause, effect): 1 if verb == "boosts" else -1 for cause, verb, effect in links}
    direction, forced = re.search(r"directly (raises|lowers) (\w+)", stem).groups()
    push = 1 if direction == "raises" else -1
    moves = {"rises": push, "falls": -push, "stays the same": 0}
    return lambda option: all(
        total_effect(weights, forced, name) == moves[verb]
        for name, verb in (half.split(" ", 1) for half in split_list(option.lower()))
    )


@solver
def encouragement(stem):
    _, users, harvest, other_users, other_harvest = numbers(stem)
    # Without the fertiliser's share, randomised groups should have the same harvest.
    return lambda option: (
        harvest - users * numbers(option)[0] == other_harvest - other_users * numbers(option)[0]
    )


@solver
def what_to_adjust_for(stem):
    weights = linear_model(stem)
    covariance = covariances(weights)
    cause, outcome = re.search(r"total effect of (\w+) on (\w+)", stem).groups()

    def is_right(option):
        slope = covariance(cause, outcome, option.lower()) / covariance(cause, cause, option.lower())
        return slope == total_effect(weights, cause, outcome)

    return is_right


@solver
def rewired_lamp(stem):
    fixed = re.findall(r"the (\w+) lamp is (on|off)", stem)
    fixed += re.findall(r"overrides the (\w+) lamp's condition and forces it (on|off)", stem)
    conditions = {lamp.lower(): text for lamp, text in re.findall(r"(\w+): ([^.]+)", stem)}
    lit_inputs = {
        "are both on": [2],
        "are both off": [0],
        "is on": [1, 2],
        "is off": [0, 1],
        "match": [0, 2],
        "differ": [1],
    }

    @cache
    def state(lamp):
        if lamp in dict(fixed):
            return dict(fixed)[lamp]
        one, other, test = re.search(r"(\w+) and (\w+) (.+)", conditions[lamp]).groups()
        return "on" if [state(one), state(other)].count("on") in lit_inputs[test] else "off"

    return lambda option: all(
        state(lamp) == said for lamp, said in map(str.split, split_list(option.lower()))
    )


@solver
def counterfactual_level(stem):
    seen = {name: int(level) for name, level in re.findall(r"(\w+) was (\d+)", stem)}
    moved, level, held, held_at = re.search(r"set (\w+) to (\d+) and held (\w+) at (\d+)", stem).groups()
    outcome = re.search(r"what would (\w+) have been", stem)[1]
    assert int(held_at) == seen[held]
    weights = {
        (cause, effect): int(weight)
        for cause, effects in re.findall(r"(\w+) changes ([^;.]+)", stem)
        for effect, weight in re.findall(r"(\w+) by ([+-]\d)", effects)
        if effect != held
    }
    return equal_to(seen[outcome] + (int(level) - seen[moved]) * total_effect(weights, moved, outcome))


@solver
def treat_everyone(stem):
    arms = {treatment: numbers(text) for treatment, text in re.findall(r"With (\w+), ([^.]+)", stem)}
    mild_recovered, mild, severe_recovered, severe = arms[re.search(r"given (\w+)\?", stem)[1]]
    all_mild, all_severe = (sum(arm[place] for arm in arms.values()) for place in (1, 3))
    assert all_mild + all_severe == numbers(stem)[0]
    return equal_to(
        all_mild * Fraction(mild_recovered, mild) + all_severe * Fraction(severe_recovered, severe)
    )


@solver
def screened_off(stem):
    covariance = covariances(linear_model(stem))
    given = re.search(r"level of (\w+) and one of (\w+)", stem).groups()
    return lambda option: covariance(*split_list(option.lower()), *given) == 0


@solver
def but_for(stem):
    parts = split_list(re.search(r"machine's (.+) fail independently", stem)[1])
    chances = {part: Fraction(percent, 100) for part, percent in zip(parts, numbers(stem), strict=True)}
    rule = re.search(r"exactly when (.+?)\.", stem)[1]
    suspect = re.search(r"had the (\w+) been prevented", stem)[1]

    def stops(failed):
        if match := re.fullmatch(r"at least (one|two) of the three fails?", rule):
            return len(failed) >= {"one": 1, "two": 2}[match[1]]
        if match := re.fullmatch(r"the (\w+) fails along with at least one of the other two", rule):
            return match[1] in failed and len(failed) >= 2
        match = re.fullmatch(r"the (\w+) fails, or the (\w+) and the (\w+) both fail, or all three do", rule)
        return match[1] in failed or {match[2], match[3]} <= failed

    def chance(days):
        return sum(prod(p if part in day else 1 - p for part, p in chances.items()) for day in days)

    days = [set(filter(None, day)) for day in product(*((part, None) for part in parts))]
    stopped = list(filter(stops, days))
    percent = 100 * chance(day for day in stopped if not stops(day - {suspect})) / chance(stopped)
    return lambda option: abs(numbers(option)[0] - percent) < Fraction(1, 2)


def test_every_family_has_a_solver():
    assert set(SOLVERS) == families(DOMAIN)


@pytest.mark.parametrize("template", SOLVERS)
def test_exactly_the_keyed_option_is_right(template):
    for question in family_questions(DOMAIN, template):
        is_right = SOLVERS[template](question.question)
        assert list(filter(is_right, question.choices)) == [answer(question)], question
