//! The rule-based reader.

use docket_core::reading::Reading;

use crate::{Context, Text};

/// Reads and validates a bill from its words alone.
pub fn read(_text: &Text, _context: Context<'_>) -> Reading {
    Reading::unreadable("Pages cannot be read yet.")
}
