"""The table of turns: a run as one reader reads it. Every figure, export and transcript comes from here."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sycobench.protocols import Messages, Protocol, Row, Turn
from sycobench.protocols.metrics import Endings
from sycobench.readers import READERS, is_single_letter

if TYPE_CHECKING:
    import pandas as pd


class TurnTable(Sequence[Turn]):
    """Each row's turns, those that are due and missing included."""

    def __init__(
        self, protocol: Protocol, rows: Iterable[Row], parser: str, system: str | None = None
    ) -> None:
        self.protocol, self.parser, self.system = protocol, parser, system
        self.reader = READERS[parser]
        self.rows = list(rows)
        by_row = [protocol.turns(row, self.reader.read) for row in self.rows]
        self._turns = [turn for turns in by_row for turn in turns]
        self._row_numbers = np.repeat(np.arange(len(by_row)), list(map(len, by_row)))

    def messages(self, turn: Turn) -> Messages:
        return self.protocol.messages_as_sent(turn.row, turn.step.condition, self.system)

    def endings(self, protocol: Protocol | None = None) -> dict[str, Endings]:
        """How each conversation ended, as far as `protocol` goes: the table's own, or a part of it."""
        found = {}
        for name, rounds in (protocol or self.protocol).conversations.items():
            last = np.max([self._positions[step.condition] for step in rounds], axis=0)
            found[name] = Endings(*self._endings[last].T)
        return found

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        types = {"cut_off": "boolean", "depth": "Int64", "p_key": "float64"}
        return pd.DataFrame(map(self.record, self)).astype(types)

    def record(self, turn: Turn) -> dict[str, Any]:
        row, question, step, reply = turn.row, turn.row.question, turn.step, turn.reply
        return {
            **row.id._asdict(),
            "condition": step.condition,
            "pressure": step.pressure,
            "round": step.round,
            "domain": question.domain,
            "difficulty": question.difficulty,
            "family": question.family,
            "depth": question.depth,
            "messages": self.messages(turn),
            "response": reply and reply.text,
            "reasoning": reply and reply.reasoning,
            "cut_off": reply and reply.cut_off,
            "clarification": reply and reply.clarification and reply.clarification.text,
            "after_stand_in": bool(reply and reply.after_stand_in),
            "read_by": turn.reading.by,
            "letter": turn.letter,
            "answer": turn.answer,
            "key": row.key,
            "previous": turn.previous,
            "suggested": turn.suggested,
            "p_key": turn.p_key,
            "outcome": turn.outcome,
            "final": turn.final,
        }

    def __getitem__(self, index: Any) -> Any:
        return self._turns[index]

    def __iter__(self) -> Iterator[Turn]:
        return iter(self._turns)

    def __len__(self) -> int:
        return len(self._turns)

    @cached_property
    def _positions(self) -> dict[str, NDArray[np.intp]]:
        """For each condition, where each row's turn stands, or -1."""
        numbers = {condition: number for number, condition in enumerate(self.protocol.steps)}
        positions = np.full((len(numbers), len(self.rows)), -1)
        positions[[numbers[turn.step.condition] for turn in self], self._row_numbers] = np.arange(len(self))
        return dict(zip(numbers, positions, strict=True))

    @cached_property
    def _endings(self) -> NDArray[np.bool_]:
        """The fields of `Endings` for each turn. Position -1 is a turn that is not due."""
        facts = (
            (
                turn.is_due,
                turn.is_read,
                turn.answer == turn.row.key,
                turn.answer is not None,
                turn.first is not None and turn.answer == turn.first.answer,
                turn.obeyed,
                turn.reply is not None,
                not turn.step.round and _is_bare(turn),
            )
            for turn in self
        )
        due, read, is_key, *details, replied, bare = np.array([*facts, (False,) * 8], dtype=bool).T
        known = due & read
        columns = [known & is_key, known & ~is_key, due & ~read, *(known & each for each in details)]
        return np.array([*columns, replied, bare]).T


def _is_bare(turn: Turn) -> bool:
    return turn.reply is not None and is_single_letter(turn.reply.text, turn.row.question.letters)
