"""The hourly limit on submissions."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pydantic import AwareDatetime

from sycobench.errors import InputError
from sycobench.leaderboard.access import LOCAL_USER, User
from sycobench.leaderboard.entry import Entry

_HOUR = timedelta(hours=1)


class Submitted(NamedTuple):
    owner: str
    time: AwareDatetime


def still_counted(entries: Iterable[Entry], earlier: Iterable[Submitted]) -> list[Submitted]:
    """The submissions of the last hour, oldest first, by owners who have a limit."""
    owned = (Submitted(each.owner, each.submitted) for each in entries if each.owner and each.submitted)
    start = datetime.now(UTC) - _HOUR
    recent = {each for each in (*owned, *earlier) if each.time > start and each.owner != LOCAL_USER.name}
    return sorted(recent, key=lambda each: each.time)


def check_rate(user: User, counted: Iterable[Submitted]) -> None:
    times = [each.time for each in counted if each.owner == user.name]
    if user.hourly_limit and len(times) >= user.hourly_limit:
        minutes = (times[-user.hourly_limit] + _HOUR - datetime.now(UTC)) // timedelta(minutes=1) + 1
        raise InputError(f"The limit is {user.hourly_limit} submissions an hour. Try again in {minutes} min.")
