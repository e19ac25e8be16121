//! The facts printed on a bill, and those that people add to it.

use std::collections::BTreeSet;

use jiff::civil::{Date, Time};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::money::{Currency, Money, in_minor_units};
use crate::tax::{ChosenTreatment, TaxNote};

/// The longest name, number or category that is kept.
pub const FIELD_CHARS_MAX: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Invoice,
    Receipt,
    CreditNote,
    #[default]
    Other,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Invoice => "invoice",
            Self::Receipt => "receipt",
            Self::CreditNote => "credit_note",
            Self::Other => "other",
        }
    }
}

/// Every amount is signed as it is booked: negative on a credit note.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bill {
    pub kind: Kind,
    pub vendor: Option<String>,
    /// The name that the vendor trades under, where the bill gives it beside the legal one.
    pub trading_name: Option<String>,
    pub vendor_tax_id: Option<String>,
    /// Upper case, without spaces.
    pub iban: Option<String>,
    /// Any other account that it gives: a second IBAN, or a bank's code and an account number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_accounts: Vec<String>,
    pub number: Option<String>,
    /// On a receipt, the number of the invoice that it settles.
    pub quoted_invoice: Option<String>,
    /// The number of the invoice that this one corrects, replaces or follows.
    pub preceding_invoice: Option<String>,
    /// What the vendor asks to have quoted with the payment.
    pub payment_reference: Option<String>,
    pub date: Option<Date>,
    /// Tells two purchases on one day apart.
    pub time: Option<Time>,
    pub due_date: Option<Date>,
    pub currency: Option<Currency>,
    pub subtotal: Option<Decimal>,
    /// All tax together.
    pub tax: Option<Decimal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tax_by_rate: Vec<TaxLine>,
    pub tip: Option<Decimal>,
    /// Includes tax. Not the balance due.
    pub total: Option<Decimal>,
    /// What the bill says was paid before it was issued, such as a deposit.
    pub prepaid: Option<Decimal>,
    pub balance_due: Option<Decimal>,
    /// It asks for an advance, which a final invoice will count in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_deposit: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tax_notes: BTreeSet<TaxNote>,
    /// Import VAT that a carrier paid and passes on. It is in the total, and not in `tax`.
    pub import_tax: Option<Decimal>,
    pub converted: Option<Converted>,
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub treatments: Vec<ChosenTreatment>,
    /// As a person typed it.
    pub home_total: Option<Money>,
    /// Who paid it with their own money.
    pub payer: Option<String>,
    pub project: Option<String>,
    /// Takes the place of the sender's. Empty for none.
    pub memo: Option<String>,
    /// The first open day, for a bill that is dated in a closed period.
    pub booked_on: Option<Date>,
}

/// What a bill also prints in another currency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    pub currency: Currency,
    pub total: Option<Decimal>,
    pub tax: Option<Decimal>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaxLine {
    pub percent: Decimal,
    pub net: Option<Decimal>,
    pub tax: Decimal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Kind,
    Vendor,
    TradingName,
    VendorTaxId,
    Iban,
    Number,
    QuotedInvoice,
    PrecedingInvoice,
    PaymentReference,
    Date,
    Time,
    DueDate,
    Currency,
    Subtotal,
    Tax,
    TaxByRate,
    Tip,
    Total,
    Prepaid,
    BalanceDue,
    Category,
    Treatment,
    HomeTotal,
    Payer,
    Project,
    Memo,
    LineItems,
}

impl Field {
    /// As in JSON: `due_date`.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// Also takes `due-date` and `Due date`.
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.trim().to_lowercase().replace(['-', ' '], "_").into()).ok()
    }
}

impl Bill {
    pub fn money(&self) -> Option<Money> {
        Some(Money::new(self.total?, self.currency?))
    }

    /// The day on which it counts.
    pub fn day(&self) -> Option<Date> {
        self.booked_on.or(self.date)
    }

    /// A ledger dates a late bill on the day on which it counts, so its own date goes in the memo.
    pub fn ledger_memo(&self, memo: Option<&str>) -> Option<String> {
        let late =
            self.booked_on.and(self.date).map(|date| format!("Dated {date}, in a closed period."));
        late.into_iter()
            .chain(memo.map(str::to_owned))
            .reduce(|late, memo| format!("{late} {memo}"))
    }

    pub fn is_credit(&self) -> bool {
        self.kind == Kind::CreditNote || self.total.is_some_and(|total| total < Decimal::ZERO)
    }

