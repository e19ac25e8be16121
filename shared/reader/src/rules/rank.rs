//! Turns the features of a field's candidates into chances, with learned weights.
//!
//! The code says whether a feature speaks for a candidate or against it, and training says how
//! much. No weight is negative, so a small corpus cannot teach nonsense. Every question also has
//! the answer "none of these", whose score is zero.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use docket_core::reading::{Area, CANDIDATES_MAX, Candidate, Permille};

/// As a score: odds of thousands to one.
const DECISIVE: f32 = 9.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Kind,
    Vendor,
    /// Which printed date is the bill's.
    Date,
    /// Which day a printed date means.
    Order,
    Currency,
    Total,
    Tax,
    /// Whether the kind, vendor, date, currency and total are all right.
    Gate,
}

impl Topic {
    pub const ALL: [Self; 8] = [
        Self::Kind,
        Self::Vendor,
        Self::Date,
        Self::Order,
        Self::Currency,
        Self::Total,
        Self::Tax,
        Self::Gate,
    ];
}

/// A till's slip and a full page are laid out so differently that each adds weights of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Paper {
    Till = 1,
    Page = 2,
}

#[derive(Debug, Clone, Default)]
pub struct Features {
    /// The score before any weight applies.
    pub prior: f32,
    pub values: Vec<(Cow<'static, str>, f32)>,
}

impl Features {
    /// These two let the weights raise or lower every candidate against "none of these".
    pub(crate) fn new() -> Self {
        Self { prior: 0.0, values: vec![("any".into(), 1.0), ("none".into(), -1.0)] }
    }

    pub(crate) fn favour(&mut self, name: impl Into<Cow<'static, str>>, by: impl Into<f32>) {
        let by = by.into();
        if by.is_normal() {
            self.values.push((name.into(), by));
        }
    }

    pub(crate) fn oppose(&mut self, name: impl Into<Cow<'static, str>>, by: impl Into<f32>) {
        self.favour(name, -by.into());
    }

    /// For a fact, which is no matter of training: the user's setting, or what the page spells out.
    pub(crate) fn settle(&mut self, applies: bool) {
        self.prior += if applies { DECISIVE } else { 0.0 };
    }

    pub(crate) fn rule_out(&mut self, applies: bool) {
        self.prior -= if applies { DECISIVE } else { 0.0 };
    }

    /// How unsure OCR was of the characters. Most of its mistakes lie in the last few percent.
    pub(crate) fn oppose_illegible(&mut self, confidence: f32) {
        self.oppose("illegible", 2.0 * (1.0 - confidence));
        self.oppose("below_98_percent", confidence < 0.98);
        self.oppose("below_90_percent", confidence < 0.9);
        self.oppose("below_70_percent", confidence < 0.7);
    }
}

/// A candidate before it is ranked.
pub(crate) struct Choice<T> {
    pub value: T,
    pub area: Option<Area>,
    pub features: Features,
}

/// For each feature: its weight on any paper, then what a till adds, then what a page adds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Weights(pub BTreeMap<Topic, BTreeMap<String, [f32; 3]>>);

impl Weights {
    pub fn built_in() -> &'static Self {
        static WEIGHTS: LazyLock<Weights> =
            LazyLock::new(|| include_str!("../../data/weights.txt").parse().unwrap_or_default());
        &WEIGHTS
    }

    /// They add up to less than 1. The rest is the chance that no candidate is right.
    pub(crate) fn chances<'a>(
        &self,
        question: Topic,
        paper: Paper,
        candidates: impl IntoIterator<Item = &'a Features>,
    ) -> Vec<f32> {
        let weights = self.0.get(&question);
        let score = |features: &Features| {
            let terms = features.values.iter().filter_map(|(name, value)| {
                let weight = weights?.get(name.as_ref())?;
                Some(value * (weight[0] + weight[paper as usize]))
            });
            features.prior + terms.sum::<f32>()
        };
        let scores: Vec<f32> = candidates.into_iter().map(score).collect();
        let top = scores.iter().copied().fold(0.0, f32::max);
        let sum = (-top).exp() + scores.iter().map(|score| (score - top).exp()).sum::<f32>();
        scores.iter().map(|score| (score - top).exp() / sum).collect()
    }

    pub(crate) fn rank<T: Clone>(
        &self,
        question: Topic,
        paper: Paper,
        choices: &[Choice<T>],
        are_same: impl Fn(&T, &T) -> bool,
    ) -> Ranking<T> {
        let chances = self.chances(question, paper, choices.iter().map(|it| &it.features));
        let ranked = choices.iter().zip(chances).map(|(choice, chance)| Ranked {
            value: choice.value.clone(),
            area: choice.area,
            chance,
        });
        Ranking::new(ranked.collect(), are_same)
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "// Written by `make train`. Question, feature, weight, till's, page's.")?;
        for (question, weights) in &self.0 {
            for (feature, [any, till, page]) in weights {
                writeln!(out, "{question:?} {feature} {any:.2} {till:.2} {page:.2}")?;
            }
        }
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a row of weights; run `make train` again")]
pub struct InvalidWeights(String);

