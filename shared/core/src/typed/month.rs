//! A calendar month.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;

use super::Mistyped;

/// A month of one year, written `2026-03`.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde_with::SerializeDisplay,
    serde_with::DeserializeFromStr,
)]
pub struct Month(Date);

impl Month {
    pub fn of(day: Date) -> Self {
        Self(day.first_of_month())
    }

    pub fn year(self) -> i16 {
        self.0.year()
    }

    /// From 1.
    pub fn number(self) -> i8 {
        self.0.month()
    }

    #[must_use]
    pub fn previous(self) -> Self {
        self.0.yesterday().map_or(self, Self::of)
    }

    pub fn first_day(self) -> Date {
        self.0
    }

    pub fn last_day(self) -> Date {
        self.0.last_of_month()
    }

    #[must_use]
    pub fn next(self) -> Self {
        self.last_day().tomorrow().map_or(self, Self::of)
    }

    /// `March 2026`
    pub fn name(self) -> String {
        self.0.strftime("%B %Y").to_string()
    }
}

impl fmt::Display for Month {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:04}-{:02}", self.year(), self.number())
    }
}

/// Only `2026-03`. For what people type, see [`month`](super::month()).
impl FromStr for Month {
    type Err = Mistyped;

    fn from_str(text: &str) -> Result<Self, Mistyped> {
        format!("{text}-01").parse().map(Self).map_err(|_| not_a_month())
    }
}

pub(super) fn not_a_month() -> Mistyped {
    Mistyped("That is not a month. Type it like 2026-03, March or last month.".into())
}
