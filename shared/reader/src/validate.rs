//! The checks and the tidying that every reading gets, whichever reader made it.

use docket_core::bill::{Bill, Converted, Field, Kind};
use docket_core::money::in_minor_units;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::text::comparable_words;
use jiff::civil::Date;

use crate::ReadingContext;

/// Programs write an earlier date where they have none.
const YEAR_MIN: i16 = 1971;
const DUE_YEARS_MAX: i16 = 10;
const SEARCH_CHARS_MAX: usize = 1000;
const SEARCH_WORD_LETTERS_MIN: usize = 3;

/// "4 March 2026", which nobody can take for 3 April.
pub fn spell(date: Date) -> String {
    date.strftime("%-d %B %Y").to_string()
}

/// Makes a credit note's amounts negative, whichever sign they came with.
pub fn sign_credit_note(reading: &mut Reading) {
    if reading.bill.kind == Kind::CreditNote
        && reading.bill.total.is_some_and(|total| total.is_sign_positive())
    {
        negate(reading);
    }
}

pub fn negate(reading: &mut Reading) {
    reading.bill.negate();
    for amount in reading
        .line_items
        .iter_mut()
        .filter_map(|item| item.amount.as_mut())
        .filter(|amount| !amount.is_zero())
    {
        *amount = -*amount;
    }
}

/// Adds the general doubts, and names `source` for each field that has none yet.
pub fn finish(
    reading: &mut Reading,
    source: &str,
    pages_unread: usize,
    context: ReadingContext<'_>,
) {
    let bill = &mut reading.bill;
    if let Some(own) = bill.vendor.take_if(|vendor| context.preferences.own_names.includes(vendor))
    {
        (bill.vendor_tax_id, bill.iban, bill.other_accounts) = (None, None, Vec::new());
        reading.doubts.push(own_sale(&own));
    }
    let mut doubt = |field, kind, text| reading.doubts.push(Doubt::new(kind, text).about(field));
    let essentials = [
        (Field::Vendor, "vendor", bill.vendor.is_some()),
        (Field::Date, "date", bill.date.is_some()),
        (Field::Currency, "currency", bill.currency.is_some()),
        (Field::Total, "total", bill.total.is_some()),
    ];
    for (field, name, _) in essentials.into_iter().filter(|(.., is_present)| !is_present) {
        doubt(field, DoubtKind::Missing, format!("No {name} was found."));
    }
    // Where the bill was written, it may already be tomorrow.
    let latest = context.today.tomorrow().unwrap_or(context.today);
    if let Some(date) = bill.date.filter(|date| *date > latest) {
        let text = format!("The date, {}, is in the future.", spell(date));
        doubt(Field::Date, DoubtKind::FutureDate, text);
    }
    if let Some(date) = bill.date.filter(|date| date.year() < YEAR_MIN) {
        let text = format!("The date, {}, is too long ago to be right.", spell(date));
        doubt(Field::Date, DoubtKind::Unconfirmed, text);
    }
    if let Some(due) = bill.due_date.filter(|due| due.year() > latest.year() + DUE_YEARS_MAX) {
        let text = format!("The due date, {}, is too far off to be right.", spell(due));
        doubt(Field::DueDate, DoubtKind::Unconfirmed, text);
    }
    reading.doubts.extend(match pages_unread {
        0 => None,
        1 => Some(Doubt::new(DoubtKind::PagesUnread, "One page was not read.")),
        pages => Some(Doubt::new(DoubtKind::PagesUnread, format!("{pages} pages were not read."))),
    });
    let currency = bill.currency;
    for amount in bill.amounts_mut() {
        *amount = in_minor_units(*amount, currency);
    }
    // The converted amounts take the total's sign, whichever they were printed with.
    let is_negative = bill.total.is_some_and(|total| total.is_sign_negative());
    if let Some(Converted { currency, total, tax }) = &mut bill.converted {
        for amount in [total, tax].into_iter().flatten() {
            *amount = in_minor_units(
                if is_negative { -amount.abs() } else { amount.abs() },
                Some(*currency),
            );
        }
    }
    let fields = present_fields(bill, !reading.line_items.is_empty());
    reading.sources.retain(|field, _| fields.contains(field));
    for field in fields {
        reading.sources.entry(field).or_insert_with(|| source.to_owned());
    }
}

