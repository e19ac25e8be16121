//! Finds where a printed number ends.

use docket_core::typed::{Number, Shape, currencies_written};

/// Enough for the largest amount.
const GROUPS_MAX: usize = 5;

/// Reads the run of digits and marks that `text` starts with. Returns its length, and its value
/// if it is a well-formed number.
pub fn scan(text: &str) -> (usize, Option<Number>) {
    let length = spaced_length(text).unwrap_or_else(|| run_length(text));
    let number = Number::parse(&text[..length]);
    let dash = [",--", ",-", ".--", ".-", ".–", ",–"]
        .iter()
        .find(|dash| text[length..].starts_with(**dash));
    match (number, dash) {
        (Some(Number { value, shape: Shape::Loose | Shape::Unclear(_) }), Some(dash)) => {
            let mark = if dash.starts_with(',') { ',' } else { '.' };
            (length + dash.len(), Some(Number { value, shape: Shape::Cents(mark) }))
        }
        _ => (length, number),
    }
}

fn run_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let continues =
        |at: &usize| is_digit(*at) || (b".,'".contains(&bytes[*at]) && is_digit(at + 1));
    (0..bytes.len()).take_while(continues).count()
}

/// Spaces group thousands only before cents or a currency: "3 250" alone may be two numbers.
fn spaced_length(text: &str) -> Option<usize> {
    let head = run_length(text);
    if head > 3 || text.starts_with('0') || text[..head].contains(['.', ',', '\'']) {
        return None;
    }
    let mut length = head;
    for _ in 0..GROUPS_MAX {
        let rest = text[length..].strip_prefix(' ')?;
        let (group, after) = rest.split_at(run_length(rest));
        length += 1 + group.len();
        let after = after.trim_start();
        let sign = after.split([' ', '\t', '.']).next().unwrap_or_default();
        let is_money = || after.starts_with(",-") || is_written_after(sign);
        match (group.len(), group.find(['.', ',', '\''])) {
            (6, Some(3)) => return Some(length),
            (3, None) if is_money() => return Some(length),
            (3, None) => {}
            _ => return None,
        }
    }
    None
}

/// `$` and `£` belong to the number that follows them, and "ft" or "all" is a word.
fn is_written_after(sign: &str) -> bool {
    let is_word = sign.chars().all(char::is_lowercase) && !matches!(sign, "kr" | "zł");
    !is_word && !sign.contains(['$', '£']) && !currencies_written(sign).is_empty()
}
