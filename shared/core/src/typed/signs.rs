//! The signs and names of currencies, from `data/currencies.txt`.

use crate::money::Currency;
use crate::text::{fold, rows};

/// One currency, or a sign that several share.
#[derive(Debug, Clone, Copy)]
pub struct CurrencySign {
    /// An ISO code, or the shared sign.
    pub name: &'static str,
    codes: &'static str,
    printed: &'static str,
    /// Too common as words to be looked for on a page.
    typed: &'static str,
}

impl CurrencySign {
    pub fn all() -> impl Iterator<Item = Self> {
        rows(include_str!("../../data/currencies.txt")).map(|(heading, spellings)| {
            let (name, codes) = heading.split_once(' ').unwrap_or((heading, heading));
            let (printed, typed) = spellings.split_once('|').unwrap_or((spellings, ""));
            Self { name, codes, printed, typed }
        })
    }

    /// In lower case, without accents.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        self.printed.split(',').map(str::trim)
    }

    /// The commonest first.
    pub fn currencies(self) -> impl Iterator<Item = Currency> {
        self.codes.split(' ').filter_map(|code| code.parse().ok())
    }
}

/// The currencies that a code, a sign or a name can mean.
pub fn currencies_written(text: &str) -> Vec<Currency> {
    if let Ok(currency) = text.parse() {
        return vec![currency];
    }
    let text = text.trim_end_matches('.').to_lowercase();
    let folded = text.chars().all(char::is_alphabetic).then(|| fold(&text));
    let listed = CurrencySign::all().find(|sign| {
        let mut spellings = sign.spellings().chain(sign.typed.split(',').map(str::trim));
        spellings.any(|it| !it.is_empty() && (it == text || Some(it) == folded.as_deref()))
    });
    listed.into_iter().flat_map(CurrencySign::currencies).collect()
}
