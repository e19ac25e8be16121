//! The rule-based reader. Labels and locale facts come from the tables in `data/`; the code knows
//! only layout and arithmetic, and no vendor.

mod amounts;
mod currency;
mod dates;
mod figures;
mod identifiers;
mod kind;
mod region;
mod several;
mod sums;
mod tax;
mod tender;
mod total;
mod vendor;

use docket_core::bill::{Bill, Field, Kind};
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::sheet::Sheet;
use crate::sheet::lexicon::{Hint, Term, Title};
use crate::{Context, Origin, Text, countries, validate};
use figures::{Figure, Role};
use kind::Nature;
use sums::Sums;
use total::Candidate;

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
    if reading.verdict == Verdict::Bill {
        reading.doubts.extend(field_doubts.into_iter().map(|(_, doubt)| doubt));
        validate::finish(&mut reading, sheet.origin().as_str(), text.pages_unread, context);
    }
    reading
}

pub(crate) fn draft(sheet: &Sheet, pages_unread: usize, context: Context<'_>) -> Draft {
    let other = |reason| Draft { reading: validate::not_a_bill(reason), ..Draft::default() };
    let is_from_till = kind::is_from_till(sheet);
    let (kind, title, kind_doubt) = match kind::find(sheet, is_from_till) {
        Nature::Bill { kind, title, doubt } => (kind, title, doubt),
        Nature::Other(name) => return other(format!("This is {name}, not a bill.")),
    };
    let figures = total::realign(sheet, figures::find(sheet));
    let numbers = identifiers::numbers(sheet);
    let is_anonymous = title.is_none() && numbers.is_empty();
    if is_anonymous && pages_unread == 0 && !is_from_till && is_prose(sheet, &figures) {
        return other(
            "Nothing in it looks like a bill: it has no total and no invoice number.".to_owned(),
        );
    }

    let preferences = context.preferences;
    let home = preferences.locale.as_ref().and_then(|locale| countries::find(locale.country));
    let region = region::find(sheet, is_from_till);
    let sums = Sums::new(sheet, &figures);
    let candidates = total::candidates(&sums);
    let chosen = candidates.first();
    let total_doubt = total::doubt(&candidates, &sums, sheet);
    let currency =
        currency::find(sheet, &figures, chosen.map(|chosen| chosen.figure), &region, home);
    let dates = dates::find(sheet, &region, home, context.today);
    let buyer = vendor::BuyerBlock::find(sheet);
    let vendor = vendor::find(sheet, &buyer, &preferences.own_names, is_from_till);
    let (number, quoted_invoice) = identifiers::choose(&numbers, kind);
    let is_labelled =
        |found: &identifiers::Number| found.is_explicit && Some(&found.text) == number.as_ref();
    let is_number_labelled = sheet.origin() == Origin::Text && numbers.iter().any(is_labelled);
    let lines = sheet.lines.iter().map(|line| line.text.as_str());
    let bill = Bill {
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
    let mut reading =
        Reading { bill, line_items: amounts::line_items(sheet, &sums), ..Reading::default() };
    if let Some(chosen) = chosen {
        amounts::fill(&mut reading.bill, chosen, &sums);
        // It goes to review either way; the reviewer starts from the likelier amount.
        if total_doubt.as_ref().is_some_and(|doubt| doubt.kind == DoubtKind::Arithmetic) {
            reading.bill.total = total::corrected(chosen, &sums).or(reading.bill.total);
        }
        if chosen.is_negative() {
            reading.bill.negate();
        }
    }
    validate::sign_credit_note(&mut reading);
    if several::holds_several_bills(sheet, &figures, &numbers) {
        reading.doubts.push(validate::several_bills());
    }
    let asks_for_payment = dates.due.is_some() && reading.bill.balance_due.is_some();
    let is_anonymous = is_anonymous && !asks_for_payment;
    let kind_doubt = kind_doubt.or_else(|| unclear_kind(sheet, kind, title, is_anonymous, chosen?));
    let doubts = [
        (Field::Kind, kind_doubt),
        (Field::Total, total_doubt),
        (Field::Date, dates.issued.doubt),
        (Field::Currency, currency.doubt),
        (Field::Vendor, vendor.doubt),
    ];
    let defensible = candidates.iter().filter(|candidate| candidate.is_defensible());
    Draft {
        reading,
        field_doubts: doubts
            .into_iter()
            .filter_map(|(field, doubt)| Some((field, doubt?)))
            .collect(),
        proven_totals: defensible.map(Candidate::value).collect(),
        dates: dates.all,
        dates_in_open_order: dates.in_open_order,
        is_number_labelled,
    }
}

fn unclear_kind(
    sheet: &Sheet,
    kind: Kind,
    title: Option<Title>,
    is_anonymous: bool,
    total: &Candidate<'_>,
) -> Option<Doubt> {
    if title == Some(Title::Correction) && !total.is_negative() {
        let text = "This corrects an invoice, but shows no minus. It may be a credit or a charge.";
        return Some(Doubt::new(DoubtKind::Ambiguous, text));
    }
    let is_refund = sheet.lines[total.figure.line].has(Term::Hint(Hint::Refund));
    if is_refund && kind != Kind::CreditNote && !total.is_negative() {
        let text = "The total is called a refund, but shows no minus. It may be a credit.";
        return Some(Doubt::new(DoubtKind::Ambiguous, text));
    }
    let is_unclear = is_anonymous && kind == Kind::Invoice && total.figure.role != Role::Due;
    let text = "Nothing on it says that it is an invoice or a receipt.";
    is_unclear.then(|| Doubt::new(DoubtKind::Unconfirmed, text))
}

/// Text with nothing in it that is priced, such as a letter or an article.
fn is_prose(sheet: &Sheet, figures: &[Figure]) -> bool {
    let tokens = sheet.lines.iter().flat_map(|line| &line.tokens);
    let words = tokens.filter(|token| token.word().is_some() && token.confidence > 0.8);
    let is_legible = sheet.origin() == Origin::Text || words.count() >= ARTICLE_WORDS_MIN;
    let is_money = |figure: &Figure| {
        let stands_apart = sheet.lines[figure.line].cell_of(figure.token).tokens.len() <= 4;
        figure.claims_total() || (figure.currency.is_some() && stands_apart)
    };
    let priced =
        sheet.lines.iter().filter(|line| line.tokens.last().is_some_and(|token| token.is_price()));
    is_legible && !figures.iter().any(is_money) && priced.count() * 8 <= sheet.lines.len()
}
