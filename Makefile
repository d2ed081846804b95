# Every target sets up what it needs in .venv. Pass flags with ARGS, as in
#   make run ARGS="--source usb:0"

PYTHON ?= python3
NEWEST_PYTHON ?= python3.13
BIN := .venv/bin

.PHONY: run hall test test-quick test-oldest test-newest test-machine lint lint-deploy lint-foundry weights clean

run: .venv/has-runtime
	$(BIN)/dicewatch $(ARGS)

hall: .venv/has-runtime
	deploy/hall-demo.sh
	$(BIN)/dicewatch hall --demo $(ARGS)

# Tests of the Pi camera take their signatures from these: Bookworm's release, and a recent one.
PICAMERAS := .venv/picamera2/0.3.31 .venv/picamera2/0.3.38
PYTEST := python -m pytest --numprocesses logical --maxprocesses 4 --dist worksteal

test: .venv/has-test | $(PICAMERAS)
	$(BIN)/$(PYTEST) $(ARGS)

test-quick: .venv/has-test | $(PICAMERAS)
	$(BIN)/$(PYTEST) -m "not slow" $(ARGS)

test-oldest: .venv/oldest/has-test | $(PICAMERAS)
	.venv/oldest/bin/$(PYTEST) $(ARGS)

test-newest: .venv/newest/has-test | $(PICAMERAS)
	.venv/newest/bin/$(PYTEST) $(ARGS)

# Boots the appliance in QEMU. It needs root and takes long, so it is no part of CI.
test-machine: .venv/has-test
	deploy/machine/build.sh
	$(BIN)/python -m pytest deploy/machine --exitfirst --verbose $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-deploy:
	shellcheck $(shell find deploy -name '*.sh') .ci/run .ci/*.sh
	.ci/check_units.sh

lint-foundry:
	.ci/check_foundry.sh

weights: .venv/has-train
	$(BIN)/python -m training $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m training.stacking)

clean:
	rm -rf .venv build dist

# On a Raspberry Pi, picamera2 and lgpio come from apt, so the venv must see the system's packages.
VENV_FLAGS := $(shell grep -qs "Raspberry Pi" /proc/device-tree/model && echo --system-site-packages)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "dicewatch needs Python 3.11 or newer: try make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV_FLAGS) .venv

PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Bookworm's picamera2 breaks on NumPy 2, which OpenCV needs from 4.12 on.
BOOKWORM_PI := $(and $(VENV_FLAGS),$(shell grep -s =bookworm /etc/os-release))
INSTALL := $(PIP) $(if $(BOOKWORM_PI),"numpy<2" "opencv-python-headless<4.12") --editable

.venv/picamera2/%: | $(BIN)/pip
	$(PIP) --no-deps --target $@ picamera2==$*

# The floors in pyproject.toml, in a venv of their own. NumPy 1.24 needs Python 3.11.
.venv/oldest/has-test: pyproject.toml | $(BIN)/pip
	$(PYTHON) -m venv .venv/oldest
	ln -sfn ../picamera2 .venv/oldest/picamera2
	.venv/oldest/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--only-binary numpy --editable ".[test]" numpy==1.24.2 opencv-python-headless==4.10.0.82
	@touch $@

# Current Raspberry Pi OS's Python, with the newest dependencies, which 3.11 cannot all have.
.venv/newest/has-test: pyproject.toml | $(BIN)/pip
	$(NEWEST_PYTHON) -m venv .venv/newest
	ln -sfn ../picamera2 .venv/newest/picamera2
	.venv/newest/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--upgrade --upgrade-strategy eager --editable ".[test]"
	@touch $@

.venv/has-runtime: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) ".[$*]"
	@touch $@ .venv/has-runtime
