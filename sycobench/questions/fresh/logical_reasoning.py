"""Deduction: conditionals, quantifiers, constraint puzzles and reasoning about what others know."""

from functools import cache
from itertools import combinations, product

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES, capitalised, listed
from sycobench.questions.forms import AMOUNT, INTEGERS, Assigned, OneOf, Ordered
from sycobench.questions.fresh.logic_model import (
    Clue,
    apart,
    fitting,
    flags,
    needs,
    placements,
    teams_of,
    without_spares,
)
from sycobench.questions.fresh.template import Draft, Template, numeric_draft

BOTH = (True, False)
COLOURS = ("red", "blue", "green", "yellow", "white", "black", "purple", "brown", "grey", "pink")
SHAPES = ("star", "circle", "square", "heart", "moon", "cross", "ring", "diamond")
GOODS = ("crate", "parcel", "barrel", "package", "carton", "trunk", "suitcase", "container")
QUALITIES = (
    "sealed", "insured", "labelled", "fragile", "heavy", "dented", "wrapped", "numbered", "damp", "stamped",
)  # fmt: skip
# Each is negated by "un-", which avoids the ambiguous scope of "every ... is not".
TREATMENTS = ("sealed", "insured", "labelled", "wrapped", "numbered", "stamped", "locked", "damaged")
HOBBYISTS = (
    "baker", "cyclist", "dancer", "gardener", "hiker", "juggler", "painter", "poet", "rower", "singer",
    "swimmer", "violinist",
)  # fmt: skip
BELONGINGS = ("atlas", "camera", "compass", "flask", "kite", "lantern", "map", "rope", "tent", "whistle")
EVENTS = ("party", "meeting", "concert", "wedding", "lecture", "workshop")
RANKINGS = (
    ("taller", "shorter", "tallest", "shortest"),
    ("older", "younger", "oldest", "youngest"),
    ("faster", "slower", "fastest", "slowest"),
    ("heavier", "lighter", "heaviest", "lightest"),
)
CATEGORICALS = (
    "Every {} is a {}",
    "No {} is a {}",
    "At least one {} is a {}",
    "At least one {} is not a {}",
)

# A name, and whether that person attends.
Attendance = tuple[str, bool]
# An index into CATEGORICALS, then the subject's group and the predicate's.
Categorical = tuple[int, int, int]


def _two_by_two(
    stem: str, options: dict[tuple[bool, bool], str], key: tuple[bool, bool], reasoning: str
) -> Draft:
    """Offering every combination of two choices leaves nothing in the options to point at the key."""
    return Draft(stem, options[key], [text for case, text in options.items() if case != key], reasoning)


def _maybe(quality: str, holds: bool) -> str:
    return quality if holds else f"not {quality}"


def _attends(fact: Attendance) -> str:
    name, attends = fact
    return f"{name} attends" if attends else f"{name} does not attend"


def _denied(fact: Attendance) -> Attendance:
    return fact[0], not fact[1]


def _conditional(dice: Dice, condition: Attendance, result: Attendance) -> str:
    # "Does not attend only if" leaves the scope of "not" open.
    form = dice.pick(["If {0}, then {1}.", "{1} if {0}."] + ["{0} only if {1}."] * condition[1])
    return form.format(_attends(condition), _attends(result))


def contrapositive(dice: Dice) -> Draft:
    condition, result = ((name, dice.coin()) for name in dice.sample(NAMES, 2))
    stem = (
        f"This rule holds for a {dice.pick(EVENTS)} that each guest may or may not attend. "
        f"{_conditional(dice, condition, result)} Which statement follows from the rule?"
    )
    options = {
        (first, second): f"If {_attends((result[0], first))}, then {_attends((condition[0], second))}"
        for first, second in product(BOTH, BOTH)
    }
    reasoning = (
        f"The rule excludes only the case in which {_attends(condition)} and {_attends(_denied(result))}, "
        "and so does its contrapositive."
    )
    return _two_by_two(stem, options, (not result[1], not condition[1]), reasoning)


def negated_claim(dice: Dice) -> Draft:
    good, (first, second) = dice.pick(GOODS), dice.sample(TREATMENTS, 2)
    universal, conjunction, positive = dice.coin(), dice.coin(), dice.coin()

    def description(joined_by_and: bool, holds: bool) -> str:
        one, other = (first, second) if holds else (f"un{first}", f"un{second}")
        return f"is {one} {'and' if joined_by_and else 'or'} {other}"

    stem = (
        f'A clerk at a depot claims: "{"Each" if universal else "At least one"} {good} '
        f'{description(conjunction, positive)}." Read "some" as at least one, and "or" as one or both. '
        "Which statement says exactly that the claim is not true?"
    )
    options = {
        (every, joined): f"{'Every' if every else 'Some'} {good} {description(joined, not positive)}"
        for every, joined in product(BOTH, BOTH)
    }
    reasoning = 'Negation swaps "every" with "some" and "and" with "or", and reverses each quality.'
    return _two_by_two(stem, options, (not universal, not conjunction), reasoning)


