//! The Ledger tab, and the rows that a record's history gives it.

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::filing::{Filing, Role};
use docket_core::ids::{DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::journal::Journal;
use docket_core::money::in_minor_units;
use docket_core::ports::{Destination, Finding};
use docket_core::text::one_line;
use rust_decimal::Decimal;

use super::line::{CHANGE, Column, ColumnType, ENTRY, RECORD, Schema, SheetCell, SheetRow, TOTAL};
use super::writer::{RowsRequest, Writer};
use crate::SpreadsheetId;
use crate::client::Client;

pub const FILE: &str = "File";

const TEXT_CHARS_MAX: usize = 200;

const SCHEMA: Schema = Schema {
    title: "Ledger",
    takes_first_tab: true,
    columns: &[
        Column::required("Date", ColumnType::Dates, 95),
        Column::required("Vendor", ColumnType::Text, 220),
        Column::optional("Number", ColumnType::Text, 130),
        Column::optional("Kind", ColumnType::Text, 90),
        Column::optional("Category", ColumnType::Text, 130),
        Column::required("Currency", ColumnType::Text, 75),
        Column::required(TOTAL, ColumnType::Amounts, 100),
        Column::optional("Tax", ColumnType::Amounts, 90),
        Column::optional("Due date", ColumnType::Dates, 95),
        Column::optional(CHANGE, ColumnType::Text, 170),
        Column::optional(FILE, ColumnType::Text, 200),
        Column::optional("Submitted by", ColumnType::Text, 130),
        Column::optional("Memo", ColumnType::Text, 200),
        Column::required(RECORD, ColumnType::Text, 150),
        Column::required(ENTRY, ColumnType::Text, 190),
    ],
};

#[derive(Clone)]
pub struct SheetLedger {
    pub writer: Writer,
}

impl SheetLedger {
    pub fn new(client: Client, journal: Journal, spreadsheet: &SpreadsheetId) -> Self {
        Self { writer: Writer::new(client, journal, spreadsheet, &SCHEMA) }
    }
}

#[async_trait]
impl Destination for SheetLedger {
    fn id(&self) -> DestinationId {
        DestinationId::new(format!("sheet/{}", self.writer.api.spreadsheet))
    }

    async fn apply(&self, filing: &Filing, deadline: Deadline) -> Result<Option<String>, Fault> {
        let ask = RowsRequest { lines: lines(filing), rebuild: filing.rebuild, is_repair: false };
        if let Some(ticket) = self.writer.ask(filing.record.as_str(), ask).await? {
            self.writer.write(&ticket, deadline).await?;
        }
        Ok(None)
    }

    async fn verify(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        self.compare(expected, in_flux, repair).await
    }
}

/// Every row that the record has earned, oldest first. A later filing only adds to the end.
pub fn lines(filing: &Filing) -> Vec<SheetRow> {
    let former = filing.former.iter().map(|(revision, placement)| (*revision, placement));
    let (mut lines, mut booked) = (Vec::new(), None::<&Bill>);
    for (revision, placement) in former.chain([(filing.revision, &filing.placement)]) {
        let key = format!("{}/{revision}", filing.record);
        if let Some(mut reversed) = booked.cloned() {
            reversed.negate();
            let change = match placement.role {
                Role::Booked => "Reversal (corrected)",
                Role::Withdrawn => "Reversal (voided)",
                Role::Supporting(_) => "Reversal (same bill as another)",
            };
            lines.push(line(format!("{key}/reversal"), change, &reversed, filing));
        }
        if let Some(bill) = placement.booked() {
            lines.push(line(
                key,
                if booked.is_some() { "Replacement" } else { "Filed" },
                bill,
                filing,
            ));
        }
        booked = placement.booked();
    }
    lines
}

fn line(key: String, change: &str, bill: &Bill, filing: &Filing) -> SheetRow {
    let text = |text: &str| SheetCell::Text(one_line(text, TEXT_CHARS_MAX));
    let amount = |amount: Decimal| SheetCell::Amount(in_minor_units(amount, bill.currency));
    let cells = [
        ("Date", bill.day().map(SheetCell::moment)),
        ("Vendor", bill.vendor.as_deref().map(text)),
        ("Number", bill.number.as_deref().map(text)),
        ("Kind", Some(text(bill.kind.as_str()))),
        ("Category", bill.category.as_deref().map(text)),
        ("Currency", bill.currency.map(|currency| text(currency.code()))),
        (TOTAL, bill.total.map(amount)),
        ("Tax", bill.tax.map(amount)),
        ("Due date", bill.due_date.map(SheetCell::moment)),
        (CHANGE, Some(text(change))),
        (FILE, filing.link.clone().map(SheetCell::Link)),
        ("Submitted by", Some(text(&filing.origin.submitter.to_string()))),
        ("Memo", bill.ledger_memo(filing.origin.memo.as_deref()).as_deref().map(text)),
        (RECORD, Some(text(filing.record.as_str()))),
    ];
    SheetRow::new(key, cells)
}
