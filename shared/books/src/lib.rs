//! The books: the record, the rules that book it, and [`Books`], the one service through which the
//! command, Slack, the API and the console read and change them.

mod bank;
mod bounded;
mod calendar;
mod chart;
mod delivery;
mod document;
mod event;
mod exports;
mod filter;
mod followers;
mod lessons;
pub mod originals;
mod rates;
mod record;
mod row;
mod rules;
mod service;
pub mod settings;
mod suppliers;
mod table;
mod totals;
mod trail;
mod value;

pub use bank::accounts::{Bank, BankAccount, DismissalRule};
pub use bank::import::Import;
pub use bank::runs::MatchingRuns;
pub use bank::transaction::{Allotment, Explanation, ImportId, Transaction};
pub use calendar::Calendar;
pub use chart::Chart;
pub use delivery::{Delivery, DeliveryEvent, Payload};
pub use document::{Document, DocumentStep, FILED_COPIES};
pub use event::DocumentEvent;
pub use filter::{AmountRange, Customs, FILTER_NAMES, Filter};
pub use rates::Rates;
pub use record::{RecordState, Reworking, allowed_actions};
pub use row::{COLUMNS, Row};
pub use rules::{ApprovalLimits, status_as_read};
pub use service::{
    AGES, Actor, Books, BooksPorts, Caller, ChangeKind, Debt, Error, ExportChange, ExportHistory,
    ImportView, LooseEnds, Owed, PagePreviews, Pictured, StatementReader, SupplierChanges,
    SupplierHistory, SupplierView, TransactionFilter, TransactionStatus, TransactionView,
    UploadOutcome, Waiting,
};
pub use service::{LINK_TIME, SESSION_TIME, console_origin, is_loopback};
pub use settings::Settings;
pub use suppliers::VendorRule;
pub use table::{Cell, CsvWriter};
pub use totals::{CategoryTotal, CurrencyTotals, HomeTotals, RateTotal, Sum, Totals};
pub use trail::{Trail, TrailLine, same_file_as};
pub use value::valuation;
