//! The bill's number, the invoice that it quotes, and the vendor's tax id.

use docket_core::bill::Kind;

use super::vendor::BuyerBlock;
use crate::countries;
use crate::layout::lexicon::{AmountLabel, Dated, Hint, NumberLabel, Party, Term, Title};
use crate::layout::{Label, Layout, Line, Value};

const NUMBER_CHARS_MAX: usize = 40;

pub struct DocumentNumber {
    pub text: String,
    pub of: NumberLabel,
    pub page: usize,
    /// It follows "Invoice number", and not just "Invoice".
    pub is_explicit: bool,
}

/// Every labelled document number, in reading order.
pub fn numbers(layout: &Layout) -> Vec<DocumentNumber> {
    let mut found = Vec::new();
    for (index, line) in layout.lines.iter().enumerate() {
        for label in &line.labels {
            let starts_cell = line.cell_of(label.tokens.start).tokens.start == label.tokens.start;
            let is_quoted = line.labels.iter().any(|other| {
                matches!(other.term, Term::Reference(NumberLabel::Quoted | NumberLabel::Replaced))
                    && other.tokens.contains(&label.tokens.start)
            });
            let (of, is_explicit) = match label.term {
                Term::Reference(
                    of @ (NumberLabel::Quoted | NumberLabel::Replaced | NumberLabel::Payment),
                ) => (of, true),
                _ if is_quoted => continue,
                Term::Reference(
                    of @ (NumberLabel::Invoice
                    | NumberLabel::Receipt
                    | NumberLabel::CreditNote
                    | NumberLabel::Document),
                ) => (of, true),
                Term::Reference(NumberLabel::Number)
                    if starts_cell
                        && (follows_title(layout, index, label) || heads_details(line, label)) =>
                {
                    (NumberLabel::Document, false)
                }
                // "Less deposit (invoice 730)"
                Term::Title(Title::Invoice) if line.has(Term::Money(AmountLabel::Prepaid)) => {
                    (NumberLabel::Replaced, false)
                }
                Term::Title(Title::Invoice) if starts_cell => (NumberLabel::Invoice, false),
                Term::Title(Title::Receipt) if starts_cell => (NumberLabel::Receipt, false),
                Term::Title(Title::CreditNote | Title::Correction) if starts_cell => {
                    (NumberLabel::CreditNote, false)
                }
                _ => continue,
            };
            let under =
                under(layout, index, label).filter(|_| is_explicit || heads_details(line, label));
            let beside = beside(line, label, is_explicit);
            // Beside a heading is the next column, which may hold an address.
            let is_other_column = |text: &String| {
                let next =
                    line.after(label).strip_prefix('\t').and_then(|it| it.split('\t').next());
                under.is_some() && next.is_some_and(|cell| !cell.ends_with(text))
            };
            let text = beside.filter(|text| !is_other_column(text)).or(under);
            found.extend(text.map(|text| DocumentNumber {
                text,
                of,
                page: line.page,
                is_explicit,
            }));
        }
    }
    found
}

/// "Number" and "Date" side by side, with no amounts to make it a table of items.
fn heads_details(line: &Line, label: &Label) -> bool {
    let fills_cell = |it: &Label| it.tokens == line.cell_of(it.tokens.start).tokens;
    let is_date = |it: &Label| matches!(it.term, Term::Date(Dated::Issued | Dated::Plain));
    label.term == Term::Reference(NumberLabel::Number)
        && line.quote(label.tokens.clone()).len() > "no.".len()
        && fills_cell(label)
        && line.labels.iter().any(|it| is_date(it) && fills_cell(it))
        && !line.labels.iter().any(|it| matches!(it.term, Term::Money(_)))
}

