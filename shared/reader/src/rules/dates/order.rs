//! Settles the order of day and month.

use docket_core::typed::{DateOrder, WrittenDate};
use jiff::civil::Date;

use super::Sighting;
use crate::countries::Country;
use crate::rules::region::Region;

/// What a printed date may mean, likeliest first. More than one is a doubt.
pub(super) fn meanings(
    printed: &WrittenDate,
    all: &[Sighting<'_>],
    region: &Region,
    home: Option<&'static Country>,
    today: Date,
) -> Vec<Date> {
    let country = region.countries.first().copied().or(home);
    let printed = printed.in_country(country.map_or("", |country| country.code));
    let customs: Vec<Option<DateOrder>> =
        region.countries.iter().map(|country| country.order).collect();
    let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst];
    let year_may_lead =
        customs.iter().any(|order| matches!(order, None | Some(DateOrder::YearFirst)));
    if year_may_lead && printed.meaning(DateOrder::YearFirst).is_some_and(|date| date <= today) {
        orders.push(DateOrder::YearFirst);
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
    let fits_all =
        |order: &&DateOrder| alike().all(|other| other.printed.meaning(**order).is_some());
    let by_neighbours = match orders.iter().filter(fits_all).collect::<Vec<_>>().as_slice() {
        [only] => Some(**only),
        _ => None,
    };
    // Where the year comes first, a date that ends in one has its day first.
    let usable =
        |order: DateOrder| if orders.contains(&order) { order } else { DateOrder::DayFirst };
    let customs: Vec<Option<DateOrder>> = customs.iter().map(|order| order.map(usable)).collect();
    let by_country = customs
        .first()
        .copied()
        .flatten()
        .filter(|first| customs.iter().all(|order| *order == Some(*first)));
    // A web page writes dates for its reader, not its publisher, and its other dates show it.
    let by_country = by_country.filter(|order| {
        all.iter()
            .all(|other| other.printed.meaning(*order).is_some() || *order == DateOrder::YearFirst)
    });
    let is_dotted = printed.separator == Some('.')
        && (customs.is_empty() || customs.contains(&Some(DateOrder::DayFirst)));
    let by_locale = home.and_then(|home| home.order).map(usable);
    let order =
        by_neighbours.or(by_country).or(is_dotted.then_some(DateOrder::DayFirst)).or(by_locale);
    match order.and_then(|order| printed.meaning(order)) {
        Some(date) => vec![date],
        None => {
            dates.sort_by_key(|date| *date > today);
            dates
        }
    }
}
