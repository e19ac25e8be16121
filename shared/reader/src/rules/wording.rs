//! Finds the phrases of `data/notes.txt`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use docket_core::text::{comparable_words, rows};

/// By heading, each phrase as its words.
static PHRASES: LazyLock<BTreeMap<&str, Vec<Vec<&str>>>> = LazyLock::new(|| {
    let mut table: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (heading, phrases) in rows(include_str!("../../data/notes.txt")) {
        let phrases = phrases.split(',').map(|phrase| phrase.split_whitespace().collect());
        table.entry(heading).or_default().extend(phrases);
    }
    table
});

/// Some text as comparable words.
pub struct Wording(pub Vec<String>);

impl Wording {
    pub fn of(text: &str) -> Self {
        Self(comparable_words(text))
    }

    pub fn says(&self, heading: &str) -> bool {
        self.after(heading).next().is_some()
    }

    /// The words that follow each phrase under the heading.
    pub fn after<'a>(&'a self, heading: &str) -> impl Iterator<Item = &'a [String]> + use<'a> {
        let phrases = PHRASES.get(heading).map_or(&[][..], Vec::as_slice);
        (0..self.0.len()).filter_map(move |start| strip_any(&self.0[start..], phrases))
    }
}

/// The rest of the words, if they start with a phrase under the heading.
pub fn strip<'a>(words: &'a [String], heading: &str) -> Option<&'a [String]> {
    strip_any(words, PHRASES.get(heading)?)
}

fn strip_any<'a>(words: &'a [String], phrases: &[Vec<&str>]) -> Option<&'a [String]> {
    phrases.iter().find_map(|phrase| {
        let (start, rest) = words.split_at_checked(phrase.len())?;
        (start == phrase.as_slice()).then_some(rest)
    })
}
