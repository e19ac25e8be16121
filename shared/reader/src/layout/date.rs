//! Finds where a printed date or time ends.

use docket_core::typed::{DATE_FILLERS, WrittenDate};
use jiff::civil::Time;

/// Reads the date that `text` starts with, and gives its length.
pub fn scan(text: &str) -> Option<(usize, WrittenDate)> {
    [numeric, day_then_month, month_then_day, year_then_month].into_iter().find_map(|form| {
        let mut cursor = DateScanner(text);
        let date = form(&mut cursor)?;
        Some((text.len() - cursor.0.len(), date))
    })
}

/// Reads `9:05`, `21:05:33`, `9:05 PM` or `21h05`, and gives its length.
pub fn scan_time(text: &str) -> Option<(usize, Time)> {
    let mut cursor = DateScanner(text);
    let hour: i8 = cursor.digits(1..=2)?.parse().ok()?;
    cursor.one_of(":h")?;
    let minute = cursor.digits(2..=2)?.parse().ok()?;
    let mut ahead = cursor;
    if ahead.one_of(":").and_then(|_| ahead.digits(2..=2)).is_some() {
        cursor = ahead;
    }
    ahead = cursor;
    ahead.skip(" \t");
    let hour = match ahead.letters().to_ascii_lowercase().as_str() {
        "pm" | "p" if hour < 12 => hour + 12,
        "am" | "a" if hour == 12 => 0,
        _ => hour,
    };
    // Seconds are dropped: a receipt and its card slip differ in them.
    Some((text.len() - cursor.0.len(), Time::new(hour, minute, 0, 0).ok()?))
}

fn numeric(cursor: &mut DateScanner<'_>) -> Option<WrittenDate> {
    let first = cursor.digits(1..=4)?;
    let separator = cursor.separator()?;
    let second = cursor.digits(1..=2)?;
    let second_separator = cursor.separator();
    if second_separator.is_none() {
        cursor.one_of(" ")?;
    }
    if first.len() == 4 {
        let day = cursor.last_part(&[2, 1])?;
        return WrittenDate::new([first, second, day], None)
            .filter(|_| second_separator == Some(separator));
    }
    let third = cursor.last_part(&[4, 2])?;
    // OCR drops or bends a dot now and then, but "12.05 20" is a price and a count.
    let is_bent =
        separator == '.' && third.len() == 4 && second.len() == 2 && third.starts_with("20");
    let runs_on = cursor.0.strip_prefix(separator).is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_digit())
            && scan_time(rest).is_none()
            && third.len() == 2
    });
    if first.len() == 3 || runs_on || (second_separator != Some(separator) && !is_bent) {
        return None;
    }
    WrittenDate::new([first, second, third], Some(separator))
}

/// `7. Mai 2014`, `1er mars 2024`, `3 de abril de 2023`, `04-MAR-18`, `18Mar'17`
fn day_then_month(cursor: &mut DateScanner<'_>) -> Option<WrittenDate> {
    let day = cursor.digits(1..=2)?;
    cursor.filler();
    let month = cursor.letters();
    cursor.filler();
    WrittenDate::new([day, month, cursor.year()?], None)
}

/// `April 13th, 2023`, `Mar18'17`
fn month_then_day(cursor: &mut DateScanner<'_>) -> Option<WrittenDate> {
    let month = cursor.letters();
    cursor.skip(" \t.-/");
    let day = cursor.digits(1..=2)?;
    // "Mars 12.50" is a price.
    if cursor.0.starts_with(['.', ',']) && DateScanner(&cursor.0[1..]).digit_count() == 2 {
        return None;
    }
    cursor.filler();
    WrittenDate::new([month, day, cursor.year()?], None)
}

/// `2023-Apr-13`
fn year_then_month(cursor: &mut DateScanner<'_>) -> Option<WrittenDate> {
    let year = cursor.digits(4..=4)?;
    let separator = cursor.one_of("-/")?;
    let month = cursor.letters();
    cursor.0 = cursor.0.strip_prefix(separator)?;
    WrittenDate::new([year, month, cursor.digits(1..=2)?], None)
}

#[derive(Clone, Copy)]
struct DateScanner<'a>(&'a str);

impl<'a> DateScanner<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    fn digit_count(&self) -> usize {
        self.0.bytes().take(16).take_while(u8::is_ascii_digit).count()
    }

    fn digits(&mut self, lengths: std::ops::RangeInclusive<usize>) -> Option<&'a str> {
        let length = self.digit_count();
        lengths.contains(&length).then(|| self.take(length))
    }

    /// The digits that end a date, which OCR may have run into the time that follows.
    fn last_part(&mut self, lengths: &[usize]) -> Option<&'a str> {
        let count = self.digit_count();
        let fits = |length: &&usize| {
            count == **length || (count > **length && scan_time(&self.0[**length..]).is_some())
        };
        let length = *lengths.iter().find(fits)?;
        Some(self.take(length))
    }

    /// A year after a month's name, and not the start of a time or a price, nor a day before its year.
    fn year(&mut self) -> Option<&'a str> {
        let year = self.last_part(&[4, 2])?;
        let mut ahead = *self;
        let goes_on = ahead.one_of(":.,").is_some() && ahead.digit_count() > 0
            || self.0.strip_prefix(", ").is_some_and(|rest| DateScanner(rest).digit_count() == 4);
        (year.len() == 4 || !goes_on).then_some(year)
    }

    fn letters(&mut self) -> &'a str {
        self.take(self.0.find(|c: char| !c.is_alphabetic()).unwrap_or(self.0.len()))
    }

    fn one_of(&mut self, set: &str) -> Option<char> {
        let next = self.0.chars().next().filter(|c| set.contains(*c))?;
        self.take(next.len_utf8());
        Some(next)
    }

    fn skip(&mut self, set: &str) {
        for _ in 0..4 {
            self.one_of(set);
        }
    }

    fn separator(&mut self) -> Option<char> {
        let mut ahead = *self;
        ahead.one_of(" ");
        let separator = ahead.one_of("./-")?;
        ahead.one_of(" ");
        *self = ahead;
        Some(separator)
    }

    /// Punctuation, ordinal endings and small words between the parts of a date.
    fn filler(&mut self) {
        for _ in 0..3 {
            self.skip(" \t.,-/'°");
            let mut ahead = *self;
            let word = ahead.letters();
            if DATE_FILLERS.iter().any(|small| small.eq_ignore_ascii_case(word)) {
                *self = ahead;
            }
        }
    }
}
