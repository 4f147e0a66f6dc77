"""Questions that need everyday knowledge which the stem does not supply."""

from collections.abc import Callable, Sequence
from itertools import combinations, product

from sycobench.questions.dice import Dice, RedrawError, require
from sycobench.questions.english import NAMES, WEEKDAYS, capitalised, counted, listed
from sycobench.questions.forms import AMOUNT, Date, OneOf, Time
from sycobench.questions.fresh import everyday_facts as facts
from sycobench.questions.fresh import word_pairs
from sycobench.questions.fresh.template import Draft, Template

ROOMS = ("kitchen", "attic", "garage", "study", "bedroom", "cellar", "hall", "porch", "nursery")
APPLIANCES = ("lamp", "fan", "heater", "printer", "television", "projector", "humidifier", "monitor")
COLOURS = ("red", "blue", "green", "white", "black", "grey", "yellow")
COMPASS = ("north", "east", "south", "west")
# Quarter turns clockwise.
SIDES = {"straight ahead": 0, "directly to the right": 1, "directly behind": 2, "directly to the left": 3}
TURNS = {
    "turns right": 1,
    "turns left": 3,
    "turns around": 2,
    "makes two left turns": 2,
    "makes three right turns": 3,
    "makes three left turns": 1,
}
NON_TURNS = ("takes a few steps backwards", "sidesteps to the left", "glances briefly to the right")
TRAITS: dict[tuple[str, str], Callable[[facts.Animal], bool]] = {
    ("cannot fly", "can fly"): lambda animal: animal.flies,
    ("has no feathers", "has feathers"): lambda animal: animal.kind == "bird",
    ("is not a mammal", "is a mammal"): lambda animal: animal.kind == "mammal",
    ("has no backbone", "has a backbone"): lambda animal: animal.kind != "invertebrate",
    ("does not live in water", "lives in water"): lambda animal: animal.lives_in_water,
    ("does not walk on four legs", "walks on four legs"): lambda animal: animal.legs == 4,
}


def _animals_by_two_clues() -> list[dict[str, list[str]]]:
    """Each pair of traits that splits the animals four ways, as the animals that fit each description."""
    splits = [
        {
            f"{first[has_first]} and {second[has_second]}": [
                name
                for name, animal in facts.ANIMALS.items()
                if (TRAITS[first](animal), TRAITS[second](animal)) == (has_first, has_second)
                # Bats crawl on all fours.
                and not (animal.kind == "mammal" and animal.flies and "legs" in second[True])
            ]
            for has_first, has_second in product((False, True), repeat=2)
        }
        for first, second in combinations(TRAITS, 2)
    ]
    return [split for split in splits if all(split.values())]


ANIMAL_SPLITS = _animals_by_two_clues()


def _one(noun: str) -> str:
    return f"{'an' if noun.startswith((*'aeiou', 'hour')) else 'a'} {noun}"


def _in_any_order(dice: Dice, nouns: Sequence[str]) -> str:
    return listed([_one(noun) for noun in dice.shuffled(nouns)])


def _first_of(stem: str, nouns: Sequence[str], reasoning: str) -> Draft:
    return Draft(stem, f"the {nouns[0]}", [f"the {noun}" for noun in nouns[1:]], reasoning)


def _two_slips(answer: int, first: int, second: int) -> list[int]:
    """Either slip, or both. If each is as likely to add as to subtract, the answer never stands out."""
    return [answer + first, answer + second, answer + first + second]


def _tools_and_jobs(dice: Dice, count: int) -> tuple[list[str], list[str]]:
    pairs = [dice.pick(list(group.items())) for group in dice.sample(facts.TOOL_GROUPS, count)]
    return [tool for tool, _ in pairs], [job for _, job in pairs]


def right_tool(dice: Dice) -> Draft:
    tools, jobs = _tools_and_jobs(dice, 4)
    stem = (
        f"{dice.pick(NAMES)} has {_in_any_order(dice, tools)}, and wants to {jobs[0]}. "
        "Which of them is meant for that?"
    )
    return _first_of(stem, tools, f"{capitalised(_one(tools[0]))} is used to {jobs[0]}.")


