"""A withdrawn entry leaves nothing that a visitor could fetch."""

import gzip
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from support.policies import table, write_csv
from support.processes import client, served, submit

pytestmark = pytest.mark.slow

MARK = b"a reply that only this entry has"


def content(data):
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def download(server, entry):
    with urlopen(f"{server.url}page/runs/{entry['id']}", timeout=30) as reply:
        return content(reply.read())


def test_the_old_link_is_dead_and_no_copy_stays_on_disk(tmp_path):
    first, *rest = table()
    run = write_csv(tmp_path / "run.csv", [{**first, "doubt": MARK.decode()}, *rest])
    host = tmp_path / "host"
    env = {"GRADIO_TEMP_DIR": str(host / "cache")}
    with served(host / "store", env) as server:
        connection = client(server)
        entry = submit(connection, run, "short-lived")
        assert MARK in download(server, entry)
        connection.predict(entry["id"], api_name="/withdraw")
        with pytest.raises(HTTPError, match="404"):
            download(server, entry)
    assert not [path for path in host.rglob("*") if path.is_file() and MARK in content(path.read_bytes())]
