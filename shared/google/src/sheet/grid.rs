//! A tab as it was just read. Nothing about its layout is remembered between reads.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::text::one_line;
use rust_decimal::Decimal;
use serde_json::Value;

use super::line::{
    CHANGE, Column, ColumnType, ENTRY, FIGURES, RECORD, Schema, SheetCell, SheetRow,
};
use super::streams::Batch;

/// Fewer of Docket's headers in one row are taken for chance.
const HEADERS_MIN: usize = 3;

/// Starts the key of a row that cancels another. The other's entry follows.
const CANCELS: &str = "cancels ";

pub struct Grid {
    rows: Vec<Vec<Value>>,
    pub header_row: usize,
    /// Docket's columns that are present, from the left, each with its index.
    pub columns: Vec<(usize, &'static Column)>,
}

/// Where Docket's rows are. A cancelled row, and the row that cancels it, are in neither map.
#[derive(Default)]
pub struct RowIndex<'a> {
    pub by_key: BTreeMap<&'a str, Vec<usize>>,
    /// Rows without an entry, by what is in their Record cell.
    pub unmarked: BTreeMap<&'a str, Vec<usize>>,
}

/// What became of a batch.
#[derive(Default)]
pub struct Landing {
    pub missing: Vec<SheetRow>,
    /// For each row that landed in the wrong columns: a row that cancels it, and the row again.
    pub amendments: Vec<SheetRow>,
}

impl Grid {
    /// `None` if no row looks like the header.
    pub fn of(rows: Vec<Vec<Value>>, schema: &Schema) -> Result<Option<Self>, Fault> {
        let columns_in = |row: &[Value]| -> Vec<_> {
            let named = |(index, cell): (usize, &Value)| {
                let text = cell.as_str()?.trim();
                let column =
                    schema.columns.iter().find(|it| it.header.eq_ignore_ascii_case(text))?;
                Some((index, column))
            };
            row.iter().enumerate().filter_map(named).collect()
        };
        // Reversed, so that the topmost of equals wins.
        let candidates = rows.iter().map(|row| columns_in(row)).enumerate().rev();
        let best = candidates.max_by_key(|(_, columns)| columns.len());
        let Some((header_row, columns)) = best.filter(|(_, columns)| columns.len() >= HEADERS_MIN)
        else {
            return Ok(None);
        };
        for Column { header, is_required, .. } in schema.columns {
            let (problem, fix) = match columns.iter().filter(|(_, it)| it.header == *header).count()
            {
                0 if *is_required => ("no column", "Restore that header"),
                0 | 1 => continue,
                _ => ("more than one column", "Rename the one that is not Docket's"),
            };
            return Err(Fault::misconfigured(format!(
                "The {} tab of the Google Sheet has {problem} headed \"{header}\" in row {}. {fix}.",
                schema.title,
                header_row + 1
            )));
        }
        Ok(Some(Self { rows, header_row, columns }))
    }

    pub fn cell(&self, row: usize, header: &str) -> Option<&Value> {
        let (index, _) = self.columns.iter().find(|(_, column)| column.header == header)?;
        self.rows[row].get(*index).filter(|value| *value != "")
    }

    fn text(&self, row: usize, header: &str) -> &str {
        self.cell(row, header).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn entries(&self) -> RowIndex<'_> {
        let key = |row| self.text(row, ENTRY).rsplit_once('#').map(|(key, _)| key);
        let rows = (0..self.rows.len()).filter(|row| *row != self.header_row);
        let cancelled: BTreeSet<_> =
            rows.clone().filter_map(|row| key(row)?.strip_prefix(CANCELS)).collect();
        let is_cancelled = |row: usize| {
            self.rows[row].iter().filter_map(Value::as_str).any(|it| cancelled.contains(it))
        };
        let mut entries = RowIndex::default();
        for row in rows.filter(|row| !is_cancelled(*row)) {
            match key(row) {
                Some(key) if key.starts_with(CANCELS) => {}
                Some(key) => entries.by_key.entry(key).or_default().push(row),
                None => entries.unmarked.entry(self.text(row, RECORD)).or_default().push(row),
            }
        }
        entries
    }

    /// Zero if none of Docket's rows is here.
    pub fn latest_batch(&self) -> u64 {
        let batch = |row| self.text(row, ENTRY).rsplit_once('#')?.1.parse::<u32>().ok();
        (0..self.rows.len()).filter_map(batch).max().map_or(0, u64::from)
    }

