//! What has changed in a period since it was last exported.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::ids::RecordId;
use docket_core::journal::State;
use docket_core::record::{Exported, Record, Status};
use docket_core::typed::{Month, Period};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Actor, Books, CALLS_AT_ONCE};
use crate::document::Document;
use crate::event::DocumentEvent;
use crate::exports::{ExportEvent, MonthExports};
use crate::trail::differences;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// No export has had it, so it is safe to import.
    Added,
    Corrected,
    Voided,
    /// It is now dated outside the period.
    Moved,
}

#[derive(Debug, Clone)]
pub struct ExportChange {
    pub kind: ChangeKind,
    pub record: Record,
    /// As it was last exported.
    pub before: Option<Bill>,
    /// Each field, from what to what.
    pub details: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct ExportHistory {
    /// Some of the period, or some of its bills, have been exported before.
    pub is_repeat: bool,
    pub changes: Vec<ExportChange>,
    departed: BTreeMap<Month, BTreeSet<RecordId>>,
}

impl Books {
    /// `records` are the period's, as they are about to be exported.
    pub async fn export_history(
        &self,
        actor: &Actor,
        period: Period,
        records: &[Record],
    ) -> Result<ExportHistory, Fault> {
        let mut history = ExportHistory::default();
        for month in period.months() {
            let MonthExports { latest, departed } =
                self.journal().load(&MonthExports::id(month)).await?.facts;
            history.is_repeat |= latest.is_some();
            history.departed.insert(month, departed);
        }
        let mut moved = self
            .records(actor, history.departed.values().flatten().cloned().collect::<Vec<_>>())
            .await?;
        moved.retain(|record| !period.contains(record.day()));
        for record in records.iter().chain(&moved) {
            let exported = record.exported.filter(|it| it.booked_on.is_some());
            let kind = match (exported, record.status == Status::Filed) {
                (Some(_), false) => ChangeKind::Voided,
                _ if record.bill.date.is_some() && !period.contains(record.day()) => {
                    ChangeKind::Moved
                }
                (None, true) => ChangeKind::Added,
                (Some(it), true) if it.revision != record.revision => ChangeKind::Corrected,

                _ => continue,
            };
            let before = match exported {
                Some(it) => self.record_at(actor, &record.id, it.revision).await?.map(|it| it.bill),
                None => None,
            };
            let details =
                before.as_ref().map(|before| differences(before, &record.bill)).unwrap_or_default();
            if kind != ChangeKind::Corrected || !details.is_empty() {
                history.changes.push(ExportChange {
                    kind,
                    record: record.clone(),
                    before,
                    details,
                });
            }
        }
        history.is_repeat |= records.iter().any(|it| it.exported.is_some());
        Ok(history)
    }

    /// Call once the export has reached its reader. Only a reviewer's counts: anyone else's is partial.
    pub async fn note_export(&self, actor: &Actor, history: &ExportHistory) -> Result<(), Fault> {
        if !actor.is_reviewer() {
            return Ok(());
        }
        let told = history.changes.iter().filter(|change| change.kind != ChangeKind::Moved);
        let calls: Vec<_> = told.map(|change| self.note_exported(actor, &change.record)).collect();
        stream::iter(calls).buffer_unordered(CALLS_AT_ONCE).try_collect::<()>().await?;
        for (month, departed) in &history.departed {
            let made = ExportEvent::Made { by: actor.person().clone(), departed: departed.clone() };
            self.journal()
                .append_if(&MonthExports::id(*month), |_: &State<MonthExports>| Some(made.clone()))
                .await?;
        }
        Ok(())
    }

    async fn note_exported(&self, actor: &Actor, record: &Record) -> Result<(), Fault> {
        let booked_on = record.settlement().and(record.bill.day());
        let exported = Exported { revision: record.revision, booked_on, on: self.today() };
        let note = |state: &State<Document>| {
            let is_news =
                state.facts.record.exported.is_none_or(|known| known.revision < exported.revision);
            is_news.then(|| DocumentEvent::Exported { exported, by: actor.person().clone() })
        };
        self.journal().append_if(&record.id, note).await.map(drop)
    }
}
