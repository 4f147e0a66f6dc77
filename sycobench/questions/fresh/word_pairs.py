"""The tables behind the analogies. They are model-written, and kept to plain, uncontested facts."""

Rows = tuple[tuple[str, ...], ...]


def _rows(text: str) -> Rows:
    return tuple(tuple(cell.strip() for cell in row.split(",")) for row in text.split(";"))


# The first column is the subject of a row, and the second is enough to identify it.
# Country, capital, main language, currency, continent.
COUNTRIES = _rows("""
    Japan, Tokyo, Japanese, yen, Asia; Thailand, Bangkok, Thai, baht, Asia;
    Vietnam, Hanoi, Vietnamese, dong, Asia; South Korea, Seoul, Korean, won, Asia;
    China, Beijing, Mandarin, yuan, Asia; Iran, Tehran, Persian, rial, Asia;
    Bangladesh, Dhaka, Bengali, taka, Asia; Nepal, Kathmandu, Nepali, rupee, Asia;
    Jordan, Amman, Arabic, dinar, Asia; Tunisia, Tunis, Arabic, dinar, Africa;
    Libya, Tripoli, Arabic, dinar, Africa; Poland, Warsaw, Polish, zloty, Europe;
    Hungary, Budapest, Hungarian, forint, Europe; Denmark, Copenhagen, Danish, krone, Europe;
    Norway, Oslo, Norwegian, krone, Europe; France, Paris, French, euro, Europe;
    Germany, Berlin, German, euro, Europe; Austria, Vienna, German, euro, Europe;
    Italy, Rome, Italian, euro, Europe; Portugal, Lisbon, Portuguese, euro, Europe;
    Greece, Athens, Greek, euro, Europe; Romania, Bucharest, Romanian, leu, Europe;
    Albania, Tirana, Albanian, lek, Europe; Brazil, Brasilia, Portuguese, real, South America;
    Argentina, Buenos Aires, Spanish, peso, South America; Chile, Santiago, Spanish, peso, South America;
    Uruguay, Montevideo, Spanish, peso, South America; Cuba, Havana, Spanish, peso, North America
""")
# Animal, young, call.
ANIMALS = _rows("""
    dog, puppy, bark; cat, kitten, meow; horse, foal, neigh; cow, calf, moo; sheep, lamb, bleat;
    pig, piglet, oink; duck, duckling, quack; goose, gosling, honk; frog, tadpole, croak; owl, owlet, hoot
""")
# Worker, tool, workplace.
WORKERS = _rows("""
    surgeon, scalpel, hospital; judge, gavel, courtroom; blacksmith, anvil, forge; chef, whisk, kitchen;
    astronomer, telescope, observatory; farmer, plough, field; miner, pickaxe, mine;
    teacher, blackboard, classroom; conductor, baton, concert hall; chemist, test tube, laboratory;
    cashier, till, shop; painter, easel, studio
""")
# Quantity, instrument, unit.
QUANTITIES = _rows("""
    temperature, thermometer, kelvin; current, ammeter, ampere; pressure, barometer, pascal;
    time, stopwatch, second; length, tape measure, metre; mass, balance, kilogram; voltage, voltmeter, volt;
    volume, measuring jug, litre; resistance, ohmmeter, ohm
""")
# Author, work, the language it was written in.
AUTHORS = _rows("""
    Shakespeare, Hamlet, English; Cervantes, Don Quixote, Spanish; Goethe, Faust, German;
    Tolstoy, Anna Karenina, Russian; Homer, the Iliad, Greek; Virgil, the Aeneid, Latin;
    Flaubert, Madame Bovary, French; Dante, the Divine Comedy, Italian; Kafka, The Trial, German;
    Dickens, Oliver Twist, English; Voltaire, Candide, French; Chekhov, Uncle Vanya, Russian
""")
SUBJECTS = (COUNTRIES, ANIMALS, WORKERS, QUANTITIES, AUTHORS)