/// A receipt by email also names the next payment or the delivery, and may give no date of its own.
pub fn after_its_email(date: Date, sent: Date) -> Option<Doubt> {
    let text =
        format!("The date, {}, is after the email was sent on {}.", spell(date), spell(sent));
    // The sender's clock may be a day behind the bill's.
    (date > sent.tomorrow().ok()?)
        .then(|| Doubt::new(DoubtKind::Contradicted, text).about(Field::Date))
}

pub fn own_sale(company: &str) -> Doubt {
    let text = format!(
        "The issuer seems to be your own company, {company}, so this may be a sale. \
         If that company is not yours, correct the own-company setting."
    );
    Doubt::new(DoubtKind::NotACost, text).about(Field::Vendor)
}

pub fn several_bills() -> Doubt {
    Doubt::new(
        DoubtKind::SeveralBills,
        "The file seems to hold more than one bill. Split it, or approve it if it is one.",
    )
}

/// A file with pieces is not booked whole unless a person says so.
pub fn doubt_pieces(reading: &mut Reading) {
    if !reading.pieces.is_empty() && !reading.doubts.contains(&several_bills()) {
        reading.verdict = docket_core::reading::Verdict::Bill;
        reading.doubts.insert(0, several_bills());
    }
}

/// The distinct words of the texts, in their order and as far as they fit.
pub fn search_words<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let is_word = |word: &String| {
        word.bytes().filter(u8::is_ascii_alphabetic).count() >= SEARCH_WORD_LETTERS_MIN
    };
    let (mut seen, mut words) = (std::collections::BTreeSet::new(), String::new());
    for word in texts.flat_map(comparable_words).filter(is_word) {
        if words.len() + word.len() < SEARCH_CHARS_MAX && seen.insert(word.clone()) {
            words.extend([if words.is_empty() { "" } else { " " }, &word]);
        }
    }
    words
}

fn present_fields(bill: &Bill, has_line_items: bool) -> Vec<Field> {
    let fields = [
        (Field::Kind, true),
        (Field::Vendor, bill.vendor.is_some()),
        (Field::TradingName, bill.trading_name.is_some()),
        (Field::VendorTaxId, bill.vendor_tax_id.is_some()),
        (Field::Iban, bill.iban.is_some()),
        (Field::Number, bill.number.is_some()),
        (Field::QuotedInvoice, bill.quoted_invoice.is_some()),
        (Field::PrecedingInvoice, bill.preceding_invoice.is_some()),
        (Field::PaymentReference, bill.payment_reference.is_some()),
        (Field::Date, bill.date.is_some()),
        (Field::Time, bill.time.is_some()),
        (Field::DueDate, bill.due_date.is_some()),
        (Field::Currency, bill.currency.is_some()),
        (Field::Subtotal, bill.subtotal.is_some()),
        (Field::Tax, bill.tax.is_some()),
        (Field::TaxByRate, !bill.tax_by_rate.is_empty()),
        (Field::Tip, bill.tip.is_some()),
        (Field::Total, bill.total.is_some()),
        (Field::Prepaid, bill.prepaid.is_some()),
        (Field::BalanceDue, bill.balance_due.is_some()),
        (Field::Category, bill.category.is_some()),
        (Field::LineItems, has_line_items),
    ];
    fields.into_iter().filter(|(_, is_present)| *is_present).map(|(field, _)| field).collect()
}

pub fn not_a_bill(reason: String) -> Reading {
    Reading { verdict: docket_core::reading::Verdict::NotABill { reason }, ..Reading::default() }
}
