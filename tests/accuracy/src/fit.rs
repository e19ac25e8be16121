//! Fits a softmax over each lesson's candidates, with weights that stay at or above zero.

use std::collections::BTreeMap;

use docket_reader::rules::lessons::{Grade, Lesson};
use docket_reader::rules::rank::Topic;

const STEPS: i32 = 200;
const STEP_SIZE: f32 = 0.2;
/// The squared weights' cost, in documents. A paper's own weights must earn more.
const PENALTIES: [f32; 3] = [0.03, 0.2, 0.2];
/// The part of a lesson that prefers the label's exact name to a close one.
const EXACT_SHARE: f32 = 0.3;

/// Each feature's first weight, and its value.
type Terms = Vec<(usize, f32)>;

struct Example {
    importance: f32,
    paper: usize,
    candidates: Vec<(f32, Terms, Grade)>,
}

/// Each lesson comes with how many documents it counts as.
pub fn fit<'a>(
    question: Topic,
    lessons: impl Iterator<Item = (&'a Lesson, f32)>,
) -> BTreeMap<String, [f32; 3]> {
    let mut names: BTreeMap<&str, usize> = BTreeMap::new();
    let mut examples = Vec::new();
    for (lesson, importance) in lessons.filter(|(lesson, _)| lesson.question == question) {
        let candidates = lesson.candidates.iter().map(|(features, grade)| {
            let terms = features.values.iter().map(|(name, value)| {
                let next = names.len() * 3;
                (*names.entry(name).or_insert(next), *value)
            });
            (features.prior, terms.collect(), *grade)
        });
        examples.push(Example {
            importance,
            paper: lesson.paper as usize,
            candidates: candidates.collect(),
        });
    }

    // Adam, on all the examples at once, so that the result depends on no seed.
    let mut weights = vec![0.0; names.len() * 3];
    let (mut mean, mut variance) = (weights.clone(), weights.clone());
    for step in 1..=STEPS {
        let penalties = weights.iter().zip(PENALTIES.iter().cycle());
        let mut gradient: Vec<f32> = penalties.map(|(weight, penalty)| weight * penalty).collect();
        examples.iter().for_each(|example| example.add_gradient(&weights, &mut gradient));
        let size = STEP_SIZE * (1.0 - step as f32 / STEPS as f32);
        for (at, slope) in gradient.into_iter().enumerate() {
            mean[at] = 0.9 * mean[at] + 0.1 * slope;
            variance[at] = 0.95 * variance[at] + 0.05 * slope * slope;
            let spread = (variance[at] / (1.0 - 0.95_f32.powi(step))).sqrt() + 1e-6;
            weights[at] = (weights[at] - size * mean[at] / spread).max(0.0);
        }
    }
    let rounded = |at: usize| (weights[at] * 100.0).round() / 100.0;
    let rows =
        names.into_iter().map(|(name, at)| (name.to_owned(), [at, at + 1, at + 2].map(rounded)));
    rows.filter(|(_, row)| *row != [0.0; 3]).collect()
}

impl Example {
    fn add_gradient(&self, weights: &[f32], gradient: &mut [f32]) {
        let score = |(prior, terms, _): &(f32, Terms, Grade)| {
            let terms =
                terms.iter().map(|(at, value)| value * (weights[*at] + weights[at + self.paper]));
            f64::from(prior + terms.sum::<f32>()).exp()
        };
        let odds: Vec<f64> = self.candidates.iter().map(score).collect();
        let from = |least: Grade| {
            let graded = odds.iter().zip(&self.candidates);
            graded.filter(|(_, it)| it.2 >= least).map(|(odds, _)| odds).sum::<f64>()
        };
        let (all, close, exact) =
            (1.0 + from(Grade::Wrong), from(Grade::Close), from(Grade::Exact));
        let exact_share = if exact > 0.0 { f64::from(EXACT_SHARE) } else { 0.0 };
        for (odds, (_, terms, grade)) in odds.iter().zip(&self.candidates) {
            let wanted = match grade {
                Grade::Wrong => 0.0,
                Grade::Close => (1.0 - exact_share) * odds / close,
                Grade::Exact => (1.0 - exact_share) * odds / close + exact_share * odds / exact,
            };
            let error = (odds / all - wanted) as f32 * self.importance;
            for (at, value) in terms {
                gradient[*at] += error * value;
                gradient[at + self.paper] += error * value;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use docket_reader::rules::rank::{Features, Paper};

    use super::*;

    fn lesson(value: f32, grade: Grade) -> Lesson {
        let features = Features { prior: 0.0, values: vec![("hint".into(), value)] };
        Lesson { question: Topic::Total, paper: Paper::Till, candidates: vec![(features, grade)] }
    }

    #[test]
    fn a_feature_that_is_right_nine_times_in_ten_gets_those_odds() {
        let lessons = [(lesson(1.0, Grade::Exact), 900.0), (lesson(1.0, Grade::Wrong), 100.0)];
        let [any, till, page] = fit(Topic::Total, lessons.iter().map(|(it, by)| (it, *by)))["hint"];
        assert!(((any + till).exp() - 9.0).abs() < 0.3 && page == 0.0, "{any} {till} {page}");
    }

    #[test]
    fn a_feature_that_contradicts_its_direction_is_dropped() {
        assert!(fit(Topic::Total, [(&lesson(-1.0, Grade::Exact), 10.0)].into_iter()).is_empty());
    }
}