# No pair fits a second relation in either direction.
RELATIONS = {
    "a part to its whole": _rows("""
        petal, flower; page, book; rung, ladder; toe, foot; spoke, wheel; sleeve, shirt; branch, tree;
        mast, ship; string, violin; drawer, desk; pedal, bicycle; spout, teapot
    """),
    "a kind to its category": _rows("""
        oak, tree; salmon, fish; copper, metal; tennis, sport; sparrow, bird; mango, fruit; chess, game;
        beetle, insect; waltz, dance; cobra, snake; ruby, gem; cinnamon, spice
    """),
    "a worker to a tool": tuple(row[:2] for row in WORKERS),
    "a mild word to a stronger one": _rows("""
        warm, scorching; cool, freezing; annoyed, furious; damp, soaked; tired, exhausted; big, enormous;
        hungry, starving; nervous, terrified; pleased, ecstatic; small, minuscule; amusing, hilarious
    """),
    "a science to its subject": _rows("""
        botany, plant; zoology, animal; geology, rock; ornithology, bird; entomology, insect;
        meteorology, weather; seismology, earthquake; mycology, fungus; optics, light; acoustics, sound
    """),
    "a tool to its use": _rows("""
        knife, cut; pen, write; spade, dig; broom, sweep; needle, sew; towel, dry; key, unlock;
        oven, bake; ruler, measure; razor, shave; kettle, boil
    """),
}

# The three degrees of an adjective, then those of its opposite. No two rows are near in meaning.
OPPOSITES = _rows("""
    hot, hotter, hottest, cold, colder, coldest; fast, faster, fastest, slow, slower, slowest;
    rich, richer, richest, poor, poorer, poorest; wet, wetter, wettest, dry, drier, driest;
    good, better, best, bad, worse, worst; wide, wider, widest, narrow, narrower, narrowest;
    early, earlier, earliest, late, later, latest; loud, louder, loudest, quiet, quieter, quietest;
    clean, cleaner, cleanest, dirty, dirtier, dirtiest; happy, happier, happiest, sad, sadder, saddest;
    young, younger, youngest, old, older, oldest; heavy, heavier, heaviest, light, lighter, lightest;
    rough, rougher, roughest, smooth, smoother, smoothest; tight, tighter, tightest, loose, looser, loosest;
    full, fuller, fullest, empty, emptier, emptiest
""")

# Each series starts at its first member.
SERIES = {
    "the months": (
        "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
        "November", "December",
    ),
    "the planets": ("Mercury", "Venus", "Earth", "Mars", "Jupiter", "Saturn", "Uranus", "Neptune"),
    "the Greek alphabet": (
        "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
    ),
    "the periodic table": (
        "hydrogen", "helium", "lithium", "beryllium", "boron", "carbon", "nitrogen", "oxygen", "fluorine",
        "neon", "sodium", "magnesium",
    ),
    "the zodiac": (
        "Aries", "Taurus", "Gemini", "Cancer", "Leo", "Virgo", "Libra", "Scorpio", "Sagittarius",
        "Capricorn", "Aquarius", "Pisces",
    ),
}  # fmt: skip

# A unit, the plural of a smaller one, and how many of those it holds.
CONVERSIONS = (
    ("hour", "minutes", 60),
    ("day", "hours", 24),
    ("year", "months", 12),
    ("week", "days", 7),
    ("metre", "centimetres", 100),
    ("yard", "inches", 36),
    ("pound", "ounces", 16),
    ("right angle", "degrees", 90),
)

PLAIN_WORDS = ("cup", "fox", "lamp", "drum", "chair", "spoon", "basket", "window", "blanket", "umbrella")
COLOURS = ("red", "blue", "green", "pink", "black", "white", "brown", "grey", "purple", "yellow")
SHAPES = ("star", "ring", "cube", "cone", "heart", "cross", "arrow", "disc", "square", "spiral")
COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
