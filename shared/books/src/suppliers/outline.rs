//! When two bills of one supplier are one cost.

use docket_core::bill::{Bill, Kind};
use docket_core::money::Money;
use docket_core::names::{numbers_clearly_differ, same_number};
use docket_core::reading::Relation;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// From an invoice's date to its receipt's. A shop may send the invoice after the sale.
const RECEIPT_DAYS: std::ops::RangeInclusive<i32> = -14..=60;
const DEPOSIT_DAYS_MAX: i32 = 365;

/// What a supplier's stream keeps of a bill.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    pub kind: Kind,
    pub number: Option<String>,
    /// The invoice that it settles, replaces or follows.
    pub refers_to: Option<String>,
    pub date: Option<Date>,
    pub money: Option<Money>,
    pub paid_before: Option<Decimal>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_deposit: bool,
    pub category: Option<String>,
}

impl Outline {
    pub fn of(bill: &Bill) -> Self {
        let is_receipt = bill.kind == Kind::Receipt;
        Self {
            kind: if bill.is_credit() { Kind::CreditNote } else { bill.kind },
            number: bill.number.clone(),
            refers_to: if is_receipt { &bill.quoted_invoice } else { &bill.preceding_invoice }
                .clone(),
            date: bill.date,
            money: bill.money(),
            paid_before: Some(bill.paid_before()).filter(|it| !is_receipt && *it > Decimal::ZERO),
            is_deposit: bill.is_deposit,
            category: bill.category.clone(),
        }
    }

    /// What `other` is to this bill, if booking both would count a cost twice.
    pub fn relation(&self, other: &Self) -> Option<Relation> {
        let is_credit = |it: &Self| it.kind == Kind::CreditNote;
        let names_itself = |it: &Self| it.names(it);
        Some(match () {
            // A correction may keep the number of the invoice that it corrects.
            () if names_itself(self) && self.replaces(other) && !names_itself(other) => {
                Relation::Original
            }
            () if names_itself(other) && other.replaces(self) && !names_itself(self) => {
                Relation::Replacement
            }
            () if self.kind == other.kind && are_same(&self.number, &other.number) => {
                Relation::Copy
            }
            () if is_credit(self) || is_credit(other) => return None,
            () if self.is_receipt_for(other) || other.is_receipt_for(self) => Relation::Receipt,
            () if self.counts_in(other) => Relation::Deposit,
            () if other.counts_in(self) => Relation::FinalInvoice,
            () if self.replaces(other) => Relation::Original,
            () if other.replaces(self) => Relation::Replacement,
            () => return None,
        })
    }

    /// Whether this receipt leaves no doubt that it is for that invoice.
    pub fn surely_settles(&self, invoice: &Self) -> bool {
        let quotes = self.names(invoice) || are_same(&self.number, &invoice.number);
        quotes && self.is_receipt_for(invoice) && self.money == invoice.money
    }

    fn is_receipt_for(&self, invoice: &Self) -> bool {
        let numbers = self.refers_to.as_deref().zip(invoice.number.as_deref());
        let is_for_another = numbers.is_some_and(|(one, other)| numbers_clearly_differ(one, other));
        let is_near = self.days_after(invoice).is_some_and(|days| RECEIPT_DAYS.contains(&days));
        let is_alike = is_near && self.money.is_some() && self.money == invoice.money;
        (self.kind, invoice.kind) == (Kind::Receipt, Kind::Invoice)
            && (self.names(invoice)
                || are_same(&self.number, &invoice.number)
                || is_alike && !is_for_another)
    }

    /// Whether this credit note takes back all of that invoice.
    pub fn cancels(&self, invoice: &Self) -> bool {
        let negated = invoice.money.map(|it| Money::new(-it.amount, it.currency));
        self.kind == Kind::CreditNote && self.names(invoice) && self.money == negated
    }

    fn counts_in(&self, deposit: &Self) -> bool {
        // Nothing shows whether such a bill is for the whole price or for the rest.
        if self.kind == Kind::Invoice
            && self.names(deposit)
            && deposit.is_deposit
            && !self.is_deposit
        {
            return true;
        }
        let (Some(paid), Some(total), Some(advance)) =
            (self.paid_before, self.money, deposit.money)
        else {
            return false;
        };
        let is_later =
            self.days_after(deposit).is_none_or(|days| (0..=DEPOSIT_DAYS_MAX).contains(&days));
        // A bill that was paid by card says so in the same words, and follows no deposit.
        let is_amount = advance.amount == paid && (paid < total.amount || deposit.is_deposit);
        let is_one_of_several = deposit.is_deposit && advance.amount < paid && paid < total.amount;
        total.currency == advance.currency
            && (self.names(deposit) && advance.amount <= paid
                || is_later && !self.is_deposit && (is_amount || is_one_of_several))
    }

    fn replaces(&self, earlier: &Self) -> bool {
        self.kind == Kind::Invoice && self.names(earlier) && earlier.is_deposit == self.is_deposit
    }

    fn names(&self, other: &Self) -> bool {
        are_same(&self.refers_to, &other.number)
    }

    fn days_after(&self, other: &Self) -> Option<i32> {
        Some(self.date?.since(other.date?).ok()?.get_days())
    }
}

fn are_same(one: &Option<String>, other: &Option<String>) -> bool {
    one.as_deref().zip(other.as_deref()).is_some_and(|(one, other)| same_number(one, other))
}
