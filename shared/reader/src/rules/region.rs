//! Works out which countries a document involves, from its addresses, taxes and language.

use std::collections::{BTreeMap, BTreeSet};

use crate::countries::{self, Country};
use crate::sheet::lexicon::{Clue, Term};
use crate::sheet::{Line, Sheet};

/// An address, a tax id or a dialling code.
const STRONG: u32 = 4;
/// A city, a phone's shape or a language: enough where nothing disagrees.
const FAIR: u32 = 2;
/// Habits add up, but never to more than a fair clue.
const WEAK: u32 = 1;

const US_STATES: &str = "AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY";
const CANADIAN_AREA_CODES: &str = "204 226 236 249 250 289 306 343 365 403 416 418 431 437 438 450 506 514 519 548 579 581 587 604 613 639 647 705 709 778 780 807 819 825 867 873 902 905";

pub struct Region {
    /// The likeliest first. An invoice across a border has two.
    pub countries: Vec<&'static Country>,
    /// Whether more than the language points to them.
    pub is_located: bool,
    pub is_from_till: bool,
}

/// A till's receipt has one party, so the best-supported country is its only one.
pub fn find(sheet: &Sheet, is_from_till: bool) -> Region {
    let mut clues: BTreeSet<(&'static str, u32, String)> = BTreeSet::new();
    let mut languages: BTreeMap<&'static str, BTreeSet<String>> = BTreeMap::new();
    for line in &sheet.lines {
        for label in &line.labels {
            let phrase = || line.quote(label.tokens.clone()).to_lowercase();
            if let Some(language) = label.language {
                languages.entry(language).or_default().insert(phrase());
            }
            // "Boston cream pie" and "China Garden" are not addresses.
            let next = line
                .tokens
                .get(label.tokens.end)
                .filter(|next| next.cell == line.tokens[label.tokens.start].cell);
            let runs_on = next.is_some_and(|next| next.word().is_some_and(|word| word.len() > 2))
                && line.after(label).starts_with(' ');
            let weight = match label.term {
                Term::Place(_, Clue::Name | Clue::City) if line.has_price() => continue,
                Term::Place(_, Clue::Name | Clue::City) if runs_on => WEAK,
                Term::Place(_, Clue::Name) => STRONG,
                Term::Place(_, Clue::Institution) if phrase().len() > 3 => STRONG,
                Term::Place(_, Clue::City | Clue::Institution) => FAIR,
                _ => WEAK,
            };
            match label.term {
                Term::Place(code, _) => clues.extend([(code, weight, phrase())]),
                Term::Currency(currency) if super::currency::is_meant(line, label) => {
                    clues.extend(only_user(currency).map(|code| (code, FAIR, currency.to_owned())));
                }
                _ => {}
            }
        }
        clues.extend(
            patterns(line).into_iter().map(|(code, weight, kind)| (code, weight, kind.to_owned())),
        );
    }
    let mut scores: BTreeMap<&'static str, (u32, u32)> = BTreeMap::new();
    for (code, weight, _) in clues {
        let (firm, weak) = scores.entry(code).or_default();
        *if weight == WEAK { weak } else { firm } += weight;
    }
    let mut ranked: Vec<(u32, u32, &'static str)> = scores
        .into_iter()
        .map(|(code, (firm, weak))| {
            (firm + weak.min(FAIR) * u32::from(firm > 0 || is_from_till), firm, code)
        })
        .collect();
    ranked.retain(|(score, ..)| *score >= FAIR);
    ranked.sort_by(|a, b| b.cmp(a));
    let language = languages
        .into_iter()
        .max_by_key(|(_, phrases)| phrases.len())
        .filter(|(code, phrases)| phrases.len() >= 2 && countries::find(code).is_some());
    let is_located = ranked.first().is_some_and(|(_, firm, _)| *firm > 0 || language.is_none());
    let codes: Vec<&str> = match ranked.first() {
        Some(&(best, best_firm, _)) if is_located => {
            let counts = |score: u32, firm: u32| {
                if is_from_till {
                    score * 4 > best * 3 && (firm > 0 || best_firm == 0)
                } else {
                    firm >= STRONG || score * 2 > best
                }
            };
            ranked
                .iter()
                .filter(|(score, firm, _)| counts(*score, *firm))
                .map(|(.., code)| *code)
                .collect()
        }
        _ => language.map(|(code, _)| code).into_iter().collect(),
    };
    Region {
        countries: codes.into_iter().filter_map(countries::find).collect(),
        is_located,
        is_from_till,
    }
}

pub fn is_us_state(word: &str) -> bool {
    word.len() == 2
        && word.starts_with(char::is_uppercase)
        && US_STATES.split(' ').any(|code| code.eq_ignore_ascii_case(word))
}

/// The one country that bills in this currency. The dollar and the euro are used everywhere.
fn only_user(currency: &str) -> Option<&'static str> {
    let user = countries::all().iter().find(|country| country.currency == currency);
    user.filter(|_| !matches!(currency, "USD" | "EUR")).map(|country| country.code)
}

/// Clues in the shape of postcodes, phone numbers, tax ids and web addresses.
fn patterns(line: &Line) -> Vec<(&'static str, u32, &'static str)> {
    let mut found = Vec::new();
    let by = |matches: &dyn Fn(&Country) -> bool| {
        countries::all().iter().find(|country| matches(country)).map(|country| country.code)
    };
    let words: Vec<&str> =
        line.text.split([' ', '\t', ',', ':', ';']).filter(|word| !word.is_empty()).collect();
    for (index, word) in words.iter().enumerate() {
        let next = words.get(index + 1).copied().unwrap_or_default();
        let state = word.trim_end_matches('.');
        let is_state = is_us_state(state);
        let follows_town = index > 0
            && words[index - 1].ends_with(char::is_alphabetic)
            && !line.text.contains(&format!("\t{word} "));
        let ends_address = words.get(index + 2).is_none_or(|after| {
            !after.starts_with(char::is_alphabetic)
                || after.starts_with("U")
                || after.starts_with("Tel")
                || after.starts_with("Ph")
        });
        if is_state
            && follows_town
            && ends_address
            && (fits(next, "99999") || fits(next, "99999-9999"))
            && (state != "ID" || line.text.contains(','))
        {
            found.push(("US", STRONG, "postcode"));
        } else if is_state
            && follows_town
            && next.is_empty()
            && line.text.ends_with(&format!(", {word}"))
        {
            found.push(("US", FAIR, "state"));
        } else if (fits(word, "A9A") && fits(next, "9A9"))
            || (fits(word, "A9A9A9") && index > 0 && words[index - 1].len() == 2)
        {
            found.push(("CA", STRONG, "postcode"));
        } else if fits(next, "9AA")
            && ["A9", "A99", "AA9", "AA99", "AA9A", "A9A"].iter().any(|shape| fits(word, shape))
        {
            found.push(("GB", FAIR, "postcode"));
        }
        if let Some(digits) =
            word.trim_start_matches('(').strip_prefix('+').filter(|_| !line.has_price())
        {
            let is_long = line.text.bytes().filter(u8::is_ascii_digit).count() >= 9;
            found.extend(
                by(&|country| is_long && digits.starts_with(country.calling_code))
                    .map(|code| (code, STRONG, "phone")),
            );
        }
        if word.contains('@') || word.contains("www.") {
            let host = word
                .trim_start_matches("https://")
                .trim_start_matches("//")
                .split('/')
                .next()
                .unwrap_or_default();
            let domain = host.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
            found.extend(
                by(&|country| country.domain.eq_ignore_ascii_case(domain))
                    .map(|code| (code, FAIR, "domain")),
            );
        }
        let is_registered = word.len() >= 10
            && word.bytes().skip(2).filter(u8::is_ascii_digit).count() >= 8
            && line.labels.iter().any(|label| {
                matches!(label.term, Term::Reference(crate::sheet::lexicon::Reference::TaxId))
            });
        found.extend(
            by(&|country| is_registered && word.starts_with(country.code))
                .map(|code| (code, STRONG, "tax id")),
        );
    }
    if let Some(area) = north_american_area_code(&line.text) {
        found.push((
            if CANADIAN_AREA_CODES.contains(area) { "CA" } else { "US" },
            FAIR,
            "area code",
        ));
    }
    found
}

/// From `(415) 555-0100`, `415-555-0100` or `415.555.0100`. Free numbers serve both countries.
fn north_american_area_code(text: &str) -> Option<&str> {
    const SHAPES: [&str; 6] = [
        "999) 999-9999",
        "999)999-9999",
        "999) 999 9999",
        "999)-999-9999",
        "999-999-9999",
        "999.999.9999",
    ];
    let bytes = text.as_bytes();
    let starts = (0..bytes.len()).filter(|at| {
        matches!(bytes[*at], b'2'..=b'9') && (*at == 0 || !bytes[at - 1].is_ascii_digit())
    });
    let is_phone = |at: &usize| {
        SHAPES.iter().any(|shape| {
            text.get(*at..at + shape.len()).is_some_and(|part| fits(part, shape))
                && !bytes.get(at + shape.len()).is_some_and(u8::is_ascii_digit)
        })
    };
    starts
        .filter(is_phone)
        .map(|at| &text[at..at + 3])
        .find(|area| !matches!(*area, "800" | "833" | "844" | "855" | "866" | "877" | "888"))
}

/// In `shape`, `9` is any digit and `A` any capital.
fn fits(text: &str, shape: &str) -> bool {
    text.len() == shape.len()
        && text.bytes().zip(shape.bytes()).all(|(byte, wanted)| match wanted {
            b'9' => byte.is_ascii_digit(),
            b'A' => byte.is_ascii_uppercase(),
            _ => byte == wanted,
        })
}
