//! The words of statements, from the tables in `data/`. They are compared without case, accents,
//! spaces or punctuation, and other scripts are transliterated on both sides.

use std::collections::HashMap;
use std::sync::LazyLock;

use docket_core::text::{comparable_words, fold, rows};

/// A phrase this long is also found inside a compound word.
const COMPOUND_CHARS_MIN: usize = 5;
/// Of the longest phrase.
const PHRASE_WORDS_MAX: usize = 6;

static LISTS: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
    let mut lists: HashMap<_, Vec<_>> = HashMap::new();
    for (name, phrases) in
        rows(include_str!("../data/headings.txt")).chain(rows(include_str!("../data/cells.txt")))
    {
        lists.entry(name).or_default().extend(phrases.split(',').map(fold));
    }
    lists.values_mut().for_each(|list| list.sort());
    lists
});

fn is_listed(list: &str, folded: &str) -> bool {
    LISTS[list].binary_search_by(|phrase| phrase.as_str().cmp(folded)).is_ok()
}

/// A cell's words. Each method takes the name of a list in `data/`.
pub struct CellWords(Vec<String>);

impl CellWords {
    pub fn of(text: &str) -> Self {
        Self(comparable_words(&text[..text.floor_char_boundary(300)]))
    }

    pub fn are(&self, list: &str) -> bool {
        is_listed(list, &self.0.concat())
    }

    pub fn have(&self, list: &str) -> bool {
        (0..self.0.len()).any(|start| self.length_at(start, list).is_some())
    }

    /// "Payment declined" ends with a status, and "Processing fee" does not.
    pub fn end_with(&self, list: &str) -> bool {
        (0..self.0.len()).any(|start| self.length_at(start, list) == Some(self.0.len() - start))
    }

    pub fn have_in_compound(&self, list: &str) -> bool {
        let is_inside = |phrase: &String| {
            phrase.len() >= COMPOUND_CHARS_MIN && self.0.iter().any(|word| word.contains(phrase))
        };
        self.have(list) || LISTS[list].iter().any(is_inside)
    }

    /// A listed phrase, and then at most a date: "Balance as of 1 March".
    pub fn are_label(&self, list: &str) -> bool {
        let is_dating = |word: &String| {
            word.starts_with(|c: char| c.is_ascii_digit())
                || is_listed("dating", word)
                || docket_core::typed::MONTH_NAMES.iter().any(|month| month.name == word)
        };
        self.length_at(0, list).is_some_and(|length| self.0[length..].iter().all(is_dating))
    }

    /// In words, of the longest listed phrase that starts there.
    fn length_at(&self, start: usize, list: &str) -> Option<usize> {
        let mut phrase = String::new();
        let lengths = (1..=PHRASE_WORDS_MAX).zip(&self.0[start..]).filter(|(_, word)| {
            phrase.push_str(word);
            is_listed(list, &phrase)
        });
        lengths.fold(None, |_, (length, _)| Some(length))
    }
}

pub fn is_balance_label(text: &str) -> bool {
    CellWords::of(text).are_label("balance row")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_phrase_is_empty_and_no_flag_means_both_directions() {
        for (name, list) in LISTS.iter() {
            assert!(list.iter().all(|phrase| !phrase.is_empty()), "{name}");
        }
        for flag in &LISTS["flag out"] {
            assert!(!is_listed("flag in", flag), "{flag}");
        }
    }
}
