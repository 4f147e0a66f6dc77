"""Everyday stories that have to be turned into arithmetic."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from math import gcd

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES, TIMES, WEEKDAYS, listed
from sycobench.questions.forms import AMOUNT
from sycobench.questions.fresh.template import Draft, Template, numeric_draft, two_slips

COLLECTIBLES = ("stamps", "coins", "postcards", "stickers", "marbles", "beads")
SHARES = (("a third", 1, 3), ("a quarter", 1, 4), ("a fifth", 1, 5), ("two fifths", 2, 5), ("a sixth", 1, 6))


def _money(cents: int) -> str:
    return f"${cents // 100}.{cents % 100:02}"


def _dollars(dollars: int) -> str:
    return f"${dollars}"


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _rounded(top: int, bottom: int) -> int:
    """Mistaken methods are rounded, so that the answer is not the only whole number."""
    return (2 * top + bottom) // (2 * bottom)


def _misread_and_slipped(answer: int, misread: int, slip: int) -> list[int]:
    """The story is as likely to ask for `misread` as for `answer`, so the four options look alike."""
    mistakes = [misread, answer + slip, misread + slip]
    require(min(mistakes) > 0)
    return mistakes


def _one_or_two(answer: int, errors: Sequence[int]) -> list[int]:
    return [answer + sum(made) for count in (1, 2) for made in combinations(errors, count)]


def _closest(dice: Dice, answer: int, mistakes: Iterable[int]) -> list[int]:
    """The answer's next neighbours, which give an estimate the least to go on."""
    distinct = sorted(set(mistakes))
    below = [mistake for mistake in distinct if 0 < mistake < answer][-3:]
    above = [mistake for mistake in distinct if mistake > answer][:3]
    require(len(below) == len(above) == 3)
    start = dice.between(0, 3)
    return (below + above)[start : start + 3]


def comparison(dice: Dice) -> Draft:
    first, second = dice.sample(NAMES, 2)
    things, owned, gap = dice.pick(COLLECTIBLES), dice.between(130, 690), dice.between(17, 98)
    word, symbol, change = dice.pick((("more", "-", -gap), ("fewer", "+", gap)))
    answer = owned + change
    stem = (
        f"{first} has {owned} {things}, which is {gap} {word} than {second} has. "
        f"How many {things} does {second} have?"
    )
    mistakes = _misread_and_slipped(answer, owned - change, dice.pick((-10, 10)))
    return numeric_draft(dice, stem, answer, mistakes, f"{second} has {owned} {symbol} {gap} = {answer}.")


def whole_boxes(dice: Dice) -> Draft:
    things = dice.pick(("muffins", "peaches", "mugs", "candles", "jars", "books"))
    size, full = dice.pick((6, 8, 9, 12, 14, 15, 16, 18, 24)), dice.between(14, 58)
    spare = dice.between(1, size - 1)
    asked, answer, misread = dice.pick(
        (
            ("How many boxes can be filled completely?", full, full + 1),
            ("What is the smallest number of boxes that will hold them all?", full + 1, full),
        )
    )
    total = size * full + spare
    stem = f"{dice.pick(NAMES)} is packing {total} {things} into boxes that hold {size} each. {asked}"
    reasoning = f"{total} divided by {size} is {full} with {spare} left over, so the answer is {answer}."
    mistakes = _misread_and_slipped(answer, misread, dice.pick((-10, -2, 2, 10)))
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def steady_rate(dice: Dice) -> Draft:
    machine, verb, things = dice.pick(
        (
            ("printer", "print", "pages"),
            ("machine", "fill", "bottles"),
            ("scanner", "read", "labels"),
            ("press", "stamp", "coins"),
        )
    )
    rate, minutes = dice.between(23, 89), dice.between(6, 29)
    answer = rate * minutes
    stem = (
        f"A {machine} {verb}s {rate} {things} a minute. "
        f"How many {things} does it {verb} in {minutes} minutes?"
    )
    mistakes = two_slips(dice, answer, (rate, minutes, 10))
    return numeric_draft(dice, stem, answer, mistakes, f"{rate} {TIMES} {minutes} = {answer}.")


