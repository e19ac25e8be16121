//! Reads bills from PDFs, e-invoices and photos, and checks the reading.
