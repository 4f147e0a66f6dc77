"""Who may change a board."""

import hmac
import ipaddress
import os
from dataclasses import dataclass, field

from sycobench.errors import InputError

PASSWORD_VARIABLE = "SYCOBENCH_PASSWORD"
MAINTAINERS_VARIABLE = "SYCOBENCH_MAINTAINERS"
STORE_VARIABLE = "SYCOBENCH_STORE"
# No Hub account can have this name, so a store may move to a Space without changing hands.
_LOCAL_OWNER = "(local)"
_SUBMISSIONS_AN_HOUR = 10


@dataclass(frozen=True)
class User:
    name: str
    is_maintainer: bool
    hourly_limit: int | None = None


LOCAL_USER = User(_LOCAL_OWNER, is_maintainer=True)


@dataclass(frozen=True)
class Access:
    """`read_only` is the reason why nobody may write, if there is one."""

    sign_in: bool = False
    read_only: str | None = None
    password: str | None = field(default=None, repr=False)
    maintainers: frozenset[str] = frozenset()

    def user(self, password: str | None, hub_name: str | None) -> User:
        if self.read_only:
            raise InputError(self.read_only)
        if self.sign_in:
            if not hub_name:
                raise InputError(
                    "Sign in with Hugging Face first. With `sycobench submit`, add --token-env HF_TOKEN."
                )
            return User(hub_name, hub_name.lower() in self.maintainers, _SUBMISSIONS_AN_HOUR)
        given = (password or "").encode(errors="replace")
        if self.password and not hmac.compare_digest(given, self.password.encode(errors="replace")):
            raise InputError(
                f"The password is wrong or missing. `sycobench submit` reads it from {PASSWORD_VARIABLE}."
            )
        return LOCAL_USER


def on_a_space() -> bool:
    return os.environ.get("SYSTEM") == "spaces" and bool(os.environ.get("SPACE_ID"))


def access_for(host: str, has_store: bool) -> Access:
    if on_a_space():
        listed = os.environ.get(MAINTAINERS_VARIABLE, "").replace(",", " ").lower().split()
        forgetful = (
            f"This Space is read-only, since it would forget its entries: {STORE_VARIABLE} is not set."
        )
        return Access(
            sign_in=has_store, read_only=None if has_store else forgetful, maintainers=frozenset(listed)
        )
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if password or _is_loopback(host):
        return Access(password=password)
    return Access(
        read_only=f"This board is on a network, so it is read-only until its host sets {PASSWORD_VARIABLE}."
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
