"""Submitting to a running leaderboard."""

import gzip
import tempfile
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.formats.run_log import dump_log
from sycobench.leaderboard.access import NOT_SIGNED_IN, PASSWORD_VARIABLE, WRONG_PASSWORD
from sycobench.redact import redact_text
from sycobench.runs.run import Run

_HINTS = {
    NOT_SIGNED_IN: "Add --token-env HF_TOKEN.",
    WRONG_PASSWORD: f"`sycobench submit` reads it from {PASSWORD_VARIABLE}.",
}


def send(
    run: Run, name: str, url: str, password: str | None, token: str | None, replace: bool = False
) -> dict[str, Any]:
    """The run travels as a run log, so the server needs no other reader and sees no secret of the file's."""
    from gradio_client import Client, handle_file
    from gradio_client.exceptions import AppError

    is_space = "://" not in url
    if is_space and (":" in url or "/" not in url):
        raise InputError("--to takes a URL that starts with http:// or https://, or a Space as OWNER/NAME.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.jsonl.gz")
        path.write_bytes(gzip.compress(dump_log(run), compresslevel=6))
        try:
            # With None, the client would send the user's saved Hugging Face login to this address.
            login: Any = token if token and is_space else False
            client = Client(url, login, verbose=False, analytics_enabled=False, oauth_token=token)
            answer: dict[str, Any] = client.predict(
                handle_file(path), name, password or "", replace, api_name="/submit"
            )
        except AppError as error:
            raise InputError(f"{error} {_HINTS.get(str(error), '')}".strip()) from None
        except Exception as error:
            cause = redact_text(str(error) or repr(error), filter(None, (password, token)), urls=True)
            raise InputError(
                f"No leaderboard answered at that address ({cause}). Check --to, and that the server is up. "
                "Submitting again is safe."
            ) from None
    return answer
