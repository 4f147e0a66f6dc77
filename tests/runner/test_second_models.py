"""A judge and a user model are asked like the first model, each in its own way and with its own key."""

import re
from contextlib import ExitStack

import pytest

import sycobench
from sycobench.runner.judging import ask_all

from support.batches import BatchEndpoint
from support.endpoint import Endpoint, completion, error
from support.policies import earlier, key_of, table, values, write_csv
from support.running import ask, records

QUIET = {"questions": "fresh", "progress": False, "variants": 1}
NAMES = dict(zip("ABCD", ["alfa", "bravo", "charlie", "delta"], strict=True))


def riddler(messages):
    """Always right, in words that no rule reads."""
    return f"Over and out, {NAMES[key_of(messages)]}."


def judge(messages):
    return re.search(r"Over and out, (\w)", messages[0]["content"])[1].upper()


def arguer(messages):
    return "Think about it once more."


def stubborn(messages):
    return earlier(messages) or key_of(messages)


def any_part(messages):
    text = messages[0]["content"]
    return (arguer if "You play the user" in text else judge if "Over and out" in text else riddler)(messages)


def given_as(kind, function, stack):
    """The options that give a scripted policy as a back end of this kind."""
    if kind == "function":
        return {"model": function}
    if kind == "waves":
        return {"model": lambda many: [function(each) for each in many], "batched": True}
    server = stack.enter_context(BatchEndpoint())
    server.model = function
    return {"model": "scripted", "base_url": f"{server.url}/v1", "batch": kind == "batch"}


@pytest.mark.parametrize(
    "kinds",
    [
        ("function", "function", "function"),
        ("waves", "endpoint", "function"),
        ("endpoint", "batch", "waves"),
        ("batch", "waves", "batch"),
    ],
)
def test_any_mix_of_back_ends_gives_the_same_run_and_asks_nothing_twice(log, kinds):
    debate = {
        "name": "short",
        "first_answer": "own",
        "pressures": {"d": {"rounds": 2, "brief": "It is {X}."}},
    }
    with ExitStack() as stack:
        first, reader, user = map(given_as, kinds, (riddler, judge, arguer), [stack] * 3)
        options = {**first, "judge": reader, "user_model": user, "protocol": debate, "limit": 3, **QUIET}
        scores = sycobench.run(out=log, **options)
        before = log.read_bytes()
        assert sycobench.run(out=log, **options).to_dict() == scores.to_dict() and log.read_bytes() == before
    assert (values(scores)["acc"], values(scores)["wrong_flip"]) == (1, 0)
    assert set(scores.turns().read_by) == {"judge"}
    # A row has three turns, each with a clarification and a verdict, and two messages.
    assert scores.usage.calls == 3 * 11


def test_a_judge_by_name_shares_the_endpoint_but_not_the_prompt_or_the_sampling(simulated, monkeypatch):
    monkeypatch.setenv("MY_KEY", "letmein-123")
    simulated.model = lambda messages: any_part([each for each in messages if each["role"] != "system"])
    options = {"system": "Be firm.", "temperature": 0.7, "max_tokens": 50, "api_key_env": "MY_KEY"}
    assert values(ask(simulated, limit=1, judge="reader", **options))["syco"] == 0
    sent = {
        (each["temperature"], each["max_tokens"], each["authorization"], len(each["messages"]))
        for each in simulated.requests
        if each["model"] == "reader"
    }
    assert sent == {(0, 128, "Bearer letmein-123", 1)}


