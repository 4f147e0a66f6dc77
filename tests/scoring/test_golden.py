"""What commit f58939d released still holds. New keys are allowed; the version and prose are ignored."""

import json
import shutil

import pytest

import sycobench

from support.golden import RELEASED, results, scripted, without_prose

GOLDEN = json.loads((RELEASED / "golden-0.1.0.json").read_text())


def assert_holds(now, then, place="golden"):
    if isinstance(then, dict):
        for name, value in then.items():
            if name == "robust" and " on " in place.split(".")[-1]:
                continue  # That parser has changed since, and its version says so.
            assert name in now, f"{place}.{name} is gone"
            assert_holds(now[name], value, f"{place}.{name}")
    elif ".compare." not in place and "_effect." in place and place.endswith((".low", ".high")):
        # The effects' intervals have been widened, so that they never have no width.
        assert now <= then if place.endswith(".low") else now >= then, place
    else:
        if ".compare." in place and place.endswith((".low", ".high")) and then is not None:
            # The interval of a change used to leave the possible range.
            widest = 2.0 if "selectivity" in place or "_effect" in place else 1.0
            then = max(-widest, min(then, widest))
        assert now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then), place


def test_messages_checksums_signatures_and_json(cli, tmp_path):
    assert_holds(results(tmp_path, lambda *arguments: cli(*arguments).out), GOLDEN)


def test_an_unfinished_log_of_version_1_resumes(tmp_path):
    log, heard, heard_from_the_start = tmp_path / "run.jsonl", [], []
    shutil.copy(RELEASED / "run-v1-unfinished.jsonl", log)
    _, *turns, _torn = log.read_text().splitlines()
    plan = {"questions": "fresh", "sample": 40, "parser": "paper", "progress": False}
    sycobench.run(scripted(0, heard), out=log, **plan)
    sycobench.run(scripted(0, heard_from_the_start), **plan)
    assert set(turns) <= set(log.read_text().splitlines())
    paid_for = len(turns) + sum("first_attempt" in line for line in turns)
    assert len(heard) == len(heard_from_the_start) - paid_for
    now = without_prose(json.loads(json.dumps(sycobench.score(log, by="variant", parser="paper").to_dict())))
    assert_holds(now, GOLDEN["paper on fresh"]["score"])
