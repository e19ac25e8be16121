//! Books in one folder: SQLite, files and a CSV ledger.
