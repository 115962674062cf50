BIN := .venv/bin
# Where tools/system-packages installs for a user who is not root.
export PATH := $(PATH):$(CURDIR)/.venv/servers/bin

.PHONY: install setup demo test quick lint messages constraints

# `make TARGET PYTHON=python3.13 TORCH=cpu` passes both on to tools/install.

# What running needs. Python compiles the modules that are used, which takes far less than compiling all.
.venv/runs: pyproject.toml constraints.txt
	@tools/install .venv --no-compile --editable .
	@touch $@

# The client and the test tools too.
.venv/installed: pyproject.toml client/pyproject.toml constraints.txt
	@tools/install .venv --editable '.[dev]' --editable ./client
	@touch $@ .venv/runs

install: .venv/runs

setup: .venv/installed

demo: install
	exec $(BIN)/marubatsu serve --demo $(if $(PORT),--port $(PORT))

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MARUBATSU_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

# One process for each core, up to four, and one thread in each, or they would wait for each other.
# The tests start many commands, which would each compile every module if no bytecode were kept.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

# What rests on locks, transactions, SQL or the queue. `make test ON_SERVERS=tests` takes every database test.
ON_SERVERS := tests/stored tests/test_hosts.py tests/ranking/test_grades_by_id.py $(addprefix tests/annotation/, \
	api audit changes crowd jobs operations quality work web/test_editing.py web/test_pages.py \
	web/test_safety.py inference/test_promoting.py privacy/test_choices.py \
	datasets/test_importing.py datasets/test_whole_or_absent.py training/test_snapshots.py)

# Everything on SQLite, and then those on throwaway PostgreSQL and Redis servers.
test: lint
	tools/system-packages
	$(PYTEST)
	TEST_STACK=servers $(PYTEST) $(ON_SERVERS)

# The rules of both kinds and the core of the loop. `make quick AND=tests/annotation/web` adds a folder or a file.
QUICK := $(addprefix tests/annotation/, core files stats meaning db projects jobs changes work quality corrections) \
	$(wildcard tests/nlu/test_*.py tests/ranking/test_*.py)

quick: setup
	$(BIN)/ruff check .
	$(PYTEST) -q $(QUICK) $(AND) --ignore=tests/annotation/work/test_against_a_model.py

# Refresh the Japanese catalogue from the source, and compile it.
messages: setup
	tools/system-packages
	$(BIN)/python tools/messages.py

# Pin the versions that are installed now.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