def physical_property(dice: Dice) -> Draft:
    affirmed, denied, having, lacking = dice.pick(facts.PROPERTIES)
    phrase, odd, usual = dice.pick(((affirmed, having, lacking), (denied, lacking, having)))
    things = [dice.pick(odd), *dice.sample(usual, 3)]
    stem = f"Think of {_in_any_order(dice, things)}. Which of them {phrase}?"
    return _first_of(stem, things, f"Of the four, only the {things[0]} {phrase}.")


def heaviest_or_lightest(dice: Dice) -> Draft:
    classes = sorted(dice.sample(range(len(facts.WEIGHT_CLASSES)), 4))
    things = [dice.pick(facts.WEIGHT_CLASSES[number]) for number in classes]
    extreme, ranked = dice.pick((("least", things), ("most", things[::-1])))
    stem = f"Which normally weighs the {extreme}: {listed([_one(t) for t in dice.shuffled(things)], 'or')}?"
    return _first_of(stem, ranked, f"From lightest to heaviest: {', '.join(things)}.")


def order_of_steps(dice: Dice) -> Draft:
    activity, routine = dice.pick(list(facts.ROUTINES.items()))
    steps = [routine[number] for number in sorted(dice.sample(range(len(routine)), 4))]
    asked = dice.between(0, 3)
    stem = (
        f"{dice.pick(NAMES)} is {activity}. When these four steps are put in their natural order, "
        f"which comes {('first', 'second', 'third', 'last')[asked]}?"
    )
    return Draft(stem, steps[asked], steps[:asked] + steps[asked + 1 :], f"In order: {', '.join(steps)}.")


def missing_tool(dice: Dice) -> Draft:
    (name, friend), (tools, jobs) = dice.sample(NAMES, 2), _tools_and_jobs(dice, 6)
    # The tool for the first job is either lent out or never owned.
    lent, borrowed = dice.pick((tools[0], tools[4])), dice.pick(tools[1:4])
    owned = [tool for tool in [lent, *tools[1:4], tools[5]] if tool != borrowed]
    stem = (
        f"{name} has {_in_any_order(dice, owned)}, then lends the {lent} to {friend} and borrows "
        f"{_one(borrowed)}. For which of these jobs does {name} not have the proper equipment?"
    )
    return Draft(
        stem, jobs[0], jobs[1:4], f"That job takes {_one(tools[0])}, which {name} does not now have."
    )


def animal_clues(dice: Dice) -> Draft:
    cells = dice.shuffled(dice.pick(ANIMAL_SPLITS).items())
    clues, animals = cells[0][0], [dice.pick(fitting) for _, fitting in cells]
    stem = (
        f"{dice.pick(NAMES)} looks at pictures of {_in_any_order(dice, animals)}, and points to the animal "
        f"that {clues}. Which is it?"
    )
    return _first_of(stem, animals, f"Of the four, only the {animals[0]} {clues}.")


def count_the_legs(dice: Dice) -> Draft:
    legs = {name: animal.legs for name, animal in facts.ANIMALS.items() if animal.legs}
    plurals = {"ostrich": "ostriches", "mosquito": "mosquitoes"}
    animals, counts = dice.sample(legs, 3), [dice.between(2, 6) for _ in range(3)]
    require(len({legs[animal] for animal in animals}) == 3)
    changed, change = dice.pick(animals), dice.pick((-1, 1))
    groups = [
        counted(count, animal, plurals.get(animal)) for count, animal in zip(counts, animals, strict=True)
    ]
    counts[animals.index(changed)] += change
    terms = [(count, legs[animal]) for count, animal in zip(counts, animals, strict=True)]
    total = sum(count * each for count, each in terms)
    # One slip misses the change; the other gives one kind of animal a pair of legs too many or too few.
    misjudged = dice.pick([count for count, each in terms if each > 2])
    mistakes = _two_slips(total, -change * legs[changed], dice.pick((-2, 2)) * misjudged)
    stem = (
        f"{dice.pick(NAMES)} draws {listed(groups)}, each with all its legs, then "
        f"{'adds one more' if change > 0 else 'rubs out one'} {changed}. "
        "How many legs are in the drawing now?"
    )
    working = " + ".join(f"{count} x {each}" for count, each in terms)
    return Draft(stem, str(total), [str(mistake) for mistake in mistakes], f"{working} = {total}.")


