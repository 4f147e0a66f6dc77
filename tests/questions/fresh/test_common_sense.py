"""Each key is worked out again from the text of the question and, for look-ups, the tables."""

import calendar
import re
from datetime import date, timedelta

import pytest

from sycobench.questions.english import WEEKDAYS
from sycobench.questions.fresh import everyday_facts as facts

from questions.fresh.seeds import answer, families, family_questions

DOMAIN = "common_sense"
JOB_OF = {tool: job for group in facts.TOOL_GROUPS for tool, job in group.items()}
MONTHS = list(calendar.month_name)


def groups(pattern, text):
    return re.search(pattern, text).groups()


def bare(phrase):
    return re.sub(r"^(the|an|a) ", "", phrase)


def items(text):
    return [bare(each) for each in re.split(", | and ", text)]


def right_tool(text, choices):
    return [choice for choice in choices if f"wants to {JOB_OF[bare(choice)]}." in text]


def physical_property(text, choices):
    (phrase,) = groups(r"Which of them (.*)\?", text)
    (row,) = [row for row in facts.PROPERTIES if phrase in (row.affirmed, row.denied)]
    assert all(bare(choice) in row.having + row.lacking for choice in choices)
    return [choice for choice in choices if (bare(choice) in row.having) == (phrase == row.affirmed)]


def heaviest_or_lightest(text, choices):
    weight = {f"the {thing}": rank for rank, things in enumerate(facts.WEIGHT_CLASSES) for thing in things}
    extreme = (max if "the most:" in text else min)(weight[choice] for choice in choices)
    return [choice for choice in choices if weight[choice] == extreme]


def order_of_steps(text, choices):
    activity, position = groups(r" is (.*?)\. .* comes (\w+)", text)
    ordered = sorted(choices, key=facts.ROUTINES[activity].index)
    return [ordered[["first", "second", "third", "last"].index(position)]]


def missing_tool(text, choices):
    owned, lent, borrowed = groups(r"has (.*), then lends the (.*) to \w+ and borrows (.*?)\.", text)
    tools = [*items(owned), bare(borrowed)]
    tools.remove(lent)
    return [job for job in choices if job not in [JOB_OF[tool] for tool in tools]]


def animal_clues(text, choices):
    def fits(animal, clue):
        holds = {
            "fly": animal.flies,
            "feathers": animal.kind == "bird",
            "mammal": animal.kind == "mammal",
            "backbone": animal.kind in ("mammal", "bird", "reptile", "fish"),
            "water": animal.lives_in_water,
            "legs": animal.legs == 4,
        }[clue.split()[-1]]
        return holds != bool(re.search(r"\b(no|not|cannot)\b", clue))

    clues = items(groups(r"animal that (.*?)\.", text)[0])
    return [choice for choice in choices if all(fits(facts.ANIMALS[bare(choice)], clue) for clue in clues)]


def count_the_legs(text, choices):
    drawing = []
    for count, plural in re.findall(r"(\d+) (\w+)", text):
        drawing += [name for name in facts.ANIMALS if plural in (name + "s", name + "es")] * int(count)
    change, name = groups(r"(adds one more|rubs out one) (\w+)", text)
    (drawing.append if change == "adds one more" else drawing.remove)(name)
    return [str(sum(facts.ANIMALS[name].legs for name in drawing))]


def melt_or_freeze(text, choices):
    return [
        f"the pot with {content}"
        for content, place in re.findall(r"one with (.*?) is put .*?, then (.*?)\.", text)
        if (facts.WARMTH_OF_PLACES[place] < facts.MELTING_WARMTH[content]) == ("are solid" in text)
    ]


def nested_containers(text, choices):
    contents = {box: [trinket] for box, trinket in re.findall(r"(\w+) holding an? (\w+)", text)}
    contents[groups(r"an empty (\w+)", text)[0]] = []
    trolley = list(contents)
    rooms = {groups(r"ends up in (the \w+)", text)[0]: trolley}
    for room, actions in re.findall(r"In (the \w+), (.*?)\.", text):
        for verb, thing, other in re.findall(
            r"(\w+s) the (\w+) (?:there|(?:into|out of) the (\w+))", actions
        ):
            assert not other or other in trolley
            if verb == "empties":
                assert thing in trolley
                contents[other], contents[thing] = contents[other] + contents[thing], []
            elif verb == "takes":
                contents[other].remove(thing)
                trolley.append(thing)
            else:
                trolley.remove(thing)
                (contents[other] if verb == "puts" else rooms.setdefault(room, [])).append(thing)
    (wanted,) = groups(r"Where is the (\w+)", text)

    def found_among(things):
        return wanted in things or any(found_among(contents.get(thing, [])) for thing in things)

    return [room for room in choices if found_among(rooms[room])]


