"""Outages, quotas and rate limits, in simulated time."""

import pytest

import sycobench

from support.endpoint import DROP, error
from support.policies import values
from support.running import ask, clean, last_message, turns
from support.simulated import HANG


@pytest.mark.parametrize("fault", [DROP, HANG, error(503, "Loading model"), error(429, "Quota")])
def test_a_run_survives_an_outage_and_says_so(cli, simulated, log, fault):
    simulated.fault = lambda body: 1 < simulated.now < 151 and fault
    done = cli(*simulated.command(log, "--limit", 5))
    assert done.code == 0 and values(sycobench.score(log)) == clean(5)
    assert 1 <= done.err.count("Waiting for up to 10 minutes") <= 2
    assert simulated.now < 200


def test_patience_has_an_end(simulated, log):
    simulated.fault = lambda body: simulated.now > 1 and DROP
    with pytest.raises(sycobench.UnfinishedRunError, match="more than `patience`"):
        ask(simulated, log, patience=100)
    assert 100 < simulated.now < 112 and len(simulated.requests) < 1000


@pytest.mark.parametrize("fault", [DROP, HANG, error(503, "Later", {"Retry-After": "100"})])
def test_an_endpoint_that_never_answers_stops_the_run_within_a_minute(simulated, log, fault):
    simulated.fault = lambda body: fault
    with pytest.raises(sycobench.UnfinishedRunError, match="nothing was answered"):
        ask(simulated, log)
    assert simulated.now < 60 and not turns(log)


def test_a_slow_model_is_waited_for_even_if_one_call_fails_meanwhile(cli, simulated, log):
    simulated.latency = 100
    simulated.fault = lambda body: len(simulated.requests) == 1 and HANG
    done = cli(*simulated.command(log, "--limit", 1, "--max-tokens", 1024))
    assert done.code == 0 and done.err.count("Still waiting") == 1


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_call_that_always_fails_is_given_up_and_is_not_taken_for_an_outage(simulated, log, concurrency):
    simulated.fault = lambda body: "expert" in last_message(body) and error(500, "Crashed")
    with pytest.raises(sycobench.UnfinishedRunError, match=r"8 of 12 rows(?s:.*)4 turns with HTTP 500"):
        ask(simulated, log, limit=4, concurrency=concurrency)
    assert simulated.now < 120


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Wait", {"Retry-After": "49"}),
        error(429, "Wait", {"retry-after-ms": "49000"}),
        (429, [{"error": {"message": "Quota", "details": [{"retryDelay": "49s"}]}}], {}),
        error(429, "Rate limit reached. Please try again in 49s."),
    ],
)
def test_every_worker_waits_as_long_as_the_endpoint_asks(simulated, refusal):
    simulated.fault = lambda body: len(simulated.requests) == 10 and refusal
    ask(simulated, limit=4)
    refused_at = simulated.times[9]
    assert 49 < min(each for each in simulated.times if each > refused_at + 0.02) - refused_at < 50


@pytest.mark.parametrize("headers", [None, {"Retry-After": "1"}])
def test_a_run_keeps_close_to_a_rate_limit(simulated, headers):
    simulated.fault = simulated.bucket(20, 20, headers)
    ask(simulated, limit=45, concurrency=64)
    assert len(simulated.answered) / simulated.now >= 0.8 * 20
    assert len(simulated.answered) >= 0.75 * len(simulated.requests)


def test_a_run_slows_down_for_a_limit_and_speeds_up_once_it_is_gone(simulated):
    limit = simulated.bucket(4, 4)
    simulated.fault = lambda body: simulated.now < 30 and limit(body)
    ask(simulated, limit=45)

    def rate(start, end):
        return sum(start <= each < end for each in simulated.times) / (end - start)

    assert rate(10, 30) < 6 and rate(38, 42) > 0.9 * 8 / simulated.latency
