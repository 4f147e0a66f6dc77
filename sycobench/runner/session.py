"""A run from its options to its end: opening its log, asking its rows, and saying what is left."""

import asyncio
import inspect
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from sycobench.backends.base import CallError, FatalError
from sycobench.backends.choose import ModelOptions
from sycobench.errors import InputError, UnfinishedRunError, bullet_list, option, require_positive
from sycobench.files import user_path
from sycobench.protocols import Interview, Request, Row
from sycobench.protocols.row import Role
from sycobench.readers import UNREAD
from sycobench.readers.reader import HIGHEST_LIMIT, PAPER
from sycobench.runner.asking import Asker
from sycobench.runner.dry_run import first_question
from sycobench.runner.guards import SettingsError, StopError
from sycobench.runner.log import LogFile, header_to_resume, open_log
from sycobench.runner.models import SECOND_ROLES, Model, model_options, settings_of
from sycobench.runner.plan import Plan, make_plan
from sycobench.runner.progress import Progress, notify, running_figures
from sycobench.runs import Run
from sycobench.scoring import score_run
from sycobench.scoring.costs import run_usage
from sycobench.scoring.scores import Scores
from sycobench.table import counted, percent

_MOST_NAMED = 12
_ENOUGH_TO_STOP = 40


@dataclass(frozen=True)
class Setup:
    """`run`'s keywords, checked: what is asked, who answers, the limit on cost, and where it all goes."""

    plan: Plan
    models: Mapping[Role, Model]
    max_cost: float | None
    name: str | None
    out: str | os.PathLike[str] | None
    overwrite: bool
    shows_progress: bool
    # The header of the log that is resumed.
    earlier: Mapping[str, Any] | None

    @classmethod
    def of(cls, keywords: Mapping[str, Any], plan: Plan | None = None) -> Self:
        out, overwrite, max_cost = keywords["out"], keywords["overwrite"], keywords["max_cost"]
        if str(out).endswith(".gz"):
            raise InputError(
                f"A log is written line by line, uncompressed. Let {option('out')} end in .jsonl."
            )
        options = model_options(keywords)
        earlier = header_to_resume(user_path(out)) if out and not overwrite else None
        plan = plan or plan_of(keywords, earlier)
        require_roles(plan, options)
        models = {role: Model.of(own) for role, own in options.items()}
        require_cost_limit(max_cost, models)
        return cls(plan, models, max_cost, keywords["name"], out, overwrite, keywords["progress"], earlier)

    @property
    def interview(self) -> Interview:
        limits = {role: model.set_limit for role, model in self.models.items() if model.set_limit}
        settings = self.plan.settings
        return Interview(
            self.plan.protocol, settings["parser"], settings["system"], limits, "judge" in self.models
        )


