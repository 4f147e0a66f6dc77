"""Where an endpoint is and how to sign in to it, with the secrets kept apart."""

import base64
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from sycobench.errors import InputError, option
from sycobench.naming import short_hash
from sycobench.redact import HIDDEN, names_a_secret, redact_text, worth_hiding

_OPENAI = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
# How the keys of Anthropic, OpenRouter, Google, Groq, xAI and Hugging Face begin.
_OTHERS_KEYS = ("sk-ant-", "sk-or-", "AIza", "gsk_", "xai-", "hf_")
_OPAQUE_SEGMENT = re.compile(r"(?<=/)(?:(?=[^/]*\d)[^/]{12,}|[^/]{24,})(?=/|$)")


@dataclass(frozen=True)
class Address:
    """`shown` is safe to print and to log. It ends in a hash of what it hides, keys aside.

    `is_default` means that the environment's OPENAI_ variables are meant for this address.
    """

    shown: str
    host: str
    is_default: bool
    url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)


def default_base_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or _OPENAI


def resolve_address(base_url: str | None, api_key_env: str | None, header: Mapping[str, str]) -> Address:
    """`header` gives, for each further header, the environment variable that holds its value."""
    try:
        parts = urlsplit(base_url or default_base_url())
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        valid &= parts.geturl().isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise InputError(
            f"{option('base_url')} is not an http(s) URL. Give one such as http://localhost:8000/v1."
        )
    headers = {name.lower(): _read_header(name, variable) for name, variable in header.items()}
    is_openai = _is_openai(parts.geturl())
    # With OPENAI_BASE_URL set to another provider, OPENAI_API_KEY holds that provider's key.
    is_default = not base_url or (is_openai and _is_openai(default_base_url()))
    needs_key = parts.hostname not in _LOOPBACK and (api_key_env is not None or not headers)
    if api_key_env is None and is_default:
        api_key_env = "OPENAI_API_KEY"
    if api_key_env is None and is_openai and needs_key:
        raise InputError(
            "OPENAI_API_KEY is sent only to OPENAI_BASE_URL, which is another address. "
            f"Name the variable that holds OpenAI's key with {option('api_key_env')}."
        )
    key = _read_key(api_key_env, needs_key) if api_key_env else None
    if is_openai and key and key.startswith(_OTHERS_KEYS):
        raise InputError(
            f"The key in {api_key_env} is another provider's, so it is not sent to OpenAI. "
            f"Give that provider's {option('base_url')}."
        )
    query = dict(parse_qsl(parts.query))
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    basic = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else None
    raw_values = [pair.partition("=")[2] for pair in parts.query.split("&")]
    found = (key, basic, password or user, *query.values(), *raw_values, *_OPAQUE_SEGMENT.findall(parts.path))
    secrets = worth_hiding([*found, *headers.values()])
    host, path = parts.netloc.rpartition("@")[2], parts.path.rstrip("/").removesuffix("/chat/completions")
    shown = f"{parts.scheme}://{host}{redact_text(path, secrets)}"
    # Two deployments may differ only in what is hidden, and must not share a log.
    route = {name: value for name, value in query.items() if not names_a_secret(name)}
    if route or HIDDEN in shown:
        shown += f"#{short_hash([path, route])}"
    if key or basic:
        headers.setdefault("authorization", f"Bearer {key}" if key else f"Basic {basic}")
    url = f"{parts.scheme}://{host}{path}"
    return Address(shown, str(parts.hostname), is_default, url, query, headers, secrets)


def _is_openai(url: str) -> bool:
    return re.match(r"https://api\.openai\.com(?:[:/?]|$)", url, re.IGNORECASE) is not None


def _read_key(variable: str, needed: bool) -> str | None:
    key = _read_variable(variable, "api_key_env")
    if needed and not key:
        raise InputError(
            f"The environment variable {variable} is not set. Set it to your key, name another with "
            f"{option('api_key_env')}, or give {option('base_url')} for a local server."
        )
    return key or None


def _read_header(name: str, variable: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not variable:
        raise InputError(
            f"{option('header')} takes a header's name and the variable that holds its value, "
            "such as api-key=AZURE_OPENAI_API_KEY."
        )
    if value := _read_variable(variable, "header"):
        return value
    raise InputError(f"The environment variable {variable} is not set. Set it to the value of {name}.")


def _read_variable(variable: str, given_as: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"The key in {variable} holds characters that no key has. Set it again.")
    # What was given is not repeated unless it looks like a name: it may be the key itself.
    looks_like_a_name = re.fullmatch(r"[A-Z][A-Z0-9_]*", variable) and not re.fullmatch(
        "[0-9A-F]{16,}", variable
    )
    if not value and not looks_like_a_name:
        raise InputError(f"{option(given_as)} takes the name of a variable that is set, not the key itself.")
    return value
