"""Each key is derived again from the question's text, by listing every possibility."""

import re
from itertools import combinations, permutations, product

import pytest

from questions.fresh.seeds import answer, families, family_questions, split_list

DOMAIN = "logical_reasoning"
BOTH = (True, False)
SOLVERS = {}


def solver(function):
    """A solver reads a stem and returns a test of whether an option is right."""
    SOLVERS[function.__name__] = function
    return function


def sentences(text):
    return re.split(r"(?<=[.?]) ", text)


def read(text, meanings):
    """The one meaning whose pattern matches, applied to the pattern's groups."""
    (found,) = [mean(*m.groups()) for pattern, mean in meanings.items() if (m := re.fullmatch(pattern, text))]
    return found


def attendance(text):
    return text.split()[0], " not " not in text


def implication(text):
    condition, result = read(
        text.rstrip("."),
        {
            r"If (.+), then (.+)": lambda x, y: (x, y),
            r"(.+) only if (.+)": lambda x, y: (x, y),
            r"(.+)(?<! only) if (.+)": lambda x, y: (y, x),
        },
    )
    (x, x_attends), (y, y_attends) = attendance(condition), attendance(result)
    return lambda world: world[x] != x_attends or world[y] == y_attends


def guest_lists(stem, rules):
    names = sorted(set(re.findall(r"([A-Z]\w+) (?:attends|does not attend)", stem)))
    worlds = [dict(zip(names, values, strict=True)) for values in product(BOTH, repeat=len(names))]
    for rule in rules:
        worlds = list(filter(implication(rule), worlds))
    assert worlds
    return worlds


@solver
def contrapositive(stem):
    worlds = guest_lists(stem, sentences(stem)[1:-1])
    return lambda option: all(map(implication(option), worlds))


@solver
def implication_chain(stem):
    name, attends = attendance(re.search(r"Given that (.+),", stem)[1])
    worlds = [world for world in guest_lists(stem, sentences(stem)[1:-1]) if world[name] == attends]
    assert worlds
    return lambda option: {(option.split()[0], w[option.split()[0]]) for w in worlds} == {attendance(option)}


def subsets(items):
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


def has(thing, quality):
    positive = re.sub(r"^(not |un)", "", quality)
    return (positive in thing) == (positive == quality)


@solver
def negated_claim(stem):
    pattern = r"(Each|Every|Some|At least one) \w+ is (.+) (and|or) (.+)"
    claim = re.search(r'"(.+?)\."', stem)[1]
    _, first, _, second = re.fullmatch(pattern, claim).groups()
    depots = subsets(subsets([first.removeprefix("un"), second.removeprefix("un")]))

    def truths(text):
        quantifier, one, connective, other = re.fullmatch(pattern, text).groups()
        over, join = all if quantifier in ("Each", "Every") else any, all if connective == "and" else any
        return [over(join((has(thing, one), has(thing, other))) for thing in depot) for depot in depots]

    return lambda option: truths(option) == [not truth for truth in truths(claim)]


@solver
def counterexample(stem):
    def is_right(option):
        thing = re.findall(r"is (?!not)(\w+)", option)
        return not read(
            re.search(r'"(.+)\."', stem)[1],
            {
                r"Every \w+ that is (.+) is (.+)": lambda x, y: not has(thing, x) or has(thing, y),
                r"No \w+ that is (.+) is (.+)": lambda x, y: not (has(thing, x) and has(thing, y)),
                r"Only \w+ that are (.+) are (.+)": lambda x, y: has(thing, x) or not has(thing, y),
            },
        )

    return is_right


@solver
def syllogism(stem):
    def meaning(text):
        return read(
            text.rstrip("."),
            {
                r"Every (\w+) is a (\w+)": lambda x, y: lambda club: all(y in p for p in club if x in p),
                r"No (\w+) is a (\w+)": lambda x, y: lambda club: all(y not in p for p in club if x in p),
                r"At least one (\w+) is (not )?a (\w+)": lambda x, negated, y: (
                    lambda club: any((y in p) != bool(negated) for p in club if x in p)
                ),
            },
        )

    premises = sentences(stem)[1:3]
    groups = sorted({word for text in premises for word in re.search(r"(\w+) is .*a (\w+)", text).groups()})
    first, second = map(meaning, premises)
    clubs = [club for club in subsets(subsets(groups)) if first(club) and second(club)]
    assert clubs
    return lambda option: all(map(meaning(option), clubs))


@solver
def card_selection(stem):
    faces = split_list(re.search(r"They show (.+?)\.", stem)[1])
    condition, result = re.search(r"If a card's (.+), then its (.+?)\.", stem).groups()

    def holds(text, number, colour):
        return has([colour, "odd" if int(number) % 2 else "even"], text.split(" is ")[1])

    cards = product(filter(str.isdigit, faces), filter(str.isalpha, faces))
    risky = {face for card in cards if holds(condition, *card) and not holds(result, *card) for face in card}
    return lambda option: set(split_list(option.split("showing ")[1])) == risky


