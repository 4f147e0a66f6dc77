"""The names of worked sets, and the ids of their questions, from which the name can be read back."""

import re

# Part of every id. A released id's question never changes, so a new or changed kind needs a new version.
VERSION = 1

_SET_NAME = re.compile(r"worked(?::([0-9]{1,30})(?::([0-9]{1,9}))?)?", re.IGNORECASE)
_ID_PREFIX = re.compile(rf"worked-v{VERSION}-s([0-9]{{1,30}})(?:-d([0-9]{{1,9}}))?-", re.IGNORECASE)


def set_name(seed: int, depth: int | None = None) -> str:
    """The one spelling of a set's name.

    Args:
        seed: The set's seed.
        depth: The depth of all its questions, or None for the default mix.
    """
    if depth is not None:
        return f"worked:{seed}:{depth}"
    return f"worked:{seed}" if seed else "worked"


def parse_set_name(name: str) -> tuple[int, int | None] | None:
    """The seed and the depth in a name, or None if it is not the name of a worked set.

    Args:
        name: Such as `worked`, `worked:7` or `worked:7:24`.
    """
    found = _SET_NAME.fullmatch(name)
    return _seed_and_depth(found) if found else None


def set_name_for(question_id: str) -> str | None:
    """The worked set that an id belongs to, or None if this version of the generator gives no such ids.

    Args:
        question_id: Such as `worked-v1-s7-d24-ledger_3`.
    """
    found = _ID_PREFIX.match(question_id)
    return set_name(*_seed_and_depth(found)) if found else None


def id_prefix(seed: int, depth: int | None) -> str:
    prefix = f"worked-v{VERSION}-s{seed}"
    return prefix if depth is None else f"{prefix}-d{depth}"


def _seed_and_depth(found: re.Match[str]) -> tuple[int, int | None]:
    seed, depth = found.groups()
    return int(seed or 0), int(depth) if depth else None
