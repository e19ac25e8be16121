//! How the tax on a bill is treated. Docket records this, and gives no tax advice.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::text::fold;
use crate::typed::Mistyped;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    Reclaimable,
    NotReclaimable,
    ReverseCharge,
    Import,
    ZeroOrExempt,
    OutsideScope,
}

/// What a bill says about its tax, in words or in codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaxNote {
    ReverseCharge,
    Exempt,
    OutsideScope,
    /// Its tax is no VAT or GST: insurance tax, duty or sales tax.
    OtherTax,
    /// It says that it is no VAT invoice.
    NoTaxInvoice,
}

/// A person's word on the part of a bill at one rate or, with no rate, on all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChosenTreatment {
    pub percent: Option<Decimal>,
    pub treatment: Treatment,
}

impl Treatment {
    pub const ALL: [Self; 6] = [
        Self::Reclaimable,
        Self::NotReclaimable,
        Self::ReverseCharge,
        Self::Import,
        Self::ZeroOrExempt,
        Self::OutsideScope,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reclaimable => "reclaimable",
            Self::NotReclaimable => "not reclaimable",
            Self::ReverseCharge => "reverse charge",
            Self::Import => "import",
            Self::ZeroOrExempt => "zero or exempt",
            Self::OutsideScope => "outside the scope",
        }
    }
}

impl FromStr for Treatment {
    type Err = Mistyped;

    fn from_str(text: &str) -> Result<Self, Mistyped> {
        match fold(text).as_str() {
            "zero" | "zerorated" | "exempt" => Ok(Self::ZeroOrExempt),
            "outside" | "outsidescope" | "outofscope" => Ok(Self::OutsideScope),
            typed => Self::ALL.into_iter().find(|it| fold(it.name()) == typed).ok_or_else(|| {
                Mistyped(format!("The treatments are: {}.", Self::ALL.map(Self::name).join(", ")))
            }),
        }
    }
}

/// `reclaimable`, or `20%: reclaimable`.
impl FromStr for ChosenTreatment {
    type Err = Mistyped;

    fn from_str(text: &str) -> Result<Self, Mistyped> {
        Ok(match text.split_once([':', '=']) {
            Some((rate, name)) => Self { percent: Some(percent(rate)?), treatment: name.parse()? },
            None => Self { percent: None, treatment: text.parse()? },
        })
    }
}

impl fmt::Display for ChosenTreatment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rate = self.percent.map(|percent| format!("{percent}%: ")).unwrap_or_default();
        write!(formatter, "{rate}{}", self.treatment.name())
    }
}

/// `20`, `5,5 %` or `8.875%`.
pub fn percent(text: &str) -> Result<Decimal, Mistyped> {
    let figure = text.trim().trim_end_matches('%').trim().replace(',', ".");
    let percent = figure.parse::<Decimal>().ok().map(|percent| percent.normalize());
    percent
        .filter(|it| (Decimal::ZERO..Decimal::ONE_HUNDRED).contains(it) && it.scale() <= 4)
        .ok_or_else(|| Mistyped("A tax rate is a percentage below 100, such as 20 or 5.5.".into()))
}
