"""Who may change a board."""

import hmac
import ipaddress
import os
import time
from dataclasses import dataclass, field
from functools import lru_cache

from sycobench.errors import InputError
from sycobench.hub.upload import response_of

PASSWORD_VARIABLE = "SYCOBENCH_PASSWORD"
MAINTAINERS_VARIABLE = "SYCOBENCH_MAINTAINERS"
STORE_VARIABLE = "SYCOBENCH_STORE"
# No Hub account can have this name, so a store may move to a Space without changing hands.
_LOCAL_OWNER = "(local)"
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


LOCAL_USER = User(_LOCAL_OWNER, is_maintainer=True)


@dataclass(frozen=True)
class Access:
    """If nobody may write, `read_only` tells visitors so, and `host_note` tells the host what to set."""

    sign_in: bool = False
    read_only: str | None = None
    host_note: str | None = None
    password: str | None = field(default=None, repr=False)
    maintainers: frozenset[str] = frozenset()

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
    if password or _is_loopback(host):
        return Access(password=password)
    note = f"This board is on a network, so it is read-only until you set {PASSWORD_VARIABLE}."
    return Access(read_only=_READ_ONLY, host_note=note)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
