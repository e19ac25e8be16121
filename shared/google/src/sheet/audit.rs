//! The Audit tab: one row for each finished delivery. No decision reads it.

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::journal::Journal;
use docket_core::ports::{FinishedDelivery, Listener};
use docket_core::text::one_line;
use jiff::tz::TimeZone;

use super::line::{Column, ColumnType, ENTRY, RECORD, Schema, SheetCell, SheetRow};
use super::writer::{RowsRequest, Writer};
use crate::SpreadsheetId;
use crate::client::Client;

pub const TITLE: &str = "Audit";

const TEXT_CHARS_MAX: usize = 600;

const SCHEMA: Schema = Schema {
    title: TITLE,
    takes_first_tab: false,
    columns: &[
        Column::optional("When", ColumnType::Dates, 140),
        Column::optional("Who", ColumnType::Text, 130),
        Column::optional("File name", ColumnType::Text, 220),
        Column::optional("Outcome", ColumnType::Text, 90),
        Column::optional("Stages", ColumnType::Text, 280),
        Column::optional(RECORD, ColumnType::Text, 150),
        Column::optional("Detail", ColumnType::Text, 360),
        Column::required(ENTRY, ColumnType::Text, 150),
    ],
};

#[derive(Clone)]
pub struct AuditTab {
    pub writer: Writer,
    time_zone: TimeZone,
}

impl AuditTab {
    pub fn new(
        client: Client,
        journal: Journal,
        spreadsheet: &SpreadsheetId,
        time_zone: TimeZone,
    ) -> Self {
        Self { writer: Writer::new(client, journal, spreadsheet, &SCHEMA), time_zone }
    }
}

#[async_trait]
impl Listener for AuditTab {
    /// Only journals the row. The sweep writes it, so the ledger gets the quota first.
    async fn delivery_finished(&self, delivery: &FinishedDelivery) -> Result<(), Fault> {
        // A delivery that failed finishes a second time after a retry, and gets a second row.
        let key = hashed_key([delivery.key.as_str(), delivery.outcome.as_str()]);
        let text = |text: &str| SheetCell::Text(one_line(text, TEXT_CHARS_MAX));
        let cells = [
            ("When", Some(SheetCell::moment(self.time_zone.to_datetime(delivery.received_at)))),
            ("Who", Some(text(&delivery.submitter.to_string()))),
            ("File name", Some(text(&delivery.file_name))),
            ("Outcome", Some(text(delivery.outcome.as_str()))),
            ("Stages", Some(text(&delivery.stages.join(", ")))),
            (RECORD, delivery.record.as_ref().map(|record| text(record.as_str()))),
            ("Detail", delivery.detail.as_deref().map(text)),
        ];
        let ask = RowsRequest {
            lines: vec![SheetRow::new(key.clone(), cells)],
            rebuild: 0,
            is_repair: false,
        };
        self.writer.ask(&key, ask).await.map(drop)
    }
}