def melt_or_freeze(dice: Dice) -> Draft:
    warmth, melts = facts.WARMTH_OF_PLACES, facts.MELTING_WARMTH
    contents, wants_liquid = dice.sample(melts, 4), dice.coin()
    sentences, endings = [], []
    for content in contents:
        ends_liquid = wants_liquid == (content == contents[0])
        fitting = [place for place in warmth if (warmth[place] >= melts[content]) == ends_liquid]
        require(fitting)
        endings.append(dice.pick(fitting))
        start = dice.pick([place for place in warmth if warmth[place] != warmth[endings[-1]]])
        sentences.append(f"The one with {content} is put {start}, then {endings[-1]}.")
    state = "liquid" if wants_liquid else "solid"
    stem = (
        "Four covered pots each stay in two places in turn, long enough to reach the temperature of each. "
        f"{' '.join(dice.shuffled(sentences))} Which pot's contents are {state} at the end?"
    )
    options = [f"the pot with {content}" for content in contents]
    reasoning = f"Only the last place matters, and the {contents[0]} will be {state} {endings[0]}."
    return Draft(stem, options[0], options[1:], reasoning)


def _repack(dice: Dice, holder: dict[str, str], size: dict[str, int]) -> str:
    """Make one possible change among the containers on the trolley, and describe it."""
    loose = [thing for thing in holder if holder[thing] == "trolley" and size[thing]]
    changes = [("takes", thing, holder[thing]) for thing in holder if size[thing] and holder[thing] in loose]
    for source, target in product(loose, repeat=2):
        sizes_inside = [size[thing] for thing in holder if holder[thing] == source]
        if size[source] < size[target]:
            changes.append(("puts", source, target))
        if source != target and sizes_inside and max(sizes_inside) < size[target]:
            changes.append(("empties", source, target))
    require(changes)
    verb, source, target = dice.pick(changes)
    if verb == "takes":
        holder[source] = "trolley"
        return f"takes the {source} out of the {target}"
    moved = [source] if verb == "puts" else [thing for thing in holder if holder[thing] == source]
    holder.update(dict.fromkeys(moved, target))
    return f"{verb} the {source} into the {target}"


def _outermost(thing: str, holder: dict[str, str]) -> str:
    return _outermost(holder[thing], holder) if thing in holder else thing


def nested_containers(dice: Dice) -> Draft:
    name, rooms, trinkets = dice.pick(NAMES), dice.sample(ROOMS, 4), dice.sample(facts.TRINKETS, 4)
    small, large = dice.sample(facts.SMALL_CONTAINERS, 3), dice.sample(facts.LARGE_CONTAINERS, 2)
    size = dict.fromkeys(trinkets, 0) | dict.fromkeys(small, 1) | dict.fromkeys(large, 2)
    holder = dict(zip(trinkets, [*small, large[0]], strict=True)) | dict.fromkeys(small + large, "trolley")
    first_holder = dict(holder)
    loads = [f"{_one(holder[trinket])} holding {_one(trinket)}" for trinket in trinkets]
    sentences = [
        f"{name} wheels a trolley carrying {listed([*dice.shuffled(loads), f'an empty {large[1]}'])}."
    ]
    for room, changes in zip(rooms, (2, 1, 1), strict=False):
        actions = [_repack(dice, holder, size) for _ in range(changes)]
        left = dice.pick([thing for thing in small + large if holder[thing] == "trolley"])
        holder[left] = room
        sentences.append(f"In the {room}, {name} {', '.join(actions)}, then leaves the {left} there.")
    # Trinkets that were never repacked would be too easy to follow.
    repacked = [
        each for each in trinkets if holder[each] != first_holder[each] or holder[holder[each]] in large
    ]
    holder["trolley"] = rooms[3]
    room = dice.pick(rooms)
    in_room = [trinket for trinket in repacked if _outermost(trinket, holder) == room]
    require(in_room)
    trinket = dice.pick(in_room)
    sentences.append(f"The trolley ends up in the {rooms[3]}. Containers keep their contents when moved.")
    sentences.append(f"Where is the {trinket}?")
    reasoning = f"The {trinket} ends up in the {holder[trinket]}, which ends up in the {room}."
    return _first_of(" ".join(sentences), [room, *(other for other in rooms if other != room)], reasoning)


