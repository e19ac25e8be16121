//! Writing the rows that wait, in batches that can land only once.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use docket_core::Fault;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::{Acquisition, Journal, Lease, Query, State};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;

use super::api::SheetsApi;
use super::grid::Grid;
use super::line::{Schema, SheetRow};
use super::requests;
use super::streams::{
    Batch, RowsEvent, RowsKey, RowsWritten, SheetRows, SheetTab, TabEvent, TabIds, TabKey,
};
use crate::SpreadsheetId;
use crate::client::Client;

/// Shorter than a job's, since a writer that dies keeps every other document waiting.
const LEASE_TIME: SignedDuration = SignedDuration::from_secs(120);

const BATCH_RECORDS_MAX: usize = 100;

/// The open batch is part of the tab's head, and amendments can double it.
const BATCH_BYTES_MAX: usize = 80 * 1024;

/// Where the header is looked for first. Further down, it costs a read of the whole tab.
const TOP_ROWS: usize = 20;

/// Sends of one batch and of its amendments, in one attempt.
const SENDS_MAX: usize = 4;

const JOURNAL_CALLS_AT_ONCE: usize = 8;

#[derive(Clone)]
pub struct Writer {
    pub id: TabKey,
    pub(super) api: SheetsApi,
    pub(super) journal: Journal,
    pub(super) schema: &'static Schema,
    /// How many batches the journal knew when this process last found none later in the sheet.
    pub(super) batches_checked: Arc<AtomicU64>,
}

pub struct RowsRequest {
    /// All that the subject has, including those already written.
    pub lines: Vec<SheetRow>,
    pub rebuild: u32,
    pub is_repair: bool,
}

/// A request that is not yet answered.
pub struct RowsTicket {
    key: RowsKey,
    request: u32,
}

impl Writer {
    pub fn new(
        client: Client,
        journal: Journal,
        spreadsheet: &SpreadsheetId,
        schema: &'static Schema,
    ) -> Self {
        let id = TabKey::new(format!("{spreadsheet}/{}", schema.title.to_lowercase()));
        let api = SheetsApi { client, spreadsheet: spreadsheet.clone() };
        Self { id, api, journal, schema, batches_checked: Arc::new(AtomicU64::new(u64::MAX)) }
    }

    pub(super) fn rows_key(&self, subject: &str) -> RowsKey {
        RowsKey::new(format!("{}/{subject}", self.id))
    }

    /// Journals whatever is new in the request. `None` if the tab has it all.
    pub(super) async fn ask(
        &self,
        subject: &str,
        ask: RowsRequest,
    ) -> Result<Option<RowsTicket>, Fault> {
        if ask.lines.is_empty() {
            return Ok(None);
        }
        let if_new = |seen: &State<SheetRows>| {
            let (known, rebuild) = (seen.facts.line_count(), ask.rebuild);
            let recheck = ask.is_repair || seen.exists() && rebuild > seen.facts.rebuild;
            let is_new = ask.lines.len() > known || ask.lines.len() == known && recheck;
            let request = || RowsEvent::Requested {
                tab: self.id.clone(),
                lines: ask.lines.clone(),
                rebuild,
                recheck,
            };
            (Vec::from_iter(is_new.then(request)), ())
        };
        let key = self.rows_key(subject);
        let (State { facts, .. }, ()) = self.journal.open(&key, if_new).await?;
        Ok(facts.waiting.map(|_| RowsTicket { key, request: facts.requests }))
    }

    /// Returns once the ticket's rows are in the tab, by this worker's hand or another's.
    pub(super) async fn write(&self, ticket: &RowsTicket, deadline: Deadline) -> Result<(), Fault> {
        let flushed = self.flush(Some(&ticket.key), deadline).await;
        if self.is_answered(ticket).await? {
            return Ok(());
        }
        flushed.and(Err(queued(None)))
    }

    pub(super) async fn is_answered(&self, ticket: &RowsTicket) -> Result<bool, Fault> {
        let state = self.journal.load::<SheetRows>(&ticket.key).await?;
        Ok(state.facts.answer.request >= ticket.request)
    }

    /// Writes batches until none wait. The bound allows for an index that lags.
    pub async fn drain(&self, deadline: Deadline) -> Result<(), Fault> {
        for _ in 0..10 {
            if self.listed_as_waiting().await?.is_empty() {
                break;
            }
            self.flush(None, deadline).await?;
        }
        Ok(())
    }

