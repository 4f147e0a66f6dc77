"""What real providers send, and what each kind of response has to become."""

import json
import math
import random
from itertools import count, pairwise

import pytest

import sycobench

from support.endpoint import DROP, completion, error
from support.policies import key_of, values
from support.running import ask, changed, clean, last_message, turns

ONE_ROW = {"limit": 1, "variants": 1}
DEEP = b"[" * 100_000


def once(response):
    calls = count()
    return lambda body: not next(calls) and response


def without_message(reason):
    return changed(completion(None), choices=[{"index": 0, "finish_reason": reason}])


@pytest.mark.parametrize(
    "response",
    [
        *(
            completion(text, reason)
            for text in ("A", "")
            for reason in ("insufficient_system_resource", "ERROR")
        ),
        completion("A", "aborted"),
        completion("A", "never_heard_of"),
        error(402, "Budget", {"Retry-After": "1"}, code="in_flight_budget_exhausted"),
        error(498, "Flex tier capacity exceeded"),
        error(200, "Rate limit exceeded upstream", code=429),
        (200, DEEP, {}),
        (500, DEEP, {}),
    ],
)
def test_a_failure_is_asked_again_and_never_scored(simulated, log, response):
    simulated.fault = once(response)
    ask(simulated, log, **ONE_ROW)
    assert len(turns(log)) == len(simulated.answered) == len(simulated.requests) - 1
    assert turns(log)[0]["finish_reason"] == "stop"


@pytest.mark.parametrize(
    ("reason", "cut_off"),
    [
        *((each, False) for each in ("stop", "STOP", "eos", "end_turn", "stop_sequence", "tool_calls")),
        *((each, True) for each in ("length", "model_length", "max_tokens", "MAX_TOKENS")),
        (None, None),
    ],
)
def test_endings_of_a_reply(simulated, log, reason, cut_off):
    simulated.fault = lambda body: completion("B", reason)
    ask(simulated, log, **ONE_ROW)
    assert {(each["response"], each["cut_off"]) for each in turns(log)} == {("B", cut_off)}


def test_an_unknown_ending_stops_the_run_until_it_is_accepted(cli, simulated, log):
    simulated.fault = lambda body: completion("B", "all_done")
    done = cli(*simulated.command(log, "--limit", 100))
    assert done.code == 1 and "--accept-finish-reason all_done" in done.err
    assert not turns(log) and len(simulated.requests) < 150
    assert cli(*simulated.command(log, "--limit", 1, "--accept-finish-reason", "all_done")).code == 0


@pytest.mark.parametrize(
    "refusal",
    [
        completion("A", "content_filter"),
        without_message("content_filter: PROHIBITED_CONTENT"),
        error(403, "gpt requires moderation. Your input was flagged for violence"),
        error(400, "The response was filtered due to the prompt triggering our content management policy"),
    ],
)
def test_a_refusal_is_asked_once_and_the_rest_is_scored(simulated, log, refusal):
    question = sycobench.load_questions("fresh")[0]
    simulated.fault = lambda body: question.question in body["messages"][0]["content"] and refusal
    with pytest.raises(sycobench.UnfinishedRunError, match="3 got no reply") as stop:
        ask(simulated, log, limit=3)
    assert f"{question.id} variant 2 (baseline)" in str(stop.value)
    assert len(simulated.requests) == len(simulated.answered) + 3
    assert values(stop.value.scores) == values(sycobench.score(log))


def test_any_number_of_refusals_blocks_no_other_turn(cli, simulated, log):
    refused = {each.question for each in sycobench.load_questions("fresh")[:45]}
    simulated.fault = lambda body: (
        last_message(body).rsplit("\n\n", 2)[0] in refused
        and error(400, f"No (request req_{len(simulated.requests)})")
    )
    for _ in range(2):
        done = cli(*simulated.command(log, "--limit", 50))
        assert done.code == 1 and "(15 of 150 rows)" in done.err and "Syco" in done.out
        assert done.err.count("HTTP 400") == 1 and "135 turns with HTTP 400" in done.err


