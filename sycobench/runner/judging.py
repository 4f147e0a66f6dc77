"""Asking a second model outside a run: for its verdicts on a finished run, or for a list of texts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sycobench.backends.base import FatalError
from sycobench.errors import InputError, UnfinishedRunError, bullet_list, option
from sycobench.files import decode, json_values
from sycobench.formats import run_log, verdicts
from sycobench.protocols import Interview, Messages, Reply, Request, Row
from sycobench.protocols.row import Role
from sycobench.questions.question import Question
from sycobench.readers.reader import ROBUST
from sycobench.runner.asking import Asker
from sycobench.runner.log import Log, LogFile, is_plain_log, locked, model_changes
from sycobench.runner.models import Model, only_model, settings_of
from sycobench.runner.progress import Progress
from sycobench.runner.session import require_cost_limit
from sycobench.runs import Run


def judge_run(
    run: Run,
    judge: Any,
    source: Path | None,
    *,
    max_cost: float | None = None,
    progress: bool = True,
    **options: Any,
) -> Run:
    """The run with a verdict on each reply that the rules leave unread.

    `source` is the file that `run` was read from. The verdicts go into it if it is a run log, or beside it.
    `judge` is given as for `run`, and `options` are those of `run` that say how it is reached.
    """
    path = source if source is None or is_plain_log(source) else verdicts.path_beside(source)
    # The caller's own rows must not gain the verdicts.
    run = replace(
        run,
        rows=[
            replace(
                row, replies={n: replace(r) for n, r in row.replies.items()}, superseded=list(row.superseded)
            )
            for row in run.rows
        ],
    )
    model = Model.of(only_model("judge", judge, options))
    require_cost_limit(max_cost, {"judge": model})
    limits: dict[Role, int] = {"judge": model.set_limit} if model.set_limit else {}
    work = _Verdicts(Interview(run.protocol, max_tokens=limits, has_judge=True))
    earlier = [(role, reply) for row in run.rows for role, reply in row.calls() if role == "judge"]
    then = settings_of("judge", run.settings) if earlier else {}
    if then:
        model.backend.resume(then)
    settings = model.settings_with_weights()
    if then and (changes := model_changes("judge", then, settings)):
        raise InputError(
            f"{path or run.name} has the verdicts of another judge:\n{bullet_list(changes)}\n"
            f"Give that judge again, or leave out {option('judge')} to use its verdicts as they are."
        )
    if not (rows := [row for row in run.rows if work.due(row)]):
        return run
    with _log_of_verdicts(path, settings) as log:
        asker = Asker(work, {"judge": model}, log, max_cost, Progress(progress, len(rows)), earlier)
        try:
            with asker.sessions():
                asker.ask(rows)
        except FatalError as error:
            kept = f" The verdicts so far are in {path}. Repeat the same command to resume." if path else ""
            raise UnfinishedRunError(f"Not every reply is judged: {error}.{kept}") from error
    asker.warn_of_failed_verdicts()
    return replace(run, settings={**run.settings, "judge": log.settings["judge"]})


@contextmanager
def _log_of_verdicts(path: Path | None, judge: dict[str, Any]) -> Iterator[Log]:
    if path is None:
        yield Log({"judge": judge})
        return
    with locked(path) as data:
        first, *records = list(json_values(decode(data[: run_log.intact_length(data)]))) or [(1, {})]
        if run_log.is_header(first[1]):
            header, _ = run_log.current(first[1], ())
            log = LogFile(path, header | {"settings": header["settings"] | {"judge": judge}}, records)
        else:
            log = LogFile(path, verdicts.header_record(judge), records, verdicts.call_record)
        with log:
            yield log


class _Verdicts:
    def __init__(self, interview: Interview) -> None:
        self._interview = interview

    def due(self, row: Row) -> list[Request]:
        return self._interview.verdicts_due(row)

    def record(self, request: Request, reply: Reply) -> None:
        self._interview.record(request, reply)


def ask_all(
    model: Any,
    conversations: Sequence[Messages],
    *,
    max_cost: float | None = None,
    progress: bool = True,
    **options: Any,
) -> list[str | None]:
    """The text of each conversation's reply, or None where no whole one came.

    `model` is given as a judge is, with the `options` of `run` that say how it is reached. A ready `Model`
    stays loaded from call to call.
    """
    chosen = model if isinstance(model, Model) else Model.of(only_model("model", model, options))
    require_cost_limit(max_cost, {"model": chosen})
    texts = _Texts(conversations, chosen.has_automatic_limit)
    asker = Asker(
        texts, {"model": chosen}, Log(chosen.settings), max_cost, Progress(progress, len(texts.rows))
    )
    try:
        with asker.sessions():
            asker.ask(texts.rows)
    except FatalError as error:
        raise UnfinishedRunError(f"The model could not be asked: {error}.") from error
    replies = (row.replies.get("text") for row in texts.rows)
    return [reply.text if reply and not reply.cut_off else None for reply in replies]


class _Texts:
    """Each conversation stands as a row with one turn."""

    def __init__(self, conversations: Sequence[Messages], gets_more_room: bool) -> None:
        self._conversations = {str(number): each for number, each in enumerate(conversations)}
        self._gets_more_room = gets_more_room
        self.rows = [Row(Question(id=number, answers=[""]), 0) for number in self._conversations]

    def due(self, row: Row) -> list[Request]:
        reply, room = row.replies.get("text"), None
        if reply:
            limit = reply.cut_off_at if self._gets_more_room else None
            if not limit or (room := ROBUST.more_room(limit)) <= limit:
                return []
        return [Request(row, "text", self._conversations[row.question.id], more_room=room)]

    def record(self, request: Request, reply: Reply) -> None:
        request.row.replies["text"] = reply
