# Each target does its own set-up, in .venv.
PYTHON ?= python3
# Installed first, so that a local CPU build is preferred. Where it does not exist, pip picks another below.
TORCH ?= torch==2.13.0
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-slow lint cards setup

demo: $(READY)
	$(BIN)/convlab-topk-dst demo

test: $(READY)
	$(BIN)/python -m pytest

test-slow: $(READY)
	$(BIN)/python -m pytest -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

cards: $(READY)
	for name in topk ddsa; do \
		$(BIN)/python -c "from convlab_topk_dst import Tracker; \
		Tracker.from_pretrained('$$name').save_pretrained('convlab_topk_dst/pretrained/$$name', repo_id='$$name')" && \
		cp convlab_topk_dst/pretrained/$$name/README.md model_cards/$$name.md || exit 1; \
	done

setup: $(READY)

$(READY): setup.cfg
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	-$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[convlab,dev]"
	$(BIN)/pip install --quiet --no-deps convlab==3.0.1
	touch $@
