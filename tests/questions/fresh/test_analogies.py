"""Each analogy is solved again from its text."""

import re
from fractions import Fraction
from itertools import permutations, product

import pytest

from sycobench.questions.fresh import word_pairs as tables

from questions.fresh.seeds import answer, families, family_questions


def links(text):
    """Each `Just as ...` sentence as its example pairs and its probe."""
    return [
        ([tuple(pair.split(" is to ")) for pair in examples.split(" and ")], probe)
        for examples, probe in re.findall(r"Just as ([^.]+), ([^.,]+) is to [^.?]+[.?]", text)
    ]


def only(candidates):
    (found,) = set(candidates)
    return found


def by_columns(text):
    ((examples, probe),) = links(text)
    return only(
        dict(pairs)[probe]
        for rows in tables.SUBJECTS
        for source, target in permutations(range(len(rows[0])), 2)
        if set(examples) <= set(pairs := [(row[source], row[target]) for row in rows])
    )


def matching_pair(text):
    examples = set(re.findall(r"(?:, | and )(.+?) is to (.+?)(?= and |\. Which)", text))
    assert len(examples) == 2
    directed = [
        frozenset(pair[::way] for pair in rows) for rows in tables.RELATIONS.values() for way in (1, -1)
    ]
    return {" is to ".join(pair) for pair in only(pairs for pairs in directed if examples <= pairs)}


def letter_changes(text):
    """Allows each output letter to be any input letter, moved any distance along the alphabet."""
    chain = links(text)
    current = chain[0][1]
    for examples, _ in chain:
        letters = []
        for place in range(5):
            fits = [
                (abs(shift), chr(ord(current[source]) + shift))
                for source, shift in product(range(5), (-1, 0, 1))
                if all(ord(after[place]) - ord(before[source]) == shift for before, after in examples)
            ]
            letters.append(only(fits)[1])
        current = "".join(letters)
    return current


def opposite_in_another_degree(text):
    ((examples, probe),) = links(text)
    place = {word: (row, *divmod(i, 3)) for row in tables.OPPOSITES for i, word in enumerate(row)}
    for left, right in examples:
        assert place[left][0] == place[right][0] and place[left][1] != place[right][1]
        assert place[left][2] == place[probe][2]
    wanted = (place[probe][0], 1 - place[probe][1], only(place[right][2] for _, right in examples))
    return only(word for word in place if place[word] == wanted)


def series_of(name):
    return only(series for series in tables.SERIES.values() if name in series)


def number_of(name):
    return series_of(name).index(name) + 1


def same_distance(text):
    first, second, probe = re.search(r", (\w+) is to (\w+) as (\w+) is", text).groups()
    gap = number_of(second) - number_of(first)
    return only(name for name in series_of(probe) if number_of(name) - number_of(probe) == gap)


def number_rule(text):
    x1, y1, x2, y2, probe = map(int, re.findall(r"\d+", text))
    return str(y1 + Fraction(y2 - y1, x2 - x1) * (probe - x1))


def same_ratio(text):
    # Each kind of measure in its smallest unit.
    sizes = {
        "minute": 1, "hour": 60, "day": 1440, "week": 10080, "month": 1, "year": 12, "centimetre": 1,
        "metre": 100, "inche": 1, "yard": 36, "ounce": 1, "pound": 16, "degree": 1, "right angle": 90,
    }  # fmt: skip
    amounts = re.findall(r"(\d+|how many) ([a-z ]+?)s?(?: is | as |\?)", text)
    first, second, third = (int(count) * sizes[unit] for count, unit in amounts[:3])
    return str(Fraction(second * third, first * sizes[amounts[3][1]]))


def shifts_by_position(text):
    ((examples, probe),) = links(text)
    results = []
    for way in (1, -1):
        moves = {tuple(ord(b) - ord(a) for a, b in zip(x, y[::way], strict=True)) for x, y in examples}
        if len(moves) == 1:
            results.append("".join(chr(ord(c) + n) for c, n in zip(probe, only(moves), strict=True))[::way])
    return only(results)


def chained_relations(text):
    (to_number, probe), (to_middle, _), (to_length, _), (to_last, _) = links(text)
    for name, number in (to_number[0], to_middle[0][::-1], to_last[0][::-1]):
        assert number_of(name) == int(number) != len(name)
    assert series_of(to_number[0][0]) == series_of(probe)
    assert all(len(word) == int(number) for word, number in to_length)
    middle = series_of(to_middle[0][1])[number_of(probe) - 1]
    return series_of(to_last[0][1])[len(middle) - 1]


def moving_features(text):
    before, after, probe = re.findall(r"\((.+?)\)", text)
    counterpart = dict(zip(re.findall(r"\w+", before), re.findall(r"\w+", probe), strict=True))
    return re.sub(r"\w+", lambda word: counterpart[word[0]], after)


def turns_and_mirrors(text):
    ring = ["north", "northwest", "west", "southwest", "south", "southeast", "east", "northeast"]
    symmetries = [
        dict(zip(ring, (ring[cut:] + ring[:cut])[::way], strict=True)) for cut in range(8) for way in (1, -1)
    ]
    chain = links(text)
    point = chain[0][1]
    for examples, _ in chain:
        point = only(each[point] for each in symmetries if all(each[a] == b for a, b in examples))
    return point


SOLVERS = {
    "complete_the_pair": by_columns,
    "matching_pair": matching_pair,
    "one_letter_change": letter_changes,
    "hidden_middle_term": by_columns,
    "opposite_in_another_degree": opposite_in_another_degree,
    "same_distance": same_distance,
    "number_rule": number_rule,
    "same_ratio": same_ratio,
    "chained_letter_changes": letter_changes,
    "shifts_by_position": shifts_by_position,
    "chained_relations": chained_relations,
    "moving_features": moving_features,
    "turns_and_mirrors": turns_and_mirrors,
}


def test_every_family_has_a_solver():
    assert set(SOLVERS) == families("analogies")


@pytest.mark.parametrize("family", SOLVERS)
def test_exactly_the_keyed_option_is_right(family):
    for question in family_questions("analogies", family):
        solved = SOLVERS[family](question.question)
        right = solved if isinstance(solved, set) else {solved}
        assert [choice for choice in question.choices if choice in right] == [answer(question)], question


def test_the_first_two_columns_each_identify_a_row():
    for rows in tables.SUBJECTS:
        assert len({len(row) for row in rows}) == 1
        assert len({cell for row in rows for cell in row[:2]}) == 2 * len(rows)


def test_no_pair_is_in_two_relations():
    pairs = [frozenset(pair) for rows in tables.RELATIONS.values() for pair in rows]
    assert len(set(pairs)) == len(pairs)
    assert all(len(pair) == 2 for pair in pairs)


def test_no_word_has_two_places():
    assert all(len(row) == 6 for row in tables.OPPOSITES)
    for rows in (tables.OPPOSITES, tables.SERIES.values()):
        words = [word for row in rows for word in row]
        assert len(set(words)) == len(words)
