//! Finds who issued the bill, and tells them apart from who it is addressed to.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::text::one_line;

use super::Finding;
use crate::names;
use crate::page::Origin;
use crate::preferences::OwnNames;
use crate::sheet::lexicon::{self, Clue, Party, Term, fold};
use crate::sheet::{Cell, Label, Line, Sheet};

/// A name and an address.
const BLOCK_LINES_MAX: usize = 6;
/// A block of "Name: ..., Address: ..." rows.
const FORM_LINES_MAX: usize = 12;
/// Less than this is a guess.
const SCORE_MIN: f32 = 3.0;

/// The cells that describe the customer, by line and offset.
pub struct BuyerBlock(BTreeSet<(usize, usize)>);

impl BuyerBlock {
    pub fn find(sheet: &Sheet) -> Self {
        let mut cells = BTreeSet::new();
        for (index, label) in headings(sheet, Party::Buyer) {
            cells.extend(
                block(sheet, index, label)
                    .into_iter()
                    .map(|(line, cell, _)| (line, cell.span.start)),
            );
        }
        Self(cells)
    }

    pub fn holds(&self, line: usize, cell: &Cell) -> bool {
        self.0.contains(&(line, cell.span.start))
    }
}

/// Labels such as "Bill to" that head a party's details.
fn headings(sheet: &Sheet, party: Party) -> impl Iterator<Item = (usize, &Label)> {
    let labels = sheet
        .lines
        .iter()
        .enumerate()
        .flat_map(|(index, line)| line.labels.iter().map(move |label| (index, label)));
    labels.filter(move |(index, label)| {
        label.term == Term::Party(party) && is_heading(&sheet.lines[*index], label)
    })
}

fn is_heading(line: &Line, label: &Label) -> bool {
    let cell = line.cell_of(label.tokens.start);
    let is_phrase = label.tokens.len() > 1 && line.quote(label.tokens.clone()).len() > 6;
    let has_value = line
        .tokens
        .get(label.tokens.end)
        .is_some_and(|next| next.word().is_none() && line.after(label).starts_with(':'));
    label.tokens.start == cell.tokens.start
        && !has_value
        && (label.tokens.end == cell.tokens.end
            || line.after(label).trim_start().starts_with(':')
            || is_phrase)
}

/// The cells that a heading introduces, each with the token where its own words begin.
fn block<'a>(sheet: &'a Sheet, index: usize, label: &Label) -> Vec<(usize, &'a Cell, usize)> {
    let line = &sheet.lines[index];
    let heading = line.cell_of(label.tokens.start);
    let is_party = |line: &Line, cell: &Cell| {
        line.labels_in(cell.tokens.clone()).any(|label| {
            matches!(label.term, Term::Party(Party::Buyer | Party::Seller))
                && is_heading(line, label)
        })
    };
    let value_of = |index: usize, cell: &Cell| {
        let line = &sheet.lines[index];
        let next = line.cells.iter().find(|next| next.span.start > cell.span.start)?;
        (line.text[cell.span.clone()].ends_with(':') && !is_party(line, next)).then_some((
            index,
            next,
            next.tokens.start,
        ))
    };
    if label.tokens.end < heading.tokens.end {
        return vec![(index, heading, label.tokens.end)];
    }
    let below: Vec<_> = sheet
        .below(index, heading)
        .take_while(|(below, cell)| {
            !is_party(&sheet.lines[*below], cell) && !sheet.lines[*below].has_price()
        })
        .take(FORM_LINES_MAX)
        .collect();
    let is_field =
        |(below, cell): &(usize, &Cell)| sheet.lines[*below].text[cell.span.clone()].ends_with(':');
    if below.first().is_some_and(is_field) && line.cells.len() == 1 {
        let is_name = |(below, cell): &(usize, &Cell)| {
            sheet.lines[*below]
                .labels_in(cell.tokens.clone())
                .any(|label| label.term == Term::Party(Party::Name))
        };
        let (names, rest): (Vec<_>, Vec<_>) =
            below.into_iter().take_while(is_field).partition(is_name);
        let fields = names.into_iter().chain(rest);
        return fields
            .flat_map(|(below, cell)| {
                value_of(below, cell).into_iter().chain([(below, cell, cell.tokens.end)])
            })
            .collect();
    }
    let beside = value_of(index, heading).filter(|(_, next, _)| {
        below.first().is_none_or(is_field) || next.left - heading.right < 6.0 * heading.height
    });
    match beside {
        Some(value) => vec![value],
        None => below
            .into_iter()
            .take(BLOCK_LINES_MAX + 1)
            .map(|(below, cell)| (below, cell, cell.tokens.start))
            .collect(),
    }
}

