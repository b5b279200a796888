PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Pinned, so that figures and checks repeat. On Linux without a GPU, installing PyTorch's CPU wheel first saves gigabytes.
TORCH ?= torch==2.13.0
# Not an extra: it asks for an old numpy, and for an OpenCV that overwrites ours, but needs neither.
ORBBEC ?= pyorbbecsdk2>=2.1.2,<3
# Programs that the tests start for real. Each is also the name of its Debian package. RealSense's SDK needs libusb too.
TEST_PROGRAMS := redis-server prometheus prometheus-alertmanager mosquitto chromium-headless-shell
export PATH := $(PATH):/usr/sbin
# The tests start hundreds of processes, and each would compile every module that it imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: orbbec demo test quick lint wheel test-programs test-caches

demo: $(VENV)/.runtime  ## The whole service on a simulated home
	$(BIN)/depthid demo $(if $(PORT),--port $(PORT))

orbbec: $(VENV)/.runtime  ## Install the driver for Orbbec sensors
	$(BIN)/pip install --quiet --no-deps '$(ORBBEC)'

test: test-programs test-caches  ## Every test; pass pytest options in ARGS
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

quick: lint $(VENV)/.kernels  ## Lint, and the tests that need no server, browser or training
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow' $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: | $(BIN)/python  ## Build the wheel, and run the demo from it in a clean environment
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/python -m tests.check_install dist/depthid-*.whl

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

# Few of these modules are ever imported, so compiling them all in advance would waste minutes.
$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile '$(TORCH)'
	$(BIN)/pip install --quiet --no-compile --editable '.[mkv,mqtt,realsense,ros,train,dev]'
	$(BIN)/pip install --quiet --no-compile --no-deps '$(ORBBEC)'
	touch $@ $(VENV)/.runtime

# Otherwise each worker would compile any edited kernels and build the body model for itself.
test-caches: $(VENV)/.kernels $(VENV)/.bodies

$(VENV)/.kernels: $(VENV)/.dev $(shell grep -rl ^@kernel service --include=*.py)
	$(BIN)/python -m depthid.vision.warm_up
	touch $@

$(VENV)/.bodies: $(VENV)/.dev
	$(BIN)/python -c 'from depthid_train.simulator.anny_loading import load_anny; load_anny()'
	touch $@

test-programs:
	@missing=$$(for program in $(TEST_PROGRAMS); do command -v $$program >/dev/null || echo $$program; done | xargs); \
	ldconfig -p | grep -q libusb-1.0 || missing="$$missing libusb-1.0-0"; \
	if [ -z "$$missing" ]; then exit 0; fi; \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $$missing; \
	else \
		echo "The tests need these programs. On Debian: sudo apt-get install $$missing" >&2; exit 1; \
	fi

-include deploy/kinect.mk
