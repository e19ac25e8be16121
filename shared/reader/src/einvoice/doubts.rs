//! What can be wrong with an e-invoice although every field was read exactly.

use docket_core::bill::{Bill, Field};
use docket_core::names::vendors_clearly_differ;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use encoding_rs::WINDOWS_1252;

use super::path::PathStart;
use super::syntax::Syntax;
use crate::preferences::OwnNames;
use crate::validate::spell;

/// Programs write 1900, 1970 or the year 1 where they have no date.
const YEAR_MIN: i16 = 1990;
/// They write 9999 for "never".
const YEARS_TO_PAY_MAX: i16 = 30;

/// Why the bill may not be the user's own cost.
pub fn of_parties(
    invoice: PathStart<'_>,
    syntax: &Syntax,
    is_self_billed: bool,
    own: &OwnNames,
) -> Option<Doubt> {
    let names = |party| -> Vec<String> {
        let paths = [syntax.party_name, syntax.party_trading_name];
        invoice
            .each(party)
            .take(1)
            .flat_map(|it| paths.map(|path| it.text(path)))
            .flatten()
            .collect()
    };
    let (seller, buyer) = (names(syntax.seller), names(syntax.buyer));
    let may_be_own = |name: &String| own.0.iter().any(|own| !vendors_clearly_differ(own, name));
    // Every reading is checked for a vendor that is the user, so only a trading name is left.
    if seller.first().is_some_and(|name| own.includes(name)) {
        return None;
    }
    let text = if let Some(name) = seller.iter().find(|name| own.includes(name)) {
        format!("Your own company, {name}, is the seller, so this is a sale and not a cost.")
    } else if buyer.iter().any(may_be_own) {
        return None;
    } else if is_self_billed {
        "The buyer wrote this invoice for the seller. If you are the seller, it is income and not \
         a cost."
            .to_owned()
    } else {
        let name = buyer.first().filter(|_| !own.0.is_empty())?;
        format!("It is addressed to {name}, which is not your company.")
    };
    Some(Doubt::new(DoubtKind::NotACost, text))
}

/// Leaves out a date that cannot be right, so that it is neither booked nor in a correction's way.
pub fn drop_impossible_dates(reading: &mut Reading, this_year: i16) {
    let dates = [
        (Field::Date, "date", &mut reading.bill.date),
        (Field::DueDate, "due date", &mut reading.bill.due_date),
    ];
    let years = YEAR_MIN..=this_year + YEARS_TO_PAY_MAX;
    for (field, name, date) in dates {
        if let Some(date) = date.take_if(|date| !years.contains(&date.year())) {
            let text = format!("The {name} is given as {}, which cannot be right.", spell(date));
            reading.doubts.push(Doubt::new(DoubtKind::Contradicted, text).about(field));
        }
    }
}

/// Its sum holds if the whole amount was typed as the tax, which would then all be reclaimed.
pub fn of_tax(bill: &Bill) -> Option<Doubt> {
    let (tax, total) = (bill.tax?.abs(), bill.total?.abs());
    let text = format!("The whole total, {total}, is given as tax.");
    (tax == total && !tax.is_zero())
        .then(|| Doubt::new(DoubtKind::Unconfirmed, text).about(Field::Tax))
}

/// A file that was saved in another encoding than it declares gives "M�ller" or "MÃ¼ller".
pub fn of_encoding(reading: &Reading) -> impl Iterator<Item = Doubt> {
    let is_garbled = |text: &str| {
        let (bytes, _, has_other_letters) = WINDOWS_1252.encode(text);
        let is_utf8 = !has_other_letters && !text.is_ascii() && str::from_utf8(&bytes).is_ok();
        is_utf8 || text.contains(char::REPLACEMENT_CHARACTER)
    };
    let fields = [(Field::Vendor, &reading.bill.vendor), (Field::Number, &reading.bill.number)];
    fields.into_iter().filter_map(move |(field, value)| {
        let value = value.as_deref().filter(|value| is_garbled(value))?;
        let text =
            format!("\"{value}\" is garbled: the XML is not in the encoding that it declares.");
        Some(Doubt::new(DoubtKind::Unreadable, text).about(field))
    })
}
