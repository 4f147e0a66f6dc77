"""What tells one Python function from another, in a form that is the same in every process.

That is its code and what it was made with: a partial's arguments, defaults, a closure's variables, and what
its object's constructor kept. Keys are left out, and so is state that the function itself changes.
"""

import dis
import inspect
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from sycobench.naming import short_hash
from sycobench.redact import names_a_secret, redact_text, worth_hiding

CODE = "its code"

# Enough for a wrapper around a method whose object holds a client or a configuration.
_DEPTH = 6
_CHANGES_ITEMS = ("STORE_SUBSCR", "DELETE_SUBSCR")
_READS_ATTRIBUTE = ("LOAD_METHOD", "LOAD_ATTR")
_CHANGING_METHODS = {"append", "add", "extend", "insert", "update", "setdefault", "pop", "remove", "clear"}


def fingerprint(function: Callable[..., Any]) -> dict[str, str]:
    """A short hash for the code and for each bound value, by name. No value can be read from it."""
    return {name: short_hash(value) for name, value in _described_parts(_parts(function), _DEPTH).items()}


def _parts(thing: Any) -> dict[str, Any]:
    parts, code = _parts_and_code(thing)
    return _without_state(parts, code) if code else parts


def _parts_and_code(thing: Any) -> tuple[dict[str, Any], CodeType | None]:
    """What it is made of, by name, and the code that runs when it is called."""
    if isinstance(thing, FunctionType):
        return {CODE: thing.__code__, **_variables(thing)}, thing.__code__
    if isinstance(thing, partial):
        parts, code = _parts_and_code(thing.func)
        return parts | _given_arguments(thing), code
    if isinstance(thing, MethodType):
        owner, method = thing.__self__, thing.__func__
    else:
        owner, method = thing, inspect.getattr_static(type(thing), "__call__", None)
    parts, code = _parts_and_code(method) if isinstance(method, FunctionType) else ({}, None)
    parts["its class"] = owner if isinstance(owner, type) else type(owner)
    return parts | {f"self.{name}": value for name, value in _kept_arguments(owner).items()}, code


def _given_arguments(function: partial[Any]) -> dict[str, Any]:
    try:
        by_position = inspect.signature(function.func).bind_partial(*function.args).arguments
    except (TypeError, ValueError):
        by_position = {"its arguments": function.args}
    return {**by_position, **function.keywords}


def _variables(function: FunctionType) -> dict[str, Any]:
    code, found = function.__code__, dict(function.__kwdefaults__ or {})
    found |= zip(
        reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ()), strict=False
    )
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            found[name] = cell.cell_contents
    if function.__name__ == "<lambda>":
        # At the top of a script or in a notebook, a lambda's variables are global.
        used = (each.argval for each in _instructions(code) if each.opname == "LOAD_GLOBAL")
        found |= {name: function.__globals__[name] for name in used if name in function.__globals__}
    return found


def _without_state(parts: dict[str, Any], code: CodeType) -> dict[str, Any]:
    """Without the counters that the code sets, and the lists and dictionaries that it fills."""
    steps = list(_instructions(code))
    counters = {each.argval for each in steps if each.opname == "STORE_DEREF"} & set(code.co_freevars)
    counters |= {f"self.{each.argval}" for each in steps if each.opname == "STORE_ATTR"}
    # An expression such as `seen[key]` or `self.seen.append` starts where its variable does.
    changing = {
        _start(each)
        for each in steps
        if each.opname in _CHANGES_ITEMS
        or (each.opname in _READS_ATTRIBUTE and each.argval in _CHANGING_METHODS)
    }
    steps = [each for each in steps if _start(each) in changing]
    filled = {name for each in steps for name in _loaded(each)}
    filled |= {f"self.{each.argval}" for each in steps if each.opname in _READS_ATTRIBUTE}
    return {
        name: value
        for name, value in parts.items()
        if name not in counters and not (name in filled and isinstance(value, list | dict | set))
    }


def _kept_arguments(thing: object) -> dict[str, Any]:
    """The attributes that come from the constructor's arguments. Others may be counters, times or ids."""
    kind = type(thing)
    attributes = {name: getattr(thing, name, None) for name in getattr(kind, "__slots__", ())}
    attributes |= getattr(thing, "__dict__", {})
    if isinstance(thing, SimpleNamespace | Namespace):
        return attributes
    # A transformers model knows its checkpoint by this name. A pydantic model declares its arguments.
    kept = {"name_or_path", *getattr(kind, "model_fields", ())}
    for constructor in filter(inspect.isfunction, (vars(each).get("__init__") for each in kind.__mro__)):
        arguments = set(list(inspect.signature(constructor).parameters)[1:])
        steps = list(_instructions(inspect.unwrap(constructor).__code__))
        lines = {_start(each)[0] for each in steps if arguments.intersection(_loaded(each))}
        kept |= arguments
        kept |= {each.argval for each in steps if each.opname == "STORE_ATTR" and _start(each)[0] in lines}
    return {name: value for name, value in attributes.items() if name in kept or name.lstrip("_") in kept}


def _described(value: Any, depth: int) -> Any:
    """A JSON value with no address in memory, no order of a set, and no key."""
    if isinstance(value, str):
        return redact_text(value)
    if value is None or isinstance(value, int | float | bytes | Enum | PurePath | range):
        return repr(value)
    if isinstance(value, type | ModuleType) or inspect.isbuiltin(value):
        return value.__name__
    if isinstance(value, CodeType):
        # Comments, layout and the place in the file are no part of these.
        return [value.co_code.hex(), value.co_names, [_described(each, _DEPTH) for each in value.co_consts]]
    if not depth:
        return type(value).__name__
    if isinstance(value, list | tuple):
        return [_described(each, depth - 1) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(short_hash(_described(each, depth - 1)) for each in value)
    try:
        return _described_parts(value if isinstance(value, dict) else _parts(value), depth - 1)
    except Exception:
        # Looking into a stranger's object runs its code, which must not stop the run.
        return type(value).__name__


def _described_parts(parts: Mapping[Any, Any], depth: int) -> dict[str, Any]:
    return {
        name if isinstance(name, str) else short_hash(_described(name, depth)): _described(value, depth)
        for name, value in list(parts.items())
        if not (
            isinstance(value, str)
            and names_a_secret(str(name).removeprefix("self."))
            and worth_hiding([value])
        )
    }


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _instructions(inner)


def _start(step: dis.Instruction) -> tuple[int | None, int | None]:
    return (step.positions.lineno, step.positions.col_offset) if step.positions else (None, None)


def _loaded(step: dis.Instruction) -> tuple[str, ...]:
    """The variables that a step reads. Newer versions of Python read two at once."""
    if not step.opname.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")):
        return ()
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)
