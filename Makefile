PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint messages constraints

# pip rather than uv: with the pin in constraints.txt it takes a CPU build of torch where one is at hand.
.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@

setup: .venv/installed

demo: setup
	exec $(BIN)/marubatsu serve --demo $(if $(PORT),--port $(PORT))

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MARUBATSU_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	tools/system-packages
	$(BIN)/pytest

# Refresh the Japanese catalogue from the source, and compile it.
messages: setup
	tools/system-packages
	$(BIN)/python tools/messages.py

# Pin the versions that are installed now.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
