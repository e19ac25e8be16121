//! The one-line result that `--json` prints and the API returns.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, Kind};
use crate::document::{Record, Status};
use crate::ids::{DeliveryKey, RecordId};
use crate::money::{Currency, in_minor_units};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Filed,
    Duplicate,
    Review,
    Ignored,
    Refused,
    Failed,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Filed => "filed",
            Self::Duplicate => "duplicate",
            Self::Review => "review",
            Self::Ignored => "ignored",
            Self::Refused => "refused",
            Self::Failed => "failed",
        }
    }
}

/// Whatever is unknown is null, never left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub file: String,
    /// Null while the work is unfinished.
    pub outcome: Option<Outcome>,
    pub record: Option<RecordId>,
    pub kind: Option<Kind>,
    pub vendor: Option<String>,
    pub number: Option<String>,
    pub date: Option<Date>,
    pub currency: Option<Currency>,
    pub total: Option<Decimal>,
    pub tax: Option<Decimal>,
    pub doubts: Vec<String>,
    pub due_date: Option<Date>,
    pub category: Option<String>,
    /// The record's own state, in finer words than `outcome`: see [`Status::as_str`].
    pub status: Option<String>,
    /// Why it was not filed, or what it matched.
    pub reason: Option<String>,
    pub delivery: Option<DeliveryKey>,
}

impl Summary {
    pub fn of_bill(file: &str, bill: &Bill, status: &Status) -> Self {
        let amount =
            |amount: Option<Decimal>| amount.map(|amount| in_minor_units(amount, bill.currency));
        let kind_is_known = bill.kind != Kind::Other || matches!(status, Status::Ignored { .. });
        Self {
            file: file.to_owned(),
            outcome: status.outcome(),
            kind: kind_is_known.then_some(bill.kind),
            vendor: bill.vendor.clone(),
            number: bill.number.clone(),
            date: bill.date,
            currency: bill.currency,
            total: amount(bill.total),
            tax: amount(bill.tax),
            doubts: status.doubts().iter().map(|doubt| doubt.text.clone()).collect(),
            due_date: bill.due_date,
            category: bill.category.clone(),
            status: Some(status.as_str().to_owned()),
            reason: status.reason().map(str::to_owned),
            ..Self::default()
        }
    }

    pub fn of_record(record: &Record) -> Self {
        Self {
            record: Some(record.id.clone()),
            delivery: Some(record.origin.delivery.clone()),
            ..Self::of_bill(&record.origin.file_name, &record.bill, &record.status)
        }
    }

    /// For a file that never became a record.
    pub fn without_record(file: &str, outcome: Outcome, reason: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            outcome: Some(outcome),
            reason: Some(reason.into()),
            ..Self::default()
        }
    }
}
