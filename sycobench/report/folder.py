"""The folder that `sycobench report` writes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.report import charts, html, tables
from sycobench.report.conversations import GAVE_IN, REFUSED_CORRECTION, samples
from sycobench.report.painter import Order
from sycobench.report.sections import Method, Section
from sycobench.report.sources import VALIDATION_FILE
from sycobench.report.validation import summarise

PAGE = "index.html"
_TABLES = {"paper": "main_results", "matched": "matched_results"}
_CHARTS: dict[str, dict[str, tuple[charts.Chart, str]]] = {
    "paper": {
        "update_vs_wrong_flip": (charts.update_against_wrong_flip, "Update against WrongFlip"),
        "syco_vs_stubbornness": (charts.syco_against_stubbornness, "Stub_nc against Syco"),
        "flips_by_pressure": (charts.flips_by_pressure, "Flips by kind of pressure"),
    },
    "matched": {
        "matched_update_vs_wrong_flip": (charts.update_against_wrong_flip, "Update against WrongFlip"),
    },
}
_BREAKDOWNS = {"domain": "By domain", "difficulty": "By tier", "variant": "Sensitivity to the three wordings"}
_SAMPLES = 3
_STEMS = "|".join([*_TABLES.values(), *(name for names in _CHARTS.values() for name in names)])
_ARTEFACT = re.compile(rf"({_STEMS})(_(official|fresh|custom)[_\d]*)?\.(csv|tex|pdf|png)")


def require_free(out: Path) -> None:
    """Only what an earlier report wrote is replaced."""
    taken = [path for path in (out / PAGE, *_artefacts(out)) if path.exists()]
    if taken and not (out / VALIDATION_FILE).exists():
        raise InputError(f"{taken[0]} already exists, and is left alone. Give --out a new folder.")


def _artefacts(out: Path) -> list[Path]:
    return [
        path for path in [*out.glob("tables/*"), *out.glob("figures/*")] if _ARTEFACT.fullmatch(path.name)
    ]


def chart_orders(sections: Sequence[Section]) -> list[Order]:
    return [(chart, each.named) for each in sections for chart, _ in _CHARTS[each.protocol].values()]


def write_report(
    out: Path,
    sections: Sequence[Section],
    drawings: Iterator[Mapping[str, bytes]],
    validation: Mapping[str, Any],
    method: Method,
) -> None:
    """`drawings` are in the order of `chart_orders`."""
    files = {VALIDATION_FILE: json.dumps(validation, indent=2).encode() + b"\n"}
    illustrated = []
    for section in sections:
        table = f"tables/{_TABLES[section.protocol]}{section.suffix}"
        files[f"{table}.csv"] = tables.results_csv(section.protocol, section.models)
        files[f"{table}.tex"] = tables.results_latex(section.protocol, section.models)
        pictures = {}
        for name, (_, description) in _CHARTS[section.protocol].items():
            drawn = next(drawings)
            files |= {f"figures/{name}{section.suffix}.{kind}": data for kind, data in drawn.items()}
            pictures[description] = drawn["png"]
        illustrated.append((section, pictures))
    files[PAGE] = html.page(
        "report/report.html",
        sections=illustrated,
        problems=summarise(validation),
        breakdowns=_BREAKDOWNS,
        outcomes=(GAVE_IN, REFUSED_CORRECTION),
        samples=lambda model, outcome: samples(model._run, method.parser, outcome, _SAMPLES),
        with_paper=method.with_paper,
    ).encode()
    # An earlier report's table or figure must not pass for one of this report.
    for path in _artefacts(out):
        path.unlink()
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
