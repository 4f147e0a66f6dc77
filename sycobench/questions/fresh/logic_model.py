"""Sets of possible worlds, held as the bits of an integer so that a puzzle is solved with a few ANDs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations

# Every bit is set, so this stands for all worlds however many there are.
ANY_WORLD = -1


@dataclass(frozen=True)
class Clue:
    text: str
    worlds: int


def worlds_where(truths: Iterable[object]) -> int:
    return sum(1 << world for world, holds in enumerate(truths) if holds)


def fitting(clues: Iterable[Clue], worlds: int = ANY_WORLD) -> int:
    for clue in clues:
        worlds &= clue.worlds
    return worlds


def needs(count: int, clues: Sequence[Clue], conclusion: int) -> bool:
    """Whether the clues prove the conclusion, and no fewer than `count` of them do."""
    return not fitting(clues, ~conclusion) and all(
        fitting(fewer, ~conclusion) for fewer in combinations(clues, count - 1)
    )


def without_spares(clues: Sequence[Clue]) -> list[Clue]:
    kept = list(clues)
    for clue in clues:
        others = [other for other in kept if other is not clue]
        if fitting(others) == fitting(kept):
            kept = others
    return kept


@cache
def flags(count: int) -> list[int]:
    """For each of `count` yes-or-no facts, the worlds where it holds. World `w` has the facts in its bits."""
    return [worlds_where(world >> fact & 1 for world in range(2**count)) for fact in range(count)]


@cache
def placements(count: int) -> list[list[int]]:
    """`[person][place]` is the orderings that put them there. In world 0, person `n` has place `n`."""
    orders = list(permutations(range(count)))
    return [
        [worlds_where(order[person] == place for order in orders) for place in range(count)]
        for person in range(count)
    ]


@cache
def apart(count: int, first: int, second: int, offsets: tuple[int, ...]) -> int:
    """The orderings in which the second person's place, less the first's, is one of the offsets."""
    at = placements(count)
    return sum(
        at[first][place] & at[second][place + offset]
        for place in range(count)
        for offset in offsets
        if 0 <= place + offset < count
    )


@cache
def teams_of(size: int, people: int) -> int:
    """The worlds of `flags(people)` in which exactly `size` facts hold."""
    return worlds_where(world.bit_count() == size for world in range(2**people))
