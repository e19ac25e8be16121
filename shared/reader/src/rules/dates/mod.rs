//! The candidates for the bill's date: which printed date it is, and which day that one means.

mod doubts;
mod due;
mod labels;
mod order;

use std::collections::BTreeSet;

use jiff::civil::{Date, Time};

pub use self::doubts::doubt;
pub use self::due::due_date;
use self::labels::label;
pub use self::order::meanings;
use super::Survey;
use super::figures::stray_words;
use super::rank::{Features, Paper, Ranked, Ranking, Topic, Weights};
use crate::countries::Country;
use crate::layout::lexicon::{Dated, NumberLabel, Term};
use crate::layout::{Layout, Line, Value};
use docket_core::typed::{DateOrder, WrittenDate};

/// Bounds the comparison of dates with each other on a long statement.
const DATES_MAX: usize = 120;

pub struct Sighting {
    pub(super) printed: WrittenDate,
    label: Option<Dated>,
    line: usize,
    token: usize,
}

/// What the date means in each order of its parts.
pub fn days(printed: WrittenDate) -> impl Iterator<Item = Date> {
    [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst]
        .into_iter()
        .filter_map(move |it| printed.meaning(it))
}

impl Sighting {
    pub fn days(&self) -> impl Iterator<Item = Date> {
        days(self.printed)
    }

    /// Whichever order the first two numbers are in.
    pub fn year(&self) -> Option<i16> {
        self.days().next().map(Date::year)
    }

    pub fn may_mean(&self, date: Date) -> bool {
        self.printed.may_mean(date)
    }

    pub fn quote<'a>(&self, layout: &'a Layout) -> &'a str {
        layout.lines[self.line].quote(self.token..self.token + 1)
    }
}

/// `countries` are those in sight, whose calendars may count the years.
pub fn sightings(
    layout: &Layout,
    countries: impl Iterator<Item = &'static Country>,
) -> Vec<Sighting> {
    let codes: BTreeSet<&str> = countries.map(|country| country.code).collect();
    let lines = layout.lines.iter().enumerate();
    let tokens =
        lines.flat_map(|(line, it)| it.tokens.iter().enumerate().map(move |it| (line, it)));
    let found = tokens.filter_map(|(line, (token, it))| match it.value {
        Value::Date(printed) => {
            let printed = codes.iter().fold(printed, |date, code| date.in_country(code));
            Some(Sighting { printed, label: label(layout, line, token), line, token })
        }
        _ => None,
    });
    found.take(DATES_MAX).collect()
}

pub fn rank(survey: &Survey<'_>, weights: &Weights) -> Ranking<Date> {
    let chances = weights.chances(Topic::Date, survey.paper, &features(survey));
    let mut days = Vec::new();
    for (sighting, chance) in survey.dates.iter().zip(chances) {
        let area = survey.layout.lines[sighting.line].area(sighting.token..sighting.token + 1);
        let meant = order::rank(&sighting.printed, survey, weights).0.into_iter();
        days.extend(meant.map(|it| Ranked { chance: it.chance * chance, area: Some(area), ..it }));
    }
    Ranking::new(days, Date::eq)
}

/// When the email that quotes the bill was sent.
pub fn sent(survey: &Survey<'_>, weights: &Weights) -> Option<Date> {
    order::rank(&survey.layout.envelope.sent?, survey, weights).best().copied()
}

/// For each sighting.
pub fn features(survey: &Survey<'_>) -> Vec<Features> {
    survey.dates.iter().enumerate().map(|(at, it)| features_of(it, at, survey)).collect()
}

