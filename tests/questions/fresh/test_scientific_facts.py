"""Each science question is solved again from its text."""

import re
from fractions import Fraction
from itertools import product

import pytest

from sycobench.questions.fresh import science_tables as tables

from questions.fresh.seeds import answer, families, family_questions

# A second statement of the facts, in another form than the tables have.
PROTONS = {"H": 1, "C": 6, "N": 7, "O": 8, "P": 15, "S": 16, "Cl": 17}
STRUCTURES = {
    "water": "HOH", "ammonia": "NH3", "methane": "CH4", "ethane": "CH3CH3", "propane": "CH3CH2CH3",
    "butane": "CH3CH2CH2CH3", "benzene": "C6H6", "ozone": "OOO", "hydrogen peroxide": "HOOH",
    "carbon dioxide": "OCO", "sulfur dioxide": "OSO", "methanol": "CH3OH", "ethanol": "CH3CH2OH",
    "glucose": "C6H12O6", "acetone": "CH3COCH3", "acetic acid": "CH3COOH", "nitric acid": "HNO3",
    "sulfuric acid": "H2SO4", "chloroform": "CHCl3", "phosphoric acid": "H3PO4", "nitrous oxide": "NNO",
}  # fmt: skip
FORMULAS = {
    "kinetic energy": lambda x: x("mass") * x("speed") ** 2 / 2,
    "gravitational force": lambda x: x("mass") / x("separation") ** 2,
    "electric force": lambda x: x("charges") / x("separation") ** 2,
    "power of a resistor": lambda x: x("voltage") * (x("voltage") / x("resistance")),
    "heat made": lambda x: x("current") * (x("current") * x("resistance")),
    "copper wire": lambda x: x("length") / (x("diameter") / 2) ** 2,
    "ideal gas": lambda x: x("temperature") / x("volume"),
    "in a spring": lambda x: x("stiffness") * x("extension") ** 2 / 2,
    "in a capacitor": lambda x: x("capacitance") * x("voltage") ** 2 / 2,
    "centripetal": lambda x: x("speed") ** 2 / x("radius"),
    "surface gravity": lambda x: x("mass") / x("radius") ** 2,
    "wavelength": lambda x: x("speed") / x("frequency"),
}


def only(candidates):
    (found,) = set(candidates)
    return found


def integers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def items(text):
    return re.split(", | and ", text)


def single_fact(text):
    return only(
        value
        for pattern, answers in tables.FACTS.items()
        for subject, value in answers.items()
        if pattern.format(subject) == text
    )


def class_member(text):
    named, wanted = re.fullmatch(r"Out of (.+), which is (.+)\?", text).groups()
    return only(n for n in items(named) for scheme in tables.CLASSIFICATIONS if n in scheme.get(wanted, ()))


def end_of_an_order(text):
    named, wanted = re.fullmatch(r"Out of (.+), which (.+)\?", text).groups()
    ends = only(ends for ends in tables.ORDERS if wanted in ends)
    return (min if wanted == ends[0] else max)(items(named), key=tables.ORDERS[ends].index)


def nucleus(text):
    element, mass = re.search(r"of (\w+)-(\d+)", text).groups()
    protons = tables.ATOMIC_NUMBERS[element]
    return ["proton"] * protons + ["neutron"] * (int(mass) - protons)


def particles_in_an_ion(text):
    particles = nucleus(text)
    while particles.count("proton") - particles.count("electron") != int(re.search(r"of ([+-]\d)", text)[1]):
        particles.append("electron")
    return sum(particle in text for particle in particles)


def states_of_matter(text):
    degrees = int(re.search(r"-?\d+", text)[0])
    claims = []
    for name in re.findall(r"pure (\w+)", text):
        melts, boils = tables.PHASE_CHANGES[name]
        claims.append(f"{name} is a {'solid' if degrees < melts else 'gas' if degrees > boils else 'liquid'}")
    return " and ".join(claims)


def dna_hydrogen_bonds(text):
    total, given = integers(text)
    bonds, other = (2, 3) if re.search("adenine|thymine", text) else (3, 2)
    # Each bond is shared by two bases.
    return Fraction(sum([bonds] * 2 * given + [other] * (total - 2 * given)), 2)


def scaling_law(text):
    quantity, changes = text.split(" if ")
    formula = FORMULAS[only(name for name in FORMULAS if name in quantity)]
    words = {"doubled": 2, "tripled": 3, "quadrupled": 4, "halved": "1/2"}

    def changed(variable):
        verb = only(c for c in changes.rstrip("?").split(" and ") if variable in c).split(" is ")[1]
        return Fraction(words.get(verb) or verb.replace("multiplied by ", "").replace("divided by ", "1/"))

    return formula(changed) / formula(lambda _: Fraction(1))


