# The mailbox's tests start a real IMAP server, with a certificate of their own.

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: dovecot
test-python: dovecot

dovecot: ## Install Dovecot and OpenSSL for the mailbox's tests, if they are missing
	@{ PATH="$$PATH:/usr/sbin" command -v dovecot && command -v openssl; } >/dev/null \
		|| { $(SUDO) apt-get update && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends dovecot-imapd openssl; } \
		|| { echo "Dovecot 2.3 is missing. Fix: sudo apt install dovecot-imapd openssl"; exit 1; }
