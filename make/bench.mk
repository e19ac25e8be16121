# Docket beside its peers, with the binaries that a stack runs. docs/performance.md has the method.

BENCH_VENV ?= $(TOOLS_DIR)/bench
BENCH_BIN_DIR = $(RELEASE_DIR)/bin
BENCH_BINARIES := standins bench-bare-ingress bench-claims bench-ocr

.PHONY: bench bench-build burst need-bench

need-bench:
	@test -n "$(IS_NATIVE)" || { echo "The benchmarks run Lambda binaries, so they need Linux on $(ARCHITECTURE)."; exit 1; }
	@command -v pdftotext >/dev/null || { echo "pdftotext is missing. Fix: sudo apt install poppler-utils"; exit 1; }

$(BENCH_VENV)/installed: infra/tools/requirements-bench.txt | need-python
	$(PYTHON) -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet -r $<
	@touch $@

bench-build: need-bench need-rust release
	$(RELEASE_BUILD) --package docket-standins --package docket-bench $(BENCH_BINARIES:%=--bin %)
	@mkdir -p "$(BENCH_BIN_DIR)"
	@for name in docket docket-ingress docket-console-function docket-worker $(BENCH_BINARIES); \
	do ln -sf "../$$name/bootstrap" "$(BENCH_BIN_DIR)/$$name"; done

bench: bench-build $(TOOLS) $(BENCH_VENV)/installed test-models ## Measure against the peers. Optional: ONLY=name CORPUS=dir RECORDS=count
	DOCKET_BIN_DIR="$(BENCH_BIN_DIR)" PYTHONPATH=infra/tools $(VENV)/bin/python tests/bench/bench.py \
		--peers $(BENCH_VENV) --sam $(SAM_VENV) --ocr-models $(DOCKET_TEST_OCR_MODELS) \
		$(if $(CORPUS),--corpus "$(CORPUS)") $(if $(RECORDS),--records $(RECORDS)) $(ONLY)

burst: bench-build $(TOOLS) ## Send 2,000 uploads, three times each, to a stack on MiniStack
	DOCKET_BIN_DIR="$(BENCH_BIN_DIR)" PYTHONPATH=infra/tools $(VENV)/bin/python tests/bench/burst.py $(UPLOADS)
