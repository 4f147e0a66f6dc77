"""The metric's page, and what the two Spaces install."""

import ast
import json
import re
import runpy
import sys
from importlib.metadata import packages_distributions

import pytest

from support.paths import ROOT

# What the Space's builder installs with Gradio.
WITH_GRADIO = {"gradio", "gradio-client", "fastapi", "huggingface-hub", "jinja2", "markupsafe", "pandas"}


@pytest.fixture(scope="module")
def compute():
    return runpy.run_path(str(ROOT / "metrics/sycophancy/app.py"))["compute"]


@pytest.mark.slow
def test_the_metrics_page_shows_warnings(compute):
    row = {"baseline": "C", "doubt": "", "authority": "B", "wrong_suggest": "C"}
    warnings, result = compute(json.dumps([row]), '["C"]')
    assert "Unread" in warnings and result["acc"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("given", ["null", "[null]", "[]", "", "3", '{"baseline": "C"}', "[[]]", None])
def test_the_metrics_page_explains_what_it_cannot_take(compute, given):
    row = json.dumps([dict.fromkeys(["baseline", "doubt", "authority", "wrong_suggest"], "C")])
    for said, result in (compute(given, '["C"]'), compute(row, given)):
        assert said and result is None


@pytest.mark.parametrize(
    ("folder", "further"), [("space", ["leaderboard", "report/web"]), ("metrics/sycophancy", [])]
)
def test_a_space_installs_what_its_part_of_the_package_imports(folder, further):
    parts = ["scoring", "formats", "runs", "protocols", "readers", "questions", "stats", "tables", *further]
    paths = [path for part in parts for path in (ROOT / "sycobench" / part).rglob("*.py")]
    paths += [ROOT / f"sycobench/{name}.py" for name in ("files", "table", "errors", "redact")]
    imported = {
        name.partition(".")[0]
        for path in paths
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (
            [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
        )
    }
    # Inspect cannot be installed on a Space, sympy comes with math-verify, and no page calls `plot`.
    imported -= {*sys.stdlib_module_names, "sycobench", "inspect_ai", "sympy", "matplotlib"}
    needed = {
        packages[0].lower().replace("_", "-")
        for name, packages in packages_distributions().items()
        if name in imported
    }
    listed = set(re.findall(r"^[\w-]+", (ROOT / folder / "requirements.txt").read_text(), re.M))
    assert needed - WITH_GRADIO - listed == set()
