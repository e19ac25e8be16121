//! The one-line result that `--json` prints and the API returns.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, Field, Kind};
use crate::decision::Verb;
use crate::ids::{DeliveryKey, RecordId, SupplierId};
use crate::money::{Currency, in_minor_units};
use crate::payment::{Payment, PaymentStatus};
use crate::record::{Record, Status};
use crate::valuation::{HomeAmount, Share, Valuation};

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

impl Status {
    /// The coarser word that scripts rely on. Unfinished work has none yet.
    pub fn outcome(&self) -> Option<Outcome> {
        Some(match self {
            Self::InProgress => return None,
            Self::Filed => Outcome::Filed,
            Self::Review { .. } => Outcome::Review,
            Self::Ignored { .. } | Self::Rejected | Self::Voided | Self::Superseded { .. } => {
                Outcome::Ignored
            }
            Self::Refused { .. } => Outcome::Refused,
            Self::SameBill { .. } => Outcome::Duplicate,
            Self::Failed { .. } => Outcome::Failed,
        })
    }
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
    pub supplier: Option<SupplierId>,
    pub supplier_name: Option<String>,
    /// Null unless it is booked.
    pub payment: Option<PaymentStatus>,
    pub owed: Option<Decimal>,
    pub paid_on: Option<Date>,
    pub reclaimable_tax: Option<Decimal>,
    pub import_tax: Option<Decimal>,
    pub tax_lines: Vec<Share>,
    pub home_total: Option<Decimal>,
    pub home_tax: Option<Decimal>,
    pub home_currency: Option<Currency>,
    pub booked_on: Option<Date>,
    pub payer: Option<String>,
    pub project: Option<String>,
    /// What else a person should know, such as a rule that was learned or applied.
    pub notes: Vec<String>,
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
            reason: status.why().filter(|_| status.doubts().is_empty()),
            import_tax: amount(bill.import_tax),
            payer: bill.payer.clone(),
            project: bill.project.clone(),
            ..Self::default()
        }
    }

    pub fn of_record(record: &Record) -> Self {
        let of_bill = Self::of_bill(&record.origin.file_name, &record.bill, &record.status);
        let settlement = record.settlement();
        let payment = settlement.map(|it| it.status());
        let paid_on = record.payments.iter().map(|it| it.date).max();
        Self {
            record: Some(record.id.clone()),
            delivery: Some(record.origin.delivery.clone()),
            reason: record.failure.clone().or(of_bill.reason.clone()),
            supplier: record.supplier.as_ref().map(|it| it.id.clone()),
            supplier_name: record.supplier.as_ref().map(|it| it.name.clone()),
            payment,
            owed: settlement.map(|it| in_minor_units(it.owed(), record.bill.currency)),
            paid_on: paid_on.filter(|_| payment == Some(PaymentStatus::Paid)),
            booked_on: settlement.and(record.bill.day()),
            notes: record
                .notes
                .iter()
                .filter(|note| !record.status.reason().is_some_and(|it| it.ends_with(*note)))
                .cloned()
                .collect(),
            ..of_bill
        }
        .valued(&record.valuation)
    }

    #[must_use]
    pub fn valued(self, valuation: &Valuation) -> Self {
        let reclaimable = in_minor_units(valuation.reclaimable_tax(), self.currency);
        Self {
            reclaimable_tax: (!valuation.shares.is_empty()).then_some(reclaimable),
            tax_lines: valuation.shares.clone(),
            home_total: valuation.home.map(|home| home.total.amount),
            home_tax: valuation.home.map(|home| home.tax),
            home_currency: valuation.home.map(|home| home.total.currency),
            ..self
        }
    }

    /// For work that stopped short. `status` still says whether the bill is booked.
    #[must_use]
    pub fn failed(self, reason: impl Into<String>) -> Self {
        Self { outcome: Some(Outcome::Failed), reason: Some(reason.into()), ..self }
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

/// A record by itself, with what a decision about it needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RecordSummary {
    #[serde(flatten)]
    pub summary: Summary,
    pub revision: Option<u32>,
    pub actions: Vec<Verb>,
    /// The fields that a doubt names.
    pub doubted: Vec<Field>,
    /// The records that it may be a near duplicate of.
    pub matches: Vec<RecordId>,
    pub iban: Option<String>,
    pub memo: Option<String>,
    pub submitted_by: Option<String>,
    /// Of the filed copy, within the books.
    pub copy: Option<String>,
    pub link: Option<String>,
    pub payments: Vec<Payment>,
    /// The rate behind `home_total`, with its date and source.
    pub conversion: Option<HomeAmount>,
    /// It is in a closed period.
    pub closed: bool,
}

impl RecordSummary {
    /// `summary` may be that of one of the record's deliveries, or of one that has no record.
    pub fn new(summary: Summary, record: Option<&Record>) -> Self {
        let status = record.map_or(&Status::InProgress, |record| &record.status);
        Self {
            summary,
            revision: record.map(|record| record.revision),
            actions: record.map(|record| record.actions.clone()).unwrap_or_default(),
            doubted: status.doubted_fields(),
            matches: status.matches().cloned().collect(),
            iban: record.and_then(|record| record.bill.iban.clone()),
            memo: record.and_then(|record| record.origin.memo.clone()),
            submitted_by: record.map(|record| record.origin.submitter.to_string()),
            copy: record.and_then(|record| record.path.clone()),
            link: record.and_then(|record| record.link.clone()),
            payments: record.map(|record| record.payments.clone()).unwrap_or_default(),
            conversion: record.and_then(|record| record.valuation.home),
            closed: record.is_some_and(|record| record.is_closed),
        }
    }

    pub fn of(record: &Record) -> Self {
        Self::new(Summary::of_record(record), Some(record))
    }
}
