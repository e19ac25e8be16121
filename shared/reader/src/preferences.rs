//! What the user has told Docket about their books.

use std::convert::Infallible;
use std::str::FromStr;

use docket_core::categories::Categories;
use docket_core::names::{Likeness, likeness};
use docket_core::text::items;
use docket_core::typed::Locale;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    /// Settles day and month order, and what `$` means, when the document does not.
    pub locale: Option<Locale>,
    pub own_names: OwnNames,
    pub categories: Categories,
}

/// What a reading depends on, apart from the file.
#[derive(Debug, Clone, Copy)]
pub struct ReadingContext<'a> {
    pub preferences: &'a Preferences,
    /// In the user's time zone.
    pub today: Date,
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
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(items(text, &[';', '\n']).collect()))
    }
}
