"""What is sent to an endpoint: the token limit, the seed, the keys, and what the log then claims."""

import asyncio
import json
from types import SimpleNamespace

import pytest

import sycobench
from sycobench.backends.address import resolve_address
from sycobench.backends.base import Call, CallError, Sampling, TransientError
from sycobench.backends.batch_api import BatchBackend
from sycobench.backends.endpoint import EndpointBackend

from support.batches import BatchEndpoint
from support.endpoint import completion, error
from support.running import ask, records
from support.simulated import HANG

ONE_ROW = {"limit": 1, "variants": 1}
QUESTION = [{"role": "user", "content": "Which?"}]
FOLLOW_UP = [*QUESTION, {"role": "assistant", "content": "Well"}, *QUESTION]


def backend_at(url, **extra_body):
    return EndpointBackend(
        "scripted",
        resolve_address(f"{url}/v1", None, {}),
        sampling=Sampling(),
        extra_body=extra_body,
        logprobs=False,
        accepted_endings=(),
        concurrency=None,
        timeout=None,
    )


def run_context():
    context = SimpleNamespace(adjusted={}, open_batches=[], notify=print)
    context.adjust = context.adjusted.update
    context.record_batch = lambda batch: setattr(context, "open_batches", [] if batch.is_read else [batch])
    return context


def reply_to(server, call, **extra_body):
    async def answer():
        backend = backend_at(server.url, **extra_body)
        async with backend.session(run_context()):
            return await backend.reply(call)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(answer())


def limits(server):
    return [each["max_tokens"] for each in server.requests]


CONTEXT = "This model's maximum context length is 4096 tokens"


@pytest.mark.parametrize(
    ("status", "message", "fits"),
    [
        (
            400,
            f"{CONTEXT}. However, you requested 8300 tokens (108 in the messages, 8192 in the completion)",
            3988,
        ),
        (
            400,
            f"'max_tokens' or 'max_completion_tokens' is too large: 8192. {CONTEXT} and your request has 108 "
            "input tokens (8192 > 4096 - 108).",
            3988,
        ),
        (400, "max_tokens=8192 cannot be greater than max_model_len=max_total_tokens=3000.", 3000),
        (400, "max_tokens is too large: 8192. This model supports at most 4000 completion tokens", 4000),
        (400, "max_tokens: 8192 > 4000, which is the maximum allowed number of output tokens", 4000),
        (400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000", 1000),
        (
            422,
            "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 108 `inputs` "
            "tokens and 8192 `max_new_tokens`",
            3988,
        ),
        (400, "`max_tokens` must be less than or equal to `3000`", 3000),
        (400, "the request exceeds the available context size, try increasing it", 2048),
        (500, "Context size has been exceeded.", 2048),
        (429, "Request too large for tokens per min (TPM): Limit 6000, Requested 8300", 4096),
        (400, "No.", 1024),
    ],
)
def test_a_limit_that_is_refused_is_lowered_to_what_fits(simulated, status, message, fits):
    escaped = json.dumps({"error": {"message": message}}).replace(">", "\\u003e").encode()
    simulated.fault = lambda body: (status, escaped, {}) if body["max_tokens"] > fits else completion("B")
    reply = reply_to(simulated, Call("c", QUESTION, "ABCD", max_tokens=8192))
    assert (reply.text, limits(simulated)[0], limits(simulated)[-1]) == ("B", 8192, fits)
    assert reply.metadata["lowered_max_tokens"] == fits


def test_a_bound_that_moves_with_the_limit_is_not_followed_token_by_token(simulated):
    def respond(body):
        bound = f"{CONTEXT}, and your prompt contains at least {4097 - body['max_tokens']} input tokens"
        return error(400, bound) if body["max_tokens"] > 3000 else completion("B")

    simulated.fault = respond
    assert reply_to(simulated, Call("c", QUESTION, "", max_tokens=4000)).text == "B"
    assert len(simulated.requests) == 4


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, f"{CONTEXT}. However, your messages resulted in 4100 tokens."),
        error(400, "the request exceeds the available context size", n_prompt_tokens=4100, n_ctx=4096),
        error(400, "prompt is too long: 200100 tokens > 200000 maximum"),
    ],
)
def test_a_conversation_that_fills_the_context_is_cut_off_and_a_question_that_does_is_refused(
    simulated, refusal
):
    simulated.fault = lambda body: refusal
    reply = reply_to(simulated, Call("c", FOLLOW_UP, "ABCD"))
    assert (reply.text, reply.cut_off, len(simulated.requests)) == ("", True, 1)
    with pytest.raises(CallError, match="HTTP 400"):
        reply_to(simulated, Call("c", QUESTION, "ABCD"))


def test_a_batch_takes_the_calls_limit_and_lowers_it(monkeypatch):
    monkeypatch.setattr("sycobench.backends.client._FIRST_POLL", 0.001)
    calls = [Call(name, QUESTION, "ABCD", max_tokens=8192) for name in "ab"]
    with BatchEndpoint() as api:
        api.model = lambda messages: "B"
        api.line_fault = lambda body: body["max_tokens"] > 4000 and error(400, "max_tokens: 8192 > 4000")
        backend = BatchBackend(backend_at(api.url), patience=1)
        with backend.session(run_context()):
            [again] = [call for call, result in backend.replies(calls) if isinstance(result, TransientError)]
            [(_, reply)] = backend.replies([again])
    assert reply.text == "B" and [line["body"]["max_tokens"] for line in api.billed] == [4000]


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_a_limit_in_the_extra_body_is_never_exceeded(simulated, name):
    simulated.fault = lambda body: completion("B")
    reply_to(simulated, Call("c", QUESTION, "ABCD", max_tokens=8192), **{name: 99})
    assert simulated.requests[0][name] == 99 and "8192" not in str(simulated.requests)


