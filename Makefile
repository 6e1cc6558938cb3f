PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: lab app site test lint notebooks benchmark check-install constraints

lab: $(VENV)/installed
	$(BIN)/catlab lab $(ARGS)

app: $(VENV)/installed
	$(BIN)/catlab app $(ARGS)

site: $(VENV)/installed-site
	$(BIN)/sphinx-build -M html . build/site --conf-dir docs/site --fresh-env --fail-on-warning --quiet
	@echo "Open build/site/html/index.html"

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadscope --no-loadscope-reorder $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: $(VENV)/installed
	$(BIN)/python scripts/refresh_notebooks.py $(ARGS)

benchmark: $(VENV)/installed-benchmark
	$(BIN)/python benchmarks/run.py $(ARGS)

check-install:
	$(PYTHON) scripts/check_install.py $(ARGS)

# Needs uv. Its lock file names package hosts, so only the exported pins are kept.
constraints:
	uv export --quiet --all-extras --no-hashes --no-emit-project --no-annotate --no-header -o constraints.txt
	rm uv.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "catlab needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing catlab into $(VENV). The first time takes a minute or two."
	$(INSTALL) .
	@touch $@

$(VENV)/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $(VENV)/installed $@
