"""Plain everyday facts for the common-sense questions.

The tables are model-written and have not been checked by a person. Nouns are singular and have no article.
"""

from typing import NamedTuple

# A question takes at most one tool from a group, since tools in a group can stand in for each other.
TOOL_GROUPS = (
    {
        "saw": "cut a plank in two", "axe": "split logs", "razor": "shave off a beard",
        "lawnmower": "shorten the grass", "pair of scissors": "cut out a paper shape",
        "grater": "shred cheese", "peeler": "take the skin off carrots", "chisel": "carve a groove in wood",
    },
    {
        "hammer": "drive in a nail", "spanner": "tighten a nut", "drill": "bore a hole in a wall",
        "corkscrew": "open a bottle of wine", "jack": "raise a car", "crowbar": "prise up floorboards",
    },
    {
        "thermometer": "check for a fever", "ruler": "measure a short line", "stopwatch": "time a sprint",
        "compass": "find north", "protractor": "measure an angle", "barometer": "read the air pressure",
        "calculator": "multiply large numbers",
    },
    {
        "broom": "sweep the porch", "mop": "wash the floor", "rake": "gather fallen leaves",
        "spade": "dig a hole", "comb": "untangle hair", "plunger": "unblock a sink",
        "vacuum cleaner": "suck dust out of a carpet", "hose": "water the garden",
    },
    {
        "whisk": "beat eggs", "ladle": "serve soup", "colander": "drain pasta", "spatula": "flip a pancake",
        "rolling pin": "flatten pastry", "funnel": "pour oil into a narrow bottle", "sieve": "sift flour",
    },
    {
        "kettle": "boil water", "iron": "smooth a creased shirt", "toaster": "brown sliced bread",
        "oven": "bake a cake", "lighter": "set a candle burning", "freezer": "make ice",
    },
    {
        "telescope": "see distant planets", "microscope": "examine bacteria", "camera": "take a photograph",
        "flashlight": "light up a dark path", "stethoscope": "listen to a heartbeat",
        "megaphone": "be heard by a crowd",
    },
    {
        "needle": "sew on a button", "stapler": "fasten sheets of paper together", "padlock": "secure a gate",
        "clothes peg": "hang up a wet sock", "leash": "keep a dog close on a walk",
        "eraser": "remove pencil marks",
    },
    {
        "ladder": "reach a high gutter", "umbrella": "stay dry in the rain", "oar": "row a boat",
        "pump": "inflate a tyre", "wheelbarrow": "move a load of soil",
        "snorkel": "breathe face down in the sea",
    },
)  # fmt: skip


class Property(NamedTuple):
    affirmed: str
    denied: str
    having: tuple[str, ...]
    lacking: tuple[str, ...]


