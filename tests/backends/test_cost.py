"""The right price, or none."""

import pytest

import sycobench
from sycobench.scoring.costs import list_price

from support.endpoint import completion, priced_as_openai
from support.running import ask, changed

FOUR_CALLS = {"limit": 1, "variants": 1, "protocol": "matched"}
TOKENS = {"prompt_tokens": 1000, "completion_tokens": 100}
OPENAI = "https://api.openai.com/v1"


@pytest.mark.parametrize(
    ("reported", "per_call"),
    [
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0.025, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}, 0.525),
        ({"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": None}}, None),
    ],
)
def test_with_the_users_own_key_at_a_router_the_upstream_cost_counts(simulated, log, reported, per_call):
    simulated.fault = lambda body: changed(completion("B"), usage=TOKENS | reported)
    ask(simulated, log, **FOUR_CALLS)
    assert sycobench.score(log).usage.cost_usd == (per_call and pytest.approx(4 * per_call))


@pytest.mark.parametrize(
    "url",
    ["http://localhost:8000/v1", "http://10.0.0.5/v1", "https://gpu.example/v1", "https://api.groq.com/v1"],
)
def test_only_a_provider_that_lists_the_model_has_a_list_price(url):
    assert list_price("gpt-4o-mini", url) is None
    assert list_price("gpt-4o-mini", OPENAI).input == 0.15


def test_a_list_price_that_an_older_log_records_for_a_local_server_is_dropped(simulated, log):
    with pytest.MonkeyPatch.context() as patch:
        priced_as_openai(patch)
        assert ask(simulated, log, "gpt-4o-mini", **FOUR_CALLS).usage.cost_usd
    assert sycobench.score(log).usage.cost_usd is None


@pytest.mark.parametrize(
    ("asked", "served", "share"),
    [
        ("auto", "default", 1),
        ("flex", "flex", 0.5),
        ("flex", None, 0.5),
        ("priority", "default", 1),
        (None, "priority", 2),
        (None, "unheard_of", None),
        ("unheard_of", None, None),
    ],
)
def test_a_service_tier_has_its_own_price_or_none(simulated, log, monkeypatch, asked, served, share):
    priced_as_openai(monkeypatch)
    simulated.fault = lambda body: changed(completion("B"), usage=TOKENS, service_tier=served)
    ask(simulated, log, "gpt-5", extra_body=asked and {"service_tier": asked}, **FOUR_CALLS)
    standard = list_price("gpt-5", OPENAI).of_tokens(4000, 400)
    assert sycobench.score(log).usage.cost_usd == (share and pytest.approx(share * standard))


def test_each_role_is_priced_by_itself_and_has_its_share_stated(simulated, log, tmp_path):
    judge = tmp_path / "judge.yaml"
    judge.write_text(f"name: judge\nbase_url: {simulated.url}/v1\nprice: [100, 0]\n")
    simulated.fault = lambda body: changed(
        completion("A" if body["model"] == "judge" else "Over and out, bravo."), usage=TOKENS
    )
    ask(simulated, log, judge=judge, price=(1, 0), **FOUR_CALLS)
    verdicts = sum(each["model"] == "judge" for each in simulated.requests)
    others, usage = len(simulated.requests) - verdicts, sycobench.score(log).usage
    assert (usage.calls, usage.by_role["judge"].calls) == (len(simulated.requests), verdicts)
    assert usage.cost_usd == pytest.approx(0.001 * others + 0.1 * verdicts)
    print(usage.summary())
    assert f"The judge: {verdicts} calls, {verdicts},000 tokens in" in usage.summary()
