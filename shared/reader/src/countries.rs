//! What gives away each country on a bill, from `data/countries.txt`, beside its locale.

use std::sync::LazyLock;

use docket_core::typed::{CurrencySign, DateOrder, Locale};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clue {
    Name,
    City,
    /// A tax, register or company form found only there.
    Institution,
    Habit,
}

pub struct Country {
    pub code: &'static str,
    pub currency: &'static str,
    /// The shared sign, such as `$` or `kr`, that means this country's currency there.
    pub sign: &'static str,
    /// `None` where several orders are in daily use.
    pub order: Option<DateOrder>,
    pub calling_code: &'static str,
    pub domain: &'static str,
    /// Comma-separated phrases.
    pub clues: [(Clue, &'static str); 4],
}

static COUNTRIES: LazyLock<Vec<Country>> = LazyLock::new(|| rows().filter_map(parse).collect());

fn rows() -> impl Iterator<Item = &'static str> {
    include_str!("../data/countries.txt").lines().filter(|row| !row.starts_with("//"))
}

fn parse(row: &'static str) -> Option<Country> {
    let mut columns = row.split('|');
    let mut facts = columns.next()?.split_whitespace();
    let locale = Locale::of_country(facts.next()?);
    let currency = locale.currency?;
    let is_shared = |sign: &CurrencySign| {
        sign.name != currency.code() && sign.currencies().any(|it| it == currency)
    };
    Some(Country {
        code: locale.country,
        currency: currency.code(),
        sign: CurrencySign::all().find(is_shared).map_or("", |sign| sign.name),
        order: locale.date_order,
        calling_code: facts.next()?,
        domain: facts.next()?,
        clues: [Clue::Name, Clue::City, Clue::Institution, Clue::Habit]
            .map(|clue| (clue, columns.next().unwrap_or_default())),
    })
}

pub fn all() -> &'static [Country] {
    &COUNTRIES
}

pub fn find(code: &str) -> Option<&'static Country> {
    all().iter().find(|country| country.code == code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_country_has_a_locale() {
        assert_eq!(all().len(), rows().count());
    }
}