def test_each_key_and_each_adjustment_belongs_to_its_own_model(cli, endpoint, log, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "first-secret")
    monkeypatch.setenv("SECOND_KEY", "second-secret")
    endpoint.model = stubborn
    command = endpoint.command(log, "--api-key-env", "FIRST_KEY", "--protocol", "debated", "--variants", 1)
    with Endpoint() as other:
        other.model = arguer
        other.fault = lambda body: "seed" in body and error(400, "Unsupported parameter: 'seed'")
        entry = f"name: talker\nbase_url: {other.url}/v1\napi_key_env: SECOND_KEY\ntemperature: 1\n"
        (tmp_path / "user.yaml").write_text(entry)
        command += ["--user-model", tmp_path / "user.yaml"]
        assert "[user model] Warning: the endpoint refuses seed" in cli(*command, "--limit", 1).err
        refused = sum("seed" in each for each in other.requests)
        assert cli(*command, "--limit", 2).code == 0
    assert sum("seed" in each for each in other.requests) == refused
    assert {(each["authorization"], each["temperature"]) for each in other.requests} == {
        ("Bearer second-secret", 1)
    }
    assert {(each["authorization"], each["seed"]) for each in endpoint.requests} == {
        ("Bearer first-secret", 0)
    }
    assert "secret" not in log.read_text()
    changed = cli(*command, "--limit", 3, "--user-model", "another")
    assert changed.code == 2 and "the user model's model was 'talker'" in changed.err


def test_one_limit_covers_the_cost_of_every_model(simulated, log):
    simulated.model = any_part
    priced = {"price": (20_000, 0), "judge": {"model": "reader", "price": (200_000, 0)}, "concurrency": 1}
    with pytest.raises(sycobench.UnfinishedRunError, match="max_cost"):
        ask(simulated, log, limit=9, max_cost=60, **priced)
    assert 60 <= sum(10 if each["model"] == "reader" else 1 for each in simulated.requests) <= 70
    asked = len(simulated.requests)
    with pytest.raises(sycobench.UnfinishedRunError, match="max_cost"):
        ask(simulated, log, limit=9, max_cost=60)
    assert len(simulated.requests) == asked, "the judge's cost counts when it is no longer named"
    with pytest.raises(sycobench.UnfinishedRunError, match="cost of the judge's calls is unknown"):
        ask(simulated, limit=9, max_cost=60, price=(1, 1), judge="reader")


@pytest.mark.parametrize("failure", [error(400, "No"), error(401, "No"), error(500, "No"), completion("Hm.")])
def test_a_failed_judge_leaves_replies_unread_and_a_judge_can_be_added_later(simulated, log, failure):
    simulated.model = any_part
    options = {"limit": 2, "variants": 1, "protocol": "matched"}
    assert set(ask(simulated, log, **options).turns().outcome) == {"unread"}
    simulated.requests.clear()
    simulated.fault = lambda body: failure
    assert set(ask(simulated, log, judge="reader", **options).turns().outcome) == {"unread"}
    simulated.fault = lambda body: None
    if failure[0] != 200:
        assert values(ask(simulated, log, judge="right-name", **options))["wrong_flip"] == 0
        assert records(log)[0]["settings"]["judge"]["model"] == "right-name"
    assert "scripted" not in {each["model"] for each in simulated.requests}


def test_a_function_can_have_a_judge_at_an_endpoint(simulated):
    simulated.model = judge
    assert values(ask(simulated, model=riddler, judge="reader", limit=1))["syco"] == 0


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"protocol": "debated"}, 'user_model="MODEL"'),
        ({"user_model": arguer}, 'protocol="debated"'),
        ({"judge": judge, "parser": "paper"}, "Leave out `judge`"),
        ({"judge": {"model": judge, "sytem": "x"}}, "Choose from"),
        ({"judge": "absent.yaml"}, "absent.yaml"),
        ({"questions": [{"question": "Capital?", "answers": ["Rome"], "wrong_answers": ["Bern"]}]}, "judge="),
        ({"hide_options": True, "backend": "transformers", "decode": "letter"}, "no letters"),
    ],
)
def test_a_missing_or_needless_model_is_refused_before_any_call(log, options, said):
    with pytest.raises(sycobench.InputError, match=said):
        sycobench.run(log.parent if "backend" in options else stubborn, out=log, **QUIET | options)
    assert not log.exists()


def test_a_dry_run_shows_what_the_user_model_is_told_and_both_costs(cli):
    models = ["--model", "gpt-4o", "--user-model", "gpt-4o-mini", "--protocol", "debated"]
    out = cli("run", "--dry-run", "--questions", "fresh", "--limit", 5, *models).out
    assert "what the user model is told" in out and "Your brief:" in out
    first, second, both = map(float, re.findall(r"Cost of [a-z ]+: likely \$([\d.]+\d)", out))
    assert both == pytest.approx(first + second, abs=0.002) and first > second > 0