struct Candidate {
    name: String,
    score: f32,
    has_legal_form: bool,
}

pub fn find(
    sheet: &Sheet,
    buyer: &BuyerBlock,
    own_names: &OwnNames,
    is_from_till: bool,
) -> Finding<String> {
    let mut introduced: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for (index, label) in headings(sheet, Party::Seller) {
        introduced.extend(
            block(sheet, index, label)
                .first()
                .map(|(line, cell, from)| ((*line, cell.span.start), *from)),
        );
    }
    let mut buyers = BTreeSet::new();
    for (index, label) in headings(sheet, Party::Buyer).filter(|_| !is_from_till) {
        let names = block(sheet, index, label)
            .into_iter()
            .take(2)
            .filter_map(|(line, cell, from)| name_in(&sheet.lines[line], cell, from));
        buyers.extend(names.map(|name| names::key(&name.text)));
    }
    let domains = domains(sheet, buyer);
    let top = sheet
        .lines
        .iter()
        .position(|line| {
            line.tokens.iter().any(|token| {
                token.confidence > 0.7 && token.word().is_some_and(|word| word.len() > 2)
            })
        })
        .unwrap_or(0);
    let first_address = sheet.lines.iter().position(is_address).unwrap_or(usize::MAX);
    let mut candidates: BTreeMap<String, (Candidate, usize)> = BTreeMap::new();
    for (index, line) in sheet.lines.iter().enumerate().filter(|(_, line)| !line.has_price()) {
        for cell in &line.cells {
            let introduction = introduced.get(&(index, cell.span.start));
            let greeting = line
                .labels_in(cell.tokens.clone())
                .find(|label| label.term == Term::Party(Party::Greeting));
            let from = introduction
                .copied()
                .or(greeting.map(|label| label.tokens.end))
                .unwrap_or(cell.tokens.start);
            let Some(name) = name_in(line, cell, from) else { continue };
            let key = names::key(&name.text);
            let is_buyer = buyers.contains(&key) || (buyer.holds(index, cell) && !is_from_till);
            if key.len() < 2
                || (is_buyer && introduction.is_none())
                || own_names.includes(&name.text)
            {
                continue;
            }
            let is_first_page = line.page == 0;
            let rank = index.saturating_sub(top) as f32;
            let heads_address = sheet
                .below(index, cell)
                .take(2)
                .any(|(below, cell)| is_address_cell(&sheet.lines[below], cell));
            let is_on_the_web = domains.iter().any(|domain| {
                domain.starts_with(&key)
                    || (key.contains(domain.as_str()) && domain.len() > 3)
                    || (key.len() > 4 && domain.contains(&key))
            });
            let has_legal_details = sheet
                .below(index, cell)
                .take(BLOCK_LINES_MAX)
                .any(|(below, cell)| has_contact(&sheet.lines[below], cell));
            let size = (cell.height / sheet.text_height - 1.0).clamp(0.0, 1.0);
            let clues = [
                (introduction.is_some(), 9.0),
                (greeting.is_some(), 3.0),
                (
                    name.has_legal_form,
                    if is_from_till && index > first_address { 1.5 } else { 3.5 },
                ),
                (name.has_trade, 1.5),
                (name.is_followed_by_address, 4.0),
                (heads_address, 2.0),
                (heads_address && has_legal_details, 1.5),
                (is_on_the_web, 3.5),
                (is_first_page, (if is_from_till { 4.0 } else { 2.5 } - 0.5 * rank).max(0.0)),
                (is_first_page && rank < 12.0, 1.5 * size),
                (is_from_till && index > first_address, -2.0),
                (name.text.starts_with(char::is_lowercase), -1.5),
                (key.len() <= 3, -1.5),
                (name.words > 5, -1.5),
                (line.origin == Origin::Ocr, -6.0 * (0.85 - name.confidence).max(0.0)),
            ];
            let score =
                clues.iter().filter(|(applies, _)| *applies).map(|(_, points)| points).sum();
            let candidate =
                Candidate { name: name.text, score, has_legal_form: name.has_legal_form };
            let (best, count) = candidates
                .entry(key)
                .or_insert((Candidate { name: String::new(), score: f32::MIN, ..candidate }, 0));
            *count += 1;
            let fuller = best.has_legal_form && !candidate.has_legal_form && !best.name.is_empty();
            if fuller
                || (candidate.score <= best.score
                    && best.has_legal_form == candidate.has_legal_form)
            {
                best.score = best.score.max(score);
            } else {
                *best = Candidate { score: best.score.max(score), ..candidate };
            }
        }
    }
    let scored = candidates
        .into_values()
        .map(|(best, count)| (best.score + if count > 1 { 1.0 } else { 0.0 }, best.name));
    let Some((score, name)) =
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score > 0.0)
    else {
        return Finding::default();
    };
    let doubt = (score < SCORE_MIN).then(|| {
        Doubt::new(
            DoubtKind::Unconfirmed,
            format!("The vendor may be \"{name}\", but nothing marks it as the issuer."),
        )
    });
    Finding { value: Some(name), doubt }
}

