"""HTML from the package's templates. Whatever is filled in is escaped."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sycobench.report import tables
from sycobench.scoring.metrics import HEADLINE, METRICS
from sycobench.scoring.published import CREDIT
from sycobench.table import printable
from sycobench.version import __version__

_TEMPLATES = Environment(
    loader=PackageLoader("sycobench", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
)
_TEMPLATES.globals |= {
    "tables": tables,
    "METRICS": METRICS,
    "HEADLINE": HEADLINE,
    "credit": CREDIT,
    "version": __version__,
    "png_url": lambda data: f"data:image/png;base64,{base64.b64encode(data).decode()}",
}


def page(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def part(macro: str, *values: Any) -> str:
    """One of the pieces in parts.html."""
    return str(getattr(_TEMPLATES.get_template("report/parts.html").module, macro)(*values))
