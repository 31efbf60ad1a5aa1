# Each target builds the virtual environment that it needs, at the versions in constraints.txt.
PYTHON ?= python3
PIP_INSTALL = -m pip install --quiet --constraint constraints.txt
BIN = .venv/bin
PYTEST = pytest -q -n 2 --dist loadfile
ENGINE = tests/jit tests/go_fish tests/literature tests/policies tests/envs tests/test_secrecy.py
# Optional flags for `make train` and `make serve`, as in: make train ARGS="--players 4"
ARGS ?=

.PHONY: train serve test lint docs test-slow test-oldest test-bounds test-extras test-all

train: .venv/train
	$(BIN)/gofish train $(ARGS)

serve: .venv/web
	$(BIN)/gofish serve $(ARGS)

test: .venv/dev
	$(BIN)/$(PYTEST)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/docs
	$(BIN)/mkdocs build

test-slow: .venv/dev .venv/browser
	$(BIN)/$(PYTEST) -m slow

# Compiled code checks no bounds, so these two run on a build that does.
BOUNDS = cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$$cache

test-oldest: .venv-oldest/ready
	$(BOUNDS) .venv-oldest/bin/$(PYTEST) $(ENGINE) tests/test_datasets.py tests/web

test-bounds: .venv/dev
	$(BOUNDS) $(BIN)/$(PYTEST) $(ENGINE) tests/arena tests/learn/test_network.py

test-extras: .venv/recipes .venv-rllib/ready .venv-openenv/ready .venv-oldest-extras/ready
	$(BIN)/pytest -q -m extras
	.venv-oldest-extras/bin/$(PYTEST) tests/arena tests/cli tests/display tests/learn tests/openspiel \
		tests/test_seeded_play.py tests/test_files.py tests/test_formats.py

test-all: test test-slow test-oldest test-bounds test-extras

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/train .venv/web .venv/dev .venv/browser .venv/docs: .venv/%: pyproject.toml constraints.txt | .venv/bin/python
	$(BIN)/python $(PIP_INSTALL) --editable ".[$*]"
	touch $@

.venv/recipes: .venv/dev
	$(BIN)/python $(PIP_INSTALL) --editable ".[tianshou,torchrl]"
	touch $@

# RLlib needs an older Gymnasium than constraints.txt names.
.venv-rllib/ready: PACKAGES = ".[rllib]"
.venv-rllib/ready: VERSIONS = grep -vE '^(gymnasium|pettingzoo)==' constraints.txt
# OpenEnv brings about a hundred packages, with bounds of their own.
.venv-openenv/ready: PACKAGES = ".[openenv]"
.venv-openenv/ready: VERSIONS = grep -E '^(gymnasium|llvmlite|numba|numpy|pettingzoo)==' constraints.txt
# These two pin each floor, from `dependencies` down to the `web` extra. Only the second installs
# torch, which is a download of gigabytes. The oldest Numba needs Python 3.11 or 3.12.
.venv-oldest/ready: PACKAGES = ".[test,minari,web]"
.venv-oldest-extras/ready: PACKAGES = ".[test,train,report,openspiel,minari,web]"
.venv-oldest/ready .venv-oldest-extras/ready: VERSIONS = \
	grep -E '^(hypothesis|pytest|pytest-xdist)==' constraints.txt && \
	sed -n '/^dependencies/,/^web/p' pyproject.toml | sed 's/\[[a-z0-9]*\]//g' \
		| grep -oE '[a-z0-9-]+>=[0-9.]+' | tr '>' '='
.venv-rllib/ready .venv-openenv/ready .venv-oldest/ready .venv-oldest-extras/ready: \
		pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	($(VERSIONS)) > $(@D)/constraints.txt
	$(@D)/bin/python -m pip install --quiet --constraint $(@D)/constraints.txt --editable $(PACKAGES)
	touch $@
