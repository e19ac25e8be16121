//! Reads bills from PDF text, OCR words and e-invoices, and checks the reading.
//!
//! Everything here is pure and synchronous. The parsers see untrusted bytes, so callers run
//! [`pdf::extract`] and [`einvoice`] in a process that they can afford to lose.
//!
//! | Input | Call |
//! |---|---|
//! | XML | [`einvoice::read`] |
//! | PDF | [`pdf::extract`], then [`einvoice::read_embedded`], and failing that as for words |
//! | Words | [`rules::read`] |
//! | A model's answer | [`model::check`] |

mod accounts;
mod countries;
pub mod einvoice;
mod layout;
pub mod model;
pub mod page;
pub mod pdf;
pub mod preferences;
pub mod rules;
mod validate;
pub mod witness;

pub use layout::mail::Forwarder;
pub use page::{Page, Text, TextSource, Word};
pub use preferences::{Preferences, ReadingContext};
pub use validate::{after_its_email, doubt_pieces};