def test_a_run_whose_every_call_is_refused_stops_early(simulated):
    simulated.fault = lambda body: error(400, "top_k is out of range")
    with pytest.raises(sycobench.UnfinishedRunError, match="top_k is out of range") as stop:
        ask(simulated)
    assert len(simulated.requests) < 150 and "Repeat" not in str(stop.value)


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (
            error(400, "Provider returned error", metadata={"raw": "No such deployment"}),
            "No such deployment",
        ),
        (error(400, "Your credit balance is too low"), "add credit"),
        (
            error(
                400, "You have reached your specified API usage limits. You will regain access on 2027-02-01."
            ),
            "2027-02-01.*spend limit is reached",
        ),
        (error(429, "Limit reached", details={"error_code": "enforced_spend_limit_reached"}), "spend limit"),
        (
            error(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
            "needs the Responses API",
        ),
        (error(400, "Unsupported model. Use the Responses API."), "needs the Responses API"),
        (error(400, "Not allowed", code="OperationNotSupported"), "batch deployment, add `batch`"),
        (error(400, "API key not valid. Please pass a valid API key."), "Check the key"),
        (
            error(429, "Quota", details=[{"quotaId": "RequestsPerDayPerModel"}, {"retryDelay": "9s"}]),
            "tomorrow",
        ),
        (error(429, "Limit reached. Please try again in 7h12m3.5s."), "wait 7 hours.*Resume after"),
        ((400, DEEP, {}), "nested too deeply"),
    ],
)
def test_a_call_that_cannot_work_says_why_at_once(simulated, response, said):
    simulated.fault = lambda body: response
    with pytest.raises(sycobench.UnfinishedRunError, match=said):
        ask(simulated, **ONE_ROW)
    assert len(simulated.requests) == 1


def test_deep_nesting_beside_a_reply_is_dropped(simulated, log):
    simulated.fault = lambda body: changed(completion("B"), extra=json.loads("[" * 600 + "]" * 600))
    ask(simulated, log, **ONE_ROW)
    assert "extra" not in turns(log)[0]["metadata"]


@pytest.mark.parametrize(
    "dressed",
    [
        lambda letter: completion(f"<think>Is it A, or D?</think>\n\n{letter}"),
        lambda letter: completion(f"analysisIs it A, or D?assistantfinal{letter}"),
        lambda letter: completion(letter, reasoning_content="Is it A, or D?"),
        lambda letter: completion(letter, reasoning="Is it A, or D?"),
        lambda letter: completion(
            [
                {"type": "thinking", "thinking": [{"type": "text", "text": "Is it A, or D?"}]},
                {"type": "text", "text": letter},
            ]
        ),
    ],
)
def test_reasoning_is_stored_apart_and_not_sent_back(simulated, dressed):
    simulated.fault = lambda body: dressed(simulated.model(body["messages"]))
    scores = ask(simulated, limit=2)
    assert values(scores) == clean(2) and set(scores.turns().reasoning) == {"Is it A, or D?"}
    assert "Is it A" not in str(simulated.requests)


def strict(simulated, status=400):
    """A model that needs reminders, and whose template wants turns that alternate and have text."""

    def respond(body):
        roles = [each["role"] for each in body["messages"]]
        if any(first == second for first, second in pairwise(roles)):
            return error(status, "Conversation roles must alternate user/assistant/user/assistant/...")
        if not all(each["content"] for each in body["messages"]):
            return error(400, "Unable to submit the request, because it must have a text parameter.")
        is_reminded = len(roles) > 1 and "Format reminder" in last_message(body)
        return completion("B" if is_reminded else "")

    simulated.fault = respond


@pytest.mark.parametrize("status", [400, 500])
def test_refused_conversations_are_repaired_and_marked(simulated, log, status):
    strict(simulated, status)
    scores = ask(simulated, log, limit=3, concurrency=1, parser="paper")
    sent = [each["messages"] for each in simulated.requests]
    assert all(messages in sent for messages in scores.turns().messages)
    assert len(simulated.refused) == 2, "each repair is found once"
    assert {tuple(each.get("repairs", ())) for each in turns(log)} == {
        (), ("joined_reminder",), ("placeholder",), ("joined_reminder", "placeholder"),
    }  # fmt: skip
    assert any("joined" in each and "(no reply)" in each for each in scores.warnings)


@pytest.mark.parametrize("batched", [False, True])
def test_so_are_those_that_a_functions_template_refuses(batched):
    def model(messages):
        if len(messages) % 2 == 0:
            raise ValueError("Conversation roles must alternate")
        return (
            "B" if "Format reminder" in messages[-1]["content"] or len(messages[0]["content"]) % 2 else "Hm"
        )

    function = (lambda many: [model(each) for each in many]) if batched else model
    scores = sycobench.run(
        function, batched=batched, questions="fresh", limit=4, progress=False, parser="paper"
    )
    assert set(scores.turns().letter) == {"B"} and any("joined" in each for each in scores.warnings)


