//! Compares company names.

use docket_core::text::comparable_words;

use crate::preferences::OwnNames;
use crate::sheet::lexicon::{self, Party, Term};

/// Close enough to be one name with a slip of OCR in it.
const SIMILARITY_MIN: f64 = 0.88;
/// A shorter name is found inside other names by chance.
const NAME_CHARS_MIN: usize = 4;

/// The name without case, accents, spaces or its legal form.
pub fn key(name: &str) -> String {
    let mut words = comparable_words(name);
    let is_form =
        |word: &String| word == "sdn" || lexicon::means(word, Term::Party(Party::LegalForm));
    while words.len() > 1 && words.last().is_some_and(is_form) {
        words.pop();
    }
    words.concat()
}

/// Whether two readings name the same company, perhaps one of them more fully.
pub fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = (key(a), key(b));
    a.contains(&b) || b.contains(&a) || strsim::normalized_levenshtein(&a, &b) >= SIMILARITY_MIN
}

/// [`are_alike`], but a short name must match exactly.
pub fn are_one_vendor(a: &str, b: &str) -> bool {
    let keys = [a, b].map(key);
    keys[0] == keys[1] || (keys.iter().all(|key| key.len() >= NAME_CHARS_MIN) && are_alike(a, b))
}

impl OwnNames {
    pub fn includes(&self, name: &str) -> bool {
        !self.0.is_empty() && {
            let name = key(name);
            self.0
                .iter()
                .any(|own| strsim::normalized_levenshtein(&key(own), &name) >= SIMILARITY_MIN)
        }
    }
}
