# How well bank statements are read and matched, on labelled folders.

.PHONY: bank-accuracy match-accuracy

bank-accuracy: need-rust ## Measure the reading of statements: make bank-accuracy STATEMENTS=dir
	@test -n "$(STATEMENTS)" || { echo "Name a labelled folder: make bank-accuracy STATEMENTS=dir"; exit 1; }
	$(CARGO) build --locked --bin docket
	@$(PYTHON) tests/accuracy/statements.py --docket "$(DOCKET_BIN_DIR)/docket" "$(STATEMENTS)"

match-accuracy: need-rust ## Measure the matching of payments: make match-accuracy QUARTERS=dir
	@test -n "$(QUARTERS)" || { echo "Name a folder of labelled quarters: make match-accuracy QUARTERS=dir"; exit 1; }
	$(CARGO) build --locked --bin docket
	@$(PYTHON) tests/accuracy/matches.py --docket "$(DOCKET_BIN_DIR)/docket" "$(QUARTERS)"/*/
