"""Replies that look like the error message of a failed call, which a user's script saved in their place."""

import re
from collections.abc import Iterator

from sycobench.redact import redact_text
from sycobench.runs import TurnTable
from sycobench.table import counted
from sycobench.tables import shown

# Only at the start, since a model may well speak of an error of its own.
_ERROR_MESSAGE = re.compile(
    r"""[\s\[<{("'_]{0,5}(?:
        (?:(?:api|http|server|network|connection|request|internal|unknown|an?)[ _]){0,2}
            (?:[\w.]{0,60}(?:error|exception)|failed|failure|time[ ]?out|timed[ ]out)
            (?:[ ](?:code|occurred))?[_"']{0,2}(?:\s{0,3}(?:[-:(\]>]|\d{3}\b)|\.?\s*$)
        | traceback[ ]\(most | rate[ _]limit[ _](?:exceeded|reached) | too[ ]many[ ]requests
        | (?:http[ ])?[45]\d\d:?[ ](?:bad|too|internal|service|gateway|unauthorized|forbidden|not[ ]found
            |client|server)
        | service[ ]unavailable | bad[ ]gateway | \#(?:value!|ref!|name\?|div/0!|error!)
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def about_error_messages(turns: TurnTable) -> Iterator[str]:
    found = [
        turn
        for turn in turns
        if len(text := turn.reply.text) > 1
        and _ERROR_MESSAGE.match(text)
        and text.strip() not in turn.row.question.choices
    ]
    if found:
        first = found[0]
        quoted = shown(redact_text(first.reply.text, urls=True))
        yield (
            f"Scored as the model's own words: {counted(len(found), 'text')} like an error message (first: "
            f"{quoted} as the {first.step.condition} turn of {first.row.id}). If the call failed, ask "
            "it again. In a table, a failed call is an empty cell with its message in a column `error`."
        )
