//! What the user has told Docket about their books.

use std::str::FromStr;

use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::names::{Likeness, likeness};
use docket_core::text::one_line;
use docket_core::typed::Locale;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

const CATEGORIES_MAX: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    /// Settles day and month order, and what `$` means, when the document does not.
    pub locale: Option<Locale>,
    pub own_names: OwnNames,
    pub categories: Categories,
}

/// What a reading depends on, apart from the file.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub preferences: &'a Preferences,
    /// In the user's time zone.
    pub today: Date,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidPreference {
    #[error("a category has no name; write them like `Travel: hotel, taxi; Meals: restaurant`")]
    UnnamedCategory,
    #[error("there are more than {CATEGORIES_MAX} categories; merge some")]
    TooManyCategories,
}

/// The user's own companies, which are never the vendor. Parsed from `Acme Ltd; Acme, Inc.`
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnNames(pub Vec<String>);

impl OwnNames {
    pub fn includes(&self, name: &str) -> bool {
        self.0.iter().any(|own| likeness(own, name) == Likeness::Same)
    }
}

impl FromStr for OwnNames {
    type Err = InvalidPreference;

    fn from_str(text: &str) -> Result<Self, InvalidPreference> {
        Ok(Self(items(text, &[';', '\n']).collect()))
    }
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
}

impl Default for Categories {
    fn default() -> Self {
        include_str!("../data/categories.txt").parse().unwrap_or(Self(Vec::new()))
    }
}

impl FromStr for Categories {
    type Err = InvalidPreference;

    fn from_str(text: &str) -> Result<Self, InvalidPreference> {
        let mut categories = Vec::new();
        // With no keywords and no other separator, commas can only be meant to separate names.
        let is_plain_list = !text.trim().contains([';', ':', '\n']);
        let separators: &[char] = if is_plain_list { &[','] } else { &[';', '\n'] };
        for entry in text.split(separators).filter(|entry| !entry.trim().is_empty()) {
            let (name, keywords) = entry.split_once(':').unwrap_or((entry, ""));
            let name = one_line(name, FIELD_CHARS_MAX);
            if name.is_empty() {
                return Err(InvalidPreference::UnnamedCategory);
            }
            categories.push(Category { name, keywords: items(keywords, &[',']).collect() });
        }
        if categories.len() > CATEGORIES_MAX {
            return Err(InvalidPreference::TooManyCategories);
        }
        Ok(Self(categories))
    }
}

fn items<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = String> + 'a {
    let items = text.split(separators).map(|item| one_line(item, FIELD_CHARS_MAX));
    items.filter(|item| !item.is_empty())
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
