"""Short passages whose answer follows from the text alone.

Most templates write the passage first and only then choose what to ask, with each option equally likely to
be the answer. So nothing about how often or how late a passage names an option gives the key away.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise, product

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES, ORDINALS, WEEKDAYS, capitalised, listed
from sycobench.questions.forms import AMOUNT, OneOf
from sycobench.questions.fresh.template import Draft, Template

# Each noun below is singular and takes "a".
BELONGINGS = (
    "scarf", "camera", "torch", "notebook", "compass", "blanket", "wallet", "helmet", "map", "kite", "flask",
    "towel", "whistle", "jacket", "novel", "magnet", "bracelet", "radio", "puzzle", "mirror", "candle", "mug",
)  # fmt: skip
BORROWED = ("ladder", "drill", "tent", "bicycle", "kettle", "guitar", "suitcase", "hammock", "projector")
PLACES = (
    "market", "harbour", "museum", "station", "zoo", "stadium", "castle", "airport", "theatre", "aquarium",
    "college", "hospital",
)  # fmt: skip
ROOMS = ("library", "gym", "studio", "canteen", "annexe", "main hall", "gallery", "lounge", "pavilion")
MEETINGS = (
    "chess club", "yoga class", "book sale", "choir practice", "quiz", "poetry reading", "film night",
    "first-aid course", "dance lesson", "debate", "craft fair",
)  # fmt: skip
JOBS = ("baker", "nurse", "pilot", "tailor", "dentist", "plumber", "florist", "judge", "chemist", "farmer")
PETS = ("parrot", "rabbit", "tortoise", "hamster", "goldfish", "kitten", "pony", "ferret", "lizard", "puppy")
CITIES = ("Lisbon", "Nairobi", "Osaka", "Lima", "Oslo", "Toronto", "Mumbai", "Cairo", "Perth", "Krakow")
CONTACTS = ("neighbour", "cousin", "landlord", "dentist", "nephew", "coach", "niece", "boss", "tutor")
HIDING_PLACES = ("drawer", "chest", "cupboard", "suitcase", "locker", "wardrobe", "trunk", "safe", "cabinet")
DEEDS = ("phoned", "hired", "interviewed", "photographed", "trained", "nominated", "visited", "thanked")
HAPPENINGS = (
    "the doorbell rang", "the lights went out", "the dog barked", "the rain began", "the taxi arrived",
    "the baby woke up", "the phone buzzed", "the gate slammed", "the music stopped", "the vase fell",
    "the alarm sounded", "the cat came home", "the fog lifted", "the train went past", "the guests left",
)  # fmt: skip
PACKED = (
    "{name} did not forget to pack the {thing}.",
    "{name} nearly left the {thing} behind, but took it after all.",
    "There was just enough room for the {thing}, so in it went.",
    "Although told not to bring the {thing}, {name} did so anyway.",
    "{name} refused to leave without the {thing} and tucked it into a side pocket.",
)
NOT_PACKED = (
    "{name} meant to pack the {thing}, but forgot.",
    "{name} nearly took the {thing}, but decided against it.",
    "There was no room for the {thing}, so it stayed at home.",
    "Although told to bring the {thing}, {name} never did.",
    "{name} packed the {thing}, only to take it out again and leave it on the bed.",
)
# What is permitted; then the condition, the exception and the waiver, each as (untrue, true).
PERMISSIONS = (
    (
        "borrow a laptop",
        ("is not a member", "is a member"),
        ("owes no fine", "owes a fine"),
        ("is not a teacher", "is a teacher"),
    ),
    (
        "enter the hall",
        ("has no ticket", "has a ticket"),
        ("is on time", "is late"),
        ("is not a reporter", "is a reporter"),
    ),
    (
        "park in the yard",
        ("is not a resident", "is a resident"),
        ("does not drive a van", "drives a van"),
        ("has no trade permit", "has a trade permit"),
    ),
    (
        "take out a boat",
        ("cannot swim", "can swim"),
        ("is not a beginner", "is a beginner"),
        ("has no guide", "has a guide"),
    ),
    (
        "claim a refund",
        ("has no receipt", "has a receipt"),
        ("paid full price", "paid a sale price"),
        ("has no warranty", "has a warranty"),
    ),
    (
        "use the workshop",
        ("is not a student", "is a student"),
        ("attended the safety talk", "missed the safety talk"),
        ("has no supervisor", "has a supervisor"),
    ),
)


def _choice(sentences: Sequence[str], answer: str, options: Sequence[str], reasoning: str) -> Draft:
    return Draft(" ".join(sentences), answer, [each for each in options if each != answer], reasoning)


def _the(nouns: Sequence[str]) -> list[str]:
    return [f"the {noun}" for noun in nouns]


def stated_detail(dice: Dice) -> Draft:
    names, things, places = dice.sample(NAMES, 4), dice.sample(BELONGINGS, 4), dice.sample(PLACES, 4)
    verb, did = dice.pick((("buy", "bought"), ("find", "found"), ("lose", "lost"), ("borrow", "borrowed")))
    sentences = [
        f"{name} {did} a {thing} at the {place}."
        if dice.coin()
        else f"At the {place}, {name} {did} a {thing}."
        for name, thing, place in zip(names, things, places, strict=True)
    ]
    asked = dice.between(0, 3)
    question, options = dice.pick(
        (
            (f"Who {did} the {things[asked]}?", names),
            (f"What did {names[asked]} {verb}?", _the(things)),
            (f"Where was the {things[asked]} {did}?", [f"at the {place}" for place in places]),
        )
    )
    return _choice([*sentences, question], options[asked], options, f"The passage says: {sentences[asked]}")


def packed_or_not(dice: Dice) -> Draft:
    name, things = dice.pick(NAMES), dice.sample(BELONGINGS, 4)
    odd, usual, question = dice.pick(
        (
            (PACKED, NOT_PACKED, f"Which of these did {name} take on the trip?"),
            (NOT_PACKED, PACKED, f"Which of these did {name} not take on the trip?"),
        )
    )
    forms = [dice.pick(odd), *dice.sample(usual, 3)]
    sentences = [form.format(name=name, thing=thing) for form, thing in zip(forms, things, strict=True)]
    return _choice(
        [f"{name} packed a bag for a trip to {dice.pick(CITIES)}.", *dice.shuffled(sentences), question],
        f"the {things[0]}",
        _the(things),
        f"The passage says: {sentences[0]}",
    )


def active_and_passive(dice: Dice) -> Draft:
    names, did = dice.sample(NAMES, 5), dice.pick(DEEDS)
    sentences = [
        dice.pick(
            (
                f"{doer} {did} {target}.",
                f"{target} was {did} by {doer}.",
                f"It was {target} whom {doer} {did}.",
                f"It was {doer} who {did} {target}.",
            )
        )
        for doer, target in pairwise([*names, names[0]])
    ]
    question, answer, source = dice.pick(
        (
            (f"Who was {did} by {names[0]}?", names[1], sentences[0]),
            (f"Who {did} {names[0]}?", names[-1], sentences[-1]),
        )
    )
    return _choice([*dice.shuffled(sentences), question], answer, names[1:], f"The passage says: {source}")


def changed_rooms(dice: Dice) -> Draft:
    first, second, third = meetings = dice.sample(MEETINGS, 3)
    rooms = _the(dice.sample(ROOMS, 4))
    bookings = [f"{room} for the {meeting}" for room, meeting in zip(rooms, meetings, strict=False)]
    asked, granted, answer, why = dice.pick(
        (
            (first, dice.coin(), rooms[1], f"took the room first booked for the {second}"),
            (second, dice.coin(), rooms[3], "took the spare room"),
            (third, True, rooms[0], f"was allowed the room first booked for the {first}"),
            (third, False, rooms[2], "was refused a move"),
        )
    )
    verdict = dice.pick(("granted", "approved") if granted else ("refused", "turned down"))
    changes = [
        f"The {first} was moved to the room first booked for the {second}.",
        f"The {second} was moved to the room first set aside as a spare.",
        f"A request to move the {third} to the room first booked for the {first} was {verdict}.",
    ]
    sentences = [
        f"A school booked {listed(dice.shuffled(bookings))}, with {rooms[3]} as a spare.",
        "Then plans changed.",
        *dice.shuffled(changes),
        f"Where will the {asked} be held?",
    ]
    return _choice(sentences, answer, rooms, f"The {asked} {why}, so it is in {answer}.")


def linked_facts(dice: Dice) -> Draft:
    names, jobs, pets, cities = (dice.sample(table, 4) for table in (NAMES, JOBS, PETS, CITIES))
    sentences = ["Four friends each have one job and one pet."]
    sentences += dice.shuffled(f"{name} is the {job}." for name, job in zip(names, jobs, strict=True))
    sentences += dice.shuffled(f"The {job} owns the {pet}." for job, pet in zip(jobs, pets, strict=True))
    sentences += dice.shuffled(
        f"The {pet}'s owner lives in {city}." for pet, city in zip(pets, cities, strict=True)
    )
    question, options = dice.pick(
        ((f"Where does {names[0]} live?", cities), (f"Who lives in {cities[0]}?", names))
    )
    reasoning = f"{names[0]} is the {jobs[0]}, who owns the {pets[0]}, whose owner lives in {cities[0]}."
    return _choice([*sentences, question], options[0], options, reasoning)


def order_of_events(dice: Dice) -> Draft:
    events = dice.sample(HAPPENINGS, 4)
    forms = ("{0} before {1}.", "{1} after {0}.", "Before {1}, {0}.", "After {0}, {1}.")
    sentences = dice.shuffled(capitalised(dice.pick(forms).format(*pair)) for pair in pairwise(events))
    asked = dice.between(0, 3)
    question = f"Which of the four events happened {ORDINALS[asked]}?"
    return _choice([*sentences, question], events[asked], events, f"In order: {', '.join(events)}.")


def mine_and_yours(dice: Dice) -> Draft:
    pair = dice.sample(NAMES, 2)
    holders = dice.shuffled(product(pair, dice.sample(CONTACTS, 2)))
    loans = dice.shuffled(product(pair, dice.sample(BORROWED, 2)))

    def said(speaker: str, index: int) -> str:
        holder, loan = (
            f"{'my' if person == speaker else 'your'} {noun}"
            for person, noun in (holders[index], loans[index])
        )
        return f"{holder} has {loan}" if dice.coin() else f"{loan} is with {holder}"

    asked = dice.between(0, 3)
    owner, thing = loans[asked]
    sentences = [
        f'{pair[0]} told {pair[1]}, "{capitalised(said(pair[0], 0))}, and {said(pair[0], 1)}."',
        f'{pair[1]} replied, "Yes, and {said(pair[1], 2)}, while {said(pair[1], 3)}."',
        f"Who has {owner}'s {thing}?",
    ]
    options = [f"{person}'s {contact}" for person, contact in holders]
    speaker, listener = pair if asked < 2 else pair[::-1]
    reasoning = f'{speaker} speaks of that {thing}, so "my" means {speaker} and "your" means {listener}.'
    return _choice(sentences, options[asked], options, reasoning)


def _permitted(meets: bool, barred: bool, waived: bool) -> bool:
    return meets and (waived or not barred)


def rule_with_exception(dice: Dice) -> Draft:
    action, condition, exception, waiver = dice.pick(PERMISSIONS)
    cases = list(product((False, True), repeat=3))
    allowed = [case for case in cases if _permitted(*case)]
    refused = [case for case in cases if case not in allowed]
    odd, usual, may = dice.pick(((allowed, refused, "may"), (refused, allowed, "may not")))
    names = dice.sample(NAMES, 4)
    people = [
        f"{name} {listed([condition[meets], exception[barred], waiver[waived]])}."
        for name, (meets, barred, waived) in zip(names, [dice.pick(odd), *dice.sample(usual, 3)], strict=True)
    ]
    sentences = [
        f"Anyone who {condition[True]} may {action}, unless that person {exception[True]}.",
        f"This exception is waived for anyone who {condition[True]} and {waiver[True]}.",
        "Nobody else is permitted.",
        *dice.shuffled(people),
        f"Who {may} {action}?",
    ]
    return _choice(sentences, names[0], names, f"{people[0]} So {names[0]} {may}, unlike the other three.")


def traded_gifts(dice: Dice) -> Draft:
    names, held = dice.sample(NAMES, 4), _the(dice.sample(BELONGINGS, 4))
    opening = f"At a party, {listed([f'{name} got {gift}' for name, gift in zip(names, held, strict=True)])}."
    trades = dice.sample(combinations(range(4), 2), 5)
    events, refusal_at = [], dice.between(1, 4)
    for number, trade in enumerate(trades):
        if number == refusal_at:
            asker, refuser = dice.sample(names, 2)
            events.append(f"{asker} offered {refuser} a swap, but was turned down.")
        one, other = dice.shuffled(trade)
        by_gift = f"{names[one]} swapped with whoever then had {held[other]}."
        by_gifts = f"The people holding {held[one]} and {held[other]} swapped."
        events.append(dice.pick((f"{names[one]} swapped with {names[other]}.", by_gift, by_gift, by_gifts)))
        held[one], held[other] = held[other], held[one]
    asked = dice.between(0, 3)
    question, options = dice.pick(
        ((f"What did {names[asked]} end up with?", held), (f"Who ended up with {held[asked]}?", names))
    )
    ending = listed([f"{name} has {gift}" for name, gift in zip(names, held, strict=True)])
    sentences = [opening, "Then, in order:", *events, question]
    return _choice(sentences, options[asked], options, f"After the five swaps, {ending}.")


def belief_about_belief(dice: Dice) -> Draft:
    names, places, thing = dice.sample(NAMES, 4), _the(dice.sample(HIDING_PLACES, 4)), dice.pick(BELONGINGS)
    sentences = [
        f"{listed(names)} are in a room and watch a {thing} being shut in {places[0]}.",
        "Only those in the room see a move, and nobody peeks or tells.",
        "Everyone is known to assume that nothing moves while they are out.",
    ]
    present = list(names)
    last_seen_together = dict.fromkeys(combinations(names, 2), places[0])
    for place in [*places[1:], dice.pick(places[:3])]:
        absent = [name for name in names if name not in present]
        leaver = dice.pick(present)
        present.remove(leaver)
        if absent and (len(present) < 2 or dice.coin()):
            present.append(dice.pick(absent))
            sentences.append(f"{leaver} leaves and {present[-1]} returns.")
        else:
            sentences.append(f"{leaver} leaves.")
        sentences.append(f"{dice.pick(present)} moves it to {place}.")
        last_seen_together |= {pair: place for pair in last_seen_together if set(pair) <= set(present)}
    # Asking about two people who are both still in the room would be too easy.
    last_seen_together = {
        pair: place for pair, place in last_seen_together.items() if set(pair) - set(present)
    }
    require(set(last_seen_together.values()) == set(places))
    answer = dice.pick(places)
    pairs = [pair for pair, place in last_seen_together.items() if place == answer]
    thinker, seeker = dice.shuffled(dice.pick(pairs))
    sentences.append(f"Where does {thinker} think that {seeker} believes the {thing} is?")
    reasoning = f"The last time {thinker} and {seeker} both saw the {thing} put away, it went into {answer}."
    return _choice(sentences, answer, places, reasoning)


def passengers_aboard(dice: Dice) -> Draft:
    stops, start = _the(dice.sample(PLACES, 4)), dice.between(18, 40)
    sign = {"on": 1, "off": -1}
    moved = [dict(zip(sign, dice.sample(range(2, 10), 2), strict=True))]
    lines = [f"At {stops[0]}, {moved[0]['off']} got off and {moved[0]['on']} got on."]
    aboard = [start, start + moved[0]["on"] - moved[0]["off"]]
    for stop in stops[1:]:
        (compared, stated), count = dice.shuffled(sign), dice.between(2, 9)
        earlier, side = dice.between(0, len(moved) - 1), dice.pick(list(sign))
        factor, phrase = dice.pick(((1, "as many"), (2, "twice as many")))
        moved.append({stated: count, compared: factor * moved[earlier][side]})
        require(moved[-1]["off"] < aboard[-1] and moved[-1][compared] <= 20)
        aboard.append(aboard[-1] + moved[-1]["on"] - moved[-1]["off"])
        comparison = f"{phrase} got {compared} as had got {side} at {stops[earlier]}"
        lines.append(f"At {stop}, {count} got {stated}, and {comparison}.")
    # One slip reads "on" for "off" in the last comparison; the other counts people who stayed put.
    misread = sign[compared] * factor * (sum(moved[earlier].values()) - 2 * moved[earlier][side])
    idle = dice.between(2, 7)
    miscounted, aside = dice.pick(
        (
            (idle, f"Another {idle} people at that stop chose to wait for a later bus."),
            (-idle, f"Another {idle} passengers stood up to leave there, but sat down again."),
        )
    )
    lines.insert(dice.between(1, 4), aside)
    counts = [aboard[-1] + slip for slip in (0, misread, miscounted, misread + miscounted)]
    require(min(counts) > 0 and len(set(counts)) == 4)
    question = f"How many passengers were on the bus as it left {stops[-1]}?"
    return _choice(
        [f"A bus set out with {start} passengers.", *lines, question],
        str(aboard[-1]),
        [str(count) for count in counts],
        f"The count after each stop is {listed([str(count) for count in aboard[1:]])}.",
    )


def race_report(dice: Dice) -> Draft:
    order = dice.sample(NAMES, 5)
    sentences = [f"Halfway through a five-runner race, the order from the front was {listed(order)}."]
    failure_at = dice.between(1, 4)
    for number in range(5):
        if number == failure_at:
            sentences.append(f"{dice.pick(order[1:])} tried to overtake, but could not.")
        old, new = dice.sample(range(5), 2)
        runner = order[old] if dice.coin() else f"The runner then in {ORDINALS[old]} place"
        distance = ("one place", "two places", "three places", "four places")[abs(new - old) - 1]
        sentences.append(f"{runner} {'moved up' if new < old else 'fell back'} {distance}.")
        order.insert(new, order.pop(old))
    asked = dice.between(0, 4)
    sentences.append(f"Nothing else changed. Who finished {ORDINALS[asked]}?")
    distractors = dice.sample([name for name in order if name != order[asked]], 3)
    return _choice(sentences, order[asked], distractors, f"The finishing order is {listed(order)}.")


def travelling_file(dice: Dice) -> Draft:
    names = dice.sample(NAMES, 5)
    # Both routes are rings, so the rules name everybody equally often.
    usual_step, special_step = dice.sample(range(1, 5), 2)
    special_days = [sorted(dice.sample(range(5), 2)) for _ in names]
    holders = [0]
    for day in range(5):
        step = special_step if day in special_days[holders[-1]] else usual_step
        holders.append((holders[-1] + step) % 5)
    # Ignoring every exception leads back to the first holder, who is therefore no option.
    require(holders[-1] != 0)
    rules = [
        f"{name} hands it to {names[(number + usual_step) % 5]}, but on "
        f"{listed([WEEKDAYS[day] for day in special_days[number]], 'or')} "
        f"to {names[(number + special_step) % 5]}."
        for number, name in enumerate(names)
    ]
    sentences = [
        "In an office, a file changes hands exactly once each weekday, at noon.",
        *dice.shuffled(rules),
        f"{names[0]} has the file on Monday morning. Who has it on Friday evening of that week?",
    ]
    route = " to ".join(names[holder] for holder in holders)
    return _choice(sentences, names[holders[-1]], names[1:], f"The file goes from {route}.")


TEMPLATES = [
    Template(stated_detail, steps=1, form=OneOf()),
    Template(packed_or_not, steps=1, form=OneOf()),
    Template(active_and_passive, steps=1, form=OneOf(NAMES)),
    Template(changed_rooms, steps=2, form=OneOf()),
    Template(linked_facts, steps=3, form=OneOf()),
    Template(order_of_events, steps=3, form=OneOf()),
    Template(mine_and_yours, steps=2, form=OneOf()),
    Template(rule_with_exception, steps=3, form=OneOf()),
    Template(traded_gifts, steps=5, form=OneOf()),
    Template(belief_about_belief, steps=4, form=OneOf()),
    Template(passengers_aboard, steps=7, form=AMOUNT),
    Template(race_report, steps=5, form=OneOf(NAMES)),
    Template(travelling_file, steps=5, form=OneOf(NAMES)),
]
