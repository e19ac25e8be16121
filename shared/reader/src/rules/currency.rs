//! Decides the currency: what is printed, then where the document is from, then the locale.

use std::collections::BTreeMap;

use docket_core::money::Currency;
use docket_core::reading::{Doubt, DoubtKind};

use super::Finding;
use super::figures::Figure;
use super::region::Region;
use crate::countries::{self, Country};
use crate::sheet::lexicon::{Hint, Term};
use crate::sheet::{Label, Line, Sheet, Value};

/// Whether letters that spell a currency stand for one here: "RM" is also a room, "try" a verb.
pub fn is_meant(line: &Line, label: &Label) -> bool {
    let printed = line.quote(label.tokens.clone());
    if !printed.chars().all(char::is_alphabetic) {
        return !printed.contains(' ') || printed.len() > 6;
    }
    if matches!(
        printed,
        "USD"
            | "EUR"
            | "GBP"
            | "CHF"
            | "CAD"
            | "AUD"
            | "MYR"
            | "SEK"
            | "DKK"
            | "NOK"
            | "CZK"
            | "PLN"
            | "INR"
            | "JPY"
            | "NZD"
            | "SGD"
    ) {
        return true;
    }
    let start = line.tokens[label.tokens.start].span.start;
    let is_bracketed = line.text[..start].ends_with('(') && line.after(label).starts_with(')');
    let beside = [label.tokens.start.checked_sub(1), Some(label.tokens.end)]
        .into_iter()
        .flatten()
        .filter_map(|at| line.tokens.get(at));
    let is_total = line.labels.iter().any(|label| matches!(label.term, Term::Money(_)));
    let has_amount = beside
        .into_iter()
        .any(|token| token.is_price() || (is_total && matches!(token.value, Value::Number(_))));
    // "10 ft" is a length, and forints are "Ft".
    let is_word = printed == "ft"
        || printed == "FT"
        || printed.chars().count() == 3
            && printed.chars().any(char::is_lowercase)
            && !matches!(label.term, Term::Currency("EUR" | "RON" | "KES" | "JPY" | "USD" | "CHF"));
    !is_word
        && (is_bracketed
            || has_amount
            || line.has(Term::Hint(Hint::Currency))
            || (printed.len() > 3 && is_total))
}

pub fn find(
    sheet: &Sheet,
    figures: &[Figure],
    total: Option<&Figure>,
    region: &Region,
    home: Option<&'static Country>,
) -> Finding<Currency> {
    let mut counts: BTreeMap<&'static str, usize> = BTreeMap::new();
    let mut declared = None;
    for line in &sheet.lines {
        for label in line
            .labels
            .iter()
            .filter(|label| matches!(label.term, Term::Currency(_)) && is_meant(line, label))
        {
            let Term::Currency(code) = label.term else { continue };
            // OCR sees a currency sign in many a smudge; only one beside a number counts.
            let is_sign = line.quote(label.tokens.clone()).chars().count() == 1;
            if !is_sign || line.has_price() || line.tokens[label.tokens.start].confidence > 0.9 {
                *counts.entry(code).or_default() += 1;
            }
            if line
                .labels_in(0..label.tokens.start)
                .any(|before| before.term == Term::Hint(Hint::Currency))
                && !line.has_price()
            {
                declared = declared.or(Some(code));
            }
        }
    }
    let sightings =
        figures.iter().filter(|figure| total.is_some_and(|total| total.value == figure.value));
    let beside_total = total.into_iter().chain(sightings).filter_map(|figure| figure.currency);
    let beside_total: Vec<&str> = beside_total.collect();
    let commonest = counts.iter().max_by_key(|(_, count)| **count).map(|(code, _)| *code);
    let printed = beside_total.first().copied().or(declared).or(commonest);
    let Some(printed) = printed else { return unprinted(region, home) };
    if !is_shared(printed) {
        let local = region.countries.first().map(|country| country.currency);
        let is_outvoted = beside_total.is_empty()
            && declared.is_none()
            && counts.len() > 1
            && counts.values().filter(|count| **count * 2 > counts[printed]).count() > 1;
        let is_stray = counts.get(printed) == Some(&1)
            && declared.is_none()
            && local.is_some_and(|local| local != printed)
            && (beside_total.is_empty() || total.is_some_and(|total| total.confidence < 1.0));
        let text =
            format!("The currency may be {printed}, but the document also points to another.");
        return guess(printed, (is_outvoted || is_stray).then_some(text));
    }
    let uses_sign = |code: &&str| {
        countries::all().iter().any(|country| country.currency == *code && country.sign == printed)
    };
    let spelt_out: Vec<&str> = counts.keys().copied().filter(uses_sign).collect();
    match (beside_total.iter().copied().chain(declared).find(uses_sign), spelt_out.as_slice()) {
        (Some(code), _) | (None, &[code]) => guess(code, None),
        _ => shared_sign(printed, region, home),
    }
}

fn is_shared(sign: &str) -> bool {
    sign.parse::<Currency>().is_err()
}

fn shared_sign(
    sign: &'static str,
    region: &Region,
    home: Option<&'static Country>,
) -> Finding<Currency> {
    let usual = countries::all()
        .iter()
        .find(|country| country.sign == sign)
        .map_or("", |country| country.currency);
    let users: Vec<&Country> =
        region.countries.iter().copied().filter(|country| country.sign == sign).collect();
    // A till charges in its own country's money, whatever sign it was set up with.
    if let Some(local) = region
        .countries
        .first()
        .filter(|_| region.is_from_till && region.is_located && users.is_empty())
    {
        let text = format!(
            "The receipt shows \"{sign}\", but it was read as {}, which its address suggests.",
            local.currency
        );
        return guess(local.currency, Some(text));
    }
    let is_domestic = users.len() == region.countries.len();
    // Across borders, `$` is usually the US dollar, even from a country with a dollar of its own.
    let from_document = match users.as_slice() {
        [only] if is_domestic || sign != "$" || only.currency == usual => Some(only.currency),
        [] if sign == "$" && region.is_located => Some(usual),
        _ => None,
    };
    let from_locale = home.and_then(|home| match home.sign == sign {
        true => Some(home.currency)
            .filter(|_| users.is_empty() || users.iter().any(|user| user.code == home.code)),
        false => Some(usual).filter(|_| sign == "$" && users.is_empty()),
    });
    match from_document.or(from_locale) {
        Some(code) => guess(code, None),
        None => guess(
            usual,
            Some(format!(
                "Several currencies are written \"{sign}\", and the document does not say which this is. It was read as {usual}."
            )),
        ),
    }
}

fn unprinted(region: &Region, home: Option<&'static Country>) -> Finding<Currency> {
    let Some(first) = region.countries.first().copied().or(home) else { return Finding::default() };
    // Spanish or French says little about the money; the user's own country says more.
    let is_vague = !region.is_located
        && !region.countries.is_empty()
        && home.is_some_and(|home| home.currency != first.currency);
    let is_split = region.countries.iter().any(|country| country.currency != first.currency);
    let text = format!("No currency is printed. It was read as {}.", first.currency);
    guess(first.currency, (is_vague || is_split).then_some(text))
}

fn guess(code: &str, doubt: Option<String>) -> Finding<Currency> {
    Finding {
        value: code.parse().ok(),
        doubt: doubt.map(|text| Doubt::new(DoubtKind::Ambiguous, text)),
    }
}
