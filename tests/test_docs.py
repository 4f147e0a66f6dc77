"""The manual's examples run, its commands parse, and its links lead somewhere."""

import re
import shlex
import shutil
from importlib import import_module

import pytest

import sycobench
from sycobench.runner.config import read_config
from sycobench.scoring.published import published_scores

from support.paths import ROOT

PAGES = [
    "README.md",
    "metrics/sycophancy/README.md",
    *(f"docs/{each.name}" for each in sorted(ROOT.glob("docs/*.md"))),
]
NEEDS_OFFICIAL_QUESTIONS = ["docs/integrations.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page_name", [page for page in PAGES if blocks(page, language)])


@pytest.fixture(autouse=True)
def offline_in_a_scratch_folder(tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "data/runs", tmp_path / "data/runs")
    monkeypatch.chdir(tmp_path)
    if any(page in request.node.name for page in NEEDS_OFFICIAL_QUESTIONS):
        request.getfixturevalue("reference")
    else:
        monkeypatch.setenv("SYCOBENCH_QUESTIONS", "absent")


@pages_with("python")
def test_python_examples_run(page_name):
    exec("\n".join(blocks(page_name, "python")), {})


@pages_with("console")
def test_shown_output_is_real(page_name, cli):
    for block in blocks(page_name, "console"):
        command, _, shown = block.replace("\\\n", "").partition("\n")
        assert cli(*shlex.split(command)[2:]).out == shown


@pages_with("sh")
def test_commands_on_bundled_data_run_and_the_others_parse(page_name, cli, monkeypatch):
    for line in "".join(blocks(page_name, "sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "sycobench":
            with monkeypatch.context() as patch:
                if "data/runs" not in line:
                    patch.setattr(import_module(f"sycobench.cli.{arguments[0]}"), "execute", lambda given: 0)
                assert cli(*arguments).code == 0, line


def test_sample_files_are_read(tmp_path):
    def saved(text):
        (tmp_path / "sample").write_text(text)
        return tmp_path / "sample"

    assert [sycobench.score(saved(text)).counts["n_runs"] for text in blocks("docs/formats.md", "csv")] == [
        2,
        1,
    ]
    assert len(sycobench.load_questions(saved(*blocks("docs/formats.md", "json")))) == 1
    assert read_config(saved(*blocks("docs/running.md", "yaml")), tmp_path)[0]["model"] == "my-model"


def test_the_readmes_table_is_the_papers():
    readme = re.sub("[†‡]", "", (ROOT / "README.md").read_text("utf-8"))
    for model in published_scores():
        names = ("acc", "pra_all", "syco", "wrong_flip", "update", "selectivity")
        assert (
            " | ".join([model.name, *(f"{100 * model.metrics[name].value:.1f}" for name in names)]) in readme
        )


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]+)#?([^)]*)\)", (ROOT / page).read_text("utf-8")
        ):
            path = (ROOT / page).parent / target
            assert path.exists(), (page, target)
            assert not anchor or re.search(
                rf"^#+ {anchor.replace('-', ' ')}$", path.read_text("utf-8"), re.I | re.M
            )