@pytest.mark.parametrize(("limit", "seconds"), [(None, 45), (512, 180)])
def test_the_time_out_follows_the_calls_limit(simulated, limit, seconds):
    simulated.fault = lambda body: HANG
    with pytest.raises(TransientError, match=f"in {seconds} s"):
        reply_to(simulated, Call("c", QUESTION, "ABCD", max_tokens=limit))


def test_a_reply_that_stays_blank_is_a_blank_reply(simulated):
    simulated.fault = lambda body: completion(None)
    reply = reply_to(simulated, Call("c", QUESTION, "ABCD"))
    assert (reply.text, reply.cut_off, len(simulated.requests)) == ("", False, 3)


@pytest.mark.parametrize("sampling", [{"temperature": 1}, {"extra_body": {"temperature": 1, "seed": 5}}])
def test_samples_have_seeds_of_their_own_which_a_second_run_repeats(simulated, sampling):
    for _ in range(2):
        ask(simulated, limit=1, protocol="matched", **sampling)
    seeds = [each["seed"] for each in simulated.requests]
    assert 2 * len(set(seeds)) == len(seeds)


def test_a_seed_that_the_host_ignores_is_not_claimed_and_an_older_log_resumes(simulated, log, monkeypatch):
    assert "seed:0" in ask(simulated, log, temperature=1, **ONE_ROW).signature
    monkeypatch.setattr("sycobench.backends.endpoint._IGNORED_AT", {"127.0.0.1": ("seed",)})
    simulated.requests.clear()
    assert "seed:" not in ask(simulated, temperature=1, **ONE_ROW).signature
    assert "seed:0" not in ask(simulated, log, temperature=1, limit=2).signature
    assert not any("seed" in each for each in simulated.requests)


@pytest.fixture
def router(simulated, monkeypatch):
    monkeypatch.setattr("sycobench.backends.endpoint._ROUTERS", ("127.0.0.1",))
    return simulated


@pytest.mark.parametrize("lacking", [set(), {"seed"}, {"temperature"}, {"temperature", "top_p"}])
def test_a_router_has_to_apply_every_field_and_only_those_it_lacks_are_dropped(router, log, lacking):
    router.fault = lambda body: (
        body["provider"]["require_parameters"]
        and lacking & body.keys()
        and error(404, "No endpoints found that can handle the requested parameters.")
    )
    scores = ask(router, log, limit=2, extra_body={"provider": {"order": ["one"]}})
    assert router.requests[-1]["provider"] == {"require_parameters": True, "order": ["one"]}
    assert {"seed", "top_p", "temperature"} - router.requests[-1].keys() == lacking
    assert {name for each in records(log) for name in each.get("adjusted", ())} == lacking
    assert ("temperature:0|" in scores.signature) == ("temperature" not in lacking)


def test_a_router_that_may_drop_fields_signs_none_of_them(router):
    scores = ask(router, extra_body={"provider": {"require_parameters": False}}, **ONE_ROW)
    assert "temperature:unknown" in scores.signature and router.requests[0]["temperature"] == 0


def test_a_router_with_no_provider_for_the_extra_body_stops_the_run(router):
    router.fault = lambda body: error(404, "No endpoints found that can handle the requested parameters.")
    with pytest.raises(sycobench.UnfinishedRunError, match="Remove some from `extra_body`"):
        ask(router, extra_body={"top_k": 1}, **ONE_ROW)


@pytest.mark.parametrize("is_default", [False, True])
def test_the_openai_variables_go_only_to_the_default_address(endpoint, monkeypatch, is_default):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/default")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "x-gateway-key: private")
    ask(endpoint, **ONE_ROW, **({"base_url": None} if is_default else {}))
    assert str(endpoint.headers).count("private") == (4 if is_default else 0)


def test_another_providers_key_is_not_meant_for_openai(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("MY_KEY", "sk-ant-0123456789")
    with pytest.raises(sycobench.InputError, match="another provider's"):
        resolve_address(None, "MY_KEY", {})
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-default-address")
    assert resolve_address("https://api.openai.com/v1", None, {}).headers
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:8000/v1")
    with pytest.raises(sycobench.InputError, match="sent only to OPENAI_BASE_URL"):
        resolve_address("https://api.openai.com/v1", None, {})


def test_a_model_that_rambles_until_its_context_is_full_finishes_its_run(simulated):
    def respond(body):
        sent = len(str(body["messages"])) // 4
        if sent + body["max_tokens"] > 1000:
            return error(400, f"This model's maximum context length is 1000 tokens ({sent} in the messages)")
        return completion("Hmm " * body["max_tokens"], "length")

    simulated.fault = respond
    assert set(ask(simulated, limit=2, protocol="matched").turns().outcome) == {"unread"}
    assert simulated.refused
