//! The order of day and month, settled for a whole table.

use std::collections::BTreeSet;

use docket_core::typed::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
use docket_core::typed::WrittenDate;
use jiff::civil::Date;

use super::entries::DatedRow;
use crate::unread::quote;
use crate::{Question, UnreadStatement};

/// Fewer days than this may be in order by chance.
const SORTED_DAYS_MIN: usize = 4;

/// The inner error is for a file that several orders fit.
pub fn order(
    entries: &[DatedRow],
    column: usize,
    answer: Option<DateOrder>,
) -> Result<Result<DateOrder, Question>, UnreadStatement> {
    let mut orders = vec![DayFirst, MonthFirst, YearFirst];
    for entry in entries {
        orders.retain(|order| entry.date.meaning(*order).is_some());
        if orders.is_empty() {
            return Err(entry.row.place.refuse(format!(
                "the date {} is not in the order of those above it. A spreadsheet may have swapped \
                 days and months: use the file as the bank gave it.",
                quote(entry.row.get(column))
            )));
        }
    }
    let days = |order: DateOrder| -> Vec<Date> {
        entries.iter().filter_map(|it| it.date.meaning(order)).collect()
    };
    let others: Vec<WrittenDate> = entries.iter().filter_map(|it| it.other_date).collect();
    prefer(&mut orders, |order| others.iter().all(|date| date.meaning(order).is_some()));
    if let Some(answer) = answer.filter(|answer| orders.contains(answer)) {
        return Ok(Ok(answer));
    }

    // Taking days for years scatters a statement over many of them.
    let years = |order| days(order).iter().map(|day| day.year()).collect::<BTreeSet<_>>().len();
    let fewest = orders.iter().map(|order| years(*order)).min();
    prefer(&mut orders, |order| Some(years(order)) == fewest);
    // Wherever dates are written with points, the day comes first.
    if entries.iter().all(|it| it.date.separator.is_none_or(|mark| mark == '.')) {
        prefer(&mut orders, |order| order == DayFirst);
    }
    prefer(&mut orders, |order| {
        let mut days = days(order);
        days.dedup();
        days.len() >= SORTED_DAYS_MIN && (days.is_sorted() || days.iter().rev().is_sorted())
    });

    let is_open = |entry: &&DatedRow| {
        orders.iter().any(|it| entry.date.meaning(*it) != entry.date.meaning(orders[0]))
    };
    Ok(match entries.iter().find(is_open) {
        Some(DatedRow { row, .. }) => {
            Err(Question::DateOrder { place: row.place, value: quote(row.get(column)) })
        }
        None => Ok(orders[0]),
    })
}

/// Keeps the orders that pass, unless none does.
fn prefer(orders: &mut Vec<DateOrder>, passes: impl Fn(DateOrder) -> bool) {
    if orders.iter().any(|order| passes(*order)) {
        orders.retain(|order| passes(*order));
    }
}
