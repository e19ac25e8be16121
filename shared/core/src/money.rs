//! Decimal amounts and ISO 4217 currencies.

use std::fmt;
use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy, dec};
use serde::{Deserialize, Serialize};

/// Above any real bill in any currency, and low enough that no sum of bills can overflow.
pub const AMOUNT_MAX: Decimal = dec!(999_999_999_999_999);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Currency(iso_currency::Currency);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("that is not a currency; use a three-letter code such as EUR or USD")]
pub struct UnknownCurrency;

impl Currency {
    pub fn code(self) -> &'static str {
        self.0.code()
    }

    pub fn decimal_places(self) -> u32 {
        self.0.exponent().map_or(2, u32::from)
    }
}

impl FromStr for Currency {
    type Err = UnknownCurrency;

    fn from_str(code: &str) -> Result<Self, UnknownCurrency> {
        let code = code.trim().to_ascii_uppercase();
        iso_currency::Currency::from_code(&code).map(Self).ok_or(UnknownCurrency)
    }
}

impl TryFrom<String> for Currency {
    type Error = UnknownCurrency;

    fn try_from(code: String) -> Result<Self, UnknownCurrency> {
        code.parse()
    }
}

impl From<Currency> for String {
    fn from(currency: Currency) -> Self {
        currency.code().to_owned()
    }
}

impl Ord for Currency {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.code().cmp(other.code())
    }
}

impl PartialOrd for Currency {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.code())
    }
}

/// The amount with its currency's own decimal places; two when the currency is unknown.
pub fn in_minor_units(amount: Decimal, currency: Option<Currency>) -> Decimal {
    let places = currency.map_or(2, Currency::decimal_places);
    let mut amount = amount.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero);
    amount.rescale(places);
    if amount.is_zero() {
        amount.set_sign_positive(true);
    }
    amount
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    pub amount: Decimal,
    pub currency: Currency,
}

impl Money {
    pub fn new(amount: Decimal, currency: Currency) -> Self {
        Self { amount: in_minor_units(amount, Some(currency)), currency }
    }
}

/// `119.00 EUR`
impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.amount, self.currency)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(amount: Decimal, code: &str) -> String {
        Money::new(amount, code.parse().unwrap()).to_string()
    }

    #[test]
    fn amounts_carry_their_currencys_decimal_places() {
        assert_eq!(shown(dec!(119), "eur"), "119.00 EUR");
        assert_eq!(shown(dec!(1200.00), "JPY"), "1200 JPY");
        assert_eq!(shown(dec!(-1.5), "KWD"), "-1.500 KWD");
        assert_eq!(shown(-dec!(0.00), "USD"), "0.00 USD");
    }

    #[test]
    fn money_is_stored_as_text() {
        let money = Money::new(dec!(0.1), "USD".parse().unwrap());
        assert_eq!(serde_json::to_string(&money).unwrap(), r#"{"amount":"0.10","currency":"USD"}"#);
        assert_eq!("EURO".parse::<Currency>(), Err(UnknownCurrency));
    }
}
