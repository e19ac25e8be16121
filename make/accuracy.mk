# Reading accuracy on a labelled folder, and training from one. The model, OCR and locale are the
# environment's.

ACCURACY_DOCKET ?= $(DOCKET_BIN_DIR)/docket
# Holds the words of each file, which take long to recognise, and the cross-validated readings.
TRAIN_DIR ?= $(TOOLS_DIR)/train/$(notdir $(abspath $(CORPUS)))
SCORE = $(PYTHON) tests/accuracy/accuracy.py $(ACCURACY_ARGS)

.PHONY: accuracy texts stacks train need-corpus

need-corpus:
	@test -n "$(CORPUS)" || { echo "Name a labelled folder: make $(MAKECMDGOALS) CORPUS=dir"; exit 1; }

accuracy: need-corpus need-rust ## Measure reading accuracy: make accuracy CORPUS=dir
	$(CARGO) build --locked --bin docket
	@$(SCORE) --docket "$(ACCURACY_DOCKET)" "$(CORPUS)"

texts: need-corpus need-rust test-models
	$(CARGO) build --locked --workspace --bin docket-train --bin docket-stacks --example texts
	@cd "$(CORPUS)" && find . -type f | while read -r file; do \
		test -e "$(TRAIN_DIR)/texts/$$file.json" || DOCKET_OCR_MODELS="$${DOCKET_OCR_MODELS:-$(DOCKET_TEST_OCR_MODELS)}" \
			"$(DOCKET_BIN_DIR)/examples/texts" "$(TRAIN_DIR)/texts/$$(dirname "$$file")" "$$file" || exit 1; \
	done

stacks: texts ## Measure splitting: make stacks CORPUS=dir
	"$(DOCKET_BIN_DIR)/docket-stacks" "$(CORPUS)" "$(TRAIN_DIR)/texts"

train: texts ## Learn the reader's weights again: make train CORPUS=dir
	"$(DOCKET_BIN_DIR)/docket-train" "$(CORPUS)" "$(TRAIN_DIR)/texts" shared/reader/data/weights.txt \
		"$(TRAIN_DIR)/readings" $(TRAIN_ARGS)
	@for readings in "$(TRAIN_DIR)"/readings/*.jsonl; do \
		echo; basename "$$readings" .jsonl; $(SCORE) --readings "$$readings" "$(CORPUS)" || exit 1; \
	done
