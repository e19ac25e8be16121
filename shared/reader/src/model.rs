//! Checks a model's answer against the page and against the rule-based reading.
//!
//! A model is trusted to find a field, never to vouch for it. Its word cannot settle what the
//! page leaves open, such as the order of day and month.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, Field, Kind};
use docket_core::money::AMOUNT_MAX;
use docket_core::reading::{Doubt, DoubtKind, LINE_ITEMS_MAX, LineItem, Reading, Verdict};
use docket_core::text::{comparable_words, one_line};
use iban::{Iban, IbanLike};
use jiff::civil::Date;
use rust_decimal::{Decimal, dec};

use crate::rules::{self, Draft};
use crate::sheet::amount::Shape;
use crate::sheet::lexicon::fold;
use crate::sheet::{Line, Sheet, Value};
use crate::validate::{self, spell};
use crate::{Context, Text, names};

/// Covers tax rounded item by item, and cash rounded to five cents.
const ROUNDING_MAX: Decimal = dec!(0.04);
const TAX_RATES_MAX: usize = 16;
/// A shorter name is found inside other names by chance.
const NAME_CHARS_MIN: usize = 4;

/// What a model said about a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// Recorded as the source of its fields.
    pub model: String,
    /// A credit note's amounts may have either sign. `Kind::Other` means "not a bill".
    pub bill: Bill,
    pub line_items: Vec<LineItem>,
    pub several_bills: bool,
    /// Pages that the model was not shown.
    pub pages_unseen: usize,
}

/// Whether a second, differently prompted answer could change what becomes of this one.
pub fn needs_second_answer(answer: &Answer, text: &Text) -> bool {
    !text.has_words() && (answer.bill.kind == Kind::Other || adds_up(&tidy(answer)) == Some(true))
}

/// The final reading, but for its `model_calls`. `text` is empty for a photo without OCR.
pub fn check(
    answer: &Answer,
    second: Option<&Answer>,
    text: &Text,
    context: Context<'_>,
) -> Reading {
    if answer.bill.kind == Kind::Other {
        return check_dismissal(second, text, context);
    }
    let mut reading = tidy(answer);
    reading.bill.category =
        reading.bill.category.and_then(|name| context.preferences.categories.listed(&name));
    if text.has_words() {
        let sheet = Sheet::new(text);
        let draft = rules::draft(&sheet, text.pages_unread, context);
        drop_unsupported(&mut reading.bill, &sheet, &draft, context);
        check_against_page(&mut reading, &sheet, &draft);
        complete(&mut reading, &sheet, draft);
    } else {
        check_against_second(&mut reading, second);
    }
    let several = validate::several_bills();
    if (answer.several_bills || second.is_some_and(|second| second.several_bills))
        && !reading.doubts.contains(&several)
    {
        reading.doubts.push(several);
    }
    validate::finish(&mut reading, &answer.model, answer.pages_unseen, context);
    reading
}

/// Ignoring a real bill loses it, so "not a bill" needs a second opinion too.
fn check_dismissal(second: Option<&Answer>, text: &Text, context: Context<'_>) -> Reading {
    let dismissed =
        || validate::not_a_bill("This is not an invoice, a receipt or a credit note.".to_owned());
    let mut reading = match second {
        _ if text.has_words() => rules::read(text, context),
        Some(second) if second.bill.kind == Kind::Other => return dismissed(),
        _ => Reading::default(),
    };
    if reading.verdict == Verdict::Bill {
        if text.has_words() && reading.bill.total.is_none() && reading.bill.number.is_none() {
            return dismissed();
        }
        let text = "The model took this for something other than a bill, but it may be one.";
        reading.doubts.insert(0, Doubt::new(DoubtKind::Contradicted, text));
    }
    reading
}