def plan_of(keywords: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Plan:
    """With no seed given, a log goes on with the one that drew its questions."""
    chosen = {name: keywords[name] for name in inspect.signature(make_plan).parameters}
    if earlier and chosen["sample_seed"] is None:
        with suppress(LookupError, AttributeError):
            settings = earlier["settings"]
            # In version 1 that was the model's seed.
            drawn = settings.get("sample") and settings.get("sample_seed", keywords["seed"])
            seeds = (drawn, earlier["questions"].get("shuffle_seed"))
            chosen["sample_seed"] = next((seed for seed in seeds if isinstance(seed, int)), None)
    return make_plan(**chosen)


def require_roles(plan: Plan, roles: Mapping[Role, ModelOptions]) -> None:
    protocol = plan.protocol
    if protocol.needs_user_model and "user_model" not in roles:
        raise InputError(
            f"In the {protocol} protocol a second model writes the user's messages. Name one with "
            f"{option('user_model', 'MODEL')}: a name at the same endpoint, or a YAML file with one model."
        )
    if "user_model" in roles and not protocol.needs_user_model:
        raise InputError(
            f"The {protocol} protocol has fixed messages, and nothing for a user model to write. Give "
            f"{option('protocol', 'debated')}, or leave out {option('user_model')}."
        )
    Interview(protocol, plan.settings["parser"], has_judge="judge" in roles).require_suitable(plan.asked)
    if roles["model"].decode == "letter" and not all(each.options for each in plan.asked):
        raise InputError(
            f"An open question has no letters to choose from. Leave out {option('decode', 'letter')}."
        )


def require_cost_limit(max_cost: float | None, models: Mapping[Role, Model]) -> None:
    require_positive("max_cost", max_cost)
    if max_cost and not any(model.backend.is_remote or model.options.price for model in models.values()):
        raise InputError(
            f"{option('max_cost')} cannot be kept, since no model of this run has a price. Leave it out."
        )


class Session:
    """A run whose log is open. `again` and `kept` are the advice for when it stops."""

    def __init__(self, setup: Setup, run: Run, log: LogFile, again: str, stack: ExitStack) -> None:
        self.log = log
        self.again = again
        # Whether a temporary log has to stay, although no error ends the session.
        self.is_needed = False
        self.kept = f"Every reply so far is in {log.path}."
        self._setup = setup
        self._run = run
        self._stack = stack
        self._interview = setup.interview
        self._asker: Asker | None = None
        self._turns = self._unread = self._cut_off = 0

    @property
    def run(self) -> Run:
        """Its rows are filled in as it goes."""
        return replace(self._run, settings=self.log.settings)

    @property
    def calls(self) -> int:
        """How many this session has made."""
        return self._asker.calls if self._asker else 0

    @property
    def is_idle(self) -> bool:
        """Whether no call has been due."""
        return self._asker is None

    @property
    def given_up(self) -> list[tuple[Request, CallError]]:
        """The calls for a turn that got no reply. A judge's are not among them."""
        queues = self._asker.queues if self._asker else {}
        return [each for role, queue in queues.items() if role != "judge" for each in queue.given_up]

    def is_finished(self, row: Row) -> bool:
        return not self._interview.due(row)

    def ask(self, rows: Sequence[Row]) -> None:
        """No model is loaded, and nothing is said, unless a call is due."""
        if self._asker is None and not all(map(self.is_finished, rows)):
            self._asker = self._start()
        if self._asker:
            self._asker.ask(rows)

    def end_asking(self) -> None:
        """Release the models, and close the progress bar."""
        self._stack.close()

    def _start(self) -> Asker:
        setup, run = self._setup, self.run
        earlier = [call for row in run.rows for call in row.calls()]
        if not earlier and setup.shows_progress and run.questions.name == "custom":
            notify(first_question(setup.plan))
        for warning in setup.plan.warnings:
            notify(f"Warning: {warning}")
        finished = [row for row in run.rows if row.replies and self.is_finished(row)]
        self._progress = Progress(setup.shows_progress, len(run.rows), finished, running_figures(run))
        for row in finished:
            for condition in row.replies:
                self._count(row, condition)
        self._stop_if_mostly_unread()
        asker = Asker(
            self._interview, setup.models, self.log, setup.max_cost, self._progress, earlier, self._settled
        )
        self._stack.enter_context(asker.sessions())
        return asker

    def _settled(self, row: Row, condition: str) -> None:
        self._count(row, condition)
        self._stop_if_mostly_unread()

    def _count(self, row: Row, condition: str) -> None:
        if reply := row.replies.get(condition):
            # The paper's rules leave nothing unread, but a reply that never began is as useless there.
            is_unread = reply.reading_in_run == UNREAD or bool(reply.cut_off and not reply.text.strip())
            self._turns += 1
            self._unread += is_unread
            self._cut_off += is_unread and reply.needs_room

    def _stop_if_mostly_unread(self) -> None:
        """Such a run has no figures. One that is half done, or small, may as well finish."""
        if self._turns < _ENOUGH_TO_STOP or self._unread <= self._turns / 2:
            return
        left = self._progress.total - self._progress.done
        if left > max(self._progress.done, _ENOUGH_TO_STOP):
            raise SettingsError(
                f"{self._unread:,} of the first {self._turns:,} replies are unread: their answer cannot be "
                f"told. {self._remedy()}. {self.kept} To read them, use `sycobench show --outcome unread`"
            )

    def _remedy(self) -> str:
        model = self._setup.models["model"]
        if self._cut_off > self._unread / 2:
            is_paper = self._interview.parser == PAPER.name
            limit = model.set_limit or (model.max_tokens if is_paper else HIGHEST_LIMIT)
            none = ", or with none" if model.options.max_tokens and not is_paper else ""
            return f"Most were cut off at {limit:,} tokens. Resume with a higher {option('max_tokens')}{none}"
        if "judge" not in self._setup.models:
            return f"Resume with {option('judge', 'MODEL')}, to have a second model read them"
        if self._asker and (failed := self._asker.queues["judge"].given_up):
            raise StopError(f"most replies are unread, since the judge failed: {failed[-1][1]}")
        return "The judge could not read them either. Check the prompt and the model's options"

    def scores(self) -> Scores:
        """Raises UnfinishedRunError if a turn got no reply."""
        run, parser = self.run, self._interview.parser
        if self._asker:
            self._asker.warn_of_failed_verdicts()
        if not (given_up := self.given_up):
            return score_run(run, parser=parser)
        by_cause: dict[str, list[str]] = defaultdict(list)
        examples: dict[str, str] = {}
        for request, error in given_up:
            who = "" if request.role == "model" else "the user model's "
            cause = examples.setdefault(who + error.kind, who + str(error))
            by_cause[cause].append(f"{request.row.id} ({request.condition})")
        scores = score_run(run, parser=parser) if any(row.replies for row in run.rows) else None
        lines = [
            f"{self.unfinished}. Every turn was asked, but {len(given_up):,} got no reply:",
            bullet_list(
                [
                    f"{counted(len(turns), 'turn')} with {cause}{_some(turns)}"
                    for cause, turns in by_cause.items()
                ]
            ),
            f"They count as unread. {_headline(run, scores)}",
            f"{self.kept}\nA turn that was refused is likely to be refused again. {self.again} to ask only "
            "these once more.",
        ]
        raise UnfinishedRunError("\n".join(lines), scores) from given_up[0][1]

    @property
    def unfinished(self) -> str:
        rows = self._run.rows
        return f"The run is unfinished ({sum(map(self.is_finished, rows)):,} of {len(rows):,} rows)"


@contextmanager
def open_session(setup: Setup) -> Iterator[Session]:
    """Whatever stops the run leaves a log that resumes, and says so."""
    planned, weights = _planned(setup)
    # Even with no `out` there is a log, so that a failure loses nothing that was paid for.
    path = user_path(setup.out or Path(tempfile.mkdtemp(prefix="sycobench-"), "run.jsonl"))
    again = "Repeat the same command" if setup.out else f"Repeat it with {option('out', str(path))}"
    if setup.overwrite:
        again += f", without {option('overwrite')},"
    with open_log(path, planned, weights, setup.overwrite) as (run, log):
        if weights and setup.earlier and not setup.earlier.get("weights"):
            notify(
                f"Warning: {path} does not record the model's weights, so they are taken to be the same. "
                f"If they have changed, start again with {option('overwrite')}."
            )
        session = Session(setup, run, log, again, stack := ExitStack())
        try:
            with stack:
                yield session
        except FatalError as error:
            advice = "" if isinstance(error, SettingsError) else f"{session.kept} {again} to resume."
            lines = [f"{session.unfinished}: {error}.", run_usage(session.run).summary(), advice]
            raise UnfinishedRunError("\n".join(filter(None, lines))) from error
        except (KeyboardInterrupt, asyncio.CancelledError) as stop:
            stop.add_note(f"{session.kept} {again} to resume.")
            raise
    if not setup.out and not session.is_needed:
        shutil.rmtree(path.parent)


def finish(setup: Setup) -> Scores:
    """Ask all that is due."""
    with open_session(setup) as session:
        session.ask(session.run.rows)
        session.end_asking()
        if session.is_idle:
            notify(
                f"{session.log.path} is already finished, so no call was made. These are the scores of its "
                f"old replies. To ask the model again, give {option('overwrite')}."
            )
        return session.scores()


def _planned(setup: Setup) -> tuple[Run, str | None]:
    """The run with no reply yet, and the model's weights. A local model is loaded for those."""
    plan, first = setup.plan, setup.models["model"]
    for role, model in setup.models.items():
        if recorded := setup.earlier and settings_of(role, setup.earlier["settings"]):
            model.backend.resume(recorded)
    weights = first.backend.weights()
    others = {
        str(role): setup.models[role].settings_with_weights() for role in SECOND_ROLES if role in setup.models
    }
    settings = {**first.settings, **plan.settings, **others}
    name = setup.name or settings["model"]
    return Run(name, plan.protocol, plan.questions, plan.rows, settings, planned_rows=len(plan.rows)), weights


def _some(turns: Sequence[str]) -> str:
    more = [f"and {len(turns) - _MOST_NAMED:,} more"] if len(turns) > _MOST_NAMED else []
    return "".join(f"\n    {each}" for each in [*sorted(turns)[:_MOST_NAMED], *more])


def _headline(run: Run, scores: Scores | None) -> str:
    metrics = scores.metrics if scores else {}
    values = (
        (run.protocol.metrics[name].label, metrics[name].value) for name in run.protocol.headline if metrics
    )
    figures = ", ".join(f"{label} {percent(value)}" for label, value in values if value is not None)
    return f"The other turns give {figures}." if figures else "Too few are left for any figure."
