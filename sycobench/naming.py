"""Names of columns, files and entries: matching them, and making them safe and distinct."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count


def spelling(name: object) -> str:
    """What `Question ID`, `questionId` and `question_id` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name))).lower()


def safe_file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip("._")[:100] or "run"


def distinct_names(names: Iterable[str], pattern: str = "{} ({})") -> list[str]:
    """Number the repeats. Case is ignored, as some file systems ignore it."""
    taken: dict[str, str] = {}
    for name in names:
        candidates = chain([name], (pattern.format(name, number) for number in count(2)))
        free = next(candidate for candidate in candidates if candidate.lower() not in taken)
        taken[free.lower()] = free
    return list(taken.values())


def short_hash(value: object) -> str:
    """Eight characters that stand for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
