# Needs only Python 3.11 or newer and make. Every target sets up .venv for itself.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: report test lint benchmark notebooks docs pins

report: .venv/installed
	$(BIN)/oddsmith report -o report.pdf

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(PIP) -e ".[benchmark]"
	$(BIN)/python -m benchmarks

notebooks: .venv/installed-dev
	$(BIN)/python -m docs.refresh notebooks

# The generated parts of docs/, the sample PDF and the README's pictures.
docs: .venv/installed-dev
	$(BIN)/python -m docs.refresh pages pictures

# Pin the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) -e ".[dev]"
	touch $@
