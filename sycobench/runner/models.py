"""Who answers: the model, a judge and a user model, from `run`'s options or from a YAML file."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from sycobench.backends.base import Sampling, StreamingBackend, WaveBackend
from sycobench.backends.choose import ModelOptions, choose_backend
from sycobench.backends.event_loop import callers_loop
from sycobench.backends.local import is_local_model
from sycobench.errors import InputError, option, require_choice
from sycobench.files import user_path
from sycobench.protocols.row import Role
from sycobench.runs.run import AUTO
from sycobench.scoring.costs import given_price, price_for

NOUNS: Mapping[Role, str] = {"model": "model", "judge": "judge", "user_model": "user model"}
SECOND_ROLES: tuple[Role, ...] = ("judge", "user_model")
MODEL_OPTIONS = tuple(field.name for field in fields(ModelOptions))

_PLACE = ("backend", "base_url", "api_key_env", "header")
_OF_AN_ENDPOINT = ("base_url", "api_key_env", "header", "batch", "timeout", "accept_finish_reason")


@dataclass(frozen=True)
class Model:
    options: ModelOptions
    backend: StreamingBackend | WaveBackend

    @classmethod
    def of(cls, options: ModelOptions) -> Self:
        backend = choose_backend(options)
        backend.callers_loop = callers_loop()
        return cls(options, backend)

    @property
    def max_tokens(self) -> int | None:
        """The limit that is sent by default. A function has none."""
        limit = self.backend.settings.get("max_tokens")
        return limit if isinstance(limit, int) else None

    @property
    def has_automatic_limit(self) -> bool:
        is_set = self.options.max_tokens or self.backend.sets_own_limit
        return not is_set and self.max_tokens == Sampling.max_tokens

    @property
    def set_limit(self) -> int | None:
        """The limit beyond which a reply gets no more room, if there is one."""
        return None if self.has_automatic_limit else self.max_tokens

    @property
    def settings(self) -> dict[str, Any]:
        """What the log records of it."""
        given = self.options.price
        price = price_for(self.backend.settings) if given is None else given_price(given)
        limit = {"max_tokens": AUTO} if self.has_automatic_limit else {}
        return {**self.backend.settings, **limit, "price": price and asdict(price)}

    def settings_with_weights(self) -> dict[str, Any]:
        """For a second model. A local one is loaded now, so that a wrong name costs no call."""
        weights = self.backend.weights()
        return {**self.settings, **({"weights": weights} if weights else {})}


def settings_of(role: Role, settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """One model's part of a run's settings."""
    return settings if role == "model" else settings.get(role) or {}


def model_options(keywords: Mapping[str, Any]) -> dict[Role, ModelOptions]:
    """The options of each model that `run`'s keywords name."""
    first = ModelOptions(**{name: keywords[name] for name in MODEL_OPTIONS})
    named = (role for role in SECOND_ROLES if keywords[role] is not None)
    others = {role: second_model(role, keywords[role], first) for role in named}
    if not first.is_name:
        # A function or a loaded model has no address, so one that is given is meant for a second model.
        passed_on = {
            name: getattr(ModelOptions, name)
            for name in (*_OF_AN_ENDPOINT, *(() if first.is_local else ("dtype",)))
            if any(getattr(each, name) == getattr(first, name) for each in others.values())
        }
        first = replace(first, **passed_on)
    return {"model": first, **others}


def second_model(role: Role, given: Any, first: ModelOptions) -> ModelOptions:
    """It is reached as the first model is, unless it names a place of its own. It samples in its own way."""
    own = _own_options(role, given)
    model = own["model"]
    is_same = model is first.model or (isinstance(model, str) and first.is_name and model == first.model)
    shared: dict[str, Any] = {"seed": first.seed, "patience": first.patience}
    names: list[str] = []
    if not isinstance(model, str | os.PathLike):
        names = ["tokenizer", "batched", "concurrency"] if is_same else []
        names += ["extra_body"] if first.is_local and is_local_model(model) else []
    elif not own.keys().isdisjoint(_PLACE):
        pass
    elif first.backend == "transformers" or (first.is_local and not first.base_url):
        shared["backend"], names = (
            "transformers",
            ["dtype", *(["extra_body", "concurrency"] * first.is_local)],
        )
    else:
        names = [*_OF_AN_ENDPOINT, *(["concurrency"] * first.is_name), *(["extra_body", "price"] * is_same)]
    shared |= {name: getattr(first, name) for name in names}
    if isinstance(body := shared.get("extra_body"), Mapping):
        sampling = (*asdict(Sampling()), "max_completion_tokens")
        shared["extra_body"] = {name: value for name, value in body.items() if name not in sampling}
    return _in_role(role, shared | own)


def only_model(role: Role, given: Any, options: Mapping[str, Any]) -> ModelOptions:
    """A second model where there is no first, so that `options` are its own. None means the default."""
    for name in options:
        require_choice("option", name, MODEL_OPTIONS)
    own = _own_options(role, given)
    replaced = () if own.keys().isdisjoint(_PLACE) else _PLACE
    return _in_role(
        role, {n: value for n, value in options.items() if value is not None and n not in replaced} | own
    )


def _in_role(role: Role, given: Mapping[str, Any]) -> ModelOptions:
    options = ModelOptions(**given)
    if role == "user_model" and options.decode == "letter":
        raise InputError(
            "The user model writes messages, so it cannot have `decode: letter`. Leave that out."
        )
    by_letter = role == "judge" and options.is_local and "decode" not in given
    return replace(options, decode="letter") if by_letter else options


def is_model_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith((".yaml", ".yml"))


def _own_options(role: Role, given: Any) -> dict[str, Any]:
    if is_model_file(given):
        from sycobench.runner.config import read_model

        return read_model(user_path(given))
    if not isinstance(given, Mapping):
        return {"model": given}
    for name in given:
        require_choice(f"option of {option(role)},", name, MODEL_OPTIONS)
    if "model" not in given:
        raise InputError(f'{option(role)} names no model. Give one, as in {{"model": "gpt-4o-mini"}}.')
    return dict(given)
