"""Runs Docket's stack on this machine, for the tests and for `make local`."""