PROPERTIES = (
    Property(
        "would float in water", "would not float in water",
        (
            "cork", "pine plank", "ice cube", "wax candle", "table-tennis ball", "inflated beach ball",
            "dry twig",
        ),
        ("coin", "house brick", "glass marble", "steel spoon", "granite pebble", "gold ring", "horseshoe"),
    ),
    Property(
        "would stick to a magnet", "would not stick to a magnet",
        ("iron nail", "steel paper clip", "cast-iron pan", "iron horseshoe", "steel food can", "iron bolt"),
        ("copper pipe", "rubber band", "glass marble", "wooden spoon", "aluminium tray", "wool sock", "cork"),
    ),
    Property(
        "would conduct electricity well", "would not conduct electricity well",
        (
            "copper pipe", "silver spoon", "gold ring", "iron nail", "brass key", "aluminium tray",
            "steel fork",
        ),
        (
            "rubber glove", "glass marble", "plastic comb", "dry cork", "china plate", "wax candle",
            "silk scarf",
        ),
    ),
    Property(
        "would burn in a campfire", "would not burn in a campfire",
        ("newspaper", "dry twig", "cardboard box", "cotton shirt", "straw hat", "wooden spoon", "paper bag"),
        (
            "house brick", "iron nail", "granite pebble", "china plate", "glass marble", "steel fork",
            "gold ring",
        ),
    ),
    Property(
        "would soak up spilled water", "would not soak up spilled water",
        ("sponge", "bath towel", "paper napkin", "cotton sock", "tissue", "slice of bread", "dishcloth"),
        ("plastic bag", "sheet of foil", "rubber glove", "coin", "china plate", "glass marble", "steel fork"),
    ),
    Property(
        "could shatter if dropped on concrete", "would not shatter if dropped on concrete",
        ("wine glass", "china plate", "mirror", "clay flowerpot", "porcelain vase", "icicle", "glass jar"),
        ("pillow", "tennis ball", "wool sock", "leather belt", "newspaper", "rubber boot", "steel spoon"),
    ),
    Property(
        "would spoil within a month in a warm room", "would not spoil within a month in a warm room",
        (
            "raw fish", "ripe peach", "glass of milk", "ham sandwich", "raw sausage", "strawberry",
            "cream cake",
        ),
        (
            "bag of salt", "jar of honey", "sealed tin of beans", "sugar cube", "bag of dry rice",
            "dry tea bag",
        ),
    ),
    Property(
        "needs electricity to work", "does not need electricity to work",
        ("laptop", "television", "microwave oven", "hairdryer", "smartphone", "laser printer", "dishwasher"),
        ("sundial", "harmonica", "wheelbarrow", "corkscrew", "hourglass", "magnifying glass", "abacus"),
    ),
    Property(
        "can be folded without breaking", "cannot be folded without breaking",
        ("bath towel", "newspaper", "silk scarf", "bed sheet", "paper napkin", "sheet of foil", "blanket"),
        (
            "china plate", "roof tile", "pane of glass", "stick of chalk", "house brick", "dry cracker",
            "icicle",
        ),
    ),
)  # fmt: skip

# Lightest first. Anything in a class weighs several times as much as anything in the class before.
WEIGHT_CLASSES = (
    ("paper clip", "postage stamp", "grain of rice", "feather", "drawing pin", "matchstick", "shirt button"),
    ("teaspoon", "golf ball", "hen's egg", "toothbrush", "tennis ball", "light bulb"),
    ("loaf of bread", "hammer", "pineapple", "basketball", "frying pan", "dinner plate", "laptop"),
    ("bicycle", "car tyre", "microwave oven", "full suitcase", "car battery", "office chair"),
    ("upright piano", "motorbike", "adult pig", "pony", "full bathtub", "adult lion"),
    ("bus", "fire engine", "adult elephant", "bulldozer", "tram", "cement lorry"),
)  # fmt: skip

# Each routine's steps are in their only natural order.
ROUTINES = {
    "baking a cake": (
        "crack the eggs", "mix the batter", "pour the batter into the tin", "bake it", "add the icing",
    ),
    "sending a letter": (
        "find some paper", "write the message", "put it in the envelope", "seal the envelope", "post it",
    ),
    "washing shirts": (
        "load the machine", "run the cycle", "hang them out", "take them off the line", "put them away",
    ),
    "growing carrots": (
        "get the seeds", "sow them", "water the seedlings", "pull up the crop", "wash the harvest",
    ),
    "taking a flight": (
        "book a seat", "go through security", "board the plane", "take off", "land",
    ),
    "eating at a restaurant": (
        "walk in", "order a meal", "wait for the food", "eat the main course", "walk out",
    ),
    "changing a flat tyre": (
        "notice the puncture", "jack up the car", "take off the wheel", "fit the spare", "drive away",
    ),
    "making pasta": (
        "fill a pan with water", "bring it to the boil", "add the spaghetti", "drain it", "serve it",
    ),
    "using a library": (
        "go inside", "find a book on the shelf", "check it out", "read it at home", "return it",
    ),
    "giving a present": (
        "choose a gift", "pay for it", "wrap it at home", "hand it over", "watch it being opened",
    ),
    "making toast": (
        "get out the loaf", "cut a slice", "put it in the toaster", "wait for it to pop up", "butter it",
    ),
    "catching a fish for dinner": (
        "bait the hook", "cast the line", "feel a bite", "reel it in", "cook the catch",
    ),
    "taking a bath": (
        "put the plug in", "let the tub fill", "soak in the water", "climb out", "get dressed",
    ),
    "finding a job": (
        "see the advert", "send an application", "attend the interview", "accept the offer", "start work",
    ),
    "shopping online": (
        "open the website", "add an item to the basket", "place the order", "receive the parcel", "unpack it",
    ),
    "camping for a night": (
        "travel to the site", "pitch the tent", "sleep inside it", "take it down", "head home",
    ),
    "using a cash machine": (
        "walk up to it", "insert the card", "enter the code", "take the notes", "spend the money",
    ),
    "sitting an exam": (
        "enter the hall", "read the questions", "write the answers", "hand in the paper", "get the result",
    ),
    "making a clay pot": (
        "knead the lump", "shape it", "let it dry", "fire it in the kiln", "use it",
    ),
    "sewing on a button": (
        "find the needle", "thread it", "make the first stitch", "make the last stitch",
        "snip off the spare end",
    ),
    "moving house": (
        "pack the boxes", "load the van", "drive to the new address", "unload the van", "unpack",
    ),
    "making an omelette": (
        "get out the eggs", "crack them", "beat them", "pour them into the pan", "slide it onto a plate",
    ),
}  # fmt: skip


