//! `1.234,50`, `€12`, `(19.00)`, `CHF 1'200.-`

use rust_decimal::Decimal;

use super::{Locale, Mistyped, Number, Shape, currencies_written, tidy};
use crate::money::Currency;

/// A code, a sign or an English name.
pub fn currency(text: &str, locale: Locale) -> Result<Currency, Mistyped> {
    let text = tidy(text)?;
    let meanings = currencies_written(&text);
    settle(&meanings, [locale.currency]).ok_or_else(|| match meanings.as_slice() {
        [first, second, ..] => Mistyped(format!(
            "Several currencies use {text}. Type a code, like {first} or {second}."
        )),
        _ => Mistyped("That is not a currency. Type a three-letter code, like EUR or USD.".into()),
    })
}

/// An amount in `currency`, where that is known. One typed in another currency is refused.
pub fn amount(text: &str, currency: Option<Currency>, locale: Locale) -> Result<Decimal, Mistyped> {
    let written = WrittenAmount::parse(text)?;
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
    let written = WrittenAmount::parse(text)?;
    let named = settle(&written.currencies, [usual, locale.currency]);
    if named.is_none() && usual.is_some() && !written.currencies.is_empty() {
        let example = written.currencies[0];
        return Err(Mistyped(format!(
            "Several currencies use that sign. Type a code, like {example}."
        )));
    }
    Ok((written.value(named.or(usual), locale)?, named))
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

/// An amount taken apart, before anything that it leaves open is settled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WrittenAmount {
    pub number: Number,
    pub is_negative: bool,
    /// Empty if there was no sign or code.
    pub currencies: Vec<Currency>,
}

impl WrittenAmount {
    pub fn parse(text: &str) -> Result<Self, Mistyped> {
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
            let mut meant = currencies_written(sign);
            meant.retain(|currency| currencies.is_empty() || currencies.contains(currency));
            if meant.is_empty() {
                return Err(not_an_amount());
            }
            currencies = meant;
        }
        let number = Number::parse(&figure).ok_or_else(|| match figure.len() {
            ..=15 => not_an_amount(),
            _ => Mistyped("That has too many digits to be an amount.".into()),
        })?;
        Ok(Self { number, is_negative, currencies })
    }

    /// The signed value where `decimal_mark` starts the decimals.
    pub fn value_with(&self, decimal_mark: char) -> Decimal {
        let value = self.number.value_with(decimal_mark);
        if self.is_negative && !value.is_zero() { -value } else { value }
    }

    fn value(&self, currency: Option<Currency>, locale: Locale) -> Result<Decimal, Mistyped> {
        let value = self.value_with(self.decimal_mark(currency, locale)?);
        if let Some(currency) = currency
            && value.normalize().scale() > currency.decimal_places()
        {
            return Err(Mistyped(match currency.decimal_places() {
                0 => format!("{currency} has no decimal places. Type a whole number."),
                places => format!("{currency} has {places} decimal places. Round the amount."),
            }));
        }
        Ok(value)
    }

    fn decimal_mark(&self, currency: Option<Currency>, locale: Locale) -> Result<char, Mistyped> {
        let Shape::Unclear(mark) = self.number.shape else { return Ok('.') };
        let is_decimal_here = locale.decimal_mark.map(|decimal_mark| decimal_mark == mark);
        let has_thousandths = currency.map(|currency| currency.decimal_places() >= 3);
        match (is_decimal_here, has_thousandths) {
            (Some(false), _) | (None, Some(false)) => Ok(if mark == '.' { ',' } else { '.' }),
            (Some(true), Some(true)) => Ok(mark),
            _ => {
                let large = self.number.value;
                let figure =
                    self.number.value_with(mark).to_string().replace('.', &mark.to_string());
                let small = match has_thousandths {
                    Some(true) => format!("{figure}0"),
                    _ => figure[..figure.len() - 1].to_owned(),
                };
                Err(Mistyped(format!("{figure} can be read two ways. Type {large} or {small}.")))
            }
        }
    }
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
