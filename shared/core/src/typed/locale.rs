//! How a country writes dates and numbers.

use std::str::FromStr;

use super::Mistyped;
use crate::money::Currency;

const MONTH_FIRST: &str = "US PH PR GU VI";
const YEAR_FIRST: &str = "CN HU JP KR LT SE TW";
/// More than one order is in daily use.
const MIXED_ORDER: &str = "CA ZA";

const DECIMAL_POINT: &str = "AE AU CH CN GB HK IE IL IN JP KE KR LI MT MX MY NG NZ PH PK PR SG TH \
                             TW US";
const DECIMAL_COMMA: &str = "AR AT BE BG BR CL CO CY CZ DE DK EE ES FI FR GR HR HU ID IS IT LT LU \
                             LV NL NO PL PT RO RS RU SE SI SK TR UA UY VN";

/// The countries whose currency shares its sign with others.
const HOME_CURRENCIES: &str = "AR:ARS AU:AUD CA:CAD CL:CLP CN:CNY CO:COP DK:DKK HK:HKD IS:ISK \
                               JP:JPY MX:MXN NO:NOK NZ:NZD PR:USD SE:SEK SG:SGD TW:TWD US:USD";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

/// Parsed from `en-US`, `de_DE.UTF-8` or `CH`. The default settles nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Locale {
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<char>,
    /// What `$`, `¥` or `kr` means here.
    pub currency: Option<Currency>,
}

impl Locale {
    /// From an ISO 3166 code. A country that is not listed settles nothing.
    pub fn of_country(code: &str) -> Self {
        let code = code.to_ascii_uppercase();
        let among = |countries: &str| countries.split(' ').any(|country| country == code);
        let decimal_mark = [(DECIMAL_POINT, '.'), (DECIMAL_COMMA, ',')]
            .into_iter()
            .find_map(|(countries, mark)| among(countries).then_some(mark));
        let date_order = match () {
            () if among(MONTH_FIRST) => Some(DateOrder::MonthFirst),
            () if among(YEAR_FIRST) => Some(DateOrder::YearFirst),
            () if among(MIXED_ORDER) => None,
            () => decimal_mark.map(|_| DateOrder::DayFirst),
        };
        let currency = HOME_CURRENCIES
            .split(' ')
            .find_map(|pair| pair.strip_prefix(&code)?.strip_prefix(':')?.parse().ok());
        Self { date_order, decimal_mark, currency }
    }
}

impl FromStr for Locale {
    type Err = Mistyped;

    fn from_str(text: &str) -> Result<Self, Mistyped> {
        let tag = text.trim().split(['.', '@']).next().unwrap_or_default();
        match tag.rsplit(['-', '_']).next() {
            Some(country) if country.len() == 2 => Ok(Self::of_country(country)),
            _ => Err(Mistyped("Give a language and a country, like en-US.".into())),
        }
    }
}