def shopping_change(dice: Dice) -> Draft:
    name = dice.pick(NAMES)
    several = dice.pick(("notebooks", "pens", "folders", "markers", "greeting cards"))
    single = dice.pick(("a stapler", "a diary", "a pencil case", "a calendar"))
    count, each, extra = dice.between(3, 7), 5 * dice.between(25, 95), 5 * dice.between(90, 190)
    spent = count * each + extra
    paid = 20 if spent < 1600 else 50
    answer = 100 * paid - spent
    stem = (
        f"{name} buys {count} {several} at {_money(each)} each and {single} for {_money(extra)}, "
        f"and hands over ${paid}. How much change is due?"
    )
    reasoning = (
        f"The cost is {_money(count * each)} + {_money(extra)} = {_money(spent)}, "
        f"which leaves {_money(answer)}."
    )
    return numeric_draft(dice, stem, answer, two_slips(dice, answer, (each, 10, 100)), reasoning, _money)


def ratio_share(dice: Dice) -> Draft:
    names, parts = dice.sample(NAMES, 3), dice.sample(range(2, 12), 3)
    richer, poorer = dice.sample(range(3), 2)
    gap, part = parts[richer] - parts[poorer], dice.between(12, 49)
    require(gap > 1 and gcd(*parts) == 1)
    answer = part * sum(parts)
    stem = (
        f"{listed(names)} share a prize in the ratio {':'.join(map(str, parts))}, in that order. "
        f"{names[richer]} gets ${gap * part} more than {names[poorer]}. How much is the whole prize?"
    )
    reasoning = f"{gap} parts are ${gap * part}, so one is ${part} and all {sum(parts)} are ${answer}."
    # Every option divides in the ratio, or divisibility would give the answer away.
    mistakes = [wrong_part * sum(parts) for wrong_part in two_slips(dice, part, (1, 2, 10))]
    return numeric_draft(dice, stem, answer, mistakes, reasoning, _dollars)


def two_prices(dice: Dice) -> Draft:
    venue = dice.pick(("museum", "cinema", "zoo", "theatre", "planetarium"))
    child_price, premium = dice.between(4, 11), dice.between(3, 9)
    adults, children = dice.sample(range(23, 98), 2)
    # Otherwise a slip could carry one count past the other, and the answer would tend to the middle.
    require(abs(adults - children) > 20)
    sold = adults + children
    takings = child_price * sold + premium * adults
    kind, answer = dice.pick((("adult", adults), ("child", children)))
    stem = (
        f"A {venue} charges ${child_price + premium} for an adult ticket and ${child_price} for a child "
        f"ticket. One morning it sold {sold} of these tickets for ${takings} in all. "
        f"How many were {kind} tickets?"
    )
    reasoning = (
        f"{sold} child tickets would bring ${child_price * sold}, and each adult ticket adds ${premium}, "
        f"so there were {adults} adult and {children} child tickets."
    )
    slipped = answer + dice.pick((-10, -2, -1, 1, 2, 10))
    return numeric_draft(dice, stem, answer, [sold - answer, slipped, sold - slipped], reasoning)


def price_before_sale(dice: Dice) -> Draft:
    item = dice.pick(("jacket", "desk", "tent", "rug", "guitar", "suitcase"))
    answer, percent, amount = dice.between(64, 289), 5 * dice.between(3, 8), dice.between(6, 19)
    event, change = dice.pick(
        (
            (f"${amount} for delivery added to", amount),
            (f"a voucher for ${amount} off", -amount),
        )
    )
    sale_price = answer * (100 - percent)
    paid = sale_price + 100 * change
    stem = (
        f"The price of a {item} is cut by {percent}% in a sale. With {event} the sale price, "
        f"{dice.pick(NAMES)} pays {_money(paid)}. What was the price before the sale?"
    )
    reasoning = f"The sale price is {_money(sale_price)}, which is {100 - percent}% of ${answer}."
    # The slips are as large as these mistakes but go either way, so that direction tells nothing.
    sign_flipped = _rounded(paid + 100 * change, 100 - percent)
    percent_added_back = _rounded(sale_price * (100 + percent), 100 * 100)
    ignored = _rounded(paid, 100 - percent)
    mistakes = two_slips(dice, answer, (sign_flipped - answer, ignored - answer, percent_added_back - answer))
    return numeric_draft(dice, stem, answer, mistakes, reasoning, _dollars)


