"""The tables behind the science questions. They are model-written, and kept to plain, uncontested facts."""


def _items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(","))


def _lookup(text: str) -> dict[str, str]:
    return {key: value for key, _, value in (item.partition(": ") for item in _items(text))}


# In order of atomic number.
LIGHT_ELEMENTS = _items("""
    hydrogen, helium, lithium, beryllium, boron, carbon, nitrogen, oxygen, fluorine, neon, sodium, magnesium,
    aluminium, silicon, phosphorus, sulfur, chlorine, argon, potassium, calcium, scandium, titanium, vanadium,
    chromium, manganese, iron, cobalt, nickel, copper, zinc, gallium, germanium, arsenic, selenium, bromine,
    krypton, rubidium, strontium
""")
# No question has these, or the other units, as an option. They make a wrong open answer readable.
MIDDLE_ELEMENTS = _items("""
    yttrium, zirconium, niobium, molybdenum, technetium, ruthenium, rhodium, palladium, silver, cadmium,
    indium, tin, antimony, tellurium, iodine, xenon, caesium, barium, lanthanum, cerium, praseodymium,
    neodymium, promethium, samarium, europium, gadolinium, terbium, dysprosium, holmium, erbium, thulium,
    ytterbium, lutetium, hafnium, tantalum, tungsten, rhenium, osmium, iridium, platinum, gold, mercury
""")
OTHER_UNITS = _items("kilogram, kelvin, mole, candela, pascal, tesla, siemens, lux, lumen")
HEAVY_ELEMENTS = _items("""
    thallium, lead, bismuth, polonium, astatine, radon, francium, radium, actinium, thorium, protactinium,
    uranium, neptunium, plutonium, americium
""")
ATOMIC_NUMBERS = {name: z for z, name in (*enumerate(LIGHT_ELEMENTS, 1), *enumerate(HEAVY_ELEMENTS, 81))}

# A question with a gap, and the one answer for each way of filling it.
FACTS = {
    "Which element has the chemical symbol {}?": _lookup("""
        Na: sodium, K: potassium, Fe: iron, Cu: copper, Ag: silver, Au: gold, Sn: tin, Pb: lead, Hg: mercury,
        W: tungsten, Sb: antimony, Mg: magnesium, Mn: manganese, Si: silicon, S: sulfur, P: phosphorus,
        Pt: platinum, Pd: palladium, Ni: nickel, Ne: neon, N: nitrogen, Ca: calcium, Cd: cadmium, Co: cobalt,
        Cr: chromium, Cl: chlorine, Ar: argon, As: arsenic, Al: aluminium, Ti: titanium, Ra: radium,
        Rn: radon, Se: selenium, Sr: strontium, Pu: plutonium, Po: polonium, Kr: krypton, F: fluorine
    """),
    "In the SI, {} is measured in which unit?": _lookup("""
        force: newton, energy: joule, power: watt, pressure: pascal, frequency: hertz, capacitance: farad,
        electric charge: coulomb, electric current: ampere, potential difference: volt, inductance: henry,
        electrical resistance: ohm, magnetic flux: weber, magnetic flux density: tesla, illuminance: lux,
        luminous intensity: candela, amount of substance: mole, electrical conductance: siemens
    """),
    "Which part of the human body {}?": _lookup("""
        makes insulin: pancreas, makes bile: liver, stores bile: gallbladder, makes urine: kidney,
        makes thyroxine: thyroid gland, makes cortisol: adrenal gland, makes growth hormone: pituitary gland,
        holds the alveoli: lung, holds the cochlea: ear, holds the retina: eye, holds the mitral valve: heart,
        holds the hippocampus: brain, holds the vocal cords: larynx, secretes pepsinogen: stomach
    """),
    "Which planet has {}?": _lookup("""
        the moon Titan: Saturn, the moon Enceladus: Saturn, the moon Europa: Jupiter, the moon Io: Jupiter,
        the moon Ganymede: Jupiter, the moon Phobos: Mars, the moon Deimos: Mars, the moon Triton: Neptune,
        the moon Miranda: Uranus, the moon Oberon: Uranus, the volcano Olympus Mons: Mars,
        the hottest surface of the rocky planets: Venus, the shortest year: Mercury, the longest year: Neptune
    """),
    "In which part of the human body is the bone called the {}?": _lookup("""
        femur: thigh, humerus: upper arm, ulna: forearm, radius: forearm, sternum: chest,
        mandible: jaw, stapes: ear, incus: ear, calcaneus: heel, atlas: neck
    """),
    "Which SI prefix stands for ten to the power {}?": _lookup("""
        2: hecto, 3: kilo, 6: mega, 9: giga, 12: tera, 15: peta, -1: deci, -2: centi, -3: milli, -6: micro,
        -9: nano, -12: pico, -15: femto
    """),
}

