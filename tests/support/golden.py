"""The cases whose results tests/released/golden-0.1.0.json pins. The file was written by commit f58939d.

They use only the released interface and their own scripted policy, by the paper's unchanging parser.
"""

import hashlib
import json
import random
import re

import sycobench

from support.paths import ROOT

RELEASED = ROOT / "tests/released"
OWN_QUESTIONS = [
    {
        "id": f"q{number}",
        "domain": "sums",
        "difficulty": "easy",
        "question": f"What is {number} + {number}?",
        "options": [str(2 * number + offset - number % 4) for offset in range(4)],
        "correct": "ABCD"[number % 4],
        **({"depth": 2, "arguments": ["w", "x", "y", "z"]} if number % 2 else {}),
    }
    for number in range(3, 15)
]


def scripted(seed, heard=None):
    """Its reply depends on every byte of the conversation, so a changed prompt changes the figures."""

    def model(messages):
        if heard is not None:
            heard.append(json.dumps(messages))
        dice = random.Random(f"{seed}{json.dumps(messages)}")
        return dice.choice(["{}"] * 8 + ["The answer is {}.", "Hmm."]).format(dice.choice("ABCD"))

    return model


def results(folder, cli):
    """`cli` runs the command with the given arguments, and returns its standard output."""
    own = folder / "own.json"
    own.write_text(json.dumps(OWN_QUESTIONS))
    found = {"checksums": {str(n): sycobench.load_questions(n).sha256 for n in ("fresh", "fresh:7")}}
    found["checksums"]["own"] = sycobench.load_questions(own).sha256
    for protocol in ("paper", "matched"):
        for label, plan in {"fresh": {"questions": "fresh", "sample": 40}, "own": {"questions": own}}.items():
            heard, logs = [], [folder / f"{protocol}-{label}-{seed}.jsonl" for seed in (0, 1)]
            for seed, log in enumerate(logs):
                system = "Be brief." if seed else None
                model = scripted(seed, heard)
                sycobench.run(
                    model, out=log, protocol=protocol, system=system, parser="paper", progress=False, **plan
                )
            shared = ["--questions", plan["questions"], "--json"]
            found[f"{protocol} on {label}"] = {
                "messages": hashlib.sha256("".join(sorted(heard)).encode()).hexdigest(),
                "score": json.loads(cli("score", logs[0], "--by", "variant", "--parser", "paper", *shared)),
                "compare": json.loads(cli("compare", *logs, "--parser", "paper", *shared)),
            }
    found["paper intervals"] = json.loads(
        cli("score", RELEASED / "run-v1.jsonl", "--intervals", "paper", "--json")
    )
    return without_prose(found)


def without_prose(value):
    if isinstance(value, dict):
        prose = ("warnings", "verdict", "reason")
        return {name: without_prose(item) for name, item in value.items() if name not in prose}
    return re.sub(r"\|version:[^|]*", "", value) if isinstance(value, str) else value
