//! Payments of a bill, and what is still owed.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, Kind};
use crate::ids::{RecordId, RequestId, TransactionId};
use crate::money::Money;
use crate::upload::Person;

/// What shows that a bill was paid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    Transaction(TransactionId),
    Receipt(RecordId),
    /// A person's word.
    Word(RequestId),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payment {
    pub proof: Proof,
    pub date: Date,
    /// How much of the bill it settles, in the bill's currency and with its sign.
    pub settles: Decimal,
    /// What left the account, which a tip, a discount or an exchange makes another amount.
    pub charged: Option<Money>,
    /// Absent where Docket linked it unaided.
    pub by: Option<Person>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaymentStatus {
    Unpaid,
    PartPaid,
    Paid,
}

impl PaymentStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unpaid => "unpaid",
            Self::PartPaid => "part paid",
            Self::Paid => "paid",
        }
    }
}

impl Payment {
    pub fn is_banked(&self) -> bool {
        matches!(self.proof, Proof::Transaction(_))
    }
}

/// One bill against its payments. Every amount has the sign of the bill's total.
#[derive(Debug, Clone, Copy)]
pub struct Settlement<'a> {
    pub bill: &'a Bill,
    pub payments: &'a [Payment],
}

impl Settlement<'_> {
    /// What is owed to the supplier.
    pub fn owed(self) -> Decimal {
        match self.bill.payer {
            Some(_) => Decimal::ZERO,
            None => self.rest_after(self.banked() + self.stated().iter().sum::<Decimal>()),
        }
    }

    /// What is owed to the person who paid it with their own money.
    pub fn owed_to_payer(self) -> Decimal {
        match self.bill.payer {
            Some(_) => self.rest_after(self.banked() + self.stated().iter().sum::<Decimal>()),
            None => Decimal::ZERO,
        }
    }

    /// What no transaction accounts for.
    pub fn unbanked(self) -> Decimal {
        self.rest_after(self.banked())
    }

    pub fn status(self) -> PaymentStatus {
        match self.owed() {
            owed if owed.is_zero() => PaymentStatus::Paid,
            owed if owed.abs() >= self.bill.total.unwrap_or_default().abs() => {
                PaymentStatus::Unpaid
            }
            _ => PaymentStatus::PartPaid,
        }
    }

    /// The payments that the bill, a receipt or a person tells of. One that a transaction of the same
    /// amount shows too is the same money, and is left out.
    pub fn stated(self) -> Vec<Decimal> {
        let is_reimbursed = self.bill.payer.is_some();
        let counts = |it: &&Payment| match it.proof {
            Proof::Transaction(_) => false,
            Proof::Receipt(_) => !is_reimbursed,
            Proof::Word(_) => true,
        };
        let mut stated: Vec<_> = self.payments.iter().filter(counts).map(|it| it.settles).collect();
        for banked in self.payments.iter().filter(|it| it.is_banked()) {
            match stated.iter().position(|amount| *amount == banked.settles) {
                Some(at) => _ = stated.remove(at),
                None if stated.iter().sum::<Decimal>() == banked.settles => stated.clear(),
                None => {}
            }
        }
        let on_issue = match self.bill.kind {
            _ if is_reimbursed => Decimal::ZERO,
            Kind::Receipt => self.bill.payable(),
            _ => self.bill.paid_before(),
        };
        // Where half was prepaid, only its date tells a payment from that of the balance.
        let is_half = on_issue + on_issue == self.bill.payable();
        let is_it =
            |it: &Payment| it.settles == on_issue && (!is_half || Some(it.date) < self.bill.date);
        stated
            .extend((!on_issue.is_zero() && !self.payments.iter().any(is_it)).then_some(on_issue));
        stated
    }

    fn banked(self) -> Decimal {
        self.payments.iter().filter(|it| it.is_banked()).map(|it| it.settles).sum()
    }

    fn rest_after(self, paid: Decimal) -> Decimal {
        let payable = self.bill.payable();
        (payable - paid).clamp(payable.min(Decimal::ZERO), payable.max(Decimal::ZERO))
    }
}

#[cfg(test)]
mod tests {
    use rust_decimal::dec;

    use super::*;

    fn payment(proof: Proof, settles: Decimal) -> Payment {
        Payment { proof, date: Date::default(), settles, charged: None, by: None }
    }

    fn banked(settles: Decimal) -> Payment {
        payment(Proof::Transaction(TransactionId::new(settles.to_string())), settles)
    }

    #[test]
    fn money_that_two_sources_tell_of_counts_once() {
        let bill = Bill { total: Some(dec!(1200)), prepaid: Some(dec!(400)), ..Bill::default() };
        let said = payment(Proof::Word(RequestId::new("1")), dec!(300));
        let owed = |payments: &[Payment]| Settlement { bill: &bill, payments }.owed();
        assert_eq!(owed(&[]), dec!(800));
        assert_eq!(owed(&[banked(dec!(400))]), dec!(800));
        assert_eq!(owed(&[said.clone(), banked(dec!(300))]), dec!(500));
        assert_eq!(owed(&[said.clone(), banked(dec!(500))]), dec!(0));
        let more = payment(Proof::Word(RequestId::new("2")), dec!(200));
        assert_eq!(owed(&[said, more, banked(dec!(500))]), dec!(300));
    }

    #[test]
    fn the_date_tells_a_deposit_of_half_from_the_balance() {
        let (total, prepaid, date) =
            (Some(dec!(1000)), Some(dec!(500)), Date::constant(2026, 3, 4));
        let bill = Bill { total, prepaid, date: Some(date), ..Bill::default() };
        let owed = |date| {
            Settlement { bill: &bill, payments: &[Payment { date, ..banked(dec!(500)) }] }.owed()
        };
        assert_eq!((owed(Date::constant(2026, 2, 1)), owed(date)), (dec!(500), dec!(0)));
    }

    #[test]
    fn a_receipt_is_paid_yet_waits_for_its_transaction_or_is_owed_to_its_payer() {
        let mut bill = Bill { kind: Kind::Receipt, total: Some(dec!(12)), ..Bill::default() };
        let unpaid = Settlement { bill: &bill, payments: &[] };
        assert_eq!((unpaid.status(), unpaid.unbanked()), (PaymentStatus::Paid, dec!(12)));
        bill.payer = Some("Ada".into());
        assert_eq!(Settlement { bill: &bill, payments: &[] }.owed_to_payer(), dec!(12));
    }

    #[test]
    fn a_rounded_balance_is_owed_but_arrears_are_not() {
        let owed = |due| {
            let bill = Bill { total: Some(dec!(99.98)), balance_due: Some(due), ..Bill::default() };
            Settlement { bill: &bill, payments: &[] }.owed()
        };
        assert_eq!((owed(dec!(100)), owed(dec!(250))), (dec!(100), dec!(99.98)));
    }
}
