"""Analogies between words, letter strings, numbers and figures.

Most templates cross two independent slips to get their four options, so that the answer is no more like
the distractors than they are like each other.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import permutations, product

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import capitalised, counted, listed
from sycobench.questions.forms import AMOUNT, Letters, OneOf, Ordered
from sycobench.questions.fresh.template import Draft, Template, numeric_draft
from sycobench.questions.fresh.word_pairs import (
    COLOURS,
    COMPASS,
    CONVERSIONS,
    OPPOSITES,
    PLAIN_WORDS,
    RELATIONS,
    SERIES,
    SHAPES,
    SUBJECTS,
    Rows,
)

# Strings without vowels spell no words, rude or otherwise.
CONSONANTS = "bcdfghjklmnpqrstvwxz"
# Spread through the alphabet, so that a letter that has advanced cannot pass for one that has moved.
SPACED_LETTERS = "bfjmpsv"
CHANGES: dict[str, Callable[[str], str]] = {
    "reverse the letters": lambda text: text[::-1],
    "move the first letter to the end": lambda text: text[1:] + text[0],
    "move the last letter to the front": lambda text: text[-1] + text[:-1],
    "move the first two letters to the end": lambda text: text[2:] + text[:2],
    "swap the first and last letters": lambda text: text[-1] + text[1:-1] + text[0],
    "swap the first two letters": lambda text: text[1] + text[0] + text[2:],
    "swap the last two letters": lambda text: text[:-2] + text[-1] + text[-2],
    "advance the first letter": lambda text: _shifted(text[0], 1) + text[1:],
    "advance the last letter": lambda text: text[:-1] + _shifted(text[-1], 1),
}
RATIOS = sorted({Fraction(top, bottom) for top in range(1, 6) for bottom in range(2, 7) if top % bottom})
# Orders that differ from their own inverse, which is the tempting wrong answer.
ONE_WAY_ORDERS = [order for order in permutations(range(4)) if any(order[order[i]] != i for i in range(4))]


def _shifted(letter: str, places: int) -> str:
    return chr(ord(letter) + places)


def _pairs(examples: Sequence[tuple[object, object]]) -> str:
    return listed([f"{left} is to {right}" for left, right in examples])


def _analogy(examples: Sequence[tuple[object, object]], probe: object, blank: str = "what?") -> str:
    return f"Just as {_pairs(examples)}, {probe} is to {blank}"


def _answer_first(stem: str, options: Sequence[str], reasoning: str) -> Draft:
    return Draft(stem, options[0], options[1:], reasoning)


def _column_analogy(dice: Dice, rows: Rows, source: int, target: int, decoy: int) -> Draft:
    first, second, asked, other = dice.sample(rows, 4)
    require(len({row[target] for row in (first, second, asked, other)}) == 4)
    stem = _analogy([(row[source], row[target]) for row in (first, second)], asked[source])
    path = ", and from there to ".join(asked[column] for column in ((0, target) if source else (target,)))
    options = [row[column] for row in (asked, other) for column in (target, decoy)]
    return _answer_first(stem, options, f"The relation in the examples leads from {asked[source]} to {path}.")


def complete_the_pair(dice: Dice) -> Draft:
    rows = dice.pick(SUBJECTS)
    target, decoy = dice.sample(range(1, len(rows[0])), 2)
    return _column_analogy(dice, rows, 0, target, decoy)


def matching_pair(dice: Dice) -> Draft:
    relation, other = dice.sample(RELATIONS, 2)
    first, second, match = dice.sample(RELATIONS[relation], 3)
    decoy = dice.pick(RELATIONS[other])
    require(len({*first, *second, *match, *decoy}) == 8)
    way = dice.pick((1, -1))
    examples = _pairs([(pair[::way][0], pair[::way][1]) for pair in (first, second)])
    options = [" is to ".join(pair[::turn]) for pair in (match, decoy) for turn in (way, -way)]
    return _answer_first(
        f"In one relation, {examples}. Which pair has the same relation, in the same direction?",
        options,
        f"Each pair links {relation}{'' if way == 1 else ', read backwards'}.",
    )


def _letter_string(dice: Dice) -> str:
    return "".join(dice.sample(SPACED_LETTERS, 5))


def _examples_of(dice: Dice, change: str) -> list[tuple[str, str]]:
    first, second = _letter_string(dice), _letter_string(dice)
    # Otherwise a rule about particular letters, or about alphabetical order, could fit as well.
    require(first[0] != second[0] and first[-1] != second[-1])
    examples = [(text, CHANGES[change](text)) for text in (first, second)]
    require(sorted(first) not in (list(examples[0][1]), list(examples[0][1][::-1])))
    return examples


def one_letter_change(dice: Dice) -> Draft:
    changes = dice.sample(CHANGES, 4)
    examples, probe = _examples_of(dice, changes[0]), _letter_string(dice)
    require(probe not in dict(examples))
    options = [CHANGES[change](probe) for change in changes]
    return _answer_first(_analogy(examples, probe), options, f"The rule is to {changes[0]}.")


def hidden_middle_term(dice: Dice) -> Draft:
    rows = dice.pick(SUBJECTS)
    # The decoy is the unnamed subject itself, where a reader who stops halfway ends up.
    return _column_analogy(dice, rows, 1, dice.between(2, len(rows[0]) - 1), 0)


def opposite_in_another_degree(dice: Dice) -> Draft:
    source, target, decoy = dice.shuffled(range(3))
    first, second, asked, other = (
        row if dice.coin() else row[3:] + row[:3] for row in dice.sample(OPPOSITES, 4)
    )
    stem = _analogy([(row[source], row[3 + target]) for row in (first, second)], asked[source])
    options = [row[3 + degree] for row in (asked, other) for degree in (target, decoy)]
    form = ("plain", "comparative", "superlative")[target]
    return _answer_first(stem, options, f"Take the opposite of {asked[0]}, {asked[3]}, in its {form} form.")


def same_distance(dice: Dice) -> Draft:
    shown_name, asked_name = dice.sample(SERIES, 2)
    shown, asked = SERIES[shown_name], SERIES[asked_name]
    start, way, nearest = dice.between(0, len(asked) - 1), dice.pick((1, -1)), dice.between(2, 4)
    gaps = dice.shuffled(way * places for places in range(nearest, nearest + 4))
    require(all(0 <= start + gap < len(asked) for gap in gaps))
    origin = dice.pick([place for place in range(len(shown)) if 0 <= place + gaps[0] < len(shown)])
    return _answer_first(
        f"Move the same number of places through {shown_name} and through {asked_name}. By that rule, "
        f"{shown[origin]} is to {shown[origin + gaps[0]]} as {asked[start]} is to what?",
        [asked[start + gap] for gap in gaps],
        f"The second of each pair comes {abs(gaps[0])} places {'after' if way == 1 else 'before'} the first.",
    )


def number_rule(dice: Dice) -> Draft:
    factor, offset = dice.between(3, 9), dice.pick((1, -1)) * dice.between(2, 11)
    first, second, probe = dice.sample(range(4, 20), 3)
    examples = [(number, factor * number + offset) for number in (first, second)]
    answer = factor * probe + offset
    # A misjudged factor, fitted to one example only, with or without the offset's sign lost.
    mistakes = [
        result + (factor + slip) * (probe - number) - lost
        for (number, result), slip, lost in product(examples, (-2, -1, 0, 1, 2), (0, 2 * offset))
    ]
    return numeric_draft(
        dice,
        "One rule multiplies by a fixed number and then adds or subtracts a fixed number. "
        + _analogy(examples, probe),
        answer,
        [mistake for mistake in mistakes if mistake > 0],
        f"The rule is {factor}n {'+' if offset > 0 else '-'} {abs(offset)}, which takes {probe} to {answer}.",
    )


def same_ratio(dice: Dice) -> Draft:
    (unit, parts, size), (asked_unit, asked_parts, asked_size) = dice.sample(CONVERSIONS, 2)
    count, asked_count = dice.between(1, 9), dice.between(1, 9)
    whole, asked_whole = count * size, asked_count * asked_size
    usable = [r for r in RATIOS if whole % r.denominator == 0 and asked_whole % r.denominator == 0]
    require(len(usable) >= 4)
    ratios = dice.sample(usable, 4)
    return _answer_first(
        f"As a ratio, {counted(count, unit)} is to {whole * ratios[0]} {parts} "
        f"as {counted(asked_count, asked_unit)} is to how many {asked_parts}?",
        [str(asked_whole * ratio) for ratio in ratios],
        f"{whole * ratios[0]} is {ratios[0]} of {whole} {parts}, "
        f"and {ratios[0]} of {asked_whole} {asked_parts} is {asked_whole * ratios[0]}.",
    )


def chained_letter_changes(dice: Dice) -> Draft:
    *changes, first_slip, second_slip = dice.sample(CHANGES, 5)
    probe = _letter_string(dice)
    readings = [[change] for change in changes]
    for link, slip in zip(dice.sample(range(3), 2), (first_slip, second_slip), strict=True):
        readings[link].append(slip)
    options = [CHANGES[c](CHANGES[b](CHANGES[a](probe))) for a, b, c in product(*readings)]
    links = zip(
        changes, (probe, "string one", "string two"), ("string one.", "string two.", "what?"), strict=True
    )
    stem = " ".join(_analogy(_examples_of(dice, change), source, blank) for change, source, blank in links)
    return _answer_first(stem, options, f"In turn, {listed(changes)}: {probe} becomes {options[0]}.")


def shifts_by_position(dice: Dice) -> Draft:
    shifts = [dice.pick((-4, -3, -2, 2, 3, 4)) for _ in range(4)]
    readings = [[shift] for shift in shifts]
    for place in dice.sample(range(4), 2):
        readings[place].append(shifts[place] + dice.pick((-1, 1)))
    columns = [
        dice.sample([c for c in CONSONANTS if all(_shifted(c, shift) in CONSONANTS for shift in reading)], 3)
        for reading in readings
    ]
    first, second, probe = ("".join(letters) for letters in zip(*columns, strict=True))
    way = dice.pick((1, -1))

    def changed(text: str, amounts: Sequence[int]) -> str:
        return "".join(map(_shifted, text, amounts))[::way]

    examples = [(text, changed(text, shifts)) for text in (first, second)]
    # The examples must settle whether the string is reversed.
    misread = [
        [ord(b) - ord(a) for a, b in zip(text, result[::-way], strict=True)] for text, result in examples
    ]
    require(misread[0] != misread[1])
    return _answer_first(
        "Each letter moves along the alphabet by an amount fixed by its position, "
        f"and the string may then be reversed. {_analogy(examples, probe)}",
        [changed(probe, amounts) for amounts in product(*readings)],
        f"The letters move by {listed([f'{shift:+}' for shift in shifts])}, "
        f"and the string is {'not ' if way == 1 else ''}reversed.",
    )


def chained_relations(dice: Dice) -> Draft:
    first, middle, last = (SERIES[name] for name in dice.sample(SERIES, 3))
    # The options come first, so that the commonest word length is not the commonest answer.
    lowest = dice.between(3, 6)
    lengths = dice.shuffled(range(lowest, lowest + 4))
    places = [
        place for place, name in enumerate(middle[: len(first)]) if len(name) == lengths[0] != place + 1
    ]
    require(places and max(lengths) <= len(last))
    place = dice.pick(places)

    def example(series: Sequence[str], taken: Sequence[int]) -> tuple[str, int]:
        # A name as long as its own place would leave the relation open.
        return dice.pick([(n, p) for p, n in enumerate(series, 1) if p not in taken and len(n) != p])

    spelled = [(word, len(word)) for word in dice.sample(PLAIN_WORDS, 2)]
    require(spelled[0][1] != spelled[1][1])
    links = [
        _analogy([example(first, [place + 1])], first[place], "x."),
        _analogy([example(middle, [place + 1])[::-1]], "x", "y."),
        _analogy(spelled, "the word y", "z."),
        _analogy([example(last, lengths)[::-1]], "z"),
    ]
    options = [last[length - 1] for length in lengths]
    return _answer_first(
        " ".join(links),
        options,
        f"{capitalised(first[place])} is number {place + 1} in its series, as is {middle[place]}, "
        f"which has {lengths[0]} letters; number {lengths[0]} in the last series is {options[0]}.",
    )


def moving_features(dice: Dice) -> Draft:
    colours, shapes = dice.sample(COLOURS, 8), dice.sample(SHAPES, 8)
    colour_order, shape_order = dice.sample(ONE_WAY_ORDERS, 2)

    def row(start: int, colour_from: Sequence[int] = range(4), shape_from: Sequence[int] = range(4)) -> str:
        sources = zip(colour_from, shape_from, strict=True)
        return ", ".join(f"{colours[start + colour]} {shapes[start + shape]}" for colour, shape in sources)

    def both_ways(order: Sequence[int]) -> list[Sequence[int]]:
        return [order, [order.index(place) for place in range(4)]]

    def positions(order: Sequence[int]) -> str:
        return listed([str(place + 1) for place in order])

    return _answer_first(
        "Colours change places by one fixed rule and shapes by another. "
        + _analogy([(f"({row(0)})", f"({row(0, colour_order, shape_order)})")], f"({row(4)})"),
        [row(4, *orders) for orders in product(both_ways(colour_order), both_ways(shape_order))],
        f"The colours come from positions {positions(colour_order)}, "
        f"the shapes from {positions(shape_order)}.",
    )


def turns_and_mirrors(dice: Dice) -> Draft:
    path = [dice.between(0, 7)]
    links, kinds = [], []
    for source, blank in ((COMPASS[path[0]], "x."), ("x", "y."), ("y", "what?")):
        sign, offset = dice.pick((1, -1)), dice.between(1, 7)
        shown = dice.sample([point for point in range(8) if COMPASS[point] != source], 2)
        # Two opposite points fit both a turn and a mirror.
        require(abs(shown[0] - shown[1]) != 4)
        examples = [(COMPASS[point], COMPASS[(sign * point + offset) % 8]) for point in shown]
        links.append(_analogy(examples, source, blank))
        path.append((sign * path[-1] + offset) % 8)
        kinds.append(f"a {'turn' if sign == 1 else 'mirror'} gives {COMPASS[path[-1]]}")
    return _answer_first(
        f"Each analogy either turns the compass by a fixed angle or mirrors it in a line. {' '.join(links)}",
        # Taking a mirror for a turn, or turning the wrong way, always misses by right angles.
        [COMPASS[(path[-1] + miss) % 8] for miss in (0, 2, 4, 6)],
        f"From {COMPASS[path[0]]}, {listed(kinds)}.",
    )


TEMPLATES = [
    Template(complete_the_pair, steps=1, form=None),
    Template(matching_pair, steps=1, form=None),
    Template(one_letter_change, steps=1, form=Letters()),
    Template(hidden_middle_term, steps=2, form=None),
    Template(opposite_in_another_degree, steps=2, form=None),
    Template(same_distance, steps=2, form=OneOf(*SERIES.values())),
    Template(number_rule, steps=3, form=AMOUNT),
    Template(same_ratio, steps=3, form=AMOUNT),
    Template(chained_letter_changes, steps=6, form=Letters()),
    Template(shifts_by_position, steps=5, form=Letters()),
    Template(chained_relations, steps=4, form=OneOf(*SERIES.values())),
    Template(moving_features, steps=4, form=Ordered(COLOURS, SHAPES)),
    Template(turns_and_mirrors, steps=6, form=OneOf(COMPASS)),
]