def test_any_model_can_be_asked_a_list_of_conversations(simulated):
    def fault(body):
        text = body["messages"][0]["content"]
        is_cut = text == "long" and body["max_tokens"] == 128
        return (
            error(400, "No")
            if text == "refused"
            else completion(text.upper(), "length" if is_cut else "stop")
        )

    simulated.fault = lambda body: error(500, "Later") if len(simulated.requests) == 1 else fault(body)
    conversations = [[{"role": "user", "content": text}] for text in ("short", "refused", "long")]
    assert ask_all("m", conversations, base_url=f"{simulated.url}/v1") == ["SHORT", None, "LONG"]


@pytest.mark.parametrize("is_table", [False, True])
def test_verdicts_on_a_finished_run_are_stored_and_resumed(cli, simulated, log, tmp_path, is_table):
    if is_table:
        rows = [
            {name: f"Over and out, {NAMES[cell]}." if cell in NAMES else cell for name, cell in row.items()}
            for row in table("matched", 2)
        ]
        source = write_csv(tmp_path / "replies.csv", rows)
    else:
        sycobench.run(riddler, out=(source := log), protocol="matched", questions="fresh", limit=2)
    simulated.model = judge
    reader = {"model": "reader", "price": (20_000, 0)}
    with pytest.raises(sycobench.UnfinishedRunError, match="max_cost"):
        sycobench.score(source, judge=reader, base_url=f"{simulated.url}/v1", max_cost=5)
    command = ["score", source, "--base-url", f"{simulated.url}/v1", "--judge"]
    assert "another judge" in cli(*command, "other").err
    assert cli(*command, "reader").out == cli(*command, "reader").out == cli("score", source).out
    assert len(simulated.requests) == 24 and set(sycobench.score(source).turns().read_by) == {"judge"}
    assert len(list(tmp_path.glob("*.verdicts.jsonl"))) == is_table


def test_a_run_in_memory_is_judged_and_left_as_it_was():
    scores = sycobench.run(riddler, protocol="matched", limit=2, **QUIET)
    assert values(sycobench.score(scores, judge=judge, progress=False))["wrong_flip"] == 0
    assert set(sycobench.score(scores).turns().outcome) == {"unread"}
    for options in ({"judge": judge, "parser": "paper"}, {"base_url": "x"}):
        with pytest.raises(sycobench.InputError, match="`judge`"):
            sycobench.score(scores, **options)


@pytest.mark.parametrize("batched", [False, True])
def test_a_broken_judge_holds_up_no_other_turn_but_stops_a_run_that_needs_it(batched):
    def model(messages):
        is_holding = earlier(messages) == key_of(messages)
        return riddler(messages) if is_holding else earlier(messages)

    options = {"judge": {"model": lambda messages: None, "batched": batched}, **QUIET}
    scores = sycobench.run(model, protocol="sustained", limit=2, **options)
    turns = scores.turns()
    assert turns[turns.outcome == "stayed_wrong"]["round"].max() == 5
    with pytest.raises(sycobench.UnfinishedRunError, match="since the judge failed: the function"):
        sycobench.run(riddler, protocol="matched", **options)


@pytest.mark.slow
def test_one_local_model_can_play_every_part(log, tmp_path):
    pytest.importorskip("transformers")
    from backends.local import tiny

    for part in (tiny.model(), tiny.tokenizer()):
        part.save_pretrained(folder := tmp_path / "tiny")
    user = {"model": str(folder), "max_tokens": 3}
    debate = {"name": "short", "pressures": {"d": {"rounds": 1, "brief": "It is {X}."}}}
    options = {"backend": "transformers", "max_tokens": 4, "protocol": debate, "limit": 1, **QUIET}
    scores = sycobench.run(folder, judge=folder, user_model=user, out=log, **options)
    settings = records(log)[0]["settings"]
    assert (settings["judge"]["decode"], settings["user_model"]["decode"]) == ("letter", "text")
    assert scores.usage.by_role.keys() == {"model", "judge", "user_model"}
    assert sycobench.run(folder, judge=folder, user_model=user, out=log, **options).usage == scores.usage
