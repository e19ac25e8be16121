//! Reads UBL and CII e-invoices exactly.

use docket_core::reading::Reading;

use crate::Context;

/// Room for an e-invoice that carries its own PDF and attachments.
pub const XML_BYTES_MAX: usize = 50 * 1024 * 1024;

/// Reads an XML file. Whatever is wrong with it is in the reading.
pub fn read(_bytes: &[u8], _context: Context<'_>) -> Reading {
    Reading::unreadable("E-invoices cannot be read yet.")
}

/// Reads the e-invoice among a PDF's attachments. With `None`, the pages are to be read instead.
pub fn read_embedded(_attachments: &[Vec<u8>], _context: Context<'_>) -> Option<Reading> {
    None
}
