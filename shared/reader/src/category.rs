//! Picks a category by its keywords.

use docket_core::text::comparable_words;

use crate::preferences::Categories;

/// A keyword in the vendor's name says more than one in the small print.
const VENDOR_WEIGHT: usize = 3;
/// What a bill is for shows on its first pages.
const TEXT_CHARS_MAX: usize = 8000;

impl Categories {
    /// The category with the most keywords in the text. The earlier one wins a tie.
    pub(crate) fn choose<'a>(
        &self,
        vendor: Option<&str>,
        text: impl Iterator<Item = &'a str>,
    ) -> Option<String> {
        let spaced = |text: &str| format!(" {} ", comparable_words(text).join(" "));
        let text: String =
            text.flat_map(|part| part.chars().chain([' '])).take(TEXT_CHARS_MAX).collect();
        let (vendor, text) = (spaced(vendor.unwrap_or_default()), spaced(&text));
        let scored = self.0.iter().rev().map(|category| {
            let keywords = category
                .keywords
                .iter()
                .map(|keyword| spaced(keyword))
                .filter(|keyword| !keyword.trim().is_empty());
            let hits = keywords.map(|keyword| {
                VENDOR_WEIGHT * usize::from(vendor.contains(&keyword))
                    + usize::from(text.contains(&keyword))
            });
            (hits.sum::<usize>(), &category.name)
        });
        scored
            .filter(|(hits, _)| *hits > 0)
            .max_by_key(|(hits, _)| *hits)
            .map(|(_, name)| name.clone())
    }

    /// The listed spelling of a category that a model named.
    pub(crate) fn listed(&self, name: &str) -> Option<String> {
        self.names()
            .find(|listed| comparable_words(listed) == comparable_words(name))
            .map(str::to_owned)
    }
}
