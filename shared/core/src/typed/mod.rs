//! Amounts, dates, months and currencies as people, bills and banks write them.
//!
//! What could mean two things is settled by the [`Locale`] or the currency, or else refused.

mod amounts;
mod calendar;
mod locale;
mod month;
mod number;
mod period;
mod signs;
mod written_date;

pub use amounts::{WrittenAmount, amount, currency, money};
pub use calendar::{date, due_date, month};
pub use locale::{DateOrder, Locale};
pub use month::Month;
pub use number::{Number, Shape};
pub use period::{Period, period};
pub use signs::{CurrencySign, currencies_written};
pub use written_date::{DATE_FILLERS, MONTH_NAMES, MonthName, WrittenDate};

use crate::text::one_line;

/// Longer than any amount or date, and short enough to quote in a message.
const TYPED_CHARS_MAX: usize = 60;

/// A sentence that says what to type instead. It may quote what was typed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mistyped(pub String);

/// Undoes what keyboards and pasting add: odd spaces, dashes, apostrophes and full-width forms.
fn tidy(text: &str) -> Result<String, Mistyped> {
    let line = one_line(text, TYPED_CHARS_MAX + 1);
    if line.chars().count() > TYPED_CHARS_MAX {
        return Err(Mistyped(format!("That is longer than {TYPED_CHARS_MAX} characters.")));
    }
    let plain = |c: char| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '’' | '‘' | '´' => '\'',
        '！'..='～' => char::from((c as u32 - 0xFEE0) as u8),
        '￥' => '¥',
        c => c,
    };
    Ok(line.chars().map(plain).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_a_value_or_a_short_sentence(text in "([0-9]{1,9}|[-.,/() '€$]|mar|\\PC){0,12}") {
            let (today, locale) = (jiff::civil::date(2026, 4, 2), Locale::default());
            let refusals = [
                amount(&text, None, locale).err(),
                currency(&text, locale).err(),
                date(&text, today, locale).err(),
                month(&text, today).err(),
            ];
            for Mistyped(sentence) in refusals.into_iter().flatten() {
                prop_assert!(sentence.ends_with('.') && sentence.chars().count() < 200, "{sentence}");
            }
        }
    }
}
