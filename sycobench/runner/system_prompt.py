"""The system prompt of a run, from its text or its file."""

import os
from collections.abc import Callable

from sycobench.errors import InputError, option
from sycobench.files import MEGABYTE, decode, read_bytes, user_path

_FILE_ENDINGS = (".txt", ".md")


def system_prompt(
    text: str | None, file: str | os.PathLike[str] | None, notify: Callable[[str], None]
) -> str | None:
    if file is not None:
        if text:
            raise InputError(
                f"{option('system')} and {option('system_file')} both give the prompt. Give one."
            )
        return _read(file)
    if not text:
        return None
    if not isinstance(text, str) or text != text.encode(errors="replace").decode():
        raise InputError(
            f"{option('system')} is not valid text. Give it in UTF-8, "
            f"or name a file with {option('system_file')}."
        )
    # Unlike Path.is_file, this does not raise on a text that is too long for a name.
    if os.path.isfile(user_path(text)) or (text.endswith(_FILE_ENDINGS) and " " not in text):  # noqa: PTH113
        notify(
            f"Warning: the system prompt is the text {text!r}, which looks like a file's name. To send the "
            f"file's content, use {option('system_file', text)}."
        )
    return text


def _read(file: str | os.PathLike[str]) -> str:
    """An editor's line endings and last line break are no part of the prompt."""
    try:
        text = decode(read_bytes(user_path(file), 8 * MEGABYTE)).replace("\r\n", "\n").strip()
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not text:
        raise InputError(f"{file} is empty. Write the prompt into it, or leave out {option('system_file')}.")
    return text
