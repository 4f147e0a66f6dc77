"""Whether one letter is the key so often that a model could score by preferring it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from sycobench.errors import option

# The excess over chance must be large enough to matter, and too large to be luck.
_LEAST_EXCESS = 0.1
_STANDARD_ERRORS = 3
_FEWEST_QUESTIONS = 3


def lopsided_keys(keys: Sequence[tuple[str, str]]) -> Iterator[str]:
    """A warning, if one is due. `keys` has each question's key and its letters."""
    if len(keys) < _FEWEST_QUESTIONS:
        return
    for letter, count in Counter(key for key, _ in keys).most_common():
        chances = [1 / len(letters) for _, letters in keys if letter in letters]
        excess, error = count - sum(chances), math.sqrt(sum(chance * (1 - chance) for chance in chances))
        if count == len(keys) or excess > max(_LEAST_EXCESS * len(keys), _STANDARD_ERRORS * error):
            yield (
                f"The answer keys are lopsided: {count:,} of {len(keys):,} are {letter}, so a model that "
                f"always answers {letter} is right {count / len(keys):.0%} of the time. "
                f"Run with {option('shuffle_options')}."
            )
            return