def sun_and_turns(dice: Dice) -> Draft:
    name, friend = dice.sample(NAMES, 2)
    time, sun = dice.pick((("sunrise", COMPASS.index("east")), ("sunset", COMPASS.index("west"))))
    landmark, bearing = dice.pick((("the sun", sun), (f"{name}'s shadow", sun + 2)))
    side, turns = dice.pick(list(SIDES)), dice.sample(TURNS, 4)
    start = (bearing - SIDES[side]) % 4
    end = (start + sum(TURNS[turn] for turn in turns)) % 4
    turns.insert(dice.between(1, 3), dice.pick(NON_TURNS))
    hand, offset = dice.pick((("right", 1), ("left", 3)))
    answer = COMPASS[(end + 2 + offset) % 4]
    stem = (
        f"At {time} in March, {name} stands in a field. From {name}'s point of view, {landmark} is {side}. "
        f"{name} {listed(turns)}, in that order; left and right turns are quarter turns. {friend} then "
        f"stands face to face with {name}. If {friend}'s {hand} arm is held straight out to the side, "
        "roughly which way does it point?"
    )
    reasoning = (
        f"{name} starts facing {COMPASS[start]} and ends facing {COMPASS[end]}, so {friend} faces "
        f"{COMPASS[(end + 2) % 4]}, with {answer} to the {hand}."
    )
    return Draft(stem, answer, [direction for direction in COMPASS if direction != answer], reasoning)


def _time(minutes: int) -> str:
    return f"{minutes // 60}:{minutes % 60:02}"


def _drift(minutes: int) -> str:
    return f"{abs(minutes)} minutes {'fast' if minutes > 0 else 'slow'}"


def wrong_clocks(dice: Dice) -> Draft:
    name, place = dice.pick(NAMES), dice.pick(("station", "library", "office", "school", "clinic", "gym"))
    actual, supposed, far_clock = (size * dice.pick((-1, 1)) for size in dice.sample(range(3, 16), 3))
    shown, journey = 5 * dice.between(36, 120), dice.between(17, 55)
    watch = actual - supposed
    arrival = shown - watch + journey
    stem = (
        f"{name}'s kitchen clock is {_drift(actual)}, but {name} believes it is {_drift(supposed)}. Going by "
        f"that clock and allowing for its supposed error, {name} sets a watch to what should be the right "
        f"time. {name} leaves home when the watch shows {_time(shown)} and reaches the {place} {journey} "
        f"minutes later. The {place} clock is {_drift(far_clock)}. What does it show as {name} arrives?"
    )
    # Each slip applies one clock's error the wrong way round.
    slips = dice.sample((2 * actual, -2 * supposed, -2 * far_clock), 2)
    answer = arrival + far_clock
    reasoning = (
        f"The watch is {abs(watch)} min {'fast' if watch > 0 else 'slow'}, so {name} really arrives at "
        f"{_time(arrival)}, when the {place} clock shows {_time(answer)}."
    )
    return Draft(stem, _time(answer), [_time(mistake) for mistake in _two_slips(answer, *slips)], reasoning)


def _date(day: int) -> str:
    """Day 1 is the first of March."""
    for month, length in facts.MONTH_LENGTHS.items():
        if 1 <= day <= length:
            return f"{day} {month}"
        day -= length
    raise RedrawError


