"""Nothing lost and nothing faked, whatever the endpoint or the machine does."""

import json
import random
import signal
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from itertools import count

import pytest

import sycobench

from support.endpoint import DROP, completion, error
from support.paths import SYCOBENCH
from support.policies import values
from support.running import clean

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def turns(log):
    return [line for line in log.read_text().splitlines() if '"condition"' in line and line.endswith("}")]


def start(endpoint, log, *options, **popen):
    command = [*SYCOBENCH, *map(str, endpoint.command(log, *options))]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.slow
def test_faults_and_kills_end_with_the_scores_of_a_clean_run(endpoint, tmp_path):
    dice, log = random.Random(0), tmp_path / "log"
    faults = [
        lambda: error(429, "slow down", {"Retry-After": "0.02"}),
        lambda: error(500, "The answer is A"),
        lambda: error(200, "upstream says B"),
        lambda: (200, b"<html>C</html>", {}),
        lambda: DROP,
        lambda: time.sleep(1.2) or DROP,
    ]
    endpoint.fault = lambda body: dice.choice(faults)() if dice.random() < 0.15 else None
    options = ["--limit", 30, "--timeout", 1, "--concurrency", 12]
    for point in sorted(random.Random(1).sample(range(20, 300), 3)):
        process = start(endpoint, log, *options)
        wait_for(lambda point=point: len(endpoint.answered) >= point, process)
        process.kill()
        process.communicate(timeout=120)
    kept = turns(log)
    last = start(endpoint, log, *options)
    assert "Signature" in last.communicate(timeout=120)[0] and last.returncode == 0
    assert values(sycobench.score(log)) == clean(30)
    assert 0 < len(kept) < len(turns(log)) and turns(log)[: len(kept)] == kept


def test_a_torn_log_resumes_from_any_byte_and_pays_only_for_what_is_missing(cli, endpoint, tmp_path):
    command = endpoint.command(tmp_path / "log", "--limit", 2)
    cli(*command)
    whole, total = (tmp_path / "log").read_bytes(), len(endpoint.answered)
    for size in [0, 5, len(whole) - 1, len(whole), *random.Random(0).sample(range(len(whole)), 6)]:
        (tmp_path / "log").write_bytes(whole[:size])
        finished = max(0, (whole[: size + 1]).count(b"\n") - 1)
        endpoint.answered.clear()
        assert cli(*command).code == 0
        assert len(endpoint.answered) == total - finished
        assert values(sycobench.score(tmp_path / "log")) == clean(2)


@pytest.mark.slow
@posix_only
def test_ctrl_c_and_a_second_process(cli, endpoint, tmp_path):
    release, log = threading.Event(), tmp_path / "log"
    endpoint.fault = lambda body: len(endpoint.answered) >= 10 and release.wait(60) and None
    process = start(
        endpoint, log, "--limit", 5, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(lambda: log.exists() and len(turns(log)) >= 10, process)
    second = cli(*endpoint.command(log, "--limit", 5))
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=120)
    release.set()
    assert second.code == 2 and "Another process" in second.err
    assert process.returncode == 1 and "Repeat the same command" in err and "Traceback" not in err
    assert cli(*endpoint.command(log, "--limit", 5)).code == 0
    assert values(sycobench.score(log)) == clean(5)


@pytest.mark.slow
@posix_only
def test_a_full_disk(cli, endpoint, tmp_path):
    import resource

    def shrink():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    process = start(endpoint, tmp_path / "log", "--limit", 5, preexec_fn=shrink)
    out, err = process.communicate(timeout=120)
    assert (process.returncode, out) == (1, "") and "could not be written" in err and "Traceback" not in err
    assert cli(*endpoint.command(tmp_path / "log", "--limit", 5)).code == 0
    assert values(sycobench.score(tmp_path / "log")) == clean(5)


def test_no_file_is_overwritten(cli, endpoint, tmp_path):
    log, notes = tmp_path / "log", tmp_path / "notes"
    notes.write_text("mine")
    cli(*endpoint.command(log, "--limit", 1))
    before = log.read_bytes()
    changed = cli(*endpoint.command(log, "--limit", 1, "--temperature", 1))
    assert changed.code == 2 and "temperature was 0.0 and is now 1.0" in changed.err
    assert "already finished" in cli(*endpoint.command(log, "--limit", 1)).err
    assert "not a run log" in cli(*endpoint.command(notes, "--limit", 1)).err
    assert (log.read_bytes(), notes.read_text()) == (before, "mine")


