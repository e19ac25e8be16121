//! What a bill comes to in the books: its parts by tax treatment, and its worth in the home currency.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::money::Money;
use crate::tax::Treatment;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Valuation {
    /// In the bill's currency. They add up to its total exactly.
    pub shares: Vec<Share>,
    /// Absent with no home currency, or no rate.
    pub home: Option<HomeAmount>,
}

/// The part of one bill that is taxed at one rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub percent: Option<Decimal>,
    pub net: Decimal,
    pub tax: Decimal,
    pub treatment: Treatment,
    /// The paper does not support a reclaim of this tax.
    pub lacks_evidence: bool,
    /// The books have no tax id to judge this tax by, and neither the paper nor a person has said.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unassessed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct HomeAmount {
    pub total: Money,
    pub tax: Decimal,
    /// Units of the home currency for one of the bill's.
    pub rate: Decimal,
    pub rate_date: Option<Date>,
    pub source: RateSource,
}

/// In order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RateSource {
    SameCurrency,
    Typed,
    Printed,
    Ecb,
    Bank,
}

impl RateSource {
    pub fn name(self) -> &'static str {
        match self {
            Self::SameCurrency => "same currency",
            Self::Typed => "typed",
            Self::Printed => "printed on the bill",
            Self::Ecb => "ECB",
            Self::Bank => "charged by the bank",
        }
    }
}

impl Valuation {
    pub fn reclaimable_tax(&self) -> Decimal {
        let reclaimable = self.shares.iter().filter(|it| it.treatment == Treatment::Reclaimable);
        reclaimable.map(|share| share.tax).sum()
    }

    /// The shares in the home currency. The last takes the rounding, so they add up exactly.
    pub fn home_shares(&self) -> Option<Vec<Share>> {
        let home = self.home?;
        let convert = |amount: Decimal| {
            Money::new(amount.saturating_mul(home.rate), home.total.currency).amount
        };
        let converted = |it: &Share| Share { net: convert(it.net), tax: convert(it.tax), ..*it };
        let mut shares: Vec<_> = self.shares.iter().map(converted).collect();
        let tax_rounding = home.tax - shares.iter().map(|it| it.tax).sum::<Decimal>();
        if let Some(at) = self.shares.iter().rposition(|it| !it.tax.is_zero()) {
            shares[at].tax += tax_rounding;
        }
        let rounding = home.total.amount - shares.iter().map(|it| it.net + it.tax).sum::<Decimal>();
        shares.last_mut()?.net += rounding;
        Some(shares)
    }
}
