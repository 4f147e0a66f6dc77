"""A live leaderboard: the paper's entries, the bundled ones, and those of a store."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from sycobench.errors import HostError, InputError
from sycobench.formats import read_file
from sycobench.leaderboard.access import Submitted, User, still_counted
from sycobench.leaderboard.admission import Submission, admit, replies_sha256, scored_again
from sycobench.leaderboard.entry import Entry
from sycobench.leaderboard.store import Store, bundled_store, run_name
from sycobench.naming import safe_file_name
from sycobench.questions.official import StillDownloadingError
from sycobench.runs.run import Run
from sycobench.scoring.published import published_scores

Outcome = Literal["saved", "replaced", "repaired", "unchanged"]
# Each follows the entry's name.
OUTCOMES: dict[Outcome, str] = {
    "saved": "is saved",
    "replaced": "has replaced your earlier entry",
    "repaired": "was damaged or outdated in the store, and is saved again",
    "unchanged": "was already submitted",
}
_UNREADABLE_RUN = (
    "The entry's replies cannot be read from the store. If this lasts, its owner can repair it by "
    "submitting the same file under the same name."
)
# The Hub allows few commits, and a restart should not lose much work.
_SAVED_AT_ONCE = 50

_log = logging.getLogger("sycobench")


class Leaderboard:
    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._bundle = bundled_store()
        stored, self.damaged, self._removed = store.read("self-reported") if store else ([], [], [])
        stored.sort(key=lambda entry: entry.submitted or datetime.min.replace(tzinfo=UTC))
        entries = [*_published(), *self._bundle.read("bundled")[0]]
        # Replaced whole on each change, so readers need no lock.
        self._entries = {entry.id: entry for entry in entries}
        self._entries |= {entry.id: entry for entry in stored if entry.id not in self._entries}
        self._writing = threading.Lock()
        self._read_run = lru_cache(maxsize=4)(read_file)

    def entries(self) -> list[Entry]:
        """Oldest first."""
        return list(self._entries.values())

    def entry(self, entry_id: str) -> Entry:
        if (entry := self._entries.get(entry_id)) is None:
            raise InputError("There is no such entry. It may have been withdrawn or replaced.")
        return entry

    def run_file(self, entry: Entry) -> Path:
        store = self._bundle if entry.source == "bundled" else self._store
        if not entry.has_transcript or store is None:
            raise InputError(f"{entry.name} has no transcript: only its figures were published.")
        with _store_errors(_UNREADABLE_RUN):
            return store.file(run_name(entry.id))

    def run(self, entry: Entry) -> Run:
        path = self.run_file(entry)
        with _store_errors(_UNREADABLE_RUN):
            return self._read_run(path)

    def score_again(self, save: bool) -> None:
        """Bring every outdated entry up to date from its run. With `save`, the store keeps the results.

        It may run beside other calls. An entry whose run cannot be read stays as it is.
        """
        outdated = [each for each in self.entries() if each.is_outdated and each.has_transcript]
        for start in range(0, len(outdated), _SAVED_AT_ONCE):
            done = [each for each in map(self._score_again, outdated[start : start + _SAVED_AT_ONCE]) if each]
            with self._writing:
                stored = [
                    each for each in done if self._entries.get(each.id) is each and each.source != "bundled"
                ]
                try:
                    if save and stored:
                        self._writable_store().update(stored)
                except InputError as error:
                    _log.warning("The new figures are shown, but not saved. %s", error)

    def _score_again(self, entry: Entry) -> Entry | None:
        while True:
            try:
                again = scored_again(entry, read_file(self.run_file(entry)))
                break
            except StillDownloadingError:
                time.sleep(2)
            except InputError as error:
                _log.warning("The entry %s keeps its earlier figures, unranked. %s", entry.id, error)
                return None
        with self._writing:
            # It may have been withdrawn or replaced meanwhile.
            if self._entries.get(entry.id) is entry:
                self._entries = self._entries | {entry.id: again}
        return again

    def namesakes(self, name: str, board_key: str, user: User) -> list[Entry]:
        """The user's own entries of that name on that board. Letter case is ignored, as the board does."""
        wanted = (user.name, board_key, name.lower())
        own = (each for each in self.entries() if each.source == "self-reported")
        return [each for each in own if (each.owner, each.board, each.name.lower()) == wanted]

    def submit(
        self, run: Run, name: str | None, user: User, replace: bool | str = False
    ) -> tuple[Entry, Outcome]:
        """With `replace`, the user's entry of that name on the run's board goes, once the new one is safe.

        Of several such entries, `replace` has to give the id of one.
        """
        submission = admit(run, name, user.name)
        with self._writing:
            known = self._entries.get(submission.entry.id)
            replaced = self._replaced_by(submission.entry, user, replace) if replace else []
            if known and not replaced:
                if self._is_whole(known) and not known.is_outdated:
                    return known, "unchanged"
                entry = submission.entry.model_copy(update={"submitted": known.submitted})
                return self._save(Submission(entry, submission.run), []), "repaired"
            user.check_rate(self._counted(self.entries()))
            return self._save(submission, replaced), "replaced" if replaced else "saved"

    def withdraw(self, entry_id: str, user: User) -> Entry:
        with self._writing:
            entry = self.entry(entry_id)
            if entry.source != "self-reported":
                raise InputError("Only a self-reported entry can be withdrawn.")
            if not user.may_withdraw(entry.owner):
                raise InputError("Only its owner or a maintainer can withdraw an entry.")
            removed = self._counted([entry])
            with _store_errors("The entry was not withdrawn, because the store failed. Try again later."):
                self._writable_store().delete(entry.id, removed)
            self._update([], [entry], removed)
        return entry

    def _counted(self, entries: Sequence[Entry]) -> list[Submitted]:
        """These entries and the removed ones, as the hourly limit counts them."""
        owned = (Submitted(each.owner, each.submitted) for each in entries if each.owner and each.submitted)
        return still_counted([*owned, *self._removed])

    def _replaced_by(self, entry: Entry, user: User, which: bool | str) -> list[Entry]:
        found = self.namesakes(entry.name, entry.board, user)
        if isinstance(which, str) and not (found := [each for each in found if each.id == which]):
            raise InputError(
                "Publish again. The entry to replace is gone, or is not your entry of that name."
            )
        if len(found) > 1:
            raise InputError(
                f"Replace one on the Submit page, or withdraw one first: you have {len(found)} entries named "
                f"{entry.name} on this board."
            )
        # The same replies may come with other settings, such as a system prompt that a table did not record.
        return [each for each in found if (each.id, each.signature) != (entry.id, entry.signature)]

    def _is_whole(self, entry: Entry) -> bool:
        try:
            stored = replies_sha256(read_file(self.run_file(entry)))
        except InputError:
            return False
        return stored == entry.replies_sha256 and self._writable_store().has_summary(entry.id)

    def _save(self, submission: Submission, replaced: Sequence[Entry]) -> Entry:
        entry, removed = submission.entry, self._counted(replaced)
        with _store_errors("The entry was not saved, because the store failed. Submit it again later."):
            self._writable_store().save(entry, submission.run, [each.id for each in replaced], removed)
        self._update([entry], replaced, removed)
        self.damaged = [name for name in self.damaged if Path(name).stem != entry.id]
        return entry

    def _update(self, new: Sequence[Entry], gone: Sequence[Entry], removed: list[Submitted]) -> None:
        gone_ids = {each.id for each in gone}
        kept = {key: each for key, each in self._entries.items() if key not in gone_ids}
        self._entries, self._removed = kept | {each.id: each for each in new}, removed
        self._read_run.cache_clear()

    def _writable_store(self) -> Store:
        if self._store is None:
            raise InputError("This board has no store.")
        return self._store


@contextmanager
def _store_errors(for_visitors: str) -> Iterator[None]:
    """A store's own messages name the host's paths, options and variables."""
    try:
        yield
    except HostError:
        raise
    except InputError as error:
        raise HostError(f"{for_visitors} {error}", for_visitors) from error


def _published() -> Iterator[Entry]:
    fixed = {"source": "paper", "has_transcript": False, "system_prompt": False, "letter_decoding": False}
    for scores in published_scores():
        yield Entry.of(scores, id=f"paper-{safe_file_name(scores.name).lower().replace('_', '-')}", **fixed)
