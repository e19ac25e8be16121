//! Reading records from the journal's shelves. Each question reads the smallest shelf that holds
//! its answer, to the last page.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::document::{Document, Record};
use docket_core::journal::{Journal, Query};
use docket_core::typed::Month;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::filter::Filter;
use crate::totals::Totals;

/// Docket is not told of payments, so it presumes that a bill overdue by more than this was paid.
const OVERDUE_DAYS_MAX: i32 = 7;

/// Every match, oldest first.
pub async fn search(journal: &Journal, filter: &Filter) -> Result<Vec<Record>, Fault> {
    let query = match filter.month {
        Some(month) => Document::in_month(month.year(), month.number()),
        None if filter.wants_only_open() => Document::open(),
        None => Query::all::<Document>(),
    };
    let mut records = read(journal, query, |_| true, |record| filter.matches(record)).await?;
    records.sort_by_cached_key(Record::day);
    Ok(records)
}

/// In review, failed or still being worked on. What has waited longest comes first.
pub async fn still_open(journal: &Journal) -> Result<Vec<Record>, Fault> {
    let mut records = read(journal, Document::open(), |_| true, |it| it.status.is_open()).await?;
    records.sort_by_key(|record| record.origin.at);
    Ok(records)
}

/// Unpaid invoices that fall due within `days`, or fell due in the past week. Soonest first.
pub async fn due_soon(journal: &Journal, today: Date, days: u16) -> Result<Vec<Record>, Fault> {
    let first = today.saturating_sub(OVERDUE_DAYS_MAX.days());
    let end = today.saturating_add((i32::from(days) + 1).days());
    // Backwards from the horizon, because the shelf also holds every bill of the years before.
    let query = Query { before: Some(end.to_string()), descending: true, ..Document::payable() };
    let is_recent = |record: &Record| record.payable_on().is_none_or(|due| due >= first);
    let is_due =
        |record: &Record| record.payable_on().is_some_and(|due| (first..end).contains(&due));
    let mut records = read(journal, query, is_recent, is_due).await?;
    records.sort_by_key(Record::payable_on);
    Ok(records)
}

pub async fn month_totals(journal: &Journal, month: Month) -> Result<Totals, Fault> {
    Ok(Totals::of(&search(journal, &Filter::in_month(month)).await?))
}

/// Holds one page and the records that `keep` accepts. Ends after a page that fails `go_on`.
async fn read(
    journal: &Journal,
    mut query: Query,
    go_on: impl Fn(&Record) -> bool,
    keep: impl Fn(&Record) -> bool,
) -> Result<Vec<Record>, Fault> {
    // By id, because a record that moves while the shelf is read can be met twice.
    let mut kept = BTreeMap::new();
    loop {
        let page = journal.list::<Document>(&query).await?;
        query.cursor = page.next;
        for record in page.items.iter().filter_map(|(_, state)| state.facts.record()) {
            if !go_on(&record) {
                query.cursor = None;
            }
            if keep(&record) {
                kept.insert(record.id.clone(), record);
            }
        }
        if query.cursor.is_none() {
            return Ok(kept.into_values().collect());
        }
    }
}
