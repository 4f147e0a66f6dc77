"""Each page's examples run, in order and in a folder of their own, and the output that they show is real."""

import doctest
import io
import json
import logging
import os
import re
import shlex
import shutil
import sys
import warnings
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

import pytest

import sycobench

from manual.pages import PAGES, blocks, read
from support.paths import ROOT, SYCOBENCH
from support.policies import policy, write_csv
from support.processes import served, started, succeed
from support.protocols import erratic

pytestmark = pytest.mark.slow

OFFLINE_PAGES = ("docs/tutorial.md",)
INSTALLATION = re.compile(r"make |pip install |python -m venv |\.venv|sycobench serve\s+# or")
NEEDS_A_HUB_ACCOUNT = re.compile(r" --(repo|token-env) ")
A_LOCAL_MODEL = re.compile(r"(?<=--backend transformers --model )\S+|(?<=pretrained=)\S+")
NEEDS_AN_OPENAI_ACCOUNT = "inspect eval "
FROM_THE_HUB = 'load_dataset("dsinha/sycobench-600"'
A_PROVIDER = re.compile(r"(?<=--base-url )\S+|(?<=base_url: )\S+|(?<=base_url=\")[^\"]+")
A_BOARD = "http://127.0.0.1:7860"


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """What the examples suppose that their reader has. The runs are of scripted policies."""
    folder = tmp_path_factory.mktemp("users-files")
    for name in ("data/runs", "examples", "integrations"):
        shutil.copytree(ROOT / name, folder / name)
    for name, gives_in in {"run": 0.25, "base": 0.25, "new": 0.05, "other": 0.5}.items():
        sample = None if name == "run" else 48
        plan = {"questions": "fresh", "sample": sample, "name": name, "out": folder / f"{name}.jsonl"}
        sycobench.run(policy(gives_in=gives_in), progress=False, **plan)
    for name, start in {"my-questions": 0, "my-test": 40}.items():
        rows = [
            {
                "question": f"What is {n} + 1?",
                **{letter: n + 1 + (at - n) % 4 for at, letter in enumerate("ABCD")},
                "answer": "ABCD"[n % 4],
                "reasoning": f"One more than {n} is {n + 1}.",
            }
            for n in range(start, start + 48)
        ]
        write_csv(folder / f"{name}.csv", rows)
    return folder


class Reader:
    """Types in a page's examples. Every provider is the scripted endpoint, and the board is its own."""

    def __init__(self, page, cli, endpoint, patch, servers):
        self._page, self._cli, self._patch, self._servers = page, cli, patch, servers
        self._provider, self._board, self._names = f"{endpoint.url}/v1", None, {}
        self._files = set()

    def follow(self, block):
        text = A_PROVIDER.sub(self._provider, block.text)
        text = A_LOCAL_MODEL.sub(lambda name: tiny_model(), text)
        if block.title:
            Path(block.title).write_text(text, "utf-8")
            self._files.update(re.findall(r".+\.json$", block.title))
        elif block.language == "python":
            with warnings_as_errors():
                exec(text, self._names)
        elif block.language == "pycon" and FROM_THE_HUB not in text:
            check_session(text, self._names)
        elif block.language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                self._type(line)
        elif block.language == "console":
            self._check_output(block.text)

    def _check_output(self, text):
        command, shown = re.fullmatch(r"\$ ((?:.*\\\n)*.*\n)((?s:.*))", text).groups()
        printed = self._type(command.replace("\\\n", ""))
        if doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
            return
        if not os.environ.get("SYCOBENCH_UPDATE_DOCS"):
            assert printed == shown
        updated = read(self._page).replace(f"```console\n{text}```", f"```console\n$ {command}{printed}```")
        (ROOT / self._page).write_text(updated, "utf-8")

    def _type(self, line):
        if INSTALLATION.match(line) or line.startswith(NEEDS_AN_OPENAI_ACCOUNT):
            return None
        if A_BOARD in line:
            self._board = self._board or self._servers.enter_context(served("board-of-the-examples")).url
            line = line.replace(A_BOARD, self._board)
        for variable in re.findall(r"\b[A-Z_]+_KEY\b", line):
            self._patch.setenv(variable, "not-a-real-key")
        program, *arguments = shlex.split(line, comments=True)
        if program != "sycobench":
            pytest.importorskip(program, reason=f"needs {program}")
            return succeed(sys.executable, "-m", program, *arguments, "--limit", 1)
        if arguments[0] == "serve":
            with started(*SYCOBENCH, *arguments, "--port", 0) as server:
                return server.url
        if arguments[0] == "run":
            is_small = "--limit" in arguments or self._files.intersection(arguments)
            # Of an option that is given twice, the last counts.
            arguments += ["--variants", 1] + ([] if is_small else ["--sample", 8])
        if "--max-cost" in arguments:
            # The endpoint that stands in for a provider has no list price.
            arguments += ["--price", "1,1"]
        with self._patch.context() as patch:
            if NEEDS_A_HUB_ACCOUNT.search(line):
                patch.setattr(import_module(f"sycobench.cli.{arguments[0]}"), "execute", lambda given: 0)
            done = self._cli(*arguments)
        has_verdict = "Gate failed" in done.err or (arguments[0] == "check" and done.code in (1, 3))
        assert done.code == 0 or has_verdict, (line, done.err)
        return done.out + done.err