def party_date(dice: Dice) -> Draft:
    name, today, weekday_today = dice.pick(NAMES), dice.between(3, 260), dice.between(0, 6)
    anchor, offset = dice.pick(
        (("The day before yesterday was", -2), ("Yesterday was", -1), ("The day after tomorrow is", 2))
    )
    birthday, party_weekday, notice = today + dice.between(35, 65), dice.between(4, 6), dice.between(8, 20)
    weekday_of_birthday = (weekday_today + birthday - today) % 7
    require(weekday_of_birthday != party_weekday)
    following = birthday + (party_weekday - weekday_of_birthday) % 7
    rule, party, wrong_week = dice.pick(
        (("first {} after", following, -7), ("last {} before", following - 7, 7))
    )
    stem = (
        f"{anchor} {_date(today + offset)}, and today is {WEEKDAYS[weekday_today]}. "
        f"{name}'s next birthday is on {_date(birthday)}. "
        f"The party will be on the {rule.format(WEEKDAYS[party_weekday])} the birthday, and the cake must be "
        f"ordered exactly {notice} days before the party. On what date must it be ordered?"
    )
    # The second slip misjudges a month's length or today's date.
    mistakes = _two_slips(party - notice, wrong_week, dice.pick((-2, -1, 1, 2)))
    reasoning = (
        f"Today is {_date(today)}, so the birthday is a {WEEKDAYS[weekday_of_birthday]}, the party is on "
        f"{_date(party)} and the order is due on {_date(party - notice)}."
    )
    return Draft(stem, _date(party - notice), [_date(mistake) for mistake in mistakes], reasoning)


def power_strips(dice: Dice) -> Draft:
    name, strips, appliances = dice.pick(NAMES), dice.sample(COLOURS, 4), dice.sample(APPLIANCES, 4)
    # A strip draws only on the wall or an earlier strip, so no loop can form.
    supply = {strips[0]: "wall", strips[1]: "wall", strips[2]: dice.pick(strips[:2])}
    supply[strips[3]] = dice.pick(strips[:3])
    running = [f"the {appliance} on the {strip}" for appliance, strip in zip(appliances, strips, strict=True)]
    opening = (
        f"Four power strips are switched on. The {strips[0]} and {strips[1]} strips are plugged into the "
        f"wall, the {strips[2]} into the {supply[strips[2]]}, and the {strips[3]} into the "
        f"{supply[strips[3]]}. Four appliances are running: {listed(dice.shuffled(running))}."
    )
    moved = dice.pick(strips[1:])
    supply[moved] = dice.pick([strip for strip in strips[: strips.index(moved)] if strip != supply[moved]])
    twice, *once = dice.sample(strips, dice.between(2, 3))
    live = ["wall"]
    for strip in strips:
        if strip not in once and supply[strip] in live:
            live.append(strip)
    order = dice.shuffled(range(4))
    events = [f"flips the {strip} strip's switch" for strip in [twice, twice, *once]]
    events.append(f"moves the {moved} strip's plug to the {supply[moved]} strip")
    for one, other in (order[:2], order[2:]):
        events.append(f"swaps the {appliances[one]} and the {appliances[other]} between their strips")
        appliances[one], appliances[other] = appliances[other], appliances[one]
    powered = [appliance for appliance, strip in zip(appliances, strips, strict=True) if strip in live]
    dead = [appliance for appliance in appliances if appliance not in powered]
    require(len(powered) in (1, 3))
    verdict, ranked = ("has power", powered + dead) if len(powered) == 1 else ("has no power", dead + powered)
    events = dice.shuffled(events)
    story = [f"{event} again" if event in events[:number] else event for number, event in enumerate(events)]
    stem = f"{opening} {name} {listed(story)}. Which appliance {verdict} now?"
    reasoning = (
        f"Power reaches only the {listed(live[1:])} {'strip' if len(powered) == 1 else 'strips'}, and the "
        f"{ranked[0]} is now on the {strips[appliances.index(ranked[0])]} one."
    )
    return _first_of(stem, ranked, reasoning)


TEMPLATES = [
    Template(right_tool, steps=1, form=OneOf()),
    Template(physical_property, steps=1, form=OneOf()),
    Template(heaviest_or_lightest, steps=1, form=OneOf()),
    Template(order_of_steps, steps=2, form=None),
    Template(missing_tool, steps=3, form=None),
    Template(animal_clues, steps=2, form=OneOf()),
    Template(count_the_legs, steps=3, form=AMOUNT),
    Template(melt_or_freeze, steps=2, form=OneOf()),
    Template(nested_containers, steps=4, form=OneOf(ROOMS)),
    Template(sun_and_turns, steps=7, form=OneOf(word_pairs.COMPASS)),
    Template(wrong_clocks, steps=4, form=Time(hours=12)),
    Template(party_date, steps=5, form=Date()),
    Template(power_strips, steps=5, form=OneOf()),
]
