//! The accounts that a bill asks to be paid into.

use std::ops::RangeInclusive;

use docket_core::bill::{Bill, Kind};
use docket_core::reading::Doubt;
use iban::Iban;

use super::Survey;
use super::wording::{Wording, strip};
use crate::layout::Layout;
use crate::layout::lexicon::{Hint, Term};
use crate::{TextSource, accounts};

const IBAN_LENGTHS: RangeInclusive<usize> = 15..=34;
/// A bank's code and the account's number are within so many lines of each other.
const REACH: usize = 3;
const SLIPS_MAX: usize = 2;

pub fn fill(bill: &mut Bill, survey: &Survey<'_>) {
    let ibans = iban_starts(survey).filter_map(|(_, text)| sound_iban(text));
    accounts::set(bill, ibans.collect(), locals(survey.layout));
}

/// OCR misreads a digit far more often than a bill misprints one. So its text is doubted only on
/// an invoice, which will be paid, and only if it read no sound IBAN of which this is a slip.
pub fn doubt(survey: &Survey<'_>, bill: &Bill) -> Option<Doubt> {
    iban_starts(survey).find_map(|(line, text)| {
        let iban = unsound_iban(text)?;
        if survey.layout.lines[line].origin == TextSource::Text {
            return Some(accounts::unsound(&iban));
        }
        let is_slip = bill.accounts().any(|sound| strsim::levenshtein(sound, &iban) <= SLIPS_MAX);
        (bill.kind == Kind::Invoice && !is_slip).then(|| accounts::misread(&iban))
    })
}

/// The account that a debit is taken from is the buyer's.
fn is_debited(layout: &Layout, index: usize) -> bool {
    let near = &layout.lines[index.saturating_sub(2)..=index];
    near.iter().any(|line| line.has(Term::Hint(Hint::DirectDebit)))
}

/// Each line's text from every pair of letters on, with the line's index.
fn iban_starts<'a>(survey: &'a Survey<'_>) -> impl Iterator<Item = (usize, &'a str)> {
    let lines = survey.layout.lines.iter().enumerate();
    lines.filter(|(index, _)| !is_debited(survey.layout, *index)).flat_map(move |(index, line)| {
        let pairs = line.tokens.iter().filter(|it| it.word().is_some_and(|word| word.len() == 2));
        let sellers = pairs.filter(move |it| !survey.buyer.holds(index, &line.cells[it.cell]));
        sellers.map(move |token| (index, &line.text[token.span.start..]))
    })
}

fn sound_iban(text: &str) -> Option<String> {
    let chars = text.chars().filter(|c| *c != ' ').take_while(char::is_ascii_alphanumeric);
    let compact: String = chars.take(*IBAN_LENGTHS.end()).collect();
    if !compact.get(2..4)?.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut starts = IBAN_LENGTHS.filter_map(|length| compact.get(..length));
    starts.find(|start| start.parse::<Iban>().is_ok()).map(str::to_ascii_uppercase)
}

/// Whole words that other check digits would make an IBAN. A masked one is none.
fn unsound_iban(text: &str) -> Option<String> {
    let end = text.find(|c: char| c != ' ' && !c.is_ascii_alphanumeric()).unwrap_or(text.len());
    let runs = text[..end].split(' ').scan(String::new(), |run, word| {
        run.push_str(word);
        Some(run.clone())
    });
    let has_the_form = |run: &String| {
        let with = |check: u8| format!("{}{check:02}{}", &run[..2], &run[4..]);
        run.len() >= *IBAN_LENGTHS.start()
            && run[2..4].bytes().all(|byte| byte.is_ascii_digit())
            && !run.to_ascii_uppercase().contains("XXX")
            && (2..=98).any(|check| with(check).parse::<Iban>().is_ok())
    };
    let mut runs = runs.take_while(|run| run.len() <= *IBAN_LENGTHS.end());
    runs.find(has_the_form).filter(|_| sound_iban(text).is_none())
}

/// Each sort code and routing number, with the account number that is nearest to it.
fn locals(layout: &Layout) -> Vec<String> {
    let mut found = Vec::new();
    for index in (0..layout.lines.len()).filter(|index| !is_debited(layout, *index)) {
        for (heading, digits, lengths) in [("sort code", 6, 7..=8), ("routing number", 9, 4..=17)] {
            for (nth, bank) in
                labelled(layout, index, heading, &(digits..=digits)).iter().enumerate()
            {
                let near = (0..=REACH).flat_map(|step| [index + step, index.wrapping_sub(step)]);
                let number = near.filter(|at| *at < layout.lines.len()).find_map(|at| {
                    let numbers = labelled(layout, at, "account", &lengths);
                    numbers.get(nth).or(numbers.last()).cloned()
                });
                found.extend(number.and_then(|number| accounts::local(bank, &number)));
            }
        }
    }
    found
}

/// The numbers after a line's labels, or else under them.
fn labelled(
    layout: &Layout,
    index: usize,
    heading: &str,
    lengths: &RangeInclusive<usize>,
) -> Vec<String> {
    let line = &layout.lines[index];
    let wording = Wording::of(&line.text);
    let beside: Vec<_> = wording.after(heading).filter_map(|rest| number(rest, lengths)).collect();
    if !beside.is_empty() || !wording.says(heading) {
        return beside;
    }
    let labels =
        line.cells.iter().filter(|it| Wording::of(&line.text[it.span.clone()]).says(heading));
    let under = labels.filter_map(|label| layout.below(index, label).next());
    let under =
        under.map(|(below, cell)| Wording::of(&layout.lines[below].text[cell.span.clone()]));
    under.filter_map(|wording| number(&wording.0, lengths)).collect()
}

/// The longest number of a fitting length that the first groups of digits make.
fn number(mut words: &[String], lengths: &RangeInclusive<usize>) -> Option<String> {
    while let Some(rest) = strip(words, "filler") {
        words = rest;
    }
    let groups = words.iter().take_while(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
    let runs = groups.scan(String::new(), |run, group| {
        run.push_str(group);
        Some(run.clone())
    });
    runs.filter(|run| lengths.contains(&run.len())).last()
}
