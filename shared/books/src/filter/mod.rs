//! What someone is looking for, and whether a record is it.

mod index;
mod parse;

use std::fmt;
use std::ops::{Bound, RangeBounds};

use docket_core::money::Currency;
use docket_core::payment::PaymentStatus;
use docket_core::record::Record;
use docket_core::text::{clip, fold};
use docket_core::typed::Period;
pub(crate) use index::search_text;
use jiff::civil::Date;
pub use parse::{Customs, FILTER_NAMES};
use rust_decimal::Decimal;

const OPEN_STATUSES: [&str; 3] = ["review", "failed", "in_progress"];

/// A record must meet every condition that is set. The default matches everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    pub vendor: Option<String>,
    pub number: Option<String>,
    pub amount: Option<AmountRange>,
    pub period: Option<Period>,
    /// Any one of these, named as by `Status::as_str`.
    pub statuses: Vec<&'static str>,
    pub category: Option<String>,
    pub currency: Option<Currency>,
    pub sender: Option<String>,
    pub payer: Option<String>,
    pub project: Option<String>,
    pub payment: Option<PaymentStatus>,
    terms: Vec<SearchTerm>,
}

/// Compared without the sign, so that `19` also finds a credit note for 19.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AmountRange(Bound<Decimal>, Bound<Decimal>);

/// A word without a name, with everything it could mean.
#[derive(Debug, Clone, PartialEq, Eq)]
struct SearchTerm {
    text: String,
    /// As a document's own words are kept, if it is one word.
    word: Option<String>,
    money: Option<(Decimal, Option<Currency>)>,
    date: Option<Date>,
}

impl Filter {
    pub fn in_period(period: impl Into<Period>) -> Self {
        Self { period: Some(period.into()), ..Self::default() }
    }

    pub fn matches(&self, record: &Record) -> bool {
        let bill = &record.bill;
        let holds = |field: &Option<String>, wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| field.iter().any(|text| contains(text, wanted)))
        };
        let is_in = |AmountRange(low, high): &AmountRange| {
            bill.total.is_some_and(|total| (*low, *high).contains(&total.abs()))
        };
        holds(&bill.vendor, &self.vendor)
            && holds(&bill.number, &self.number)
            && holds(&bill.category, &self.category)
            && self.amount.as_ref().is_none_or(is_in)
            && holds(&bill.payer, &self.payer)
            && holds(&bill.project, &self.project)
            && self.sender.as_ref().is_none_or(|wanted| is_sent_by(record, wanted))
            && self
                .payment
                .is_none_or(|wanted| record.settlement().is_some_and(|it| it.status() == wanted))
            && self.period.is_none_or(|period| period.contains(record.day()))
            && self.currency.is_none_or(|currency| bill.currency == Some(currency))
            && (self.statuses.is_empty() || self.statuses.iter().any(|status| has(record, status)))
            && self.terms.iter().all(|term| term.matches(record))
    }

    /// Whether it matches a file that has no record, and so no fields, and is in this state.
    pub(crate) fn matches_bare(&self, status: &str) -> bool {
        *self == Self { statuses: self.statuses.clone(), ..Self::default() }
            && (self.statuses.is_empty() || self.statuses.contains(&status))
    }

    pub(crate) fn of_any_status(&self) -> Self {
        Self { statuses: Vec::new(), ..self.clone() }
    }

    pub(crate) fn wants_only_open(&self) -> bool {
        !self.statuses.is_empty() && self.statuses.iter().all(|it| OPEN_STATUSES.contains(it))
    }
}

/// A booked bill that a destination lacks is filed, and has failed too.
fn has(record: &Record, status: &str) -> bool {
    record.status.as_str() == status || status == "failed" && record.failure.is_some()
}

