//! What a file can leave open, and what a person says to it.

use std::fmt;

use docket_core::money::Currency;
use docket_core::typed::DateOrder;
use serde::{Deserialize, Serialize};

use crate::Place;

/// Each counts only where the file does not say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers {
    pub currency: Option<Currency>,
    pub date_order: Option<DateOrder>,
    pub spending: Option<Spending>,
    pub fees: Option<Fees>,
}

/// How the file writes money out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spending {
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
        place: Place,
        value: String,
    },
    Spending {
        place: Place,
        value: String,
    },
    Fees {
        place: Place,
        value: String,
    },
    /// Only the currency can tell whether `1.250` is more than a thousand.
    Currency {
        place: Place,
        value: String,
    },
}

impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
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
