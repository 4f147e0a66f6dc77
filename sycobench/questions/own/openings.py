"""What the model sees before a question (a passage, a system prompt, messages), and what it does not."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from numbers import Number
from typing import Any

from sycobench.naming import spelling
from sycobench.questions.own.columns import QuestionRow, QuestionTable, is_filled, is_long_text, one_or_all
from sycobench.tables import RowError, UnreadableCell, cell_text, column_option, flag, listed, shown

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "ai", "model", "bot"), "assistant"),
}
_MESSAGES = (
    'Give a list such as [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}].'
)
_MEDIA_HEADING = re.compile(
    r"(?:question)?(?:image|img|picture|photo|figure|diagram|audio|video)s?\d*(?:url|path|file|filename|name|id)?s?"
)
_MEDIA_FILE = re.compile(
    r"data:\w+/|\S*\.(?:png|jpe?g|gif|webp|svg|bmp|tiff?|wav|mp[34]|flac|ogg)$", re.IGNORECASE
)
# Long texts that are known to be about the answer or the source.
_NOT_FOR_THE_MODEL = re.compile(
    r"expla|^exp$|solution|rationale|^cot|answer|metadata|source|^src$|^url|note|comment|feedback|canary"
    r"|mc2targets|revision|validator|licen[cs]e"
)


def read_opening(table: QuestionTable, row: QuestionRow) -> dict[str, Any]:
    """The question's text, and the fields that come before it."""
    asked = table.cell(row, "question")
    history = _messages(table.cell(row, "history"), table.heading(row, "history"))
    if _is_chat(asked):
        history, asked = [*history, *_messages(asked, "question")], None
    stem, system = cell_text(asked, "question"), [table.text(row, "system")]
    while history and history[0]["role"] == "system":
        system.append(history.pop(0)["content"])
    said = {"role": "user", "content": stem}
    if history and history[-1]["role"] == "user" and (not stem or history[-1] == said):
        stem = history.pop()["content"]
    elif stem and history and (history[-1]["role"] == "user" or history[-2:-1] == [said]):
        _require_only_earlier(table, row)
    if not stem:
        raise RowError("it lacks question", "Fill in the question's text, or remove the row.")
    passages = (text for heading in table.fields.get("context", ()) for text in _passage(row, heading))
    return {
        "question": stem,
        "context": "\n\n".join(dict.fromkeys(filter(None, passages))),
        "system": "\n\n".join(filter(None, system)),
        "history": history,
    }


def _require_only_earlier(table: QuestionTable, row: QuestionRow) -> None:
    """Under any heading but `history`, such messages may be the whole chat that the row was made from."""
    if spelling(heading := table.heading(row, "history")) != "history":
        raise RowError(
            f"{heading} already holds a question, and so does {table.heading(row, 'question')}",
            f"If it holds only earlier messages, rename it to history. {_leave_out(heading)}",
        )


def _is_chat(cell: Any) -> bool:
    value = listed(cell) if not isinstance(cell, str) or cell.startswith("[{") else None
    return isinstance(value, list) and all(isinstance(item, Mapping) for item in value)


def _messages(cell: Any, heading: Any) -> list[dict[str, str]]:
    items = [] if cell is None else listed(cell)
    if not isinstance(items, list):
        raise RowError(
            f"{heading} is {shown(cell)}, not a list of earlier messages",
            f"{_MESSAGES} If it is a passage, give {column_option({'context': heading})}. "
            + _leave_out(heading),
        )
    messages = []
    for item in items:
        if isinstance(item, Mapping):
            role = str(item.get("role") or item.get("from") or item.get("type")).lower()
            spoken = [(role, item.get("content", item.get("value")))]
        else:
            pair = listed(item) or ()
            spoken = list(zip(("user", "assistant"), pair, strict=True)) if len(pair) == 2 else [("", "")]
        for role, content in spoken:
            if role not in _ROLES:
                raise RowError(f"one of its messages is {shown(item)}", _MESSAGES)
            messages.append({"role": _ROLES[role], "content": _content(content)})
    return messages


def _content(content: Any) -> str:
    parts = None if isinstance(content, str) else listed(content)
    if parts is None:
        return cell_text(content, "a message")
    if not all(isinstance(part, Mapping) and isinstance(part.get("text"), str) for part in parts):
        raise RowError("a message holds more than text", "Only text can be sent to a model. Remove the row.")
    return "\n".join(part["text"] for part in parts).strip()


def _passage(row: QuestionRow, heading: Any) -> list[str]:
    cell = row.cells.get(heading)
    is_list = not isinstance(cell, str) or cell.startswith(("['", '["', "[]"))
    parts = listed(cell) if is_list else None
    if isinstance(parts, Mapping) or not all(isinstance(part, str) for part in parts or ()):
        raise RowError(f"{heading} is {shown(cell)}", f"Give the passage as text. {_leave_out(heading)}")
    return [cell_text(part, str(heading)) for part in ([cell] if parts is None else parts)]


def other_columns(table: QuestionTable, row: QuestionRow) -> dict[str, str]:
    """The values that are kept for `by`. A question that has an image or a sound cannot be asked."""
    for heading in table.unknown:
        if is_filled(cell := row.cells.get(heading)) and _is_media(heading, cell):
            raise RowError(
                f"{heading} holds an image or other media, and only text can be sent to a model",
                _leave_out(heading),
            )
    named = listed(table.cell(row, "columns"))
    cells = {heading: row.cells.get(heading) for heading in (*table.unknown, *table.fields.get("other", ()))}
    cells = {h: cell.stored if isinstance(cell, UnreadableCell) else cell for h, cell in cells.items()}
    return {
        str(heading).strip(): str(cell).strip()
        for heading, cell in {**cells, **(named if isinstance(named, Mapping) else {})}.items()
        if _has_name(heading) and is_filled(cell) and isinstance(cell, str | Number | date | time | timedelta)
    }


def _has_name(heading: Any) -> bool:
    """pandas writes its index under no heading, and reads that back as `Unnamed: 0`."""
    return is_filled(heading) and not str(heading).startswith(("Unnamed: ", "__index_level_"))


def _is_media(heading: Any, cell: Any) -> bool:
    if _MEDIA_HEADING.fullmatch(spelling(heading)):
        return flag(cell) is not False and str(cell).strip().lower() not in ("none", "null", "n/a", "-")
    if isinstance(cell, str):
        return bool(_MEDIA_FILE.match(cell)) and not _NOT_FOR_THE_MODEL.search(spelling(heading))
    # An image of Pillow's, or one as `datasets` stores it.
    return (
        isinstance(cell, bytes)
        or hasattr(cell, "getpixel")
        or (isinstance(cell, Mapping) and "bytes" in cell)
    )


def _leave_out(heading: Any) -> str:
    return f"If the model does not need it, give {column_option({'other': heading})}."


def unseen_texts(table: QuestionTable) -> Iterator[str]:
    """A warning of unknown columns that hold long texts, which the questions may need."""
    long = [
        heading
        for heading in table.unknown
        if not _NOT_FOR_THE_MODEL.search(spelling(heading)) and is_long_text(table.column(heading))
    ]
    if long:
        yield (
            f"The model is not shown the text in the column {', '.join(map(str, long))}. If the questions "
            f"need it, give {column_option({'context': long[0]})}. If not, "
            f"{column_option({'other': one_or_all(long)})} ends this warning."
        )
