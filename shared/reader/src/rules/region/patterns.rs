//! Clues to a country in the shape of postcodes, phone numbers, tax ids and web addresses.

use docket_core::typed::DateOrder;

use super::{CountrySign, Evidence};
use crate::countries::{self, Country};
use crate::layout::lexicon::{NumberLabel, Term};
use crate::layout::{Line, Value};

const US_STATES: &str = "AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS \
    MO MT NE NV NH NJ NM NY NC ND OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY";
const CANADIAN_AREA_CODES: &str = "204 226 236 249 250 289 306 343 365 403 416 418 431 437 438 450 \
    506 514 519 548 579 581 587 604 613 639 647 705 709 778 780 807 819 825 867 873 902 905";
/// These serve both countries.
const FREE_AREA_CODES: &str = "800 833 844 855 866 877 888";
const NORTH_AMERICAN_PHONES: [&str; 7] = [
    "999) 999-9999",
    "999)999-9999",
    "999) 999 9999",
    "999) 999 - 9999",
    "999)-999-9999",
    "999-999-9999",
    "999.999.9999",
];
const BRITISH_DISTRICTS: [&str; 6] = ["A9", "A99", "AA9", "AA99", "AA9A", "A9A"];

pub fn find(line: &Line) -> Vec<Evidence> {
    let mut found = Vec::new();
    let mut add =
        |country, sign, kind: &str| found.push(Evidence { country, sign, what: kind.to_owned() });
    let has_tax_id = line.has(Term::Reference(NumberLabel::TaxId));
    let has_phone = !line.has_price() && line.text.bytes().filter(u8::is_ascii_digit).count() >= 9;
    for cell in line.text.replace("+ ", "+").split('\t') {
        let words: Vec<&str> =
            cell.split([' ', ',', ':', ';']).filter(|word| !word.is_empty()).collect();
        for (index, word) in words.iter().enumerate() {
            if let Some((country, sign)) = postcode(&words, index, cell.contains(',')) {
                add(country, sign, "postcode");
            }
            let dialled = word.trim_start_matches('(').strip_prefix('+').filter(|_| has_phone);
            if let Some(country) = dialled.and_then(|digits| {
                country_where(|country| digits.starts_with(country.calling_code))
            }) {
                add(country, CountrySign::Address, "phone");
            }
            if let Some(country) = domain(word).and_then(|domain| {
                country_where(|country| country.domain.eq_ignore_ascii_case(domain))
            }) {
                add(country, CountrySign::Locality, "domain");
            }
            // Malaysia's GST numbers have twelve digits, and start with two noughts.
            let digits = word.trim_matches(|c: char| !c.is_ascii_digit());
            if digits.starts_with("00") && fits(digits, "999999999999") && line.text.contains("GST")
            {
                add("MY", CountrySign::Address, "tax id");
            }
            let is_tax_id = has_tax_id && word.bytes().filter(u8::is_ascii_digit).count() >= 8;
            if let Some(country) = word.get(..2).filter(|_| is_tax_id).and_then(countries::find) {
                add(country.code, CountrySign::Address, "tax id");
            }
        }
    }
    if let Some(area) = area_code(&line.text) {
        add(
            if CANADIAN_AREA_CODES.contains(area) { "CA" } else { "US" },
            CountrySign::Locality,
            "area code",
        );
    }
    let is_month_first = |value: &Value| match value {
        Value::Date(date) => {
            date.meaning(DateOrder::DayFirst).is_none()
                && date.meaning(DateOrder::MonthFirst).is_some()
        }
        _ => false,
    };
    if line.tokens.iter().any(|token| is_month_first(&token.value)) {
        add("US", CountrySign::Habit, "date");
    }
    found
}

pub fn is_us_state(word: &str) -> bool {
    word.len() == 2
        && word.starts_with(char::is_uppercase)
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && US_STATES.contains(&word.to_ascii_uppercase())
}

/// As in Britain and Canada.
pub fn has_lettered_postcode(text: &str) -> bool {
    let words = || text.split([' ', ',']).filter(|word| !word.is_empty());
    words().zip(words().skip(1)).any(|(word, next)| lettered_postcode(word, next).is_some())
}

fn lettered_postcode(word: &str, next: &str) -> Option<(&'static str, CountrySign)> {
    if fits(word, "A9A") && fits(next, "9A9") {
        return Some(("CA", CountrySign::Address));
    }
    let is_british = fits(next, "9AA") && BRITISH_DISTRICTS.iter().any(|shape| fits(word, shape));
    is_british.then_some(("GB", CountrySign::Address))
}

fn country_where(matches: impl Fn(&Country) -> bool) -> Option<&'static str> {
    countries::all().iter().find(|country| matches(country)).map(|country| country.code)
}

fn postcode(words: &[&str], index: usize, has_comma: bool) -> Option<(&'static str, CountrySign)> {
    let (word, next) = (words[index], words.get(index + 1).copied().unwrap_or_default());
    if let Some(found) = lettered_postcode(word, next) {
        return Some(found);
    }
    let is_zip = |text: &str| fits(text, "99999") || fits(text, "99999-9999");
    let follows_town = index > 0 && words[index - 1].ends_with(char::is_alphabetic);
    // "DE 80333 München" is a country and a postcode: no town follows a ZIP code.
    let ends_address = words.get(index + 2).is_none_or(|after| {
        !after.starts_with(char::is_alphabetic)
            || matches!(*after, "US" | "USA" | "United" | "Tel" | "Phone")
    });
    let state = if word.len() <= 4 { word.replace('.', "") } else { String::new() };
    if follows_town && is_us_state(&state) && (has_comma || state != "ID") {
        let sign = if is_zip(next) && ends_address {
            Some(CountrySign::Address)
        } else {
            (next.is_empty() && has_comma).then_some(CountrySign::Locality)
        };
        return sign.map(|sign| ("US", sign));
    }
    // OCR runs the state into its neighbours: "MIAMIFL 33196", "CA90804".
    let ends_in_state = word.len() > 4
        && word.get(word.len() - 2..).is_some_and(|end| fits(end, "AA") && is_us_state(end));
    let starts_with_state =
        word.split_at_checked(2).is_some_and(|(state, zip)| is_us_state(state) && is_zip(zip));
    if follows_town && starts_with_state && has_comma {
        Some(("US", CountrySign::Locality))
    } else {
        (ends_in_state && is_zip(next) && words.len() == index + 2)
            .then_some(("US", CountrySign::Habit))
    }
}

/// The last part of a web or email address's host.
fn domain(word: &str) -> Option<&str> {
    let (_, host) = word.split_once('@').or_else(|| word.split_once("www."))?;
    host.split('/').next()?.trim_end_matches('.').rsplit_once('.').map(|(_, domain)| domain)
}

fn area_code(text: &str) -> Option<&str> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let starts = (0..bytes.len())
        .filter(|at| matches!(bytes[*at], b'2'..=b'9') && (*at == 0 || !is_digit(at - 1)));
    let is_phone = |at: &usize| {
        NORTH_AMERICAN_PHONES.iter().any(|shape| {
            let end = at + shape.len();
            text.get(*at..end).is_some_and(|part| fits(part, shape)) && !is_digit(end)
        })
    };
    starts.filter(is_phone).map(|at| &text[at..at + 3]).find(|area| !FREE_AREA_CODES.contains(area))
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
