FROM ?= 0
TO ?= 200000
SIMULATE := $(CARGO) run --quiet --locked --profile simulation --package docket-simulation --

.PHONY: simulation-build test-simulation simulate sabotage

test: test-simulation

simulation-build: need-rust
	$(CARGO) build --locked --profile simulation --package docket-simulation

test-simulation: need-rust ## Crash at every call of a clean run, then run 2,000 seeds
	$(SIMULATE) exhaustive
	$(SIMULATE) seeds --to 2000

simulate: need-rust ## Run seeds FROM to TO; a stopped run goes on where it was
	$(SIMULATE) seeds --from $(FROM) --to $(TO) --resume $(CARGO_TARGET_DIR)/simulated-$(FROM)-$(TO)
	@rm $(CARGO_TARGET_DIR)/simulated-$(FROM)-$(TO)

sabotage: need-rust need-python ## Show that the simulation catches deliberate mistakes
	$(PYTHON) tests/simulation/sabotage.py $(CARGO_TARGET_DIR)
