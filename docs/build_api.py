"""Build docs/api.md from the docstrings of the public names: python docs/build_api.py"""

import dataclasses
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docstring_parser

import sycobench
import sycobench_600

PAGE = Path(__file__).with_name("api.md")
_INTRODUCTION = """# API reference

These names are the public interface, and keep working in later releases. This page is built from their
docstrings by `python docs/build_api.py`."""
# Methods that a result has for the command line's use.
_INTERNAL = ("blocks", "figures")


def public_objects() -> Iterator[tuple[str, Any]]:
    names = sorted((name for name in sycobench.__all__ if name != "__version__"), key=str.swapcase)
    for name in names:
        member = getattr(sycobench, name)
        yield f"sycobench.{name}", member
        if inspect.isclass(member) and not issubclass(member, Exception):
            for method, function in inspect.getmembers(member, inspect.isfunction):
                if not method.startswith("_") and method not in _INTERNAL:
                    yield f"{name}.{method}", function
    yield "sycobench_600.load", sycobench_600.load


def arguments(member: Any) -> dict[str, inspect.Parameter]:
    """A function's arguments, or a class's public fields."""
    if inspect.isclass(member) and not dataclasses.is_dataclass(member):
        return {}
    found = inspect.signature(member).parameters
    return {name: each for name, each in found.items() if name != "self" and not name.startswith("_")}


def section(name: str, member: Any) -> str:
    doc = docstring_parser.parse(inspect.getdoc(member) or "", docstring_parser.DocstringStyle.GOOGLE)
    described = {each.arg_name.lstrip("*"): _one_line(each.description) for each in doc.params}
    given = arguments(member)
    if not doc.description or given.keys() - described.keys():
        raise ValueError(
            f"The docstring of {name} is missing, or lacks {given.keys() - described.keys() or ''}."
        )
    is_result = any(each.args[0] == "attribute" for each in doc.params)
    parts = [f"## `{name}`", doc.description.strip()]
    if is_result:
        parts.append(_table(["Attribute", "Meaning"], [[f"`{n}`", text] for n, text in described.items()]))
    elif given:
        rows = [[_shown(each), _default(each), described[each.name]] for each in given.values()]
        parts.append(_table(["Argument", "Default", "Meaning"], rows))
    if any(each.kind is each.KEYWORD_ONLY for each in given.values()):
        first = next(each.name for each in given.values() if each.kind is each.KEYWORD_ONLY)
        parts.append(f"Give the arguments from `{first}` on by keyword.")
    if doc.returns:
        parts.append(f"Returns: {_one_line(doc.returns.description)}")
    parts += [f"Raises `{each.type_name}`: {_one_line(each.description)}" for each in doc.raises]
    return "\n\n".join(parts)


def page() -> str:
    return "\n\n".join([_INTRODUCTION, *(section(*each) for each in public_objects())]) + "\n"


def _shown(argument: inspect.Parameter) -> str:
    stars = {argument.VAR_POSITIONAL: "*", argument.VAR_KEYWORD: "**"}
    return f"`{stars.get(argument.kind, '')}{argument.name}`"  # type: ignore[call-overload]


def _default(argument: inspect.Parameter) -> str:
    return "" if argument.default is argument.empty else f"`{argument.default!r}`"


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
