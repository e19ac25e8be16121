//! What a file can leave open, and what a person says to it.

use std::fmt;

use docket_core::money::Currency;
use docket_core::typed::{self, DateOrder, Locale, Mistyped};
use serde::{Deserialize, Serialize};

use crate::FilePosition;

/// Each counts only where the file does not say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers {
    pub currency: Option<Currency>,
    pub date_order: Option<DateOrder>,
    pub spending: Option<SpendingSign>,
    pub fees: Option<Fees>,
}

impl Answers {
    /// These, and behind them the `earlier` ones.
    #[must_use]
    pub fn or(self, earlier: Self) -> Self {
        Self {
            currency: self.currency.or(earlier.currency),
            date_order: self.date_order.or(earlier.date_order),
            spending: self.spending.or(earlier.spending),
            fees: self.fees.or(earlier.fees),
        }
    }

    /// Sets `currency`, `date_order`, `spending` or `fees` from what a person typed.
    pub fn set(&mut self, name: &str, typed: &str) -> Result<(), Mistyped> {
        fn one_of<T: Copy>(typed: &str, choices: &[(&str, T)]) -> Result<Option<T>, Mistyped> {
            let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed.trim()));
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            found
                .map(|(_, it)| Some(*it))
                .ok_or_else(|| Mistyped(format!("Use {}.", names.join(" or "))))
        }
        use DateOrder::{DayFirst, MonthFirst, YearFirst};
        match name {
            "currency" => self.currency = Some(typed::currency(typed, Locale::default())?),
            "date_order" => {
                self.date_order =
                    one_of(typed, &[("dmy", DayFirst), ("mdy", MonthFirst), ("ymd", YearFirst)])?
            }
            "spending" => {
                self.spending = one_of(
                    typed,
                    &[("negative", SpendingSign::Negative), ("positive", SpendingSign::Positive)],
                )?
            }
            _ => {
                self.fees = one_of(typed, &[("included", Fees::Included), ("extra", Fees::Extra)])?
            }
        }
        Ok(())
    }
}

impl Question {
    /// The name that [`Answers::set`] takes its answer under, and the answers that there are.
    pub fn answered_by(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::DateOrder { .. } => ("date_order", &["dmy", "mdy", "ymd"]),
            Self::Spending { .. } => ("spending", &["negative", "positive"]),
            Self::Fees { .. } => ("fees", &["included", "extra"]),
            Self::Currency { .. } | Self::NoCurrency => ("currency", &[]),
        }
    }
}

/// How the file writes money out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpendingSign {
    Negative,
    Positive,
}

/// What a column of fees means for the amount beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fees {
    Included,
    Extra,
}

/// Each quotes a value that shows what is open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Question {
    DateOrder {
        place: FilePosition,
        value: String,
    },
    Spending {
        place: FilePosition,
        value: String,
    },
    Fees {
        place: FilePosition,
        value: String,
    },
    /// Only the currency can tell whether `1.250` is more than a thousand.
    Currency {
        place: FilePosition,
        value: String,
    },
    /// The books need one, though reading does not.
    NoCurrency,
}

impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCurrency => {
                formatter.write_str("The file names no currency. Which is the account in?")
            }
            Self::DateOrder { place, value } => write!(
                formatter,
                "{place}: the date {value} can be read in several ways. Which date order does the bank use?"
            ),
            Self::Spending { place, value } => write!(
                formatter,
                "{place}: the amount {value} could be money in or out. Is spending negative or positive here?"
            ),
            Self::Fees { place, value } => write!(
                formatter,
                "{place}: is the fee of {value} included in the amount, or extra?"
            ),
            Self::Currency { place, value } => write!(
                formatter,
                "{place}: the mark in {value} could group thousands or start decimals. Which currency is it in?"
            ),
        }
    }
}
