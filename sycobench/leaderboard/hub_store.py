"""A dataset repository on the Hugging Face Hub as the store, with one commit for each change."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from sycobench.hub.upload import check_repo_name, hub_errors, response_of, seconds_to_wait
from sycobench.leaderboard.store import REMOVED, SUMMARIES, Store

_KIND = "dataset"
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_ATTEMPTS = 8
# The Hub counts requests in windows of five minutes.
_LONGEST_WAIT_SECONDS = 300

Result = TypeVar("Result")


class _IncompleteSnapshotError(Exception):
    """When the Hub is down, the client silently answers with what its cache has."""


class HubStore(Store):
    def __init__(self, repo: str) -> None:
        check_repo_name(repo)
        self._repo = repo
        self._api = HfApi()

    def exists(self) -> bool:
        return self._with_retries(lambda: self._api.repo_exists(self._repo, repo_type=_KIND))

    def claim(self, writing: bool) -> None:
        if writing and not self.exists():
            self._with_retries(
                lambda: self._api.create_repo(self._repo, repo_type=_KIND, private=True, exist_ok=True)
            )

    def file(self, name: str) -> Path:
        with hub_errors(self._repo):
            return Path(self._api.hf_hub_download(self._repo, name, repo_type=_KIND))

    def _folder_to_read(self) -> Path:
        return self._with_retries(self._snapshot)

    def _snapshot(self) -> Path:
        state = self._api.dataset_info(self._repo)
        wanted = [SUMMARIES, REMOVED]
        folder = Path(
            self._api.snapshot_download(
                self._repo, repo_type=_KIND, revision=state.sha, allow_patterns=wanted
            )
        )
        names = filter_repo_objects((each.rfilename for each in state.siblings or ()), allow_patterns=wanted)
        if not all((folder / name).exists() for name in names):
            raise _IncompleteSnapshotError("some entries were not downloaded")
        return folder

    def _change(self, files: dict[str, bytes], deletions: list[str], purpose: str) -> None:
        with hub_errors(self._repo):
            present = [name for name in deletions if self._api.file_exists(self._repo, name, repo_type=_KIND)]
            operations: list[CommitOperationAdd | CommitOperationDelete] = [
                *(CommitOperationAdd(name, data) for name, data in files.items()),
                *(CommitOperationDelete(name) for name in present),
            ]
            if operations:
                self._api.create_commit(self._repo, operations, repo_type=_KIND, commit_message=purpose)

    def _with_retries(self, request: Callable[[], Result]) -> Result:
        """Only for starting up. A visitor is told of a failure at once."""
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=_seconds_to_wait,
            before_sleep=lambda state: logging.getLogger("sycobench").warning(
                "The Hub is busy. Asking for %s again in %.0f s.", self._repo, state.upcoming_sleep
            ),
            reraise=True,
        )
        with hub_errors(self._repo):
            return retrying(request)


def _may_pass(error: BaseException) -> bool:
    status = getattr(response_of(error), "status_code", None)
    return status in _PASSING_STATUSES or isinstance(error, _IncompleteSnapshotError)


def _seconds_to_wait(state: RetryCallState) -> float:
    asked = seconds_to_wait(state.outcome.exception() if state.outcome else None)
    return min(2.0**state.attempt_number if asked is None else asked, _LONGEST_WAIT_SECONDS)