    /// Finishes any open batch, then writes one more: `first`, and whatever else waits.
    pub async fn flush(&self, first: Option<&RowsKey>, deadline: Deadline) -> Result<(), Fault> {
        let now = self.journal.now();
        deadline.ensure(now, EFFECT_TIME)?;
        let opening = |seen: &State<SheetTab>| {
            let begun =
                || TabEvent::Begun { marker_prefix: format!("docket_{}", self.short_token()) };
            let wanted = (!seen.facts.is_wanted).then_some(TabEvent::Wanted);
            (!seen.exists()).then(begun).into_iter().chain(wanted).collect()
        };
        let deadline = deadline.min(Deadline(now + LEASE_TIME));
        let mut lease = match self.journal.open_and_acquire(&self.id, deadline, opening).await? {
            Acquisition::Won(lease) => lease,
            Acquisition::Later { wait, .. } => return Err(queued(wait.retry_after)),
            Acquisition::Finished(_) => return Ok(()),
        };
        let result = self.write_waiting(&mut lease, first).await;
        // A quota holds everyone off. Any other fault goes to the document, whose attempts it
        // spends: a backoff here would hide the cause from the rest, and outlast the cure.
        if result.as_ref().is_err_and(|fault| fault.kind.is_waiting()) {
            return lease.finish(result).await.map(drop);
        }
        let failure = result.as_ref().err().map(|fault| fault.message.clone());
        let rested = lease.record([TabEvent::Rested { failure }]).await;
        let finished = lease.finish(rested).await;
        result.and(finished.map(drop))
    }

    async fn write_waiting(
        &self,
        lease: &mut Lease<SheetTab>,
        first: Option<&RowsKey>,
    ) -> Result<(), Fault> {
        if lease.facts().open.is_some() {
            let (ids, grid) = self.read(lease, None).await?;
            self.complete(lease, ids, grid, true).await?;
        }
        let waiting = self.gather(first).await?;
        if waiting.is_empty() {
            return Ok(());
        }
        let asks_recheck = |rows: &SheetRows| rows.waiting.as_ref().is_some_and(|it| it.recheck);
        let needs_all = lease.facts().had_rows
            || waiting.iter().any(|(_, rows)| asks_recheck(rows))
            || self.may_have_later_batches(lease.facts()).await?;
        let (ids, grid) = self.read(lease, (!needs_all).then_some(TOP_ROWS)).await?;
        self.batches_checked.store(lease.facts().batches, Relaxed);

        let (entries, mut lines, mut answers) = (grid.entries(), Vec::new(), Vec::new());
        for (key, rows) in waiting {
            let (had_rows, recheck) = (lease.facts().had_rows, asks_recheck(&rows));
            let all = rows.waiting.map(|waiting| waiting.lines).unwrap_or_default();
            answers.push((key, RowsWritten { request: rows.requests, lines: all.len() }));
            match had_rows || recheck {
                true if had_rows => lines.extend(grid.reconcile(all, rows.answer.lines, &entries)),
                true => lines
                    .extend(all.into_iter().filter(|line| grid.rows_of(line, &entries).is_empty())),
                false => lines.extend(all.into_iter().skip(rows.answer.lines)),
            }
        }
        if lines.is_empty() {
            return self.answer(answers).await;
        }
        self.open_batch(lease, &grid, lines, answers).await?;
        self.complete(lease, ids, grid, false).await
    }

    async fn listed_as_waiting(&self) -> Result<Vec<RowsKey>, Fault> {
        let query = Query { limit: BATCH_RECORDS_MAX, ..SheetRows::waiting_for(&self.id) };
        let page = self.journal.list::<SheetRows>(&query).await?;
        Ok(page.items.into_iter().map(|(key, _)| key).collect())
    }

    /// The index only suggests streams. Each is read again under the lease, after the last batch
    /// was answered, so that no line joins two batches.
    async fn gather(&self, first: Option<&RowsKey>) -> Result<Vec<(RowsKey, SheetRows)>, Fault> {
        let others = self.listed_as_waiting().await?.into_iter().filter(|key| Some(key) != first);
        let keys: Vec<_> = first.cloned().into_iter().chain(others).collect();
        let load = |key| async {
            self.journal.load::<SheetRows>(&key).await.map(|state| (key, state.facts))
        };
        let mut streams: Vec<_> =
            stream::iter(keys).map(load).buffered(JOURNAL_CALLS_AT_ONCE).try_collect().await?;
        let mut bytes = 0;
        streams.retain(|(_, rows)| {
            let fits = rows.waiting.is_some() && bytes < BATCH_BYTES_MAX;
            bytes += serde_json::to_vec(rows).map_or(0, |json| json.len());
            fits
        });
        Ok(streams)
    }

    /// At least the first `rows` rows, or with `None` the whole tab.
    async fn read(
        &self,
        lease: &mut Lease<SheetTab>,
        rows: Option<usize>,
    ) -> Result<(TabIds, Grid), Fault> {
        if let Some(ids) = lease.facts().ids {
            match self.api.read(ids.rows, rows).await.map(|rows| Grid::of(rows, self.schema)) {
                Ok(Ok(Some(grid))) => return note_found(lease, ids, grid).await,
                Err(failure) if failure.status != Some(400) => return Err(failure.fault),
                _ => {}
            }
        }
        self.prepare(lease).await
    }

