//! The doubts about an answer that differs from what the page most likely says.

use docket_core::bill::{Bill, Field};
use docket_core::names;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::text::comparable_words;

use super::printed::{is_amount_printed, is_date_printed, is_run_of, shape_of, stands_whole};
use crate::layout::Layout;
use crate::validate::spell;

/// `found` is the rules' reading, with this answer already weighed in. Where the two still differ,
/// that replaces any other doubt about the field.
pub fn doubts(
    answer: &Bill,
    found: &Reading,
    layout: &Layout,
    labelled: Option<&str>,
) -> Vec<Doubt> {
    let page = &found.bill;
    let vendor = answer.vendor.as_deref().filter(|name| {
        !page.vendor.as_deref().is_some_and(|found| names::same_company(name, found))
    });
    let vendor = vendor.map(|name| {
        let words = layout.lines.iter().flat_map(|line| comparable_words(&line.text));
        let is_printed = is_run_of(&names::bare_name(name), words);
        differs(Field::Vendor, name, page.vendor.as_ref().filter(|_| is_printed))
    });
    let total = answer.total.filter(|total| page.total != Some(*total)).map(|total| {
        differs(Field::Total, total, page.total.filter(|_| is_amount_printed(total, layout)))
    });
    let date = answer.date.filter(|date| page.date != Some(*date)).map(|date| {
        if layout.envelope.sent.is_some_and(|sent| sent.may_mean(date)) {
            let text = format!("The model read the date as {}, which is the email's.", spell(date));
            return Doubt::new(DoubtKind::Unconfirmed, text).about(Field::Date);
        }
        let found = page.date.filter(|_| is_date_printed(date, layout));
        differs(Field::Date, spell(date), found.map(spell))
    });
    let currency = answer.currency.filter(|currency| page.currency != Some(*currency));
    let currency = currency.map(|currency| differs(Field::Currency, currency, page.currency));
    let number = answer.number.as_deref().and_then(|it| number_doubt(it, page, layout, labelled));

    let mut doubts: Vec<Doubt> =
        [vendor, total, date, currency, number].into_iter().flatten().collect();
    let fields: Vec<_> = doubts.iter().map(|doubt| doubt.field).collect();
    let stands =
        |doubt: &&Doubt| doubt.kind == DoubtKind::NotACost || !fields.contains(&doubt.field);
    doubts.extend(found.doubts.iter().filter(stands).cloned());
    doubts
}

fn number_doubt(
    number: &str,
    page: &Bill,
    layout: &Layout,
    labelled: Option<&str>,
) -> Option<Doubt> {
    if !stands_whole(number, layout) {
        return Some(not_on_page(Field::Number, number));
    }
    let theirs = shape_of(number);
    let is_quoted = page.quoted_invoice.as_deref().is_some_and(|quoted| shape_of(quoted) == theirs);
    (!theirs.contains(&shape_of(labelled?)) && !is_quoted)
        .then(|| differs(Field::Number, number, labelled))
}

pub fn not_on_page(field: Field, value: impl ToString) -> Doubt {
    differs(field, value, None::<&str>)
}

fn differs(field: Field, model: impl ToString, page: Option<impl ToString>) -> Doubt {
    let (name, model) = (format!("{field:?}").to_lowercase(), model.to_string());
    let (kind, objection) = match page {
        Some(page) => {
            (DoubtKind::Contradicted, format!("but the page's text gives {}", page.to_string()))
        }
        None => (DoubtKind::NotOnPage, "which is not in the page's text".to_owned()),
    };
    Doubt::new(kind, format!("The model read the {name} as {model}, {objection}.")).about(field)
}