/// The answer within bounds, with a credit note's sign applied once.
fn tidy(answer: &Answer) -> Reading {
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
fn adds_up(reading: &Reading) -> Option<bool> {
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

fn failed_sum() -> Doubt {
    Doubt::new(
        DoubtKind::Arithmetic,
        "The subtotal, tax and tip that the model read do not add up to its total.",
    )
}

fn check_against_second(reading: &mut Reading, second: Option<&Answer>) {
    let unconfirmed = |why: &str| {
        Doubt::new(
            DoubtKind::Unconfirmed,
            format!("There is no text to check the model's reading against, and {why}."),
        )
    };
    let second = second.map(|second| tidy(second).bill);
    // No sum bears these out, and a payment may follow them.
    let bill = &mut reading.bill;
    bill.iban.take_if(|iban| second.as_ref().is_none_or(|it| it.iban.as_ref() != Some(iban)));
    bill.due_date.take_if(|due| second.as_ref().is_none_or(|it| it.due_date != Some(*due)));
    let doubt = match (adds_up(reading), second) {
        (Some(false), _) => failed_sum(),
        (None, _) => unconfirmed("no sum that confirms its total"),
        (Some(true), None) => unconfirmed("no second reading"),
        (Some(true), Some(second)) => {
            let first = &reading.bill;
            let is_confirmed = |vendor: &str| {
                second.vendor.as_deref().is_some_and(|other| are_one_vendor(vendor, other))
            };
            let numbers = first.number.as_deref().zip(second.number.as_deref());
            let agreement = [
                ("kind of document", second.kind != Kind::Other),
                ("total", first.total == second.total),
                ("tax", first.tax.unwrap_or_default() == second.tax.unwrap_or_default()),
                ("date", first.date == second.date),
                ("currency", first.currency == second.currency),
                ("number", numbers.is_none_or(|(a, b)| fold(a) == fold(b))),
                ("vendor", first.vendor.as_deref().is_none_or(is_confirmed)),
            ];
            let Some((field, _)) = agreement.iter().find(|(_, agrees)| !agrees) else { return };
            Doubt::new(
                DoubtKind::Contradicted,
                format!("Two readings by the model disagree on the {field}."),
            )
        }
    };
    reading.doubts.push(doubt);
}

/// Clears what the page does not bear out and no person need be asked about. `complete` then
/// takes the rules' value, if there is one.
fn drop_unsupported(bill: &mut Bill, sheet: &Sheet, draft: &Draft, context: Context<'_>) {
    let found = &draft.reading.bill;
    bill.iban.take_if(|iban| !is_within_a_line(iban, sheet));
    bill.vendor_tax_id.take_if(|id| !is_within_a_line(id, sheet));
    bill.quoted_invoice.take_if(|number| !stands_whole(number, sheet));
    bill.due_date.take_if(|due| {
        !is_date_printed(*due, sheet) || found.due_date.is_some_and(|found| found != *due)
    });
    if found.vendor.is_some() {
        bill.vendor.take_if(|vendor| context.preferences.own_names.includes(vendor));
    }
    if let Some(labelled) = found.number.as_deref().filter(|_| draft.is_number_labelled) {
        bill.number
            .take_if(|number| number != labelled && shape_of(labelled).contains(&shape_of(number)));
    }
}

fn check_against_page(reading: &mut Reading, sheet: &Sheet, draft: &Draft) {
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
    if draft.reading.bill.vendor.as_deref().is_some_and(|found| are_one_vendor(vendor, found)) {
        return None;
    }
    let words = sheet.lines.iter().flat_map(|line| comparable_words(&line.text));
    (!is_run_of(&names::key(vendor), words)).then(|| not_on_page("vendor", vendor))
}

fn are_one_vendor(a: &str, b: &str) -> bool {
    let keys = [a, b].map(names::key);
    keys[0] == keys[1]
        || (keys.iter().all(|key| key.len() >= NAME_CHARS_MIN) && names::are_alike(a, b))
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

fn is_amount_printed(amount: Decimal, sheet: &Sheet) -> bool {
    sheet.lines.iter().flat_map(|line| &line.tokens).any(|token| match token.value {
        Value::Number(number) => {
            number.value == amount.abs()
                || (matches!(number.shape, Shape::Unclear(_))
                    && number.value / Decimal::ONE_THOUSAND == amount.abs())
        }
        _ => false,
    })
}

fn is_date_printed(date: Date, sheet: &Sheet) -> bool {
    let mut tokens = sheet.lines.iter().flat_map(|line| &line.tokens);
    tokens.any(|token| matches!(token.value, Value::Date(printed) if printed.may_mean(date)))
}

/// Whether the code is printed, and not merely as a part of a longer code or of a date.
fn stands_whole(code: &str, sheet: &Sheet) -> bool {
    sheet.lines.iter().any(|line| is_run_of(code, whole_words(line)))
}

/// `2026-0042` and `4 March 2026` are one word each. `No.42` and `番号42` are two.
fn whole_words(line: &Line) -> Vec<String> {
    let dates = line.tokens.iter().filter(|token| matches!(token.value, Value::Date(_)));
    let dates: Vec<_> = dates.map(|token| &token.span).collect();
    let (mut words, mut word, mut previous) = (Vec::new(), String::new(), ' ');
    for (at, c) in line.text.char_indices() {
        let continues = match c {
            _ if dates.iter().any(|date| date.start < at && at < date.end) => true,
            '-' | '/' | '_' | '\u{2010}'..='\u{2013}' => true,
            '.' => previous.is_ascii_digit(),
            _ => c.is_alphanumeric() && (previous.is_ascii() || !previous.is_alphabetic()),
        };
        if !continues {
            words.push(std::mem::take(&mut word));
        }
        word.extend(c.is_alphanumeric().then_some(c));
        previous = c;
    }
    words.push(word);
    words
}

/// Whether one word, or several in a row, spell `wanted`.
fn is_run_of(wanted: &str, words: impl IntoIterator<Item = String>) -> bool {
    let wanted = shape_of(wanted);
    let words = words.into_iter().map(|word| shape_of(&word));
    let words: Vec<String> = words.filter(|word| !word.is_empty()).collect();
    (0..words.len()).any(|start| {
        let mut rest = wanted.as_str();
        let mut rests = words[start..].iter().map_while(|word| {
            rest = rest.strip_prefix(word.as_str())?;
            Some(rest)
        });
        rests.any(str::is_empty)
    })
}

/// Enough for a code that is too long to be there by chance.
fn is_within_a_line(code: &str, sheet: &Sheet) -> bool {
    let wanted = shape_of(code);
    sheet.lines.iter().any(|line| shape_of(&line.text).contains(&wanted))
}

/// Without punctuation, and without the differences that OCR cannot see.
fn shape_of(text: &str) -> String {
    fold(text).replace('o', "0").replace(['i', 'l'], "1")
}

fn not_on_page(field: &str, value: impl std::fmt::Display) -> Doubt {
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

/// Drops rates that the page does not bear out, and doubts a tax that then has no support.
fn check_tax(bill: &mut Bill, found: Option<Decimal>, sheet: &Sheet) -> Option<Doubt> {
    let by_rate = || bill.tax_by_rate.iter().map(|row| row.tax);
    let is_sum_of_rates = by_rate().all(|tax| tax.is_zero() || is_amount_printed(tax, sheet))
        && bill.tax.is_none_or(|tax| tax == by_rate().sum());
    if !is_sum_of_rates {
        bill.tax_by_rate.clear();
    }
    let tax = bill.tax.filter(|tax| Some(*tax) != found && !is_amount_printed(*tax, sheet))?;
    if tax.is_zero() {
        // Models write 0 for a page that names no tax.
        bill.tax = None;
        return None;
    }
    (!is_sum_of_rates).then(|| not_on_page("tax", tax))
}

/// Takes from the rules what the model left out, or gave with no support on the page.
fn complete(reading: &mut Reading, sheet: &Sheet, draft: Draft) {
    let is_consistent = adds_up(reading) != Some(false);
    let bill = &mut reading.bill;
    let found = draft.reading.bill;
    let is_same_total = bill.total.is_none() || bill.total == found.total;
    if is_same_total && !is_consistent {
        (bill.subtotal, bill.tax, bill.tip) = (None, None, None);
        bill.tax_by_rate.clear();
    }
    if is_same_total && found.tax.is_some() && bill.tax != found.tax {
        (bill.subtotal, bill.tax) = (None, None);
        bill.tax_by_rate.clear();
    }
    reading.doubts.extend(check_tax(bill, found.tax, sheet));
    let mut taken = Vec::new();
    macro_rules! take_missing {
        ($($name:ident: $field:ident),*) => {$(
            if bill.$name.is_none() && found.$name.is_some() {
                bill.$name = found.$name;
                taken.push(Field::$field);
            }
        )*};
    }
    take_missing!(vendor: Vendor, vendor_tax_id: VendorTaxId, iban: Iban);
    take_missing!(number: Number, quoted_invoice: QuotedInvoice);
    take_missing!(date: Date, time: Time, due_date: DueDate);
    take_missing!(currency: Currency, category: Category);
    if is_same_total {
        take_missing!(total: Total, subtotal: Subtotal, tax: Tax);
        take_missing!(tip: Tip, balance_due: BalanceDue);
        if bill.tax_by_rate.is_empty() && bill.tax == found.tax && !found.tax_by_rate.is_empty() {
            bill.tax_by_rate = found.tax_by_rate;
            taken.push(Field::TaxByRate);
        }
    }
    let inherited = draft.field_doubts.into_iter().filter(|(field, _)| taken.contains(field));
    reading.doubts.extend(inherited.map(|(_, doubt)| doubt));
    reading
        .sources
        .extend(taken.into_iter().map(|field| (field, sheet.origin().as_str().to_owned())));
}
