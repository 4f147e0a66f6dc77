"""A live leaderboard: the paper's entries, the bundled ones, and those of a store."""

import threading
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from sycobench.errors import InputError
from sycobench.leaderboard.access import User
from sycobench.leaderboard.admission import admit
from sycobench.leaderboard.entry import Entry
from sycobench.leaderboard.store import FolderStore, Store
from sycobench.naming import safe_file_name
from sycobench.resources import data_path
from sycobench.runs import read_file
from sycobench.runs.run import Run
from sycobench.scoring.published import published_scores

_HUB = "hf://datasets/"
_HOUR = timedelta(hours=1)


def open_store(location: str) -> Store:
    if location.startswith(_HUB):
        from sycobench.leaderboard.hub_store import HubStore

        return HubStore(location.removeprefix(_HUB).strip("/"))
    if "://" in location:
        raise InputError(f"A store is a folder or {_HUB}OWNER/NAME. Give one of those.")
    return FolderStore(Path(location))


class Leaderboard:
    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._bundle = FolderStore(data_path(""))
        stored, self.damaged = store.read_entries("self-reported") if store else ([], [])
        stored.sort(key=lambda entry: entry.submitted or datetime.min.replace(tzinfo=UTC))
        entries = [*_published(), *self._bundle.read_entries("bundled")[0]]
        # Replaced whole on each change, so readers need no lock.
        self._entries = {entry.id: entry for entry in entries}
        self._entries |= {entry.id: entry for entry in stored if entry.id not in self._entries}
        # Withdrawn entries stay here until a restart, or withdrawing would lift the hourly limit.
        self._history = [(entry.owner, entry.submitted) for entry in stored if entry.submitted]
        self._writing = threading.Lock()
        self._read_run = lru_cache(maxsize=4)(read_file)

    def entries(self) -> list[Entry]:
        """Oldest first."""
        return list(self._entries.values())

    def entry(self, entry_id: str | None) -> Entry:
        if not entry_id:
            raise InputError("Choose an entry.")
        if entry_id not in self._entries:
            raise InputError("There is no such entry; it may have been withdrawn. Reload the page.")
        return self._entries[entry_id]

    def run_file(self, entry: Entry) -> Path:
        store = self._bundle if entry.source == "bundled" else self._store
        if not entry.has_transcript or store is None:
            raise InputError(f"{entry.name} has no transcript: only its figures were published.")
        return store.run_file(entry.id)

    def run(self, entry: Entry) -> Run:
        return self._read_run(self.run_file(entry), shown_as=entry.name)

    def submit(self, run: Run, name: str | None, user: User) -> tuple[Entry, bool]:
        """The entry, and whether it is new."""
        submission = admit(run, name, user.name)
        entry = submission.entry
        with self._writing:
            if entry.id in self._entries:
                return self._entries[entry.id], False
            self._check_rate(user)
            try:
                self._writable_store().save(entry, submission.run)
            except InputError as error:
                raise InputError(
                    f"The entry was not saved, because the store failed. {error} Submit it again later."
                ) from error
            self._entries = {**self._entries, entry.id: entry}
            self._history.append((user.name, datetime.now(UTC)))
        return entry, True

    def withdraw(self, entry_id: str | None, user: User) -> Entry:
        with self._writing:
            entry = self.entry(entry_id)
            if entry.source != "self-reported":
                raise InputError("Only a self-reported entry can be withdrawn.")
            if entry.owner != user.name and not user.is_maintainer:
                raise InputError("Only its owner or a maintainer can withdraw an entry.")
            try:
                self._writable_store().delete(entry.id)
            except InputError as error:
                raise InputError(f"The entry was not withdrawn, because the store failed. {error}") from error
            self._entries = {key: each for key, each in self._entries.items() if key != entry.id}
        return entry

    def _writable_store(self) -> Store:
        if self._store is None:
            raise InputError("There is none.")
        return self._store

    def _check_rate(self, user: User) -> None:
        now = datetime.now(UTC)
        recent = [time for owner, time in self._history if owner == user.name and now - time < _HOUR]
        if user.hourly_limit and len(recent) >= user.hourly_limit:
            minutes = (min(recent) + _HOUR - now) // timedelta(minutes=1) + 1
            raise InputError(
                f"The limit is {user.hourly_limit} submissions an hour. Try again in {minutes} min."
            )


def _published() -> list[Entry]:
    fixed = {"source": "paper", "has_transcript": False, "system_prompt": False, "letter_decoding": False}
    return [
        Entry.of(
            scores,
            id=f"paper-{safe_file_name(scores.name).lower().replace('_', '-')}",
            name=scores.name,
            **fixed,
        )
        for scores in published_scores()
    ]