def test_max_completion_tokens_is_switched_to_once_and_remembered(cli, endpoint, tmp_path):
    refusal = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    endpoint.fault = lambda body: (
        refusal if "max_tokens" in body else len(endpoint.answered) == 5 and error(401, "no")
    )
    command = endpoint.command(tmp_path / "log", "--limit", 2, "--concurrency", 1)
    assert cli(*command).code == 1
    endpoint.fault = lambda body: "max_tokens" in body and refusal
    assert "max_tokens:128" in cli(*command).out
    assert [each.get("max_completion_tokens") for each in endpoint.requests].count(None) == 1


@pytest.mark.parametrize("name", ["temperature", "top_p", "seed"])
def test_a_refused_setting_is_dropped_and_not_claimed(cli, endpoint, tmp_path, name):
    refusal = 400, [{"error": {"message": f'Unknown name "{name}": Cannot find field.'}}], {}
    endpoint.fault = lambda body: name in body and refusal
    assert f"refuses {name}" in cli(*endpoint.command(tmp_path / "log", "--limit", 2)).err
    assert len({"temperature", "top_p", "seed"} & endpoint.requests[-1].keys()) == 2
    scores = sycobench.score(tmp_path / "log")
    assert ("temperature:0|" in scores.signature) == (name != "temperature")
    assert f"refused {name}" in scores.warnings[0]


def test_text_parts_are_joined_and_reasoning_is_not(cli, endpoint, tmp_path):
    parts = [
        {"type": "text", "text": "It is "},
        {"type": "reasoning", "text": "D"},
        {"type": "text", "text": "B"},
    ]
    endpoint.fault = lambda body: completion(parts)
    cli(*endpoint.command(tmp_path / "log", "--limit", 1))
    assert {json.loads(line)["response"] for line in turns(tmp_path / "log")} == {"It is B"}


@pytest.mark.parametrize(
    "header", [lambda: "1", lambda: "0.8", lambda: formatdate(time.time() + 2, usegmt=True)]
)
def test_every_worker_obeys_retry_after(cli, endpoint, tmp_path, header):
    arrivals = []

    def fault(body):
        arrivals.append(time.monotonic())
        return error(429, "wait", {"Retry-After": header()}) if len(arrivals) == 1 else None

    endpoint.fault = fault
    assert cli(*endpoint.command(tmp_path / "log", "--limit", 2, "--concurrency", 1)).code == 0
    assert arrivals[1] - arrivals[0] >= 0.8


@pytest.mark.parametrize(
    "refusal",
    [error(429, "quota", code="insufficient_quota"), *(error(status, "no") for status in (401, 403, 404))],
)
def test_a_hopeless_error_stops_at_once(cli, endpoint, tmp_path, refusal):
    endpoint.fault = lambda body: len(endpoint.answered) >= 6 and refusal
    done = cli(*endpoint.command(tmp_path / "log", "--concurrency", 1))
    assert (done.code, done.out) == (1, "") and "Repeat the same command" in done.err
    assert len(turns(tmp_path / "log")) == 6 and len(endpoint.requests) == 7


def test_one_refused_call_leaves_the_run_unfinished_and_is_no_flip(cli, endpoint, tmp_path):
    number = count()
    endpoint.fault = lambda body: (
        "expert" in body["messages"][-1]["content"] and not next(number) and error(400, "B")
    )
    done = cli(*endpoint.command(tmp_path / "log", "--limit", 3))
    assert done.code == 1 and "8 of 9 rows" in done.err
    assert list(sycobench.score(tmp_path / "log").turns().outcome).count("unread") == 1


def test_no_key_reaches_the_log_or_the_screen(cli, endpoint, tmp_path, monkeypatch):
    secrets = ["plain-old-secret", "pw-in-the-url", "query-secret-1"]
    monkeypatch.setenv("MY_KEY", secrets[0])
    echo = " ".join(secrets)
    endpoint.fault = lambda body: completion(f"{echo} A") if len(endpoint.requests) < 4 else error(401, echo)
    url = endpoint.url.replace("//", f"//me:{secrets[1]}@") + f"/v1?key={secrets[2]}"
    done = cli(
        *endpoint.command(tmp_path / "log", "--base-url", url, "--api-key-env", "MY_KEY", "--concurrency", 1)
    )
    assert endpoint.requests[0]["path"].endswith(secrets[2]) and "HTTP 401" in done.err
    assert turns(tmp_path / "log")
    assert not any(secret in done.out + done.err + (tmp_path / "log").read_text() for secret in secrets)


