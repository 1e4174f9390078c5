PYTHON ?= python$(file < .python-version)
BIN := .venv/bin

.PHONY: install demo test test-cluster test-opensearch test-models test-image lint cluster

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	deploy/gensim.sh $(BIN)/python
	touch $@

demo: install
	$(BIN)/exes demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/cluster --ignore tests/opensearch --ignore tests/models

test-cluster: install
	$(BIN)/pytest tests/cluster

test-opensearch: install
	$(BIN)/pytest tests/opensearch

test-models: install
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement examples/requirements.txt
	$(BIN)/pytest tests/models

test-image:
	deploy/image.sh

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

cluster: install
	$(BIN)/python -m deploy.local
