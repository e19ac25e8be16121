//! How a country writes dates and numbers, from `data/locales.txt`.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::Mistyped;
use crate::money::Currency;
use crate::text::{one_line, rows};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

/// Parsed from `en-US`, `de_DE.UTF-8` or `CH`. Only the country matters. The default settles nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Locale {
    /// The ISO 3166 code, in upper case.
    pub country: &'static str,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<char>,
    /// The country's own, which is what `$`, `¥` or `kr` means there.
    pub currency: Option<Currency>,
}

impl Locale {
    /// From an ISO 3166 code. A country that is not listed settles nothing.
    pub fn of_country(code: &str) -> Self {
        let listed =
            rows(include_str!("../../data/locales.txt")).find_map(|(customs, countries)| {
                let mut countries = countries.split(',').filter_map(|it| it.trim().split_once(' '));
                let (country, currency) =
                    countries.find(|(it, _)| it.eq_ignore_ascii_case(code))?;
                let (order, mark) = customs.split_once(' ')?;
                let date_order = match order {
                    "dmy" => Some(DateOrder::DayFirst),
                    "mdy" => Some(DateOrder::MonthFirst),
                    "ymd" => Some(DateOrder::YearFirst),
                    _ => None,
                };
                let decimal_mark = mark.chars().find(|mark| *mark != '-');
                Some(Self { country, date_order, decimal_mark, currency: currency.parse().ok() })
            });
        listed.unwrap_or_default()
    }
}

impl FromStr for Locale {
    type Err = Mistyped;

    fn from_str(text: &str) -> Result<Self, Mistyped> {
        let tag = text.trim().split(['.', '@']).next().unwrap_or_default();
        let locale = Self::of_country(tag.rsplit(['-', '_']).next().unwrap_or_default());
        if locale.country.is_empty() {
            return Err(Mistyped(format!(
                "`{}` is not a locale that Docket knows; give a country's code, like GB, US or en-US",
                one_line(text, 40)
            )));
        }
        Ok(locale)
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.country)
    }
}
