"""Small causal graphs whose variables are numbered so that every cause comes before its effects."""

from collections.abc import Mapping, Sequence

# A cause and its direct effect.
Link = tuple[int, int]


def separated(links: Sequence[Link], first: int, second: int, given: Sequence[int]) -> bool:
    """D-separation: whether every path between the two variables is blocked once `given` are known."""
    seen = set()
    # Each visit notes whether it arrived along an arrow, which decides where the path may go next.
    visits = [(first, False)]
    while visits:
        visit = node, along_arrow = visits.pop()
        if node == second:
            return False
        if visit in seen:
            continue
        seen.add(visit)
        if node not in given:
            visits += [(effect, True) for cause, effect in links if cause == node]
        if along_arrow == (node in given):
            visits += [(cause, False) for cause, effect in links if effect == node]
    return True


def shifts(weights: Mapping[Link, int], forced: Mapping[int, int]) -> dict[int, int]:
    """How far each variable of a linear model moves when some are moved by force."""
    moved = dict(forced)
    for (cause, effect), weight in sorted(weights.items()):
        if effect not in forced:
            moved[effect] = moved.get(effect, 0) + weight * moved.get(cause, 0)
    return moved
