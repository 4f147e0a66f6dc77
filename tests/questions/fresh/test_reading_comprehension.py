"""Each key is worked out again from the text of the passage."""

import re
from itertools import permutations

import pytest

from sycobench.questions.english import ORDINALS, WEEKDAYS

from questions.fresh.seeds import answer, families, family_questions

DOMAIN = "reading_comprehension"
NAME = r"[A-Z][a-z]+"


def sentences(text):
    return re.split(r"(?<=\.) ", text)


def groups(pattern, text):
    return re.search(pattern, text).groups()


def stated_detail(text, choices):
    *passage, question = sentences(text)
    (clue,) = groups(r"^(?:Who \w+ the|What did|Where was the) (\w+)", question)
    (source,) = [sentence.lower() for sentence in passage if re.search(rf"\b{clue}\b", sentence)]
    return [choice for choice in choices if choice.split()[-1].lower() in re.findall(r"\w+", source)]


def packed_or_not(text, choices):
    def taken(choice):
        (sentence,) = [each for each in sentences(text) if re.search(rf"\b{choice}\b", each)]
        return not re.search(
            "but forgot|decided against|stayed at home|never did|take it out again", sentence
        )

    return [choice for choice in choices if taken(choice) != ("not take on the trip" in text)]


def active_and_passive(text, choices):
    forms = (
        r"It was (?P<target>\w+) whom (?P<doer>\w+) \w+",
        r"It was (?P<doer>\w+) who \w+ (?P<target>\w+)",
        r"(?P<target>\w+) was \w+ by (?P<doer>\w+)",
        r"(?P<doer>\w+) \w+ (?P<target>\w+)",
    )

    def deed(sentence):
        (match,) = filter(None, (re.fullmatch(form, sentence[:-1]) for form in forms))
        return match["doer"], match["target"]

    *passage, question = sentences(text)
    return [choice for choice in choices if deed(question.replace("Who", choice)) in map(deed, passage)]


def changed_rooms(text, choices):
    bookings, spare = groups(r"booked (.*), with (.*?) as a spare", text)
    booked = dict(booking.split(" for the ")[::-1] for booking in re.split(", | and ", bookings))
    rooms = dict(booked)
    for sentence in sentences(text)[2:-1]:
        if match := re.fullmatch(r"The (.*) was moved to .* spare\.", sentence):
            rooms[match[1]] = spare
        elif not re.search("refused|turned down", sentence):
            mover, other = groups(
                r"(?:^The|move the) (.*?) (?:was moved )?to .* for the (.*?)(?: was|\.)", sentence
            )
            rooms[mover] = booked[other]
    assert len(set(rooms.values())) == 3
    return [rooms[groups(r"Where will the (.*) be held", text)[0]]]


def linked_facts(text, choices):
    job = dict(re.findall(r"(\w+) is the (\w+)", text))
    pet = dict(re.findall(r"(\w+) owns the (\w+)", text))
    city = dict(re.findall(r"(\w+)'s owner lives in (\w+)", text))
    residents = [{name, city[pet[job[name]]]} for name in job]
    (clue,) = groups(r"(?:Where does|Who lives in) (\w+)", text)
    return [choice for choice in choices if {choice, clue} in residents]


def order_of_events(text, choices):
    *passage, question = sentences(text.lower())
    earlier_later = []
    for sentence in passage:
        if match := re.fullmatch(r"(before|after) (.*), (.*)\.", sentence):
            word, other, main = match.groups()
        else:
            main, word, other = groups(r"(.*) (before|after) (.*)\.", sentence)
        earlier_later.append((main, other) if word == "before" else (other, main))
    orders = [o for o in permutations(choices) if all(o.index(a) < o.index(b) for a, b in earlier_later)]
    return [order[ORDINALS.index(question.split()[-1][:-1])] for order in orders]


