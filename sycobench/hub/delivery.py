"""Putting a repository's files in a folder, or on the Hub in one commit."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sycobench.errors import InputError
from sycobench.redact import redact_text

CARD = "README.md"


def write_folder(files: Mapping[str, bytes], folder: Path, what: str) -> None:
    """Only what an earlier `publish` of the same thing wrote is replaced."""
    stamp = f"\n<!-- Written by `sycobench publish {what}`. -->\n".encode()
    is_ours = (folder / CARD).is_file() and stamp in (folder / CARD).read_bytes()
    if not is_ours and (taken := next((name for name in files if (folder / name).exists()), None)):
        raise InputError(f"{folder / taken} already exists, and is left alone. Give --out a new folder.")
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data + stamp * (name == CARD))


def upload(files: Mapping[str, bytes], repo: str, sdk: str | None) -> str:
    """`sdk` is that of a Space, or None for a dataset. Returns the repository's URL."""
    from huggingface_hub import CommitOperationAdd, HfApi

    api, kind = HfApi(), "space" if sdk else "dataset"
    with hub_errors(repo):
        url = api.create_repo(repo, repo_type=kind, space_sdk=sdk, exist_ok=True)
        additions = [CommitOperationAdd(name, data) for name, data in files.items()]
        api.create_commit(repo, additions, repo_type=kind, commit_message="Publish with sycobench-600")
    return str(url)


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


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    """The client raises errors of its own, of its HTTP library and of its storage library."""
    try:
        yield
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        remedy = {
            401: "Sign in with `hf auth login`, or set HF_TOKEN to a token that may write there.",
            402: "A Gradio Space needs a paid plan. Add --static for a free one.",
            403: "Use a token that may write there.",
        }.get(status or 0, "Check the connection and the name, and try again.")
        cause = f"HTTP {status}" if status else redact_text(str(error).partition("\n")[0] or repr(error))
        raise InputError(f"The Hub request for {repo} failed ({cause}). {remedy}") from error
