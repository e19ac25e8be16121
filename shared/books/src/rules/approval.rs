//! Amounts that need a second person.

use std::collections::BTreeMap;
use std::str::FromStr;

use docket_core::bill::Bill;
use docket_core::money::Currency;
use docket_core::reading::{Doubt, DoubtKind};
use rust_decimal::Decimal;

use crate::record::RecordState;

/// `1000` applies to every currency; `1000 EUR, 1200 USD` to those named. Currencies are never
/// converted, so once there is any limit, a currency without one always needs approval.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ApprovalLimits(BTreeMap<Option<Currency>, Decimal>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "\"{0}\" is not an approval limit; write it like 1000 or 1000.50 EUR, 1200 USD, with no thousands separator"
)]
pub struct BadLimit(String);

impl ApprovalLimits {
    pub fn exceeded_by(&self, bill: &Bill) -> bool {
        let Some(total) = bill.total.filter(|_| !self.0.is_empty()) else { return false };
        let limit = self.0.get(&bill.currency).or(self.0.get(&None));
        limit.is_none_or(|limit| total.abs() > *limit)
    }

    /// Whether the record's current revision, which holds this bill, still lacks its approval.
    pub(crate) fn needs_second_person(&self, record: &RecordState, bill: &Bill) -> bool {
        let decided = record.revisions.last().and_then(|revision| revision.decided.as_ref());
        let by_another = decided.is_some_and(|it| it.action.files() && !record.was_sent_by(&it.by));
        let was_approved = record.previous_revision().is_some_and(|previous| {
            previous.is_booked()
                && (previous.bill.money(), &previous.bill.iban, &previous.bill.payer)
                    == (bill.money(), &bill.iban, &bill.payer)
        });
        self.exceeded_by(bill) && !by_another && !was_approved
    }
}

pub(crate) fn needs_approval() -> Doubt {
    let text =
        "The amount is above the approval limit, so someone other than the sender must approve it.";
    Doubt::new(DoubtKind::NeedsApproval, text)
}

impl FromStr for ApprovalLimits {
    type Err = BadLimit;

    fn from_str(text: &str) -> Result<Self, BadLimit> {
        let splits_a_number = |three: &[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
        if text.as_bytes().windows(3).any(splits_a_number) {
            return Err(BadLimit(text.to_owned()));
        }
        let mut limits = BTreeMap::new();
        for item in text.split(',').filter(|item| !item.trim().is_empty()) {
            let (currency, amount) = parse_limit(item).ok_or_else(|| BadLimit(text.to_owned()))?;
            if limits.insert(currency, amount).is_some() {
                return Err(BadLimit(text.to_owned()));
            }
        }
        Ok(Self(limits))
    }
}

fn parse_limit(item: &str) -> Option<(Option<Currency>, Decimal)> {
    let (amount, currency) = match item.split_whitespace().collect::<Vec<_>>()[..] {
        [amount] => (amount, None),
        [amount, code] | [code, amount] if code.parse::<Currency>().is_ok() => {
            (amount, code.parse().ok())
        }
        _ => return None,
    };
    // Three decimal places would be a thousands separator.
    let amount: Decimal = amount.parse().ok()?;
    (amount.scale() <= 2 && !amount.is_sign_negative()).then_some((currency, amount))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exceeds(limits: &str, total: i64, currency: &str) -> bool {
        let bill =
            Bill { total: Some(total.into()), currency: currency.parse().ok(), ..Bill::default() };
        limits.parse::<ApprovalLimits>().unwrap().exceeded_by(&bill)
    }

    #[test]
    fn a_limit_applies_to_its_own_currency() {
        assert!(!exceeds("", 9999, "EUR"));
        assert!(!exceeds("1000", 1000, "USD") && exceeds("1000", -1001, "USD"));
        assert!(
            !exceeds("100 EUR, JPY 20000", 500, "JPY") && exceeds("100 EUR, JPY 20000", 500, "EUR")
        );
        assert!(exceeds("100 EUR", 1, "GBP"));
    }

    #[test]
    fn a_thousands_separator_is_refused_not_misread() {
        for text in ["1,000", "1,000 EUR", "1,500 EUR", "1.000", "-5", "lots"] {
            assert!(text.parse::<ApprovalLimits>().is_err(), "{text}");
        }
    }
}
