PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: bundle test quick windows invenio lint docs bench fuzz constraints

# Whoever installs this commit gets its scripts, so later versions must know them.
bundle: .venv/installed
	$(BIN)/python -m tests.benchmark.releasing
	$(BIN)/packager build

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadfile

# For use between edits. tests/quick.py says what it leaves out.
quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto -p tests.quick $(TESTS)

# The tests on Windows CPython, under Wine. `make windows TESTS=tests/gate` runs some.
windows:
	.ci/windows $(TESTS)

# The upload tests against a real InvenioRDM on loopback.
invenio: .venv/installed-dev
	.ci/invenio $(BIN)/pytest tests/upload -k zenodo

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the pages and schemas that are generated from the code.
docs: .venv/installed-dev
	$(BIN)/python docs/generate.py

fuzz: .venv/installed-dev
	$(BIN)/python -m tests.fuzz

# `make bench BENCH=--scale` times the large cases. An editable install has no bytecode, as a normal one does.
bench: .venv/installed-bench
	$(BIN)/python -m compileall -q packager
	$(BIN)/python -m benchmarks.speed $(BENCH)

# Pins whatever .venv holds now. Upgrade in .venv first.
constraints: .venv/installed-dev
	$(BIN)/python -m pip list --format freeze --exclude croissant-packager --exclude pip --exclude setuptools > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/installed-bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[bench]'
	@touch $@ .venv/installed

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
