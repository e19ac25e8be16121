//! Chooses the bill's date and due date.

mod labels;
mod order;

use std::collections::BTreeMap;

use docket_core::reading::{Doubt, DoubtKind};
use docket_core::typed::WrittenDate;
use jiff::civil::{Date, Time};

use self::labels::{label, printed_on};
use self::order::meanings;
use super::Finding;
use super::region::Region;
use crate::countries::Country;
use crate::sheet::lexicon::Dated;
use crate::sheet::{Line, Sheet, Value};
use crate::validate::spell;

/// Below this, OCR was closer to guessing a digit than to reading it.
const LEGIBLE: f32 = 0.55;
/// Bounds the comparison of dates with each other on a long statement.
const DATES_MAX: usize = 300;

#[derive(Default)]
pub struct Dates {
    pub issued: Finding<Date>,
    /// Every date that the page can mean.
    pub all: Vec<Date>,
    /// Those of them for which nothing settles the order of day and month.
    pub in_open_order: Vec<Date>,
    pub time: Option<Time>,
    pub due: Option<Date>,
}

struct Sighting<'a> {
    printed: WrittenDate,
    label: Option<Dated>,
    line: &'a Line,
    token: usize,
}

pub fn find(sheet: &Sheet, region: &Region, home: Option<&'static Country>, today: Date) -> Dates {
    let sightings = sightings(sheet);
    let sent = sheet.envelope.sent.map(|sent| meanings(&sent, &sightings, region, home, today));
    let printed_on = printed_on(sheet);
    let meanings_of = |sighting: &Sighting<'_>| {
        let dates = meanings(&sighting.printed, &sightings, region, home, today);
        // A bill is not issued after it was printed.
        let mut possible = dates.iter().filter(|date| printed_on.is_none_or(|day| **date <= day));
        match (possible.next(), possible.next(), sighting.label) {
            (Some(only), None, None | Some(Dated::Issued | Dated::Plain)) => vec![*only],
            _ => dates,
        }
    };
    let meanings: Vec<Vec<Date>> = sightings.iter().map(meanings_of).collect();
    let read = || {
        sightings
            .iter()
            .zip(&meanings)
            .filter_map(|(sighting, dates)| Some((sighting, *dates.first()?, dates)))
    };
    let due = read()
        .find(|(sighting, _, dates)| sighting.label == Some(Dated::Due) && dates.len() == 1)
        .map(|(_, date, _)| date);

    let mut by_date: BTreeMap<Date, Vec<(&Sighting<'_>, &Vec<Date>)>> = BTreeMap::new();
    for (sighting, date, dates) in read() {
        by_date.entry(date).or_default().push((sighting, dates));
    }
    let mut ranked: Vec<_> = by_date
        .iter()
        .filter_map(|(date, seen)| {
            let (best, dates) = seen.iter().rev().max_by_key(|(sighting, _)| score(sighting))?;
            let repeats = seen.iter().filter(|(sighting, _)| score(sighting) > 1).count() > 1;
            Some((score(best) + i32::from(repeats), *date, *best, *dates, seen.len()))
        })
        .collect();
    ranked.sort_by_key(|(score, date, ..)| std::cmp::Reverse((*score, *date <= today)));
    let has_own_date = ranked.first().is_some_and(|(points, ..)| *points > 0);
    if let Some(&date) = sent.iter().flatten().next().filter(|_| !has_own_date) {
        let text = format!("The bill gives no date; the email was sent on {}.", spell(date));
        let doubt = Some(Doubt::new(DoubtKind::Unconfirmed, text));
        return Dates {
            issued: Finding { value: Some(date), doubt },
            all: meanings.concat(),
            due: due.filter(|due| *due >= date),
            ..Dates::default()
        };
    }
    let Some(&(points, date, best, dates, count)) = ranked.first() else { return Dates::default() };

    let other_order = dates.get(1).copied();
    let rival = ranked.get(1).filter(|(other, day, sighting, ..)| {
        // A stay or a job is billed after the days on which its items were charged.
        let is_earlier_item =
            *other < points && *other < 2 && *day < date && sighting.line.has_price();
        *other > 0 && !is_earlier_item && (*other == points || (points < 6 && other + 1 >= points))
    });
    let doubt = if let Some(other) = other_order {
        let printed = best.line.quote(best.token..best.token + 1);
        Some((
            DoubtKind::Ambiguous,
            format!("The date {printed} could be {} or {}.", spell(date), spell(other)),
        ))
    } else if let Some((_, other, ..)) = rival {
        Some((
            DoubtKind::Ambiguous,
            format!("The bill's date could be {} or {}.", spell(date), spell(*other)),
        ))
    } else if points < 2 {
        Some((
            DoubtKind::Unconfirmed,
            format!("No date is given as the bill's own; {} is the likeliest.", spell(date)),
        ))
    } else if count == 1 && best.line.tokens[best.token].confidence < LEGIBLE {
        Some((
            DoubtKind::Unconfirmed,
            format!("The date looks like {}, but it is hard to read.", spell(date)),
        ))
    } else {
        None
    };
    let time = by_date[&date].iter().find_map(|(sighting, _)| time_on(sighting.line));
    let mut times = sheet.lines.iter().filter_map(time_on);
    Dates {
        issued: Finding {
            value: Some(date),
            doubt: doubt.map(|(kind, text)| Doubt::new(kind, text)),
        },
        all: meanings.concat(),
        in_open_order: meanings.iter().filter(|dates| dates.len() > 1).flatten().copied().collect(),
        time: time.or_else(|| times.next().filter(|_| super::kind::is_from_till(sheet))),
        due: due.filter(|due| *due >= date),
    }
}

/// The time on a line that has just one: two are opening hours.
fn time_on(line: &Line) -> Option<Time> {
    let mut times = line.tokens.iter().filter_map(|token| match token.value {
        Value::Time(time) => Some(time),
        _ => None,
    });
    times.next().filter(|_| times.next().is_none())
}

fn score(sighting: &Sighting<'_>) -> i32 {
    let has_time = time_on(sighting.line).is_some();
    let is_prose = sighting.line.cell_of(sighting.token).tokens.len() > 7 && !has_time;
    let before = sighting.line.cell_of(sighting.token).tokens.start..sighting.token;
    let words_before = super::figures::stray_words(sighting.line, before);
    match sighting.label {
        Some(Dated::Issued) => 10,
        Some(Dated::Plain) => 6 + i32::from(has_time) - 3 * i32::from(is_prose),
        Some(Dated::Paid) => 5,
        // Words before it may be a label that the tables lack.
        None if has_time => 6 - i32::from(words_before > 1),
        None if is_prose || sighting.line.has_price() => 1,
        None => 4,
        Some(Dated::Related) => 2 + i32::from(has_time),
        Some(Dated::Due | Dated::Unrelated) => 0,
    }
}

fn sightings(sheet: &Sheet) -> Vec<Sighting<'_>> {
    let mut found = Vec::new();
    for (index, line) in sheet.lines.iter().enumerate() {
        for (at, token) in line.tokens.iter().enumerate() {
            if let (Value::Date(printed), true) = (&token.value, found.len() < DATES_MAX) {
                found.push(Sighting {
                    printed: *printed,
                    label: label(sheet, index, at),
                    line,
                    token: at,
                });
            }
        }
    }
    found
}
