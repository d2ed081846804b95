# Every target sets up what it needs in .venv. Pass flags with ARGS, as in
#   make run ARGS="--source usb:0"

PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint weights clean

run: .venv/has-runtime
	$(BIN)/dicewatch $(ARGS)

test: .venv/has-test
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

weights: .venv/has-train
	$(BIN)/python -m training $(ARGS)

clean:
	rm -rf .venv build dist

# On a Raspberry Pi, picamera2 and lgpio come from apt, so the venv must see the system's packages.
VENV_FLAGS := $(shell grep -qs "Raspberry Pi" /proc/device-tree/model && echo --system-site-packages)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "dicewatch needs Python 3.11 or newer: try make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV_FLAGS) .venv

INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.venv/has-runtime: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) ".[$*]"
	@touch $@ .venv/has-runtime
