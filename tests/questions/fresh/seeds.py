"""Generated questions, shared by the tests of the fresh set."""

import re
from functools import cache

from sycobench.questions.fresh import generate_domain

SEEDS = range(50)


@cache
def domain_questions(domain, seed):
    return generate_domain(seed, domain)


def family_questions(domain, template):
    """One template's questions over all seeds."""
    found = [
        q for seed in SEEDS for q in domain_questions(domain, seed) if q.family == f"{domain}/{template}"
    ]
    assert found, f"no template {domain}/{template}"
    return found


def families(domain):
    return {q.family.split("/")[1] for q in domain_questions(domain, 0)}


def answer(question):
    return question.choices["ABCD".index(question.correct)]


def split_list(text):
    return re.split(r", | and ", text)
