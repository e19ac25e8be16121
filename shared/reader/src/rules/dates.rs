//! Chooses the bill's date and due date, and settles the order of day and month.

use std::collections::BTreeMap;

use docket_core::reading::{Doubt, DoubtKind};
use jiff::civil::{Date, Time};

use super::Finding;
use super::region::Region;
use crate::countries::Country;
use crate::sheet::date::{Order, PrintedDate};
use crate::sheet::lexicon::{Dated, Money, Reference, Term, Title};
use crate::sheet::{Cell, Line, Sheet, Value};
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
    printed: PrintedDate,
    label: Option<Dated>,
    line: &'a Line,
    token: usize,
}

pub fn find(sheet: &Sheet, region: &Region, home: Option<&'static Country>, today: Date) -> Dates {
    let sightings = sightings(sheet);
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

fn label(sheet: &Sheet, index: usize, at: usize) -> Option<Dated> {
    let line = &sheet.lines[index];
    let is_date = |at: &usize| {
        line.tokens.get(*at).is_some_and(|token| matches!(token.value, Value::Date(_)))
    };
    let cell = line.cell_of(at);
    let is_range = (at.saturating_sub(2)..=at + 2).any(|other| {
        let between = || line.tokens[other.min(at) + 1..other.max(at)].iter();
        other != at
            && cell.tokens.contains(&other)
            && is_date(&other)
            && between()
                .all(|token| token.word().is_some_and(|word| word.len() <= 3 && word != "due"))
    });
    if is_range || is_print_header(sheet, index, at) {
        return Some(Dated::Unrelated);
    }
    // The label is in the date's own cell, or in the one before if the date stands first.
    let own = cell.tokens.start;
    let wider = own.checked_sub(1).map_or(own, |previous| line.cell_of(previous).tokens.start);
    let start = if at - own <= 1 { wider } else { own };
    let start = (start..at).rfind(is_date).map_or(start, |previous| previous + 1);
    let beside = meaning_of(line, start..at);
    if beside == Some(Dated::Related) && continues_issue_label(sheet, index, line.cell_of(start)) {
        return Some(Dated::Issued);
    }
    beside.or_else(|| {
        let (above, heading) = sheet.above(index, cell).next().filter(|_| at == own)?;
        let above = &sheet.lines[above];
        let is_heading =
            above.tokens[heading.tokens.clone()].iter().all(|token| token.word().is_some())
                && heading.tokens.len() <= 4
                && !above.has(Term::Money(Money::Change));
        // "Date" over a column of items or payments is not the bill's date.
        let is_item = line.has_price() && !above.has(Term::Reference(Reference::Invoice));
        meaning_of(above, heading.tokens.clone())
            .filter(|dated| is_heading && (*dated != Dated::Plain || !is_item))
    })
}

/// "Invoice date / Delivery date", wrapped at the slash.
fn continues_issue_label(sheet: &Sheet, index: usize, cell: &Cell) -> bool {
    sheet.above(index, cell).next().is_some_and(|(above, start)| {
        let (line, above) = (&sheet.lines[index], &sheet.lines[above]);
        let has_slash = line.text[cell.span.clone()].starts_with('/')
            || above.text[start.span.clone()].ends_with('/');
        has_slash && meaning_of(above, start.tokens.clone()) == Some(Dated::Issued)
    })
}

/// A browser prints the time in a page's first corner, and the page's address in its last line.
fn is_print_header(sheet: &Sheet, index: usize, at: usize) -> bool {
    let line = &sheet.lines[index];
    let is_first =
        at == 0 && sheet.lines[..index].last().is_none_or(|above| above.page != line.page);
    let last = || sheet.lines[index..].iter().take_while(|other| other.page == line.page).last();
    is_first
        && line.cells.len() > 1
        && last().is_some_and(|last| last.text.contains("://") && last.cells.len() > 1)
}

/// The latest day that the browser's header can mean.
fn printed_on(sheet: &Sheet) -> Option<Date> {
    let Value::Date(printed) = sheet.lines.first()?.tokens.first()?.value else { return None };
    let days = [Order::Dmy, Order::Mdy].into_iter().filter_map(|order| printed.meaning(order));
    days.max().filter(|_| is_print_header(sheet, 0, 0))
}

fn meaning_of(line: &Line, tokens: std::ops::Range<usize>) -> Option<Dated> {
    let labels = || line.labels_in(tokens.clone());
    let dated = labels().filter_map(|label| match label.term {
        Term::Date(dated) => Some((dated, label.tokens.end)),
        _ => None,
    });
    let dated: Vec<(Dated, usize)> = dated.collect();
    if labels().any(|label| label.term == Term::Reference(Reference::Quoted)) {
        return Some(Dated::Unrelated);
    }
    // "Invoice no. 42 of 3 May"
    let names_bill = labels().any(|label| {
        let starts_cell = line.cell_of(label.tokens.start).tokens.start + 1 >= label.tokens.start;
        let is_bill = matches!(
            label.term,
            Term::Title(Title::Invoice | Title::Receipt | Title::CreditNote | Title::Correction)
                | Term::Reference(Reference::Invoice | Reference::CreditNote)
        );
        is_bill
            && starts_cell
            && line.tokens[label.tokens.start].cell == line.tokens[tokens.end - 1].cell
    });
    let specific = dated.iter().rfind(|(dated, _)| *dated != Dated::Plain).map(|(dated, _)| *dated);
    let plain = dated.last().filter(|(_, end)| end + 2 >= tokens.end).map(|(dated, _)| *dated);
    match specific {
        // "Due date" also ends in "date", and "payable until" in a word that starts a period.
        Some(Dated::Unrelated) if dated.iter().any(|(dated, _)| *dated == Dated::Due) => {
            Some(Dated::Due)
        }

        Some(Dated::Related | Dated::Paid)
            if dated.iter().any(|(dated, _)| *dated == Dated::Issued) =>
        {
            Some(Dated::Issued)
        }
        Some(dated) => Some(dated),
        None if names_bill => Some(Dated::Issued),
        None => plain,
    }
}

/// What a printed date may mean, likeliest first. More than one is a doubt.
fn meanings(
    printed: &PrintedDate,
    all: &[Sighting<'_>],
    region: &Region,
    home: Option<&'static Country>,
    today: Date,
) -> Vec<Date> {
    let customs: Vec<Option<Order>> =
        region.countries.iter().map(|country| country.order).collect();
    let mut orders = vec![Order::Dmy, Order::Mdy];
    let year_may_lead = customs.iter().any(|order| matches!(order, None | Some(Order::Ymd)));
    if year_may_lead && printed.meaning(Order::Ymd).is_some_and(|date| date <= today) {
        orders.push(Order::Ymd);
        orders.retain(|order| printed.meaning(*order).is_some_and(|date| date <= today));
    }
    let mut dates: Vec<Date> = Vec::new();
    for date in orders.iter().filter_map(|order| printed.meaning(*order)) {
        if !dates.contains(&date) {
            dates.push(date);
        }
    }
    if dates.len() <= 1 {
        return dates;
    }
    let is_spelt_out = |date: &&Date| {
        all.iter().any(|other| other.printed.separator.is_none() && other.printed.may_mean(**date))
    };
    if let [only] = dates.iter().filter(is_spelt_out).collect::<Vec<_>>().as_slice() {
        return vec![**only];
    }
    let alike = || all.iter().filter(|other| other.printed.separator == printed.separator);
    let fits_all = |order: &&Order| alike().all(|other| other.printed.meaning(**order).is_some());
    let by_neighbours = match orders.iter().filter(fits_all).collect::<Vec<_>>().as_slice() {
        [only] => Some(**only),
        _ => None,
    };
    // Where the year comes first, a date that ends in one has its day first.
    let usable = |order: Order| if orders.contains(&order) { order } else { Order::Dmy };
    let customs: Vec<Option<Order>> = customs.iter().map(|order| order.map(usable)).collect();
    let by_country = customs
        .first()
        .copied()
        .flatten()
        .filter(|first| customs.iter().all(|order| *order == Some(*first)));
    // A web page writes dates for its reader, not its publisher, and its other dates show it.
    let by_country = by_country.filter(|order| {
        all.iter().all(|other| other.printed.meaning(*order).is_some() || *order == Order::Ymd)
    });
    let is_dotted = printed.separator == Some('.')
        && (customs.is_empty() || customs.contains(&Some(Order::Dmy)));
    let by_locale = home.and_then(|home| home.order).map(usable);
    let order = by_neighbours.or(by_country).or(is_dotted.then_some(Order::Dmy)).or(by_locale);
    match order.and_then(|order| printed.meaning(order)) {
        Some(date) => vec![date],
        None => {
            dates.sort_by_key(|date| *date > today);
            dates
        }
    }
}
