//! Whether a value is printed on the page, allowing for what OCR cannot tell apart.

use docket_core::text::fold;
use docket_core::typed::Shape;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::layout::{Layout, Line, Value};

pub fn is_amount_printed(amount: Decimal, layout: &Layout) -> bool {
    layout.lines.iter().flat_map(|line| &line.tokens).any(|token| match token.value {
        Value::Number(number) => {
            number.value == amount.abs()
                || (matches!(number.shape, Shape::Unclear(_))
                    && number.value / Decimal::ONE_THOUSAND == amount.abs())
        }
        _ => false,
    })
}

pub fn is_date_printed(date: Date, layout: &Layout) -> bool {
    let mut tokens = layout.lines.iter().flat_map(|line| &line.tokens);
    tokens.any(|token| matches!(token.value, Value::Date(printed) if printed.may_mean(date)))
}

/// Whether the code is printed, and not merely as a part of a longer code or of a date.
pub fn stands_whole(code: &str, layout: &Layout) -> bool {
    layout.lines.iter().any(|line| is_run_of(code, whole_words(line)))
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
pub fn is_run_of(wanted: &str, words: impl IntoIterator<Item = String>) -> bool {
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
pub fn is_within_a_line(code: &str, layout: &Layout) -> bool {
    let wanted = shape_of(code);
    layout.lines.iter().any(|line| shape_of(&line.text).contains(&wanted))
}

/// Without punctuation, and without the differences that OCR cannot see.
pub fn shape_of(text: &str) -> String {
    fold(text).replace('o', "0").replace(['i', 'l'], "1")
}