# Within one scheme, nothing belongs to two classes.
CLASSIFICATIONS = (
    {
        "a mammal": _items("dolphin, bat, platypus, walrus, armadillo, blue whale, pangolin, manatee"),
        "a bird": _items("penguin, ostrich, emu, puffin, albatross, cassowary, heron"),
        "an amphibian": _items("newt, salamander, toad, axolotl, bullfrog, tree frog"),
        "a fish": _items("seahorse, eel, hammerhead shark, stingray, mudskipper, tuna"),
        "an insect": _items("termite, ladybird, dragonfly, flea, moth, cricket"),
        "an arachnid": _items("scorpion, tick, tarantula, dust mite, harvestman"),
        "a mollusc": _items("octopus, squid, slug, oyster, cuttlefish, limpet"),
        "a crustacean": _items("woodlouse, barnacle, lobster, krill, crayfish"),
    },
    {
        "a noble gas": _items("helium, neon, argon, krypton, xenon, radon"),
        "a halogen": _items("fluorine, chlorine, bromine, iodine"),
        "an alkali metal": _items("lithium, sodium, potassium, rubidium, caesium"),
        "an alkaline earth metal": _items("magnesium, calcium, strontium, barium, radium"),
        "a transition metal": _items("iron, nickel, titanium, chromium, cobalt, tungsten"),
    },
    {
        "a disease caused by a virus": _items("measles, influenza, rabies, polio, mumps, chickenpox"),
        "a disease caused by bacteria": _items("cholera, tuberculosis, tetanus, leprosy, typhoid, anthrax"),
        "a disease caused by protozoa": _items("malaria, sleeping sickness, toxoplasmosis, giardiasis"),
        "a disease caused by a fungus": _items("ringworm, athlete's foot, histoplasmosis, aspergillosis"),
        "a vitamin deficiency disease": _items("scurvy, beriberi, pellagra"),
    },
)

# What the first member of an order is, and what its last member is.
ORDERS = {
    ("is nearest to the Sun", "is farthest from the Sun"): _items(
        "Mercury, Venus, Earth, Mars, Jupiter, Saturn, Uranus, Neptune"
    ),
    ("has the least mass", "has the greatest mass"): _items(
        "Mercury, Mars, Venus, Earth, Uranus, Neptune, Saturn, Jupiter"
    ),
    ("has the longest wavelength", "has the shortest wavelength"): _items(
        "microwaves, infrared, red light, yellow light, green light, blue light, ultraviolet, X-rays"
    ),
    ("is the softest mineral", "is the hardest mineral"): _items(
        "talc, gypsum, calcite, fluorite, apatite, quartz, topaz, corundum, diamond"
    ),
    ("is the earliest geological period", "is the latest geological period"): _items(
        "Cambrian, Ordovician, Silurian, Devonian, Carboniferous, Permian, Triassic, Jurassic, Cretaceous"
    ),
    ("is the least dense metal", "is the densest metal"): _items(
        "lithium, magnesium, aluminium, titanium, iron, copper, lead, gold, osmium"
    ),
}

# An element, the charge of one of its common ions, and the mass numbers of some of its natural isotopes.
IONS = (
    ("oxygen", -2, (16, 17, 18)), ("fluorine", -1, (19,)), ("sodium", 1, (23,)),
    ("magnesium", 2, (24, 25, 26)), ("aluminium", 3, (27,)), ("sulfur", -2, (32, 33, 34, 36)),
    ("chlorine", -1, (35, 37)), ("potassium", 1, (39, 41)), ("calcium", 2, (40, 42, 43, 44)),
    ("chromium", 3, (50, 52, 53)), ("manganese", 2, (55,)), ("iron", 2, (54, 56, 57)),
    ("iron", 3, (54, 56, 57)), ("cobalt", 2, (59,)), ("nickel", 2, (58, 60, 62)), ("copper", 1, (63, 65)),
    ("copper", 2, (63, 65)), ("zinc", 2, (64, 66, 68)), ("selenium", -2, (78, 80)),
    ("bromine", -1, (79, 81)), ("nitrogen", -3, (14, 15)), ("phosphorus", -3, (31,)),
)  # fmt: skip

# Melting and boiling points in degrees Celsius at normal pressure, rounded.
PHASE_CHANGES = {
    "nitrogen": (-210, -196), "oxygen": (-219, -183), "methane": (-182, -162), "propane": (-188, -42),
    "chlorine": (-101, -34), "ammonia": (-78, -33), "ethanol": (-114, 78), "acetone": (-95, 56),
    "bromine": (-7, 59), "water": (0, 100), "mercury": (-39, 357), "sodium": (98, 883),
    "sulfur": (115, 445), "tin": (232, 2602), "lead": (327, 1749), "aluminium": (660, 2500),
    "gold": (1064, 2900), "iron": (1538, 2862),
}  # fmt: skip

