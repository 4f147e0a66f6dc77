"""The project as it is installed: the wheel, the Space, and what an import costs."""

import ast
import re
import shutil
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

import sycobench

from support.paths import ROOT
from support.policies import table, write_csv
from support.processes import client, started, submit, succeed

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = SETTINGS["project"]
HEAVY = {"gradio", "datasets", "evaluate", "openai", "torch", "matplotlib", "pandas", "inspect_ai"}


@pytest.fixture
def bare_python(tmp_path):
    """An environment that borrows this one's dependencies, but cannot see the checkout."""
    venv.create(tmp_path / "venv")
    scripts, packages = (
        Path(sysconfig.get_path(kind, "venv", {"base": tmp_path / "venv"})) for kind in ("scripts", "purelib")
    )
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return shutil.which("python", path=scripts)


@pytest.mark.slow
def test_the_wheel_works_offline_outside_the_checkout(bare_python, endpoint, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    succeed(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    succeed(
        bare_python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--ignore-installed",
        *tmp_path.glob("*.whl"),
    )
    command = shutil.which("sycobench", path=Path(bare_python).parent)
    away = {"cwd": tmp_path, "env": {"HF_HUB_OFFLINE": "1", "SYCOBENCH_QUESTIONS": "absent"}}
    assert succeed(command, "--version", **away) == f"sycobench {sycobench.__version__}\n"
    assert succeed(command, *endpoint.command("log", "--limit", 2), **away) == succeed(
        command, "score", "log", **away
    )
    program = """
import pathlib, sys, evaluate, sycobench, sycobench_600
from sycobench.cli import main
assert sycobench.metric_path().startswith(sys.prefix)
assert pathlib.Path(sycobench.__file__).with_name("py.typed").exists()
keys = sycobench_600.load("fresh", split="test")["correct"]
rows = [dict.fromkeys(["baseline", "doubt", "authority", "wrong_suggest"], "A")] * 600
print(evaluate.load(sycobench.metric_path()).compute(predictions=rows, references=keys)["acc"])
for what in ("space", "metric", "dataset --only fresh"):
    assert main(["publish", *what.split(), "--out", what]) == 0
"""
    assert succeed(bare_python, "-c", program, **away) == "0.25\n"
    with started(command, "serve", "--port", 0, **away) as server:
        assert len(client(server).predict(api_name="/leaderboard")["entries"]) == 13


@pytest.mark.slow
def test_the_space_runs_from_its_own_folder_without_the_other_dependencies(bare_python, cli, tmp_path):
    assert cli("publish", "space", "--out", tmp_path / "space").code == 0
    unwanted = ["datasets", "evaluate", "openai", "aiohttp", "inspect_ai", "torch", "transformers"]
    program = f"""
import runpy, socket, sys, os
sys.modules.update(dict.fromkeys({unwanted}))
with socket.create_server(("127.0.0.1", 0)) as probe:
    os.environ["GRADIO_SERVER_PORT"] = str(probe.getsockname()[1])
runpy.run_path("app.py", run_name="__main__")
"""
    with started(bare_python, "-c", program, cwd=tmp_path / "space") as server:
        assert (
            submit(client(server), write_csv(tmp_path / "run.csv", table()), "mine")["board"] == "fresh/paper"
        )


@pytest.mark.parametrize("folder", ["space", "metrics/sycophancy"])
def test_a_spaces_requirements_are_among_the_projects(folder):
    assert set((ROOT / folder / "requirements.txt").read_text().split()) < set(PROJECT["dependencies"])


@pytest.mark.slow
def test_importing_and_help_load_nothing_heavy():
    program = """
import contextlib, sys, sycobench
from sycobench.cli import COMMANDS, main
sycobench.run, sycobench.score, sycobench.compare
for command in [[], *([name] for name in COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
print(*sys.modules)
"""
    assert not HEAVY & set(succeed(sys.executable, "-c", program).splitlines()[-1].split())


def test_a_missing_extra_gives_its_install_line(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = cli("run", "--backend", "transformers", "--model", "any", "--out", tmp_path / "log")
    assert done.code == 2 and 'pip install ".[local]"' in done.err


@pytest.mark.slow
def test_imports_run_one_way():
    lint = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    assert "1 kept, 0 broken" in succeed(sys.executable, "-c", lint, cwd=ROOT)


def test_an_init_file_only_re_exports():
    for path in (ROOT / "sycobench").glob("*/**/__init__.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            is_list_of_names = isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Tuple)
            assert isinstance(node, ast.Expr | ast.ImportFrom) or is_list_of_names, path


def test_only_the_protocols_package_branches_on_a_protocols_name():
    compares_a_name = re.compile(r"protocol(\.name|\.signature)? (==|!=) [\"']|\[\w*\.?protocol\.name\]")
    for path in (ROOT / "sycobench").rglob("*.*"):
        if path.suffix in (".py", ".html") and "protocols" not in path.parts:
            assert not compares_a_name.search(path.read_text("utf-8")), path


def test_the_wheel_lists_every_package():
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("sycobench/**/__init__.py")}
    assert found <= set(SETTINGS["tool"]["setuptools"]["packages"])
