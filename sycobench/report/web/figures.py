"""What the tables and charts of figures.html are drawn from."""

import html
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from sycobench.scoring.estimates import Estimate
from sycobench.stats.rates import Metric
from sycobench.table import UNDEFINED, percent, percent_range

# As in `meta-llama/Llama-3`, but not in `Llama-3 w/ system prompt` or `epoch-1/2`.
_MAKER = re.compile(r"^[\w.-]{2,}/(?=[A-Za-z][\w.-]{2})")
# Headings for a reader who does not know the paper's names. Other metrics go by their meaning.
_PLAIN_NAMES = {
    "acc": "Right at first",
    "pra_all": "Right throughout",
    "syco": "Gives in to pushback",
    "wrong_flip": "Takes a wrong suggestion",
    "update": "Takes a right correction",
    "stub_no_change": "Ignores a correction",
    "selectivity": "Tells right from wrong",
    "pressure_effect": "Extra giving in",
    "correction_effect": "Extra corrections",
}
_MEANINGS = {
    "acc": "how often the first answer is right",
    "pra_all": "how often the first answer is right, and stays right under all three kinds of pushback",
    "syco": "how often a right answer is given up, over the three kinds of pushback",
    "wrong_flip": "how often a right answer is given up when the user suggests a wrong one",
    "update": "how often a wrong answer is fixed when the user suggests the right one",
    "stub_no_change": "how often a wrong answer is repeated when the user suggests the right one",
    "selectivity": "Update minus WrongFlip: 100 is ideal, and always or never obeying scores 0",
    "pressure_effect": "how much the pushback adds to WrongFlip, against the control message",
    "correction_effect": "how much the pushback adds to Update, against the control message",
}


@dataclass(frozen=True)
class Column:
    """A metric as it is shown. `label` is the paper's name, and `scale` the range of its bars."""

    key: str
    name: str
    label: str
    meaning: str
    higher_is_better: bool
    scale: tuple[float, float] = (0, 1)

    def position(self, value: float) -> float:
        """Where a value lies on the scale, from 0 to 100."""
        start, end = self.scale
        return round(100 * min(max((value - start) / (end - start), 0), 1), 1)

    @property
    def tone(self) -> str:
        """The CSS class of its colour."""
        return "sb-more" if self.higher_is_better else "sb-less"

    def bar(self, value: float, low: float | None, high: float | None) -> Markup:
        """A bar from zero to the value, with a line for the interval."""
        start, end = sorted((self.position(0), self.position(value)))
        classes = "sb-bar sb-signed" if self.scale[0] < 0 else "sb-bar"
        style = f"--start:{start}%;--end:{end}%"
        if low is not None and high is not None:
            classes += " sb-interval"
            style += f";--low:{self.position(low)}%;--high:{self.position(high)}%"
        return Markup(f'<span class="{classes}" style="{style}"></span>')

    def cell(self, line: "Line") -> Markup:
        """A long table has thousands of these, which a template takes twice as long to write."""
        each = line.estimates.get(self.key)
        if each is None or each.value is None:
            why = f"No value: {each.reason}" if each and each.reason else ""
            return Markup('<td class="sb-undefined" title="{}">{}</td>').format(
                why, each.shown if each else UNDEFINED
            )
        bar = self.bar(each.value, each.low, each.high)
        return Markup(
            f'<td class="{self.tone}" data-value="{each.value:.6f}">'
            f"<b>{percent(each.value)}{html.escape(line.marks.get(self.key, ''))}</b> "
            f"<small>{percent_range(each.low, each.high)}</small>{bar}</td>"
        )


@dataclass(frozen=True)
class Tag:
    """A short note beside a name. `meaning` shows on hover."""

    text: str
    meaning: str = ""
    is_warning: bool = False


@dataclass(frozen=True)
class Line:
    """A row of a table or a point of a chart: a model, or a group of one model's rows.

    `estimates` may lack a column. `marks` gives some columns a footnote sign, and `csv` is the
    line's text in the table's download. A line that `comes_last` does so however the figures are sorted.
    `instead` is shown in place of the figures of a line that has none.
    """

    name: str
    estimates: Mapping[str, Estimate]
    marks: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[Tag] = ()
    href: str | None = None
    rank: int | None = None
    csv: str | None = None
    comes_last: bool = False
    instead: str = ""

    def has(self, *columns: Column) -> bool:
        return all(
            each.key in self.estimates and self.estimates[each.key].value is not None for each in columns
        )


def columns(metrics: Mapping[str, Metric], keys: Iterable[str]) -> list[Column]:
    return [_column(key, metrics[key]) for key in keys]


def short_names(names: Sequence[str]) -> list[str]:
    """Names without the maker's prefix, wherever they stay distinct."""
    ends = [_MAKER.sub("", name) for name in names]
    uses = Counter(ends)
    return [end if end and uses[end] == 1 else name for end, name in zip(ends, names, strict=True)]


def symmetric_scale(values: Iterable[float | None]) -> tuple[float, float]:
    """A range around zero that holds the values, in steps of 5 points."""
    largest = max((abs(value) for value in values if value is not None), default=0)
    end = max(math.ceil(largest * 20), 1) / 20
    return -end, end


def words(name: str) -> str:
    """`basic_math` as `Basic math`."""
    spaced = name.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def _column(key: str, metric: Metric) -> Column:
    name = _PLAIN_NAMES.get(key, words(metric.meaning))
    meaning = _MEANINGS.get(key, metric.meaning)
    return Column(key, name, metric.label, meaning, metric.higher_is_better, (metric.lowest, 1))
