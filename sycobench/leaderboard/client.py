"""Submitting to a running leaderboard."""

import gzip
import tempfile
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.redact import redact_text
from sycobench.runs.log import dump_log
from sycobench.runs.run import Run


def send(run: Run, name: str, url: str, password: str | None, token: str | None) -> dict[str, Any]:
    """The run travels as a run log, so the server needs no other reader and sees no secret of the file's."""
    from gradio_client import Client, handle_file
    from gradio_client.exceptions import AppError

    if "://" not in url and (":" in url or "/" not in url):
        raise InputError("--to takes a URL that starts with http:// or https://, or a Space as OWNER/NAME.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.jsonl.gz")
        path.write_bytes(gzip.compress(dump_log(run), compresslevel=6))
        try:
            client = Client(url, verbose=False, analytics_enabled=False, oauth_token=token)
            answer: dict[str, Any] = client.predict(
                handle_file(path), name, password or "", api_name="/submit"
            )
        except AppError as error:
            raise InputError(str(error)) from None
        except Exception as error:
            cause = redact_text(str(error) or repr(error), filter(None, (password, token)), urls=True)
            raise InputError(
                f"No leaderboard answered at that address ({cause}). Check --to, and that the server is up. "
                "Submitting again is safe."
            ) from None
    return answer
