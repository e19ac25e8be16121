//! The candidates for what a document is: a cost, a credit, or no bill at all.

mod headings;

use docket_core::bill::Kind;

use self::headings::other_name;
pub use self::headings::{Heading, STANDING_ALONE, enclosures, find as headings};
use super::Survey;
use super::figures::{Caption, Figure};
use super::rank::{Choice, Features, Paper};
use super::total::Total;
use crate::layout::lexicon::{AmountLabel, Dated, Hint, NumberLabel, Term, Title};
use crate::layout::{Layout, Line, Value};
use crate::page::TextSource;
use crate::rules::wording::Wording;

/// Wider than any till's paper.
const TILL_CHARS_MAX: usize = 60;
/// With fewer words than this, a picture may be a bill that OCR failed on.
const ARTICLE_WORDS_MIN: usize = 60;
/// In a text this short, a sum of money within a sentence may be what it is about.
const LETTER_WORDS_MAX: usize = 400;
/// The type code that an e-invoice's printed form shows beside its title.
const SELF_BILLING_CODE: &str = "(389)";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Cost,
    Credit,
    NotABill,
}

/// A till prints one narrow page, with a cashier, a time or change on it.
pub fn paper(layout: &Layout) -> Paper {
    let narrow = || layout.lines.iter().filter(|line| line.text.chars().count() <= TILL_CHARS_MAX);
    let is_narrow = narrow().count() * 20 >= layout.lines.len() * 19;
    let has_time =
        narrow().flat_map(|line| &line.tokens).any(|token| matches!(token.value, Value::Time(_)));
    let has_amount_of = |word| narrow().any(|line| line.has(Term::Money(word)) && line.has_price());
    let signs = [
        has_time,
        has_amount_of(AmountLabel::Change),
        has_amount_of(AmountLabel::Cash),
        is_narrow && layout.origin() == TextSource::Ocr,
    ];
    let count = signs.into_iter().filter(|sign| *sign).count()
        + narrow().filter(|line| line.has(Term::Hint(Hint::Till))).count();
    let is_one_page = layout.lines.last().is_some_and(|line| line.page == 0);
    let is_till = is_one_page && count >= if is_narrow { 2 } else { 4 };
    if is_till { Paper::Till } else { Paper::Page }
}

pub fn choices(survey: &Survey<'_>, total: Option<&Total>) -> Vec<Choice<Nature>> {
    let mut choices = vec![(Nature::Cost, cost(survey, total))];
    choices.extend(credit(survey, total).map(|features| (Nature::Credit, features)));
    choices.extend(not_a_bill(survey).map(|features| (Nature::NotABill, features)));
    choices.into_iter().map(|(value, features)| Choice { value, area: None, features }).collect()
}

fn has(survey: &Survey<'_>, reference: NumberLabel) -> bool {
    survey.layout.count(Term::Reference(reference)) > 0
}

/// Of the most prominent heading with one of these titles, or 0.
fn prominence(survey: &Survey<'_>, titles: &[Title]) -> f32 {
    survey.headings.iter().find(|it| titles.contains(&it.title)).map_or(0.0, |it| it.prominence)
}

fn cost(survey: &Survey<'_>, total: Option<&Total>) -> Features {
    let mut features = Features::new();
    let title = survey.headings.iter().find(|it| it.is_of_bill()).map_or(0.0, |it| it.prominence);
    let is_numbered = has(survey, NumberLabel::Invoice) || has(survey, NumberLabel::Receipt);
    features.favour("titled", title > 0.0);
    features.favour("title_stands_alone", title >= STANDING_ALONE - 0.2);
    features.favour("numbered", is_numbered);
    features.favour("paid", is_paid(survey.layout));
    features.favour("charges_tax", charges_tax(survey.layout));
    let is_due = total.is_some_and(|total| total.figure.caption == Caption::Due);
    features.favour("asks_for_payment", is_due || survey.layout.count(Term::Date(Dated::Due)) > 0);
    features.favour("has_total", total.is_some_and(|total| total.figure.claims_total()));
    features.favour("adds_tax", total.is_some_and(Total::adds_tax));
    features.favour("has_a_number", !survey.numbers.is_empty());
    features.favour("from_till", survey.paper == Paper::Till);
    features.favour("photographed", survey.sums.is_ocr);
    features
}