fn follows_title(layout: &Layout, index: usize, label: &Label) -> bool {
    let line = &layout.lines[index];
    // "No. 4 Av. Foch" is an address, but "No. AV-4" is not.
    let is_street =
        |it: &Label| it.term == Term::Party(Party::Street) && !line.after(it).starts_with('-');
    layout.above(index, line.cell_of(label.tokens.start)).take(2).any(|(above, cell)| {
        layout.lines[above]
            .labels_in(cell.tokens.clone())
            .any(|label| matches!(label.term, Term::Title(_)) && label.tokens == cell.tokens)
    }) && !line.labels.iter().any(is_street)
}

/// The bill's own number, and that of the invoice which a receipt or credit note refers to.
pub fn choose(numbers: &[DocumentNumber], kind: Kind) -> (Option<String>, Option<String>) {
    let first = |of: NumberLabel| {
        let mut matching = numbers.iter().filter(move |number| number.of == of);
        let explicit = matching.clone().find(|number| number.is_explicit && number.page == 0);
        explicit.or_else(|| matching.next()).map(|number| number.text.clone())
    };
    let invoice = first(NumberLabel::Invoice);
    let own = match kind {
        Kind::Receipt => first(NumberLabel::Receipt),
        Kind::CreditNote => first(NumberLabel::CreditNote).or_else(|| first(NumberLabel::Receipt)),
        Kind::Invoice | Kind::Other => invoice.clone().or_else(|| first(NumberLabel::CreditNote)),
    };
    let number = own
        .or_else(|| invoice.clone())
        .or_else(|| first(NumberLabel::Document))
        .or_else(|| first(NumberLabel::Receipt));
    let quoted = first(NumberLabel::Quoted)
        .or(invoice)
        .filter(|quoted| kind != Kind::Invoice && Some(quoted) != number.as_ref());
    (number, quoted)
}

/// The invoice that this one replaces, follows or credits.
pub fn preceding(numbers: &[DocumentNumber], kind: Kind, own: Option<&str>) -> Option<String> {
    let is_earlier = |number: &&DocumentNumber| match number.of {
        NumberLabel::Replaced => true,
        NumberLabel::Quoted => kind == Kind::CreditNote,
        _ => false,
    };
    let mut earlier = numbers.iter().filter(is_earlier).map(|number| &number.text);
    earlier.find(|text| Some(text.as_str()) != own).cloned()
}

pub fn payment_reference(numbers: &[DocumentNumber]) -> Option<String> {
    numbers.iter().find(|it| it.of == NumberLabel::Payment).map(|number| number.text.clone())
}

fn beside(line: &Line, label: &Label, is_explicit: bool) -> Option<String> {
    // "Invoice (380) no. 42": step over a type code and the word for "number".
    let sign = line.labels.iter().find(|other| {
        other.term == Term::Reference(NumberLabel::Number)
            && (label.tokens.end..label.tokens.end + 4).contains(&other.tokens.start)
            && line.tokens[other.tokens.start].cell == line.tokens[label.tokens.start].cell
            && !is_explicit
            && line.after(other).starts_with(|c: char| {
                !c.is_ascii_digit() || line.quote(other.tokens.clone()) == "#"
            })
    });
    let last = sign.unwrap_or(label);
    let next = line.tokens.get(last.tokens.end)?;
    let is_far = next.cell != line.tokens[last.tokens.start].cell
        && !line.after(last).trim_start().starts_with(':');
    if matches!(next.value, Value::Time(_))
        || next.is_price()
        || (!is_explicit && sign.is_none() && (is_far || matches!(next.value, Value::Date(_))))
    {
        return None;
    }
    // "replaces invoice no. 42"
    let is_sign = |it: &&Label| {
        it.tokens.start == last.tokens.end
            && it.term == Term::Reference(NumberLabel::Number)
            && line.after(it).starts_with([' ', '.', ':', '\t'])
    };
    identifier(line.after(line.labels.iter().find(is_sign).unwrap_or(last)))
}

