"""Who may change a board, and how often."""

import hmac
import ipaddress
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from pydantic import AwareDatetime

from sycobench.errors import InputError
from sycobench.hub.upload import response_of

PASSWORD_VARIABLE = "SYCOBENCH_PASSWORD"
MAINTAINERS_VARIABLE = "SYCOBENCH_MAINTAINERS"
STORE_VARIABLE = "SYCOBENCH_STORE"
_HOUR = timedelta(hours=1)
_SUBMISSIONS_AN_HOUR = 10
_TOKEN_CACHE_SECONDS = 600

NOT_SIGNED_IN = "Sign in with Hugging Face first."
WRONG_PASSWORD = "The password is wrong or missing."
_READ_ONLY = "This board is read-only: its host has not opened it for submissions."


@dataclass(frozen=True)
class User:
    name: str
    is_maintainer: bool
    hourly_limit: int | None = None

    def may_withdraw(self, owner: str | None) -> bool:
        return self.is_maintainer or owner == self.name

    def check_rate(self, submissions: Iterable["Submitted"]) -> None:
        times = [each.time for each in still_counted(submissions) if each.owner == self.name]
        if (limit := self.hourly_limit) and len(times) >= limit:
            minutes = (times[-limit] + _HOUR - datetime.now(UTC)) // timedelta(minutes=1) + 1
            raise InputError(f"The limit is {limit} submissions an hour. Try again in {minutes} min.")


# No Hub account can have this name, so a store may move to a Space without changing hands.
LOCAL_USER = User("(local)", is_maintainer=True)


class Submitted(NamedTuple):
    owner: str
    time: AwareDatetime


@dataclass(frozen=True)
class Access:
    """If nobody may write, `read_only` tells visitors so, and `host_note` tells the host what to set."""

    sign_in: bool = False
    read_only: str | None = None
    host_note: str | None = None
    password: str | None = field(default=None, repr=False)
    maintainers: frozenset[str] = frozenset()

    @property
    def is_open(self) -> bool:
        """Whether whoever reaches the board may change it."""
        return not (self.sign_in or self.read_only or self.password)

    def user(self, password: str | None, hub_name: str | None, token: str | None = None) -> User:
        """A browser's sign-in gives `hub_name`. A program sends a `token`, and the Hub says whose it is."""
        if self.read_only:
            raise InputError(self.read_only)
        if self.sign_in:
            name = hub_name or (token and _account_of(token, time.monotonic() // _TOKEN_CACHE_SECONDS))
            if not name:
                raise InputError(NOT_SIGNED_IN)
            return User(name, name.lower() in self.maintainers, _SUBMISSIONS_AN_HOUR)
        given = (password or "").encode(errors="replace")
        if self.password and not hmac.compare_digest(given, self.password.encode(errors="replace")):
            raise InputError(WRONG_PASSWORD)
        return LOCAL_USER


def still_counted(submissions: Iterable[Submitted]) -> list[Submitted]:
    """Those of the last hour, oldest first, by owners who have a limit."""
    start = datetime.now(UTC) - _HOUR
    recent = {each for each in submissions if each.time > start and each.owner != LOCAL_USER.name}
    return sorted(recent, key=lambda each: each.time)


@lru_cache(maxsize=1024)
def _account_of(token: str, period: float) -> str:
    """The Hub allows few such requests. `period` makes an answer expire, so that a revoked token fails."""
    from huggingface_hub import whoami

    try:
        return str(whoami(token)["name"])
    except Exception as error:
        if getattr(response_of(error), "status_code", None) == 401:
            raise InputError("Hugging Face did not confirm the token. Check it, and try again.") from None
        raise InputError("Hugging Face could not be asked whose token this is. Try again later.") from None


def on_a_space() -> bool:
    return os.environ.get("SYSTEM") == "spaces" and bool(os.environ.get("SPACE_ID"))


def access_for(host: str, has_store: bool) -> Access:
    if on_a_space():
        listed = os.environ.get(MAINTAINERS_VARIABLE, "").replace(",", " ").lower().split()
        if has_store:
            return Access(sign_in=True, maintainers=frozenset(listed))
        note = f"This Space is read-only, since it would forget its entries: {STORE_VARIABLE} is not set."
        return Access(read_only=_READ_ONLY, host_note=note)
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if password or is_loopback(host):
        return Access(password=password)
    note = f"This board is on a network, so it is read-only until you set {PASSWORD_VARIABLE}."
    return Access(read_only=_READ_ONLY, host_note=note)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