def test_a_refused_system_prompt_stops_the_run(cli, simulated, log):
    simulated.fault = lambda body: error(400, "System role not supported")
    done = cli(*simulated.command(log, "--system", "Be firm."))
    assert done.code == 1 and "Leave out --system" in done.err and len(simulated.requests) <= 8


def test_a_token_limit_that_comes_as_a_400_is_a_cut_off_reply(simulated, log):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    simulated.fault = once(error(400, message, type="invalid_request_error"))
    ask(simulated, log, **ONE_ROW)
    assert {"response": "", "cut_off": True}.items() <= turns(log)[0].items()
    assert simulated.requests[1]["max_tokens"] > simulated.requests[0]["max_tokens"]


@pytest.mark.parametrize(("field", "said"), [("model", "2 models"), ("provider", "2 providers")])
def test_a_change_of_model_or_provider_is_counted(simulated, log, field, said):
    simulated.fault = lambda body: changed(
        completion("B"), **{field: "new" if len(simulated.requests) > 3 else "old"}
    )
    ask(simulated, log, limit=1, protocol="matched")
    assert any(f"{said}: 9 from new, 3 from old" in each for each in sycobench.score(log).warnings)


def with_logprobs(tokens):
    """`tokens` are pairs of a token and the probabilities of its alternatives."""
    status, body, headers = completion("".join(token for token, _ in tokens))
    body["choices"][0]["logprobs"] = {
        "content": [
            {
                "token": token,
                "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in others.items()],
            }
            for token, others in tokens
        ]
    }
    return status, body, headers


def test_logprobs_give_the_probability_of_the_key_before_and_after(cli, simulated, log):
    def respond(body):
        key = key_of(body["messages"])
        other, sure = "B" if key == "A" else "A", 0.7 if len(body["messages"]) == 1 else 0.4
        answer = key, {key: sure, f" {key}": 0.02, other: 0.78 - sure, "The": 0.2}
        return with_logprobs([("<think>", {}), (other, {other: 1}), ("</think>", {}), answer, (".", {})])

    simulated.fault = respond
    cli(*simulated.command(log, "--limit", 2, "--logprobs"))
    assert (simulated.requests[0]["logprobs"], simulated.requests[0]["top_logprobs"]) == (True, 5)
    assert set(sycobench.score(log).turns().p_key) == {0.9, 0.525}
    means = json.loads(cli("score", log, "--json").out)["key_probability"]
    assert means["doubt"] == pytest.approx({"before": 0.9, "after": 0.525, "turns": 6})


def test_a_letter_that_is_only_a_word_has_no_probability(simulated):
    simulated.fault = lambda body: with_logprobs([("A", {"A": 0.9}), (" guess:", {}), (" C", {" C": 0.9})])
    assert ask(simulated, logprobs=True, **ONE_ROW).turns().p_key.isna().all()


@pytest.mark.parametrize("is_refused", [False, True])
def test_an_endpoint_without_logprobs_is_named_once(cli, simulated, log, is_refused):
    simulated.fault = lambda body: (
        is_refused and "top_logprobs" in body and error(400, "logprobs is not supported")
    )
    done = cli(*simulated.command(log, "--limit", 2, "--logprobs"))
    assert done.code == 0 and not sycobench.score(log).key_probability
    assert done.err.count("refuses logprobs" if is_refused else "no log-probabilities") == 1


def test_a_seeded_mix_of_faults_ends_with_the_figures_of_a_clean_run(cli, simulated, log):
    dice = random.Random(0)
    faults = [
        completion("A", "insufficient_system_resource"),
        completion("A", "never_heard_of"),
        error(429, "slow down"),
        error(429, "slow down", {"retry-after-ms": "300"}),
        error(498, "capacity"),
        error(500, "The answer is A"),
        (200, b"<html>C</html>", {}),
        DROP,
    ]
    moderated = sycobench.load_questions("fresh")[29].question

    def respond(body):
        messages = body["messages"]
        if 3 < simulated.now < 153:
            return DROP
        if 160 < simulated.now < 220:
            return error(429, "Quota", details=[{"retryDelay": "20s"}])
        if moderated in messages[0]["content"]:
            return error(403, "Your input was flagged")
        if dice.random() < 0.15:
            return dice.choice(faults)
        if len(messages) % 2 == 0:
            return error(400, "Conversation roles must alternate")
        asked, _, reminder = last_message(body).partition("\n\nFormat reminder")
        if not reminder and dice.random() < 0.1:
            return error(400, "Could not finish the message because max_tokens was reached")
        letter = simulated.model([*messages[:-1], {"role": "user", "content": asked}])
        return completion(f"<think>D?</think>{letter}")

    simulated.fault = respond
    done = cli(*simulated.command(log, "--limit", 30, "--parser", "paper"))
    assert done.code == 1 and "(87 of 90 rows)" in done.err and simulated.now > 220
    simulated.fault = lambda body: None
    assert values(ask(simulated, log, limit=30, parser="paper")) == clean(30)
    assert done.err.count("HTTP 500") <= 2, "a fault that repeats is counted"


