PYTHON ?= python3
AUTOGRADER = .venv/bin/autograder
SUBMISSIONS ?= $(wildcard submissions)

# `$(call option,--flag,VARIABLE)` passes a variable on through the environment, so that any file name is safe.
export SUBMISSIONS ASSIGNMENT ROSTER COLUMN CLASS OUT LAYOUT SAME_CLASS
option = $(if $($2),$1 "$$$2")
WHICH = $(call option,--assignment,ASSIGNMENT) $(call option,--out,OUT)

.PHONY: grade review assignments audit setup test test-all lint benchmark

grade: setup
	@$(if $(SUBMISSIONS),,echo "There is no submissions/ folder, and SUBMISSIONS is not set.")
	@$(AUTOGRADER) grade $(or $(call option,,SUBMISSIONS),--sample) $(WHICH) $(call option,--roster,ROSTER) $(call option,--column,COLUMN) $(call option,--class,CLASS) $(call option,--layout,LAYOUT) $(if $(SAME_CLASS),--same-class)

review: setup
	@$(AUTOGRADER) serve $(if $(wildcard results/gradebook.db)$(OUT),,--out results/sample) $(WHICH)

assignments: setup
	@$(AUTOGRADER) build $(ASSIGNMENT)

audit: setup
	@$(AUTOGRADER) audit $(ASSIGNMENT)

test: .venv/.dev
	.venv/bin/pytest -q -n auto --maxprocesses 4 -m "not slow"

test-all: .venv/.dev
	.venv/bin/pytest -q -n auto --maxprocesses 4

lint: .venv/.dev
	.venv/bin/ruff check . && .venv/bin/ruff format --check . && .venv/bin/mypy

benchmark: .venv/.dev
	.venv/bin/python -m benchmarks.peers

setup: .venv/.core

.venv/.core: pyproject.toml requirements.lock
	@echo "Setting up .venv. This happens once, and takes a minute or two."
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@.venv/bin/pip install -q --disable-pip-version-check -c requirements.lock -e . && touch $@

.venv/.dev: .venv/.core
	@.venv/bin/pip install -q --disable-pip-version-check -c requirements.lock -e ".[dev]" && touch $@