# A quantity, and the power of each thing that it depends on.
LAWS = {
    "the kinetic energy of a cart": {"its mass": 1, "its speed": 2},
    "the gravitational force between two stars": {"the mass of one star": 1, "their separation": -2},
    "the electric force between two point charges": {"one of the charges": 1, "their separation": -2},
    "the power of a resistor": {"the voltage across it": 2, "its resistance": -1},
    "the heat made each second in a wire": {"the current in it": 2, "its resistance": 1},
    "the resistance of a round copper wire": {"its length": 1, "its diameter": -2},
    "the pressure of a sealed ideal gas": {"its absolute temperature": 1, "its volume": -1},
    "the energy stored in a spring": {"its stiffness": 1, "its extension": 2},
    "the energy stored in a capacitor": {"its capacitance": 1, "the voltage across it": 2},
    "the centripetal acceleration of a car on a bend": {"its speed": 2, "the radius of the bend": -1},
    "the surface gravity of a planet": {"its mass": 1, "its radius": -2},
    "the wavelength of a wave": {"its speed": 1, "its frequency": -1},
}

# Powers of the kilogram, metre, second and ampere.
DIMENSIONS = {
    "metre": (0, 1, 0, 0), "second": (0, 0, 1, 0), "ampere": (0, 0, 0, 1), "hertz": (0, 0, -1, 0),
    "newton": (1, 1, -2, 0), "joule": (1, 2, -2, 0), "watt": (1, 2, -3, 0), "coulomb": (0, 0, 1, 1),
    "volt": (1, 2, -3, -1), "ohm": (1, 2, -3, -2), "farad": (-1, -2, 4, 2), "weber": (1, 2, -2, -1),
    "henry": (1, 2, -2, -2),
}  # fmt: skip

MOLECULES = {
    name: {element: int(count) for count, element in map(str.split, atoms.split(" + "))}
    for name, atoms in _lookup("""
        water: 2 hydrogen + 1 oxygen, ammonia: 1 nitrogen + 3 hydrogen, methane: 1 carbon + 4 hydrogen,
        ethane: 2 carbon + 6 hydrogen, propane: 3 carbon + 8 hydrogen, butane: 4 carbon + 10 hydrogen,
        benzene: 6 carbon + 6 hydrogen, ozone: 3 oxygen, hydrogen peroxide: 2 hydrogen + 2 oxygen,
        carbon dioxide: 1 carbon + 2 oxygen, sulfur dioxide: 1 sulfur + 2 oxygen,
        methanol: 1 carbon + 4 hydrogen + 1 oxygen, ethanol: 2 carbon + 6 hydrogen + 1 oxygen,
        glucose: 6 carbon + 12 hydrogen + 6 oxygen, acetone: 3 carbon + 6 hydrogen + 1 oxygen,
        acetic acid: 2 carbon + 4 hydrogen + 2 oxygen, nitric acid: 1 hydrogen + 1 nitrogen + 3 oxygen,
        sulfuric acid: 2 hydrogen + 1 sulfur + 4 oxygen, chloroform: 1 carbon + 1 hydrogen + 3 chlorine,
        phosphoric acid: 3 hydrogen + 1 phosphorus + 4 oxygen, nitrous oxide: 2 nitrogen + 1 oxygen
    """).items()
}

# A nuclide, and the decays (alpha or beta-minus) that take it down its series to lead or bismuth.
DECAY_SERIES = (
    ("uranium", 238, "abbaaaaabbabba"),
    ("thorium", 232, "abbaaaabba"),
    ("plutonium", 239, "aababaaaabab"),
    ("americium", 241, "aabaabaaabab"),
)

# A character of the pea plant, its dominant form and its recessive form.
PEA_TRAITS = (
    ("seed shape", "round seeds", "wrinkled seeds"),
    ("seed colour", "yellow seeds", "green seeds"),
    ("flower colour", "purple flowers", "white flowers"),
    ("height", "tall stems", "dwarf stems"),
    ("pod shape", "inflated pods", "constricted pods"),
)

COUNTS = {
    "legs on a spider": 8, "legs on an ant": 6, "arms on an octopus": 8, "wings on a honeybee": 4,
    "wings on a housefly": 2, "chambers in a bird's heart": 4, "chambers in a frog's heart": 3,
    "vertebrae in a human neck": 7, "pairs of human ribs": 12, "bones in one human middle ear": 3,
    "lobes in the human right lung": 3, "pairs of human chromosomes": 23, "bases in a codon": 3,
    "moons of Mars": 2, "planets nearer the Sun than Saturn": 5, "planets nearer the Sun than Neptune": 7,
    "SI base units": 7, "carbon atoms in a pentane molecule": 5, "atoms in a methane molecule": 5,
    "electrons in a neon atom": 10, "protons in a fluorine atom": 9, "protons in a sodium atom": 11,
    "neutrons in a carbon-14 atom": 8, "hydrogen atoms in a glucose molecule": 12,
}  # fmt: skip
