//! Finding the tab, and making it if it is not there.

use docket_core::Fault;
use docket_core::journal::Lease;
use serde_json::Value;

use super::api::{Spreadsheet, Tab};
use super::grid::Grid;
use super::requests::{self, MARKERS_TITLE};
use super::streams::{SheetTab, TabEvent, TabIds};
use super::writer::{Writer, note_found};

/// One round to build, one to find it built, and two for losing a race with the other tab.
const ROUNDS_MAX: usize = 4;

/// Sheets cannot insert a row below the last one.
const SPARE_ROWS: usize = 10;

pub enum Found<'a> {
    Nothing,
    Empty(&'a Tab),
    Ready(&'a Tab, Grid),
}

impl Writer {
    /// Changes nothing. The grid is the whole tab.
    pub(super) async fn find<'a>(
        &self,
        file: &'a Spreadsheet,
        known: Option<TabIds>,
    ) -> Result<Found<'a>, Fault> {
        let ours = file.tab(known.map(|ids| ids.rows), self.schema.title);
        let others: Vec<_> = file
            .tabs()
            .filter(|tab| ![MARKERS_TITLE, super::audit::TITLE].contains(&&*tab.title))
            .collect();
        let only =
            others.first().copied().filter(|_| others.len() == 1 && self.schema.takes_first_tab);
        let Some(tab) = ours.or(only) else { return Ok(Found::Nothing) };

        let rows = self.api.read(tab.sheet_id, None).await?;
        if rows.is_empty() {
            return Ok(Found::Empty(tab));
        }
        match Grid::of(rows, self.schema) {
            Ok(Some(grid)) => Ok(Found::Ready(tab, grid)),
            _ if ours.is_none() => Ok(Found::Nothing),
            Ok(None) => Err(Fault::misconfigured(format!(
                "The tab {:?} of the Google Sheet lacks Docket's header row. Restore the header, \
                 or move what is there to another tab and leave this one empty.",
                tab.title
            ))),
            Err(fault) => Err(fault),
        }
    }

    /// Makes whatever is missing, and returns the whole tab.
    pub(super) async fn prepare(
        &self,
        lease: &mut Lease<SheetTab>,
    ) -> Result<(TabIds, Grid), Fault> {
        let mut fault = Fault::outage(
            "The Google Sheet's tabs changed each time Docket looked. Docket will try again.",
        );
        for _ in 0..ROUNDS_MAX {
            let (file, known) = (self.api.describe().await?, lease.facts().ids);
            let markers =
                file.tab(known.map(|ids| ids.markers), MARKERS_TITLE).map(|tab| tab.sheet_id);
            let mut requests = Vec::new();
            let markers = markers.unwrap_or_else(|| {
                let id = self.new_tab_id();
                requests.push(requests::add_markers_tab(id));
                id
            });
            match self.find(&file, known).await? {
                Found::Ready(tab, grid) => {
                    if tab.grid_properties.row_count <= grid.header_row + 1 {
                        requests.push(requests::grow(tab.sheet_id, "ROWS", SPARE_ROWS));
                    }
                    if requests.is_empty() {
                        let ids = TabIds { rows: tab.sheet_id, markers };
                        return note_found(lease, ids, grid).await;
                    }
                }
                Found::Empty(tab) => requests.extend(self.build(Some(tab), markers, lease.facts())),
                Found::Nothing => requests.extend(self.build(None, markers, lease.facts())),
            }
            lease.ensure_time()?;
            let marker = header_marker(lease.facts());
            match self.api.update(requests).await {
                Err(failure) if self.api.is_spent(&marker, &failure).await? => {
                    lease.record([TabEvent::HeaderMarkerSpent]).await?
                }
                // Perhaps another writer has just made the same tab. The next round shows.
                Err(failure) if failure.status == Some(400) => fault = failure.fault,
                result => result?,
            }
        }
        Err(fault)
    }

    fn build(&self, empty: Option<&Tab>, markers: i64, facts: &SheetTab) -> Vec<Value> {
        let id = empty.map_or_else(|| self.new_tab_id(), |tab| tab.sheet_id);
        let mut requests = vec![requests::marker(&header_marker(facts), markers)];
        match empty {
            None => requests.push(requests::add_tab(id, self.schema)),
            Some(tab) => {
                if facts.ids.is_none_or(|ids| ids.rows != id) {
                    requests.push(requests::rename(id, self.schema.title));
                }
                let lacking = [
                    ("ROWS", SPARE_ROWS.saturating_sub(tab.grid_properties.row_count)),
                    (
                        "COLUMNS",
                        self.schema.columns.len().saturating_sub(tab.grid_properties.column_count),
                    ),
                ];
                let lacking = lacking.into_iter().filter(|(_, length)| *length > 0);
                requests.extend(
                    lacking.map(|(dimension, length)| requests::grow(id, dimension, length)),
                );
            }
        }
        requests.extend(requests::header(id, self.schema));
        requests
    }

    /// A positive `int32`.
    fn new_tab_id(&self) -> i64 {
        (self.journal.random() % i32::MAX as u128) as i64 + 1
    }

    /// Proves write access with a batch that undoes itself.
    pub async fn check(&self) -> Result<String, Fault> {
        let file = self.api.describe().await?;
        let name = format!("docket_check_{}", self.journal.token());
        let anchor = file.tabs().next().map_or(0, |tab| tab.sheet_id);
        self.api
            .update(vec![requests::marker(&name, anchor), requests::delete_marker(&name)])
            .await?;
        let known = self.journal.load::<SheetTab>(&self.id).await?.facts.ids;
        let tab = match self.find(&file, known).await? {
            Found::Ready(tab, _) => format!("rows go to its tab {:?}", tab.title),
            _ => format!("its {} tab is made with the first row", self.schema.title),
        };
        let mut markers = self.api.named_ranges().await?;
        markers.retain(|range| range.name.starts_with("docket_"));
        Ok(format!(
            "can edit the spreadsheet {:?}; {tab}; {} of its named ranges are Docket's",
            file.title(),
            markers.len()
        ))
    }
}

/// The header has a marker too: a late second one would overwrite whatever is on top by then.
fn header_marker(facts: &SheetTab) -> String {
    format!("{}_header_{}", facts.marker_prefix, facts.header_markers_spent)
}
