# Each target builds the virtual environment that it needs, at the versions in constraints.txt.
PYTHON ?= python3
PIP_INSTALL = -m pip install --quiet --constraint constraints.txt
BIN = .venv/bin
# Optional flags for `make train` and `make serve`, as in: make train ARGS="--players 4"
ARGS ?=

.PHONY: train serve test lint test-all test-bounds test-oldest

train: .venv/train
	$(BIN)/gofish train $(ARGS)

serve: .venv/web
	$(BIN)/gofish serve $(ARGS)

test: .venv/dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Also: a short form of every recipe, installs from a wheel and from git, and games in Chromium.
test-all: test .venv/recipes .venv/browser .venv-rllib/ready .venv-openenv/ready
	$(BIN)/pytest -q -m slow

# Compiled code checks no bounds, so run the tests once on a build that does.
test-bounds: .venv/dev
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$$cache $(BIN)/pytest -q -n 2 --dist loadfile \
		tests/jit tests/go_fish tests/policies tests/envs tests/arena \
		tests/learn/test_network.py tests/test_secrecy.py

# The oldest versions that pyproject.toml allows: the core install alone, and then with extras.
test-oldest: .venv-oldest/ready .venv-oldest-extras/ready
	.venv-oldest/bin/pytest -q -n 2 --dist loadfile \
		tests/jit tests/go_fish tests/policies tests/envs tests/display \
		tests/test_secrecy.py
	.venv-oldest-extras/bin/pytest -q -n 2 --dist loadfile \
		tests/arena tests/cli tests/learn tests/openspiel tests/test_seeded_play.py \
		tests/test_files.py tests/test_formats.py

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/train .venv/web .venv/dev .venv/browser: .venv/%: pyproject.toml constraints.txt | .venv/bin/python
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
# These two pin each floor, from `dependencies` down to the `openspiel` extra. The oldest Numba
# needs Python 3.11 or 3.12.
.venv-oldest/ready: PACKAGES = ".[test]"
.venv-oldest-extras/ready: PACKAGES = ".[test,train,openspiel]"
.venv-oldest/ready .venv-oldest-extras/ready: VERSIONS = \
	grep -E '^(hypothesis|pytest|pytest-xdist|tensorboard|torch)==' constraints.txt && \
	sed -n '/^dependencies/,/^openspiel/p' pyproject.toml | grep -oE '[a-z0-9-]+>=[0-9.]+' | tr '>' '='
.venv-rllib/ready .venv-openenv/ready .venv-oldest/ready .venv-oldest-extras/ready: \
		pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	($(VERSIONS)) > $(@D)/constraints.txt
	$(@D)/bin/python -m pip install --quiet --constraint $(@D)/constraints.txt --editable $(PACKAGES)
	touch $@
