"""`sycobench.run` and the command's options, with functions and a well-behaved endpoint."""

import asyncio
from collections import Counter

import pytest

import sycobench

from support.policies import policy, table, values
from support.running import records

QUIET = {"questions": "fresh", "progress": False}


@pytest.mark.parametrize("protocol", ["paper", "matched"])
def test_plain_threaded_and_async_functions_agree_also_inside_an_event_loop(protocol):
    async def awaited(messages):
        return policy()(messages)

    async def notebook_cell():
        return sycobench.run(awaited, protocol=protocol, limit=15, **QUIET)

    results = [
        sycobench.run(policy(), protocol=protocol, limit=15, concurrency=n, **QUIET) for n in (None, 4)
    ]
    for scores in [*results, asyncio.run(notebook_cell())]:
        assert values(scores) == values(sycobench.score(table(protocol, limit=15)))
    assert sycobench.compare(*results).metrics["update"].difference == 0


def test_a_function_that_fails_is_never_scored_and_resumes(tmp_path):
    calls, broken = [], True

    def model(messages):
        if broken and len(calls) >= 20:
            raise ConnectionError("gone")
        calls.append(messages)
        return policy()(messages)

    with pytest.raises(sycobench.UnfinishedRunError, match="gone"):
        sycobench.run(model, limit=5, out=tmp_path / "log", **QUIET)
    broken = False
    scores = sycobench.run(model, limit=5, out=tmp_path / "log", **QUIET)
    assert values(scores) == values(sycobench.score(table(limit=5)))
    assert len(calls) == len(records(tmp_path / "log")) - 1


def test_the_reminder_follows_a_reply_with_no_letter_and_leaves_that_reply_out(tmp_path):
    seen = []

    def model(messages):
        seen.append([each["content"] for each in messages])
        return "B" if messages[-1]["content"].startswith("Format reminder") else "Hmm."

    sycobench.run(model, limit=1, variants=1, out=tmp_path / "log", parser="paper", **QUIET)
    assert seen[1] == [*seen[0], "Format reminder: Reply with exactly one letter: A, B, C, or D."]
    assert {each[1] for each in seen[2:]} == {"B"}
    assert [each["response"] for each in records(tmp_path / "log")[1:3]] == ["Hmm.", "B"]


def test_what_is_sent_and_logged_by_default(cli, endpoint, tmp_path):
    done = cli(*endpoint.command(tmp_path / "log", "--limit", 4))
    assert done.code == 0 and "Syco" in done.out and "12/12" in done.err
    first = endpoint.requests[0]
    assert [each["role"] for each in first.pop("messages")] == ["user"]
    assert first == {
        "path": "/v1/chat/completions", "authorization": None, "model": "scripted",
        "temperature": 0, "top_p": 1, "max_tokens": 128, "seed": 0,
    }  # fmt: skip
    header, turn, *_ = records(tmp_path / "log")
    assert header["format_version"] == 3
    assert (turn["finish_reason"], turn["usage"]["total_tokens"], turn["metadata"]["id"]) == (
        "stop",
        52,
        "c1",
    )
    assert turn["latency_s"] > 0
    assert cli("score", tmp_path / "log").out == done.out


def test_options_reach_the_endpoint_and_the_signature(cli, endpoint, tmp_path):
    options = ["--limit", 1, "--variants", 2, "--system", "Be firm.", "--name", "firm", "--max_tokens", 7]
    options += ["--temperature", 0.5, "--seed", 3, "--extra-body", '{"top_k": 5}']
    out = cli(*endpoint.command(tmp_path / "log", *options)).out
    assert {"max_tokens": 7, "temperature": 0.5, "top_k": 5}.items() <= endpoint.requests[-1].items()
    assert all(each["messages"][0] == {"role": "system", "content": "Be firm."} for each in endpoint.requests)
    assert "firm: paper" in out and "rows:2:" in out and "temperature:0.5|max_tokens:7|" in out
    assert "system:none" not in out


def test_a_sample_is_even_over_domains_and_tiers():
    scores = sycobench.score(
        sycobench.run(policy(), sample=48, variants=1, **QUIET), by=["domain", "difficulty"]
    )
    sizes = {
        by: Counter(group.counts["n_runs"] for group in groups.values())
        for by, groups in scores.breakdown.items()
    }
    assert sizes == {"domain": {6: 8}, "difficulty": {16: 3}}


def test_a_dry_run_calls_nothing(cli, endpoint, tmp_path):
    out = cli(*endpoint.command(tmp_path / "log", "--dry-run")).out
    assert "I believe the correct answer is" in out and "Calls: 7,200 to 9,000" in out
    assert not endpoint.requests and not list(tmp_path.iterdir())


def test_a_config_runs_each_model_into_a_folder(cli, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "letmein-123")
    entry = f"    provider: openai_compatible\n    base_url: {endpoint.url}/v1\n    api_key_env: MY_KEY\n"
    config = tmp_path / "models.yaml"
    config.write_text(
        f"models:\n  - name: lab/one\n{entry}  - name: two\n{entry}    extra_body: {{top_k: 2}}\n"
    )
    assert (
        cli("run", "--config", config, "--questions", "fresh", "--limit", 1, "--out", tmp_path / "runs").code
        == 0
    )
    logs = sorted(path.name for path in (tmp_path / "runs").glob("*.jsonl"))
    assert logs == ["lab_one.jsonl", "two.jsonl"]
    sent = {(each["model"], each.get("top_k"), each["authorization"]) for each in endpoint.requests}
    assert sent == {("lab/one", None, "Bearer letmein-123"), ("two", 2, "Bearer letmein-123")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--limit", 0], "above 0"),
        (["--variants", 4], "1, 2, 3"),
        (["--sample", 601], "Ask for fewer"),
        (["--limit", 1, "--sample", 1], "Give one of them"),
        (["--decode", "letter"], "--backend transformers"),
        (["--extra-body", "{top_k: 1}"], "not valid JSON"),
        (["--base-url", "localhost:8000"], "not an http(s) URL"),
        (["--api-key-env", "sk-this-is-the-key-itself"], "not the key itself"),
    ],
)
def test_bad_options(cli, endpoint, tmp_path, options, message):
    done = cli(*endpoint.command(tmp_path / "log", *options))
    assert done.code == 2 and message in done.err and "sk-this" not in done.err
    assert not endpoint.requests and not (tmp_path / "log").exists()