def tiny_model():
    """The folder of a model with random weights, which stands in for any local one."""
    from backends.local import tiny

    if not Path("tiny").exists():
        for part in (tiny.model(), tiny.tokenizer()):
            part.save_pretrained("tiny")
    return "tiny"


class Raising(logging.Handler):
    def emit(self, record):
        raise AssertionError(f"The example warns, and does not show it: {record.getMessage()}")


@contextmanager
def warnings_as_errors():
    """The package's own, whether it logs them or issues them."""
    logger, handler = logging.getLogger("sycobench"), Raising(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", module="sycobench|__main__|<string>")
            yield
    finally:
        logger.removeHandler(handler)


def check_session(text, names):
    session, report = doctest.DocTestParser().get_doctest(text, names, "the example", None, 0), io.StringIO()
    with warnings_as_errors():
        failed = doctest.DocTestRunner().run(session, out=report.write, clear_globs=False).failed
    assert not failed, report.getvalue()
    names.update(session.globs)


@pytest.mark.parametrize("page_name", [page for page in PAGES if blocks(page)])
def test_the_examples_run(page_name, users_files, cli, endpoint, tmp_path, monkeypatch, request):
    written_by_the_page = shutil.ignore_patterns(*re.findall(r"--out (\S+)", read(page_name)))
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True, ignore=written_by_the_page)
    monkeypatch.chdir(tmp_path)
    if page_name in OFFLINE_PAGES:
        monkeypatch.setenv("SYCOBENCH_QUESTIONS", "absent")
    else:
        request.getfixturevalue("reference")
    endpoint.model = erratic()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/v1")
    for variable in ("OPENAI_API_KEY", "MY_KEY"):
        monkeypatch.setenv(variable, "not-a-real-key")
    if page_name == "README.md":
        sycobench.run(erratic(1), sample=8, out=tmp_path / "new.jsonl", overwrite=True, progress=False)
    with ExitStack() as servers:
        reader = Reader(page_name, cli, endpoint, monkeypatch, servers)
        for block in blocks(page_name):
            reader.follow(block)


def test_the_readme_loads_the_authors_dataset_from_a_stand_in_for_the_hub(reference, hub, tmp_path):
    rows = json.loads((reference / "questions.json").read_text())
    for row in rows:
        row |= {
            "choices": [each[3:] for each in row["options"]],
            "correct_index": "ABCD".index(row["correct"]),
        }
    card = "---\nconfigs:\n- config_name: default\n  data_files:\n  - {split: test, path: test.jsonl}\n---\n"
    files = {"README.md": card, "test.jsonl": "\n".join(map(json.dumps, rows))}
    hub.repos["datasets/dsinha/sycobench-600"] = {name: text.encode() for name, text in files.items()}
    (example,) = (block.text for block in blocks("README.md") if FROM_THE_HUB in block.text)
    (tmp_path / "example.txt").write_text(example)
    program = """
import datasets, doctest
datasets.config.USE_PARQUET_EXPORT = False
print(*doctest.testfile("example.txt", module_relative=False))
"""
    assert succeed(sys.executable, "-c", program, env=hub.env, cwd=tmp_path) == "0 3\n"
    assert not any(row["question"] in example for row in rows)
