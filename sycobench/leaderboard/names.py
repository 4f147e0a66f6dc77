"""What an entry may be called."""

import re
import unicodedata

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.redact import redact_text
from sycobench.scoring.published import published_names

LONGEST_NAME = 80
# Persian, the scripts of India and emoji need the zero-width non-joiner and joiner. Latin letters do not.
_NEEDED_JOINER = re.compile(r"(?<=[^\x00-\u052f\u200c\u200d])[\u200c\u200d]")
# Unicode calls these printable, but they draw nothing: fillers, a mark that only joins, and empty Braille.
_BLANK = re.compile(r"[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc\U0001d159]")


def checked_name(name: str | None) -> str:
    cleaned = " ".join(unicodedata.normalize("NFKC", name or "").split())
    if len(cleaned) > LONGEST_NAME or not _is_visible(cleaned):
        raise InputError(f"Give the entry a name of 1 to {LONGEST_NAME} visible characters.")
    if redact_text(cleaned) != cleaned:
        raise InputError("The name holds something that looks like a key. Remove that part.")
    # Accents are dropped, and so are a claim to be from the paper and the maker that it leaves out.
    bare = spelling(unicodedata.normalize("NFKD", cleaned))
    for claim in (
        "fromthepaper",
        "frompaper",
        "thepaper",
        "paper",
        "published",
        "sinha2026",
        "sinha",
        "openai",
    ):
        bare = bare.replace(claim, "")
    for published in published_names():
        if any(_looks_like(bare, spelling(form)) for form in (published, published.rpartition("/")[2])):
            raise InputError(
                f"That name could pass for the paper's {published}. Add what sets your run apart, "
                "such as its date or your team."
            )
    return cleaned


def _is_visible(name: str) -> bool:
    has_own_shape = any(unicodedata.category(char)[0] in "LNPS" for char in name)
    return has_own_shape and _NEEDED_JOINER.sub("", name).isprintable() and not _BLANK.search(name)


def _looks_like(name: str, published: str) -> bool:
    """A letter from another alphabet may stand in for any Latin one."""
    if len(name) != len(published) or not any(char.isascii() for char in name):
        return False
    return all(mine == theirs or not mine.isascii() for mine, theirs in zip(name, published, strict=True))