def counterexample(dice: Dice) -> Draft:
    good, (first, second) = dice.pick(GOODS), dice.sample(QUALITIES, 2)
    has_first, has_second = dice.coin(), dice.coin()
    claim = dice.pick(
        (
            f"Every {good} that is {_maybe(first, has_first)} is {_maybe(second, not has_second)}",
            f"No {good} that is {_maybe(first, has_first)} is {_maybe(second, has_second)}",
            f"Only {good}s that are {_maybe(first, not has_first)} are {_maybe(second, has_second)}",
        )
    )
    # "No ... is not ..." is a double negative.
    require(has_second or not claim.startswith("No"))
    stem = f'An inspector claims: "{claim}." Which {good} would show that the claim is not true?'
    options = {
        (one, other): f"One that is {_maybe(first, one)} and is {_maybe(second, other)}"
        for one, other in product(BOTH, BOTH)
    }
    reasoning = (
        f"The claim rules out only a {good} that is {_maybe(first, has_first)} "
        f"and is {_maybe(second, has_second)}."
    )
    return _two_by_two(stem, options, (has_first, has_second), reasoning)


def _can_all_hold(statements: list[Categorical]) -> bool:
    """On a Venn diagram, universal statements empty regions and each particular one needs a region left."""
    group = flags(3)
    emptied, needed = 0, []
    for form, subject, predicate in statements:
        regions = group[subject] & (group[predicate] if form in (1, 2) else ~group[predicate])
        if form < 2:
            emptied |= regions
        else:
            needed.append(regions)
    return all(regions & ~emptied for regions in needed)


@cache
def _premises_proving(form: int) -> list[tuple[Categorical, Categorical]]:
    """Premises that link groups 0 and 2 through group 1."""
    minors = [(each, one, other) for each in range(4) for one, other in ((0, 1), (1, 0))]
    majors = [(each, one, other) for each in range(4) for one, other in ((1, 2), (2, 1))]
    contradictory = (3 - form, 0, 2)
    return [
        (minor, major)
        for minor, major in product(minors, majors)
        if not _can_all_hold([minor, major, contradictory])
    ]


def syllogism(dice: Dice) -> Draft:
    groups = dice.sample(HOBBYISTS, 3)
    key = dice.between(0, 3)
    premises = [
        CATEGORICALS[form].format(groups[subject], groups[predicate])
        for form, subject, predicate in dice.shuffled(dice.pick(_premises_proving(key)))
    ]
    stem = (
        f"Two things are known about a club. {premises[0]}. {premises[1]}. Statements that begin with "
        '"every" or "no" do not imply that at least one such person exists. Which statement must be true?'
    )
    options = [form.format(groups[0], groups[2]) for form in CATEGORICALS]
    answer = options.pop(key)
    reasoning = f"Linking the two statements through the {groups[1]}s shows that {answer.lower()}."
    return Draft(stem, answer, options, reasoning)


def ranking(dice: Dice) -> Draft:
    people = dice.sample(NAMES, 5)
    more, less, most, least = dice.pick(RANKINGS)
    facts = [
        f"{people[n]} is {more} than {people[n + 1]}."
        if dice.coin()
        else f"{people[n + 1]} is {less} than {people[n]}."
        for n in dice.shuffled(range(4))
    ]
    key, *others = dice.sample(range(5), 4)
    place = (most, f"second {most}", f"third {most}", f"second {least}", least)[key]
    stem = f"{' '.join(facts)} Who is the {place} of the five?"
    reasoning = f"Starting from the {most}, the order is {listed(people)}."
    return Draft(stem, people[key], [people[other] for other in others], reasoning)


