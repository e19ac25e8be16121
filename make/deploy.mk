# Building, deploying and releasing. SAM CLI, cargo-lambda and zig go into .tools/sam.

# An upgrade must build for what the stack was first deployed as.
ARCHITECTURE ?= $(or $(shell grep -s 'Architecture=[^ ]*arm64' samconfig.toml | sed 's/.*/arm64/;q'),x86_64)
# `hub`, `none`, or a folder that holds det.onnx and rec.onnx.
OCR_MODELS ?= hub

SAM_VENV ?= $(TOOLS_DIR)/sam
SAM_TOOLS ?= $(SAM_VENV)/installed
SAM := $(SAM_VENV)/bin/sam
export SAM

TARGET_x86_64 := x86_64-unknown-linux-gnu
TARGET_arm64 := aarch64-unknown-linux-gnu
RELEASE_TARGET = $(or $(TARGET_$(ARCHITECTURE)),$(error ARCHITECTURE must be x86_64 or arm64))
RELEASE_DIR = $(abspath $(CARGO_TARGET_DIR))/lambda/$(ARCHITECTURE)
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST_NAME = docket-$(VERSION)-$(RELEASE_TARGET)
HUB_MODELS := $(TOOLS_DIR)/ocr-hub

.PHONY: release build-Ingress build-Console build-Worker sam-build deploy local dist deny cost test-sam test-dist
.PHONY: need-docker hub-models sam-offline

$(SAM_VENV)/installed: infra/tools/requirements-sam.txt infra/tools/constraints-sam.txt | need-python
	$(PYTHON) -m venv $(SAM_VENV)
	$(SAM_VENV)/bin/pip install --quiet -r $< -c infra/tools/constraints-sam.txt
	@touch $@

need-docker:
	@docker info >/dev/null 2>&1 || { echo "No Docker engine answers. Fix: install Docker, and start it"; exit 1; }

# One build for all four binaries, so that they share every dependency. zig links them against an
# old glibc. cargo-lambda's own optimisations are off, since they make a panic abort a whole batch.
# With partial RELRO rustc calls other crates directly, not through a table that every start must fill.
# `-z now` then makes the RELRO full again.
RELEASE_BUILD = PATH="$(SAM_VENV)/bin:$$PATH" RUSTFLAGS="$$RUSTFLAGS -C relro-level=partial -C link-arg=-Wl,-z,now" \
	cargo-lambda lambda build --release --locked \
	--disable-optimizations --target $(RELEASE_TARGET) --lambda-dir "$(RELEASE_DIR)" \
	--package docket-ingress --package docket-console-function --package docket-worker --package docket \
	--bin docket-ingress --bin docket-console-function --bin docket-worker --bin docket

release: need-rust $(SAM_TOOLS)
	$(RELEASE_BUILD)

# `sam build` calls these three.
build-Ingress: release
	cp "$(RELEASE_DIR)/docket-ingress/bootstrap" "$(ARTIFACTS_DIR)/"

build-Console: release
	cp "$(RELEASE_DIR)/docket-console-function/bootstrap" "$(ARTIFACTS_DIR)/"

OCR_FOLDER = $(if $(filter hub,$(OCR_MODELS)),$(HUB_MODELS),$(OCR_MODELS))

build-Worker: $(if $(filter hub,$(OCR_MODELS)),hub-models) release
	cp "$(RELEASE_DIR)/docket-worker/bootstrap" "$(ARTIFACTS_DIR)/"
ifneq ($(OCR_MODELS),none)
	@test -f "$(OCR_FOLDER)/det.onnx" -a -f "$(OCR_FOLDER)/rec.onnx" || { echo "OCR_MODELS must be hub, none, or a folder with det.onnx and rec.onnx" >&2; exit 1; }
	mkdir -p "$(ARTIFACTS_DIR)/models"
	cp "$(OCR_FOLDER)"/det.onnx "$(OCR_FOLDER)"/rec.* "$(ARTIFACTS_DIR)/models/"
endif

# The command knows the pinned revisions and their hashes. On a Linux machine of the target's
# architecture the release build has made it already.
IS_NATIVE = $(filter Linux-$(firstword $(subst -, ,$(RELEASE_TARGET))),$(shell uname -s)-$(shell uname -m))
FETCHER = $(if $(IS_NATIVE),"$(RELEASE_DIR)/docket/bootstrap",$(CARGO) run --quiet --locked --no-default-features --features ocr -p docket --)

hub-models: release
	$(FETCHER) models fetch --to "$(HUB_MODELS)" \
		|| { echo "To build without the hub, set OCR_MODELS to a folder of models, or to none" >&2; exit 1; }

# `release` goes first, because SAM CLI would hide the compiler's progress.
sam-build: release ## Build the functions with SAM CLI
	ARCHITECTURE=$(ARCHITECTURE) OCR_MODELS="$(OCR_MODELS)" $(SAM) build

deploy: sam-build ## Build, and deploy to your AWS account. The first run asks questions
	$(SAM) deploy --no-fail-on-empty-changeset \
		$(if $(wildcard samconfig.toml),,--guided --stack-name docket --parameter-overrides Architecture=$(ARCHITECTURE))

local: need-docker build $(TOOLS) sam-build ## Start local services for `sam local invoke`
	PYTHONPATH=infra/tools $(VENV)/bin/python -m stacktools.local

dist: release ## Pack the `docket` command for Linux into dist/
	rm -rf dist/$(DIST_NAME)
	mkdir -p dist/$(DIST_NAME)
	cp "$(RELEASE_DIR)/docket/bootstrap" dist/$(DIST_NAME)/docket
	cp -R README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs dist/$(DIST_NAME)/
	tar -czf dist/$(DIST_NAME).tar.gz -C dist $(DIST_NAME)
	rm -r dist/$(DIST_NAME)

# SAM CLI asks PyPI for its latest version, unless its settings say that it just did.
sam-offline:
	@mkdir -p $(__SAM_CLI_APP_DIR)
	@echo "{\"lastVersionCheck\": $$(date +%s).0}" > $(__SAM_CLI_APP_DIR)/metadata.json

test-sam: export __SAM_CLI_APP_DIR = $(TOOLS_DIR)/sam-settings
test-sam: OCR_MODELS = $(DOCKET_TEST_OCR_MODELS)
test-sam: need-docker sam-offline build $(TOOLS) test-models sam-build ## Validate, build, deploy and invoke with the real SAM CLI
	$(SAM) validate --lint --region us-east-1
	$(VENV)/bin/pytest -rP tests/release/test_sam.py

test-dist: build $(TOOLS) dist ## Use the command from the release archive, and after `cargo install --git`
	DOCKET_ARCHIVE=dist/$(DIST_NAME).tar.gz $(VENV)/bin/pytest tests/release/test_install.py

cost: build $(TOOLS) ## Count the AWS calls that a document takes, and price them
	PYTHONPATH=infra/tools $(VENV)/bin/python -m stacktools.cost

DENY_VERSION := 0.19.0
DENY ?= $(or $(shell command -v cargo-deny),$(TOOLS_DIR)/deny/bin/cargo-deny)

$(TOOLS_DIR)/deny/bin/cargo-deny:
	if command -v micromamba >/dev/null; \
	then micromamba create --quiet --yes --prefix $(TOOLS_DIR)/deny -c conda-forge cargo-deny=$(DENY_VERSION); \
	else $(CARGO) install --locked --root $(TOOLS_DIR)/deny cargo-deny@$(DENY_VERSION); fi

deny: need-rust $(DENY) ## Check the licences and sources of all dependencies
	$(DENY) --locked check licenses sources
