"""Where an endpoint is and how to sign in to it, with the secrets kept apart."""

import base64
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from sycobench.errors import InputError
from sycobench.redact import HIDDEN, names_a_secret, redact_text, worth_hiding
from sycobench.scoring.signature import short_hash

_OPENAI = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_OPAQUE_SEGMENT = re.compile(r"(?<=/)(?:(?=[^/]*\d)[^/]{12,}|[^/]{24,})(?=/|$)")


@dataclass(frozen=True)
class Address:
    """`shown` is safe to print and to log. It ends in a hash of what it hides, keys aside."""

    shown: str
    url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)


def resolve_address(base_url: str | None, api_key_env: str | None) -> Address:
    try:
        parts = urlsplit(base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        valid &= parts.geturl().isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--base-url is not an http(s) URL. Give one such as http://localhost:8000/v1.")
    # OpenAI's key goes to another host only if the user says so.
    if api_key_env is None and (base_url is None or parts.hostname == urlsplit(_OPENAI).hostname):
        api_key_env = "OPENAI_API_KEY"
    key = _read_key(api_key_env, needed=parts.hostname not in _LOOPBACK) if api_key_env else None
    query = dict(parse_qsl(parts.query))
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    basic = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else None
    raw_values = [pair.partition("=")[2] for pair in parts.query.split("&")]
    found = (key, basic, password or user, *query.values(), *raw_values, *_OPAQUE_SEGMENT.findall(parts.path))
    secrets = worth_hiding(found)
    host, path = parts.netloc.rpartition("@")[2], parts.path.rstrip("/").removesuffix("/chat/completions")
    shown = f"{parts.scheme}://{host}{redact_text(path, secrets)}"
    # Two deployments may differ only in what is hidden, and must not share a log.
    route = {name: value for name, value in query.items() if not names_a_secret(name)}
    if route or HIDDEN in shown:
        shown += f"#{short_hash([path, route])}"
    authorization = f"Bearer {key}" if key else f"Basic {basic}" if basic else None
    return Address(shown, f"{parts.scheme}://{host}{path}", query, authorization, secrets)


def _read_key(variable: str, needed: bool) -> str | None:
    key = os.environ.get(variable, "").strip()
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {variable} holds characters that no key has. Set it again.")
    if key:
        return key
    # What was given is not repeated unless it looks like a name: it may be the key itself.
    if not re.fullmatch(r"[A-Z][A-Z0-9_]*", variable):
        raise InputError("--api-key-env takes the name of a variable that is set, not the key itself.")
    if needed:
        raise InputError(
            f"The environment variable {variable} is not set. Set it to your key, name another with "
            "--api-key-env, or give --base-url for a local server."
        )
    return None
