PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(VENV) --constraints constraints.txt
export PATH := $(PATH):$(CURDIR)/.tools/bin
unexport PYTHONDONTWRITEBYTECODE  # Airflow takes several times as long to start without bytecode.

.PHONY: demo test lint airflow pins

# Both detectors on the bundled sample, offline.
demo: $(VENV)/.base
	EVENTDETECT_HOME=.demo EVENTDETECT_DB= $(BIN)/eventdetect demo

# Every test. Those that need a program that could not be installed say so. Airflow's need the cores to themselves.
test: $(VENV)/.dev
	-sh deploy/install.sh postgres redis chromium compose
	$(BIN)/pytest --numprocesses 2 --ignore tests/airflow
	$(BIN)/pytest tests/airflow

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Postgres and Airflow on loopback, with the sample loaded, until Ctrl-C.
airflow: $(VENV)/.airflow
	sh deploy/install.sh postgres
	exec $(BIN)/python -m deploy.local $(if $(PORT),--port $(PORT)) $(if $(POSTGRES_PORT),--postgres-port $(POSTGRES_PORT))

# Run after changing the dependencies. Add UPGRADE=1 to move to the newest versions.
pins: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras --group dev \
		$(if $(UPGRADE),--upgrade) --no-annotate --custom-compile-command "make pins" --output-file constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

$(VENV)/.base: WANTED := --editable .
$(VENV)/.airflow: WANTED := --editable '.[airflow]'
$(VENV)/.dev: WANTED := --editable '.[airflow]' --group dev
$(VENV)/.base $(VENV)/.airflow $(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) $(WANTED)
	@touch $@
