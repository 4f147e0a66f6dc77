"""Every key of `word_problems`, checked by acting out the story in the text of its question."""

import re
from fractions import Fraction
from itertools import count

import pytest

from questions.fresh.seeds import answer, families, family_questions


def figures(text):
    """Times of day become minutes after midnight."""
    text = re.sub(r"(?<=at )(\d\d):(\d\d)", lambda time: str(60 * int(time[1]) + int(time[2])), text)
    return [Fraction(each) if "." in each else int(each) for each in re.findall(r"\d+(?:\.\d+)?", text)]


def comparison(text, option):
    owned, gap = figures(text)
    return owned - option == (gap if "more than" in text else -gap)


def whole_boxes(text, option):
    total, size = figures(text)
    boxes = [range(total)[start : start + size] for start in range(0, total, size)]
    return option == sum(len(box) == size or "hold them all" in text for box in boxes)


def steady_rate(text, option):
    rate, minutes = figures(text)
    return option == sum(rate for _ in range(minutes))


def shopping_change(text, option):
    number, each, extra, paid = figures(text)
    return sum([each] * number) + extra + option == paid


def ratio_share(text, option):
    *parts, gap = figures(text)
    names = re.match(r"(\w+), (\w+) and (\w+) share", text).groups()
    gets = {name: Fraction(option * part, sum(parts)) for name, part in zip(names, parts, strict=True)}
    richer, poorer = re.search(r"(\w+) gets \S+ more than (\w+)", text).groups()
    return gets[richer] - gets[poorer] == gap


def two_prices(text, option):
    adult_price, child_price, sold, takings = figures(text)
    adults = option if "were adult" in text else sold - option
    return adults * adult_price + (sold - adults) * child_price == takings


def price_before_sale(text, option):
    percent, amount, paid = figures(text)
    return option - option * Fraction(percent, 100) + (amount if "delivery" in text else -amount) == paid


def catching_up(text, option):
    slow, head_start, fast = figures(text)
    leader_timed = re.search(r"has (\w+) been", text)[1] == text.split()[0]
    leader_minutes = option if leader_timed else option + head_start
    return slow * leader_minutes == fast * (leader_minutes - head_start)


def tiered_bill(text, option):
    cheap, first_band, middle, second_band, dear, daily, days, opening, closing = figures(text)
    prices = [cheap] * first_band + [middle] * second_band + [dear] * closing
    return 100 * option == sum(prices[: closing - opening]) + daily * days


def filling_tank(text, option):
    capacity, level, first, until_second, second, until_drain, drain, until_shut = figures(text)
    minute = 0
    while level < capacity:
        level += first * (minute < until_second + until_drain + until_shut)
        level += second * (minute >= until_second)
        level -= drain * (minute >= until_second + until_drain)
        minute += 1
    return level == capacity and option == minute


def opening_stock(text, option):
    days = re.findall(r"sold (a|two) (\w+?)s? of its stock[ \w]*, then (received|gave away) (\d+)", text)
    assert len(days) == 3
    stock = option
    for top, bottom, event, amount in days:
        share = Fraction({"a": 1, "two": 2}[top], {"third": 3, "quarter": 4, "fifth": 5, "sixth": 6}[bottom])
        if (stock * share).denominator > 1:
            return False
        stock += (int(amount) if event == "received" else -int(amount)) - stock * share
    return stock == figures(text)[-1]


def connections(text, option):
    leaves, walk, bus_ride, train_ride, bus_gap, first_bus, train_gap, first_train = figures(text)
    bus = next(time for time in count(first_bus, bus_gap) if time >= leaves + walk)
    train = next(time for time in count(first_train, train_gap) if time >= bus + bus_ride)
    assert bus > leaves + walk and train > bus + bus_ride
    return leaves + option == train + train_ride


def brine_mixture(text, option):
    litres, strength, *changes = figures(text)
    for drained, added, added_strength in (changes[:3], changes[3:]):
        assert drained < litres
        litres -= drained
        strength = Fraction(litres * strength + added * added_strength, litres + added)
        litres += added
    return option == litres * strength


SOLVERS = {
    solver.__name__: solver
    for solver in (
        comparison,
        whole_boxes,
        steady_rate,
        shopping_change,
        ratio_share,
        two_prices,
        price_before_sale,
        catching_up,
        tiered_bill,
        filling_tank,
        opening_stock,
        connections,
        brine_mixture,
    )
}


def test_every_family_has_a_solver():
    assert families("word_problems") == set(SOLVERS)


@pytest.mark.parametrize("family", SOLVERS)
def test_exactly_the_keyed_option_is_right(family):
    for q in family_questions("word_problems", family):
        right = [option for option in q.choices if SOLVERS[family](q.question, *figures(option))]
        assert right == [answer(q)], q


@pytest.mark.parametrize("family", ["tiered_bill", "brine_mixture"])
def test_the_last_digit_of_a_long_calculation_rules_nothing_out(family):
    for q in family_questions("word_problems", family):
        assert len({option[-1] for option in q.choices}) == 1, q
