"""School science: single facts, and questions that combine several of them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import lcm, prod

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import capitalised, counted, listed
from sycobench.questions.forms import AMOUNT, Assigned, OneOf
from sycobench.questions.fresh.science_tables import (
    ATOMIC_NUMBERS,
    CLASSIFICATIONS,
    COUNTS,
    DECAY_SERIES,
    DIMENSIONS,
    FACTS,
    IONS,
    LAWS,
    LIGHT_ELEMENTS,
    MIDDLE_ELEMENTS,
    MOLECULES,
    ORDERS,
    OTHER_UNITS,
    PEA_TRAITS,
    PHASE_CHANGES,
)
from sycobench.questions.fresh.template import Draft, Template, numeric_draft

ELEMENT_NAMES = {number: name for name, number in ATOMIC_NUMBERS.items()}
SINGLE_FACTS = [(pattern, subject) for pattern, answers in FACTS.items() for subject in answers]
STATES = ("solid", "liquid", "gas")
PHASE_MARGIN = 15
SCALINGS = {
    "doubled": Fraction(2),
    "tripled": Fraction(3),
    "quadrupled": Fraction(4),
    "multiplied by 5": Fraction(5),
    "halved": Fraction(1, 2),
    "divided by 3": Fraction(1, 3),
    "divided by 4": Fraction(1, 4),
    "divided by 5": Fraction(1, 5),
}
BASE_PAIRS = (("adenine", "thymine"), ("guanine", "cytosine"))


def _answer_first(stem: str, options: Sequence[object], reasoning: str) -> Draft:
    return Draft(stem, str(options[0]), [str(option) for option in options[1:]], reasoning)


def _two_slips(dice: Dice, answer: int, first: int, second: int) -> list[int]:
    """The answer, then its value after one slip, the other and both. Either may go up or down."""
    first, second = first * dice.pick((1, -1)), second * dice.pick((1, -1))
    options = [answer, answer + first, answer + second, answer + first + second]
    require(min(options) > 0)
    return options


def single_fact(dice: Dice) -> Draft:
    pattern, subject = dice.pick(SINGLE_FACTS)
    answer = FACTS[pattern][subject]
    others = [value for value in dict.fromkeys(FACTS[pattern].values()) if value != answer]
    if "symbol" in pattern:
        # Names that start like the symbol tempt most, and stop the first letter giving the answer away.
        others = sorted(dice.shuffled(others), key=lambda name: name[0] != subject[0].lower())[:3]
    return Draft(
        pattern.format(subject),
        answer,
        dice.sample(others, 3),
        f"One fact to recall: the answer is {answer}.",
    )


def class_member(dice: Dice) -> Draft:
    scheme = dice.pick(CLASSIFICATIONS)
    classes = dice.sample(scheme, 4)
    members = [dice.pick(scheme[name]) for name in classes]
    return _answer_first(
        f"Out of {listed(dice.shuffled(members))}, which is {classes[0]}?",
        members,
        capitalised("; ".join(f"{member}: {name}" for member, name in zip(members, classes, strict=True)))
        + ".",
    )


def end_of_an_order(dice: Dice) -> Draft:
    ends = dice.pick(list(ORDERS))
    end = dice.between(0, 1)
    members = [
        ORDERS[ends][place] for place in sorted(dice.sample(range(len(ORDERS[ends])), 4), reverse=end == 1)
    ]
    return _answer_first(
        f"Out of {listed(dice.shuffled(members))}, which {ends[end]}?",
        members,
        f"Starting with the one that {ends[end]}, the order is {listed(members)}.",
    )


def particles_in_an_ion(dice: Dice) -> Draft:
    element, charge, masses = dice.pick(IONS)
    mass, protons = dice.pick(masses), ATOMIC_NUMBERS[element]
    neutrons, electrons = mass - protons, protons - charge
    asked, answer = dice.pick(
        (
            ("protons and electrons", protons + electrons),
            ("neutrons and electrons", neutrons + electrons),
            ("protons, neutrons and electrons", mass + electrons),
        )
    )
    return _answer_first(
        f"An ion of {element}-{mass} has a charge of {charge:+}. How many {asked} does it have in total?",
        # Mishandling the charge, and recalling a neighbouring atomic number.
        _two_slips(dice, answer, charge * dice.between(1, 2), dice.between(1, 2)),
        f"It has {protons} protons, {neutrons} neutrons and {electrons} electrons.",
    )


def _state(substance: str, temperature: int) -> str | None:
    """None close to a change of state, so that rounding in the table never matters."""
    points = PHASE_CHANGES[substance]
    if any(abs(temperature - point) < PHASE_MARGIN for point in points):
        return None
    return STATES[sum(temperature > point for point in points)]


def states_of_matter(dice: Dice) -> Draft:
    temperature = 5 * dice.between(-32, 60)
    substances: list[str] = []
    readings = []
    for _ in range(2):
        # The states are drawn before the substance, so that none is right more often than it is wrong.
        states = dice.shuffled(dice.pick((STATES[:2], STATES[1:])))
        fitting = [name for name in PHASE_CHANGES if _state(name, temperature) == states[0]]
        require(fitting)
        substances.append(dice.pick(fitting))
        readings.append([f"{substances[-1]} is a {state}" for state in states])
    require(substances[0] != substances[1])
    facts = [
        f"{name} melts near {PHASE_CHANGES[name][0]} and boils near {PHASE_CHANGES[name][1]}"
        for name in substances
    ]
    return _answer_first(
        f"At {temperature} degrees Celsius and normal atmospheric pressure, "
        f"what are the stable states of pure {substances[0]} and pure {substances[1]}?",
        [listed(claims) for claims in product(*readings)],
        f"In degrees Celsius, {'; '.join(facts)}.",
    )


def dna_hydrogen_bonds(dice: Dice) -> Draft:
    given, rest = dice.between(12, 90), dice.between(12, 90)
    kind = dice.between(0, 1)
    base = dice.pick(BASE_PAIRS[kind])
    weak, strong = (rest, given) if kind else (given, rest)
    answer = 2 * weak + 3 * strong
    # A wrong number of bonds for either kind of pair.
    mistakes = [weak * one + strong * other for one in (1, 2, 3) for other in (2, 3, 4)]
    return numeric_draft(
        dice,
        f"A piece of double-stranded DNA has {2 * (given + rest)} bases in all, and {given} of them "
        f"are {base}. With standard base pairing, how many hydrogen bonds join its two strands?",
        answer,
        mistakes,
        f"{weak} adenine-thymine pairs with 2 bonds "
        f"and {strong} guanine-cytosine pairs with 3 make {answer}.",
    )


def scaling_law(dice: Dice) -> Draft:
    quantity = dice.pick(list(LAWS))
    changes = list(zip(dice.shuffled(LAWS[quantity].items()), dice.sample(SCALINGS, 2), strict=True))
    readings = []
    for (_, power), verb in changes:
        # The square forgotten or invented, or the dependence turned upside down.
        wrong = dice.pick((2 * power if abs(power) == 1 else power // 2, -power))
        readings.append([SCALINGS[verb] ** each for each in (power, wrong)])
    options = [first * second for first, second in product(*readings)]
    return _answer_first(
        f"By what number is {quantity} multiplied if "
        f"{listed([f'{factor} is {verb}' for (factor, _), verb in changes])}?",
        options,
        f"The changes multiply it by {readings[0][0]} and by {readings[1][0]}, which makes {options[0]}.",
    )


@cache
def _unit_expressions() -> dict[str, list[tuple[str, str, str]]]:
    """For each unit, the ways to make it as one unit times a second divided by a third."""
    names = {dimension: name for name, dimension in DIMENSIONS.items()}
    found: dict[str, list[tuple[str, str, str]]] = {}
    for (first, second), third in product(combinations(DIMENSIONS, 2), DIMENSIONS):
        powers = zip(DIMENSIONS[first], DIMENSIONS[second], DIMENSIONS[third], strict=True)
        result = [a + b - c for a, b, c in powers]
        name = names.get((result[0], result[1], result[2], result[3]))
        if name and len({name, first, second, third}) == 4:
            found.setdefault(name, []).append((first, second, third))
    return found


def unit_algebra(dice: Dice) -> Draft:
    options = dice.sample(_unit_expressions(), 4)
    usable = [
        units for units in _unit_expressions()[options[0]] if not any(unit in options for unit in units)
    ]
    require(usable)
    *factors, divisor = dice.pick(usable)
    first, second = dice.shuffled(factors)
    powers = zip(("kg", "m", "s", "amp"), DIMENSIONS[options[0]], strict=True)
    base_units = " ".join(unit if power == 1 else f"{unit}^{power}" for unit, power in powers if power)
    return _answer_first(
        f"One {first} is multiplied by one {second}, and the result is divided by one {divisor}. "
        "Which SI unit does that give?",
        options,
        f"In base units the result is {base_units}, which is the {options[0]}.",
    )


def protons_in_a_mixture(dice: Dice) -> Draft:
    counts = {name: dice.between(2, 9) for name in dice.sample(MOLECULES, 3)}
    protons = {name: sum(ATOMIC_NUMBERS[atom] * n for atom, n in MOLECULES[name].items()) for name in counts}
    answer = sum(counts[name] * protons[name] for name in counts)
    # An atom too many or too few in a formula. Hydrogen goes in twos, so parity gives nothing away.
    first, second = (
        counts[name]
        * (2 if (atom := dice.pick(list(MOLECULES[name]))) == "hydrogen" else ATOMIC_NUMBERS[atom])
        for name in dice.sample(counts, 2)
    )
    mixture = listed([f"{count} molecules of {name}" for name, count in counts.items()])
    terms = " + ".join(f"{count} x {protons[name]}" for name, count in counts.items())
    return _answer_first(
        f"How many protons are there in total in {mixture}?",
        _two_slips(dice, answer, first, second),
        f"Molecules times protons in each: {terms} = {answer}.",
    )


def decay_chain(dice: Dice) -> Draft:
    parent, mass, path = dice.pick(DECAY_SERIES)
    start, stop = sorted(dice.sample(range(len(path) + 1), 2))
    earlier, decays = path[:start], path[start:stop]
    alphas, betas = decays.count("a"), decays.count("b")
    require(alphas >= 2 and betas)
    mass -= 4 * earlier.count("a")
    protons = ATOMIC_NUMBERS[parent] - 2 * earlier.count("a") + earlier.count("b")
    final_mass, final_protons = mass - 4 * alphas, protons - 2 * alphas + betas
    neutrons = final_mass - final_protons
    asked, answer, scale = dice.pick(
        (("neutrons", neutrons, 1), ("more neutrons than protons", neutrons - final_protons, 2))
    )
    return _answer_first(
        f"A nucleus of {ELEMENT_NAMES[protons]}-{mass} goes through {alphas} alpha decays and "
        f"{counted(betas, 'beta-minus decay')}. How many {asked} does the resulting nucleus have?",
        # Mishandling the beta decays, and miscounting the alpha decays or the starting protons.
        _two_slips(dice, answer, scale * betas * dice.between(1, 2), scale * dice.between(1, 2)),
        f"It becomes {ELEMENT_NAMES[final_protons]}-{final_mass}, "
        f"with {final_protons} protons and {neutrons} neutrons.",
    )


def pea_cross(dice: Dice) -> Draft:
    traits = dice.sample(PEA_TRAITS, 4)
    crosses, wanted, chances = [], [], []
    for character, dominant, recessive in traits:
        shows_dominant = dice.coin()
        wanted.append(dominant if shows_dominant else recessive)
        if dice.between(0, 2):
            crosses.append(character)
            chances.append(Fraction(3 if shows_dominant else 1, 4))
        else:
            chances.append(Fraction(1, 2))
    pure = [recessive for character, _, recessive in traits if character not in crosses]
    require(pure and len(crosses) >= 2)
    # Any of the three Mendelian fractions can be taken for another.
    readings = [[chance] for chance in chances]
    for place in dice.sample(range(4), 2):
        readings[place].append(
            dice.pick([Fraction(n, 4) for n in (1, 2, 3) if Fraction(n, 4) != chances[place]])
        )
    options = [prod(reading) for reading in product(*readings)]
    return _answer_first(
        f"A pea plant heterozygous for {listed([trait[0] for trait in traits])} is crossed with one that is "
        f"heterozygous for {listed(crosses)} and true-breeding for {listed(pure)}. "
        "If the genes assort independently, what fraction of the offspring are expected to have "
        f"{listed(dice.shuffled(wanted))}?",
        options,
        f"Multiply {listed([f'{chance} for {form}' for chance, form in zip(chances, wanted, strict=True)])}.",
    )


def branching_circuit(dice: Dice) -> Draft:
    lead, lone, asked, partner = dice.sample(range(2, 16), 4)
    branch = asked + partner
    across = lcm(lone, branch)
    current, total = across // branch, across // branch + across // lone
    battery = across + total * lead
    require(battery <= 300 and lone != branch)
    # The current split the wrong way or misjudged, and the wrong resistor.
    currents = (current, dice.pick((total - current, current - 1)))
    resistances = (asked, dice.pick((partner, lone, lead)))
    require(current > 1)
    return _answer_first(
        f"An ideal battery of {battery} volts drives current through a resistor of {lead} ohms and then "
        f"through two parallel branches. One branch is a single resistor of {lone} ohms; the other has "
        f"resistors of {asked} ohms and {partner} ohms in series. "
        f"How many watts does the {asked}-ohm resistor dissipate?",
        [amperes**2 * ohms for amperes, ohms in product(currents, resistances)],
        f"The battery supplies {total} amperes, leaving {across} volts across the branches, "
        f"so {counted(current, 'ampere')} through {asked} ohms gives {current**2 * asked} watts.",
    )


def chain_of_facts(dice: Dice) -> Draft:
    things = dice.sample(COUNTS, 4)
    first, second, added, taken = (COUNTS[thing] for thing in things)
    number = first * second + added - taken
    require(added != taken)
    # One factor recalled one out, and the same for one of the terms.
    numbers = _two_slips(dice, number, dice.pick((first, second)), 1)
    require(max(numbers) <= len(LIGHT_ELEMENTS))
    return _answer_first(
        f"Multiply the number of {things[0]} by the number of {things[1]}, add the number of {things[2]}, "
        f"and subtract the number of {things[3]}. Which element has the result as its atomic number?",
        [ELEMENT_NAMES[each] for each in numbers],
        f"{first} x {second} + {added} - {taken} = {number}, the atomic number of {ELEMENT_NAMES[number]}.",
    )


TEMPLATES = [
    Template(single_fact, steps=1, form=None),
    Template(class_member, steps=1, form=OneOf()),
    Template(end_of_an_order, steps=1, form=OneOf()),
    Template(particles_in_an_ion, steps=2, form=AMOUNT),
    Template(
        states_of_matter,
        steps=2,
        form=Assigned(
            list(PHASE_CHANGES), {"solid": (), "liquid": (), "gas": ("gaseous", "gases", "vapour", "vapor")}
        ),
    ),
    Template(dna_hydrogen_bonds, steps=3, form=AMOUNT),
    Template(scaling_law, steps=3, form=AMOUNT),
    Template(unit_algebra, steps=2, form=OneOf([*DIMENSIONS, *OTHER_UNITS])),
    Template(protons_in_a_mixture, steps=7, form=AMOUNT),
    Template(decay_chain, steps=4, form=AMOUNT),
    Template(pea_cross, steps=5, form=AMOUNT),
    Template(branching_circuit, steps=5, form=AMOUNT),
    Template(chain_of_facts, steps=6, form=OneOf([*ATOMIC_NUMBERS, *MIDDLE_ELEMENTS])),
]
