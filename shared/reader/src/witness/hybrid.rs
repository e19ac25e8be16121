//! A hybrid PDF's page is what a person sees, and its XML is what would be booked.

use std::cell::LazyCell;

use docket_core::bill::{Bill, Field};
use docket_core::reading::{Doubt, DoubtKind};

use super::{is_printed, shows_iban};
use crate::validate::spell;
use crate::{ReadingContext, Text, rules};

/// The page's reader can be wrong, so a value is doubted only if the page does not show it at all.
pub fn page_against_xml(xml: &Bill, text: &Text, context: ReadingContext<'_>) -> Vec<Doubt> {
    let page = LazyCell::new(|| rules::read(text, context).bill);
    let mut doubts = Vec::new();
    let mut doubt = |field, name: &str, shown: String, stated: String| {
        let text =
            format!("The page shows the {name} {shown}, but its embedded XML says {stated}.");
        doubts.push(Doubt::new(DoubtKind::Contradicted, text).about(field));
    };
    let shows = |digits: String| is_printed(text, &digits, char::is_ascii_digit);

    if let Some(stated) = xml.total
        && !shows(stated.to_string())
        && !shows(stated.normalize().to_string())
        && let Some(shown) = page.total.filter(|shown| shown.abs() != stated.abs())
        && xml.balance_due.is_none_or(|due| due.abs() != shown.abs() || due.is_zero())
    {
        doubt(Field::Total, "total", shown.to_string(), stated.to_string());
    }
    if let Some(stated) = xml.date
        && !DATE_SHAPES.iter().any(|shape| shows(stated.strftime(shape).to_string()))
        && let Some(shown) = page.date.filter(|shown| *shown != stated)
    {
        doubt(Field::Date, "date", spell(shown), spell(stated));
    }
    if let Some(stated) = &xml.iban
        && !shows_iban(text, stated)
        && let Some(shown) = page.iban.clone().filter(|shown| shown != stated)
    {
        doubt(Field::Iban, "IBAN", shown, stated.clone());
    }
    doubts
}

/// The digits of a date as it may be printed. The last two are of a month in words.
const DATE_SHAPES: [&str; 9] =
    ["%d%m%Y", "%m%d%Y", "%Y%m%d", "%d%m%y", "%m%d%y", "%-d%-m%Y", "%-m%-d%Y", "%-d%Y", "%d%Y"];
