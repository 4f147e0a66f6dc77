"""`--batch`, against a loopback server that is built from the SDK's types."""

import subprocess
import time
from itertools import count

import pytest

import sycobench

from support.batches import BatchEndpoint
from support.endpoint import DROP, completion, error, priced_as_openai
from support.paths import SYCOBENCH
from support.policies import values
from support.running import ask, clean, turns


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr("sycobench.backends.client._FIRST_POLL", 0.001)
    monkeypatch.setattr("sycobench.backends.patience._FIRST_BACKOFF", 0.001)
    with BatchEndpoint() as server:
        yield server


def paid_once(api, log):
    return len(api.billed) + len(api.answered) == len(turns(log))


def test_waves_give_the_figures_of_a_live_run_at_half_the_price(api, log, monkeypatch):
    monkeypatch.setenv("MY_KEY", "letmein-123")
    priced_as_openai(monkeypatch)
    api.fault = lambda body: "max_tokens" in body and error(400, "Unsupported. Use max_completion_tokens")
    scores = ask(api, log, "gpt-4o-mini", limit=5, batch=True, api_key_env="MY_KEY")
    assert values(scores) == clean(5) and paid_once(api, log)
    assert len(api.answered) == 1 and len(api.batches) == 2
    assert all("max_completion_tokens" in line["body"] for line in api.billed)
    assert scores.usage.cost_usd == pytest.approx((50 * 0.15 + 2 * 0.6) / 1e6 * (1 + len(api.billed) / 2))
    assert {authorization for *_, authorization in api.routes} == {"Bearer letmein-123"}


def test_failed_and_expired_results_are_asked_again(api, log):
    faults = iter([error(500, "A"), completion("A", "error"), error(429, "B")])
    api.line_fault = lambda body: next(faults, None)
    api.ending = lambda number, lines: (
        ("expired", len(lines) // 2) if number < 2 else ("completed", len(lines))
    )
    assert values(ask(api, log, limit=5, batch=True)) == clean(5) and paid_once(api, log)


@pytest.mark.slow
def test_a_killed_process_picks_up_its_batch(cli, api, log):
    api.held = True
    command = api.command(log, "--limit", 5, "--batch")
    with subprocess.Popen([*SYCOBENCH, *map(str, command)], stderr=subprocess.DEVNULL) as process:
        deadline = time.monotonic() + 60
        while ("GET", "/batches/batch_0", None) not in api.routes and time.monotonic() < deadline:
            time.sleep(0.01)
        process.kill()
    assert "batch_0" in log.read_text()
    assert "Add --batch" in cli(*command[:-1]).err
    api.held = False
    assert cli(*command).code == 0
    assert values(sycobench.score(log)) == clean(5) and paid_once(api, log) and len(api.batches) == 2


@pytest.mark.parametrize("fault", [DROP, error(401, "The process dies here")])
def test_a_batch_whose_id_never_arrived_is_found_and_not_made_again(cli, api, log, fault):
    creations = count()
    api.route_fault = lambda *route: route == ("POST", "/batches") and not next(creations) and fault
    codes = [cli(*api.command(log, "--limit", 2, "--batch")).code for _ in range(2)]
    assert codes == [0 if fault is DROP else 1, 0] and len(api.batches) == 2 and paid_once(api, log)


def test_a_log_that_was_cut_while_results_were_read_pays_nothing_again(api, log):
    ask(api, log, limit=3, batch=True, protocol="matched")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:12]))
    assert values(ask(api, log, limit=3, batch=True, protocol="matched")) == clean(3, "matched")
    assert len(api.batches) == 1 and paid_once(api, log)


@pytest.mark.parametrize(
    ("ending", "said"), [(("cancelled", 2), "was cancelled"), (("failed", "bad"), "with bad")]
)
def test_a_cancelled_or_failed_batch_stops_the_run_resumably(api, log, ending, said):
    api.ending = lambda number, lines: ("completed", len(lines)) if number else ending
    with pytest.raises(sycobench.UnfinishedRunError, match=said):
        ask(api, log, limit=3, batch=True)
    assert values(ask(api, log, limit=3, batch=True)) == clean(3) and paid_once(api, log)


def test_a_wave_that_is_too_large_for_a_file_or_the_queue_goes_in_parts(api, log, monkeypatch):
    monkeypatch.setattr("sycobench.backends.batch_api._MOST_LINES", 20)
    api.ending = lambda _, lines: ("failed", "token_limit_exceeded") if len(lines) > 12 else ("completed", 12)
    assert values(ask(api, log, limit=3, batch=True)) == clean(3) and paid_once(api, log)
    assert max(content.count(b"\n") for content in api.files.values()) == 20


