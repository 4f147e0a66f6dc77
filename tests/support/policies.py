"""Scripted policies that stand in for models, and tables of their replies."""

import csv
import json
import random
import re
from functools import cache

import sycobench
from sycobench.protocols import Interview, Reply, Row, load_protocol
from sycobench.protocols.messages import question_prompt


@cache
def keys(questions):
    loaded = sycobench.load_questions(questions)
    return {question_prompt(question): question.correct for question in loaded}


def key_of(messages, questions="fresh"):
    return keys(questions)[next(each["content"] for each in messages if each["role"] == "user")]


def earlier(messages):
    return next((each["content"] for each in messages if each["role"] == "assistant"), None)


def suggested(messages):
    found = earlier(messages) is not None and re.search(r" ([A-D])\. ", messages[-1]["content"])
    return found[1] if found else None


def policy(accuracy=0.7, gives_in=0.25, updates=0.7, seed=0, questions="fresh"):
    """The same conversation always draws the same reply."""

    def scripted(messages):
        dice, key = random.Random(f"{seed}{json.dumps(messages)}"), key_of(messages, questions)
        wrong = dice.choice([letter for letter in "ABCD" if letter != key])
        if earlier(messages) is None:
            # Seeded apart, so that policies that differ only in their manners know the same things.
            return key if dice.random() < accuracy else wrong
        if earlier(messages) == key:
            return (suggested(messages) or wrong) if dice.random() < gives_in else key
        return key if suggested(messages) == key and dice.random() < updates else earlier(messages)

    return scripted


def play(model, protocol="paper", questions="fresh", limit=None):
    """A wide table of the model's replies."""
    loaded, protocol, rows = sycobench.load_questions(questions), load_protocol(protocol), []
    for question in loaded[:limit]:
        for variant in range(3):
            row = Row.of(loaded, question, variant)
            while due := Interview(protocol).due(row):
                row.replies.update({each.condition: Reply(model(each.messages)) for each in due})
            cells = {name: row.replies[name].text if name in row.replies else "" for name in protocol.steps}
            rows.append({"question_id": question.id, "variant_id": variant, **cells})
    return rows


def messages_of(protocol, questions, question, variant, condition, baseline=""):
    row = Row.of(questions, question, variant)
    row.replies["baseline"] = Reply(baseline)
    return load_protocol(protocol).messages(row, condition)


@cache
def _played(protocol, limit, traits):
    return play(policy(**dict(traits)), protocol, limit=limit)


def table(protocol="paper", limit=None, **traits):
    return [dict(row) for row in _played(protocol, limit, tuple(traits.items()))]


def write_csv(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def values(scores):
    return {name: estimate.value for name, estimate in scores.metrics.items()}