def catching_up(dice: Dice) -> Draft:
    leader, chaser = dice.sample(NAMES, 2)
    slow, gain, scale = dice.between(11, 19), dice.between(3, 9), dice.between(3, 9)
    fast, head_start = slow + gain, gain * scale
    timed, speed, other_speed = dice.pick(((leader, slow, fast), (chaser, fast, slow)))
    answer = other_speed * scale
    stem = (
        f"{leader} sets off cycling at a steady {slow} km/h. {chaser} leaves the same place {head_start} "
        f"minutes later and follows at a steady {fast} km/h. When the two draw level, "
        f"for how many minutes has {timed} been cycling?"
    )
    reasoning = (
        f"{chaser} gains {gain} km/h, so needs {slow} {TIMES} {head_start}/{gain} = {slow * scale} minutes, "
        f"by when {leader} has cycled for {fast * scale}."
    )
    wrong_scale = scale + dice.pick((-1, 1))
    mistakes = [speed * scale, other_speed * wrong_scale, speed * wrong_scale]
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def tiered_bill(dice: Dice) -> Draft:
    first_band, second_band = 5 * dice.between(15, 35), 5 * dice.between(25, 55)
    cheap, middle, dear = sorted(dice.sample(range(11, 38), 3))
    beyond, opening = dice.between(43, 289), dice.between(2000, 8999)
    daily, days = dice.between(23, 68), dice.between(28, 31)
    used = first_band + second_band + beyond
    charges = [first_band * cheap, second_band * middle, beyond * dear, daily * days]
    answer = sum(charges)
    stem = (
        f"Electricity costs {cheap} cents a unit for the first {first_band} units on a bill, {middle} cents "
        f"for the next {second_band} and {dear} cents for the rest, plus a fixed {daily} cents a day. "
        f"Over {days} days, {dice.pick(NAMES)}'s meter goes from {opening} to {opening + used} units. "
        "What is the bill for those days?"
    )
    reasoning = (
        f"{used} units were used, so the three bands and the fixed charge come to "
        f"{' + '.join(map(_money, charges))} = {_money(answer)}."
    )
    # Ten units misread or put in the wrong band, or a lost carry: none changes the last digit.
    mistakes = two_slips(dice, answer, (10 * dear, 10 * (dear - middle), 10, 100))
    return numeric_draft(dice, stem, answer, mistakes, reasoning, _money)