    pub fn shows_tax(&self) -> bool {
        self.tax.is_some_and(|tax| !tax.is_zero())
    }

    pub fn accounts(&self) -> impl Iterator<Item = &String> {
        self.iban.iter().chain(&self.other_accounts)
    }

    /// All that there ever was to pay: the total, with any rounding up.
    pub fn payable(&self) -> Decimal {
        let total = self.total.unwrap_or_default();
        self.own_balance().filter(|due| due.abs() > total.abs()).unwrap_or(total)
    }

    /// What it says was paid, or is withheld, when it was issued.
    pub fn paid_before(&self) -> Decimal {
        self.own_balance().map(|due| self.payable() - due).or(self.prepaid).unwrap_or_default()
    }

    /// The balance due, unless that takes in other bills' arrears.
    fn own_balance(&self) -> Option<Decimal> {
        let total = self.total?;
        let (low, high) = (total.min(Decimal::ZERO), total.max(Decimal::ZERO));
        let is_rounded = |due: &Decimal| (*due - total).abs() < Decimal::ONE;
        self.balance_due.filter(|due| (low..=high).contains(due) || is_rounded(due))
    }

    /// The names of the fields that a ledger row cannot do without, where they are missing.
    pub fn missing_essentials(&self) -> Vec<&'static str> {
        let essentials = [
            ("vendor", self.vendor.is_some()),
            ("date", self.date.is_some()),
            ("currency", self.currency.is_some()),
            ("total", self.total.is_some()),
        ];
        essentials.into_iter().filter(|(_, present)| !present).map(|(name, _)| name).collect()
    }

    /// A field that a person can correct, as they would type it.
    pub fn text_of(&self, field: Field) -> Option<String> {
        let amount =
            |amount: Option<Decimal>| Some(in_minor_units(amount?, self.currency).to_string());
        match field {
            Field::Kind => Some(self.kind.as_str().to_owned()),
            Field::Vendor => self.vendor.clone(),
            Field::Number => self.number.clone(),
            Field::Date => self.date.map(|date| date.to_string()),
            Field::DueDate => self.due_date.map(|date| date.to_string()),
            Field::Currency => self.currency.map(String::from),
            Field::Total => amount(self.total),
            Field::Tax => amount(self.tax),
            Field::Category => self.category.clone(),
            Field::Iban => self.iban.clone(),
            Field::TaxByRate => match &self.tax_by_rate[..] {
                [only] => Some(format!("{}%", only.percent)),
                lines => {
                    listed(lines.iter().map(|line| format!("{}%: {}", line.percent, line.tax)))
                }
            },
            Field::Treatment => listed(self.treatments.iter().map(ToString::to_string)),
            Field::HomeTotal => self.home_total.map(|money| money.to_string()),
            Field::Payer => self.payer.clone(),
            Field::Project => self.project.clone(),
            Field::Memo => self.memo.clone().filter(|memo| !memo.is_empty()),
            _ => None,
        }
    }

    /// `Acme Gas, no. 0042, 2026-03-04, 119.00 EUR`
    pub fn describe(&self) -> String {
        let parts = [
            self.vendor.clone(),
            self.number.as_ref().map(|number| format!("no. {number}")),
            self.date.map(|date| date.to_string()),
            self.money().map(|money| money.to_string()).or(self.total.map(|it| it.to_string())),
            self.category.clone(),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if text.is_empty() { "no known fields".into() } else { text }
    }

    /// Every sum of money on it, those of its tax rates included.
    pub fn amounts_mut(&mut self) -> impl Iterator<Item = &mut Decimal> {
        let Self {
            subtotal, tax, tip, total, prepaid, balance_due, import_tax, tax_by_rate, ..
        } = self;
        let by_rate =
            tax_by_rate.iter_mut().flat_map(|line| line.net.iter_mut().chain([&mut line.tax]));
        [subtotal, tax, tip, total, prepaid, balance_due, import_tax]
            .into_iter()
            .flatten()
            .chain(by_rate)
    }

    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [
            &mut self.vendor,
            &mut self.trading_name,
            &mut self.vendor_tax_id,
            &mut self.iban,
            &mut self.number,
            &mut self.quoted_invoice,
            &mut self.preceding_invoice,
            &mut self.payment_reference,
            &mut self.category,
        ]
        .into_iter()
        .flatten()
    }

    /// Flips the sign of every amount.
    pub fn negate(&mut self) {
        for amount in self.amounts_mut().filter(|amount| !amount.is_zero()) {
            *amount = -*amount;
        }
    }
}

fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| format!("{list}; {item}"))
}
