//! Finding records. Each question reads the smallest partition that holds its answer.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use docket_core::journal::{Page, Query, State};
use docket_core::record::Record;
use docket_core::summary::Summary;
use docket_core::typed::{Mistyped, Month};
use jiff::ToSpan;

use super::{Actor, Books};
use crate::delivery::Delivery;
use crate::document::Document;
use crate::filter::Filter;
use crate::record::Revision;
use crate::rules::bill_keys;
use crate::totals::Totals;
use crate::trail::{self, Trail};

/// Docket is not told of payments, so it presumes that a bill overdue by more than this was paid.
const OVERDUE_DAYS_MAX: i32 = 7;

impl Books {
    /// `None` also for a record that this person may not see.
    pub async fn record(&self, actor: &Actor, id: &RecordId) -> Result<Option<Record>, Fault> {
        Ok(self.journal().load::<Document>(id).await?.facts.view().and_then(|it| actor.view(it)))
    }

    /// With the bill and the status that an earlier revision had, so that a repeated or a stale
    /// request is read as it was meant. For any other number, it is the record as it stands.
    pub async fn record_at(
        &self,
        actor: &Actor,
        id: &RecordId,
        revision: u32,
    ) -> Result<Option<Record>, Fault> {
        let document = self.journal().load::<Document>(id).await?.facts;
        let then = document.record.revisions.get(revision as usize).cloned();
        let record = document.view().map(|now| match then {
            Some(Revision { bill, status: Some(status), .. }) => {
                Record { revision, bill, status, ..now }
            }
            _ => now,
        });
        Ok(record.and_then(|record| actor.view(record)))
    }

    /// A delivery stands for the record that its file became.
    pub async fn find(&self, actor: &Actor, subject: &Subject) -> Result<Option<Record>, Fault> {
        let id = match subject {
            Subject::Record(id) => Some(id.clone()),
            Subject::Delivery(key) => self.journal().load::<Delivery>(key).await?.facts.record(),
        };
        match id {
            Some(id) => self.record(actor, &id).await,
            None => Ok(None),
        }
    }

    /// The trail of a document and of every delivery of it. It names other people and records, so
    /// it is empty for someone who sees only their own.
    pub async fn trail(&self, actor: &Actor, subject: &Subject) -> Result<Trail, Fault> {
        match actor.sees_all() {
            true => trail::explain(self.journal(), subject).await,
            false => Ok(Trail::new()),
        }
    }

    /// Reads free words, and the values of named conditions such as `month`. An error names the
    /// condition at fault, if it was one.
    pub fn filter<'a>(
        &self,
        words: &str,
        named: &[(&'a str, Option<String>)],
    ) -> Result<Filter, (Option<&'a str>, Mistyped)> {
        let (today, locale) = (self.today(), self.settings().locale);
        let mut filter = Filter::parse(words, today, locale).map_err(|error| (None, error))?;
        for (name, value) in named {
            if let Some(value) = value {
                filter.set(name, value, today, locale).map_err(|error| (Some(*name), error))?;
            }
        }
        Ok(filter)
    }

    /// Every match, oldest first.
    pub async fn search(&self, actor: &Actor, filter: &Filter) -> Result<Vec<Record>, Fault> {
        let mut records =
            self.read(actor, query_for(filter), |_| true, |it| filter.matches(it)).await?;
        records.sort_by_cached_key(Record::day);
        Ok(records)
    }

    /// Up to `limit` matches, newest first. A short page may still have a successor.
    pub async fn search_page(
        &self,
        actor: &Actor,
        filter: &Filter,
        limit: usize,
        cursor: Option<String>,
    ) -> Result<Page<Record>, Fault> {
        let query = Query { descending: true, limit, cursor, ..query_for(filter) };
        let view = |_, state: State<Document>| {
            actor.view(state.facts.view()?).filter(|record| filter.matches(record))
        };
        self.journal().list_filtered(query, view).await
    }

    /// [`Self::search`], followed by the matching files that were refused or have not been fetched.
    pub async fn list(&self, actor: &Actor, filter: &Filter) -> Result<Vec<Summary>, Fault> {
        let mut summaries: Vec<_> =
            self.search(actor, filter).await?.iter().map(Summary::of_record).collect();
        for (status, query) in [
            ("refused", Delivery::refused()),
            ("failed", Delivery::failed()),
            ("in_progress", Delivery::awaited()),
        ] {
            if !filter.matches_bare(status) {
                continue;
            }
            for (key, _) in self.journal().list_all::<Delivery>(query).await? {
                summaries.extend(self.summary(actor, &key).await?.filter(|it| it.record.is_none()));
            }
        }
        Ok(summaries)
    }

    pub async fn totals(&self, actor: &Actor, month: Month) -> Result<Totals, Fault> {
        Ok(Totals::of(&self.search(actor, &Filter::in_month(month)).await?))
    }

    /// Unpaid invoices that fall due within `days`, or fell due in the past week. Soonest first.
    pub async fn due_soon(&self, actor: &Actor, days: u16) -> Result<Vec<Record>, Fault> {
        let first = self.today().saturating_sub(OVERDUE_DAYS_MAX.days());
        let end = self.today().saturating_add((i32::from(days) + 1).days());
        // Backwards from the horizon, because the partition also holds the bills of years before.
        let query =
            Query { before: Some(end.to_string()), descending: true, ..Document::payable() };
        let is_recent = |record: &Record| record.payable_on().is_none_or(|due| due >= first);
        let is_due = |it: &Record| it.payable_on().is_some_and(|due| (first..end).contains(&due));
        let mut records = self.read(actor, query, is_recent, is_due).await?;
        records.extend(self.read(actor, Document::open(), |_| true, is_due).await?);
        records.sort_by_key(|record| (record.payable_on(), record.id.clone()));
        records.dedup_by_key(|record| record.id.clone());
        Ok(records)
    }

    /// For a record that is kept as a copy of `of`: whether the bill that it leads to has left the
    /// books.
    pub async fn has_left_the_books(&self, of: &RecordId) -> Result<bool, Fault> {
        Ok(!bill_keys::standing_for(self.journal(), of).await?.1.claims_its_bill())
    }

    /// Holds one page and the records that `keep` accepts. Ends after a page that fails `go_on`.
    pub(super) async fn read(
        &self,
        actor: &Actor,
        query: Query,
        go_on: impl Fn(&Record) -> bool,
        keep: impl Fn(&Record) -> bool,
    ) -> Result<Vec<Record>, Fault> {
        // By id, because a record that moves while the partition is read can be met twice.
        let (mut pages, mut kept, mut goes_on) =
            (self.journal().pages(query), BTreeMap::new(), true);
        while goes_on && let Some(page) = pages.next::<Document>().await? {
            for record in page.iter().filter_map(|(_, state)| state.facts.view()) {
                goes_on &= go_on(&record);
                kept.extend(actor.view(record).filter(&keep).map(|it| (it.id.clone(), it)));
            }
        }
        Ok(kept.into_values().collect())
    }
}

fn query_for(filter: &Filter) -> Query {
    match filter.month {
        Some(month) => Document::in_month(month),
        None if filter.wants_only_open() => Document::open(),
        None => Query::all::<Document>(),
    }
}
