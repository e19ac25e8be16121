//! A model's answer by itself: its bounds, its signs and its own arithmetic.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, Field, Kind};
use docket_core::money::AMOUNT_MAX;
use docket_core::reading::{Doubt, DoubtKind, LINE_ITEMS_MAX, LineItem, Reading};
use docket_core::text::fold;
use docket_core::text::one_line;
use iban::{Iban, IbanLike};
use rust_decimal::{Decimal, dec};

/// Covers tax rounded item by item, and cash rounded to five cents.
const ROUNDING_MAX: Decimal = dec!(0.04);
const TAX_RATES_MAX: usize = 16;

/// What a model said about a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ModelAnswer {
    /// Recorded as the source of its fields.
    pub model: String,
    /// A credit note's amounts may have either sign. `Kind::Other` means "not a bill".
    pub bill: Bill,
    pub line_items: Vec<LineItem>,
    pub several_bills: bool,
    /// Pages that the model was not shown.
    pub pages_unseen: usize,
}

/// The answer within bounds, with a credit note's sign applied once.
pub fn tidy(answer: &ModelAnswer) -> Reading {
    let mut bill = answer.bill.clone();
    for text in
        [&mut bill.vendor, &mut bill.vendor_tax_id, &mut bill.number, &mut bill.quoted_invoice]
    {
        *text = text
            .as_deref()
            .map(|text| one_line(text, FIELD_CHARS_MAX))
            .filter(|text| text.contains(char::is_alphanumeric));
    }
    let iban = bill.iban.and_then(|iban| fold(&iban).to_ascii_uppercase().parse::<Iban>().ok());
    bill.iban = iban.map(|iban| iban.electronic_str().to_owned());
    let is_sane = |amount: &Decimal| amount.abs() <= AMOUNT_MAX;
    let is_credit = bill.kind == Kind::CreditNote;
    let signed = |amount: Decimal| if is_credit { -amount.abs() } else { amount };
    for amount in
        [&mut bill.subtotal, &mut bill.tax, &mut bill.tip, &mut bill.total, &mut bill.balance_due]
    {
        *amount = amount.filter(is_sane).map(signed);
    }
    bill.tax_by_rate.retain(|row| is_sane(&row.tax) && row.net.as_ref().is_none_or(is_sane));
    bill.tax_by_rate.truncate(TAX_RATES_MAX);
    for row in &mut bill.tax_by_rate {
        (row.tax, row.net) = (signed(row.tax), row.net.map(signed));
    }
    let items = answer.line_items.iter().take(LINE_ITEMS_MAX).map(|item| LineItem {
        description: one_line(&item.description, FIELD_CHARS_MAX),
        quantity: item.quantity,
        amount: item.amount.filter(is_sane),
    });
    let mut line_items: Vec<LineItem> = items.collect();
    if is_credit
        && line_items.iter().filter_map(|item| item.amount).sum::<Decimal>() > Decimal::ZERO
    {
        line_items.iter_mut().for_each(|item| item.amount = item.amount.map(|amount| -amount));
    }
    Reading { bill, line_items, ..Reading::default() }
}

/// `None` when there is nothing to add up.
pub fn adds_up(reading: &Reading) -> Option<bool> {
    let bill = &reading.bill;
    let total = bill.total?;
    let items =
        reading.line_items.iter().filter_map(|item| item.amount).reduce(|sum, amount| sum + amount);
    let (tax, tip) = (bill.tax.unwrap_or_default(), bill.tip.unwrap_or_default());
    // Prices may include tax or not. Only a total in round coins can have been rounded to them.
    let slack = if (total % dec!(0.05)).is_zero() { ROUNDING_MAX } else { dec!(0.01) };
    let reaches = |base: Decimal| {
        [base + tax + tip, base + tip].iter().any(|sum| (sum - total).abs() <= slack)
    };
    [bill.subtotal, items].into_iter().flatten().map(reaches).reduce(|a, b| a || b)
}

pub fn failed_sum() -> Doubt {
    Doubt::new(
        DoubtKind::Arithmetic,
        "The subtotal, tax and tip that the model read do not add up to its total.",
    )
    .about(Field::Total)
}
