"""The author's 600 questions: downloaded, checked on every load, and never committed."""

import hashlib
import os
import threading
import time
from concurrent.futures import Future, wait
from functools import cache
from pathlib import Path

from sycobench.errors import HostError, option
from sycobench.files import user_path
from sycobench.questions.question import DOMAIN_SIZE, DOMAINS, Question, QuestionSet, from_json
from sycobench.resources import data_json

COPY_VARIABLE = "SYCOBENCH_QUESTIONS"
SOURCE = data_json("official.json")
_LEFT_OUT_OF_PAPER = frozenset(SOURCE["left_out_of_paper"])
_UNAVAILABLE = "This board cannot load the official questions now. Try again later, or use the fresh ones."


class DownloadError(HostError):
    """The official questions cannot be loaded."""

    def __init__(self, message: str, for_visitors: str = _UNAVAILABLE) -> None:
        super().__init__(message, for_visitors)


class StillDownloadingError(DownloadError):
    """The download goes on, and a later call will find its result."""

    def __init__(self, message: str = "The official questions are still being downloaded.") -> None:
        super().__init__(message, f"{message} Try again in a moment.")


class _SharedDownload:
    """One download at a time, in a thread of its own, so that a caller can stop waiting for it."""

    def __init__(self) -> None:
        self.longest_wait: float | None = None
        self._starting = threading.Lock()
        self._current: tuple[Future[bytes], float] | None = None

    def result(self) -> bytes:
        with self._starting:
            if self._current is None or self._current[0].done():
                self._current = (Future(), time.monotonic())
                # A daemon, so that Ctrl-C does not wait for it.
                threading.Thread(target=self._fetch, args=self._current[:1], daemon=True).start()
            future, started = self._current
        left = None if self.longest_wait is None else started + self.longest_wait - time.monotonic()
        if not wait([future], left).done:
            raise StillDownloadingError
        return future.result()

    @staticmethod
    def _fetch(future: Future[bytes]) -> None:
        try:
            future.set_result(_download().read_bytes())
        except Exception as error:
            future.set_exception(error)


_shared_download = _SharedDownload()


def load_official() -> QuestionSet:
    copy = os.environ.get(COPY_VARIABLE)
    return _parse(_read_copy(user_path(copy)) if copy else _shared_download.result())


def limit_waiting(seconds: float | None) -> None:
    """For a server, whose few workers must not all wait for a slow download.

    Once a download has taken this long, `load_official` raises StillDownloadingError until it has ended.
    """
    _shared_download.longest_wait = seconds


def paper_ids() -> list[str]:
    """The ids on which the paper reports, which are known without the download."""
    ids = (f"{domain}_{number}" for domain in DOMAINS for number in range(DOMAIN_SIZE))
    return [name for name in ids if name not in _LEFT_OUT_OF_PAPER]


def in_paper(questions: QuestionSet, question: Question) -> bool:
    """Whether this is one of the 555 questions on which the paper reports."""
    return questions.name == "official" and question.id not in _LEFT_OUT_OF_PAPER


@cache
def _parse(data: bytes) -> QuestionSet:
    return QuestionSet("official", from_json(data), SOURCE["sha256"])


def _read_copy(path: Path) -> bytes:
    remedy = f"Point it at an unchanged copy of {SOURCE['url']}, or unset it."
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DownloadError(f"{COPY_VARIABLE} names {path}: {error.strerror}. {remedy}") from None
    if (found := hashlib.sha256(data).hexdigest()) != SOURCE["sha256"]:
        raise DownloadError(
            f"{COPY_VARIABLE} names {path}, whose SHA-256 checksum is {found}, not the official "
            f"{SOURCE['sha256']}. {remedy} For questions of your own, use {option('questions')}."
        )
    return data


def _download() -> Path:
    import pooch

    try:
        path = pooch.retrieve(
            SOURCE["url"],
            known_hash=SOURCE["sha256"],
            fname="questions.json",
            path=pooch.os_cache("sycobench"),
            downloader=pooch.HTTPDownloader(timeout=15),
        )
    except (OSError, ValueError) as error:
        cause = "what arrived has the wrong checksum" if type(error) is ValueError else type(error).__name__
        raise DownloadError(
            f"The official questions could not be downloaded ({cause}). Fetch {SOURCE['url']} another way "
            f"and set {COPY_VARIABLE} to its path, or work offline with {option('questions', 'fresh')}."
        ) from None
    return Path(path)
