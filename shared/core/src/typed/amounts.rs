//! `1.234,50`, `€12`, `(19.00)`, `CHF 1'200.-`

use rust_decimal::Decimal;

use super::{Locale, Mistyped, tidy};
use crate::money::{AMOUNT_MAX, Currency};

const DOLLARS: &str = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP";

/// Signs and names in lower case, and the currencies that each can mean.
const SIGNS: [(&str, &str); 24] = [
    ("€ euro euros", "EUR"),
    ("£ pound pounds sterling", "GBP"),
    ("$ dollar dollars", DOLLARS),
    ("us$ $us", "USD"),
    ("c$ ca$ can$", "CAD"),
    ("a$ au$", "AUD"),
    ("nz$", "NZD"),
    ("s$", "SGD"),
    ("hk$", "HKD"),
    ("mx$", "MXN"),
    ("r$", "BRL"),
    ("¥", "JPY CNY"),
    ("円 yen", "JPY"),
    ("元 yuan rmb", "CNY"),
    ("kr", "SEK NOK DKK ISK"),
    ("fr sfr franc francs franken", "CHF"),
    ("₹", "INR"),
    ("₩", "KRW"),
    ("₺", "TRY"),
    ("₪", "ILS"),
    ("zł zl", "PLN"),
    ("kč kc", "CZK"),
    ("ft", "HUF"),
    ("rm", "MYR"),
];

/// A code, a sign or an English name.
pub fn currency(text: &str, locale: Locale) -> Result<Currency, Mistyped> {
    let text = tidy(text)?;
    let meanings = meanings(&text);
    settle(&meanings, [locale.currency]).ok_or_else(|| match meanings.as_slice() {
        [first, second, ..] => Mistyped(format!(
            "Several currencies use {text}. Type a code, like {first} or {second}."
        )),
        _ => Mistyped("That is not a currency. Type a three-letter code, like EUR or USD.".into()),
    })
}

/// An amount in `currency`, where that is known. One typed in another currency is refused.
pub fn amount(text: &str, currency: Option<Currency>, locale: Locale) -> Result<Decimal, Mistyped> {
    let written = Written::of(text)?;
    if let Some(currency) = currency
        && !written.currencies.is_empty()
        && !written.currencies.contains(&currency)
    {
        return Err(Mistyped(format!(
            "That amount is not in {currency}. Change the currency, or type the number alone."
        )));
    }
    written.value(settle(&written.currencies, [locale.currency]).or(currency), locale)
}

/// An amount, and its currency if the text names one. `usual` is what it is in otherwise.
pub fn money(
    text: &str,
    usual: Option<Currency>,
    locale: Locale,
) -> Result<(Decimal, Option<Currency>), Mistyped> {
    let written = Written::of(text)?;
    let named = settle(&written.currencies, [usual, locale.currency]);
    if named.is_none() && usual.is_some() && !written.currencies.is_empty() {
        let example = written.currencies[0];
        return Err(Mistyped(format!(
            "Several currencies use that sign. Type a code, like {example}."
        )));
    }
    Ok((written.value(named.or(usual), locale)?, named))
}

fn meanings(sign: &str) -> Vec<Currency> {
    let sign = sign.trim_end_matches('.').to_lowercase();
    let listed = SIGNS.iter().find(|(signs, _)| signs.split(' ').any(|known| known == sign));
    match listed {
        Some((_, codes)) => codes.split(' ').filter_map(|code| code.parse().ok()).collect(),
        None => sign.parse().into_iter().collect(),
    }
}

fn settle<const N: usize>(meanings: &[Currency], hints: [Option<Currency>; N]) -> Option<Currency> {
    match meanings {
        [only] => Some(*only),
        _ => hints.into_iter().flatten().find(|hint| meanings.contains(hint)),
    }
}

fn not_an_amount() -> Mistyped {
    Mistyped("That is not an amount. Type it like 1234.50 or 1.234,50.".into())
}

/// An amount taken apart, before its separators are understood.
struct Written {
    /// From the first digit to the last.
    figure: String,
    is_negative: bool,
    /// Empty if there was no sign or code.
    currencies: Vec<Currency>,
}

