//! The rule-based reader. Labels and locale facts come from the tables in `data/`; the code knows
//! only layout and arithmetic, and no vendor.

mod amounts;
mod currency;
mod dates;
mod figures;
mod identifiers;
mod kind;
mod region;
mod sums;
mod tax;
mod total;
mod vendor;

use std::collections::BTreeSet;

use docket_core::bill::{Bill, Field, Kind};
use docket_core::reading::{Doubt, DoubtKind, Reading};
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::sheet::Sheet;
use crate::sheet::lexicon::{Reference, Term, Title};
use crate::{Context, Origin, Text, countries, validate};
use figures::Figure;
use kind::Nature;

/// With fewer words than this, a picture may be a bill that OCR failed on.
const ARTICLE_WORDS_MIN: usize = 60;

/// A field's value, and the reason not to trust it.
struct Finding<T> {
    value: Option<T>,
    doubt: Option<Doubt>,
}

impl<T> Default for Finding<T> {
    fn default() -> Self {
        Self { value: None, doubt: None }
    }
}

/// A reading before the general checks, with what is needed to weigh a model's answer against it.
#[derive(Default)]
pub(crate) struct Draft {
    /// Its doubts are those about the file as a whole.
    pub reading: Reading,
    pub field_doubts: Vec<(Field, Doubt)>,
    /// Unsigned amounts that both a label and arithmetic put forward as the total.
    pub proven_totals: Vec<Decimal>,
    /// Every date that the page can mean.
    pub dates: Vec<Date>,
    /// Those of them for which nothing settles the order of day and month.
    pub dates_in_open_order: Vec<Date>,
    /// The number follows a label such as "Invoice number", in text that OCR had no part in.
    pub is_number_labelled: bool,
}

impl Draft {
    pub fn doubt(&self, field: Field) -> Option<&Doubt> {
        self.field_doubts.iter().find(|(about, _)| *about == field).map(|(_, doubt)| doubt)
    }
}

/// Reads and validates a bill from its words alone.
pub fn read(text: &Text, context: Context<'_>) -> Reading {
    if !text.has_words() {
        return Reading::unreadable("No text could be read from the file.");
    }
    let sheet = Sheet::new(text);
    let Draft { mut reading, field_doubts, .. } = draft(&sheet, text.pages_unread, context);
    if reading.verdict == docket_core::reading::Verdict::Bill {
        reading.doubts.extend(field_doubts.into_iter().map(|(_, doubt)| doubt));
        validate::finish(&mut reading, sheet.origin().as_str(), text.pages_unread, context);
    }
    reading
}

pub(crate) fn draft(sheet: &Sheet, pages_unread: usize, context: Context<'_>) -> Draft {
    let other = |reason| Draft { reading: validate::not_a_bill(reason), ..Draft::default() };
    let is_from_till = kind::is_from_till(sheet);
    let (kind, title, mut kind_doubt) = match kind::find(sheet, is_from_till) {
        Nature::Bill { kind, title, doubt } => (kind, title, doubt),
        Nature::Other(name) => return other(format!("This is {name}, not a bill.")),
    };
    let figures = figures::find(sheet);
    let numbers = identifiers::numbers(sheet);
    if title.is_none() && numbers.is_empty() && pages_unread == 0 && is_prose(sheet, &figures) {
        return other(
            "Nothing in it looks like a bill: it has no total and no invoice number.".to_owned(),
        );
    }

    let preferences = context.preferences;
    let home = preferences.locale.as_ref().and_then(|locale| countries::find(locale.country()));
    let region = region::find(sheet, is_from_till);
    let sums = sums::Sums::new(sheet, &figures);
    let candidates = total::candidates(&sums);
    let chosen = candidates.first();
    let currency =
        currency::find(sheet, &figures, chosen.map(|chosen| chosen.figure), &region, home);
    let dates = dates::find(sheet, &region, home, context.today);
    let buyer = vendor::BuyerBlock::find(sheet);
    let vendor = vendor::find(sheet, &buyer, &preferences.own_names, is_from_till);
    let (number, quoted_invoice) = identifiers::choose(&numbers, kind);
    let is_number_labelled = sheet.origin() == Origin::Text
        && numbers.iter().any(|found| found.is_explicit && Some(&found.text) == number.as_ref());
    let lines = sheet.lines.iter().map(|line| line.text.as_str());
    let mut bill = Bill {
        kind,
        category: preferences.categories.choose(vendor.value.as_deref(), lines),
        vendor: vendor.value,
        vendor_tax_id: identifiers::tax_id(sheet, &buyer),
        iban: identifiers::iban(sheet, &buyer),
        number,
        quoted_invoice,
        date: dates.issued.value,
        time: dates.time,
        due_date: dates.due,
        currency: currency.value,
        ..Bill::default()
    };
    if let Some(chosen) = chosen {
        amounts::fill(&mut bill, chosen, &sums);
    }
    let is_negative = chosen.is_some_and(|chosen| {
        chosen.figure.is_negative && chosen.figure.role != figures::Role::Paid
    });
    let mut reading =
        Reading { bill, line_items: amounts::line_items(sheet, &sums), ..Reading::default() };
    if is_negative {
        reading.bill.negate();
    } else if title == Some(Title::Correction) {
        let text = "This corrects an invoice, and its amounts have no minus sign. It may be a credit or a replacement.";
        kind_doubt = Some(Doubt::new(DoubtKind::Ambiguous, text));
    } else if title.is_none()
        && kind == Kind::Invoice
        && numbers.is_empty()
        && !chosen.is_some_and(|chosen| chosen.figure.role == figures::Role::Due)
    {
        kind_doubt = kind_doubt.or(Some(Doubt::new(
            DoubtKind::Unconfirmed,
            "Nothing on it says that it is an invoice or a receipt.",
        )));
    }
    validate::sign_credit_note(&mut reading);
    if holds_several_bills(sheet, &figures, &numbers) {
        reading.doubts.push(validate::several_bills());
    }
    let doubts = [
        (Field::Kind, kind_doubt),
        (Field::Total, total::doubt(&candidates, &sums, sheet.origin())),
        (Field::Date, dates.issued.doubt),
        (Field::Currency, currency.doubt),
        (Field::Vendor, vendor.doubt),
    ];
    Draft {
        reading,
        field_doubts: doubts
            .into_iter()
            .filter_map(|(field, doubt)| Some((field, doubt?)))
            .collect(),
        proven_totals: candidates
            .iter()
            .filter(|candidate| candidate.is_defensible())
            .map(total::Candidate::value)
            .collect(),
        dates: dates.all,
        dates_in_open_order: dates.in_open_order,
        is_number_labelled,
    }
}