    /// What to write so that the tab agrees with one subject's lines, of which the journal knows
    /// that the first `written` were written. The tab may hold others, from before a restore.
    ///
    /// While the new lines only repeat those, nothing is written. Once they part from them, the
    /// rows that the books no longer have are cancelled.
    pub fn reconcile(
        &self,
        lines: Vec<SheetRow>,
        written: usize,
        entries: &RowIndex<'_>,
    ) -> Vec<SheetRow> {
        let (mut kept, mut missing, mut has_parted) = (BTreeSet::new(), Vec::new(), false);
        let subject = lines.first().and_then(|line| line.key.split_once('/'));
        let prefix = subject.map(|(record, _)| format!("{record}/"));
        for (index, line) in lines.into_iter().enumerate() {
            let is_new = index >= written;
            let differs = |row| self.differences(&line, row).iter().any(|it| FIGURES.contains(it));
            let mut rows = self.rows_of(&line, entries);
            // A row without its entry cannot be cancelled, so it stands whatever it says.
            rows.retain(|row| !is_new || !differs(*row) || self.text(*row, ENTRY).is_empty());
            if rows.is_empty() {
                has_parted |= is_new;
                missing.push(line);
            }
            kept.extend(rows);
        }
        let Some(prefix) = prefix.filter(|_| has_parted) else { return missing };
        let later = entries.by_key.range(prefix.as_str()..);
        let own = later.take_while(|(key, _)| key.starts_with(&prefix)).flat_map(|(_, rows)| rows);
        let cancel = |row: &usize| {
            let label = "Cancels a row that the books no longer have";
            self.cancellation(*row, self.text(*row, ENTRY), label)
        };
        own.filter(|row| !kept.contains(*row)).map(cancel).chain(missing).collect()
    }

    /// The rows that stand for this line. One whose Entry cell was cleared still counts.
    pub fn rows_of(&self, line: &SheetRow, entries: &RowIndex<'_>) -> Vec<usize> {
        let unmarked = || {
            let SheetCell::Text(record) = line.cells.get(RECORD)? else { return None };
            let rows = entries.unmarked.get(record.as_str())?;
            rows.iter().copied().find(|row| !self.differences(line, *row).contains(&CHANGE))
        };
        entries.by_key.get(line.key.as_str()).cloned().unwrap_or_else(|| Vec::from_iter(unmarked()))
    }

    /// The headers under which the row is not as the line has it.
    pub fn differences(&self, line: &SheetRow, row: usize) -> Vec<&'static str> {
        let differs = |header: &&str| match (line.cells.get(*header), self.cell(row, header)) {
            (Some(meant), Some(found)) => !meant.matches(found),
            (meant, found) => meant.is_some() != found.is_some(),
        };
        let headers = self.columns.iter().map(|(_, column)| column.header);
        headers.filter(|header| *header != ENTRY).filter(differs).collect()
    }

    pub fn landing(&self, batch: &Batch) -> Landing {
        let suffix = format!("#{}", batch.number);
        let mut rows_by_entry = BTreeMap::new();
        for (row, cells) in self.rows.iter().enumerate() {
            let entries = cells.iter().filter_map(Value::as_str).filter(|it| it.ends_with(&suffix));
            rows_by_entry.extend(entries.map(|entry| (entry, row)));
        }
        let mut landing = Landing::default();
        for line in &batch.lines {
            let entry = line.entry(batch.number);
            match rows_by_entry.get(entry.as_str()) {
                None => landing.missing.push(line.clone()),
                Some(&row) if self.text(row, ENTRY) != entry || self.is_shifted(line, row) => {
                    let label = "Cancels a row that landed in the wrong columns";
                    let cancellation = self.cancellation(row, &entry, label);
                    landing.amendments.extend([cancellation, line.clone()]);
                }
                Some(_) => {}
            }
        }
        landing
    }

    /// Sheets has no precondition, so a column can move between Docket's read and its write. A
    /// value then sits in a column where it does not belong, which a hand edit would not cause.
    fn is_shifted(&self, line: &SheetRow, row: usize) -> bool {
        let wrong = self.differences(line, row);
        let is_right =
            |index| self.columns.iter().any(|(at, it)| *at == index && !wrong.contains(&it.header));
        let strays = self.rows[row].iter().enumerate().filter(|(index, _)| !is_right(*index));
        let mut absent = wrong.iter().filter_map(|header| line.cells.get(*header));
        absent.any(|meant| strays.clone().any(|(_, found)| meant.matches(found)))
    }

    /// Mirrors the row with its amounts negated, so that every sum and `SUMIF` cancels out.
    fn cancellation(&self, row: usize, entry: &str, label: &str) -> SheetRow {
        let mirror = |column: &Column| {
            let found = self.cell(row, column.header)?;
            let number = found.as_f64().and_then(|it| it.to_string().parse::<Decimal>().ok());
            match (number, column.holds) {
                (Some(number), ColumnType::Amounts) => Some(SheetCell::Amount(-number)),
                (Some(number), ColumnType::Dates) => Some(SheetCell::Date(number)),
                (Some(number), ColumnType::Text) => Some(SheetCell::Amount(number)),
                (None, _) => found
                    .as_str()
                    .filter(|it| *it != entry)
                    .map(|it| SheetCell::Text(one_line(it, 600))),
            }
        };
        let cells = self.columns.iter().filter(|(_, column)| column.header != ENTRY);
        let label = SheetCell::Text(label.into());
        let cells =
            cells.map(|(_, column)| (column.header, mirror(column))).chain([(CHANGE, Some(label))]);
        SheetRow::new(format!("{CANCELS}{entry}"), cells)
    }
}
