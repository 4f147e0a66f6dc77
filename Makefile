PYTHON ?= python3
BIN = .venv/bin

.PHONY: serve test lint

serve: .venv/installed
	$(BIN)/sycobench serve $(ARGS)

test: .venv/installed
	$(BIN)/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

# mypy reads Inspect's types, so it needs that extra.
lint: .venv/installed
	$(BIN)/python -m pip install --quiet -e ".[lint,inspect]"
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -e ".[test]"
	touch $@
