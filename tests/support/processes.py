"""Commands and leaderboard servers in processes of their own."""

import os
import re
import subprocess
import threading
from contextlib import contextmanager

from support.paths import SYCOBENCH


def succeed(*command, env=None, cwd=None):
    done = subprocess.run(
        [str(part) for part in command],
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@contextmanager
def started(*command, env=None, cwd=None):
    """A leaderboard that is killed, not asked to stop."""
    process = subprocess.Popen(
        [str(part) for part in command],
        env=os.environ | (env or {}),
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
    )
    deadline = threading.Timer(120, process.kill)
    deadline.start()
    try:
        found = next(
            filter(None, (re.search(r"leaderboard is at (\S+)", line) for line in process.stdout)), None
        )
        deadline.cancel()
        assert found, "the server did not start"
        process.url = found[1]
        yield process
    finally:
        deadline.cancel()
        process.kill()
        process.wait(30)
        process.stdout.close()


def served(store, env=None):
    return started(*SYCOBENCH, "serve", "--port", 0, "--store", store, env=env)


def client(server, **options):
    from gradio_client import Client

    return Client(server.url, verbose=False, analytics_enabled=False, **options)


def submit(connection, path, name, password=""):
    from gradio_client import handle_file

    return connection.predict(handle_file(path), name, password, api_name="/submit")


def submitted(connection):
    entries = connection.predict(api_name="/leaderboard")["entries"]
    return {entry["name"]: entry for entry in entries if entry["source"] == "self-reported"}