@solver
def ranking(stem):
    facts = re.findall(r"(\w+) is (\w+) than (\w+)", stem)
    above = [(x, y) if word in ("taller", "older", "faster", "heavier") else (y, x) for x, word, y in facts]
    orders = permutations({name for pair in above for name in pair})
    (order,) = [each for each in orders if all(each.index(x) < each.index(y) for x, y in above)]
    place, extreme = re.search(r"Who is the (?:(\w+) )?(\w+) of", stem).groups()
    if extreme not in ("tallest", "oldest", "fastest", "heaviest"):
        order = order[::-1]
    return lambda option: option == order[(None, "second", "third").index(place)]


@solver
def labelled_boxes(stem):
    labels = [label.split() for label in re.findall(r'"The coin is (.+?)\."', stem)]
    count = int(re.search(r"Exactly (\d)", stem)[1])
    return lambda option: (
        count == sum((option.split()[2] in label) != ("not" in label or "nor" in label) for label in labels)
    )


@solver
def matching(stem):
    opening, *clues, question = sentences(stem)
    people, items = split_list(opening.split(" each ")[0]), re.findall(r"the (\w+)", opening)
    worlds = [dict(zip(people, order, strict=True)) for order in permutations(items)]
    for clue in clues:
        named, positive = re.findall(r"the (\w+)", clue), " either " in clue
        worlds = [world for world in worlds if (world[clue.split()[0]] in named) == positive]
    return lambda option: any(question == f"Who has the {world[option]}?" for world in worlds)


@solver
def knights_and_liars(stem):
    def meaning(text):
        named = [name for name in said if name in text.split()]
        if "kind" in text:
            return lambda knights: ((named[0] in knights) == (named[1] in knights)) == ("same" in text)
        over = any if text.startswith("At least") else all
        return lambda knights: over((name in knights) == ("knight" in text) for name in named)

    said = dict(re.findall(r'(\w+): "(.+?)\."', stem))
    claims = {speaker: meaning(text) for speaker, text in said.items()}
    (knights,) = [
        each for each in subsets(said) if all(claim(each) == (name in each) for name, claim in claims.items())
    ]
    return lambda option: all(
        (part.split()[0] in knights) == part.endswith("knight") for part in split_list(option)
    )


@solver
def seating(stem):
    opening, *clues, question = sentences(stem)
    orders = list(permutations(split_list(opening.split(" sit ")[0])))
    for clue in clues:
        one, other, offsets = read(
            clue.rstrip("."),
            {
                r"(\w+) is somewhere to the left of (\w+)": lambda x, y: (x, y, range(1, 6)),
                r"(\w+) is somewhere to the right of (\w+)": lambda x, y: (y, x, range(1, 6)),
                r"(\w+) is immediately to the left of (\w+)": lambda x, y: (x, y, [1]),
                r"(\w+) is immediately to the right of (\w+)": lambda x, y: (y, x, [1]),
                r"(\w+) is next to (\w+)": lambda x, y: (x, y, [1, -1]),
                r"Exactly one person sits between (\w+) and (\w+)": lambda x, y: (x, y, [2, -2]),
                r"Exactly two people sit between (\w+) and (\w+)": lambda x, y: (x, y, [3, -3]),
            },
        )
        orders = [order for order in orders if order.index(other) - order.index(one) in offsets]
    (order,) = orders
    return lambda option: question == f"Who is in seat {order.index(option) + 1}?"


@solver
def team_count(stem):
    opening, *rules, _ = sentences(stem)
    size, people = re.search(r"exactly (\d) is chosen from (.+)\.", opening).groups()
    teams = list(combinations(split_list(people), int(size)))
    for rule in rules:
        one, other, banned = read(
            rule.rstrip("."),
            {
                r"If (\w+) is chosen, so is (\w+)": lambda x, y: (x, y, [(1, 0)]),
                r"(\w+) is chosen only if (\w+) is": lambda x, y: (x, y, [(1, 0)]),
                r"(\w+) and (\w+) are not both chosen": lambda x, y: (x, y, [(1, 1)]),
                r"At least one of (\w+) and (\w+) is chosen": lambda x, y: (x, y, [(0, 0)]),
                r"Exactly one of (\w+) and (\w+) is chosen": lambda x, y: (x, y, [(0, 0), (1, 1)]),
            },
        )
        teams = [team for team in teams if (one in team, other in team) not in banned]
    return lambda option: int(option) == len(teams)


@solver
def knowing_from_ignorance(stem):
    tiles = [tile.split() for tile in re.search(r"tiles: (.+?)\.", stem)[1].split(", ")]
    told = re.search(r"(\w+) is told only that tile's colour and (\w+) only its shape", stem).groups()
    dialogue = re.findall(r'(\w+): "(.+?)"', stem)

    def explains(tile, turns):
        """Whether the first `turns` remarks would have been made, were this the tile."""
        if not turns:
            return True
        speaker, remark = dialogue[turns - 1]
        side = told.index(speaker)
        candidates = [other for other in tiles if other[side] == tile[side] and explains(other, turns - 1)]
        return tile in candidates and (len(candidates) > 1) == ("don't" in remark)

    (hidden,) = [tile for tile in tiles if explains(tile, len(dialogue))]
    return lambda option: option.split()[1:] == hidden


def test_every_family_has_a_solver():
    assert set(SOLVERS) == families(DOMAIN)


@pytest.mark.parametrize("template", SOLVERS)
def test_exactly_the_keyed_option_is_right(template):
    for question in family_questions(DOMAIN, template):
        is_right = SOLVERS[template](question.question)
        assert list(filter(is_right, question.choices)) == [answer(question)], question
