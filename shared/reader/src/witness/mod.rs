//! Second sources for a reading's values, which fail in other ways than the first.
//!
//! A witness that disagrees is a doubt about that field.

mod hybrid;
mod payment_code;

pub use self::hybrid::page_against_xml;
pub use self::payment_code::{PaymentCode, check_with_codes};
use crate::Text;

/// The most words that one value is printed as: an IBAN in groups of four.
const VALUE_WORDS_MAX: usize = 9;

/// Whether a run of whole words spells `value`, in just the characters that `counts` picks.
fn is_printed(text: &Text, value: &str, counts: fn(&char) -> bool) -> bool {
    let value: String = value.chars().filter(counts).collect();
    text.pages.iter().any(|page| {
        let bare = page.words.iter().map(|word| word.text.chars().filter(counts).collect());
        let bare: Vec<String> = bare.collect();
        (0..bare.len()).any(|start| {
            let mut rest = Some(value.as_str());
            bare[start..].iter().take(VALUE_WORDS_MAX).any(|word| {
                rest = rest.and_then(|rest| rest.strip_prefix(word.as_str()));
                rest == Some("")
            })
        })
    })
}

/// The country is left out, since a label may run into it.
fn shows_iban(text: &Text, iban: &str) -> bool {
    is_printed(text, iban, char::is_ascii_digit)
}
