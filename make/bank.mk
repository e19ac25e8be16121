# How well bank statements are read, on a labelled folder.

.PHONY: bank-accuracy

bank-accuracy: need-rust ## Measure the reading of statements: make bank-accuracy STATEMENTS=dir
	@test -n "$(STATEMENTS)" || { echo "Name a labelled folder: make bank-accuracy STATEMENTS=dir"; exit 1; }
	$(CARGO) build --locked --bin docket
	@$(PYTHON) tests/accuracy/statements.py --docket "$(DOCKET_BIN_DIR)/docket" "$(STATEMENTS)"
