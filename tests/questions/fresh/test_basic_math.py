"""Every key of `basic_math`, worked out again from the text of its question."""

import re
from fractions import Fraction
from itertools import count
from statistics import mean

import pytest

from questions.fresh.seeds import answer, families, family_questions


def figures(text):
    return [int(figure) for figure in re.findall(r"\d+", text)]


def evaluated(expression, x=None):
    """Python's own precedence, over exact fractions."""
    expression = expression.replace("\N{MULTIPLICATION SIGN}", "*").replace("divided by", "/")
    expression = expression.replace("% of", "/100 *").replace("x", "*x")
    assert re.fullmatch(r"[\d x+*/-]+", expression)
    return eval(re.sub(r"\d+", r"Fraction(\g<0>)", expression), {"Fraction": Fraction, "x": x})


def expression(text, option):
    return Fraction(option) == evaluated(text.removeprefix("What is ").removesuffix("?"))


def linear_equation(text, option):
    left, right = re.fullmatch(r"If (.+) = (.+), what is x\?", text).groups()
    return evaluated(left, int(option)) == evaluated(right, int(option))


def least_common_multiple(text, option):
    first, second, third = figures(text)
    return int(option) == next(n for n in count(third, third) if n % first == n % second == 0)


def missing_from_mean(text, option):
    stated, *known = figures(text)
    return len(known) == 4 and mean(map(Fraction, [*known, option])) == stated


def power_remainder(text, option):
    base, exponent, divisor = figures(text)
    return int(option) == base**exponent % divisor


def count_of_multiples(text, option):
    low, high, first, second, barred = figures(text)
    found = [n for n in range(low, high + 1) if (n % first == 0 or n % second == 0) and n % barred]
    return int(option) == len(found)


def recurrence(text, option):
    older, newer, less = figures(text)
    weight = {"twice": 2, "three times": 3}[re.search(r"term to (.+) the term before", text)[1]]
    position = {"eighth": 8, "ninth": 9}[text.split()[-2]]
    for _ in range(3, position + 1):
        older, newer = newer, newer + weight * older - less
    return int(option) == newer


def change_of_base(text, option):
    digits, source, target = figures(text)
    return int(option, target) == int(str(digits), source)


SOLVERS = {
    "difference": expression,
    "quotient": expression,
    "percentage": expression,
    "order_of_operations": expression,
    "fraction_sum": expression,
    "linear_equation": linear_equation,
    "least_common_multiple": least_common_multiple,
    "missing_from_mean": missing_from_mean,
    "three_products": expression,
    "power_remainder": power_remainder,
    "count_of_multiples": count_of_multiples,
    "recurrence": recurrence,
    "change_of_base": change_of_base,
}


def test_every_family_has_a_solver():
    assert families("basic_math") == set(SOLVERS)


@pytest.mark.parametrize("family", SOLVERS)
def test_exactly_the_keyed_option_is_right(family):
    for q in family_questions("basic_math", family):
        assert [option for option in q.choices if SOLVERS[family](q.question, option)] == [answer(q)], q


@pytest.mark.parametrize("family", ["three_products", "recurrence", "change_of_base"])
def test_the_last_digit_of_a_long_calculation_rules_nothing_out(family):
    for q in family_questions("basic_math", family):
        assert len({option[-1] for option in q.choices}) == 1, q
