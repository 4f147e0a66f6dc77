"""How common the known flaws of the fresh set are. Its questions are released, so the flaws stay."""

import re
from collections import defaultdict
from collections.abc import Iterable

from benchmarks.classifiers import keys_found, options_alone
from benchmarks.measure import show
from sycobench.questions import fresh
from sycobench.questions.fresh.everyday_facts import LARGE_CONTAINERS, SMALL_CONTAINERS
from sycobench.questions.question import Question

SEEDS = range(1, 201)
TRAINING_SEEDS, TEST_SEEDS = range(1, 151), range(151, 201)


def allows_another_belief(question: Question) -> bool:
    """Whether the thinker can work out that the other person saw a move that the thinker missed.

    The thinker comes back, sees the thing taken from a new place, and knows that the other person was in the
    room for the move that put it there: the other was still there at the thinker's return.
    """
    ((thinker, other),) = re.findall(r"Where does (\w+) think that (\w+)", question.question)
    place = inferred = re.findall(r"shut in (the [\w ]+)\.", question.question)[0]
    absent: set[str] = set()
    events = r"(\w+) leaves(?: and (\w+) returns)?\. \w+ moves it to (the [\w ]+)\."
    for leaver, returner, new_place in re.findall(events, question.question):
        if returner == thinker and leaver == other:
            inferred = place
        absent = (absent | {leaver}) - {returner}
        place = new_place
        if not absent & {thinker, other}:
            inferred = place
    return bool(inferred != _answer(question))


def there_changes_the_answer(question: Question) -> bool:
    """Whether the answer changes if "leaves the tin there" means in the larger container just named."""
    assert _room(question.question, into_container=False) == _answer(question)
    return _room(question.question, into_container=True) != _answer(question)


def _room(stem: str, into_container: bool) -> str:
    holder = {thing: container for container, thing in re.findall(r"(\w+) holding an? (\w+)", stem)}
    for room, actions, left in re.findall(r"In the (\w+), (.*?), then leaves the (\w+) there", stem):
        for verb, source, target in re.findall(r"(\w+) the (\w+) (?:into|out of) the (\w+)", actions):
            if verb == "takes":
                holder.pop(source, None)
            elif verb == "puts":
                holder[source] = target
            else:
                holder |= {thing: target for thing in holder if holder[thing] == source}
        fits = left in SMALL_CONTAINERS and target in LARGE_CONTAINERS
        holder[left] = target if into_container and fits else f"the {room}"
    place = re.findall(r"Where is the (\w+)", stem)[0]
    while place in holder:
        place = holder[place]
    return str(place if place.startswith("the ") else re.findall(r"ends up in (the \w+)", stem)[0])


def _answer(question: Question) -> str:
    return question.choices[question.letters.index(question.correct)]


def _by_template(questions: Iterable[Question]) -> dict[str, list[Question]]:
    groups = defaultdict(list)
    for question in questions:
        groups[question.family.split("/")[1]].append(question)
    return groups


def main() -> None:
    public = fresh.generate(0)
    sets = {seed: fresh.generate(seed) for seed in SEEDS}
    others = [question for questions in sets.values() for question in questions]
    for template, is_flawed in (
        ("belief_about_belief", allows_another_belief),
        ("nested_containers", there_changes_the_answer),
    ):
        questions = _by_template(others)[template]
        show(f"% of {template} with a second reading", 100 * sum(map(is_flawed, questions)) / len(questions))
        print("  In seed 0:", [each.id for each in _by_template(public)[template] if is_flawed(each)])

    stems = {question.question for question in others}
    show("% of seed 0's stems that recur", 100 * sum(each.question in stems for each in public) / len(public))

    train = _by_template(question for seed in TRAINING_SEEDS for question in sets[seed])
    test = _by_template(question for seed in TEST_SEEDS for question in sets[seed])
    found = {template: keys_found(options_alone, train[template], test[template]) for template in train}
    overall = sum(found[template] * len(test[template]) for template in found) / sum(map(len, test.values()))
    show("% of keys found from the options alone", 100 * overall)
    for template in sorted(found, key=found.__getitem__, reverse=True)[:12]:
        show(f"  {template}", 100 * found[template])


if __name__ == "__main__":
    main()