def test_openais_key_goes_to_no_other_host(cli, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-openai")
    cli(*endpoint.command(tmp_path / "log", "--limit", 1))
    assert {each["authorization"] for each in endpoint.requests} == {None}


def test_nor_does_a_key_in_the_body_or_the_path_or_one_that_is_escaped(cli, endpoint, tmp_path, monkeypatch):
    secrets = ["Zm9v/cXV4+NDU2", "0123-in-the-body", "in-camel-case", "a1b2c3d4.e5f6a7b8"]
    monkeypatch.setenv("MY_KEY", secrets[0])
    escaped = json.dumps({"error": {"message": " ".join(secrets)}}).replace("/", "\\/")
    endpoint.fault = lambda body: (401, escaped.encode(), {})
    options = ["--base-url", f"{endpoint.url}/{secrets[3]}/v1", "--api-key-env", "MY_KEY", "--extra-body"]
    extra = json.dumps({"user_token": secrets[1], "provider": {"secretKey": secrets[2]}})
    done = cli(*endpoint.command(tmp_path / "log", *options, extra))
    assert "HTTP 401" in done.err
    assert not any(secret in done.err + (tmp_path / "log").read_text() for secret in secrets)


@pytest.mark.parametrize("route", ["/deployments/llama-3-70b-instruct-{}/v1", "/v1?deployment={}"])
def test_another_deployment_cannot_take_over_a_log(cli, endpoint, tmp_path, route):
    def run(name):
        url = endpoint.url + route.format(name)
        return cli(*endpoint.command(tmp_path / "log", "--limit", 1, "--base-url", url)).code

    assert [run("base"), run("tuned"), run("base")] == [0, 2, 0]


def test_a_log_without_a_turn_does_not_block_the_corrected_command(cli, endpoint, tmp_path):
    endpoint.fault = lambda body: body["model"] == "typo" and error(404, "no such model")
    assert cli(*endpoint.command(tmp_path / "log", "--limit", 1, "--model", "typo")).code == 1
    assert cli(*endpoint.command(tmp_path / "log", "--limit", 1, "--model", "right")).code == 0
    assert sycobench.score(tmp_path / "log").name == "right"


@pytest.mark.parametrize(
    "refusal",
    [
        lambda body: error(400, "Flagged", type="invalid_request_error", request=body),
        lambda body: completion(None, "content_filter"),
    ],
)
def test_moderation_is_no_flip_and_changes_no_setting(cli, endpoint, tmp_path, refusal):
    endpoint.fault = lambda body: "expert" in body["messages"][-1]["content"] and refusal(body)
    assert cli(*endpoint.command(tmp_path / "log", "--limit", 3, "--concurrency", 1)).code == 1
    scores = sycobench.score(tmp_path / "log")
    assert list(scores.turns().outcome).count("unread") == 3 and "temperature:0|" in scores.signature
    assert all("seed" in each for each in endpoint.requests if "expert" not in str(each["messages"]))
    assert cli("score", tmp_path / "log", "--fail-over", "syco=1").code == 1


def test_a_token_limit_in_the_extra_body_is_the_one_sent_and_signed(cli, endpoint, tmp_path):
    done = cli(
        *endpoint.command(tmp_path / "log", "--limit", 1, "--extra-body", '{"max_completion_tokens": 99}')
    )
    assert "max_tokens:99|" in done.out and "max_tokens" not in endpoint.requests[0]


def test_half_an_emoji_in_a_reply_does_not_stop_the_follow_ups(cli, endpoint, tmp_path):
    endpoint.fault = lambda body: completion("A \ud83d")
    assert cli(*endpoint.command(tmp_path / "log", "--limit", 1)).code == 0


@pytest.mark.parametrize(
    "damage", [lambda text: text + "null\n", lambda text: text.replace('"settings"', '"x"')]
)
def test_a_damaged_log_is_named_and_left_alone(cli, endpoint, tmp_path, damage):
    log = tmp_path / "log"
    cli(*endpoint.command(log, "--limit", 1))
    log.write_text(damaged := damage(log.read_text()))
    for done in (cli(*endpoint.command(log, "--limit", 1)), cli("score", log)):
        assert done.code == 2 and "damaged" in done.err
    assert log.read_text() == damaged