impl FromStr for Weights {
    type Err = InvalidWeights;

    fn from_str(text: &str) -> Result<Self, InvalidWeights> {
        let mut weights = Self::default();
        for row in text.lines().filter(|row| !row.starts_with("//")) {
            let mut add = || {
                let [name, feature, any, till, page] = row.split(' ').collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                let question = Topic::ALL.into_iter().find(|it| format!("{it:?}") == name)?;
                let weight = [any.parse().ok()?, till.parse().ok()?, page.parse().ok()?];
                weights.0.entry(question).or_default().insert(feature.to_owned(), weight);
                Some(())
            };
            add().ok_or_else(|| InvalidWeights(row.to_owned()))?;
        }
        Ok(weights)
    }
}

#[derive(Clone)]
pub(crate) struct Ranked<T> {
    pub value: T,
    pub area: Option<Area>,
    pub chance: f32,
}

/// Distinct values, the likeliest first.
pub(crate) struct Ranking<T>(pub Vec<Ranked<T>>);

impl<T> Ranking<T> {
    /// Sightings of one value pool their chances under the best of them.
    pub fn new(mut sightings: Vec<Ranked<T>>, are_same: impl Fn(&T, &T) -> bool) -> Self {
        /// Bounds the comparisons. The chances of the rest are negligible.
        const POOLED_MAX: usize = 40;
        const NEGLIGIBLE: f32 = 0.0005;
        sightings.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let mut ranking = Self(Vec::new());
        for next in sightings.into_iter().take(POOLED_MAX) {
            if next.chance < NEGLIGIBLE && ranking.0.len() >= CANDIDATES_MAX {
                break;
            }
            match ranking.0.iter_mut().find(|known| are_same(&known.value, &next.value)) {
                Some(known) => known.chance += next.chance,
                None => ranking.0.push(next),
            }
        }
        ranking.sort();
        ranking
    }

    /// Gives each value the chances of the others that only stand for it.
    pub fn pool(&mut self, absorbs: impl Fn(&Ranked<T>, &Ranked<T>) -> bool) {
        for at in (0..self.0.len()).rev() {
            let other = self.0.remove(at);
            match self.0.iter_mut().find(|it| absorbs(it, &other)) {
                Some(value) => value.chance += other.chance,
                None => self.0.insert(at, other),
            }
        }
        self.sort();
    }

    fn sort(&mut self) {
        self.0.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    }

    pub fn best(&self) -> Option<&T> {
        self.0.first().map(|best| &best.value)
    }

    pub fn chance(&self) -> f32 {
        self.0.first().map_or(0.0, |best| best.chance)
    }

    pub fn chance_of(&self, is_it: impl Fn(&T) -> bool) -> f32 {
        self.0.iter().filter(|it| is_it(&it.value)).map(|it| it.chance).sum()
    }

    pub fn chance_of_none(&self) -> f32 {
        (1.0 - self.chance_of(|_| true)).max(0.0)
    }

    /// The runner-up, if it is more of a worry than that no candidate is right.
    pub fn rival(&self) -> Option<&T> {
        let second = self.0.get(1)?;
        (second.chance * 3.0 > 1.0 - self.chance()).then_some(&second.value)
    }

    /// Multiplies the odds of the values that outside evidence speaks of.
    pub fn reweigh(&mut self, factor: f32, is_it: impl Fn(&T) -> bool) {
        let sum = (1.0 + (factor - 1.0) * self.chance_of(&is_it)).max(f32::EPSILON);
        for ranked in &mut self.0 {
            ranked.chance *= if is_it(&ranked.value) { factor } else { 1.0 } / sum;
        }
        self.sort();
    }

    pub fn candidates(&self, print: impl Fn(&T) -> String) -> Vec<Candidate> {
        let candidate = |it: &Ranked<T>| Candidate {
            value: print(&it.value),
            chance: permille(it.chance),
            area: it.area,
        };
        self.0.iter().take(CANDIDATES_MAX).map(candidate).collect()
    }
}

pub(crate) fn permille(share: f32) -> Permille {
    (share * 1000.0).clamp(0.0, 1000.0) as Permille
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_weights_answer_every_question_and_print_as_they_are_stored() {
        let weights = Weights::built_in();
        assert_eq!(weights.0.keys().copied().collect::<Vec<_>>(), Topic::ALL);
        assert_eq!(weights.to_string(), include_str!("../../data/weights.txt"));
    }

    #[test]
    fn chances_leave_room_for_none_of_the_candidates() {
        let weights: Weights = "Total any 0.00 1.10 0.00".parse().unwrap();
        let chances = |paper| weights.chances(Topic::Total, paper, [&Features::new()]);
        assert_eq!(chances(Paper::Page), [0.5]);
        assert_eq!(permille(chances(Paper::Till)[0]), 750);
    }
}
