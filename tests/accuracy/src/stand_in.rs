//! Models that answer from the label, rightly or with one kind of mistake.

use docket_core::bill::{Bill, Kind};
use docket_core::reading::Reading;
use docket_reader::model::{self, ModelAnswer};
use docket_reader::rules;
use docket_reader::rules::rank::Weights;
use jiff::ToSpan;

use crate::document::Document;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StandIn {
    Right,
    TaxAsTotal,
    NetAsTotal,
    DayLate,
}

impl StandIn {
    pub const ALL: [Self; 4] = [Self::Right, Self::TaxAsTotal, Self::NetAsTotal, Self::DayLate];

    /// `None` where the label gives it nothing to be wrong with.
    fn answer(self, document: &Document) -> Option<ModelAnswer> {
        let label = &document.label;
        let mut bill = Bill {
            kind: match () {
                () if !label.is_bill() => Kind::Other,
                () if label.kind.as_deref() == Some("credit_note") => Kind::CreditNote,
                () => Kind::Invoice,
            },
            vendor: label.vendor.clone(),
            date: label.date,
            currency: label.currency.as_ref().and_then(|code| code.parse().ok()),
            total: label.total,
            tax: label.tax,
            ..Bill::default()
        };
        let tax = label.tax.filter(|tax| !tax.is_zero());
        match self {
            Self::Right => {}
            Self::TaxAsTotal => (bill.total, bill.tax) = (Some(tax?), None),
            Self::NetAsTotal => (bill.total, bill.tax) = (Some(label.total? - tax?), None),
            Self::DayLate => bill.date = Some(label.date?.saturating_add(1.day())),
        }
        Some(ModelAnswer { model: format!("{self:?}"), bill, ..ModelAnswer::default() })
    }

    /// As the analyser would read the document with this model set.
    pub fn read(self, document: &Document, weights: &Weights) -> Option<Reading> {
        let (answer, text) = (self.answer(document)?, &document.text);
        let by_rules = rules::read_with(text, document.context(), weights);
        Some(match model::is_needed(&by_rules, text) {
            true => model::check_with(&answer, None, text, document.context(), weights),
            false => by_rules,
        })
    }
}
