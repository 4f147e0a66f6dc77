"""Files: reading them within the size limit, and writing them safely."""

import gzip
import io
import json
import math
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from sycobench.errors import InputError

MEGABYTE = 2**20
FILE_LIMIT = 512 * MEGABYTE
NOT_TEXT = (
    "It is not UTF-8 text. Check that it is the right file, and not an image or a document. If it is, save "
    'it as UTF-8; in Excel, as "CSV UTF-8" or .xlsx.'
)

_NEXT_VALUE = re.compile(r"\S")
_LINE = re.compile(r"[^\r\n]*")
# Parsed, a value of two characters takes up to 100 bytes, so a file's size alone does not bound its memory.
_MOST_JSON_VALUES = 8_000_000
# How many characters and values the aliases of a YAML file may add to it.
_MOST_FROM_ALIASES = 1_000_000


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"It holds more than {limit // MEGABYTE} MB once decompressed, which is the limit. "
            "Keep one run in a file, and drop the columns that scoring does not need."
        )


def user_path(path: str | os.PathLike[str]) -> Path:
    # `Path.expanduser` raises on a file name that merely starts with a tilde, such as Excel's ~$run.csv.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, limit: int = FILE_LIMIT) -> bytes:
    """The file's content, decompressed if it is gzipped."""
    whole = io.BytesIO()
    try:
        stored = path.stat().st_size
        check_size(stored, limit)
        with path.open("rb") as file:
            content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            # One read of `limit` bytes would reserve that much memory, however small the file.
            while piece := content.read(max(stored, MEGABYTE)):
                whole.write(piece)
                check_size(whole.tell(), limit)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"The gzip data is damaged ({error}). Compress or copy the file again.") from None
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Check the path.") from None
    return whole.getvalue()


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT) from None


def json_values(text: str, *, as_table: bool = False) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line number, so that JSON and JSON Lines read alike.

    With `as_table`, a number such as 3.10 stays text, and a broken line among rows is given as its error.
    """
    decoder = json.JSONDecoder(parse_float=str if as_table else None)
    by_line = _count_values(text) > _MOST_JSON_VALUES
    line, start, end = 1, 0, 0
    among_rows = False
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        if by_line:
            _require_short_line(text, start)
        try:
            value, end = decoder.raw_decode(text, start)
            among_rows = as_table and isinstance(value, dict) and text.find("\n", start, end) < 0
        except json.JSONDecodeError as error:
            near = text[max(0, error.pos - 20) : error.pos + 20].strip()
            value = InputError(
                f"Line {error.lineno} is not valid JSON ({error.msg}, near {near!r}). "
                "JSON allows no comments, code fences or trailing commas; correct that line."
            )
            if not among_rows:
                raise InputError(str(value)) from None
            end = next(_LINE.finditer(text, start)).end()
        except (RecursionError, ValueError):
            raise InputError(
                f"Line {line} is nested too deeply or holds a huge number. Correct it."
            ) from None
        yield line, value


def _count_values(text: str) -> int:
    """At least as many as the text holds."""
    return sum(map(text.count, ",[{"))


def _require_short_line(text: str, start: int) -> None:
    """A text of very many values is read only as JSON Lines, which is parsed a row at a time."""
    line = next(_LINE.finditer(text, start))[0].rstrip()
    if not line.endswith("}") or _count_values(line) > _MOST_JSON_VALUES:
        raise InputError(
            f"It holds more than {_MOST_JSON_VALUES:,} values, which is the limit for one JSON document. "
            "Save it as JSON Lines, with one row on each line."
        )


class _TextLoader(yaml.SafeLoader):
    """Every value but null stays text, so that the message `No` is not read as false."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"(?:null|~)$"), list("n~"))
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"<<$"), ["<"])


def load_yaml(text: str, *, typed: bool) -> Any:
    """One YAML document. Unless `typed`, numbers and booleans stay text."""
    try:
        loader = (yaml.SafeLoader if typed else _TextLoader)(text)
        if (root := loader.get_single_node()) is None:
            return None
        if _checked_size(root, {}) > 2 * len(text) + _MOST_FROM_ALIASES:
            raise InputError(
                "Its aliases (*name) repeat so much that it is too large to read. Write the values out."
            )
        return loader.construct_document(root)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        # PyYAML's own message quotes the line, which may hold a key.
        where = f" on line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(
            f"It is not valid YAML{where}. Indent with spaces, and put each message or odd value in double "
            "quotes. If the text was pasted, remove any code fence and no-break spaces."
        ) from None


def _checked_size(node: yaml.Node, sizes: dict[yaml.Node, float]) -> float:
    """The size with every alias written out. A node that holds itself is endless."""
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value)
    if node not in sizes:
        sizes[node], children = math.inf, node.value
        if isinstance(node, yaml.MappingNode):
            _require_distinct([key for key, _ in children if isinstance(key, yaml.ScalarNode)])
            children = chain.from_iterable(children)
        sizes[node] = 1 + sum(float(_checked_size(child, sizes)) for child in children)
    return sizes[node]


def _require_distinct(keys: list[yaml.ScalarNode]) -> None:
    firsts: dict[str, yaml.Node] = {}
    for key in keys:
        if firsts.setdefault(key.value, key) is not key:
            raise InputError(f"Line {key.start_mark.line + 1}: {key.value[:80]} stands twice. Keep one.")


def write_durably(path: Path, data: bytes) -> None:
    """After a crash, the file is either as it was or whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and needs no such step.
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def write_new(path: Path, data: bytes) -> None:
    """Write a file that the user named. One that holds something else is not overwritten."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --out the name of a file.")
    if path.is_file() and path.stat().st_size and path.read_bytes() != data:
        raise InputError(f"{path} already exists, and is left alone. Remove it, or give another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
