//! Comparing the ledger with the journal.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::RecordId;
use docket_core::ports::{Finding, Severity};

use super::rows::{StoredRow, render};
use super::{LEDGER_NAME, LedgerFile};

type Faults = BTreeMap<RecordId, &'static str>;

impl LedgerFile {
    pub(super) fn check(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let rows = self.rows()?;
        let contents = self.contents()?.unwrap_or_default();
        let is_edited =
            !self.written()?.includes(self.stamp()?) && !render(&rows).starts_with(&contents);
        let mut faults = compare(&rows, &contents);
        let revisions: BTreeMap<_, _> =
            rows.iter().map(|row| (&row.record, row.revision)).collect();
        let in_flux: BTreeSet<_> = in_flux.iter().collect();
        for filing in expected.iter().filter(|filing| !in_flux.contains(&filing.record)) {
            if revisions.get(&filing.record).is_none_or(|held| *held < filing.revision) {
                faults.insert(filing.record.clone(), "ledger.csv lacks its latest revision.");
                if repair {
                    self.put(filing)?;
                }
            }
        }
        faults.retain(|record, _| !in_flux.contains(record));

        let severity = if repair { Severity::Repaired } else { Severity::Fault };
        let mut findings: Vec<_> =
            faults.iter().map(|(record, text)| Finding::new(severity, record, *text)).collect();
        let known: BTreeSet<_> = expected.iter().map(|it| &it.record).chain(in_flux).collect();
        for record in records_in(&contents).into_keys() {
            if !known.contains(&record) {
                let text = "ledger.csv has a row for this record, and the journal has no such \
                            booking. Remove the row, or restore the journal from a backup.";
                findings.push(Finding::new(Severity::Fault, record, text));
            }
        }
        let note = |text: String| Finding::new(Severity::Note, LEDGER_NAME, text);
        if repair && !faults.is_empty() {
            let kept = self.rewrite()?;
            findings.extend(
                kept.map(|path| note(format!("The edited file was kept as {}.", path.display()))),
            );
        } else if is_edited {
            findings.push(note(
                "It was edited, or saved again by a spreadsheet. At the next change Docket keeps \
                 that version under another name, and writes its own."
                    .to_owned(),
            ));
        }
        Ok(findings)
    }
}

fn compare(rows: &[StoredRow], contents: &[u8]) -> Faults {
    let found = records_in(contents);
    let fault = |row: &StoredRow| {
        let text = match (&row.line, found.get(&row.record)) {
            (Some(_), None) => "ledger.csv has no row for it.",
            (Some(_), Some(2..)) => "ledger.csv has more than one row for it.",
            (None, Some(_)) => "ledger.csv has a row for it, but it is not booked.",
            _ => return None,
        };
        Some((row.record.clone(), text))
    };
    rows.iter().filter_map(fault).collect()
}

/// Counts the rows of each record, however a spreadsheet saved the file: any separator, any
/// encoding, and the header on any line.
pub(crate) fn records_in(contents: &[u8]) -> BTreeMap<RecordId, usize> {
    // Record ids are ASCII, and so is what is left of UTF-16 without its zeros.
    let ascii: Vec<u8> = contents.iter().copied().filter(|byte| (1..128).contains(byte)).collect();
    let with_separator = |separator: u8| {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.delimiter(separator).has_headers(false).flexible(true);
        let mut lines = reader.from_reader(ascii.as_slice()).into_records().flatten();
        let column = lines.find_map(|line| {
            line.iter().position(|name| name.trim().eq_ignore_ascii_case("record"))
        })?;
        let mut counts = BTreeMap::new();
        for record in lines.filter_map(|line| RecordId::parse(line.get(column)?)) {
            *counts.entry(record).or_default() += 1;
        }
        Some(counts)
    };
    let readings = [b',', b';', b'\t'].into_iter().filter_map(with_separator);
    readings.max_by_key(BTreeMap::len).unwrap_or_default()
}
