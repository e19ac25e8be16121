//! One line of the ledger.

use docket_core::bill::{Bill, Kind};
use docket_core::filing::{Filing, Placement, Role};
use docket_core::ids::RecordId;
use docket_core::media::Original;
use docket_core::money::{Currency, in_minor_units};
use docket_core::record::{Origin, Record, Status};
use docket_core::text::has_controls;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::table::Cell;

/// The ledger's header, in the order of [`Row::cells`].
pub const COLUMNS: [&str; 15] = [
    "date",
    "vendor",
    "kind",
    "number",
    "category",
    "currency",
    "net",
    "tax",
    "total",
    "due_date",
    "submitted_by",
    "memo",
    "file",
    "link",
    "record",
];

/// A booked bill. Amounts have their currency's decimal places, and are negative on a credit note.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The day on which it counts.
    pub date: Date,
    pub vendor: String,
    pub kind: Kind,
    pub number: Option<String>,
    pub category: Option<String>,
    pub currency: Currency,
    pub tax: Option<Decimal>,
    pub total: Decimal,
    pub due_date: Option<Date>,
    pub submitted_by: String,
    pub memo: Option<String>,
    /// The filed copy, relative to the books: `filed/2026/03/<name>`.
    pub file: String,
    pub link: Option<String>,
    pub record: RecordId,
}

impl Row {
    /// `None` unless the filing books the bill.
    pub fn of_filing(filing: &Filing) -> Option<Self> {
        let bill = filing.placement.booked()?;
        Self::new(bill, &filing.original, &filing.origin, filing.link.clone())
    }

    /// `None` unless the record is filed.
    pub fn of_record(record: &Record) -> Option<Self> {
        let bill = Some(&record.bill).filter(|_| record.status == Status::Filed)?;
        Self::new(bill, &record.original, &record.origin, record.link.clone())
    }

    fn new(
        bill: &Bill,
        original: &Original,
        origin: &Origin,
        link: Option<String>,
    ) -> Option<Self> {
        let money = bill.money()?;
        Some(Self {
            date: bill.day()?,
            vendor: bill.vendor.clone()?,
            kind: bill.kind,
            number: bill.number.clone(),
            category: bill.category.clone(),
            currency: money.currency,
            tax: bill.tax.map(|tax| in_minor_units(tax, bill.currency)),
            total: money.amount,
            due_date: bill.due_date,
            submitted_by: origin.submitter.to_string(),
            memo: bill.ledger_memo(origin.memo.as_deref()),
            file: Placement { role: Role::Booked, bill: bill.clone() }.path(original),
            link,
            record: original.record(),
        })
    }

    /// Everything that is not tax, tips included, so that net and tax always add up to the total.
    pub fn net(&self) -> Decimal {
        in_minor_units(self.total - self.tax.unwrap_or_default(), Some(self.currency))
    }

    /// Whether [`Self::cells`] has control characters to remove.
    pub(crate) fn has_controls(&self) -> bool {
        let optional = [&self.number, &self.category, &self.memo].into_iter().flatten();
        optional.chain([&self.vendor, &self.submitted_by]).any(|text| has_controls(text))
    }

    /// Ledgers are sorted by this.
    pub fn position(&self) -> (Date, &RecordId) {
        (self.date, &self.record)
    }

    pub fn cells(&self) -> [Cell; COLUMNS.len()] {
        [
            self.date.into(),
            self.vendor.as_str().into(),
            self.kind.as_str().into(),
            self.number.as_deref().into(),
            self.category.as_deref().into(),
            self.currency.code().into(),
            self.net().into(),
            self.tax.into(),
            self.total.into(),
            self.due_date.into(),
            self.submitted_by.as_str().into(),
            self.memo.as_deref().into(),
            self.file.as_str().into(),
            self.link.as_deref().into(),
            self.record.as_str().into(),
        ]
    }
}