struct Name {
    text: String,
    words: usize,
    confidence: f32,
    has_legal_form: bool,
    has_trade: bool,
    /// As in a letter's one-line return address.
    is_followed_by_address: bool,
}

/// The name that a cell starts with at token `from`, if it can be one.
fn name_in(line: &Line, cell: &Cell, from: usize) -> Option<Name> {
    let is_break = |at: &usize| {
        let gap = &line.text[line.tokens[at - 1].span.end..line.tokens[*at].span.start];
        let is_legal_form = line
            .labels
            .iter()
            .any(|label| label.tokens.start == *at && label.term == Term::Party(Party::LegalForm));
        gap.contains(['•', '·', '|', '●', '▪', '∙', ':', '—'])
            || gap.contains(" - ")
            || gap.contains(" / ")
            || gap.contains(" * ")
            || (gap.contains(',') && !is_legal_form)
            || (gap.contains('(') && line.tokens[*at].word().is_none_or(|word| word == "co"))
            || line.tokens[*at].word() == Some("#")
    };
    let from = if line.tokens.get(from)?.word() == Some("#") { from + 1 } else { from };
    let mut end = (from + 1..cell.tokens.end).find(is_break).unwrap_or(cell.tokens.end);
    let is_form = |label: &&Label| {
        label.term == Term::Party(Party::LegalForm)
            && label.tokens.start > from
            && is_legal_form(line, label)
    };
    let mut forms = line.labels_in(from..end).filter(is_form).peekable();
    let has_legal_form = forms.peek().is_some();
    // "Acme GmbH & Co. KG" runs to its last form; what follows that is no longer the name.
    if let Some(last) = forms
        .reduce(|last, next| if next.tokens.start <= last.tokens.end + 1 { next } else { last })
    {
        end = last.tokens.end;
    }
    let tokens = line.tokens.get(from..end).filter(|tokens| !tokens.is_empty())?;
    let labels = || line.labels_in(from..end);
    let words = tokens.iter().filter(|token| token.word().is_some()).count();
    let has_trade = labels().any(|label| label.term == Term::Party(Party::Trade));
    let starts_badly = line.labels.iter().filter(|label| label.tokens.start == from).any(|label| {
        match label.term {
            Term::Party(Party::Bystander | Party::Greeting) => true,
            Term::Party(Party::Noise | Party::Buyer | Party::Seller | Party::Name)
            | Term::Title(_)
            | Term::Reference(_)
            | Term::Date(_)
            | Term::Money(_)
            | Term::Currency(_) => {
                !(has_legal_form || has_trade) || label.tokens.len() > 1 || label.tokens.end == end
            }
            Term::Place(_, Clue::Name | Clue::City)
            | Term::Party(Party::LegalForm | Party::Trade) => label.tokens.end == end,
            _ => false,
        }
    });
    let text = line.quote(from..end);
    let after = &line.text[tokens[tokens.len() - 1].span.end..];
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_field = after.trim_start().starts_with(':');
    let is_contact = text.contains(".com") && text.starts_with(char::is_lowercase)
        || after.starts_with('@')
        || (text.contains('@') && text.contains('.'));
    let is_plain = !has_legal_form
        && (labels().any(|label| matches!(label.term, Term::Title(_)))
            || (is_street(line, from..end) && !has_trade));
    if starts_badly
        || is_field
        || is_contact
        || is_plain
        || words == 0
        || words > 9
        || digits > 4
        || digits * 2 > text.len()
    {
        return None;
    }
    let closing = after
        .chars()
        .next()
        .filter(|c| (*c == '.' && has_legal_form) || (*c == ')' && text.contains('(')));
    let rest = end..line.tokens.len().min(end + 14);
    let is_inline = end < cell.tokens.end || after.trim_start().starts_with(['•', '●', '·', '|']);
    Some(Name {
        text: one_line(
            &format!("{text}{}", closing.map(String::from).unwrap_or_default()),
            FIELD_CHARS_MAX,
        ),
        words,
        confidence: tokens.iter().map(|token| token.confidence).sum::<f32>() / tokens.len() as f32,
        has_legal_form,
        has_trade,
        is_followed_by_address: is_inline
            && has_postcode(line, rest.clone())
            && line.tokens[rest].iter().filter(|token| token.word().is_some()).count() >= 2,
    })
}