/// Text with nothing in it that is priced, such as a letter or an article.
fn is_prose(sheet: &Sheet, figures: &[Figure]) -> bool {
    let words = sheet
        .lines
        .iter()
        .flat_map(|line| &line.tokens)
        .filter(|token| token.word().is_some() && token.confidence > 0.8);
    let is_legible = sheet.origin() == Origin::Text || words.count() >= ARTICLE_WORDS_MIN;
    let is_money = |figure: &Figure| {
        figure.claims_total()
            || (figure.currency.is_some()
                && sheet.lines[figure.line].cell_of(figure.token).tokens.len() <= 4)
    };
    let prices = sheet
        .lines
        .iter()
        .filter(|line| line.tokens.last().is_some_and(|token| token.is_price()))
        .count();
    is_legible && !figures.iter().any(is_money) && prices * 8 <= sheet.lines.len()
}

/// Several bills show as pages that each have a heading and a total, and that differ in their
/// number or their total.
fn holds_several_bills(sheet: &Sheet, figures: &[Figure], numbers: &[identifiers::Number]) -> bool {
    let totals =
        || figures.iter().filter(|figure| figure.claims_total() && !figure.value.is_zero());
    let pages_with_total: BTreeSet<usize> =
        totals().map(|figure| sheet.lines[figure.line].page).collect();
    let first_number = |page: &usize, of: Reference| {
        numbers.iter().find(|number| number.page == *page && number.of == of)
    };
    let differ = |of: Reference| {
        let firsts = pages_with_total.iter().filter_map(|page| first_number(page, of));
        firsts.map(|number| &number.text).collect::<BTreeSet<_>>().len() > 1
    };
    if [Reference::Invoice, Reference::Receipt, Reference::CreditNote].into_iter().any(differ) {
        return true;
    }
    // Receipts have no numbers to compare, but each one has its own payment or its own heading.
    let ends_a_bill = |page: &&usize| {
        let lines = || sheet.lines.iter().filter(|line| line.page == **page);
        let has_date = lines()
            .flat_map(|line| &line.tokens)
            .any(|token| matches!(token.value, crate::sheet::Value::Date(_)));
        has_date
            && first_number(page, Reference::Invoice).is_none()
            && lines().any(|line| {
                line.has(Term::Title(Title::Receipt))
                    || line.has(Term::Hint(crate::sheet::lexicon::Hint::Till))
            })
    };
    let largest = |page: &usize| {
        totals()
            .filter(|figure| sheet.lines[figure.line].page == *page)
            .map(|figure| figure.value)
            .max()
    };
    let on_one_page: BTreeSet<&String> = numbers
        .iter()
        .filter(|number| number.is_explicit && number.of == Reference::Invoice && number.page == 0)
        .map(|number| &number.text)
        .collect();
    pages_with_total.iter().filter(ends_a_bill).filter_map(largest).collect::<BTreeSet<_>>().len()
        > 1
        || (on_one_page.len() > 1
            && totals()
                .filter(|figure| figure.role != figures::Role::Due)
                .map(|figure| figure.value)
                .collect::<BTreeSet<_>>()
                .len()
                > 1)
}