fn under(layout: &Layout, index: usize, label: &Label) -> Option<String> {
    let (below, cell) =
        layout.below(index, layout.lines[index].cell_of(label.tokens.start)).next()?;
    let line = &layout.lines[below];
    let is_other = line.tokens[cell.tokens.clone()]
        .iter()
        .any(|token| token.is_price() || matches!(token.value, Value::Date(_)));
    identifier(&line.text[cell.span.clone()]).filter(|_| !is_other)
}

/// The code that `text` starts with, which may have a short prefix or be in groups: "CS 678", "12 3456".
pub fn identifier(text: &str) -> Option<String> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() || "º°".contains(c));
    let cell = text.split('\t').next()?;
    let mut words = cell.split(' ');
    let first = words.next()?;
    let is_prefix = first.len() <= 3 && first.chars().all(|c| c.is_ascii_uppercase());
    let is_prefix_or_creditor = is_prefix || (first.len() == 4 && first.starts_with("RF"));
    let unchecked = cell.rsplit_once('-').filter(|(_, check_digit)| check_digit.len() == 1);
    let digits = unchecked.map_or(cell, |(digits, _)| digits);
    let mut groups = digits.split(' ').skip(usize::from(is_prefix_or_creditor));
    let is_grouped = groups.all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    let code = match (is_prefix, is_grouped) {
        (_, true) => cell.to_owned(),
        (true, _) => format!("{first} {}", words.next()?),
        _ => first.to_owned(),
    };
    let code = code.trim_end_matches(|c: char| !c.is_alphanumeric());
    (code.contains(|c: char| c.is_ascii_digit()) && code.len() <= NUMBER_CHARS_MAX)
        .then(|| code.to_owned())
}

pub fn tax_id(layout: &Layout, buyer: &BuyerBlock) -> Option<String> {
    let mut found: Vec<(bool, bool, String)> = Vec::new();
    for (index, line) in layout.lines.iter().enumerate() {
        for label in line.labels.iter().filter(|label| {
            matches!(label.term, Term::Reference(NumberLabel::TaxId | NumberLabel::LocalTaxId))
        }) {
            let cell = line.cell_of(label.tokens.start);
            let is_buyers = buyer.holds(index, cell)
                || line
                    .labels_in(cell.tokens.clone())
                    .any(|label| label.term == Term::Hint(Hint::Yours));
            let is_local = label.term == Term::Reference(NumberLabel::LocalTaxId);
            found.extend(registration(line, label).map(|id| (is_buyers, is_local, id)));
        }
    }
    let buyers: Vec<&String> =
        found.iter().filter(|(is_buyers, ..)| *is_buyers).map(|(.., id)| id).take(16).collect();
    found
        .iter()
        .filter(|(.., id)| !buyers.contains(&id))
        .min_by_key(|(_, is_local, _)| *is_local)
        .map(|(.., id)| id.clone())
}

fn registration(line: &Line, label: &Label) -> Option<String> {
    let is_amount = line
        .tokens
        .get(label.tokens.end)
        .is_some_and(|next| next.is_price() || matches!(next.value, Value::Percent(_)));
    let text = line
        .after(label)
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .split(['\t', '(', ','])
        .next()?;
    let has_digit = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let is_prefix = |word: &&str| {
        word.len() <= 3 && word.get(..2).is_some_and(|code| countries::find(code).is_some())
    };
    let words =
        text.split(' ').skip_while(|word| word.len() <= 6 && !has_digit(word) && !is_prefix(word));
    let words = words
        .enumerate()
        .take_while(|(index, word)| has_digit(word) || (*index == 0 && is_prefix(word)));
    let id: String = words
        .flat_map(|(_, word)| word.chars())
        .filter(|c| c.is_ascii_alphanumeric() || "/-".contains(*c))
        .collect();
    let digits = id.bytes().filter(u8::is_ascii_digit).count();
    (!is_amount && digits >= 7 && id.len() <= 20).then(|| id.to_ascii_uppercase())
}
