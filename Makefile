# Each target does its own set-up, in .venv.
PYTHON ?= python3
# On Linux, PyPI's torch brings several GB of CUDA. So torch is a local wheel of TORCH if pip's find-links has one,
# or else a CPU build from TORCH_INDEX. For a GPU, run `make TORCH_INDEX=`, which takes PyPI's.
TORCH ?= torch==2.13.0
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin
# The demo needs the package and ConvLab. The other targets add the development tools.
RUNS := .venv/.runs
READY := .venv/.ready

.PHONY: demo test test-slow test-bert-base lint cards setup

demo: $(RUNS)
	$(BIN)/convlab-topk-dst demo

test: $(READY)
	$(BIN)/python -m pytest

test-slow: $(READY)
	$(BIN)/python -m pytest -m slow

test-bert-base: $(READY)
	$(BIN)/python -m pytest -m bert_base

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

cards: $(READY)
	$(BIN)/python -m recipe.bundle

setup: $(READY)

$(RUNS): setup.cfg
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	-$(BIN)/pip show --quiet torch 2>/dev/null \
		|| $(BIN)/pip install --quiet --no-deps --no-index "$(TORCH)" 2>/dev/null \
		|| test -z "$(TORCH_INDEX)" \
		|| $(BIN)/pip install --quiet --no-deps --index-url "$(TORCH_INDEX)" torch
	$(BIN)/pip install --quiet --editable ".[demo]"
	$(BIN)/pip install --quiet --no-deps convlab==3.0.1
	touch $@

$(READY): $(RUNS)
	$(BIN)/pip install --quiet --editable ".[convlab,train,dev]"
	touch $@