impl Written {
    fn of(text: &str) -> Result<Self, Mistyped> {
        let text = tidy(text)?;
        let start = text.find(|c: char| c.is_ascii_digit()).ok_or_else(not_an_amount)?;
        let end = text.rfind(|c: char| c.is_ascii_digit()).ok_or_else(not_an_amount)? + 1;
        let (mut before, mut figure, after) =
            (&text[..start], text[start..end].to_owned(), &text[end..]);
        // `.50` is half a unit, but the point of `Fr.50` belongs to the abbreviation.
        if let Some(rest) = before.strip_suffix(['.', ','])
            && !rest.ends_with(char::is_alphabetic)
        {
            (before, figure) = (rest, format!("0.{figure}"));
        }
        // The dash of `12,-` stands for no cents, and is no minus.
        let after =
            after.strip_prefix(['.', ',']).map_or(after, |rest| rest.trim_start_matches('-'));

        let around = format!("{before} {after}");
        let marks: String = around.chars().filter(|c| "+-()".contains(*c)).collect();
        let is_negative = match marks.as_str() {
            "" | "+" => false,
            "-" | "()" => true,
            _ => return Err(not_an_amount()),
        };
        let mut currencies: Vec<Currency> = Vec::new();
        for sign in around.split(['+', '-', '(', ')', ' ']).filter(|sign| !sign.is_empty()) {
            let mut meant = meanings(sign);
            meant.retain(|currency| currencies.is_empty() || currencies.contains(currency));
            if meant.is_empty() {
                return Err(not_an_amount());
            }
            currencies = meant;
        }
        Ok(Self { figure, is_negative, currencies })
    }

    fn value(&self, currency: Option<Currency>, locale: Locale) -> Result<Decimal, Mistyped> {
        let (whole, fraction) = self.split(currency, locale)?;
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let whole = ungrouped(whole).filter(|whole| is_digits(whole) && is_digits(fraction));
        let whole = whole.ok_or_else(not_an_amount)?;

        if let Some(currency) = currency
            && fraction.trim_end_matches('0').len() > currency.decimal_places() as usize
        {
            return Err(Mistyped(match currency.decimal_places() {
                0 => format!("{currency} has no decimal places. Type a whole number."),
                places => format!("{currency} has {places} decimal places. Round the amount."),
            }));
        }
        let value = Decimal::from_str_exact(format!("{whole}.{fraction}").trim_end_matches('.'));
        match value.ok().filter(|value| *value <= AMOUNT_MAX) {
            Some(value) if self.is_negative && !value.is_zero() => Ok(-value),
            Some(value) => Ok(value),
            None => Err(Mistyped("That has too many digits to be an amount.".into())),
        }
    }

    /// What stands before and after the decimal mark.
    fn split(&self, currency: Option<Currency>, locale: Locale) -> Result<(&str, &str), Mistyped> {
        let figure = self.figure.as_str();
        let Some((whole, fraction)) = figure.rsplit_once(['.', ',']) else {
            return Ok((figure, ""));
        };
        let mark = char::from(figure.as_bytes()[whole.len()]);
        if whole.contains(mark) {
            return Ok((figure, ""));
        }
        if fraction.len() != 3 || whole.len() > 3 || whole.starts_with('0') {
            return Ok((whole, fraction));
        }
        let is_decimal_here = locale.decimal_mark.map(|decimal_mark| decimal_mark == mark);
        let has_thousandths = currency.map(|currency| currency.decimal_places() >= 3);
        match (is_decimal_here, has_thousandths) {
            (Some(false), _) | (None, Some(false)) => Ok((figure, "")),
            (Some(true), Some(true)) => Ok((whole, fraction)),
            _ => {
                let small = match has_thousandths {
                    Some(true) => format!("{figure}0"),
                    _ => figure[..figure.floor_char_boundary(figure.len() - 1)].to_owned(),
                };
                Err(Mistyped(format!(
                    "{figure} can be read two ways. Type {whole}{fraction} or {small}."
                )))
            }
        }
    }
}

