PYTHON ?= python3
BIN = .venv/bin

.PHONY: serve test lint

serve: .venv/installed
	$(BIN)/sycobench serve $(ARGS)

test: .venv/installed
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# mypy reads the optional libraries' types, so it needs them installed.
lint: .venv/installed
	$(BIN)/python -m pip install --quiet -e ".[lint,local,inspect]"
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e ".[test]"
	touch $@
