//! `1,234.56`, `1.234,56`, `1 234,56`, `1'234.56`, `1,23,456.78`

use rust_decimal::Decimal;

use crate::money::AMOUNT_MAX;

const GROUP_MARKS: [char; 4] = ['.', ',', '\'', ' '];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A currency's minor units after this mark: two digits, unless more is known.
    Cents(char),
    /// No decimal places, or an unusual number of them.
    Loose,
    /// Three digits after this one mark, which may be either kind. The value takes it as grouping.
    Unclear(char),
}

/// Digits and the marks between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Number {
    /// Unsigned.
    pub value: Decimal,
    pub shape: Shape,
}

impl Number {
    /// `None` unless the marks fall where a country puts them, and the value could be an amount.
    pub fn parse(figure: &str) -> Option<Self> {
        let (whole, fraction, shape) = match figure.rsplit_once(['.', ',']) {
            None => (figure, "", Shape::Loose),
            Some((whole, fraction)) => match char::from(figure.as_bytes()[whole.len()]) {
                mark if whole.contains(mark) => (figure, "", Shape::Loose),
                mark if is_digits(whole) && is_grouped(figure) => {
                    (figure, "", Shape::Unclear(mark))
                }
                mark if fraction.len() == 2 => (whole, fraction, Shape::Cents(mark)),
                _ => (whole, fraction, Shape::Loose),
            },
        };
        if !is_grouped(whole) || !is_digits(fraction) {
            return None;
        }
        let digits = whole.replace(GROUP_MARKS, "") + fraction;
        let value = Decimal::try_from_i128_with_scale(digits.parse().ok()?, fraction.len() as u32);
        value.ok().filter(|value| *value <= AMOUNT_MAX).map(|value| Self { value, shape })
    }

    /// The value where `decimal_mark` starts the decimals.
    pub fn value_with(self, decimal_mark: char) -> Decimal {
        let mut value = self.value;
        if self.shape == Shape::Unclear(decimal_mark) {
            value.set_scale(3).ok();
        }
        value
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether any marks are of one kind, and fall where thousands or Indian lakhs put them.
fn is_grouped(whole: &str) -> bool {
    let Some(mark) = whole.chars().find(|c| GROUP_MARKS.contains(c)) else {
        return is_digits(whole);
    };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    groups.iter().all(|group| is_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && middle.iter().all(|group| group.len() == 3 || (group.len() == 2 && mark == ','))
}
