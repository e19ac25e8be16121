//! Finding records. Each question reads the smallest partition that holds its answer.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use docket_core::journal::{Paged, Query, State};
use docket_core::reading::Reading;
use docket_core::record::Record;
use docket_core::summary::Summary;
use docket_core::typed::{self, Mistyped, Period};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Actor, Books, CALLS_AT_ONCE};
use crate::delivery::Delivery;
use crate::document::Document;
use crate::filter::{Customs, Filter};
use crate::record::Revision;
use crate::rules::matches;
use crate::settings::Settings;
use crate::totals::Totals;
use crate::trail::{self, Trail};

impl Books {
    /// `None` also for a record that this person may not see.
    pub async fn record(&self, actor: &Actor, id: &RecordId) -> Result<Option<Record>, Fault> {
        Ok(self.present(actor, &[self.journal().load::<Document>(id).await?.facts]).await?.pop())
    }

    /// These records as they stand now, whatever an index says, in the same order.
    pub async fn records(
        &self,
        actor: &Actor,
        ids: impl IntoIterator<Item = RecordId>,
    ) -> Result<Vec<Record>, Fault> {
        self.present(actor, &self.documents(ids.into_iter().collect()).await?).await
    }

    pub(super) async fn documents(&self, ids: Vec<RecordId>) -> Result<Vec<Document>, Fault> {
        let load =
            |id: RecordId| async move { Ok(self.journal().load::<Document>(&id).await?.facts) };
        stream::iter(ids).map(load).buffered(CALLS_AT_ONCE).try_collect().await
    }

    /// What the reader made of a record, with the rival values and where they are printed.
    pub async fn reading(&self, actor: &Actor, id: &RecordId) -> Result<Option<Reading>, Fault> {
        let record = self.journal().load::<Document>(id).await?.facts.record;
        Ok(record
            .reading
            .filter(|_| record.origin.is_some_and(|it| actor.sees_what_is_from(&it.submitter))))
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
        let record = self.in_context(&[document]).await?.pop().map(|now| match then {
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
        let Settings { locale, year_start, .. } = *self.settings();
        let customs = Customs { today: self.today(), locale, year_start };
        let mut filter = Filter::parse(words, customs).map_err(|error| (None, error))?;
        for (name, value) in named {
            if let Some(value) = value {
                filter.set(name, value, customs).map_err(|error| (Some(*name), error))?;
            }
        }
        Ok(filter)
    }

    /// Reads a typed period by the books' financial year.
    pub fn period(&self, text: &str) -> Result<Period, Mistyped> {
        typed::period(text, self.today(), self.settings().locale, self.settings().year_start)
    }

    /// Every match, oldest first.
    pub async fn search(&self, actor: &Actor, filter: &Filter) -> Result<Vec<Record>, Fault> {
        let queries = self.queries_for(filter).await?;
        let mut records = self.read(actor, queries, |_| true, |it| filter.matches(it)).await?;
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
    ) -> Result<Paged<Record>, Fault> {
        let mut queries = self.queries_for(filter).await?;
        // Over several months, a cursor starts with the number of those that are still to come.
        let is_several = queries.len() > 1;
        let place = cursor.as_deref().filter(|_| is_several).and_then(|it| it.split_once('.'));
        queries.truncate(place.and_then(|(left, _)| left.parse().ok()).unwrap_or(queries.len()));
        let mut cursor = place
            .map_or(cursor.clone(), |(_, rest)| Some(rest.to_owned()).filter(|it| !it.is_empty()));
        let mut found = Vec::new();
        while found.len() < limit
            && let Some(query) = queries.last().cloned()
        {
            let query = Query { descending: true, limit: limit - found.len(), cursor, ..query };
            let view = |_, State { facts, .. }: State<Document>| {
                facts
                    .view()
                    .and_then(|it| actor.view(it))
                    .is_some_and(|it| filter.matches(&it))
                    .then_some(facts)
            };
            let Paged { items, next } = self.journal().list_filtered(query, view).await?;
            found.extend(items);
            cursor = next;
            if cursor.is_some() {
                break;
            }
            queries.pop();
        }
        let next = match is_several {
            true => (!queries.is_empty())
                .then(|| format!("{}.{}", queries.len(), cursor.unwrap_or_default())),
            false => cursor,
        };
        Ok(Paged { items: self.present(actor, &found).await?, next })
    }

    /// [`Self::search`], followed by the matching files that were refused or have not been fetched.
    pub async fn list(&self, actor: &Actor, filter: &Filter) -> Result<Vec<Summary>, Fault> {
        let mut records = self.search(actor, filter).await?;
        if filter.statuses.contains(&"in_progress") && actor.is_reviewer() {
            // A booked bill is still open while a destination lacks it.
            let of_any_status = filter.of_any_status();
            let behind =
                self.in_trouble(actor).await?.into_iter().filter_map(|subject| match subject {
                    Subject::Record(id) if records.iter().all(|it| it.id != id) => Some(id),
                    _ => None,
                });
            let behind = self.records(actor, behind.collect::<Vec<_>>()).await?;
            records.extend(behind.into_iter().filter(|it| of_any_status.matches(it)));
        }
        let mut summaries: Vec<_> = records.iter().map(Summary::of_record).collect();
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

    pub async fn totals(&self, actor: &Actor, filter: &Filter) -> Result<Totals, Fault> {
        Ok(Totals::of(&self.search(actor, filter).await?, self.settings().home_currency))
    }

    /// For a record that is kept as a copy of `of`: whether the bill that it leads to has left the
    /// books, with no other in its place.
    pub async fn has_left_the_books(&self, of: &RecordId) -> Result<bool, Fault> {
        let standing = matches::standing_for(self.journal(), of).await?.1;
        Ok(!standing.claims_its_bill() && !standing.was_replaced())
    }

    /// Holds one page and the records that `keep` accepts. Ends after a page that fails `go_on`.
    pub(super) async fn read(
        &self,
        actor: &Actor,
        queries: impl IntoIterator<Item = Query>,
        go_on: impl Fn(&Record) -> bool,
        keep: impl Fn(&Record) -> bool,
    ) -> Result<Vec<Record>, Fault> {
        // By id, because a record that moves while the partition is read can be met twice.
        let mut kept = BTreeMap::new();
        for query in queries.into_iter().collect::<Vec<_>>() {
            let (mut pages, mut goes_on) = (self.journal().pages(query), true);
            while goes_on && let Some(page) = pages.next::<Document>().await? {
                for (id, State { facts: document, .. }) in page {
                    let Some(record) = document.view() else { continue };
                    goes_on &= go_on(&record);
                    kept.extend(
                        actor.view(record).is_some_and(|it| keep(&it)).then_some((id, document)),
                    );
                }
            }
        }
        self.present(actor, &kept.into_values().collect::<Vec<_>>()).await
    }

    /// Oldest first.
    async fn queries_for(&self, filter: &Filter) -> Result<Vec<Query>, Fault> {
        Ok(match (filter.period, filter.clues()) {
            (Some(period), _) => period.months().into_iter().map(Document::in_month).collect(),
            _ if filter.wants_only_open() => vec![Document::open()],
            // A record of an older format is indexed only when the upgrade comes to it.
            (_, holding) if !holding.is_empty() && self.is_upgraded().await? => {
                vec![Query { holding, ..Query::all::<Document>() }]
            }
            _ => vec![Query::all::<Document>()],
        })
    }
}
