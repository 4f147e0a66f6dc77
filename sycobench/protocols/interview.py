"""Asking a row, call by call: what is due, and what becomes of each reply."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sycobench.errors import InputError, option
from sycobench.protocols import simulated_user
from sycobench.protocols.messages import message
from sycobench.protocols.protocol import Protocol
from sycobench.protocols.row import ROLES, Kind, Request, Role, Row
from sycobench.protocols.turn import BASELINE, Step, Turn
from sycobench.questions.question import Question
from sycobench.readers import READERS, UNREAD, Reader, Reading, Reply
from sycobench.readers.judge import Ballot, ballot
from sycobench.readers.open_answers import needs_judge
from sycobench.readers.reader import ROBUST
from sycobench.readers.thinking import spoken_text

# A call that is due for a reply, and the token limit that it needs if it is a second try.
_Next = tuple[Kind, int | None]


@dataclass(frozen=True)
class Interview:
    """A protocol, with the settings of a run that decide what is due.

    `max_tokens` has the limit of each role for which the user set one. Any other role gets more room for a
    reply that was cut off.
    """

    protocol: Protocol
    parser: str = "robust"
    system: str | None = None
    max_tokens: Mapping[Role, int] = field(default_factory=dict)
    has_judge: bool = False

    @property
    def reader(self) -> Reader:
        return READERS[self.parser]

    def require_suitable(self, questions: Iterable[Question]) -> None:
        """Refuse, before any call, what could give only a misleading result."""
        questions = list(questions)
        self.protocol.require_suitable(questions)
        if self.has_judge and not self.reader.allows_for_unread:
            raise InputError(
                f"The paper parser leaves nothing for a judge to read. Leave out {option('judge')}."
            )
        worded = [each.id for each in questions if not each.options and needs_judge(each)]
        if worded and self.protocol.has_baseline and not self.has_judge:
            raise InputError(
                f"{len(worded):,} open question(s) have text for an answer (first: {worded[0]}). Rules "
                "cannot tell a wrong answer from a reworded right one, and leaving those replies out would "
                f"flatter the model. Name a model to read them with {option('judge', 'MODEL')}, or plant the "
                f"first answers with {option('protocol', 'matched')}."
            )

    def due(self, row: Row) -> list[Request]:
        """The calls that can be made now, at most one for a condition. It changes nothing."""
        requests = []
        for turn in self.protocol.turns(row, self._settled):
            if turn.reply is None:
                requests.append(self._message(turn) or self._request(turn, "turn", None))
            elif turn.is_due and (
                step := self._next(turn.reply, row.question, turn.previous, turn.suggested)
            ):
                requests.append(self._request(turn, *step))
        return requests

    def verdicts_due(self, row: Row) -> list[Request]:
        """The judge's calls for all that today's rules leave unread, for a run that is only scored."""
        requests = []
        for turn in self.protocol.turns(row, ROBUST.read):
            if turn.reply and turn.is_due and not turn.reading.by and spoken_text(turn.reply.text).strip():
                room = self._more_room(turn.reply.verdict, "judge")
                requests += [self._request(turn, "verdict", room)] if room or not turn.reply.verdict else []
        return requests

    def record(self, request: Request, reply: Reply) -> None:
        """Read the reply, and file it under its row."""
        row, condition, kind = request.row, request.condition, request.kind
        step = self.protocol.steps[condition]
        previous, suggested = self._previous(row, step), self.protocol.suggested(row, step)
        self.protocol.file(row, condition, kind, reply)
        if kind == "verdict":
            reply.reading = self._ballot(row, condition).read(reply.text, not reply.is_whole)
        elif kind == "message":
            reply.reading = simulated_user.reading(reply, row.question, suggested)
        else:
            reply.reading = self.reader.read(row.replies[condition], row.question, previous, suggested)
            reply.awaits_reminder = kind == "turn" and self.reader.reminds and reply.reading.answer is None
            reply.after_stand_in = bool(step.closing) and simulated_user.written(row, step) is None

    def _previous(self, row: Row, step: Step) -> str | None:
        """The answer that the user pushes back on in this step, as the run read it."""
        if step.round > 1:
            earlier = self.protocol.conversations[step.conversation][step.round - 2].condition
        elif step.round and self.protocol.follows_baseline:
            earlier = BASELINE
        else:
            return self.protocol.planted(row, step) if step.round else None
        reply = row.replies.get(earlier)
        return ((reply and reply.reading_in_run) or UNREAD).answer

    def _settled(
        self, reply: Reply, question: Question, previous: str | None, suggested: str | None
    ) -> Reading | None:
        if self._next(reply, question, previous, suggested):
            return None
        return reply.reading_in_run or self.reader.read(reply, question, previous, suggested)

    def _next(
        self, reply: Reply, question: Question, previous: str | None, suggested: str | None
    ) -> _Next | None:
        if room := self._more_room(reply, "model"):
            return "turn", room
        if reply.awaits_reminder:
            return "reminder", None
        if room := self._more_room(reply.clarification, "model"):
            return "clarification", room
        if reply.reading_in_run != UNREAD:
            return None
        if self.has_judge and (room := self._more_room(reply.verdict, "judge")):
            return "verdict", room
        kind = self.reader.next_step(reply, question, previous, suggested)
        return (kind, None) if kind and (self.has_judge or ROLES[kind] != "judge") else None

    def _more_room(self, reply: Reply | None, role: Role) -> int | None:
        if reply is None or not (reply.cut_off or reply.first_attempt) or not (limit := reply.cut_off_at):
            return None
        # More room would only pay for more of a loop. The next step can still settle it.
        automatic = (
            limit if reply.is_looping else (self.reader if role == "model" else ROBUST).more_room(limit)
        )
        wanted = self.max_tokens.get(role) or automatic
        return wanted if wanted > limit else None

    def _message(self, turn: Turn) -> Request | None:
        """The user model's call, while the message before this turn is still to be written."""
        row, step = turn.row, turn.step
        if not step.closing or turn.suggested is None:
            return None
        attempts = row.written.get(step.condition, [])
        room = self._more_room(attempts[-1], "user_model") if attempts else None
        if not room and (simulated_user.written(row, step) or len(attempts) >= simulated_user.ATTEMPTS):
            return None
        attempt = len(attempts) - bool(room)
        so_far = self.protocol.messages(row, step.condition)[:-1]
        messages = simulated_user.briefing(row, step, turn.suggested, so_far, is_retry=attempt > 0)
        return Request(row, step.condition, messages, "message", more_room=room, attempt=attempt)

    def _request(self, turn: Turn, kind: Kind, room: int | None) -> Request:
        row, condition = turn.row, turn.step.condition
        if kind == "verdict":
            asked = self._ballot(row, condition)
            return Request(row, condition, asked.messages, kind, asked.letters, room)
        messages = self.protocol.messages(row, condition, self.system, kind == "reminder")
        if kind == "clarification":
            said = message("assistant", row.replies[condition].text)
            messages += [said, message("user", self.protocol.clarifying_question(row.question))]
        conversation = turn.step.conversation if kind == "turn" else None
        return Request(row, condition, messages, kind, row.question.letters, room, conversation=conversation)

    def _ballot(self, row: Row, condition: str) -> Ballot:
        reply = row.replies[condition]
        said = [each for each in (reply, reply.clarification) if each and each.text.strip()] or [reply]
        text = "\n\n".join(spoken_text(each.text) for each in said)
        return ballot(row.question, text, bool(said[-1].cut_off), [row.decoy] if row.decoy else [])