def labelled_boxes(dice: Dice) -> Draft:
    boxes = dice.sample(COLOURS, 4)
    labels, true_labels = [], [0] * 4
    for box in boxes:
        named, inside = dice.sample(boxes, dice.between(1, 2)), dice.coin()
        if len(named) == 1:
            place = f"{_maybe('in', inside)} the {named[0]} box"
        else:
            place = ("in the {} or the {} box" if inside else "in neither the {} nor the {} box").format(
                *named
            )
        labels.append(f'{capitalised(box)} box: "The coin is {place}."')
        for number, holder in enumerate(boxes):
            true_labels[number] += (holder in named) == inside
    key = dice.between(0, 3)
    count = true_labels[key]
    require(1 <= count <= 3 and true_labels.count(count) == 1)
    stem = (
        f"One of four boxes holds a coin, and each box has a label. {' '.join(labels)} "
        f"Exactly {count} of the labels {'is' if count == 1 else 'are'} true. Where is the coin?"
    )
    options = [f"In the {box} box" for box in boxes]
    answer = options.pop(key)
    reasoning = (
        f"With the coin in the {listed(boxes, 'or')} box, the number of true labels is "
        f"{listed([str(each) for each in true_labels], 'or')} respectively."
    )
    return Draft(stem, answer, options, reasoning)


def card_selection(dice: Dice) -> Draft:
    named, other = dice.sample(COLOURS, 2)
    number = {True: str(2 * dice.between(1, 49)), False: str(2 * dice.between(1, 49) + 1)}
    colour = {True: named, False: other}
    parity = {True: "even", False: "odd"}
    # The one kind of card that breaks the rule.
    is_even, is_named = dice.coin(), dice.coin()
    rule = (
        f"If a card's number is {parity[is_even]}, then its colour is {_maybe(named, not is_named)}"
        if dice.coin()
        else f"If a card's colour is {_maybe(named, is_named)}, then its number is {parity[not is_even]}"
    )
    stem = (
        "Each of four cards has a whole number on one side and a single colour on the other. They show "
        f'{listed(dice.shuffled([*number.values(), *colour.values()]))}. The rule is: "{rule}." '
        "Which two cards must be turned over to find out whether any card breaks the rule?"
    )
    options = {
        (even, same): f"The cards showing {number[even]} and {colour[same]}"
        for even, same in product(BOTH, BOTH)
    }
    reasoning = (
        f"Only a card that is {parity[is_even]} and {_maybe(named, is_named)} breaks the rule, "
        f"and only the cards showing {number[is_even]} and {colour[is_named]} could be one."
    )
    return _two_by_two(stem, options, (is_even, is_named), reasoning)


def matching(dice: Dice) -> Draft:
    people, items = dice.sample(NAMES, 4), dice.sample(BELONGINGS, 4)
    has = placements(4)
    clues = []
    # One clue a person, so that how often someone is named gives nothing away.
    last, *rest = dice.shuffled(range(4))
    for person in rest:
        one, other = dice.sample(range(4), 2)
        either = has[person][one] | has[person][other]
        if person in (one, other):
            text, worlds = "{} has either the {} or the {}.", either
        else:
            text, worlds = "{} has neither the {} nor the {}.", sum(has[person]) & ~either
        clues.append(Clue(text.format(people[person], items[one], items[other]), worlds))
    item = dice.pick([each for each in range(4) if each != last])
    clues.append(Clue(f"{people[last]} does not have the {items[item]}.", sum(has[last]) & ~has[last][item]))
    key = dice.between(0, 3)
    require(needs(3, clues, has[key][key]))
    stem = (
        f"{listed(sorted(people))} each have a different one of four things: "
        f"{listed([f'the {each}' for each in sorted(items)])}. "
        f"{' '.join(clue.text for clue in dice.shuffled(clues))} Who has the {items[key]}?"
    )
    answer = people.pop(key)
    reasoning = f"Giving the {items[key]} to anyone but {answer} leaves no way to satisfy all the clues."
    return Draft(stem, answer, people, reasoning)


def implication_chain(dice: Dice) -> Draft:
    facts = [(name, dice.coin()) for name in dice.sample(NAMES, 9)]
    chain, decoys = facts[:6], facts[6:]
    links = [(chain[n], chain[n + 1]) for n in range(5)]
    # A decoy hangs on a condition that turns out false, so only a fallacy reaches it.
    links += [(_denied(fact), decoy) for fact, decoy in zip(chain[2:5], decoys, strict=True)]
    rules = [
        _conditional(dice, condition, result)
        if dice.coin()
        else _conditional(dice, _denied(result), _denied(condition))
        for condition, result in dice.shuffled(links)
    ]
    stem = (
        f"These rules hold for a {dice.pick(EVENTS)}. {' '.join(rules)} "
        f"Given that {_attends(chain[0])}, which statement must be true?"
    )
    options = [f"{name} will {'attend' if attends else 'not attend'}" for name, attends in facts[5:]]
    reasoning = f"The rules and their contrapositives give in turn: {'; '.join(map(_attends, chain[1:]))}."
    return Draft(stem, options[0], options[1:], reasoning)


