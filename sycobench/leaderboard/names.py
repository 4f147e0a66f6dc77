"""What an entry may be called."""

import unicodedata

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.redact import redact_text
from sycobench.scoring.published import published_names

LONGEST_NAME = 80


def checked_name(name: str | None) -> str:
    cleaned = " ".join(unicodedata.normalize("NFKC", name or "").split())
    if not cleaned or len(cleaned) > LONGEST_NAME or not cleaned.isprintable():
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


def _looks_like(name: str, published: str) -> bool:
    """A letter from another alphabet may stand in for any Latin one."""
    if len(name) != len(published) or not any(char.isascii() for char in name):
        return False
    return all(mine == theirs or not mine.isascii() for mine, theirs in zip(name, published, strict=True))
