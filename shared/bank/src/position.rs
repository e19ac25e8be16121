//! A place in a statement's file.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where a person finds it in the file, counting from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FilePosition {
    /// Of a sheet, or the line of a CSV file on which the row starts.
    Row(usize),
    Line(usize),
    /// In OFX and camt, which are often written on one line.
    Entry(usize),
}

impl fmt::Display for FilePosition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(number) => write!(formatter, "Row {number}"),
            Self::Line(number) => write!(formatter, "Line {number}"),
            Self::Entry(number) => write!(formatter, "Entry {number}"),
        }
    }
}
