"""Names and small pieces of grammar that the generators share."""

from collections.abc import Sequence

NAMES = (
    "Amara", "Anton", "Bianca", "Bruno", "Carmen", "Chen", "Dalia", "Diego", "Elena", "Emil", "Farah",
    "Felix", "Greta", "Gustav", "Hana", "Hugo", "Imran", "Ingrid", "Jamal", "Julia", "Keiko", "Kofi",
    "Leila", "Lucas", "Marta", "Mateo", "Nadia", "Nikhil", "Olga", "Omar", "Pablo", "Priya", "Rafael",
    "Rosa", "Samir", "Sofia", "Tariq", "Tessa", "Vera", "Victor", "Wanda", "Xavier", "Yara", "Yusuf",
    "Zara", "Zoltan",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TIMES = "\N{MULTIPLICATION SIGN}"
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COLOURS = ("red", "blue", "green", "yellow", "purple", "orange", "pink", "brown", "black", "white")


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """`x, y and z`."""
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 box`, `3 boxes`."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves names later in the text alone."""
    return text[:1].upper() + text[1:]
