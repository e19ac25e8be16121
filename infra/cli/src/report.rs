//! What became of each file: a JSON line as it is known, or a table at the end.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use comfy_table::{Cell, CellAlignment, Color, ColumnConstraint, Table};
use docket_core::bill::Kind;
use docket_core::summary::{Outcome, Summary};
use docket_pipeline::Previewed;
use serde::Serialize;

use crate::output::{self, cell};

pub struct FileReport {
    json: bool,
    summaries: Vec<Summary>,
}

#[derive(Serialize)]
struct FileOutput<'a, T> {
    #[serde(flatten)]
    summary: &'a T,
    /// Tells files of one name apart. An attachment has its email's.
    path: &'a str,
}

impl FileReport {
    pub fn new(json: bool) -> Self {
        Self { json, summaries: Vec::new() }
    }

    pub fn add(&mut self, summary: Summary, path: Option<&Path>) {
        match path {
            Some(path) if self.json => {
                output::json(&FileOutput { summary: &summary, path: &path.to_string_lossy() });
            }
            None if self.json => output::json(&summary),
            _ => {}
        }
        self.summaries.push(summary);
    }

    pub fn add_preview(&mut self, previewed: Previewed, path: &Path) {
        if self.json {
            output::json(&FileOutput { summary: &previewed, path: &path.to_string_lossy() });
        }
        self.summaries.push(previewed.summary);
    }

    pub fn filed_receipts(&mut self) -> impl Iterator<Item = &mut Summary> {
        let is_it = |it: &&mut Summary| {
            (it.outcome, it.kind) == (Some(Outcome::Filed), Some(Kind::Receipt))
        };
        self.summaries.iter_mut().filter(is_it)
    }

    pub fn first(&self, outcome: Outcome) -> Option<&Summary> {
        self.summaries.iter().find(|summary| summary.outcome == Some(outcome))
    }

    /// Whether an earlier line says the same of the same record.
    pub fn has_record(&self, summary: &Summary) -> bool {
        let is_failure = summary.outcome == Some(Outcome::Failed);
        self.summaries.iter().any(|earlier| {
            earlier.record == summary.record && (!is_failure || earlier.outcome == summary.outcome)
        })
    }

    /// Prints the table, then the reason for everything that was not filed.
    pub fn print(&self) {
        if self.json || self.summaries.is_empty() {
            return;
        }
        let mut table =
            output::new_table(&["Outcome", "File", "Vendor", "Date", "Total", "Record"]);
        for summary in &self.summaries {
            table.add_row([
                outcome_cell(summary),
                cell(&summary.file),
                optional(summary.vendor.as_ref()),
                optional(summary.date),
                total_cell(summary),
                optional(summary.record.as_ref()),
            ]);
        }
        keep_whole(&mut table, &[0, 3, 4, 5]);
        output::table(&table);
        let reasons = self.summaries.iter().flat_map(|summary| {
            summary
                .reason
                .iter()
                .chain(&summary.doubts)
                .chain(&summary.notes)
                .map(|reason| (&summary.file, reason))
        });
        for (index, (file, reason)) in reasons.enumerate() {
            output::prose(&format!("{}{file}: {reason}", if index == 0 { "\n" } else { "" }));
        }
    }

    /// Such as `4 filed, 1 review`.
    pub fn tally(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for outcome in self.summaries.iter().filter_map(|summary| summary.outcome) {
            *counts.entry(outcome).or_default() += 1;
        }
        let words = |(outcome, count): (Outcome, usize)| match outcome {
            Outcome::Review => format!("{count} for review"),
            Outcome::Duplicate => output::counted(count, "duplicate"),
            _ => format!("{count} {}", outcome.as_str()),
        };
        counts.into_iter().map(words).collect::<Vec<_>>().join(", ")
    }

    pub fn exit_code(&self) -> ExitCode {
        match self.first(Outcome::Failed).or(self.first(Outcome::Refused)) {
            Some(_) => ExitCode::FAILURE,
            None => ExitCode::SUCCESS,
        }
    }
}

/// A record's own state where the outcome would hide it: `voided` rather than `ignored`.
pub fn outcome_cell(summary: &Summary) -> Cell {
    let Some(outcome) = summary.outcome else { return cell("working") };
    let (word, status) = (outcome.as_str(), summary.status.as_deref());
    match outcome {
        Outcome::Filed => cell(word).fg(Color::Green),
        Outcome::Review => cell(word).fg(Color::Yellow),
        Outcome::Refused | Outcome::Failed => cell(word).fg(Color::Red),
        Outcome::Ignored => cell(status.unwrap_or(word)),
        Outcome::Duplicate => cell(word),
    }
}

pub fn total_cell(summary: &Summary) -> Cell {
    let currency = summary.currency.map_or("   ", |currency| currency.code());
    optional(summary.total.map(|total| format!("{total} {currency}")))
        .set_alignment(CellAlignment::Right)
}

pub fn optional(value: Option<impl ToString>) -> Cell {
    cell(value.map(|value| value.to_string()).unwrap_or_default())
}

/// On a narrow terminal only the other columns wrap, so that ids and amounts can be copied.
pub fn keep_whole(table: &mut Table, columns: &[usize]) {
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if columns.contains(&index) {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    if let Some(last) = table.column_iter_mut().last() {
        last.set_padding((0, 0));
    }
}