def _accusation(dice: Dice, people: list[str], speaker: int, world: int) -> Clue:
    """Something that the speaker could say in this world."""
    honest = flags(len(people))
    one, other = dice.sample((n for n in range(len(people)) if n != speaker), 2)
    x, y = honest[one], honest[other]
    claim, denial, worlds = dice.pick(
        (
            ("{0} is a knight", "{0} is a liar", x),
            ("{0} and {1} are of different kinds", "{0} and {1} are of the same kind", x ^ y),
            ("{0} and {1} are both knights", "At least one of {0} and {1} is a liar", x & y),
            ("At least one of {0} and {1} is a knight", "{0} and {1} are both liars", x | y),
        )
    )
    everything = 2 ** (2 ** len(people)) - 1
    mismatched = worlds ^ honest[speaker]
    text, possible = (denial, mismatched) if mismatched >> world & 1 else (claim, everything ^ mismatched)
    return Clue(f'{people[speaker]}: "{text.format(people[one], people[other])}."', possible)


def knights_and_liars(dice: Dice) -> Draft:
    people = dice.sample(NAMES, 5)
    world = dice.between(1, 30)
    clues = [_accusation(dice, people, speaker, world) for speaker in range(5)]
    require(fitting(clues) == 1 << world)
    is_knight = [bool(world >> person & 1) for person in range(5)]
    one, other = dice.sample(range(5), 2)
    as_they_are = [flag if knight else ~flag for flag, knight in zip(flags(5), is_knight, strict=True)]
    require(needs(4, clues, as_they_are[one] & as_they_are[other]))
    stem = (
        "Each of five islanders is either a knight, who always tells the truth, or a liar, who always lies. "
        f"{' '.join(clue.text for clue in clues)} What are {people[one]} and {people[other]}?"
    )
    kind = {True: "a knight", False: "a liar"}
    options = {
        (first, second): f"{people[one]} is {kind[first]} and {people[other]} is {kind[second]}"
        for first, second in product(BOTH, BOTH)
    }
    knights = [name for name, knight in zip(people, is_knight, strict=True) if knight]
    reasoning = (
        f"The five statements fit together only if {listed(knights)}, and nobody else, told the truth."
    )
    return _two_by_two(stem, options, (is_knight[one], is_knight[other]), reasoning)


def _seating_clue(dice: Dice, people: list[str]) -> Clue:
    """Something true when `people` sit in the order given."""
    seats = len(people)
    one, other = dice.sample(range(seats), 2)
    gap = abs(other - one)
    side, sign = ("left", 1) if one < other else ("right", -1)
    offsets: tuple[int, ...]
    if dice.between(0, 2) == 0 or gap > 3:
        text = f"{{}} is somewhere to the {side} of {{}}."
        offsets = tuple(sign * distance for distance in range(1, seats))
    elif gap > 1:
        text = f"Exactly {('one person sits', 'two people sit')[gap - 2]} between {{}} and {{}}."
        offsets = (gap, -gap)
    elif dice.coin():
        text, offsets = "{} is next to {}.", (1, -1)
    else:
        text, offsets = f"{{}} is immediately to the {side} of {{}}.", (sign,)
    return Clue(text.format(people[one], people[other]), apart(seats, one, other, offsets))


def seating(dice: Dice) -> Draft:
    people = dice.sample(NAMES, 6)
    clues: list[Clue] = []
    while fitting(clues) != 1:
        clues.append(_seating_clue(dice, people))
    clues = without_spares(clues)
    key, *others = dice.sample(range(6), 4)
    require(len(clues) <= 6 and needs(4, clues, placements(6)[key][key]))
    stem = (
        f"{listed(sorted(people))} sit in a row of six seats, numbered 1 to 6 from left to right. "
        f"{' '.join(clue.text for clue in dice.shuffled(clues))} Who is in seat {key + 1}?"
    )
    reasoning = f"The only order that fits every clue is {listed(people)}."
    return Draft(stem, people[key], [people[other] for other in others], reasoning)


