//! What one cell holds.

use docket_core::money::Currency;
use docket_core::typed::{Shape, WrittenAmount, WrittenDate, currencies_written};

use crate::words::CellWords;

/// With its weekday, its time and its zone.
const DATE_BYTES_MAX: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
}

pub struct Amount {
    pub written: WrittenAmount,
    /// From `12.00 CR`.
    pub direction: Option<Direction>,
    /// Where the figure shows which mark starts its decimals.
    pub decimal_mark: Option<char>,
}

/// Any time of day is dropped, and moves the date to no other zone.
pub fn date(cell: &str) -> Option<WrittenDate> {
    if !(6..=DATE_BYTES_MAX).contains(&cell.len()) || !cell.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    // `20260105120000[0:GMT]`
    if cell.bytes().take_while(u8::is_ascii_digit).count() == 14 {
        return WrittenDate::parse(&cell[..8]);
    }
    let day = match cell.split_once(':') {
        Some((before, _)) => before
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .trim_end_matches(" at ")
            .trim_end_matches(['T', ' ', ',', '-']),
        None => cell,
    };
    WrittenDate::parse(day)
}

/// Also `260105`, which only a heading can tell from a number.
pub fn headed_date(cell: &str) -> Option<WrittenDate> {
    let is_packed = cell.len() == 6 && cell.bytes().all(|byte| byte.is_ascii_digit());
    if is_packed {
        WrittenDate::new([&cell[..2], &cell[2..4], &cell[4..]], Some(' '))
    } else {
        date(cell)
    }
}

pub fn amount(cell: &str) -> Option<Amount> {
    let figure = cell.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '.');
    let direction = direction(&cell[figure.len()..]).filter(|_| cell.len() - figure.len() <= 3);
    let figure = if direction.is_some() { figure } else { cell };
    let written = WrittenAmount::parse(figure).ok()?;
    let digits = figure.trim_end_matches(|c: char| !c.is_ascii_digit());
    let decimal_mark =
        digits.chars().rfind(|c| ".,".contains(*c)).filter(|_| written.number.value.scale() > 0);
    Some(Amount { written, direction, decimal_mark })
}

impl Amount {
    /// Not a bare whole number, which may as well be a code.
    pub fn looks_like_money(&self) -> bool {
        let WrittenAmount { number, is_negative, currencies } = &self.written;
        *is_negative
            || !currencies.is_empty()
            || self.decimal_mark.is_some()
            || matches!(number.shape, Shape::Unclear(_))
    }
}

pub fn direction(cell: &str) -> Option<Direction> {
    match cell {
        "" => None,
        "+" => Some(Direction::In),
        _ => {
            let words = CellWords::of(cell);
            let flags = [("flag in", Direction::In), ("flag out", Direction::Out)];
            flags.into_iter().find_map(|(list, direction)| words.are(list).then_some(direction))
        }
    }
}

/// A code, or a sign that only one currency has.
pub fn currency(cell: &str) -> Option<Currency> {
    if let [only] = currencies_written(cell)[..] { Some(only) } else { None }
}

/// From `Amount (EUR)` or `Betrag in €`.
pub fn currency_in(heading: &str) -> Option<Currency> {
    let is_name = |word: &&str| {
        let is_abbreviation = word.len() < 3 && word.is_ascii();
        !is_abbreviation
            && (!word.contains(char::is_lowercase) || word.to_lowercase().starts_with("euro"))
    };
    heading.split([' ', '(', ')', '[', ']', '_', '/', ',']).filter(is_name).find_map(currency)
}

/// Whether a row has a date and, in another cell, a number.
pub fn may_be_entry(cells: &[String]) -> bool {
    let dated = cells.iter().position(|cell| date(cell).is_some());
    dated.is_some_and(|dated| {
        cells.iter().enumerate().any(|(at, cell)| at != dated && amount(cell).is_some())
    })
}