/// `None` where nothing at all suggests a credit.
fn credit(survey: &Survey<'_>, total: Option<&Total>) -> Option<Features> {
    let (layout, figures) = (survey.layout, survey.sums.figures);
    // Whatever makes it a bill speaks for a credit as it does for a cost.
    let mut features = cost(survey, total);
    let blank = features.values.len();
    let title = prominence(survey, &[Title::CreditNote, Title::Refund]);
    let rival = prominence(survey, &[Title::Invoice, Title::Receipt]);
    features.favour("credit_title", title > 0.0);
    features.favour("credit_title_stands_alone", title >= STANDING_ALONE - 0.2);
    // A credit note is often printed on an invoice's form, with both titles.
    features.favour("credit_title_leads", title > 0.0 && title + 0.1 >= rival);
    features.favour("correction", prominence(survey, &[Title::Correction]) > 0.0);
    features
        .favour("credit_number", survey.numbers.iter().any(|it| it.of == NumberLabel::CreditNote));
    if let Some(total) = total {
        let seen = || total.sightings.iter().map(|index| &figures[*index]);
        let charges = || seen().filter(|it| !it.is_payment() && it.caption != Caption::Due);
        let is_refund = |it: &Figure| layout.lines[it.line].has(Term::Hint(Hint::Refund));
        let is_part = |it: &&Figure| it.is_tax() || it.caption == Caption::Subtotal;
        let is_negative = total.is_negative();
        features.favour("minus", is_negative);
        features.favour("minus_in_text", is_negative && !survey.sums.is_ocr);
        let is_always = charges().count() > 1 && charges().all(|it| it.is_negative);
        features.favour("minus_throughout", is_always);
        let mut parts = figures.iter().filter(is_part);
        features.favour("minus_on_parts", is_negative && parts.any(|it| it.is_negative));
        features.favour("refunded", seen().any(is_refund));
    }
    let has_signs = features.values.len() > blank;
    features.oppose("credit", has_signs);
    features.oppose("self_billed", is_self_billed(layout));
    has_signs.then_some(features)
}

/// German has one word for such an invoice and for a credit note.
pub fn is_self_billed(layout: &Layout) -> bool {
    let says_so = |line: &Line| {
        line.has(Term::Hint(Hint::SelfBilling)) || line.text.contains(SELF_BILLING_CODE)
    };
    layout.lines.iter().any(says_so)
}

fn not_a_bill(survey: &Survey<'_>) -> Option<Features> {
    let heading = survey.headings.iter().find(|heading| !heading.is_of_bill())?;
    let bill = survey.headings.iter().find(|heading| heading.is_of_bill());
    let lead = heading.prominence - bill.map_or(0.0, |bill| bill.prominence);
    let mut features = Features::new();
    features.oppose("other", true);
    features.favour("other_title_stands_alone", heading.prominence >= STANDING_ALONE);
    features.favour("other_title_is_large", heading.prominence >= STANDING_ALONE + 0.2);
    features.favour("other_title_leads", lead >= 0.0);
    features.favour("other_title_leads_far", lead >= 0.7);
    let is_unopposed =
        bill.is_none() && !has(survey, NumberLabel::Invoice) && !has(survey, NumberLabel::Receipt);
    features.favour(
        "other_title_is_unopposed",
        is_unopposed && heading.prominence >= STANDING_ALONE - 0.2,
    );
    features.favour("only_other_title", bill.is_none());
    let quotes_bills =
        matches!(heading.title, Title::Statement | Title::Reminder | Title::Proforma);
    features.favour("quotes_invoices", quotes_bills && has(survey, NumberLabel::Invoice));
    let is_statement = heading.title == Title::Statement;
    features.oppose("statement_with_tax", is_statement && charges_tax(survey.layout));
    features.oppose("other_but_paid", !is_statement && is_paid(survey.layout));
    Some(features)
}