impl SearchTerm {
    fn matches(&self, record: &Record) -> bool {
        let bill = &record.bill;
        if bill.date.is_some_and(|date| date.year().to_string() == self.text) {
            return true;
        }
        if let Some((amount, currency)) = self.money {
            let is_total = bill.total.is_some_and(|total| total.abs() == amount.abs())
                && currency.is_none_or(|currency| bill.currency == Some(currency));
            // `12.50` is an amount and no part of invoice 1250, but `42` may be either.
            let mut names = [&bill.number, &bill.vendor].into_iter().flatten();
            return is_total || names.any(|text| text.contains(&self.text));
        }
        names(record).any(|text| contains(text, &self.text))
            || self
                .word
                .as_ref()
                .is_some_and(|word| record.words.split(' ').any(|it| it.starts_with(word)))
            || codes(record).any(|code| code.eq_ignore_ascii_case(&self.text))
            || self.date.is_some_and(|date| bill.date == Some(date))
    }
}

/// What a part of can be searched for.
fn names(Record { bill, origin, .. }: &Record) -> impl Iterator<Item = &String> {
    let sender = &origin.submitter;
    [
        &bill.vendor,
        &bill.number,
        &bill.category,
        &bill.payer,
        &bill.project,
        &origin.memo,
        &sender.name,
    ]
    .into_iter()
    .flatten()
    .chain([&origin.file_name, &sender.id])
}

/// What must be searched for whole.
fn codes(Record { id, status, bill, .. }: &Record) -> impl Iterator<Item = &str> {
    let currency = bill.currency.map(Currency::code);
    [Some(id.as_str()), Some(status.as_str()), Some(bill.kind.as_str()), currency]
        .into_iter()
        .flatten()
}

fn is_sent_by(record: &Record, wanted: &str) -> bool {
    let sender = &record.origin.submitter;
    sender.name.iter().chain([&sender.id]).any(|name| contains(name, wanted))
}

/// Without regard to case, accents, spaces or punctuation, unless punctuation is all there is.
fn contains(text: &str, wanted: &str) -> bool {
    match bare(wanted).as_str() {
        "" => text.contains(wanted),
        wanted => bare(text).contains(wanted) || fold(text).contains(wanted),
    }
}

/// An umlaut is typed as `u` or as `ue`.
fn bare(text: &str) -> String {
    fold(text).replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

impl fmt::Display for AmountRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Bound::{Excluded, Included, Unbounded};
        match (self.0, self.1) {
            (Included(low), Included(high)) if low == high => write!(formatter, "{low}"),
            (Included(low), Included(high)) => write!(formatter, "{low} to {high}"),
            (Included(low), _) => write!(formatter, "{low} or more"),
            (Excluded(low), _) => write!(formatter, "over {low}"),
            (Unbounded, Included(high)) => write!(formatter, "{high} or less"),
            (Unbounded, Excluded(high)) => write!(formatter, "under {high}"),
            (Unbounded, Unbounded) => write!(formatter, "any"),
        }
    }
}

/// Says how a search was understood: `“acme”, amount over 500, March 2026`.
impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &String| format!("“{}”", clip(text, 60));
        let named = |name: &str, value: Option<String>| value.map(|it| format!("{name} {it}"));
        let conditions = [
            named("vendor", self.vendor.as_ref().map(quoted)),
            named("number", self.number.as_ref().map(quoted)),
            named("category", self.category.as_ref().map(quoted)),
            named("amount", self.amount.as_ref().map(ToString::to_string)),
            named("in", self.currency.map(String::from)),
            named("status", Some(self.statuses.join(" or ")).filter(|any| !any.is_empty())),
            named("from", self.sender.as_ref().map(quoted)),
            named("paid by", self.payer.as_ref().map(quoted)),
            named("project", self.project.as_ref().map(quoted)),
            self.payment.map(|payment| payment.name().to_owned()),
            self.period.map(Period::name),
        ];
        let terms = self.terms.iter().map(|term| quoted(&term.text));
        let all: Vec<_> = terms.chain(conditions.into_iter().flatten()).collect();
        formatter.write_str(&if all.is_empty() { "an empty search".into() } else { all.join(", ") })
    }
}