    async fn open_batch(
        &self,
        lease: &mut Lease<SheetTab>,
        grid: &Grid,
        lines: Vec<SheetRow>,
        answers: Vec<(RowsKey, RowsWritten)>,
    ) -> Result<(), Fault> {
        // A restored journal must stay clear of the entries and the markers that it has forgotten.
        let number = lease.facts().batches.max(grid.latest_batch()) + 1;
        let marker = format!("{}_{number}_{}", lease.facts().marker_prefix, self.short_token());
        lease.record([TabEvent::Opened { batch: Batch { number, marker, lines, answers } }]).await
    }

    /// Sends the open batch unless `grid` shows it, and closes it once it has been read back.
    async fn complete(
        &self,
        lease: &mut Lease<SheetTab>,
        mut ids: TabIds,
        mut grid: Grid,
        mut is_resumed: bool,
    ) -> Result<(), Fault> {
        let mut was_prepared = false;
        for _ in 0..SENDS_MAX {
            let Some(batch) = lease.facts().open.clone() else { return Ok(()) };
            let mut may_rewrite = is_resumed;
            if grid.landing(&batch).missing.len() == batch.lines.len() {
                lease.ensure_time()?;
                match self.api.update(requests::insert(&batch, ids, &grid)).await {
                    Ok(()) => may_rewrite = false,
                    Err(failure) if self.api.is_spent(&batch.marker, &failure).await? => {}
                    // Perhaps the spare row, a column or the markers' tab has just been deleted.
                    Err(failure) if failure.status == Some(400) && !was_prepared => {
                        ((ids, grid), was_prepared) = (self.prepare(lease).await?, true);
                        continue;
                    }
                    Err(failure) => return Err(failure.fault),
                }
                (ids, grid) =
                    self.read(lease, Some(grid.header_row + 1 + batch.lines.len())).await?;
                if !grid.landing(&batch).missing.is_empty() {
                    (ids, grid) = self.read(lease, None).await?;
                }
            }
            let landing = grid.landing(&batch);
            // A marker without its rows means deletion, but only a later attempt may conclude so.
            if !landing.missing.is_empty() && !may_rewrite {
                return Err(Fault::outage(
                    "Rows that Google Sheets accepted are not in the sheet. Docket will look again, and restore them.",
                ));
            }
            let lines = [landing.amendments, landing.missing].concat();
            if lines.is_empty() {
                self.answer(batch.answers).await?;
                return lease.record([TabEvent::Written]).await;
            }
            self.open_batch(lease, &grid, lines, batch.answers).await?;
            is_resumed = false;
        }
        Err(Fault::outage(
            "The Google Sheet's columns moved each time Docket wrote. Docket will try again.",
        ))
    }

    async fn answer(&self, answers: Vec<(RowsKey, RowsWritten)>) -> Result<(), Fault> {
        let tell = |(key, answer): (RowsKey, RowsWritten)| async move {
            let if_news = |seen: &State<SheetRows>| {
                let is_news = seen.facts.answer.request < answer.request;
                (Vec::from_iter(is_news.then_some(RowsEvent::Answered { answer })), ())
            };
            self.journal.update(&key, if_news).await.map(drop)
        };
        stream::iter(answers).map(tell).buffered(JOURNAL_CALLS_AT_ONCE).try_collect().await
    }

    fn short_token(&self) -> String {
        format!("{:012x}", self.journal.random() >> 80)
    }
}

/// Journals where the tab is, and whether it holds a batch that this journal never wrote.
pub(super) async fn note_found(
    lease: &mut Lease<SheetTab>,
    ids: TabIds,
    grid: Grid,
) -> Result<(TabIds, Grid), Fault> {
    let had_rows = !lease.facts().had_rows && grid.latest_batch() > lease.facts().batches;
    if lease.facts().ids != Some(ids) || had_rows {
        lease.record([TabEvent::Located { ids, had_rows }]).await?;
    }
    Ok((ids, grid))
}

/// Writers take turns because of the quota, so a caller should be as patient as with the quota.
fn queued(wait: Option<SignedDuration>) -> Fault {
    let wait = wait.unwrap_or(SignedDuration::from_secs(1));
    Fault::throttled("The rows wait their turn for the Google Sheets quota.", wait)
}

/// Ends the work of a tab that is no longer configured. Its open batch stays, should it return.
pub async fn abandon(journal: &Journal, tab: &TabKey, deadline: Deadline) -> Result<(), Fault> {
    let Acquisition::Won(mut lease) = journal.acquire::<SheetTab>(tab, deadline).await? else {
        return Ok(());
    };
    let failure = Some("This tab is no longer configured.".to_owned());
    let rested = lease.record([TabEvent::Rested { failure }]).await;
    lease.finish(rested).await.map(drop)
}
