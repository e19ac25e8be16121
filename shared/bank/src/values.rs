//! Amounts, dates and texts, where every format writes them alike.

use docket_core::money::{Currency, Money};
use docket_core::text::one_line;
use docket_core::typed::{Shape, WrittenAmount};
use jiff::civil::Date;
use rust_decimal::Decimal;

/// Above what SEPA and SWIFT let a payment carry.
const TEXT_CHARS_MAX: usize = 1000;

/// What banks put where they have no reference.
const PLACEHOLDERS: [&str; 5] = ["NONREF", "NOTPROVIDED", "NOT PROVIDED", "N/A", "-"];

pub fn text(value: &str) -> Option<String> {
    let line = one_line(value, TEXT_CHARS_MAX);
    let is_placeholder = PLACEHOLDERS.iter().any(|it| it.eq_ignore_ascii_case(&line));
    (!line.is_empty() && !is_placeholder).then_some(line)
}

/// One line of all the pieces, without those that it already has.
pub fn description<S: AsRef<str>>(pieces: impl IntoIterator<Item = S>) -> String {
    let mut line = String::new();
    for piece in pieces.into_iter().filter_map(|piece| text(piece.as_ref())) {
        if piece.starts_with(&line) {
            line = piece;
        } else if !line.contains(&piece) && line.len() < TEXT_CHARS_MAX {
            line = format!("{line} {piece}");
        }
    }
    one_line(&line, TEXT_CHARS_MAX)
}

/// In a format for programs, a lone mark always starts the decimals.
pub fn exact_amount(value: &str) -> Option<Decimal> {
    let amount = WrittenAmount::parse(value).ok()?;
    Some(amount.value_with(if let Shape::Unclear(mark) = amount.number.shape { mark } else { '.' }))
}

/// The day that `20260105120000[-5:EST]` or `2026-01-05T23:30:00Z` starts with. It is the bank's
/// own day, so no time zone moves it.
pub fn leading_date(value: &str) -> Option<Date> {
    let digits: String = value.trim().chars().filter(|c| *c != '-').take(8).collect();
    Date::strptime("%Y%m%d", &digits).ok().filter(|date| digits.len() == 8 && date.year() >= 1900)
}

/// `12.00 USD` or `USD 12.00`, in a text about a payment in another currency.
pub fn foreign_amount_in(description: &str, booked_in: Currency) -> Option<Money> {
    let words: Vec<&str> =
        description.split(' ').map(|word| word.trim_matches([',', ';', '(', ')'])).collect();
    words.windows(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]).find_map(
        |(code, figure)| {
            let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
            let currency: Currency = is_code.then(|| code.parse().ok())??;
            let number = WrittenAmount::parse(figure).ok()?.number;
            let is_price = matches!(number.shape, Shape::Cents(_));
            (is_price && currency != booked_in).then(|| Money::new(number.value, currency))
        },
    )
}
