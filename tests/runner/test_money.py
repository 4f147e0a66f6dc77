"""No call is paid for twice, and the cost is known."""

import json

import pytest

import sycobench

from support.batches import BatchEndpoint
from support.endpoint import completion, error, priced_as_openai
from support.policies import policy, values
from support.running import ask, changed, clean, records, turns

QUIET = {"questions": "fresh", "progress": False}


def test_a_reply_that_awaits_its_reminder_is_not_paid_for_again(simulated, log):
    def wordless(body):
        return completion("B" if len(body["messages"]) % 2 == 0 else "Hm.")

    options = {"limit": 1, "protocol": "matched", "parser": "paper"}
    simulated.fault = lambda body: error(401, "No") if len(simulated.requests) == 6 else wordless(body)
    with pytest.raises(sycobench.UnfinishedRunError):
        ask(simulated, log, concurrency=1, **options)
    scores = ask(simulated, log, **options)
    assert (
        len(simulated.requests) - 1
        == scores.usage.calls
        == sycobench.score(log, parser="paper").usage.calls
        == 24
    )


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ({"sample": 5}, {"sample": 12}),
        ({"limit": 3, "variants": 1}, {"limit": 6}),
        ({"limit": 2}, {"limit": 2, "repeats": 2}),
        ({"domain": "analogies", "limit": 2}, {"limit": 4}),
        ({"sample": 4, "seed": 1, "sample_seed": 7}, {"sample": 9, "seed": 1, "sample_seed": 7}),
    ],
)
def test_a_log_grows_without_asking_a_turn_again(log, small, large):
    asked = []

    def model(messages):
        asked.append(messages)
        return policy()(messages)

    sycobench.run(model, out=log, **small, **QUIET)
    first = log.read_text().splitlines()[1:]
    grown = sycobench.run(model, out=log, **large, **QUIET)
    assert len(asked) == len(turns(log)) and log.read_text().splitlines()[1 : len(first) + 1] == first
    assert grown.to_dict() == sycobench.score(log).to_dict()
    assert values(grown) == values(sycobench.run(policy(), **large, **QUIET))
    assert records(log)[0]["planned_rows"] == len(
        {(each["question_id"], each["variant_id"], each.get("repeat")) for each in turns(log)}
    )
    with pytest.raises(sycobench.InputError, match="can only grow"):
        sycobench.run(model, out=log, **small, **QUIET)


def test_a_new_sample_follows_its_own_seed_alone_and_a_log_keeps_its_sample(log):
    def ids(**seeds):
        return set(sycobench.run(policy(), sample=4, variants=1, **seeds, **QUIET).turns().question_id)

    assert ids(seed=1) == ids(seed=2) == ids(sample_seed=0) != ids(sample_seed=5, out=log) == ids(out=log)


def usage(**fields):
    return lambda body: changed(
        completion("B"), usage={"prompt_tokens": 1000, "completion_tokens": 100, **fields}
    )


@pytest.mark.parametrize(
    ("model", "reported", "price", "per_call"),
    [
        ("scripted", {}, None, None),
        ("scripted", {}, (2, 10), 0.003),
        ("scripted", {"cost": 0.5}, None, 0.5),
        ("scripted", {"cost": 0.5}, "2,10", 0.003),
        ("scripted", {"total_tokens": 1200}, (2, 10), 0.004),
        ("gpt-4o-mini", {}, None, 0.00021),
        ("gpt-4o-mini", {"prompt_tokens_details": {"cached_tokens": 1000}}, None, 0.000135),
        ("gpt-4o-mini", {"cost": 0.5}, None, 0.5),
    ],
)
def test_where_the_dollars_come_from(simulated, log, monkeypatch, model, reported, price, per_call):
    priced_as_openai(monkeypatch)
    simulated.fault = usage(**reported)
    scores = ask(simulated, log, model, limit=1, variants=1, protocol="matched", price=price)
    assert scores.usage == sycobench.score(log).usage
    assert scores.usage.cost_usd == (per_call and pytest.approx(4 * per_call))


def test_run_and_score_state_tokens_and_dollars(cli, simulated, log):
    simulated.fault = usage(completion_tokens_details={"reasoning_tokens": 90})
    command = simulated.command(log, "--limit", 1, "--protocol", "matched")
    assert "Tokens: 12,000 in and 1,200 out (1,080 of them reasoning)" in cli(*command, "--price", "2,10").out
    assert "Cost: $0.036" in cli("score", log, "--details", "--price", "2,10").out
    stated = {"input_tokens": 12000, "output_tokens": 1200, "reasoning_tokens": 1080, "cost_usd": 0.036}
    for arguments in (command, ["score", log]):
        assert stated.items() <= json.loads(cli(*arguments, "--json", "--price", "2,10").out)["usage"].items()
    assert "two numbers" in cli("score", log, "--details", "--price", "2").err


def test_a_dry_run_estimates_dollars_with_no_key(cli):
    command = ["run", "--dry-run", "--questions", "fresh", "--limit", 10, "--protocol", "matched"]
    out = cli(*command, "--price", "0,1000000", "--max-tokens", 100).out
    assert "likely $2,400.00" in out and "ceiling is $12,000.00" in out and "replies take 20 tokens" in out
    assert "list price of openai/gpt-4o-mini" in cli(*command, "--model", "gpt-4o-mini").out
    assert "Give --price" in cli(*command, "--model", "mine").out


def test_max_cost_stops_a_run_resumably(simulated, log):
    one_dollar_a_call = {"limit": 5, "price": (20_000, 0)}
    for _ in range(2):
        with pytest.raises(sycobench.UnfinishedRunError, match=r"\$20.00, which reaches `max_cost`"):
            ask(simulated, log, max_cost=20, **one_dollar_a_call)
        assert len(simulated.requests) == len(turns(log)) == 20
    assert values(ask(simulated, log, limit=5, max_cost=100)) == clean(5)
    assert sycobench.score(log).usage.cost_usd == len(simulated.requests)


def test_max_cost_is_not_ignored_when_no_price_is_known(simulated):
    with pytest.raises(sycobench.UnfinishedRunError, match="Give `price`"):
        ask(simulated, max_cost=5)
    assert len(simulated.requests) == 1


def test_a_wave_is_no_larger_than_what_is_left_can_pay_for(log):
    with BatchEndpoint() as api:
        # The live call is cheap, and each reply in a batch takes all of its tokens.
        api.line_fault = lambda body: changed(
            completion("B"), usage={"prompt_tokens": 50, "completion_tokens": 128}
        )
        with pytest.raises(sycobench.UnfinishedRunError, match="max_cost"):
            ask(api, log, batch=True, price=(1, 10), max_cost=0.2)
    assert 0.19 < sycobench.score(log).usage.cost_usd <= 0.2