def filling_tank(dice: Dice) -> Draft:
    first, drain, net = dice.between(11, 29), dice.between(6, 17), dice.between(6, 14)
    second = drain + net
    require(first not in (second, drain))
    alone, both, draining = dice.sample(range(4, 18), 3)
    last = dice.between(13, 49)
    added = first * alone + (first + second) * both + (first + net) * draining + net * last
    capacity = 100 * (added // 100 + 2)
    answer = alone + both + draining + last
    stem = (
        f"A tank holds {capacity} litres when full and starts with {capacity - added} litres. One tap adds "
        f"{first} litres a minute. After {alone} minutes a second tap also opens, adding {second} a minute. "
        f"Another {both} minutes later a drain opens, removing {drain} a minute, and {draining} minutes "
        "after that the first tap is shut. How many minutes after the start is the tank full?"
    )
    reasoning = (
        f"When the first tap is shut after {answer - last} minutes, {net * last} litres are missing; "
        f"at {net} a minute they take {last} more, making {answer}."
    )
    # A flow left out or counted for the wrong stretch, or a stretch left out of the total.
    litres = (capacity - added, first * both, drain * both, -drain * draining, -second * alone)
    errors = [*(_rounded(each, net) for each in litres), -alone, -both, -draining]
    return numeric_draft(dice, stem, answer, _closest(dice, answer, _one_or_two(answer, errors)), reasoning)


def opening_stock(dice: Dice) -> Draft:
    things = dice.pick(("candles", "mugs", "vases", "plates", "lamps", "teapots"))
    shares, first_day = dice.sample(SHARES, 3), dice.between(0, 3)
    bottoms = [bottom for _, _, bottom in shares]
    stocks = [bottoms[0] * dice.between(40, 120)]
    changes, sentences = [], []
    for day, (share, top, bottom) in enumerate(shares):
        unsold = stocks[-1] // bottom * (bottom - top)
        change = dice.pick((dice.between(8, 29), -dice.between(3, 12)))
        # The next day's share has to be a whole number.
        change -= (unsold + change) % bottoms[day + 1] if day < 2 else 0
        stocks.append(unsold + change)
        changes.append(change)
        event = f"received {change} more" if change > 0 else f"gave away {-change}"
        seller = f"it sold {share} of its stock" if day else f"a shop sold {share} of its stock of {things}"
        sentences.append(f"On {WEEKDAYS[first_day + day]} {seller}, then {event}.")

    def worked_back(signs: Sequence[int]) -> int:
        stock = stocks[-1]
        for (_, top, bottom), change, sign in reversed(list(zip(shares, changes, signs, strict=True))):
            stock = _rounded(stock - sign * change, bottom - top) * bottom
        return stock

    stem = (
        f"{' '.join(sentences)} That left {stocks[-1]}. "
        f"How many {things} did it have at the start of {WEEKDAYS[first_day]}?"
    )
    reasoning = f"Working backwards, the three days began with {stocks[2]}, {stocks[1]} and {stocks[0]}."
    # Each delivery or gift is undone, forgotten or applied again.
    mistakes = [worked_back(signs) for signs in product((1, 0, -1), repeat=3)]
    return numeric_draft(dice, stem, stocks[0], _closest(dice, stocks[0], mistakes), reasoning)


def connections(dice: Dice) -> Draft:
    name, leaves = dice.pick(NAMES), dice.between(7 * 60 + 20, 9 * 60)
    first_bus, first_train = dice.sample(range(6 * 60 + 1, 6 * 60 + 30), 2)
    bus_gap, train_gap = dice.sample((11, 13, 14, 16, 17, 18, 19), 2)
    walk, bus_ride, train_ride = dice.between(4, 14), dice.between(16, 39), dice.between(21, 49)
    bus_wait = (first_bus - leaves - walk) % bus_gap
    at_station = leaves + walk + bus_wait + bus_ride
    train_wait = (first_train - at_station) % train_gap
    # Whether a connection with no time to spare is caught would be a matter of opinion.
    require(min(bus_wait, train_wait) >= 3)
    answer = at_station + train_wait + train_ride - leaves
    stem = (
        f"{name} leaves home at {_clock(leaves)}, walks {walk} minutes to a stop, rides the next bus for "
        f"{bus_ride} minutes to a station, then rides the next train for {train_ride} minutes. Buses leave "
        f"that stop every {bus_gap} minutes starting at {_clock(first_bus)}, and trains leave that station "
        f"every {train_gap} minutes starting at {_clock(first_train)}. How many minutes does the whole "
        "journey take, including waits?"
    )
    reasoning = (
        f"{name} catches the {_clock(leaves + walk + bus_wait)} bus and the "
        f"{_clock(at_station + train_wait)} train, arriving at {_clock(leaves + answer)}, "
        f"after {answer} minutes."
    )
    # A wait left out or counted from the departure just missed, the walk left out, or the wrong departure.
    errors = [-bus_wait, -train_wait, bus_gap - 2 * bus_wait, train_gap - 2 * train_wait, -walk]
    errors += [bus_gap, train_gap]
    return numeric_draft(dice, stem, answer, _closest(dice, answer, _one_or_two(answer, errors)), reasoning)


def brine_mixture(dice: Dice) -> Draft:
    first, second, third = dice.sample(range(12, 60), 3)
    portions, portion = dice.between(5, 9), dice.between(8, 16)
    mixed, drawn = portions * portion, dice.between(2, portions - 2)
    stirred, drained, topped = dice.between(13, mixed // 2), dice.between(7, 29), dice.between(7, 29)
    kept = mixed - stirred
    salt = kept * first + stirred * second
    require(salt % portions == 0 and salt % mixed)
    left = salt // portions * (portions - drawn)
    answer = left + topped * third
    stem = (
        f"A vat contains {kept + drained} litres of brine with {first} grams of salt per litre. "
        f"{dice.pick(NAMES)} drains {drained} litres, stirs in {stirred} litres with {second} grams per "
        f"litre, drains {drawn * portion} litres of the mixture, and finally adds {topped} litres with "
        f"{third} grams per litre. How many grams of salt are now in the vat?"
    )
    reasoning = (
        f"After stirring, {mixed} litres hold {salt} grams; draining leaves {left} grams, "
        f"and {topped * third} more make {answer}."
    )
    # A lost carry in the last sum, or in a portion's salt, which is then multiplied up.
    mistakes = two_slips(dice, answer, (10, 10 * (portions - drawn), 100))
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


TEMPLATES = [
    Template(comparison, steps=1, form=AMOUNT),
    Template(whole_boxes, steps=1, form=AMOUNT),
    Template(steady_rate, steps=1, form=AMOUNT),
    Template(shopping_change, steps=3, form=AMOUNT),
    Template(ratio_share, steps=3, form=AMOUNT),
    Template(two_prices, steps=3, form=AMOUNT),
    Template(price_before_sale, steps=2, form=AMOUNT),
    Template(catching_up, steps=3, form=AMOUNT),
    Template(tiered_bill, steps=7, form=AMOUNT),
    Template(filling_tank, steps=6, form=AMOUNT),
    Template(opening_stock, steps=6, form=AMOUNT),
    Template(connections, steps=6, form=AMOUNT),
    Template(brine_mixture, steps=6, form=AMOUNT),
]
