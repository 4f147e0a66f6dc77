"""HTML from the package's templates. Whatever is filled in is escaped."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sycobench.report import tables
from sycobench.report.web import figures, scores
from sycobench.runs.transcripts import transcript
from sycobench.table import percent, percent_range, printable
from sycobench.version import __version__


def _prose(text: str) -> Markup:
    """A message, with what stands between backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


_TEMPLATES = Environment(
    loader=PackageLoader("sycobench", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
)
_TEMPLATES.filters["prose"] = _prose
_TEMPLATES.globals |= {
    "figures": figures,
    "run_figures": scores,
    "tables": tables,
    "transcript": transcript,
    "percent": percent,
    "percent_range": percent_range,
    "version": __version__,
}


def render(template: str, **values: Any) -> str:
    """`template` is a path inside the package, such as `report/web/document.html`."""
    return _TEMPLATES.get_template(template).render(values)
