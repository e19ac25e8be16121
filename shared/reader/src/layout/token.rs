//! Splits a line into words, numbers, percentages, dates and times.

use std::ops::Range;

use docket_core::text::fold;
use docket_core::typed::{Number, Shape, WrittenDate};
use jiff::civil::Time;
use rust_decimal::Decimal;

use super::amount;
use super::date;
use super::lexicon;

const SIGNS: &str = "$€£¥₹₩₺₪₫฿₱₽₴₦円#";

const MONTH_SLIPS: [(&str, &str); 8] = [
    ("Ju1", "Jul"),
    ("JU1", "JUL"),
    ("0ct", "Oct"),
    ("0CT", "OCT"),
    ("Har", "Mar"),
    ("HAR", "MAR"),
    ("Hay", "May"),
    ("HAY", "MAY"),
];

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Folded letters, or a sign such as `€` or `#`.
    Word(String),
    Number(Number),
    Percent(Decimal),
    Date(WrittenDate),
    Time(Time),
    /// Digits that are none of the above.
    Code,
}

pub fn split(text: &str) -> Vec<(Range<usize>, Value)> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let (length, value) = if SIGNS.contains(first) {
            (first.len_utf8(), Value::Word(first.to_string()))
        } else if first.is_ascii_digit() {
            digits(before, rest)
        } else if first.is_alphabetic() {
            letters(rest)
        } else if let Some(cents) = bare_cents(before, rest) {
            (3, cents)
        } else {
            at += first.len_utf8();
            continue;
        };
        tokens.push((at..at + length, value));
        at += length;
    }
    tokens
}

fn letters(text: &str) -> (usize, Value) {
    if let Some((length, date)) = date::scan(text) {
        return (length, Value::Date(date));
    }
    let length = text.find(|c: char| !c.is_alphabetic() || SIGNS.contains(c)).unwrap_or(text.len());
    let word = fold(&text[..length]);
    if text[length..].starts_with('$') && !lexicon::look_up(&format!("{word}$")).0.is_empty() {
        return (length + 1, Value::Word(word + "$"));
    }
    (length, Value::Word(word))
}

fn digits(before: &str, text: &str) -> (usize, Value) {
    let mut previous = before.chars().rev();
    let (last, second_last) = (previous.next(), previous.next());
    let follows_digits =
        matches!(last, Some('-' | '/')) && second_last.is_some_and(|c| c.is_ascii_digit());
    let date = date::scan(text).filter(|(length, _)| {
        !follows_digits
            || *length >= 10
            || last == Some('-') && text[..*length].contains(['.', '/'])
    });
    // In "4 <tab> Feb 18/17", the 4 belongs to another column.
    let is_next_cells = |length: usize| {
        let cells = text[..length].split_once(if last == Some('#') { ' ' } else { '\t' });
        cells.is_some_and(|(first, _)| date::scan(&text[first.len() + 1..]).is_some())
    };
    if let Some((length, date)) = date.filter(|(length, _)| !is_next_cells(*length)) {
        return (length, Value::Date(date));
    }
    if let Some((length, time)) = date::scan_time(text) {
        return (length, Value::Time(time));
    }
    let (length, Some(number)) = amount::scan(text) else {
        return (amount::scan(text).0, Value::Code);
    };
    let after = text[length..].trim_start_matches(' ');
    if after.starts_with('%') {
        let percent = match number.shape {
            Shape::Unclear(mark) => number.value_with(mark),
            _ => number.value,
        };
        return (text.len() - after.len() + 1, Value::Percent(percent.normalize()));
    }
    (length, if follows_digits { Value::Code } else { Value::Number(number) })
}

/// Tills print forty cents as `.40`.
fn bare_cents(before: &str, text: &str) -> Option<Value> {
    let digits = text.strip_prefix('.')?;
    if !before.chars().next_back().is_none_or(|c| " \t$-".contains(c))
        || !digits.starts_with(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    let (2, Some(number)) = amount::scan(digits) else { return None };
    let value = Decimal::try_new(i64::try_from(number.value.mantissa()).ok()?, 2).ok()?;
    Some(Value::Number(Number { value, shape: Shape::Cents('.') }))
}

/// Undoes OCR's commonest slips within a word: `1O.5O` for `10.50`, and `T0TAL` for `TOTAL`, and `Ju1` in a date.
pub fn mend(word: &str) -> String {
    let chars: Vec<char> = word.chars().collect();
    let is_numeric = |c: &char| c.is_ascii_digit() || ".,/Oo".contains(*c);
    let is_price = chars.iter().skip_while(|c| SIGNS.contains(**c)).all(is_numeric)
        && chars.iter().any(char::is_ascii_digit)
        && word.contains(['.', ',', '/']);
    let is_lone_digit =
        chars.iter().filter(|c| c.is_ascii_digit()).count() == 1 && chars.len() >= 5;
    let follows_letter = |at: usize| at > 0 && chars[at - 1].is_alphabetic();
    let mended = chars.iter().enumerate().map(|(at, c)| match c {
        'O' | 'o' if is_price => '0',
        '0' if is_lone_digit && follows_letter(at) && follows_letter((at + 2).min(chars.len())) => {
            'O'
        }
        other => *other,
    });
    let mended: String = mended.collect();
    let is_date =
        mended.contains(['/', '\'', '-']) && mended.bytes().filter(u8::is_ascii_digit).count() >= 4;
    let month = MONTH_SLIPS.iter().find(|(slip, _)| is_date && mended.contains(slip));
    month.map_or_else(|| mended.clone(), |(slip, month)| mended.replacen(slip, month, 1))
}

/// Whether OCR has put a space inside the price that these two words make: `12.` and `50`.
pub fn is_split_price(first: &str, second: &str) -> bool {
    let is_cents = |text: &str| {
        text.bytes().take_while(u8::is_ascii_digit).count() == 2
            && !text[2..].starts_with(['.', ',', ':', '/', '-'])
    };
    let ends_whole = |text: &str| {
        let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
        stem.len() < text.len() && !stem.ends_with(['.', '/', ':', '-'])
    };
    match (first.strip_suffix(['.', ',']), second.strip_prefix(['.', ','])) {
        (Some(whole), None) => ends_whole(whole) && is_cents(second),
        (None, Some(cents)) => ends_whole(first) && is_cents(cents),
        _ => false,
    }
}

/// Puts back a faint decimal point, where the cell from `start` on is just `12 50`.
pub fn restore_point(text: &mut String, start: usize) {
    let Some((whole, cents)) = text[start..].split_once(' ') else { return };
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if (1..=3).contains(&whole.len()) && cents.len() == 2 && is_digits(whole) && is_digits(cents) {
        let at = start + whole.len();
        text.replace_range(at..=at, ".");
    }
}
