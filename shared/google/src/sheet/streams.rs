//! What the journal knows of a tab, and of the rows that wait for it.

use docket_core::identity;
use docket_core::journal::{Index, Listing, Query, Stream, sortable_time};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::line::SheetRow;

identity!(
    /// `<spreadsheet id>/<ledger or audit>`
    TabKey
);
identity!(
    /// `<tab key>/<record or delivery>`
    RowsKey
);

/// Sheets' own ids, which survive renaming.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TabIds {
    pub rows: i64,
    /// The hidden tab that anchors the markers.
    pub markers: i64,
}

/// Once journalled it never changes, so any worker may send it, any number of times.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    pub number: u64,
    pub marker: String,
    pub lines: Vec<SheetRow>,
    /// What each stream is told once the rows have been read back.
    pub answers: Vec<(RowsKey, RowsWritten)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TabEvent {
    /// The prefix tells this stream's markers from any other's in the same spreadsheet.
    Begun {
        marker_prefix: String,
    },
    Wanted,
    /// `had_rows` if the tab held rows from earlier books, or from before a restore.
    Located {
        ids: TabIds,
        had_rows: bool,
    },
    /// The header's marker is spent, so writing a header again takes the next one.
    HeaderMarkerSpent,
    /// Replaces any open batch, which has then landed.
    Opened {
        batch: Batch,
    },
    Written,
    /// The completion. After a `failure`, each document retries on its own schedule.
    Rested {
        failure: Option<String>,
    },
    /// The markers that are next to go have lived the first half of their time.
    Aged,
    Pruned {
        through: u64,
    },
}

/// One tab. Its lease admits one writer at a time.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SheetTab {
    pub(super) marker_prefix: String,
    pub(super) is_wanted: bool,
    pub(super) ids: Option<TabIds>,
    /// The journal does not know all of the tab's rows, so each batch is checked against them.
    pub(super) had_rows: bool,
    pub(super) header_markers_spent: u32,
    pub(super) batches: u64,
    pub(super) open: Option<Batch>,
    /// Every batch up to this number was complete by this time, and still has its marker.
    pub(super) prunable: Option<(u64, Timestamp)>,
    pub(super) is_aged: bool,
}

impl Stream for SheetTab {
    const KIND: &'static str = "sheet";
    type Id = TabKey;
    type Event = TabEvent;

    fn apply(&mut self, at: Timestamp, event: &TabEvent) {
        match event {
            TabEvent::Begun { marker_prefix } => self.marker_prefix.clone_from(marker_prefix),
            TabEvent::Wanted => self.is_wanted = true,
            TabEvent::Located { ids, had_rows } => {
                self.ids = Some(*ids);
                self.had_rows |= had_rows;
            }
            TabEvent::HeaderMarkerSpent => self.header_markers_spent += 1,
            TabEvent::Opened { batch } => {
                self.batches = batch.number;
                self.open = Some(batch.clone());
            }
            TabEvent::Written => {
                self.open = None;
                self.prunable.get_or_insert((self.batches, at));
            }
            TabEvent::Rested { .. } => self.is_wanted = false,
            TabEvent::Aged => {
                self.is_aged = true;
                self.prunable = self.prunable.map(|(through, _)| (through, at));
            }
            TabEvent::Pruned { through } => {
                self.is_aged = false;
                let complete = self.batches.saturating_sub(u64::from(self.open.is_some()));
                self.prunable = (complete > *through).then_some((complete, at));
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.is_wanted
    }
}

/// The first `lines` lines are in the tab, which settles every request up to number `request`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowsWritten {
    pub request: u32,
    pub lines: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RowsEvent {
    /// `lines` are all that the subject has. With `recheck`, those written before are looked for.
    Requested {
        tab: TabKey,
        lines: Vec<SheetRow>,
        rebuild: u32,
        recheck: bool,
    },
    Answered {
        answer: RowsWritten,
    },
}

/// The rows of one record, or of one delivery. Keeping them apart from the tab's stream lets any
/// number wait, and shows without reading the sheet whether a row was ever written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SheetRows {
    pub(super) requests: u32,
    pub(super) rebuild: u32,
    pub(super) answer: RowsWritten,
    pub(super) waiting: Option<WaitingRows>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaitingRows {
    tab: TabKey,
    since: Timestamp,
    pub lines: Vec<SheetRow>,
    pub recheck: bool,
}

impl Stream for SheetRows {
    const KIND: &'static str = "sheet-rows";
    type Id = RowsKey;
    type Event = RowsEvent;

    fn apply(&mut self, at: Timestamp, event: &RowsEvent) {
        match event.clone() {
            RowsEvent::Requested { tab, lines, rebuild, recheck } => {
                let recheck = recheck || self.waiting.as_ref().is_some_and(|it| it.recheck);
                self.requests += 1;
                self.rebuild = self.rebuild.max(rebuild);
                self.waiting = Some(WaitingRows { tab, since: at, lines, recheck });
            }
            RowsEvent::Answered { answer } => {
                self.answer = answer;
                if answer.request == self.requests {
                    self.waiting = None;
                }
            }
        }
    }

    fn listings(&self) -> Vec<Listing> {
        let listing = |waiting: &WaitingRows| Listing {
            index: Index::Status,
            partition: waiting_partition(&waiting.tab),
            position: sortable_time(waiting.since),
        };
        self.waiting.iter().map(listing).collect()
    }
}

impl SheetRows {
    pub(super) fn waiting_for(tab: &TabKey) -> Query {
        Query::partition(Index::Status, waiting_partition(tab))
    }

    /// Written or waiting.
    pub(super) fn line_count(&self) -> usize {
        self.waiting.as_ref().map_or(self.answer.lines, |waiting| waiting.lines.len())
    }
}

fn waiting_partition(tab: &TabKey) -> String {
    format!("sheet/{tab}/waiting")
}
