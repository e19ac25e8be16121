//! The categories of spending, and the keywords that pick one.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::bill::FIELD_CHARS_MAX;
use crate::text::{comparable_words, items, one_line};

const CATEGORIES_MAX: usize = 200;
/// A keyword in the vendor's name says more than one in the small print.
const VENDOR_WEIGHT: usize = 3;
/// What a bill is for shows on its first pages.
const TEXT_CHARS_MAX: usize = 8000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidCategories {
    #[error("a category has no name; write them like `Travel: hotel, taxi; Meals: restaurant`")]
    Unnamed,
    #[error("there are more than {CATEGORIES_MAX} categories; merge some")]
    TooMany,
}

/// Parsed from `Travel: hotel, taxi; Meals: restaurant; Other`. Line breaks work as semicolons.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Categories(pub Vec<Category>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Category {
    pub name: String,
    pub keywords: Vec<String>,
}

impl Categories {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|category| category.name.as_str())
    }

    /// The category with the most keywords in the text. The earlier one wins a tie.
    pub fn choose<'a>(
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
    pub fn listed(&self, name: &str) -> Option<String> {
        self.names()
            .find(|listed| comparable_words(listed) == comparable_words(name))
            .map(str::to_owned)
    }
}

impl Default for Categories {
    fn default() -> Self {
        include_str!("../data/categories.txt").parse().unwrap_or(Self(Vec::new()))
    }
}

impl FromStr for Categories {
    type Err = InvalidCategories;

    fn from_str(text: &str) -> Result<Self, InvalidCategories> {
        let mut categories = Vec::new();
        // With no keywords and no other separator, commas can only be meant to separate names.
        let is_plain_list = !text.trim().contains([';', ':', '\n']);
        let separators: &[char] = if is_plain_list { &[','] } else { &[';', '\n'] };
        for entry in text.split(separators).filter(|entry| !entry.trim().is_empty()) {
            let (name, keywords) = entry.split_once(':').unwrap_or((entry, ""));
            let name = one_line(name, FIELD_CHARS_MAX);
            if name.is_empty() {
                return Err(InvalidCategories::Unnamed);
            }
            categories.push(Category { name, keywords: items(keywords, &[',']).collect() });
        }
        if categories.len() > CATEGORIES_MAX {
            return Err(InvalidCategories::TooMany);
        }
        Ok(Self(categories))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_separate_categories_only_where_nothing_else_does() {
        let names =
            |text: &str| text.parse::<Categories>().unwrap().names().collect::<Vec<_>>().join("|");
        assert_eq!(names("Travel, Gas, Other\n"), "Travel|Gas|Other");
        assert_eq!(names("Light, heat; Other"), "Light, heat|Other");
        assert_eq!(names("Travel: hotel, taxi"), "Travel");
    }
}
