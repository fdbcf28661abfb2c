PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint translations

run: .venv/.installed-run
	$(BIN)/python manage.py serve $(ARGS)

test: .venv/.installed-test
	$(BIN)/pytest $(ARGS)

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

translations: .venv/.installed-run
	$(BIN)/python -m tools.translations

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed-run: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-%: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
