# `make help` lists the targets. Each area keeps its own in make/*.mk.

PYTHON ?= python3
CARGO ?= cargo
CARGO_TARGET_DIR ?= $(CURDIR)/target
TOOLS_DIR ?= $(CURDIR)/.tools

# To use an environment of your own: make VENV=/path/to/venv TOOLS= test
VENV ?= $(TOOLS_DIR)/venv
TOOLS ?= $(VENV)/installed

# Where the Python tests find `docket`, `standins` and the functions.
DOCKET_BIN_DIR ?= $(abspath $(CARGO_TARGET_DIR))/debug

export CARGO_TARGET_DIR DOCKET_BIN_DIR
export PATH := $(abspath $(VENV))/bin:$(PATH)
export AWS_EC2_METADATA_DISABLED ?= true
export SAM_CLI_TELEMETRY := 0
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help tools build test test-rust test-python lint format need-rust need-python

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | awk -F ':.*## ' '{ printf "  %-16s %s\n", $$1, $$2 }'

need-rust:
	@command -v $(CARGO) >/dev/null || { echo "cargo is missing. Fix: curl -sSf https://sh.rustup.rs | sh"; exit 1; }
	@command -v $(CC) >/dev/null || { echo "A C compiler is missing. Fix: sudo apt install build-essential (macOS: xcode-select --install)"; exit 1; }

need-python:
	@$(PYTHON) -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { echo "Python 3.11 or later with venv is missing. Fix: sudo apt install python3 python3-venv (macOS: brew install python)"; exit 1; }

tools: $(TOOLS) ## Install the pinned test tools into .tools/

$(VENV)/installed: infra/tools/requirements.txt infra/tools/constraints.txt | need-python
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r infra/tools/requirements.txt -c infra/tools/constraints.txt
	@touch $@

# With --all-targets, the binaries and the tests share one build of every dependency.
build: need-rust ## Build every binary and test, unoptimised
	$(CARGO) build --locked --workspace --all-targets

test: test-rust test-python ## Run every test that needs no Docker

test-rust: build $(TOOLS) ## Run the Rust tests
	$(CARGO) test --locked --workspace --no-fail-fast

test-python: build $(TOOLS) ## Run the Python tests, which include the stack on MiniStack
	$(VENV)/bin/pytest $(PYTEST_ARGS)

lint: need-rust $(TOOLS) ## Check formatting, clippy, ruff and mypy
	$(CARGO) fmt --all --check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings

format: need-rust $(TOOLS) ## Format the Rust and Python sources
	$(CARGO) fmt --all
	$(VENV)/bin/ruff format

include $(wildcard make/*.mk)