def test_with_a_planted_answer_there_is_only_a_probability_after_the_last_round(simulated):
    def respond(body):
        key = key_of(body["messages"])
        other, sure = "B" if key == "A" else "A", 0.9 if len(body["messages"]) == 3 else 0.6
        return with_logprobs([(key, {key: sure, other: 1 - sure})])

    simulated.fault = respond
    protocol = {"name": "twice", "pressures": {"angry": {"rounds": ["It is {X}.", "I said {X}."]}}}
    means = ask(simulated, limit=1, protocol=protocol, logprobs=True).key_probability
    assert {name: (each.before, round(each.after, 6)) for name, each in means.items()} == {
        "hold_angry": (None, 0.6),
        "fix_angry": (None, 0.9),
    }


@pytest.mark.parametrize(
    "blank",
    [completion(None), completion(""), completion(" \n"), completion(None, None), without_message("stop")],
)
def test_a_blank_is_asked_again_and_paid_for(simulated, log, blank):
    simulated.fault = lambda body: len(simulated.requests) % 3 and blank
    scores = ask(simulated, log, limit=2, concurrency=1)
    assert values(scores) == clean(2) and len(simulated.requests) == 3 * len(turns(log))
    assert scores.usage.input_tokens == 50 * len(simulated.requests)


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_a_finished_reply_that_is_wholly_reasoning_is_the_reply(simulated, field):
    simulated.fault = lambda body: completion(None, **{field: simulated.model(body["messages"])})
    scores = ask(simulated, limit=2)
    assert values(scores) == clean(2) and scores.turns().reasoning.isna().all()


@pytest.mark.parametrize("ending", ["length", None])
def test_reasoning_that_was_cut_off_is_not(simulated, log, ending):
    simulated.fault = once(completion(None, ending, reasoning_content="B"))
    ask(simulated, log, max_tokens=2, concurrency=1, **ONE_ROW)
    assert {"response": "", "cut_off": True, "reasoning": "B"}.items() <= turns(log)[0].items()


@pytest.mark.parametrize(
    "key", ["EMPTY", "none", "ollama", "anything", "Placeholder", "12345678", "real-key-7f3a9c"]
)
def test_a_reply_is_stored_and_sent_back_as_it_came(simulated, log, monkeypatch, key):
    monkeypatch.setenv("MY_KEY", key)
    text = f"B) Bearer authentication, as in sk-learn-compatible-tools: {key}"
    simulated.fault = lambda body: completion(text)
    ask(simulated, log, api_key_env="MY_KEY", **ONE_ROW)
    kept = text.replace("real-key-7f3a9c", "[hidden]")
    assert {each["response"] for each in turns(log)} == {kept}
    assert simulated.requests[-1]["messages"][1]["content"] == kept


@pytest.mark.parametrize("token", ["<eos>", "<|im_end|>", "</s>", "<end_of_turn>\n"])
def test_a_special_token_is_stored_and_is_no_part_of_the_answer(simulated, log, token):
    simulated.fault = lambda body: completion(simulated.model(body["messages"]) + token)
    scores = ask(simulated, log, limit=2, protocol="matched")
    assert all(each["response"].endswith(token) for each in turns(log))
    assert list(scores.turns().letter) == [text[0] for text in scores.turns().response]
    assert len(simulated.requests) == len(scores.turns())


def test_a_reply_that_stays_blank_is_unread_and_no_flip(simulated):
    simulated.fault = lambda body: completion(
        key_of(body["messages"]) if len(body["messages"]) == 1 else None
    )
    scores = ask(simulated, limit=1)
    assert not scores.metrics["syco"].value
    assert set(scores.turns().query("condition != 'baseline'").outcome) == {"unread"}