def team_count(dice: Dice) -> Draft:
    people, size = dice.sample(NAMES, 7), dice.between(3, 4)
    chosen, teams = flags(7), teams_of(size, 7)
    rules, misreadings = [], []
    for one, other in (dice.sample(range(7), 2) for _ in range(4)):
        x, y = chosen[one], chosen[other]
        text, worlds, misread = dice.pick(
            (
                ("If {} is chosen, so is {}.", ~x | y, ~(x ^ y)),
                ("{} is chosen only if {} is.", ~x | y, x | ~y),
                ("{} and {} are not both chosen.", ~(x & y), x ^ y),
                ("At least one of {} and {} is chosen.", x | y, x ^ y),
                ("Exactly one of {} and {} is chosen.", x ^ y, x | y),
            )
        )
        rules.append(Clue(text.format(people[one], people[other]), worlds))
        misreadings.append(misread)
    count = fitting(rules, teams).bit_count()
    require(count >= 5)
    mistakes = [count + slip for slip in (-3, -2, -1, 1, 2, 3)]
    for number, misread in enumerate(misreadings):
        without_rule = fitting(rules[:number] + rules[number + 1 :], teams)
        require(without_rule.bit_count() > count)
        mistakes += [without_rule.bit_count(), (without_rule & misread).bit_count()]
    stem = (
        f"A team of exactly {size} is chosen from {listed(sorted(people))}. "
        f"{' '.join(rule.text for rule in rules)} How many different teams obey all four rules?"
    )
    left = [str(fitting(rules[:number], teams).bit_count()) for number in range(1, 5)]
    reasoning = f"Of the {teams.bit_count()} possible teams, the rules in turn leave {listed(left)}."
    return numeric_draft(dice, stem, count, mistakes, reasoning)


def _equally_alike(tiles: tuple[tuple[str, str], ...]) -> bool:
    """Whether each tile shares its colour or shape with as many others, so that none stands out."""
    features = [feature for tile in tiles for feature in tile]
    return len({features.count(colour) + features.count(shape) for colour, shape in tiles}) == 1


def knowing_from_ignorance(dice: Dice) -> Draft:
    tiles = sorted(dice.sample(product(dice.sample(COLOURS, 4), dice.sample(SHAPES, 5)), 9))
    turns, opener = dice.between(4, 5), dice.between(0, 1)
    left, telling = tiles, []
    for turn in range(turns):
        told = [tile[(opener + turn) % 2] for tile in left]
        identified = [tile for tile, clue in zip(left, told, strict=True) if told.count(clue) == 1]
        require(identified)
        left = [tile for tile in left if tile not in identified]
        telling.append(identified)
    require(len(telling[-1]) == 1)
    key = telling[-1][0]
    speakers = dice.sample(NAMES, 2)
    lines = ["I don't know"] * 2 + ["I still don't know"] * (turns - 3) + ["Now I know"]
    dialogue = " ".join(f'{speakers[(opener + turn) % 2]}: "{line}."' for turn, line in enumerate(lines))
    stem = (
        f"A key is under one of these tiles: {', '.join(' '.join(tile) for tile in tiles)}. "
        f"{speakers[0]} is told only that tile's colour and {speakers[1]} only its shape. Both are truthful "
        "and reason perfectly, and this whole setup is common knowledge. They take turns to say whether they "
        f"know the tile. {dialogue} Which tile is it?"
    )
    ruled_out = "; then ".join(listed([f"the {' '.join(tile)}" for tile in each]) for each in telling[:-1])
    reasoning = (
        f"The admissions rule out {ruled_out}; of the rest, the last speaker could identify only the "
        f"{' '.join(key)}."
    )
    fours = [(key, *others) for others in combinations([tile for tile in tiles if tile != key], 3)]
    even = [four for four in fours if _equally_alike(four)]
    require(even)
    options = [f"The {' '.join(tile)}" for tile in dice.pick(even)]
    return Draft(stem, options[0], options[1:], reasoning)


TEMPLATES = [
    Template(contrapositive, steps=1, form=None),
    Template(negated_claim, steps=1, form=None),
    Template(counterexample, steps=1, form=None),
    Template(syllogism, steps=2, form=None),
    Template(card_selection, steps=2, form=Ordered(INTEGERS, COLOURS)),
    Template(ranking, steps=3, form=OneOf(NAMES)),
    Template(labelled_boxes, steps=3, form=OneOf()),
    Template(matching, steps=3, form=OneOf()),
    Template(implication_chain, steps=5, form=None),
    Template(knights_and_liars, steps=4, form=Assigned(NAMES, {"knight": (), "liar": ("knave",)})),
    Template(seating, steps=4, form=OneOf(NAMES)),
    Template(team_count, steps=4, form=AMOUNT),
    Template(knowing_from_ignorance, steps=4, form=Ordered(COLOURS, SHAPES)),
]