fn features_of(sighting: &Sighting, index: usize, survey: &Survey<'_>) -> Features {
    let (layout, mut features) = (survey.layout, Features::new());
    let line = &layout.lines[sighting.line];
    let cell = line.cell_of(sighting.token);
    match sighting.label {
        Some(Dated::Issued) => features.favour("issue_date", true),
        Some(Dated::Plain) => features.favour("date", true),
        Some(Dated::Paid) => features.favour("payment_date", true),
        Some(Dated::Related) => features.oppose("related_date", true),
        Some(Dated::Due) => features.oppose("due_date", true),
        Some(Dated::Unrelated) => features.oppose("other_date", true),
        None => {
            // Words before it may be a label that the tables lack.
            let words = stray_words(line, cell.tokens.start..sighting.token);
            features.oppose("unknown_label", words.min(3) as f32 / 3.0);
        }
    }
    features.favour("has_time", time_on(line).is_some());
    features.oppose("in_prose", cell.tokens.len() > 7 && time_on(line).is_none());
    features.oppose("beside_price", line.has_price());
    features.oppose("later_page", line.page > 0);
    features.favour("first", index == 0);
    features.favour("above_amounts", survey.sums.figures.iter().all(|it| it.line > sighting.line));
    let near = &layout.lines[sighting.line.saturating_sub(1)..=sighting.line];
    let is_numbered = |line: &Line| {
        [NumberLabel::Invoice, NumberLabel::Receipt].iter().any(|it| line.has(Term::Reference(*it)))
    };
    features.favour("by_number", near.iter().any(is_numbered));
    features.favour("names_month_or_year_first", sighting.printed.separator.is_none());
    features.oppose_illegible(line.tokens[sighting.token].confidence);
    features.oppose("ocr", survey.sums.is_ocr);
    let span = &line.tokens[sighting.token].span;
    let is_attached = line.text[..span.start].ends_with(|c: char| c.is_alphanumeric() || c == '-')
        || line.text[span.end..].starts_with(|c: char| c.is_alphanumeric() || "-/".contains(c));
    features.oppose("inside_a_code", is_attached && time_on(line).is_none());
    let today = survey.context.today;
    features.oppose("future", sighting.days().all(|day| day > today));
    features.oppose("last_century", sighting.days().all(|day| day.year() < 2000));

    let is_same = |other: &Sighting| sighting.days().any(|day| other.may_mean(day));
    let others = || survey.dates.iter().filter(|other| !is_same(other));
    let is_possible =
        |other: &&Sighting| !matches!(other.label, Some(Dated::Due | Dated::Unrelated));
    features.favour("repeated", survey.dates.iter().filter(|other| is_same(other)).count() > 1);
    features.favour("only_date", others().filter(is_possible).count() == 0);
    let is_named = |label| others().any(|other| other.label == Some(label));
    features.oppose("other_is_issue_date", is_named(Dated::Issued));
    features.oppose("other_is_date", is_named(Dated::Plain));
    let is_before = |other: &Sighting| other.days().next() < sighting.days().next();
    let has_items = others().any(|other| layout.lines[other.line].has_price());
    features
        .favour("last_of_dated_items", has_items && others().filter(is_possible).all(is_before));
    features.favour("latest", others().filter(is_possible).all(is_before));
    let is_slip =
        |other: &Sighting| strsim::levenshtein(other.quote(layout), sighting.quote(layout)) == 1;
    features.oppose(
        "one_slip_from_other",
        survey.sums.is_ocr && others().filter(is_possible).any(is_slip),
    );
    features
}

/// The time on a line that has just one: two are opening hours.
fn time_on(line: &Line) -> Option<Time> {
    let mut times = line.tokens.iter().filter_map(|token| match token.value {
        Value::Time(time) => Some(time),
        _ => None,
    });
    times.next().filter(|_| times.next().is_none())
}

pub fn time(survey: &Survey<'_>, date: Date) -> Option<Time> {
    let lines = &survey.layout.lines;
    let mut beside = survey.dates.iter().filter(|it| it.may_mean(date)).map(|it| &lines[it.line]);
    let anywhere = || lines.iter().find_map(time_on).filter(|_| survey.paper == Paper::Till);
    beside.find_map(time_on).or_else(anywhere)
}
