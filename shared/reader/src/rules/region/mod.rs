//! Works out which countries a document involves, from its addresses, taxes and language.

mod patterns;

use std::collections::{BTreeMap, BTreeSet};

use super::currency;
use crate::countries::{self, Country};
use crate::sheet::lexicon::{Clue, Term};
use crate::sheet::{Label, Line, Sheet};
pub use patterns::is_us_state;

/// An address, a tax id or a dialling code.
const STRONG: u32 = 4;
/// A city, a phone's shape or a local currency: enough where nothing disagrees.
const FAIR: u32 = 2;
/// Habits add up, but never to more than a fair clue.
const WEAK: u32 = 1;

pub struct Region {
    /// The likeliest first. An invoice across a border has two.
    pub countries: Vec<&'static Country>,
    /// Whether more than the language points to them.
    pub is_located: bool,
    pub is_from_till: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    country: &'static str,
    weight: u32,
    /// The same thing twice counts once.
    what: String,
}

#[derive(Default, Clone, Copy)]
struct Tally {
    firm: u32,
    weak: u32,
}

pub fn find(sheet: &Sheet, is_from_till: bool) -> Region {
    let mut evidence = BTreeSet::new();
    for line in &sheet.lines {
        evidence.extend(line.labels.iter().filter_map(|label| from_phrase(line, label)));
        evidence.extend(patterns::find(line));
    }
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for Evidence { country, weight, .. } in evidence {
        let tally = tallies.entry(country).or_default();
        *if weight == WEAK { &mut tally.weak } else { &mut tally.firm } += weight;
    }
    // A till has habits that give its country away. An invoice's wording could be from anywhere.
    let score = |tally: &Tally| {
        if tally.firm > 0 || is_from_till { tally.firm + tally.weak.min(FAIR) } else { 0 }
    };
    let best = tallies
        .values()
        .copied()
        .max_by_key(|tally| (score(tally), tally.firm))
        .unwrap_or_default();
    let language = language(sheet);
    if score(&best) < FAIR || (best.firm == 0 && language.is_some()) {
        return Region { countries: Vec::from_iter(language), is_located: false, is_from_till };
    }
    // A receipt has one party, so only a near tie leaves two countries.
    let counts = |tally: &Tally| match is_from_till {
        true => score(tally) * 4 > score(&best) * 3 && (tally.firm > 0 || best.firm == 0),
        false => tally.firm >= STRONG || score(tally) * 2 > score(&best),
    };
    let mut ranked: Vec<(&str, Tally)> =
        tallies.into_iter().filter(|(_, tally)| counts(tally)).collect();
    ranked.sort_by_key(|(_, tally)| std::cmp::Reverse(score(tally)));
    let countries = ranked.into_iter().filter_map(|(code, _)| countries::find(code)).collect();
    Region { countries, is_located: true, is_from_till }
}

fn from_phrase(line: &Line, label: &Label) -> Option<Evidence> {
    let phrase = line.quote(label.tokens.clone());
    let (country, weight) = match label.term {
        // "Boston cream pie" and "China Garden" are not addresses.
        Term::Place(_, Clue::Name | Clue::City) if line.has_price() => return None,
        Term::Place(country, Clue::Name | Clue::City) if runs_on(line, label) => (country, WEAK),
        Term::Place(country, Clue::Name) => (country, STRONG),
        Term::Place(country, Clue::Institution) if phrase.len() > 3 => (country, STRONG),
        Term::Place(country, Clue::City | Clue::Institution) => (country, FAIR),
        Term::Place(country, Clue::Habit) => (country, WEAK),
        // The dollar and the euro are billed in everywhere.
        Term::Currency(code)
            if !matches!(code, "USD" | "EUR") && currency::is_meant(line, label) =>
        {
            (countries::all().iter().find(|country| country.currency == code)?.code, FAIR)
        }
        _ => return None,
    };
    Some(Evidence { country, weight, what: phrase.to_lowercase() })
}

fn runs_on(line: &Line, label: &Label) -> bool {
    let next = line.tokens.get(label.tokens.end).and_then(|next| next.word());
    line.after(label).starts_with(' ') && next.is_some_and(|word| word.len() > 2)
}

/// The country that the document's language hints at.
fn language(sheet: &Sheet) -> Option<&'static Country> {
    let mut phrases: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for line in &sheet.lines {
        for label in &line.labels {
            if let Some(language) = label.language {
                phrases.entry(language).or_default().insert(line.quote(label.tokens.clone()));
            }
        }
    }
    let (code, phrases) = phrases.into_iter().max_by_key(|(_, phrases)| phrases.len())?;
    countries::find(code).filter(|_| phrases.len() >= 2)
}
