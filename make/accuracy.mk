# Reading accuracy on a labelled folder. The model, OCR and locale are the environment's.

ACCURACY_DOCKET ?= $(DOCKET_BIN_DIR)/docket

.PHONY: accuracy

accuracy: need-rust ## Measure reading accuracy: make accuracy CORPUS=dir
	@test -n "$(CORPUS)" || { echo "Name a labelled folder: make accuracy CORPUS=dir"; exit 1; }
	$(CARGO) build --locked --bin docket
	@$(PYTHON) tests/accuracy/accuracy.py --docket "$(ACCURACY_DOCKET)" $(ACCURACY_ARGS) "$(CORPUS)"
