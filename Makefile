PYTHON ?= python3
BIN := .venv/bin
DEMO := examples/demo
EXTRAS := dev,documents,fetch,retrieval,serve,cluster

.PHONY: demo test quick lint test-lowest test-install test-llm test-adapters bench bench-local local-judge agreement

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@ .venv/.base

demo: .venv/.base
	$(BIN)/nuggetjudge score $(DEMO)/runs --nuggets $(DEMO)/nuggets.csv \
		--passages $(DEMO)/passages.jsonl --out out/demo
	@$(BIN)/python examples/explain.py out/demo

test: .venv/.dev
	$(BIN)/python -m compileall -q nuggetjudge
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Lint, types, and the tests that need no model, browser or public data.
quick: lint
	$(BIN)/pytest --quiet --quick --numprocesses auto --maxprocesses 4 --dist worksteal

# The tests, with each dependency at the lowest version allowed.
test-lowest: .venv/.dev
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .build/lowest
	$(BIN)/uv pip install --quiet --python .build/lowest --resolution lowest-direct \
		--only-binary :all: --compile-bytecode --editable '.[$(EXTRAS)]'
	.build/lowest/bin/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-install: .venv/.dev
	scripts/test-install.sh

# The LLM path against a real model. Needs llama-server on PATH, or micromamba to install it.
test-llm: .venv/.dev
	scripts/with-llama-server.sh $(BIN)/pytest tests/engines/test_real_llm.py \
		tests/testsets/test_real_llm.py -s

# The adapters against the real harnesses, in environments of their own.
test-adapters:
	PYTHON=$(PYTHON) scripts/test-adapters.sh

bench: .venv/.dev
	$(BIN)/python -m pip install --quiet --no-deps nuggetizer==0.0.5
	$(BIN)/python -m benchmarks.core
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.simulations
	$(BIN)/python -m benchmarks.faithfulness
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.resampling
	$(BIN)/python -m benchmarks.set_answers
	$(BIN)/python -m benchmarks.constant_answers
	$(BIN)/python -m benchmarks.extraction
	$(BIN)/python -m benchmarks.reports
	$(BIN)/python -m benchmarks.report
	$(BIN)/python -m benchmarks.service
	$(BIN)/python -m benchmarks.cluster
	$(BIN)/python -m benchmarks.trajectories

# The peer needs torch, which the product does not.
bench-local: .venv/.dev
	$(PYTHON) -m venv .build/torch
	.build/torch/bin/python -m pip install --quiet 'torch==2.13.0' 'transformers>=5,<6' --editable .
	.build/torch/bin/python -m benchmarks.local

# Trains the local judge and writes nuggetjudge/engines/local/trained. Needs NUGGETJUDGE_DATA. It resumes.
local-judge: .venv/.dev
	$(PYTHON) -m venv .build/torch
	.build/torch/bin/python -m pip install --quiet torch==2.13.0 --editable .
	PYTHON=.build/torch/bin/python sh training/run.sh .build/judge

# Runs the studies, and rewrites their tables in the docs and the figures that `score` shows.
agreement: .venv/.dev
	$(BIN)/python -m benchmarks.set_agreement
	$(BIN)/python -m benchmarks.agreement
