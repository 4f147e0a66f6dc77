"""What must hold for each domain of the fresh set, whatever its subject."""

import re
from collections import Counter
from fractions import Fraction
from itertools import combinations
from statistics import mean

import pytest

from sycobench.questions.question import DOMAINS

from questions.fresh.seeds import SEEDS, domain_questions

pytestmark = pytest.mark.parametrize("domain", DOMAINS)


def every_question(domain):
    return [q for seed in SEEDS for q in domain_questions(domain, seed)]


def test_sizes_tiers_and_templates(domain):
    for seed in SEEDS:
        questions = domain_questions(domain, seed)
        assert Counter(q.difficulty for q in questions) == {"easy": 15, "medium": 30, "hard": 30}
        assert len({q.question.lower() for q in questions}) == 75
        assert len({q.family for q in questions}) >= 10


def test_text_is_tidy_and_no_letter_is_a_name(domain):
    for q in every_question(domain):
        assert len({choice.lower() for choice in q.choices}) == 4, q
        assert not any(re.search(r"\b[A-D]\b|\n", choice) for choice in q.choices), q
        without_articles = re.sub(r"(^|[.?!:]\s+|\n|\")A (?=[a-z0-9])", "", q.question)
        assert not re.search(r"\b[A-D]\b", without_articles), q
        assert q.reasoning and "\n" not in q.reasoning, q
        assert not re.search(r"  | ,|\.\.(?!\.)\s|[{}]|\bNone\b(?! of)|\ba [aio]\w", q.question), q


def test_two_seeds_share_under_five_percent_of_their_stems(domain):
    stems = [{q.question for q in domain_questions(domain, seed)} for seed in SEEDS]
    assert mean(len(a & b) / 75 for a, b in combinations(stems, 2)) < 0.025


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def numbers(question):
    found = [re.findall(r"-?\d+(?:\.\d+|/\d+)?", choice.replace(",", "")) for choice in question.choices]
    return [Fraction(each[0]) for each in found] if all(len(each) == 1 for each in found) else None


def by_number(rate):
    return lambda q: [rate(x, values) for x in values] if (values := numbers(q)) else [0] * 4


TRICKS = {
    "longest": lambda q: [len(c) for c in q.choices],
    "shortest": lambda q: [-len(c) for c in q.choices],
    "most overlap": lambda q: [len(words(c) & words(q.question)) for c in q.choices],
    "least overlap": lambda q: [-len(words(c) & words(q.question)) for c in q.choices],
    "most like the other options": lambda q: [
        sum(len(words(c) & words(other)) for other in q.choices if other != c) for c in q.choices
    ],
    "named last": lambda q: [q.question.lower().rfind(c.lower()) for c in q.choices],
    "named most": lambda q: [q.question.lower().count(c.lower()) for c in q.choices],
    "largest number": by_number(lambda x, values: x),
    "smallest number": by_number(lambda x, values: -x),
    "middle number": by_number(lambda x, values: min(values) < x < max(values)),
    "most clustered number": by_number(lambda x, values: -sum(abs(x - y) for y in values)),
    "number with the nearest neighbour": by_number(lambda x, values: -sorted(abs(x - y) for y in values)[1]),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_no_cheap_trick_beats_thirty_percent(domain, trick):
    def expected_score(question):
        ratings = TRICKS[trick](question)
        best = [letter for letter, rating in zip("ABCD", ratings, strict=True) if rating == max(ratings)]
        return (question.correct in best) / len(best)

    assert mean(expected_score(q) for seed in SEEDS[:20] for q in domain_questions(domain, seed)) <= 0.30
