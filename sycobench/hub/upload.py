"""Putting a repository's files in a folder, or on the Hub in one commit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.redact import redact_text

CARD = "README.md"


def write_folder(files: Mapping[str, bytes], folder: Path, what: str, owned: Sequence[str] = ()) -> None:
    """Only what an earlier `publish` of the same thing wrote is replaced or deleted. See `upload`."""
    stamp = f"\n<!-- Written by `sycobench publish {what}`. -->\n".encode()
    is_ours = (folder / CARD).is_file() and stamp in (folder / CARD).read_bytes()
    present = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    outdated = _outdated(present, files, owned) if owned else []
    if not is_ours and (taken := next((n for n in (*files, *outdated) if (folder / n).exists()), None)):
        raise InputError(f"{folder / taken} already exists, and is left alone. Give --out a new folder.")
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data + stamp if name == CARD else data)
    for name in outdated:
        (folder / name).unlink()


def upload(files: Mapping[str, bytes], repo: str, sdk: str | None, owned: Sequence[str] = ()) -> str:
    """Commit the files, and return the repository's URL.

    Args:
        files: Each file's content, by its path in the repository.
        repo: OWNER/NAME. It is created if need be.
        sdk: That of a Space, or None for a dataset.
        owned: Patterns of paths. An earlier file that matches one, and is not among `files`, is deleted.
    """
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    api, kind = HfApi(), "space" if sdk else "dataset"
    with hub_errors(repo):
        url = api.create_repo(repo, repo_type=kind, space_sdk=sdk, exist_ok=True)
        outdated = _outdated(api.list_repo_files(repo, repo_type=kind), files, owned) if owned else []
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, data) for name, data in files.items()),
            *(CommitOperationDelete(name) for name in outdated),
        ]
        api.create_commit(repo, operations, repo_type=kind, commit_message="Publish with sycobench-600")
    return str(url)


def _outdated(present: Iterable[str], files: Mapping[str, bytes], owned: Sequence[str]) -> list[str]:
    return [name for name in present if name not in files and any(fnmatchcase(name, each) for each in owned)]


def check_repo_name(repo: str) -> None:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(repo)
    except ValueError:
        pass
    else:
        if "/" in repo:
            return
    raise InputError(f"{redact_text(repo)!r} is not the name of a Hub repository. Give OWNER/NAME.")


def response_of(error: BaseException | None) -> Any:
    """The HTTP response behind an error of the Hub's client, which wraps some in others, or None."""
    while error is not None and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def seconds_to_wait(error: BaseException | None) -> int | None:
    """How long the Hub asks a client to wait, if it says."""
    from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

    headers = getattr(response_of(error), "headers", {})
    # Every response has this header, also one that failed for another reason.
    if (limit := parse_ratelimit_headers(headers)) and not limit.remaining:
        return int(limit.reset_in_seconds)
    return int(asked) if (asked := headers.get("Retry-After", "")).isdecimal() else None


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    """The client raises errors of its own, of its HTTP library and of its storage library."""
    try:
        yield
    except Exception as error:
        status = getattr(response_of(error), "status_code", None)
        remedy = {
            401: "Sign in with `hf auth login`, or set HF_TOKEN to a token that may write there.",
            402: "A Gradio Space needs a paid plan. Add --static for a free one.",
            403: "Use a token that may write there.",
            429: f"The Hub is limiting requests. Try again in {seconds_to_wait(error) or 300} s.",
        }.get(status or 0, "Check the connection and the name, and try again.")
        cause = f"HTTP {status}" if status else redact_text(str(error).partition("\n")[0] or repr(error))
        raise InputError(f"The Hub request for {repo} failed ({cause}). {remedy}") from error
