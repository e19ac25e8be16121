//! The Sheet's side of `docket verify`.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::RecordId;
use docket_core::job::Deadline;
use docket_core::ports::{Finding, Severity};
use docket_core::text::one_line;

use super::grid::{Grid, RowIndex};
use super::ledger::{FILE, SheetLedger, lines};
use super::line::{SheetRow, TOTAL};
use super::prepare::Found;
use super::streams::{SheetRows, SheetTab};
use super::writer::RowsRequest;
use crate::client::patiently;

const ROWS_NAMED_MAX: usize = 10;

impl SheetLedger {
    pub(super) async fn compare(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let in_flux: BTreeSet<_> = in_flux.iter().map(RecordId::as_str).collect();
        let expected = expected.iter().filter(|filing| !in_flux.contains(filing.record.as_str()));
        let expected: BTreeMap<_, _> =
            expected.map(|filing| (filing.record.as_str(), lines(filing))).collect();
        let grid = patiently(&self.writer.journal, || self.read_all()).await?;
        let mut entries = grid.as_ref().map(Grid::entries).unwrap_or_default();

        let (mut findings, mut incomplete, mut accounted) =
            (Vec::new(), Vec::new(), BTreeSet::new());
        for (record, lines) in &expected {
            let mut missing = 0;
            for line in lines {
                let rows =
                    grid.as_ref().map(|grid| grid.rows_of(line, &entries)).unwrap_or_default();
                missing += usize::from(rows.is_empty());
                findings.extend(grid.as_ref().and_then(|grid| judge(grid, record, line, &rows)));
                entries.by_key.remove(line.key.as_str());
                accounted.extend(rows);
            }
            if missing > 0 {
                incomplete.push((*record, lines));
                let (severity, next) = match repair {
                    true => (Severity::Repaired, "What was missing has been restored."),
                    false => {
                        (Severity::Fault, "`docket verify --repair` restores what is missing.")
                    }
                };
                let text = format!(
                    "The Google Sheet lacks {missing} of this record's {} row(s). {next}",
                    lines.len()
                );
                findings.push(Finding::new(severity, record, text));
            }
        }
        for (key, rows) in &entries.by_key {
            let record = key.split('/').next().unwrap_or_default();
            let expected_lines = expected.get(record).map_or(0, Vec::len);
            if !in_flux.contains(record) && !self.has_moved_on(record, expected_lines).await? {
                let text = format!(
                    "The Google Sheet has an entry that is not in these books (row {}). After a \
                     restore, file that bill or repeat that decision, and the row is used again. \
                     Otherwise delete it, unless other books share the sheet.",
                    named(rows)
                );
                findings.push(Finding::new(Severity::Fault, one_line(record, 40), text));
            }
        }
        findings.extend(grid.as_ref().and_then(|grid| added_by_hand(grid, &entries, &accounted)));
        if repair {
            self.restore(incomplete).await?;
        }
        Ok(findings)
    }

    async fn read_all(&self) -> Result<Option<Grid>, Fault> {
        let known = self.writer.journal.load::<SheetTab>(&self.writer.id).await?.facts.ids;
        let file = self.writer.api.describe().await?;
        Ok(match self.writer.find(&file, known).await? {
            Found::Ready(_, grid) => Some(grid),
            Found::Empty(_) | Found::Nothing => None,
        })
    }

    /// Whether the record was filed or corrected after the books were read.
    async fn has_moved_on(&self, record: &str, expected_lines: usize) -> Result<bool, Fault> {
        let Some(record) = RecordId::parse(record) else { return Ok(false) };
        let rows =
            self.writer.journal.load::<SheetRows>(&self.writer.rows_key(record.as_str())).await?;
        Ok(rows.facts.line_count() > expected_lines)
    }

    /// Asks for everything first, so that the rows go in few batches.
    async fn restore(&self, records: Vec<(&str, &Vec<SheetRow>)>) -> Result<(), Fault> {
        let (writer, mut tickets) = (&self.writer, Vec::new());
        for (record, lines) in records {
            tickets.extend(
                writer
                    .ask(record, RowsRequest { lines: lines.clone(), rebuild: 0, is_repair: true })
                    .await?,
            );
        }
        for ticket in &tickets {
            if !writer.is_answered(ticket).await? {
                let write =
                    || writer.write(ticket, Deadline::for_job_starting(writer.journal.now()));
                patiently(&writer.journal, write).await?;
            }
        }
        Ok(())
    }
}

fn judge(grid: &Grid, record: &str, line: &SheetRow, rows: &[usize]) -> Option<Finding> {
    if rows.len() > 1 {
        let text = format!(
            "The Google Sheet repeats one entry in rows {}. Delete all but one.",
            named(rows)
        );
        return Some(Finding::new(Severity::Fault, record, text));
    }
    // The link is whichever the record had when the row was written.
    let mut edited = grid.differences(line, *rows.first()?);
    edited.retain(|header| *header != FILE);
    let text = format!(
        "Row {} of the Google Sheet was edited by hand ({}). Docket leaves it; `docket correct` \
         changes the books themselves.",
        named(rows),
        edited.join(", ")
    );
    (!edited.is_empty()).then(|| Finding::new(Severity::Note, record, text))
}

fn added_by_hand(
    grid: &Grid,
    entries: &RowIndex<'_>,
    accounted: &BTreeSet<usize>,
) -> Option<Finding> {
    let has_amount = |row: &usize| grid.cell(*row, TOTAL).is_some_and(|total| total.is_number());
    let rows = entries.unmarked.values().flatten().copied().filter(|row| *row > grid.header_row);
    let mut rows: Vec<_> = rows.filter(|row| has_amount(row) && !accounted.contains(row)).collect();
    rows.sort_unstable();
    let text =
        format!("Amounts were added by hand, and are not in the books (row {}).", named(&rows));
    (!rows.is_empty()).then(|| Finding::new(Severity::Note, "Google Sheet", text))
}

/// Row numbers as the sheet shows them.
fn named(rows: &[usize]) -> String {
    let mut numbers: Vec<_> =
        rows.iter().take(ROWS_NAMED_MAX).map(|row| (row + 1).to_string()).collect();
    if rows.len() > ROWS_NAMED_MAX {
        numbers.push(format!("and {} more", rows.len() - ROWS_NAMED_MAX));
    }
    numbers.join(", ")
}