/// What the document is if it is no bill, with its article: "a quote".
pub fn other_description(survey: &Survey<'_>) -> &'static str {
    let named = survey.headings.iter().find_map(|heading| other_name(heading.title));
    named.unwrap_or("something else")
}

pub fn says_credit(survey: &Survey<'_>) -> bool {
    prominence(survey, &[Title::CreditNote, Title::Refund]) > 0.0
}

/// A reminder or a quote can look like a bill in all but its title. Many bills are called statements.
pub fn is_titled_otherwise(survey: &Survey<'_>) -> bool {
    let mut titles = survey.headings.iter().filter(|it| it.prominence >= STANDING_ALONE);
    let is_other =
        |it: &Heading| matches!(it.title, Title::Reminder | Title::Quote | Title::Proforma);
    survey.paper == Paper::Page && titles.next().is_some_and(is_other)
}

pub fn kind(survey: &Survey<'_>, is_credit: bool, total: Option<&Total>) -> Kind {
    let layout = survey.layout;
    let title =
        survey.headings.iter().find(|it| matches!(it.title, Title::Invoice | Title::Receipt));
    let says_credit = says_credit(survey)
        || prominence(survey, &[Title::Correction]) > 0.0
        || (title.is_none() && has(survey, NumberLabel::CreditNote));
    match title.map(|heading| heading.title) {
        // An invoice that prints a negative total stays an invoice.
        _ if is_credit && (says_credit || !total.is_some_and(Total::is_negative)) => {
            Kind::CreditNote
        }
        Some(Title::Receipt) => Kind::Receipt,
        _ if survey.paper == Paper::Till => Kind::Receipt,
        Some(_) => Kind::Invoice,
        None if has(survey, NumberLabel::Invoice) || layout.count(Term::Date(Dated::Due)) > 0 => {
            Kind::Invoice
        }
        None if is_paid(layout) || layout.origin() == TextSource::Ocr => Kind::Receipt,
        None => Kind::Invoice,
    }
}

/// Text in a known language with nothing priced in it, such as a letter or an article.
pub fn is_prose(survey: &Survey<'_>) -> bool {
    let (layout, figures) = (survey.layout, survey.sums.figures);
    let tokens = layout.lines.iter().flat_map(|line| &line.tokens);
    let words = tokens.filter(|token| token.word().is_some() && token.confidence > 0.8).count();
    let is_legible = layout.origin() == TextSource::Text || words >= ARTICLE_WORDS_MIN;
    // Another script's syllables can fold to a common word.
    let common = layout.lines.iter().flat_map(|line| {
        let labels = line.labels.iter().filter(|it| it.term == Term::Hint(Hint::CommonWord));
        labels.filter(|label| line.quote(label.tokens.clone()).is_ascii())
    });
    let common = common.count();
    let is_money = |figure: &Figure| {
        let stands_apart = layout.lines[figure.line].cell_of(figure.token).tokens.len() <= 4;
        figure.claims_total()
            || (figure.currency.is_some() && (stands_apart || words <= LETTER_WORDS_MAX))
    };
    let priced =
        layout.lines.iter().filter(|line| line.tokens.last().is_some_and(|token| token.is_price()));
    let asks_to_pay = layout.lines.iter().any(|line| {
        line.tokens.iter().any(|it| matches!(it.value, Value::Number(_)))
            && Wording::of(&line.text).says("asks to pay")
    });
    is_legible
        && !asks_to_pay
        && !announces_a_bill(layout)
        && common * 12 >= words.max(24)
        && survey.paper == Paper::Page
        && survey.numbers.is_empty()
        && !survey.headings.iter().any(Heading::is_of_bill)
        && !figures.iter().any(is_money)
        && priced.count() * 8 <= layout.lines.len()
}

pub fn announces_a_bill(layout: &Layout) -> bool {
    layout.lines.iter().any(|line| Wording::of(&line.text).says("bill elsewhere"))
}

/// Phone and power companies call their bills statements. A true one has no tax and no subtotal.
fn charges_tax(layout: &Layout) -> bool {
    let has_subtotal = layout.count(Term::Money(AmountLabel::Subtotal)) > 0;
    layout.lines.iter().filter(|line| line.has(Term::Money(AmountLabel::Tax))).any(|line| {
        let has_rate = line.tokens.iter().any(|token| matches!(token.value, Value::Percent(_)));
        line.has_price() || (has_subtotal && has_rate)
    })
}

pub fn is_paid(layout: &Layout) -> bool {
    layout.lines.iter().any(|line| {
        line.has_price()
            && (line.has(Term::Money(AmountLabel::Paid))
                || line.has(Term::Money(AmountLabel::Cash)))
    })
}
