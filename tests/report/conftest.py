import csv
import shutil
import subprocess

import pytest


def _program(name, package):
    if not shutil.which(name):
        pytest.skip(f"needs {name}, from the Debian package {package}")
    return name


@pytest.fixture
def pdf_text():
    """The text of a PDF that lies on its pages, without white space."""
    program = _program("pdftotext", "poppler-utils")

    def read(path):
        done = subprocess.run(
            [program, "-raw", path, "-"], capture_output=True, text=True, check=True, timeout=60
        )
        return "".join(done.stdout.split())

    return read


@pytest.fixture
def pdflatex(tmp_path):
    """Sets tables in a plain A4 article, whose lines are 345 pt wide. Returns the log and the PDF's path."""
    program = _program("pdflatex", "texlive-latex-recommended")

    def compile_tables(paths):
        body = "".join(rf"\input{{{path.as_posix()}}}\clearpage" for path in paths)
        start = r"\documentclass[a4paper]{article}\usepackage{booktabs}\begin{document}"
        (tmp_path / "paper.tex").write_text(start + body + r"\end{document}")
        command = [program, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert done.returncode == 0, log[-2000:]
        return log, tmp_path / "paper.pdf"

    return compile_tables


@pytest.fixture
def results():
    def read(folder, name="main_results"):
        return list(csv.DictReader((folder / f"tables/{name}.csv").read_text().splitlines()))

    return read
