//! The cells of a CSV file or a workbook, as text.

use std::io::Cursor;

use calamine::{Data, Reader};
use csv::ReaderBuilder;

use super::cells;
use crate::{FilePosition, ROWS_MAX, UnreadStatement};

const COLUMNS_MAX: usize = 200;
/// Room for a title, headings and a footer.
const OTHER_ROWS_MAX: usize = 100;
/// Enough to tell the separator by.
const SAMPLE_BYTES: usize = 32 * 1024;

/// Never empty, and without empty cells at its end.
pub struct GridRow {
    pub place: FilePosition,
    pub cells: Vec<String>,
}

impl GridRow {
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

fn push(
    rows: &mut Vec<GridRow>,
    number: usize,
    mut cells: Vec<String>,
) -> Result<(), UnreadStatement> {
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    let place = FilePosition::Row(number);
    if cells.len() > COLUMNS_MAX {
        return Err(place.refuse("there are more than 200 columns. Export fewer."));
    }
    rows.extend((!cells.is_empty()).then_some(GridRow { place, cells }));
    if rows.len() > ROWS_MAX + OTHER_ROWS_MAX {
        Err(UnreadStatement::too_many_rows())
    } else {
        Ok(())
    }
}

/// Without what keeps a spreadsheet from changing a value: `="0042"` or `'0042`.
fn bare(cell: &str) -> String {
    let cell = cell.trim().trim_start_matches('=').trim_matches(['"', '\'']).trim();
    if matches!(cell, "-" | "--" | "/" | "N/A" | "n/a") { String::new() } else { cell.to_owned() }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

pub fn of_text(text: &str) -> Result<Vec<GridRow>, UnreadStatement> {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let merit = |separator: &u8| {
        let (mut entries, mut cells) = (0, 0);
        for record in records(sample, *separator) {
            entries +=
                usize::from(cells::may_be_entry(&record.iter().map(bare).collect::<Vec<_>>()));
            cells += record.len();
        }
        (entries, cells)
    };
    let separator = [b'|', b'\t', b';', b','].into_iter().max_by_key(merit).unwrap_or(b',');

    let (mut rows, mut widths) = (Vec::new(), Vec::new());
    let (mut line, mut start) = (1, 0);
    for record in records(text, separator) {
        // The reader's position is before any blank lines, and it counts no lone carriage return.
        let from = record.position().map_or(start, |at| at.byte() as usize);
        let next = text.len()
            - text.get(from..).unwrap_or_default().trim_start_matches(['\r', '\n']).len();
        let passed = text.get(start..next).unwrap_or_default();
        line += passed.matches('\n').count().max(passed.matches('\r').count());
        start = next;
        push(&mut rows, line, record.iter().map(bare).collect())?;
        widths.push(record.len());
        if record.iter().any(|cell| holds_rows(cell, separator)) {
            return Err(FilePosition::Row(line).refuse(
                "a quotation mark is never closed. Remove it, or download the statement again.",
            ));
        }
    }
    let last = &text[start..];
    let opens_cell =
        |(before, _): (&str, &str)| before.is_empty() || before.ends_with(char::from(separator));
    let is_in_quotes =
        last.matches('"').count() % 2 == 1 && last.rsplit_once('"').is_some_and(opens_cell);
    if is_in_quotes || (!last.ends_with(['\r', '\n']) && ends_early(&rows, &widths)) {
        return Err(FilePosition::Row(line).cut_short());
    }
    Ok(rows)
}

/// A table that is no statement, under the separator that gives its first rows the most cells.
pub fn plain(text: &str) -> Result<Vec<GridRow>, UnreadStatement> {
    if text.trim_end_matches('\0').contains('\0') {
        return Err(UnreadStatement::refused(
            "The file is not plain text. Save it again as CSV in UTF-8.",
        ));
    }
    let merit = |separator: &u8| {
        let widths: Vec<_> =
            records(text, *separator).take(OTHER_ROWS_MAX).map(|it| it.len()).collect();
        widths.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0] - 1).sum::<usize>()
    };
    let separator = [b',', b'\t', b';'].into_iter().max_by_key(merit).unwrap_or(b',');
    let mut rows = Vec::new();
    for (number, record) in (1..).zip(records(text, separator)) {
        push(&mut rows, number, record.iter().map(bare).collect())?;
    }
    Ok(rows)
}

/// A quotation mark that is never closed takes the rows after it into one cell.
fn holds_rows(cell: &str, separator: u8) -> bool {
    cell.lines().skip(1).any(|line| {
        let cells: Vec<String> = line.split(char::from(separator)).map(bare).collect();
        cells.len() >= 3 && cells::may_be_entry(&cells)
    })
}

/// Whether the last row has fewer cells than those above it, or its last figure fewer decimals.
fn ends_early(rows: &[GridRow], widths: &[usize]) -> bool {
    let Some((last, above)) = rows.split_last() else { return false };
    let is_entry = last.get(0).starts_with(|c: char| c.is_ascii_digit())
        || last.cells.iter().any(|it| cells::date(it).is_some());
    let is_narrow = matches!(widths, [.., one, other, last] if one == other && last < other);
    let column = last.cells.len() - 1;
    let places = |row: &GridRow| Some(cells::amount(row.get(column))?.written.number.value.scale());
    let usual: Vec<u32> = above.iter().rev().filter_map(places).take(OTHER_ROWS_MAX).collect();
    let lost_decimals =
        usual.len() >= 2 && usual.iter().all(|it| *it == 2) && places(last) != Some(2);
    is_entry && (is_narrow || lost_decimals)
}

/// Each sheet's rows.
pub fn of_workbook(file: &[u8]) -> Result<Vec<Vec<GridRow>>, UnreadStatement> {
    let damaged = |_| {
        UnreadStatement::no_statement(
            "It is a ZIP archive, or a workbook that is damaged or needs a password",
        )
    };
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(file)).map_err(damaged)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        let range = workbook.worksheet_range(&name).map_err(damaged)?;
        let first = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let mut rows = Vec::new();
        for (number, cells) in (first..).zip(range.rows()) {
            push(&mut rows, number, cells.iter().map(written).collect())?;
        }
        sheets.push(rows);
    }
    Ok(sheets)
}

/// A number or a date, in a form that can be read in one way only.
fn written(cell: &Data) -> String {
    match cell {
        Data::Float(number) if number.fract() != 0.0 => {
            let figure = format!("{number:.6}");
            figure.strip_suffix("0000").unwrap_or(&figure).to_owned()
        }
        Data::DateTime(moment) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        other => bare(&other.to_string()),
    }
}
