//! What each country's bills look like, from `data/countries.txt`.

use std::sync::LazyLock;

use crate::sheet::date::Order;
use crate::sheet::lexicon::Clue;

pub struct Country {
    pub code: &'static str,
    pub currency: &'static str,
    /// The shared sign, such as `$` or `kr`, that means this country's currency there.
    pub sign: &'static str,
    /// `None` where several orders are in daily use.
    pub order: Option<Order>,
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
    Some(Country {
        code: facts.next()?,
        currency: facts.next()?,
        sign: facts.next()?,
        order: match facts.next()? {
            "dmy" => Some(Order::Dmy),
            "mdy" => Some(Order::Mdy),
            "ymd" => Some(Order::Ymd),
            _ => None,
        },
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
    use docket_core::money::Currency;

    use super::*;

    #[test]
    fn every_row_names_a_real_currency() {
        assert_eq!(all().len(), rows().count());
        for country in all() {
            assert!(country.currency.parse::<Currency>().is_ok(), "{}", country.code);
        }
    }
}
