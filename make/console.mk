# The browser for the console's tests. Playwright drives the system's own, and downloads none.

.PHONY: browser console-picture

HAS_CHROMIUM = PYTHONPATH=infra/tools $(VENV)/bin/python -c 'from stacktools.browser import chromium; chromium()' 2>/dev/null
# Without a terminal, sudo must not wait for a password.
AS_ROOT = $$([ "$$(id -u)" = 0 ] || { [ -t 0 ] && echo sudo || echo sudo -n; }) env DEBIAN_FRONTEND=noninteractive

test-python: browser

browser: $(TOOLS) ## Install Chromium and its fonts with apt, if there is none
	@$(HAS_CHROMIUM) || { command -v apt-get >/dev/null \
		&& $(AS_ROOT) apt-get update --quiet=2 \
		&& $(AS_ROOT) apt-get install --quiet=2 --yes --no-install-recommends chromium fonts-dejavu-core; } \
		|| { echo "Chromium is missing. Fix: sudo apt install chromium fonts-dejavu-core, or set CHROMIUM to Chrome's path"; exit 1; }

console-picture: build browser ## Redraw the README's picture of the console
	PYTHONPATH=infra/tools $(VENV)/bin/python infra/tools/console_picture.py
