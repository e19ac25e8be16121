//! What training needs of a document: each question's candidates, and which of them are right.

use docket_core::bill::Field;

use super::kind::Nature;
use super::rank::{Choice, Features, Paper, Topic, Weights};
use super::{Rankings, Survey, bill_pages, currency, dates, gate, kind, tax, total, vendor};
use crate::{ReadingContext, Text};

/// How a value compares with a document's label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Wrong,
    /// A name that is shorter or longer than the label's.
    Close,
    Exact,
}

/// Grades a value, or gives `None` where the field has no label. Amounts come unsigned, and the
/// kind as `Cost`, `Credit` or `NotABill`.
pub type Labels<'a> = &'a dyn Fn(Field, &str) -> Option<Grade>;

pub struct Lesson {
    pub question: Topic,
    pub paper: Paper,
    pub candidates: Vec<(Features, Grade)>,
}

/// For every question but the gate's.
pub fn for_rankers(text: &Text, context: ReadingContext<'_>, labels: Labels<'_>) -> Vec<Lesson> {
    Survey::of(&bill_pages(text), context, |survey| {
        let Survey { layout, paper, sums, .. } = survey;
        let grade = |field, value: &dyn ToString| labels(field, &value.to_string());
        let totals = total::choices(layout, sums);
        let grade_total = |total: &total::Total| grade(Field::Total, &total.value());
        let right = totals.iter().find(|it| grade_total(&it.value) > Some(Grade::Wrong));
        let right = right.map(|it| &it.value);
        let grade_date = |date: &jiff::civil::Date| grade(Field::Date, date);
        let orders: Vec<_> =
            survey.dates.iter().map(|it| dates::meanings(&it.printed, survey)).collect();
        let sightings = dates::features(survey).into_iter().zip(&orders).map(|(features, days)| {
            Some((features, days.iter().filter_map(|day| grade_date(&day.value)).max()?))
        });
        // A printed date with only one meaning, or without the right one, teaches no order.
        let order = orders.iter().filter_map(|days| graded(days, grade_date)).find(|days| {
            [Grade::Wrong, Grade::Exact].iter().all(|grade| days.iter().any(|it| it.1 == *grade))
        });
        let grade_nature = |nature: &Nature| grade(Field::Kind, &format!("{nature:?}"));
        let lessons = [
            (Topic::Kind, graded(&kind::choices(survey, right), grade_nature)),
            (Topic::Vendor, graded(&vendor::choices(survey), |it| grade(Field::Vendor, it))),
            (Topic::Date, sightings.collect()),
            (Topic::Order, order),
            (
                Topic::Currency,
                graded(&currency::choices(survey, right), |it| grade(Field::Currency, it)),
            ),
            (Topic::Total, graded(&totals, grade_total)),
            (
                Topic::Tax,
                right.and_then(|total| {
                    graded(&tax::choices(total, survey), |it| grade(Field::Tax, it))
                }),
            ),
        ];
        let lesson = |(question, candidates): (_, Option<_>)| {
            Some(Lesson { question, paper: *paper, candidates: candidates? })
        };
        lessons.into_iter().filter_map(lesson).collect()
    })
}

fn graded<T>(
    choices: &[Choice<T>],
    grade: impl Fn(&T) -> Option<Grade>,
) -> Option<Vec<(Features, Grade)>> {
    choices.iter().map(|choice| Some((choice.features.clone(), grade(&choice.value)?))).collect()
}

/// `weights` must not have been learned from this document.
pub fn for_gate(
    text: &Text,
    context: ReadingContext<'_>,
    weights: &Weights,
    labels: Labels<'_>,
) -> Lesson {
    Survey::of(&bill_pages(text), context, |survey| {
        let rankings = Rankings::new(survey, weights, None);
        let nature = if rankings.is_credit() { Nature::Credit } else { Nature::Cost };
        let values = [
            (Field::Kind, Some(format!("{nature:?}"))),
            (Field::Vendor, rankings.vendor.best().cloned()),
            (Field::Date, rankings.date.best().map(ToString::to_string)),
            (Field::Currency, rankings.currency.best().map(ToString::to_string)),
            (Field::Total, rankings.total.best().map(|total| total.value().to_string())),
        ];
        let grades =
            values.map(|(field, value)| value.map_or(Some(Grade::Wrong), |it| labels(field, &it)));
        let grade = if grades.contains(&Some(Grade::Wrong)) { Grade::Wrong } else { Grade::Exact };
        Lesson {
            question: Topic::Gate,
            paper: survey.paper,
            candidates: vec![(gate::features(&rankings), grade)],
        }
    })
}