class Animal(NamedTuple):
    kind: str
    legs: int | None = None  # None where people might count differently.
    flies: bool = False
    lives_in_water: bool = False


ANIMALS = {
    **dict.fromkeys(
        ("cow", "horse", "goat", "dog", "cat", "camel", "pig", "zebra", "giraffe", "lion"),
        Animal("mammal", 4),
    ),
    **dict.fromkeys(("dolphin", "whale", "porpoise"), Animal("mammal", 0, lives_in_water=True)),
    **dict.fromkeys(("fruit bat", "vampire bat"), Animal("mammal", flies=True)),
    **dict.fromkeys(("sparrow", "eagle", "owl", "pigeon", "crow", "parrot"), Animal("bird", 2, flies=True)),
    **dict.fromkeys(("ostrich", "emu"), Animal("bird", 2)),
    **dict.fromkeys(("tortoise", "chameleon"), Animal("reptile", 4)),
    **dict.fromkeys(("cobra", "python"), Animal("reptile", 0)),
    **dict.fromkeys(("salmon", "trout", "herring", "carp"), Animal("fish", 0, lives_in_water=True)),
    **dict.fromkeys(("bee", "wasp", "moth", "mosquito", "ladybird"), Animal("invertebrate", 6, flies=True)),
    "flea": Animal("invertebrate", 6),
    **dict.fromkeys(("spider", "tarantula"), Animal("invertebrate", 8)),
    "earthworm": Animal("invertebrate", 0),
    **dict.fromkeys(("octopus", "lobster", "squid"), Animal("invertebrate", lives_in_water=True)),
}  # fmt: skip

# Warmth runs from 0 (well below freezing) through 1 (cool) to 2 (near boiling).
WARMTH_OF_PLACES = {
    "in a freezer": 0, "outdoors in a hard frost": 0, "in a fridge": 1, "in a cool cellar": 1,
    "over simmering water": 2, "in a hot steamer": 2,
}  # fmt: skip
# The least warmth at which each is liquid; 3 is beyond any kitchen.
MELTING_WARMTH = {
    "water": 1, "milk": 1, "apple juice": 1, "black coffee": 1, "lemonade": 1, "tea": 1, "crushed ice": 1,
    "snow": 1, "butter": 2, "lard": 2, "candle wax": 2, "coconut oil": 2, "margarine": 2, "gravel": 3,
    "glass beads": 3, "coins": 3,
}  # fmt: skip

# February is left out because its length depends on the year.
MONTH_LENGTHS = {
    "March": 31, "April": 30, "May": 31, "June": 30, "July": 31, "August": 31, "September": 30, "October": 31,
    "November": 30, "December": 31, "January": 31,
}  # fmt: skip

# Smallest first: anything fits in a container of a later class.
TRINKETS = ("ring", "coin", "key", "marble", "thimble", "badge", "button", "earring")
SMALL_CONTAINERS = ("pouch", "tin", "purse", "jar", "envelope")
LARGE_CONTAINERS = ("shoebox", "basket", "satchel", "bucket", "briefcase")