/// "AS" and "Spa" end company names; "as" in a sentence does not.
fn is_legal_form(line: &Line, label: &Label) -> bool {
    let printed = line.quote(label.tokens.clone());
    printed.chars().any(char::is_uppercase) || printed.contains('.')
}

fn is_street(line: &Line, tokens: std::ops::Range<usize>) -> bool {
    let has_number = line.tokens[tokens.clone()].iter().any(|token| token.word().is_none());
    // German, Dutch and Swedish run the street's name into the word for it.
    let is_compound = |word: &str| {
        (3..=7).any(|length| {
            word.len() > length + 2
                && word.is_ascii()
                && lexicon::means(&word[word.len() - length..], Term::Party(Party::Street))
        })
    };
    has_number
        && (line.labels_in(tokens.clone()).any(|label| label.term == Term::Party(Party::Street))
            || line.tokens[tokens].iter().filter_map(|token| token.word()).any(is_compound))
}

fn has_postcode(line: &Line, tokens: std::ops::Range<usize>) -> bool {
    line.tokens[tokens].iter().any(|token| {
        let printed = &line.text[token.span.clone()];
        (4..=6).contains(&printed.len())
            && printed.bytes().all(|byte| byte.is_ascii_digit())
            && !(printed.len() == 4 && printed.starts_with("20") && printed != "2000")
    })
}

fn is_address_cell(line: &Line, cell: &Cell) -> bool {
    let words = line.tokens[cell.tokens.clone()]
        .iter()
        .filter(|token| token.word().is_some_and(|word| word.len() > 2))
        .count();
    let is_field = line.text[cell.span.clone()].contains([':', '#'])
        || line.labels.iter().any(|label| {
            label.tokens.start == cell.tokens.start
                && matches!(
                    label.term,
                    Term::Party(Party::Noise) | Term::Reference(_) | Term::Title(_)
                )
        });
    is_street(line, cell.tokens.clone())
        || (words > 0 && !is_field && has_postcode(line, cell.tokens.clone()))
}

fn is_address(line: &Line) -> bool {
    line.cells.iter().any(|cell| is_street(line, cell.tokens.clone()))
        && !line.has(Term::Party(Party::Trade))
}

/// A phone number, a web address or a tax id: the issuer prints its own, and rarely the customer's.
fn has_contact(line: &Line, cell: &Cell) -> bool {
    let text = &line.text[cell.span.clone()];
    text.contains('@')
        || text.contains("www.")
        || text.starts_with('+')
        || fold(text).starts_with("tel")
        || fold(text).starts_with("phone")
        || line
            .labels_in(cell.tokens.clone())
            .any(|label| label.term == Term::Reference(lexicon::Reference::TaxId))
}

/// The names in web and email addresses, apart from the customer's.
fn domains(sheet: &Sheet, buyer: &BuyerBlock) -> BTreeSet<String> {
    const DOMAINS_MAX: usize = 32;
    const MAIL_HOSTS: [&str; 7] =
        ["gmail", "hotmail", "yahoo", "outlook", "example", "facebook", "instagram"];
    let mut found = BTreeSet::new();
    for (index, line) in sheet.lines.iter().enumerate() {
        let cells = line.cells.iter().filter(|cell| !buyer.holds(index, cell));
        for word in cells
            .flat_map(|cell| line.text[cell.span.clone()].split(' '))
            .filter(|word| word.contains('.'))
        {
            let word = word.to_lowercase();
            if !(word.contains('@')
                || word.contains("www.")
                || word.contains("://")
                || word.contains(".com"))
            {
                continue;
            }
            let host = word
                .rsplit(['@'])
                .next()
                .and_then(|rest| rest.rsplit("://").next())
                .and_then(|rest| rest.split('/').next())
                .unwrap_or_default();
            let name = host
                .trim_end_matches('.')
                .rsplit('.')
                .skip(1)
                .find(|part| !matches!(*part, "co" | "com"));
            found.extend(name.map(fold).filter(|name| {
                name.len() > 2 && !MAIL_HOSTS.contains(&name.as_str()) && found.len() < DOMAINS_MAX
            }));
        }
    }
    found
}