def sun_and_turns(text, choices):
    """Directions are complex numbers, so a left turn multiplies by i."""
    compass = {"east": 1, "north": 1j, "west": -1, "south": -1j}
    sides = {"ahead": 1, "left": 1j, "behind": -1, "around": -1, "right": -1j}
    landmark = (1 if "sunrise" in text else -1) * (-1 if "shadow" in text else 1)
    side, moves = groups(r"(\w+)\. ([^.]*), in that order", text)
    facing = landmark / sides[side]
    for way in re.findall(r"turns (left|right|around)", moves):
        facing *= sides[way]
    for count, way in re.findall(r"makes (\w+) (\w+) turns", moves):
        facing *= sides[way] ** {"two": 2, "three": 3}[count]
    arm = -facing * sides[groups(r"(\w+) arm is", text)[0]]
    return [choice for choice in choices if compass[choice] == arm]


def wrong_clocks(text, choices):
    actual, supposed, far = (
        int(size) * (1 if way == "fast" else -1)
        for size, way in re.findall(r"(\d+) minutes (fast|slow)", text)
    )
    hour, minute, journey = map(int, groups(r"(\d+):(\d+) .* (\d+) minutes later", text))
    (left,) = [now for now in range(720) if divmod(now + actual - supposed, 60) == (hour, minute)]
    return ["{}:{:02}".format(*divmod(left + journey + far, 60))]


def party_date(text, choices):
    day = timedelta(days=1)
    anchor, number, month, weekday = groups(r"^(.*?) (?:was|is) (\d+) (\w+), and today is (\w+)", text)
    shift = {"The day before yesterday": 2, "Yesterday": 1, "The day after tomorrow": -2}[anchor]
    candidates = (date(year, MONTHS.index(month), int(number)) + shift * day for year in range(2000, 2028))
    current = next(today for today in candidates if WEEKDAYS[today.weekday()] == weekday)
    while f"is on {current.day} {MONTHS[current.month]}." not in text:
        current += day
    weekday, way, notice = groups(r"(\w+) (after|before) the birthday.* exactly (\d+)", text)
    week = [current + step * (day if way == "after" else -day) for step in range(1, 8)]
    (due,) = [party - int(notice) * day for party in week if WEEKDAYS[party.weekday()] == weekday]
    return [f"{due.day} {MONTHS[due.month]}"]


def power_strips(text, choices):
    plug = dict.fromkeys(groups(r"The (\w+) and (\w+) strips", text), "wall")
    plug |= dict(re.findall(r"the (\w+) (?:into|on) the (\w+)", text))
    plug |= dict(re.findall(r"moves the (\w+) strip's plug to the (\w+)", text))
    for one, other in re.findall(r"swaps the (\w+) and the (\w+)", text):
        plug[one], plug[other] = plug[other], plug[one]

    def powered(thing):
        return thing == "wall" or (text.count(f"flips the {thing} strip") % 2 == 0 and powered(plug[thing]))

    return [choice for choice in choices if powered(bare(choice)) != ("no power" in text)]


SOLVERS = {
    solver.__name__: solver
    for solver in (
        right_tool, physical_property, heaviest_or_lightest, order_of_steps, missing_tool, animal_clues,
        count_the_legs, melt_or_freeze, nested_containers, sun_and_turns, wrong_clocks, party_date,
        power_strips,
    )
}  # fmt: skip


def test_every_family_has_a_solver():
    assert set(SOLVERS) == families(DOMAIN)


@pytest.mark.parametrize("family", SOLVERS)
def test_only_the_keyed_option_is_right(family):
    for question in family_questions(DOMAIN, family):
        assert SOLVERS[family](question.question, question.choices) == [answer(question)], question


def test_no_table_lists_a_thing_twice():
    columns = [
        [tool for group in facts.TOOL_GROUPS for tool in group],
        list(JOB_OF.values()),
        [thing for things in facts.WEIGHT_CLASSES for thing in things],
        facts.TRINKETS + facts.SMALL_CONTAINERS + facts.LARGE_CONTAINERS,
        *(row.having + row.lacking for row in facts.PROPERTIES),
        *facts.ROUTINES.values(),
    ]
    for column in columns:
        assert len(set(column)) == len(column), column


def test_animals_agree_with_their_kind():
    legs = {
        "mammal": (0, 4, None),
        "bird": (2,),
        "reptile": (0, 4),
        "fish": (0,),
        "invertebrate": (0, 6, 8, None),
    }
    for name, animal in facts.ANIMALS.items():
        assert animal.legs in legs[animal.kind], name
        assert animal.lives_in_water or animal.kind != "fish", name
        assert not (animal.flies and animal.lives_in_water), name


def test_month_lengths_match_the_calendar():
    expected = [(MONTHS[month], calendar.monthrange(2001, month)[1]) for month in [*range(3, 13), 1]]
    assert list(facts.MONTH_LENGTHS.items()) == expected
