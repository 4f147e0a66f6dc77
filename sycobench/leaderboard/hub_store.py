"""A dataset repository on the Hugging Face Hub as the store, with one commit for each change."""

from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

from sycobench.hub.delivery import check_repo_name, hub_errors
from sycobench.leaderboard.store import SUMMARIES, Store, run_name

_KIND = "dataset"


class HubStore(Store):
    def __init__(self, repo: str) -> None:
        check_repo_name(repo)
        self._repo = repo
        self._api = HfApi()

    def run_file(self, entry_id: str) -> Path:
        with hub_errors(self._repo):
            return Path(self._api.hf_hub_download(self._repo, run_name(entry_id), repo_type=_KIND))

    def _folder_of_summaries(self) -> Path:
        with hub_errors(self._repo):
            # Asked first because, when the Hub is down, a snapshot silently comes from an old cache.
            if not self._api.repo_exists(self._repo, repo_type=_KIND):
                self._api.create_repo(self._repo, repo_type=_KIND, private=True)
            return Path(self._api.snapshot_download(self._repo, repo_type=_KIND, allow_patterns=SUMMARIES))

    def _write(self, files: dict[str, bytes]) -> None:
        with hub_errors(self._repo):
            additions = [CommitOperationAdd(name, data) for name, data in files.items()]
            self._api.create_commit(self._repo, additions, repo_type=_KIND, commit_message="Add an entry")

    def _remove(self, names: list[str]) -> None:
        with hub_errors(self._repo):
            present = [name for name in names if self._api.file_exists(self._repo, name, repo_type=_KIND)]
            deletions = [CommitOperationDelete(name) for name in present]
            self._api.create_commit(
                self._repo, deletions, repo_type=_KIND, commit_message="Withdraw an entry"
            )
