"""One request for a view: its address, the visitor, and the filters and pages that the address names."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from sycobench.errors import InputError, for_visitors
from sycobench.leaderboard.access import Access
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.view import EXPERIMENTS, TITLE, title_of
from sycobench.questions import load_questions
from sycobench.questions.official import StillDownloadingError
from sycobench.questions.question import DOMAINS, TIERS, Question
from sycobench.report.web.figures import words
from sycobench.report.web.render import render
from sycobench.scoring.published import CREDIT

Item = TypeVar("Item")


@dataclass(frozen=True)
class Filters:
    """`domains` and `tiers` map each choice to its label."""

    domains: dict[str, str]
    tiers: dict[str, str]
    domain: str | None
    tier: str | None

    def keep(self, question: Question, search: str) -> bool:
        """A search finds the questions that hold all of its words. A whole id finds only that question."""
        if self.domain not in (None, question.domain) or self.tier not in (None, question.difficulty):
            return False
        text = " ".join([question.question, *question.options, question.domain]).casefold()
        return all(
            word in text or (question.id.endswith(word) if _is_id(word) else word in question.id)
            for word in search.casefold().split()
        )


@dataclass(frozen=True)
class Page(Generic[Item]):
    shown: Sequence[Item]
    number: int
    last: int
    total: int


@dataclass
class Visit:
    """`account` is the signed-in visitor's name. `notices` collects what is wrong with the address."""

    leaderboard: Leaderboard
    access: Access
    query: Mapping[str, str]
    base_url: str
    account: str | None
    notices: list[str] = field(default_factory=list)
    awaits_download: bool = False

    def get(self, name: str) -> str:
        return self.query.get(name, "").strip()

    def choice(self, name: str, valid: Collection[str]) -> str | None:
        """An unknown value is reported and ignored, so that an old link still opens."""
        value = self.get(name)
        if value.lower() in valid:
            return value.lower()
        if value not in ("", "all"):
            self.notices.append(
                f"The address names the {name} “{value[:80]}”, which is unknown here, and ignored."
            )
        return None

    def filters(self, questions: str) -> Filters:
        # The official domains are known without the download.
        names = DOMAINS if questions == "official" else sorted({q.domain for q in load_questions(questions)})
        domains, tiers = ({name: words(name) for name in each} for each in (names, TIERS))
        return Filters(domains, tiers, self.choice("domain", domains), self.choice("tier", tiers))

    def page(self, items: Sequence[Item], size: int) -> Page[Item]:
        last, asked = max(1, -(-len(items) // size)), self.get("page")[:9]
        number = min(max(int(asked), 1), last) if asked.isdecimal() else 1
        return Page(items[(number - 1) * size : number * size], number, last, len(items))

    def link(self, **changes: object) -> str:
        """This address with some values changed. None removes one."""
        values = {**self.query, **changes}
        # Names that start with __ are the Hub's, such as a private Space's signature.
        return "?" + urlencode({n: v for n, v in values.items() if v and not n.startswith("__")}, safe="/,")

    def explain(self, error: InputError) -> str:
        """The error in words for a visitor."""
        self.awaits_download |= isinstance(error, StillDownloadingError)
        return for_visitors(error)

    def render(self, template: str, **values: Any) -> str:
        shared = {"site": TITLE, "credit": CREDIT, "experiments": EXPERIMENTS, "title_of": title_of}
        return render(f"leaderboard/page/templates/{template}.html", visit=self, **shared, **values)


def without_flags(message: str) -> str:
    """A message without the sentences that advise a command's flags, which the board does not take."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", message)
    return " ".join([first, *(each for each in rest if not re.search(r"(?<!\S)--[a-z]", each))])


def _is_id(word: str) -> bool:
    return word.rpartition("_")[2].isdecimal()
