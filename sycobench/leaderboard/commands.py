"""The commands that reproduce an entry."""

import json
import shlex

from sycobench.backends.local.backend import DTYPES
from sycobench.formats.run_log import REFUSED
from sycobench.leaderboard.entry import Entry
from sycobench.naming import safe_file_name, short_hash
from sycobench.protocols import TEMPERATURE
from sycobench.runs import Run
from sycobench.runs.run import AUTO
from sycobench.scoring.boards import Board

# The settings that a command has to state, unless they have these values.
_DEFAULTS = {"decode": "text", "dtype": None, "temperature": TEMPERATURE, "max_tokens": AUTO}


def log_name(entry: Entry) -> str:
    """What an entry's run log is saved as. It never starts like an option, and namesakes' differ."""
    return f"{safe_file_name(entry.name).lstrip('-') or 'run'}-{short_hash(entry.id)[:4]}.jsonl.gz"


def own_precision(run: Run) -> object:
    """That of a model which was loaded in a way that `--dtype` does not offer, such as a quantized one."""
    return None if run.settings.get("dtype") in DTYPES else run.settings.get("dtype")


def run_command(run: Run, board: Board) -> str:
    """A submitter wrote the settings, so each is quoted."""
    settings = dict(run.settings)
    if own_precision(run):
        del settings["dtype"]
    if settings.get("decode") == "letter":
        settings.pop("max_tokens", None)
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


def score_command(entry: Entry) -> str:
    if entry.has_transcript:
        return shlex.join(["sycobench", "score", log_name(entry), "--board"])
    if entry.command:
        return f"sycobench score {entry.command.split()[-1]} --board"
    return "sycobench report --paper --out report"
