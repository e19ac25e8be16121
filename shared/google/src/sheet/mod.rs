//! A Google Sheet as a ledger, with an optional Audit tab.
//!
//! Rows are only ever inserted: an update by row number would hit another bill after a sort.
//! Each record's rows wait in a stream of their own ([`SheetRows`]). Whoever holds the tab's lease
//! ([`SheetTab`]) journals a batch of them, sends it together with a marker that makes a repeat
//! fail, and reads it back.

mod api;
mod audit;
mod grid;
mod ledger;
mod line;
mod markers;
mod prepare;
mod requests;
mod streams;
mod verify;
mod writer;

pub use audit::AuditTab;
pub use ledger::SheetLedger;
pub use streams::{SheetRows, SheetTab};
pub use writer::{Writer, abandon};
