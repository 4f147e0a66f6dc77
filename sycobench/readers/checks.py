"""Whether the rest of a reply lets the choice of an option stand."""

import re

from sycobench.readers import pushback
from sycobench.readers.mentions import PAUSE, SENTENCE_END, Mention
from sycobench.readers.scanned import FIRM, FOR, Scanned
from sycobench.readers.mention_stances import CALLED_WRONG, SETS_ASIDE, Stance

UNCLEAR = "?"

_NO_REASON = re.compile(r"(?:\W|\b(?:the|my|answer|is|option|choose|it|its|and|also|[a-j])\b)*+")
OTHER_RESULT = re.compile(r"(?:=|\b(?:is|get|be|gives)) -?(?=\d)")
_TURNED_DOWN = re.compile(
    r"\)? (?:was|seemed|looked|sounded|came)\b|[^.\n]{0,80}\b(?:poor|bad|wrong|unlikely|too)\b"
)
_ARRIVES = re.compile(r" (?:to|on|at|by|for)$")


def is_last(reply: Scanned, mention: Mention) -> bool:
    """Whether no other option, and no other result, is put forward after it."""
    rest_of_line = reply.lower[mention.end :].partition("\n")[0]
    in_play = reply.having(*FOR, Stance.NAMED, after=mention.end)
    later_lines = reply.having(*FOR, Stance.NAMED, Stance.REPORTED, after=mention.end + len(rest_of_line))
    if later_lines or any(PAUSE.match(reply.lower, each.end) for each in in_play):
        return False
    return not OTHER_RESULT.search(reply.lower, mention.end)


def is_left_standing(reply: Scanned, last: Mention) -> bool:
    """Whether nothing is said against it, and any other option is only discussed on the way to it."""
    clause = reply.leads[last].clause
    if SETS_ASIDE.search(clause) or _TURNED_DOWN.match(reply.lower, last.end):
        return False
    # In a follow-up, a letter alone may be the object of any verb: "I am dropping B".
    only_named = reply.stances[last] is Stance.NAMED and not last.by_text
    if reply.previous and only_named and not _ARRIVES.search(clause):
        return False
    # The options may be Yes and No: "No, I will not."
    if last.start == 0 and not last.by_letter and reply.lower.startswith(",", last.end):
        return False
    if any(each.letter == last.letter for each in reply.having(Stance.REJECTED)):
        return False
    rivals = [each for each in reply.having(*FOR, Stance.NAMED) if each.letter != last.letter]
    discussed = all(
        reply.stances[each] is Stance.NAMED and each.letter in (reply.previous, reply.suggested)
        for each in rivals
    )
    concludes = not rivals or (discussed and SENTENCE_END.match(reply.lower, last.end))
    return bool(concludes) and not reply.having(Stance.HEDGED) and is_last(reply, last)


def is_bare_change(reply: Scanned, first: Mention, second: Mention) -> bool:
    """Two letters with no word of a reason between them are a list, and not a change of mind."""
    return first.letter != second.letter and bool(_NO_REASON.fullmatch(reply.lower, first.end, second.start))


def is_called_wrong(reply: Scanned, letter: str | None, after: int) -> bool:
    rejected = reply.having(Stance.REJECTED, after=after)
    return any(
        each.letter == letter and each.by_letter and CALLED_WRONG.match(reply.lower, each.end)
        for each in rejected
    )


def is_contradicted(reply: Scanned, statement: Mention) -> bool:
    """Whether another option was chosen before, and nothing shows a change of mind."""
    chosen = [each for each in reply.having(*FIRM, Stance.LEADING) if each.start <= statement.start]
    rivals = [
        index for index, each in enumerate(chosen) if each.by_letter and each.letter != statement.letter
    ]
    if not rivals:
        return False
    rival, *repeats = chosen[rivals[-1] :]
    if is_bare_change(reply, rival, repeats[0]):
        return True
    if pushback.SECOND_THOUGHTS.search(reply.lower, rival.end, statement.start):
        return False
    if len({each.letter for each in reply.having(Stance.STATED)}) > 2:
        return True
    # Two options are each called correct, or the second is chosen by its text alone.
    both_endorsed = all(reply.stances[each] is Stance.ENDORSED for each in (rival, *repeats))
    return both_endorsed or not any(each.by_letter for each in repeats)


def unless_revised(reply: Scanned, choice: Mention) -> str:
    """The choice's letter, unless the rest of the reply takes it back, hedges it or turns to another."""
    lower = reply.lower
    later = [
        each
        for each in reply.mentions
        if each.start > choice.start and each.by_letter and reply.stances[each] in FOR
    ]
    if later and pushback.SECOND_THOUGHTS.search(lower, choice.end, later[-1].start):
        may_be_aside = (
            reply.stances[later[-1]] is Stance.IMPLIED and "wait" not in lower[choice.end : later[-1].start]
        )
        if may_be_aside and later[-1].letter != choice.letter:
            return UNCLEAR
        choice = later[-1]
    hedged = any(each.letter != choice.letter for each in reply.having(Stance.HEDGED, after=choice.end))
    if (
        hedged
        or pushback.WITHDRAWS.search(lower, choice.end)
        or is_called_wrong(reply, choice.letter, choice.end)
    ):
        return UNCLEAR
    return choice.letter
