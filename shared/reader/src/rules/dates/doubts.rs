//! What speaks against the date that was chosen, however sure the ranking is.

use docket_core::bill::{Bill, Kind};
use docket_core::typed::DateOrder;
use jiff::ToSpan;
use jiff::civil::Date;

use super::due::term;
use super::order::RECENT_DAYS;
use crate::layout::Line;
use crate::layout::lexicon::{Dated, Hint, Term};
use crate::rules::rank::Paper;
use crate::rules::wording::Wording;
use crate::rules::{Rankings, Survey};
use crate::validate::spell;

/// "60 days" is often two months.
const TERM_SLACK_DAYS: i64 = 2;
const OLD_DAYS: i32 = 60;
/// Digits that faint print makes alike.
const LOOK_ALIKES: [[i16; 2]; 9] =
    [[0, 6], [0, 8], [0, 9], [1, 7], [2, 7], [3, 8], [5, 6], [6, 8], [8, 9]];

pub fn doubt(survey: &Survey<'_>, rankings: &Rankings, bill: &Bill) -> Option<String> {
    let date = bill.date?;
    if rankings.date.best().is_none() && survey.layout.envelope.sent.is_some() {
        return Some(format!("The bill gives no date; the email was sent on {}.", spell(date)));
    }
    let labels: Vec<_> =
        survey.dates.iter().filter(|it| it.may_mean(date)).map(|it| it.label).collect();
    if bill.kind == Kind::Invoice
        && !labels.is_empty()
        && labels.iter().all(|it| *it == Some(Dated::Paid))
    {
        return Some(format!(
            "{} is the day of payment, and may not be the invoice's date.",
            spell(date)
        ));
    }
    let is_old = date < survey.context.today.saturating_sub(OLD_DAYS.days());
    let recent = swapped(survey, date).or(misread(survey, date)).filter(|_| is_old);
    if let Some(day) = recent.or_else(|| fitting_the_terms(survey, date)) {
        return Some(format!("The date was read as {}, but may be {}.", spell(date), spell(day)));
    }
    let due = bill.due_date.filter(|due| *due > date.saturating_add(364.days()))?;
    Some(format!(
        "The date, {}, is a year or more before the due date, {}.",
        spell(date),
        spell(due)
    ))
}

fn is_recent(day: Date, survey: &Survey<'_>) -> bool {
    let today = survey.context.today;
    (today.saturating_sub(RECENT_DAYS.days())..=today).contains(&day)
}

/// The recent day that a till means if it is set to another country's order.
fn swapped(survey: &Survey<'_>, date: Date) -> Option<Date> {
    let day = Date::new(date.year(), date.day(), date.month()).ok()?;
    let is_open = survey.dates.iter().filter(|it| it.may_mean(date)).all(|it| it.may_mean(day));
    (survey.paper == Paper::Till && is_open && is_recent(day, survey)).then_some(day)
}

/// The day in the other order of day and month, if only that one lies as many days before the due
/// date as the page says.
fn fitting_the_terms(survey: &Survey<'_>, date: Date) -> Option<Date> {
    let issued =
        survey.dates.iter().find(|it| it.may_mean(date) && it.label != Some(Dated::Due))?;
    let due = survey.dates.iter().find(|it| it.label == Some(Dated::Due))?;
    let lines = survey.layout.lines.iter().filter(|it| !Wording::of(&it.text).says("returns"));
    let stated: Vec<i64> = lines.filter_map(|line| term(line).or_else(|| days_on(line))).collect();
    let fitting = [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| {
        let (from, to) = issued.printed.meaning(order).zip(due.printed.meaning(order))?;
        let gap = i64::from(to.since(from).ok()?.get_days());
        stated.iter().any(|days| (days - gap).abs() <= TERM_SLACK_DAYS).then_some(from)
    });
    fitting.into_iter().flatten().next().filter(|_| !fitting.contains(&Some(date)))
}

fn days_on(line: &Line) -> Option<i64> {
    let days = line.labels.iter().find(|it| it.term == Term::Hint(Hint::Days))?.tokens.start;
    line.quote(days.checked_sub(1)?..days).parse().ok()
}

/// The recent day that it is if OCR took the year's last digit for another.
fn misread(survey: &Survey<'_>, date: Date) -> Option<Date> {
    let (decade, digit) = (date.year() / 10 * 10, date.year() % 10);
    let others = LOOK_ALIKES.iter().filter(|pair| pair.contains(&digit)).flatten();
    let mut days = others.filter_map(|other| date.with().year(decade + other).build().ok());
    days.find(|day| survey.sums.is_ocr && is_recent(*day, survey))
}
