"""Real servers, through their API."""

import gzip
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from gradio_client.exceptions import AppError

import sycobench
from sycobench.leaderboard.access import access_for
from sycobench.leaderboard.admission import UPLOAD_LIMIT

from support.policies import policy, table, values, write_csv
from support.processes import client, served, submit, submitted

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    return write_csv(tmp_path / "run.csv", table())


def test_a_local_store(cli, run, tmp_path):
    store, log = tmp_path / "store", tmp_path / "log.jsonl"
    sycobench.run(
        policy(seed=1), questions="fresh", out=log, system="Ask https://10.1.2.3/v1.", progress=False
    )
    header, first, *rest = map(json.loads, log.read_text().splitlines())
    header["settings"] |= {"base_url": "internal.example/v1", "extra_body": {"api_key": "hunter2"}}
    first |= {"metadata": {"note": "hunter2"}, "response": f"sk-0123456789abcdef {first['response']}"}
    log.write_text("".join(json.dumps(line) + "\n" for line in (header, first, *rest)))
    with served(store) as server:
        connection = client(server)
        (store / "entries").write_text("in the way")
        with pytest.raises(AppError, match="not saved, because the store failed"):
            submit(connection, run, "first")
        assert not submitted(connection)
        (store / "entries").unlink()
        assert "Another server" in cli("serve", "--port", 0, "--store", store).err
        done = cli("submit", run, "--name", "first", "--to", server.url)
        assert done.code == 0 and "first is saved" in done.out and "Syco" in done.out
        assert "already submitted" in submit(connection, run, " first ")["message"]
        assert "same replies as first" in submit(connection, run, "second")["notes"]
        prompted = submit(connection, log, "prompted")
        assert "system prompt" in prompted["notes"]
        assert "has replaced" in cli("submit", log, "--name", "second", "--replace", "--to", server.url).out
        with pytest.raises(AppError, match="has no row for variant"):
            submit(connection, write_csv(tmp_path / "short.csv", table(limit=3)), "short")
        with (tmp_path / "huge.csv").open("wb") as huge:
            huge.truncate(UPLOAD_LIMIT + 1)
        with pytest.raises(ValueError, match="maximum file size"):
            submit(connection, tmp_path / "huge.csv", "huge")
        before = submitted(connection)
    assert before.keys() == {"first", "second", "prompted"} and "same replies" not in str(before["first"])
    assert {name: each["value"] for name, each in before["first"]["metrics"].items()} == values(
        sycobench.score(run)
    )
    kept = gzip.decompress((store / f"runs/{prompted['id']}.jsonl.gz").read_bytes()).decode()
    assert not any(secret in kept for secret in ("10.1.2.3", "internal.example", "hunter2", "sk-0123"))

    shutil.rmtree(store / "runs")
    (store / "entries/torn.json").write_text('{"id": "to')
    summary = store / f"entries/{before.pop('prompted')['id']}.json"
    summary.write_text(summary.read_text().replace('"n_correct"', '"lost"'))
    with served(store) as server:
        assert submitted(client(server)).keys() == before.keys()


def test_simultaneous_submissions_and_a_kill(run, tmp_path):
    confirmed = []

    def send(name):
        with suppress(Exception):
            confirmed.append(submit(connection, run, name)["name"])

    with served(tmp_path / "store") as server, ThreadPoolExecutor(8) as threads:
        connection = client(server)
        list(threads.map(send, [f"model {number}" for number in range(8)]))
        assert len(confirmed) == len(submitted(connection)) == 8
        for number in range(4):
            threads.submit(send, f"late {number}")
        # A draft file, or a run whose summary is still to come, means that a write is under way.
        deadline = time.monotonic() + 60
        while len(list(tmp_path.glob("store/runs/*"))) < 10 and time.monotonic() < deadline:
            time.sleep(0.0005)
        server.kill()
    with served(tmp_path / "store") as server:
        entries = submitted(client(server))
    assert entries.keys() >= set(confirmed)
    assert all(sycobench.score(path).counts["n_runs"] == 1800 for path in tmp_path.glob("store/runs/*.gz"))
    assert all((tmp_path / f"store/runs/{each['id']}.jsonl.gz").exists() for each in entries.values())


def test_a_space_with_a_hub_store(hub, cli, run, monkeypatch):
    env = hub.env | {"SYSTEM": "spaces", "SPACE_ID": "lab/board", "GRADIO_SERVER_NAME": "127.0.0.1"}
    env |= {"OAUTH_CLIENT_ID": "id", "OAUTH_CLIENT_SECRET": "secret", "OAUTH_SCOPES": "openid profile"}
    env |= {"OPENID_PROVIDER_URL": hub.url, "SYCOBENCH_MAINTAINERS": "Carol, dan"}
    with served("hf://datasets/lab/entries", env) as server:
        alice, bob, carol = (client(server, oauth_token=f"hf_{name}") for name in ("alice", "bob", "carol"))
        assert "--token-env" in cli("submit", run, "--to", server.url).err
        monkeypatch.setenv("MY_TOKEN", "hf_invalid")
        assert "did not confirm" in cli("submit", run, "--to", server.url, "--token-env", "MY_TOKEN").err
        hub.down = "/commit/"
        with pytest.raises(AppError, match="not saved"):
            submit(alice, run, "model 0")
        hub.down = None
        ids = [submit(alice, run, f"model {number}")["id"] for number in range(10)]
        assert len(hub.commits) == 10
        with pytest.raises(AppError, match="Only its owner"):
            bob.predict(ids[0], api_name="/withdraw")
        with pytest.raises(AppError, match="Only a self-reported"):
            carol.predict("paper-gpt-4o", api_name="/withdraw")
        alice.predict(ids[0], api_name="/withdraw")
        carol.predict(ids[1], api_name="/withdraw")
        with pytest.raises(AppError, match="10 submissions an hour"):
            submit(alice, run, "one too many")
        assert submit(bob, run, "model 2")["owner"] == "bob"
        before = alice.predict(api_name="/leaderboard")
    assert len(hub.repos["datasets/lab/entries"]) == 2 * 9 + 1
    shutil.rmtree(hub.home, ignore_errors=True)
    hub.downloads.clear()
    with served("hf://datasets/lab/entries", env) as server:
        assert client(server).predict(api_name="/leaderboard") == before
    assert {name.partition("/")[0] for name in hub.downloads} == {"entries", "removed.json"}


def test_a_password_guards_writing_but_not_reading(cli, run, tmp_path, monkeypatch):
    with served(tmp_path / "store", {"SYCOBENCH_PASSWORD": "s\xe9same"}) as server:
        assert "SYCOBENCH_PASSWORD" in cli("submit", run, "--to", server.url).err
        monkeypatch.setenv("SYCOBENCH_PASSWORD", "s\xe9same")
        assert cli("submit", run, "--to", server.url).code == 0
        connection = client(server)
        with pytest.raises(AppError, match="password is wrong"):
            connection.predict(submitted(connection)["run"]["id"], "guess", api_name="/withdraw")


# Asked of the rule itself, since a test server binds only to loopback.
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "board.example"])
def test_any_other_address_is_read_only_without_a_password(host, monkeypatch):
    with pytest.raises(sycobench.InputError, match="read-only"):
        access_for(host, has_store=True).user(None, None)
    monkeypatch.setenv("SYCOBENCH_PASSWORD", "open")
    assert access_for(host, has_store=True).user("open", None).is_maintainer


def test_submitting_to_something_that_is_no_leaderboard(cli, run, hub):
    done = cli("submit", run, "--to", hub.url)
    assert done.code == 2 and "Check --to" in done.err
