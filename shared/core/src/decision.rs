//! What a person can decide about a record.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, FIELD_CHARS_MAX, Kind};
use crate::ids::{DeliveryKey, RecordId, RequestId};
use crate::money::Currency;
use crate::text::one_line;
use crate::upload::Person;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecisionRequest {
    /// A repeat of the request gets the first answer.
    pub id: RequestId,
    pub record: RecordId,
    /// The revision that the person saw. Any other than the current one is refused.
    pub revision: u32,
    pub by: Person,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Action {
    /// File it despite the doubts shown. On a near duplicate this is "file anyway".
    Approve,
    /// Change fields, and file it.
    Correct {
        changes: Box<Correction>,
    },
    Reject,
    Void,
    /// Bring an ignored, rejected or voided document back to review.
    Reopen,
    /// Keep the file beside the other record's, and book nothing.
    SameBill {
        of: RecordId,
    },
    /// Withdraw the other record, and file this one.
    Replace {
        earlier: RecordId,
    },
}

impl Action {
    /// Whether the person means the document to be booked.
    pub fn files(&self) -> bool {
        matches!(self, Self::Approve | Self::Correct { .. } | Self::Replace { .. })
    }

    /// Completes "Ada … it".
    pub fn past_tense(&self) -> &'static str {
        match self {
            Self::Approve | Self::Replace { .. } => "approved",
            Self::Correct { .. } => "corrected",
            Self::Reject => "rejected",
            Self::Void => "voided",
            Self::Reopen => "reopened",
            Self::SameBill { .. } => "matched",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Answer {
    Accepted {
        revision: u32,
    },
    /// The reason is a sentence for the person who asked.
    Refused {
        reason: String,
    },
}

/// What a retry names: a record, or a delivery whose file never arrived.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Record(RecordId),
    Delivery(DeliveryKey),
}

/// `None` leaves a field as it is. For fields that a bill can lack, `Some(None)` clears it.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correction {
    pub kind: Option<Kind>,
    pub vendor: Option<String>,
    pub date: Option<Date>,
    pub currency: Option<Currency>,
    pub total: Option<Decimal>,
    #[serde(with = "serde_with::rust::double_option")]
    pub number: Option<Option<String>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub due_date: Option<Option<Date>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub tax: Option<Option<Decimal>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub category: Option<Option<String>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub iban: Option<Option<String>>,
}

impl Correction {
    pub fn applied_to(&self, old: &Bill) -> Bill {
        let tidy =
            |text: &String| Some(one_line(text, FIELD_CHARS_MAX)).filter(|text| !text.is_empty());
        let text = |new: &Option<Option<String>>, old: &Option<String>| {
            new.as_ref().unwrap_or(old).as_ref().and_then(tidy)
        };

        let mut bill = old.clone();
        // Someone approving an unrecognised document has said that it is a bill.
        bill.kind = match self.kind.unwrap_or(old.kind) {
            Kind::Other => Kind::Invoice,
            kind => kind,
        };
        let is_credit = bill.kind == Kind::CreditNote;
        let is_negative = old.total.is_some_and(|total| total < Decimal::ZERO);
        if is_credit != (old.kind == Kind::CreditNote) && is_credit != is_negative {
            bill.negate();
        }
        // People type a credit note's amounts with or without the minus; it is applied once.
        let signed = |amount: Decimal| if is_credit { -amount.abs() } else { amount };
        let before = (bill.total, bill.tax);
        bill.total = self.total.map(signed).or(bill.total);
        let is_refund = bill.total.is_some_and(|total| total < Decimal::ZERO);
        bill.tax =
            self.tax.unwrap_or(bill.tax).map(|tax| if is_refund { -tax.abs() } else { tax.abs() });

        // What was derived from the old amounts would now contradict the new ones.
        if bill.tax != before.1 {
            bill.tax_by_rate.clear();
        }
        if (bill.total, bill.tax) != before {
            bill.subtotal = None;
        }
        if bill.total != before.0 {
            bill.balance_due = bill.balance_due.filter(Decimal::is_zero);
        }

        bill.vendor = self.vendor.as_ref().and_then(tidy).or(bill.vendor);
        bill.date = self.date.or(old.date);
        bill.currency = self.currency.or(old.currency);
        bill.due_date = self.due_date.unwrap_or(old.due_date);
        bill.number = text(&self.number, &old.number);
        bill.category = text(&self.category, &old.category);
        bill.iban = text(&self.iban, &old.iban).map(|iban| iban.replace(' ', "").to_uppercase());
        bill
    }
}

#[cfg(test)]
mod tests {
    use rust_decimal::dec;

    use super::*;

    fn invoice() -> Bill {
        let (subtotal, tax, total) = (Some(dec!(100)), Some(dec!(19)), Some(dec!(119)));
        Bill {
            kind: Kind::Invoice,
            number: Some("42".into()),
            subtotal,
            tax,
            total,
            ..Bill::default()
        }
    }

    #[test]
    fn a_credit_notes_sign_is_applied_once_however_it_is_typed() {
        for total in [None, Some(dec!(119)), Some(dec!(-119))] {
            let changes =
                Correction { kind: Some(Kind::CreditNote), total, ..Correction::default() };
            let credit = changes.applied_to(&invoice());
            assert_eq!((credit.total, credit.tax), (Some(dec!(-119)), Some(dec!(-19))));
            assert_eq!(changes.applied_to(&credit), credit);
            let back = Correction { kind: Some(Kind::Invoice), ..Correction::default() };
            assert_eq!(back.applied_to(&credit), invoice());
        }
    }

    #[test]
    fn clearing_a_field_survives_the_queue() {
        let changes = Correction { number: Some(None), ..Correction::default() };
        let queued: Correction =
            serde_json::from_str(&serde_json::to_string(&changes).unwrap()).unwrap();
        assert_eq!(queued.applied_to(&invoice()), Bill { number: None, ..invoice() });
    }

    #[test]
    fn a_new_total_drops_the_subtotal_that_no_longer_fits() {
        let corrected =
            Correction { total: Some(dec!(191)), ..Correction::default() }.applied_to(&invoice());
        assert_eq!((corrected.subtotal, corrected.total), (None, Some(dec!(191))));
    }
}
