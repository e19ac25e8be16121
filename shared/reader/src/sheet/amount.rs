//! Numbers as bills print them: `1,234.56`, `1.234,56`, `1 234,56`, `1'234.56`, `1,23,456.78`, `12,-`.

use rust_decimal::Decimal;

/// Keeps every sum and product of amounts far from overflow.
const DIGITS_MAX: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Two decimal places after this mark.
    Cents(char),
    /// No decimal places, or an unusual number of them.
    Loose,
    /// Three digits after this one mark, which may be either kind. The value takes it as grouping.
    Unclear(char),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Number {
    /// Unsigned.
    pub value: Decimal,
    pub shape: Shape,
}

/// Reads the run of digits and marks that `text` starts with. Returns its length, and its value
/// if it is a well-formed number.
pub fn scan(text: &str) -> (usize, Option<Number>) {
    let length = spaced_length(text).unwrap_or_else(|| run_length(text));
    let number = parse(&text[..length]);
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
    for _ in 0..DIGITS_MAX / 3 {
        let rest = text[length..].strip_prefix(' ')?;
        let (group, after) = rest.split_at(run_length(rest));
        length += 1 + group.len();
        let after = after.trim_start();
        let is_money = ["€", "kr", "Ft", "Kč", "zł", ",-", "EUR", "HUF", "CZK", "SEK", "NOK"]
            .iter()
            .any(|sign| after.starts_with(sign));
        match (group.len(), group.find(['.', ',', '\''])) {
            (6, Some(3)) => return Some(length),
            (3, None) if is_money => return Some(length),
            (3, None) => {}
            _ => return None,
        }
    }
    None
}

fn parse(run: &str) -> Option<Number> {
    let digits: String = run.chars().filter(char::is_ascii_digit).collect();
    if digits.len() > DIGITS_MAX {
        return None;
    }
    let scaled = |places: usize| Decimal::try_new(digits.parse().ok()?, places as u32).ok();
    let Some(at) = run.rfind(['.', ',']) else {
        return is_grouped(run).then_some(Number { value: scaled(0)?, shape: Shape::Loose });
    };
    let (whole, mark, places) = (&run[..at], char::from(run.as_bytes()[at]), run.len() - at - 1);
    let is_only_mark = whole.bytes().all(|byte| byte.is_ascii_digit());
    if places == 3 && (is_only_mark || whole.contains(mark)) && is_grouped(run) {
        let shape = if is_only_mark { Shape::Unclear(mark) } else { Shape::Loose };
        return Some(Number { value: scaled(0)?, shape });
    }
    if whole.contains(mark) || run[at..].contains('\'') || !is_grouped(whole) {
        return None;
    }
    let shape = if places == 2 { Shape::Cents(mark) } else { Shape::Loose };
    Some(Number { value: scaled(places)?, shape })
}

/// Whether any marks fall where thousands, or Indian lakhs, put them.
fn is_grouped(whole: &str) -> bool {
    let groups: Vec<&str> = whole.split(['.', ',', '\'', ' ']).collect();
    match groups.as_slice() {
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && middle
                    .iter()
                    .all(|group| group.len() == 3 || (group.len() == 2 && whole.contains(',')))
        }
        _ => true,
    }
}
