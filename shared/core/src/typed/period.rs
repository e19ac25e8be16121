//! The stretch of days that books are searched, totalled and exported by.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Locale, Mistyped, Month, date, month, tidy};

const YEARS_MAX: i16 = 10;

/// Both days are in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub first: Date,
    pub last: Date,
}

impl From<Month> for Period {
    fn from(month: Month) -> Self {
        Self { first: month.first_day(), last: month.last_day() }
    }
}

impl Period {
    pub const ALL: Self =
        Self { first: Date::constant(1900, 1, 1), last: Date::constant(2200, 1, 1) };

    /// From `before` days before this one to `after` days after it.
    pub fn around(day: Date, before: i32, after: i32) -> Self {
        Self { first: day, last: day }.widened(before, after)
    }

    #[must_use]
    pub fn widened(self, before: i32, after: i32) -> Self {
        let first = self.first.saturating_sub(before.days());
        Self { first, last: self.last.saturating_add(after.days()) }
    }

    /// The shortest that holds both.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        (first <= last).then_some(Self { first, last })
    }

    pub fn contains(self, day: Date) -> bool {
        (self.first..=self.last).contains(&day)
    }

    /// Every month that it touches, in order.
    pub fn months(self) -> Vec<Month> {
        let days = self.first.first_of_month().series(1.month());
        days.take_while(|day| *day <= self.last).map(Month::of).collect()
    }

    /// The month that it is exactly.
    pub fn as_month(self) -> Option<Month> {
        Some(Month::of(self.first)).filter(|month| self == Self::from(*month))
    }

    /// `March 2026`, or `1 January 2026 to 31 March 2026`.
    pub fn name(self) -> String {
        let [first, last] = [self.first, self.last].map(|day| day.strftime("%-d %B %Y"));
        self.as_month().map_or_else(|| format!("{first} to {last}"), Month::name)
    }

    fn of_months(first: Date, months: i32) -> Self {
        let last = first.saturating_add((months - 1).months()).last_of_month();
        Self { first, last }
    }
}

/// As [`period`] takes it.
impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_month() {
            Some(month) => month.fmt(formatter),
            None => write!(formatter, "{}..{}", self.first, self.last),
        }
    }
}

/// `2026-03`, `2026-Q1`, `2026`, `last quarter` or `FROM..TO`. Years and their quarters begin in the
/// month `year_start`, and a year is named for the one in which it begins.
pub fn period(text: &str, today: Date, locale: Locale, year_start: i8) -> Result<Period, Mistyped> {
    let text = tidy(text)?.to_lowercase();
    let one = |text: &str| named(text.trim(), today, year_start);
    let Some((from, to)) = text.split_once("..") else { return one(&text) };
    let end =
        |text| one(text).or_else(|_| date(text, today, locale).map(|it| Period::around(it, 0, 0)));
    let (first, last) = (end(from)?.first, end(to)?.last);
    if last < first {
        return Err(Mistyped(
            "That period ends before it starts. Put the earlier day first.".into(),
        ));
    }
    if last.year() - first.year() > YEARS_MAX {
        return Err(Mistyped(format!("A period can be {YEARS_MAX} years long at most.")));
    }
    Ok(Period { first, last })
}

fn named(text: &str, today: Date, year_start: i8) -> Result<Period, Mistyped> {
    let into_year = i32::from((today.month() - year_start).rem_euclid(12));
    let back = |months: i32| today.first_of_month().saturating_sub(months.months());
    let start_of = |year: &str| {
        Date::new(year.parse().ok().filter(|it| (1900..2200).contains(it))?, year_start, 1).ok()
    };
    let words: Vec<_> = text.split([' ', '-', '/']).filter(|word| !word.is_empty()).collect();
    let quarter = |word: &str| {
        ["q1", "q2", "q3", "q4"].iter().zip(0..).find(|it| *it.0 == word).map(|it| it.1)
    };
    let of_quarter = |year: &str, word: &str| {
        let months: i32 = quarter(word)? * 3;
        Some(Period::of_months(start_of(year)?.saturating_add(months.months()), 3))
    };
    let found = match words[..] {
        ["this", "quarter"] => Some(Period::of_months(back(into_year % 3), 3)),
        ["last", "quarter"] => Some(Period::of_months(back(into_year % 3 + 3), 3)),
        ["this", "year"] => Some(Period::of_months(back(into_year), 12)),
        ["last", "year"] => Some(Period::of_months(back(into_year + 12), 12)),
        [one, other] => of_quarter(one, other).or_else(|| of_quarter(other, one)),
        [word] => match word.split_at_checked(4) {
            Some((year, "")) => start_of(year).map(|first| Period::of_months(first, 12)),
            parts => parts.and_then(|(year, word)| of_quarter(year, word)),
        },
        _ => None,
    };
    found.or_else(|| month(text, today).ok().map(Period::from)).ok_or_else(|| {
        let forms = "2026-03, 2026-Q1, 2026, last quarter or 2026-01-15..2026-02-14";
        Mistyped(format!("That is not a period. Type it like {forms}."))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, year_start: i8) -> Result<String, Mistyped> {
        let today = Date::constant(2026, 5, 20);
        period(text, today, Locale::default(), year_start).map(|period| period.to_string())
    }

    #[test]
    fn periods_follow_the_financial_year() {
        for (text, year_start, days) in [
            ("March", 4, "2026-03"),
            ("2026-Q1", 1, "2026-01-01..2026-03-31"),
            ("q4 2025", 4, "2026-01-01..2026-03-31"),
            ("2025", 4, "2025-04-01..2026-03-31"),
            ("last quarter", 3, "2025-12-01..2026-02-28"),
            ("this year", 7, "2025-07-01..2026-06-30"),
            ("2026-01..2026-02-14", 1, "2026-01-01..2026-02-14"),
        ] {
            assert_eq!(read(text, year_start).as_deref(), Ok(days), "{text}");
        }
    }

    #[test]
    fn what_is_no_period_is_refused_with_the_cause() {
        for (text, cause) in
            [("2026-Q5", "not a period"), ("2026..2025", "ends before"), ("1990..2026", "10 years")]
        {
            assert!(read(text, 1).unwrap_err().0.contains(cause), "{text}");
        }
    }
}
