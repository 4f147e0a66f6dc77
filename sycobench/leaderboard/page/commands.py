"""The commands that the page offers for copying."""

import json
import os
import shlex

from sycobench.formats.run_log import REFUSED
from sycobench.leaderboard.access import PASSWORD_VARIABLE, Access
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.entry import Entry
from sycobench.naming import safe_file_name
from sycobench.protocols import MAX_TOKENS, TEMPERATURE
from sycobench.runs import Run

# The settings that a command has to state, unless they have these values.
_DEFAULTS = {"decode": "text", "temperature": TEMPERATURE, "max_tokens": MAX_TOKENS}


def log_name(entry: Entry) -> str:
    """What an entry's run log is saved as. It never starts like an option."""
    return f"{safe_file_name(entry.name).lstrip('-') or 'run'}.jsonl.gz"


def to_run(entry: Entry, run: Run | None) -> str | None:
    """A submitter wrote the settings, so each is quoted."""
    if entry.command or run is None:
        return entry.command
    board, settings = BOARDS[entry.board], run.settings
    options: dict[str, object] = {"model": "MODEL"}
    if settings.get("backend") == "transformers":
        options = {"backend": "transformers", "model": settings.get("model") or "MODEL"}
    elif settings.get("backend") == "openai":
        options = {"model": settings.get("model") or "MODEL", "base_url": "URL"}
    options |= {"questions": board.questions, "protocol": board.protocol.name}
    options |= {
        name: settings[name]
        for name, usual in _DEFAULTS.items()
        if settings.get(name) not in (None, usual, REFUSED)
    }
    if settings.get("temperature") and settings.get("seed") not in (None, REFUSED):
        options["seed"] = settings["seed"]
    if settings.get("system"):
        options["system"] = settings["system"]
    if settings.get("extra_body"):
        options["extra_body"] = json.dumps(settings["extra_body"])
    options["out"] = f"{board.file_stem}.jsonl"
    flags = (part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", str(value)))
    return shlex.join(["sycobench", "run", *flags])


def to_score(entry: Entry) -> str:
    if entry.has_transcript:
        return shlex.join(["sycobench", "score", log_name(entry), "--board"])
    if entry.command:
        return f"sycobench score {entry.command.split()[-1]} --board"
    return "sycobench report --paper --out report"


def to_submit(access: Access, base_url: str) -> str:
    command = 'sycobench submit FILE --name "My model" --to '
    if access.sign_in:
        return f"{command}{os.environ['SPACE_ID']} --token-env HF_TOKEN"
    return f"{PASSWORD_VARIABLE}=PASSWORD {command}{base_url}" if access.password else command + base_url