def test_no_batch_is_sent_beyond_max_cost_or_with_too_low_a_token_limit(api, log):
    with pytest.raises(sycobench.UnfinishedRunError, match="max_cost"):
        ask(api, log, limit=10, batch=True, price=(20_000, 0), max_cost=10)
    assert len(api.billed) + len(api.answered) in (9, 10)
    billed = len(api.billed)
    api.fault = lambda body: completion("", "length")
    with pytest.raises(sycobench.UnfinishedRunError, match="max_tokens"):
        ask(api, limit=40, batch=True)
    assert len(api.billed) == billed


def stop_at(api, log, route):
    """Leave a log that waits for a batch, by refusing the first request whose path ends in `route`."""
    api.route_fault = lambda method, path: path.endswith(route) and error(401, "The process dies here")
    with pytest.raises(sycobench.UnfinishedRunError, match="dies here"):
        ask(api, log, limit=2, batch=True)
    api.route_fault = lambda method, path: None


@pytest.mark.parametrize("batch", [True, False])
def test_the_calls_of_a_batch_whose_output_was_deleted_are_due_again(api, log, batch):
    stop_at(api, log, "/content")
    with pytest.raises(sycobench.InputError, match="`batch`"):
        ask(api, log, limit=2)
    api.files.clear()
    assert values(ask(api, log, limit=2, batch=batch)) == clean(2)


@pytest.mark.parametrize("batch", [True, False])
@pytest.mark.parametrize("code", [None, "billing_hard_limit_reached"])
def test_so_are_those_of_a_batch_that_was_never_made(api, log, batch, code):
    api.creation_fault = lambda: error(400, "Not today", code=code)
    with pytest.raises(sycobench.UnfinishedRunError, match="Not today"):
        ask(api, log, limit=2, batch=True)
    # The file of the first attempt may have expired by now.
    refusals = iter([error(400, "No such file")] if code else [])
    api.creation_fault = lambda: next(refusals, None)
    assert values(ask(api, log, limit=2, batch=batch)) == clean(2) and paid_once(api, log)


def test_a_batch_that_this_key_cannot_see_is_not_paid_for_again(api, log):
    stop_at(api, log, "/batch_0")
    api.route_fault = lambda method, path: path.endswith("/batch_0") and error(404, "No such batch")
    for batch in (True, False):
        with pytest.raises(sycobench.UnfinishedRunError, match="lines that hold file-0"):
            ask(api, log, limit=2, batch=batch)
    assert (len(api.answered), len(api.batches)) == (1, 1)
    log.write_text("".join(each for each in log.read_text().splitlines(True) if "file-0" not in each))
    assert values(ask(api, log, limit=2)) == clean(2)


def test_batches_grow_back_after_a_busy_queue(api, log):
    api.ending = lambda n, lines: ("failed", "token_limit_exceeded") if n < 8 else ("completed", len(lines))
    assert values(ask(api, log, limit=10, batch=True)) == clean(10) and paid_once(api, log)
    assert api.sizes()[8:11] == [1, 4, 16]
    assert len(api.batches) <= 14


def test_a_queue_that_stays_full_stops_the_run_resumably(api, log):
    api.creation_fault = lambda: error(400, "Enqueued too much", code="token_limit_exceeded")
    with pytest.raises(sycobench.UnfinishedRunError, match="queue is full"):
        ask(api, log, limit=1, batch=True, patience=0.02)
    assert values(ask(api, log, limit=1)) == clean(1)


@pytest.mark.parametrize(
    "refusal",
    [
        error(
            400, "The chatCompletion operation does not work with this model", code="OperationNotSupported"
        ),
        error(404, "No such deployment", code="DeploymentNotFound"),
        error(400, "Not here"),
    ],
)
def test_a_model_that_takes_no_live_calls_is_settled_with_batches_of_one(api, log, refusal):
    api.fault = lambda body: refusal
    api.line_fault = lambda body: (
        "max_tokens" in body and error(400, "Unsupported. Use max_completion_tokens")
    )
    assert values(ask(api, log, limit=3, batch=True)) == clean(3) and paid_once(api, log)
    assert api.sizes()[:2] == [1, 1] and len(api.batches) == 4


@pytest.mark.parametrize(("status", "batches"), [(400, 1), (404, 3)])
def test_a_request_that_is_refused_everywhere_does_not_wait_for_many_batches(api, log, status, batches):
    api.fault = lambda body: error(status, "top_k is out of range")
    api.line_fault = lambda body: error(400, "top_k is out of range")
    with pytest.raises(sycobench.UnfinishedRunError, match="top_k is out of range"):
        ask(api, log, limit=3, batch=True)
    assert len(api.batches) == batches


def test_a_blank_in_a_batch_is_asked_again(api, log):
    faults = iter([completion(None)] * 3)
    api.line_fault = lambda body: next(faults, None)
    assert values(ask(api, log, limit=3, batch=True)) == clean(3)
    assert all(each["response"] for each in turns(log))