/// The digits of `1,234,567`, `1 234` or India's `12,34,567`, if the groups are regular.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| ['.', ',', ' ', '\''].contains(c)) else {
        return Some(whole.to_owned());
    };
    let groups: Vec<_> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let all_of = |len: usize| middle.iter().all(|group| group.len() == len);
    let is_regular = (1..=3).contains(&first.len()) && last.len() == 3 && (all_of(3) || all_of(2));
    is_regular.then(|| groups.concat())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rust_decimal::dec;

    use super::*;

    /// The amount, or the refusal.
    fn read(text: &str, currency: &str, country: &str) -> String {
        amount(text, currency.parse().ok(), Locale::of_country(country))
            .map_or_else(|refusal| refusal.0, |amount| amount.to_string())
    }

    #[test]
    fn amounts_are_read_as_people_write_them() {
        for (text, meant) in [
            ("1.234,50", "1234.50"),
            ("1,234.50", "1234.50"),
            ("1\u{202f}234,5 €", "1234.5"),
            ("CHF 1’200.–", "1200"),
            ("Fr.50", "50"),
            ("12,-", "12"),
            ("€12", "12"),
            ("$ .50", "0.50"),
            ("$12.50 USD", "12.50"),
            ("−19,00 eur", "-19.00"),
            ("(£19.00)", "-19.00"),
            ("19.00-", "-19.00"),
            ("-0", "0"),
            ("₹12,34,567.00", "1234567.00"),
            ("1.234.567", "1234567"),
            ("１２００円", "1200"),
        ] {
            assert_eq!(read(text, "", ""), meant, "{text}");
        }
    }

    #[test]
    fn what_is_not_an_amount_is_refused() {
        for text in ["", "abc", "1.2.3", "12 34", "1,23.45", "1e5", "12k", "--5", "1+1", "€5 USD"]
        {
            assert_eq!(read(text, "", ""), not_an_amount().0, "{text}");
        }
        assert_eq!(read(&"9".repeat(40), "", ""), "That has too many digits to be an amount.");
    }

    #[test]
    fn three_digits_after_one_mark_need_a_currency_or_a_locale() {
        assert_eq!(read("1.234", "EUR", ""), "1234");
        assert_eq!(read("1.234", "", "DE"), "1234");
        assert_eq!(read("1.234", "KWD", "GB"), "1.234");
        assert_eq!(read("1.234", "", ""), "1.234 can be read two ways. Type 1234 or 1.23.");
        assert_eq!(read("1.000", "USD", "US"), "1.000 can be read two ways. Type 1000 or 1.00.");
        assert_eq!(read("1.234", "KWD", ""), "1.234 can be read two ways. Type 1234 or 1.2340.");
        assert_eq!(read("1.2340", "KWD", ""), "1.2340");
    }

    #[test]
    fn an_amount_must_fit_its_currency() {
        assert_eq!(read("1200.00", "JPY", ""), "1200.00");
        assert_eq!(read("12.5", "JPY", ""), "JPY has no decimal places. Type a whole number.");
        assert_eq!(read("0.125", "EUR", ""), "EUR has 2 decimal places. Round the amount.");
        assert_eq!(read("$12", "CAD", "US"), "12");
        assert!(read("$12", "EUR", "").starts_with("That amount is not in EUR."));
    }

    #[test]
    fn a_shared_sign_is_settled_by_the_bill_or_the_country_and_never_guessed() {
        let (anywhere, canada) = (Locale::default(), Locale::of_country("CA"));
        let code = |code: &str| code.parse::<Currency>().ok();
        assert_eq!(currency("Euro", anywhere).ok(), code("EUR"));
        assert_eq!(currency("$", canada).ok(), code("CAD"));
        assert_eq!(
            currency("$", anywhere).unwrap_err().0,
            "Several currencies use $. Type a code, like USD or CAD."
        );
        assert_eq!(money("$5", code("USD"), canada), Ok((dec!(5), code("USD"))));
        assert_eq!(money("£5", code("USD"), canada), Ok((dec!(5), code("GBP"))));
        assert_eq!(money("5", code("USD"), canada), Ok((dec!(5), None)));
        assert!(money("$5", code("EUR"), anywhere).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_amount_with_cents_means_the_same_in_every_country(
            cents in prop_oneof![-200_000i64..200_000, -99_999_999_999i64..99_999_999_999],
            (group, mark) in prop::sample::select(vec![(",", '.'), (".", ','), (" ", ','), ("'", '.'), ("", ',')]),
            country in prop::sample::select(vec!["", "US", "DE", "CH"]),
        ) {
            let digits = (cents.abs() / 100).to_string();
            let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
            let sign = if cents < 0 { "-" } else { "" };
            let text = format!("{sign}{}{mark}{:02} €", groups.join(group), cents.abs() % 100);
            prop_assert_eq!(read(&text, "", country), Decimal::new(cents, 2).to_string());
        }
    }
}
