//! Which day a date in numbers means.

use jiff::ToSpan;
use jiff::civil::Date;

use super::Sighting;
use super::labels::printed_on;
use crate::countries::Country;
use crate::layout::lexicon::Dated;
use crate::rules::Survey;
use crate::rules::rank::{Choice, Features, Ranking, Topic, Weights};
use docket_core::typed::{DateOrder, WrittenDate};

/// Most bills are sent in within this many days.
pub const RECENT_DAYS: i32 = 14;

pub fn rank(printed: &WrittenDate, survey: &Survey<'_>, weights: &Weights) -> Ranking<Date> {
    let mut ranking =
        weights.rank(Topic::Order, survey.paper, &meanings(printed, survey), Date::eq);
    // One of the meanings is right, so none of the chance goes elsewhere.
    let sum = ranking.chance_of(|_| true).max(f32::MIN_POSITIVE);
    ranking.0.iter_mut().for_each(|meaning| meaning.chance /= sum);
    ranking
}

pub fn meanings(printed: &WrittenDate, survey: &Survey<'_>) -> Vec<Choice<Date>> {
    let mut choices: Vec<Choice<Date>> = Vec::new();
    for order in [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst] {
        if let Some(value) = printed.meaning(order) {
            let is_certain = printed.separator.is_none();
            let features =
                if is_certain { Features::new() } else { features(printed, order, value, survey) };
            choices.push(Choice { value, area: None, features });
        }
    }
    choices
}

fn features(printed: &WrittenDate, order: DateOrder, day: Date, survey: &Survey<'_>) -> Features {
    let Survey { dates, region, home, marks, .. } = survey;
    let mut features = Features::new();
    // Where the year comes first, a date that ends in one has its day first.
    let is_custom = |country: &Country| match country.order {
        Some(DateOrder::YearFirst) if printed.meaning(DateOrder::YearFirst).is_none() => {
            order == DateOrder::DayFirst
        }
        Some(custom) => custom == order,
        None => true,
    };
    region.support(&mut features, is_custom);
    let is_only_custom = region.locates(is_custom) && !region.locates(|it| !is_custom(it));
    features.favour("only_custom", is_only_custom && region.locates(|it| it.order.is_some()));
    let has_custom = |country: &Country| country.order.is_some();
    let is_home = home.is_some_and(|home| has_custom(home) && is_custom(home));
    features.oppose("year_first", order == DateOrder::YearFirst);
    features.favour("dots", order == DateOrder::DayFirst && printed.separator == Some('.'));
    let is_placed = home.is_some() || region.locates(|_| true);
    let has_dollars = marks.has("$") || marks.has("USD");
    features.favour("dollars", order == DateOrder::MonthFirst && has_dollars && !is_placed);
    features.favour("euros", order == DateOrder::DayFirst && marks.has("EUR"));

    let spelt_out = || dates.iter().filter(|other| other.printed.separator.is_none());
    features.favour("spelt_out", spelt_out().any(|other| other.may_mean(day)));
    let alike = || dates.iter().filter(|other| other.printed.separator == printed.separator);
    let is_misfit = alike().any(|it| it.printed.meaning(order).is_none());
    features.oppose("misfits_another", is_misfit);
    features.oppose("misfits_another_in_text", is_misfit && !survey.sums.is_ocr);
    let is_unplaced = !region.locates(has_custom) && printed.separator != Some('.');
    let is_open = !is_misfit
        && !spelt_out()
            .any(|it| printed.may_mean(it.days().next().unwrap_or(day)) && !it.may_mean(day));
    features.settle(is_home && is_unplaced && is_open);
    let others = || dates.iter().filter(|other| other.printed != *printed);
    let gap = |other: Date| day.duration_until(other).as_hours() / 24;
    let gaps = || others().filter_map(|it| Some((it.label, gap(it.printed.meaning(order)?))));
    features.favour("near_another", gaps().any(|(_, days)| days.abs() <= 20));
    let is_usual_term =
        |(label, days)| label == Some(Dated::Due) && matches!(days, 7 | 10 | 14 | 15 | 30);
    features.favour("usual_term", gaps().any(is_usual_term));

    let today = survey.context.today;
    features.oppose("future", day > today.saturating_add(1.day()));
    // A bill is not issued after it was printed.
    let is_issue = |it: &&Sighting| {
        it.printed == *printed && matches!(it.label, None | Some(Dated::Issued | Dated::Plain))
    };
    let printed_on = printed_on(survey.layout).filter(|_| dates.iter().any(|it| is_issue(&it)));
    features.settle(printed_on.is_some_and(|printed| day <= printed));
    features.favour("recent", (0..=i64::from(RECENT_DAYS)).contains(&gap(today)));
    features
}
