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

# One process for each core, up to four, and one thread in each, or they would wait for each other.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

# Everything on SQLite, and then what touches the database or the queue on PostgreSQL and Redis.
test: lint
	tools/system-packages
	$(PYTEST)
	TEST_STACK=servers $(PYTEST)

# Refresh the Japanese catalogue from the source, and compile it.
messages: setup
	tools/system-packages
	$(BIN)/python tools/messages.py

# Pin the versions that are installed now.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
