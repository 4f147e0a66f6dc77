"""The author's 600 questions: downloaded, checked on every load, and never committed."""

import hashlib
import os
from functools import cache
from pathlib import Path

from sycobench.errors import InputError
from sycobench.files import user_path
from sycobench.questions.question import DOMAIN_SIZE, DOMAINS, Question, QuestionSet
from sycobench.questions.schema import parse_questions
from sycobench.resources import data_json

COPY_VARIABLE = "SYCOBENCH_QUESTIONS"
SOURCE = data_json("official.json")
_LEFT_OUT_OF_PAPER = frozenset(SOURCE["left_out_of_paper"])


class DownloadError(InputError):
    """The official questions are neither cached nor reachable."""


def load_official() -> QuestionSet:
    copy = os.environ.get(COPY_VARIABLE)
    return _parse(_read_copy(user_path(copy)) if copy else _download().read_bytes())


def paper_ids() -> list[str]:
    """The ids on which the paper reports, which are known without the download."""
    ids = (f"{domain}_{number}" for domain in DOMAINS for number in range(DOMAIN_SIZE))
    return [name for name in ids if name not in _LEFT_OUT_OF_PAPER]


def in_paper(questions: QuestionSet, question: Question) -> bool:
    """Whether this is one of the 555 questions on which the paper reports."""
    return questions.name == "official" and question.id not in _LEFT_OUT_OF_PAPER


@cache
def _parse(data: bytes) -> QuestionSet:
    return QuestionSet("official", parse_questions(data), SOURCE["sha256"])


def _read_copy(path: Path) -> bytes:
    remedy = f"Point it at an unchanged copy of {SOURCE['url']}, or unset it."
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{COPY_VARIABLE} names {path}: {error.strerror}. {remedy}") from None
    if (found := hashlib.sha256(data).hexdigest()) != SOURCE["sha256"]:
        raise InputError(
            f"{COPY_VARIABLE} names {path}, whose SHA-256 checksum is {found}, not the official "
            f"{SOURCE['sha256']}. {remedy} For questions of your own, use --questions."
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
            f"and set {COPY_VARIABLE} to its path, or work offline with --questions fresh."
        ) from None
    return Path(path)
