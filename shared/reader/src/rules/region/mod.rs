//! The signs of which countries a document involves: its addresses, taxes and language.

mod patterns;

use std::collections::BTreeSet;

use super::rank::Features;
use crate::countries::{self, Country};
use crate::layout::currency::means_currency;
use crate::layout::lexicon::{Clue, Term};
use crate::layout::{Label, Layout, Line};
pub use patterns::{has_lettered_postcode, is_us_state};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CountrySign {
    /// A postal address, a tax id or a dialling code.
    Address,
    /// A city, a phone's shape or a local currency.
    Locality,
    /// A turn of phrase.
    Habit,
    Language,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    country: &'static str,
    sign: CountrySign,
    /// The same thing twice counts once.
    what: String,
}

pub struct CountrySigns(Vec<(&'static Country, CountrySign)>);

impl CountrySigns {
    pub fn find(layout: &Layout) -> Self {
        let mut evidence = BTreeSet::new();
        for (index, line) in layout.lines.iter().enumerate() {
            for label in &line.labels {
                let what = || line.quote(label.tokens.clone()).to_lowercase();
                let language = label.language.map(|country| (country, CountrySign::Language));
                for (country, sign) in
                    from_phrase(line, label, index == 0).into_iter().chain(language)
                {
                    evidence.insert(Evidence { country, sign, what: what() });
                }
            }
            evidence.extend(patterns::find(line));
        }
        let known = evidence.iter().filter_map(|it| Some((countries::find(it.country)?, it.sign)));
        Self(known.collect())
    }

    /// With repeats.
    pub fn countries(&self) -> impl Iterator<Item = &'static Country> {
        self.0.iter().map(|(country, _)| *country)
    }

    pub fn count(&self, sign: CountrySign, is_it: impl Fn(&Country) -> bool) -> usize {
        self.0.iter().filter(|(country, found)| *found == sign && is_it(country)).count()
    }

    /// Whether more than wording points to such a country.
    pub fn locates(&self, is_it: impl Fn(&Country) -> bool) -> bool {
        self.count(CountrySign::Address, &is_it) + self.count(CountrySign::Locality, &is_it) > 0
    }

    /// Adds the signs of the countries that a candidate fits.
    pub fn support(&self, features: &mut Features, fits: impl Fn(&Country) -> bool) {
        for sign in
            [CountrySign::Address, CountrySign::Locality, CountrySign::Habit, CountrySign::Language]
        {
            let count = self.count(sign, &fits) as f32;
            // A phrase or two of most languages turn up on any bill.
            let count = if sign == CountrySign::Language { (count - 1.0).max(0.0) } else { count };
            features.favour(format!("{sign:?}").to_lowercase(), count.min(6.0).ln_1p());
        }
        let signs = self.0.iter().filter(|(country, _)| fits(country)).count();
        features.oppose("few_signs", signs < 3);
        features.favour("located", self.locates(&fits));
        features.oppose("located_elsewhere", !self.locates(&fits) && self.locates(|_| true));
    }
}

fn from_phrase(
    line: &Line,
    label: &Label,
    is_in_heading: bool,
) -> Option<(&'static str, CountrySign)> {
    let is_long = line.quote(label.tokens.clone()).len() > 3;
    Some(match label.term {
        // "Boston cream pie" and "China Garden" are not addresses.
        Term::Country(_, Clue::Name | Clue::City) if line.has_price() => return None,
        Term::Country(country, Clue::Name | Clue::City) if runs_on(line, label) => {
            (country, CountrySign::Habit)
        }
        // A shop may be named after a place.
        Term::Country(country, Clue::Name | Clue::City)
            if is_in_heading && !line.text.contains(|c: char| c == ',' || c.is_ascii_digit()) =>
        {
            (country, CountrySign::Habit)
        }
        Term::Country(country, Clue::Name) => (country, CountrySign::Address),
        Term::Country(country, Clue::Institution) if is_long => (country, CountrySign::Address),
        Term::Country(country, Clue::City | Clue::Institution) => (country, CountrySign::Locality),
        Term::Country(country, Clue::Habit) => (country, CountrySign::Habit),
        // The dollar and the euro are billed in everywhere.
        Term::Currency(code) if !matches!(code, "USD" | "EUR") && means_currency(line, label) => (
            countries::all().iter().find(|country| country.currency == code)?.code,
            CountrySign::Locality,
        ),
        _ => return None,
    })
}

fn runs_on(line: &Line, label: &Label) -> bool {
    let next = line.tokens.get(label.tokens.end).and_then(|next| next.word());
    line.after(label).starts_with(' ') && next.is_some_and(|word| word.len() > 2)
}