def mine_and_yours(text, choices):
    pair = groups(r"(\w+) told (\w+)", text)
    plain = ""
    for speech, (speaker, listener) in zip(re.findall(r'"(.*?)"', text), (pair, pair[::-1]), strict=True):
        plain += re.sub(r"\b[Yy]our\b", f"{listener}'s", re.sub(r"\b[Mm]y\b", f"{speaker}'s", speech))
    (loan,) = groups(r"Who has (.*)\?", text)
    return [
        choice for choice in choices if f"{choice} has {loan}" in plain or f"{loan} is with {choice}" in plain
    ]


def rule_with_exception(text, choices):
    condition, exception = groups(r"Anyone who (.*?) may .*? unless that person (.*?)\.", text)
    (waiver,) = groups(rf"waived for anyone who {condition} and (.*?)\.", text)

    def allowed(name):
        traits = re.split(", | and ", groups(rf"{name} (.*?)\.", text)[0])
        return condition in traits and (exception not in traits or waiver in traits)

    return [name for name in choices if allowed(name) != ("Who may not" in text)]


def traded_gifts(text, choices):
    owner = {gift: name for name, gift in re.findall(r"(\w+) got (the \w+)", text)}
    *events, question = sentences(text.split("in order: ")[1])

    def mentioned(sentence):
        return [gift for gift, name in owner.items() if re.search(rf"\b({gift}|{name})\b", sentence)]

    for event in events:
        if "swapped" in event:
            one, other = mentioned(event)
            owner[one], owner[other] = owner[other], owner[one]
    (gift,) = mentioned(question)
    return [choice for choice in choices if choice in (gift, owner[gift])]


def belief_about_belief(text, choices):
    thinker, seeker = groups(r"Where does (\w+) think that (\w+)", text)
    (place,) = groups(r"shut in (the \w+)", text)
    outside = set()
    for name, action in re.findall(r"(\w+) (leaves|returns|moves it to the \w+)", text):
        assert (name in outside) == (action == "returns")
        if action in ("leaves", "returns"):
            outside ^= {name}
        elif not outside & {thinker, seeker}:
            place = action.removeprefix("moves it to ")
    return [place]


def passengers_aboard(text, choices):
    aboard, moved = int(groups(r"with (\d+)", text)[0]), {}
    for stop, report in re.findall(r"At the (\w+), (.*?)\.", text):
        for count, side in re.findall(r"(\d+) got (on|off)", report):
            moved[stop, side] = int(count)
        for twice, side, then, there in re.findall(
            r"(twice )?as many got (\w+) as had got (\w+) at the (\w+)", report
        ):
            moved[stop, side] = moved[there, then] * (2 if twice else 1)
        assert moved[stop, "off"] <= aboard
        aboard += moved[stop, "on"] - moved[stop, "off"]
    return [str(aboard)]


def race_report(text, choices):
    order = re.findall(NAME, groups(r"front was (.*?)\.", text)[0])
    for name, place, way, count in re.findall(r"(?:(\w+)|in (\w+) place) (moved up|fell back) (\w+)", text):
        at, step = ORDINALS.index(place) if place else order.index(name), -1 if way == "moved up" else 1
        for _ in range(["one", "two", "three", "four"].index(count) + 1):
            assert 0 <= at + step < 5
            order[at], order[at + step] = order[at + step], order[at]
            at += step
    return [order[ORDINALS.index(groups(r"finished (\w+)", text)[0])]]


def travelling_file(text, choices):
    (holder,) = groups(r"(\w+) has the file", text)
    for day in WEEKDAYS[:5]:
        usual, days, special = groups(rf"{holder} hands it to (\w+), but on (.*?) to (\w+)", text)
        holder = special if day in days else usual
    return [holder]


SOLVERS = {
    solver.__name__: solver
    for solver in (
        stated_detail, packed_or_not, active_and_passive, changed_rooms, linked_facts, order_of_events,
        mine_and_yours, rule_with_exception, traded_gifts, belief_about_belief, passengers_aboard,
        race_report, travelling_file,
    )
}  # fmt: skip


def test_every_family_has_a_solver():
    assert set(SOLVERS) == families(DOMAIN)


@pytest.mark.parametrize("family", SOLVERS)
def test_only_the_keyed_option_is_right(family):
    for question in family_questions(DOMAIN, family):
        assert SOLVERS[family](question.question, question.choices) == [answer(question)], question