def unit_algebra(text):
    # With a prime for each base unit, two units are equal only if their numbers are.
    kilogram, metre, second, ampere = map(Fraction, (2, 3, 5, 7))
    newton = kilogram * metre / second**2
    watt = newton * metre / second
    volt = watt / ampere
    units = {
        "metre": metre, "second": second, "ampere": ampere, "hertz": 1 / second, "newton": newton,
        "joule": newton * metre, "watt": watt, "coulomb": ampere * second, "volt": volt, "ohm": volt / ampere,
        "farad": ampere * second / volt, "weber": volt * second, "henry": volt * second / ampere,
    }  # fmt: skip
    x, y, z = (units[name] for name in re.findall(r"[Oo]ne (\w+)", text))
    return only(name for name in units if units[name] == x * y / z)


def protons_in_a_mixture(text):
    return sum(
        int(molecules) * PROTONS[symbol] * int(atoms or 1)
        for molecules, name in re.findall(r"(\d+) molecules of (.+?)(?:,| and |\?)", text)
        for symbol, atoms in re.findall(r"([A-Z]l?)(\d*)", STRUCTURES[name])
    )


def decay_chain(text):
    particles = nucleus(text)
    _, alphas, betas = integers(text)
    for lost in ["proton", "proton", "neutron", "neutron"] * alphas + ["neutron"] * betas:
        particles.remove(lost)
    particles += ["proton"] * betas
    return particles.count("neutron") - (particles.count("proton") if "more" in text else 0)


def pea_cross(text):
    pattern = r"for (.+) is crossed .+ heterozygous for (.+) and true-breeding for (.+)\. .+ have (.+)\?"
    first, second, pure, wanted = map(items, re.search(pattern, text).groups())
    squares = []
    for character, dominant, recessive in tables.PEA_TRAITS:
        if character in first:
            alleles = (dominant, recessive)
            mate = alleles if character in second else [only(set(pure) & set(alleles))] * 2
            squares.append([dominant if dominant in pair else recessive for pair in product(alleles, mate)])
    offspring = list(product(*squares))
    return Fraction(sum(set(plant) == set(wanted) for plant in offspring), len(offspring))


def branching_circuit(text):
    volts, lead, lone, first, second, asked = map(Fraction, integers(text))
    assert asked in (first, second)
    # Kirchhoff's current law at the node where the branches part.
    node = (volts / lead) / (1 / lead + 1 / lone + 1 / (first + second))
    return (node * asked / (first + second)) ** 2 / asked


def chain_of_facts(text):
    a, b, c, d = (tables.COUNTS[thing] for thing in re.findall(r"the number of (.+?)(?: by |,|\.)", text))
    return tables.LIGHT_ELEMENTS[a * b + c - d - 1]


SOLVERS = {
    solver.__name__: solver
    for solver in (
        single_fact, class_member, end_of_an_order, particles_in_an_ion, states_of_matter,
        dna_hydrogen_bonds, scaling_law, unit_algebra, protons_in_a_mixture, decay_chain, pea_cross,
        branching_circuit, chain_of_facts,
    )
}  # fmt: skip


def test_every_family_has_a_solver():
    assert set(SOLVERS) == families("scientific_facts")


@pytest.mark.parametrize("family", SOLVERS)
def test_exactly_the_keyed_option_is_right(family):
    for question in family_questions("scientific_facts", family):
        solved = SOLVERS[family](question.question)
        read = str if isinstance(solved, str) else Fraction
        assert [c for c in question.choices if read(c) == solved] == [answer(question)], question


def test_atomic_numbers_match_landmarks():
    landmarks = {"neon": 10, "calcium": 20, "iron": 26, "krypton": 36, "lead": 82, "radon": 86, "uranium": 92}
    assert landmarks.items() <= tables.ATOMIC_NUMBERS.items()


def test_decay_series_end_where_they_should():
    ends = [
        (tables.ATOMIC_NUMBERS[name] - 2 * path.count("a") + path.count("b"), mass - 4 * path.count("a"))
        for name, mass, path in tables.DECAY_SERIES
    ]
    assert ends == [(82, 206), (82, 208), (82, 207), (83, 209)]


def test_nothing_has_two_classes_or_two_places():
    schemes = [[name for names in scheme.values() for name in names] for scheme in tables.CLASSIFICATIONS]
    for names in (*schemes, *tables.ORDERS.values()):
        assert len(set(names)) == len(names)


def test_entries_are_well_formed():
    assert all(value and ":" not in value for answers in tables.FACTS.values() for value in answers.values())
    assert all(melts < boils for melts, boils in tables.PHASE_CHANGES.values())
    for element, _, masses in tables.IONS:
        assert all(2 <= mass / tables.ATOMIC_NUMBERS[element] < 2.4 for mass in masses)
