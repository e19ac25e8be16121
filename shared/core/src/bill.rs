//! The facts printed on a bill.

use jiff::civil::{Date, Time};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::money::{Currency, Money, in_minor_units};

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
    pub category: Option<String>,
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
        let Self { subtotal, tax, tip, total, prepaid, balance_due, tax_by_rate, .. } = self;
        let by_rate =
            tax_by_rate.iter_mut().flat_map(|line| line.net.iter_mut().chain([&mut line.tax]));
        [subtotal, tax, tip, total, prepaid, balance_due].into_iter().flatten().chain(by_rate)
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
