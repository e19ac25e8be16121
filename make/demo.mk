# The demo needs only cargo and a C compiler.

.PHONY: demo picture

# The AWS SDK and OCR are most of a cold build, and the demo uses neither.
demo: need-rust ## File sample bills, by command and through a stand-in Slack
	$(CARGO) build --locked --no-default-features -p docket -p docket-demo
	@$(DOCKET_BIN_DIR)/docket-demo

picture: build $(TOOLS) ## Redraw the README's picture from the demo's output
	PYTHONPATH=infra/tools $(VENV)/bin/python infra/tools/picture.py
