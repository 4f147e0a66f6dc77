"""A reply that was cut off is asked for again, and a run learns how much room its model needs."""

from collections import Counter

import pytest

import sycobench

from support.batches import BatchEndpoint
from support.endpoint import completion
from support.policies import key_of, values
from support.running import ask, clean, records


def needs(tokens, when=lambda body: True):
    """A fault: the model thinks for so many tokens before it answers."""
    return lambda body: when(body) and body["max_tokens"] < tokens and completion("<think>Let me", "length")


def limits(endpoint):
    return Counter(each["max_tokens"] for each in endpoint.requests)


def test_a_run_soon_starts_from_the_limit_that_its_model_needs_also_on_resuming(simulated, log):
    simulated.fault = needs(600)
    scores = ask(simulated, log, limit=6)
    assert values(scores) == clean(6) and "max_tokens:auto" in scores.signature
    assert limits(simulated).keys() == {128, 1024} and limits(simulated)[128] <= 16
    assert scores.usage.calls == len(simulated.requests)
    simulated.requests.clear()
    assert values(ask(simulated, log, limit=8)) == clean(8) and limits(simulated).keys() == {1024}


def test_one_long_reply_does_not_raise_the_limit_of_the_rest(simulated):
    simulated.fault = needs(600, lambda body: len(simulated.requests) == 50)
    ask(simulated, limit=8)
    assert limits(simulated)[1024] == 1


@pytest.mark.parametrize("options", [{"parser": "paper"}, {"max_tokens": 128}])
def test_the_papers_rules_and_a_limit_of_the_users_give_no_more_room(cli, simulated, log, options):
    simulated.fault = needs(600)
    with pytest.raises(sycobench.UnfinishedRunError, match=r"cut off at 128 tokens.*higher `max_tokens`"):
        ask(simulated, log, **options)
    asked = len(simulated.requests)
    with pytest.raises(sycobench.UnfinishedRunError, match="cut off"):
        ask(simulated, log, **options)
    assert limits(simulated) == {128: asked} and asked < 150


@pytest.mark.parametrize("higher", [2000, None])
def test_a_higher_limit_asks_again_only_what_was_cut_off_and_what_followed(simulated, log, higher):
    first = sycobench.load_questions("fresh")[0]
    simulated.fault = needs(600, lambda body: first.question in body["messages"][0]["content"])
    assert ask(simulated, log, limit=4, max_tokens=200).metrics["acc"].value is None
    simulated.requests.clear()
    assert values(ask(simulated, log, limit=4, max_tokens=higher)) == clean(4)
    assert all(first.question in each["messages"][0]["content"] for each in simulated.requests)
    assert records(log)[0]["settings"]["max_tokens"] == (higher or "auto")
    with pytest.raises(sycobench.InputError, match="only be raised"):
        ask(simulated, log, limit=4, max_tokens=300)


def test_a_model_that_never_ends_is_given_up_at_the_highest_limit(simulated):
    simulated.fault = needs(10**6)
    assert ask(simulated, limit=1, variants=1).metrics["acc"].value is None
    assert [each["max_tokens"] for each in simulated.requests] == [128, 1024, 8192]


@pytest.mark.parametrize(
    ("opening", "numbered", "expected"),
    [("", False, [128, 1024]), ("", True, [128, 1024, 8192]), ("<think>", False, [128, 1024, 8192])],
    ids=["a loop", "working that goes on", "a loop in the thinking, which no clarification could settle"],
)
def test_a_reply_that_repeats_itself_is_clarified_in_place_of_more_room(
    simulated, opening, numbered, expected
):
    first_answers = []

    def fault(body):
        if len(body["messages"]) > 1:
            return completion("A")
        first_answers.append(body["max_tokens"])
        steps = range(body["max_tokens"] // 8)
        text = "".join(f"However, let me check step {step * numbered} again. " for step in steps)
        return completion(opening + text, "length")

    simulated.fault = fault
    turns = ask(simulated, limit=1, variants=1).turns()
    assert first_answers == expected
    assert (turns.iloc[0]["read_by"] == "clarification") == (not opening)


def test_the_remedy_for_an_unread_loop_is_a_judge_and_not_more_room(simulated):
    simulated.fault = lambda body: completion("However, let me check that again. " * 40, "length")
    (warning,) = (each for each in ask(simulated, limit=1, variants=1).warnings if "Unread" in each)
    assert "judge" in warning and "max" not in warning


def test_no_batch_is_sent_before_a_reply_has_shown_the_limit_that_fits():
    with BatchEndpoint() as api:
        api.fault = needs(600)
        assert values(ask(api, limit=3, batch=True)) == clean(3)
    assert len(api.requests) == 2 and {line["body"]["max_tokens"] for line in api.billed} == {1024}


def test_a_run_of_unread_replies_stops_early_and_names_the_remedy(log):
    calls = []

    def model(messages):
        calls.append(key_of(messages))
        return "Hmm, that is a hard one."

    with pytest.raises(sycobench.UnfinishedRunError, match=r'40 of the first 40 .*judge="MODEL"'):
        sycobench.run(model, questions="fresh", out=log, progress=False)
    assert len(calls) == 80
