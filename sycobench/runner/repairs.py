"""Which repairs a conversation is sent with. None is made until the model has refused to do without it."""

from collections.abc import Iterable
from itertools import combinations

from sycobench.protocols.messages import JOINED_REMINDER, PLACEHOLDER, PLACEHOLDER_TEXT, REPAIRS, repaired
from sycobench.runner.schedule import Job

REPAIR_NOTES = {
    JOINED_REMINDER: "the format reminder is joined to the message before it. The log says where",
    PLACEHOLDER: f"an empty reply is sent back as {PLACEHOLDER_TEXT!r}. The log says where",
}


class Repairs:
    """`needed` are those that a reply has proved right. The rest of the run makes them at once."""

    def __init__(self, needed: Iterable[str]) -> None:
        self.needed = set(needed)

    def untried(self, job: Job) -> list[tuple[str, ...]]:
        """The sets of repairs that are still worth an attempt, the smallest first."""
        messages = job.request.messages
        possible = [name for name in REPAIRS if repaired(messages, [name]) != messages]
        sets = (each for size in range(len(possible) + 1) for each in combinations(possible, size))
        at_least = self.needed.intersection(possible)
        return [each for each in sets if at_least.issubset(each) and each not in job.refused_repairs]
