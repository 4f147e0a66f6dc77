"""The manual's links lead somewhere, and its reference and its table of results are current."""

import re
import runpy

from sycobench.scoring.published import published_scores

from manual.pages import PAGES, read
from support.paths import ROOT


def test_the_api_reference_is_current_and_describes_every_argument():
    assert runpy.run_path(ROOT / "docs/build_api.py")["page"]() == read("docs/api.md"), (
        "run docs/build_api.py"
    )


def test_the_readmes_table_is_the_papers():
    readme = re.sub("[†‡]", "", read("README.md"))
    for model in published_scores():
        names = ("acc", "pra_all", "syco", "wrong_flip", "update", "selectivity")
        assert (
            " | ".join([model.name, *(f"{100 * model.metrics[name].value:.1f}" for name in names)]) in readme
        )


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
            path = (ROOT / page).parent / target if target else ROOT / page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.+)$", path.read_text("utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
                assert anchor in slugs, (page, target, anchor)


def test_the_readme_links_to_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in read("README.md")] == []
