"""`submit` keeps the user's saved Hugging Face login to itself."""

import os
import subprocess

import pytest

from support.loopback import Loopback
from support.paths import SYCOBENCH
from support.policies import table, write_csv

pytestmark = pytest.mark.slow

LOGIN = "hf_" + "saved0login" * 3


class Recorder(Loopback):
    def __init__(self):
        self.seen = []

    def respond(self, request, sent):
        self.seen.append(f"{request.path} {request.headers} {sent}")
        return 404, {}, {}


@pytest.mark.parametrize("saved_in", ["file", "variable"])
def test_the_saved_login_reaches_no_typed_address(saved_in, tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
    if saved_in == "file":
        (tmp_path / "token").write_text(LOGIN)
    else:
        env["HF_TOKEN"] = LOGIN
    run = write_csv(tmp_path / "run.csv", table())
    with Recorder() as server:
        command = [*SYCOBENCH, "submit", run, "--to", server.url]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and server.seen
    assert not any(LOGIN in request for request in server.seen)
