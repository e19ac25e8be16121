//! The books: the record, the rules that book it, and [`Books`], the one service through which the
//! command, Slack and the API read and change them.

mod bounded;
mod delivery;
mod document;
mod event;
mod filter;
mod followers;
pub mod originals;
mod record;
mod row;
mod rules;
mod service;
pub mod settings;
mod table;
mod totals;
mod trail;

pub use delivery::{Delivery, DeliveryEvent, Payload};
pub use document::{Document, FILED_COPIES, Step};
pub use event::DocumentEvent;
pub use filter::{AmountRange, FILTER_NAMES, Filter};
pub use record::{RecordState, allowed_actions};
pub use row::{COLUMNS, Row};
pub use rules::vendors::VendorRule;
pub use rules::{ApprovalLimits, status_as_read};
pub use service::{Actor, Books, BooksPorts, Caller, Error, UploadOutcome, Waiting};
pub use settings::Settings;
pub use table::{Cell, CsvWriter};
pub use totals::{CategoryTotal, CurrencyTotals, RateTotal, Share, Sum, Totals, shares};
pub use trail::{Trail, TrailLine, same_file_as};
