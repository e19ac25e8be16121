//! The doubts that the page's words, and the rules' reading of them, raise about an answer.

use docket_core::bill::Field;
use docket_core::names::{self, same_company};
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::text::comparable_words;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::answer::{adds_up, failed_sum};
use super::printed::{is_amount_printed, is_date_printed, is_run_of, shape_of, stands_whole};
use crate::rules::Draft;
use crate::sheet::Sheet;
use crate::validate::spell;

pub fn check_against_page(reading: &mut Reading, sheet: &Sheet, draft: &Draft) {
    let mut doubts = draft.reading.doubts.clone();
    if let Verdict::NotABill { reason } = &draft.reading.verdict {
        doubts.push(Doubt::new(
            DoubtKind::Contradicted,
            format!("The model read a bill, but the page's text disagrees. {reason}"),
        ));
    }
    let bill = &reading.bill;
    doubts.extend(
        draft.doubt(Field::Kind).filter(|doubt| doubt.kind == DoubtKind::Ambiguous).cloned(),
    );
    doubts.extend(bill.vendor.as_deref().and_then(|vendor| vendor_doubt(vendor, sheet, draft)));
    doubts.extend(bill.total.and_then(|total| total_doubt(total, adds_up(reading), sheet, draft)));
    doubts.extend(bill.date.and_then(|date| date_doubt(date, sheet, draft)));
    doubts.extend(bill.number.as_deref().and_then(|number| number_doubt(number, sheet, draft)));
    if let Some(currency) = bill.currency {
        let is_spelt_out = sheet.lines.iter().any(|line| line.text.contains(currency.code()));
        doubts.extend(match (draft.reading.bill.currency, draft.doubt(Field::Currency)) {
            (Some(found), None) if found == currency => None,
            (Some(found), None) => Some(contradiction("currency", currency, found)),
            _ if is_spelt_out => None,
            (_, Some(doubt)) => Some(doubt.clone()),
            (None, None) => Some(not_on_page("currency", currency)),
        });
    }
    reading.doubts = doubts;
}

/// The name is kept for the reviewer, because it may stand in a logo and nowhere else.
fn vendor_doubt(vendor: &str, sheet: &Sheet, draft: &Draft) -> Option<Doubt> {
    if draft.reading.bill.vendor.as_deref().is_some_and(|found| same_company(vendor, found)) {
        return None;
    }
    let words = sheet.lines.iter().flat_map(|line| comparable_words(&line.text));
    (!is_run_of(&names::bare_name(vendor), words)).then(|| not_on_page("vendor", vendor))
}

fn total_doubt(
    total: Decimal,
    adds_up: Option<bool>,
    sheet: &Sheet,
    draft: &Draft,
) -> Option<Doubt> {
    if !is_amount_printed(total, sheet) {
        return Some(not_on_page("total", total));
    }
    let open_question = draft.doubt(Field::Total);
    match draft.reading.bill.total {
        // The rules see charges and discounts that the model is not asked for.
        Some(found) if found == total => match open_question.map(|doubt| doubt.kind) {
            None => None,
            Some(DoubtKind::Arithmetic)
                if adds_up != Some(true) || sheet.origin() == crate::Origin::Text =>
            {
                open_question.cloned()
            }
            Some(DoubtKind::Ambiguous) if adds_up != Some(true) => open_question.cloned(),
            Some(_) => (adds_up == Some(false)).then(failed_sum),
        },
        Some(found) => {
            let is_other_choice = open_question.is_some()
                && found.abs() != total.abs()
                && draft.proven_totals.contains(&total.abs());
            (!is_other_choice || adds_up != Some(true))
                .then(|| contradiction("total", total, found))
        }
        None if adds_up == Some(true) => None,
        None => Some(Doubt::new(
            DoubtKind::Unconfirmed,
            format!("{total} is on the page, but nothing there confirms that it is the total."),
        )),
    }
}

fn date_doubt(date: Date, sheet: &Sheet, draft: &Draft) -> Option<Doubt> {
    if !is_date_printed(date, sheet) {
        if sheet.envelope.sent.is_some_and(|sent| sent.may_mean(date)) {
            let text = format!("The model read the date as {}, which is the email's.", spell(date));
            return Some(Doubt::new(DoubtKind::Unconfirmed, text));
        }
        return Some(not_on_page("date", spell(date)));
    }
    if draft.dates_in_open_order.contains(&date) {
        let swapped = Date::new(date.year(), date.day(), date.month())
            .map_or("another day".to_owned(), spell);
        return Some(Doubt::new(
            DoubtKind::Ambiguous,
            format!("The date could be {} or {swapped}.", spell(date)),
        ));
    }
    let is_misordered = !draft.dates.contains(&date);
    let found = draft.reading.bill.date.filter(|found| *found != date)?;
    (is_misordered || draft.doubt(Field::Date).is_none())
        .then(|| contradiction("date", spell(date), spell(found)))
}

fn number_doubt(number: &str, sheet: &Sheet, draft: &Draft) -> Option<Doubt> {
    if !stands_whole(number, sheet) {
        return Some(not_on_page("number", number));
    }
    let found = draft.reading.bill.number.as_deref().filter(|_| draft.is_number_labelled)?;
    let (ours, theirs) = (shape_of(found), shape_of(number));
    let is_labelled_too = draft
        .reading
        .bill
        .quoted_invoice
        .as_deref()
        .is_some_and(|quoted| shape_of(quoted) == theirs);
    (!theirs.contains(&ours) && !is_labelled_too).then(|| contradiction("number", number, found))
}

pub fn not_on_page(field: &str, value: impl std::fmt::Display) -> Doubt {
    Doubt::new(
        DoubtKind::NotOnPage,
        format!("The model read the {field} as {value}, which is not in the page's text."),
    )
}

fn contradiction(
    field: &str,
    model: impl std::fmt::Display,
    page: impl std::fmt::Display,
) -> Doubt {
    Doubt::new(
        DoubtKind::Contradicted,
        format!("The model read the {field} as {model}, but the page's text gives {page}."),
    )
}
