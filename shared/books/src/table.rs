//! Typed cells, and CSV that spreadsheets open as it was meant.

use std::io::{self, Write};

use docket_core::text::remove_controls;
use jiff::civil::Date;
use rust_decimal::Decimal;

/// Without it, Excel reads UTF-8 as the system's legacy code page.
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What a spreadsheet takes for the start of a formula. Some accept the full-width forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cell {
    Empty,
    /// One line with no control characters, since `From` makes it so.
    #[non_exhaustive]
    Text {
        text: String,
    },
    Date(Date),
    /// Shown with as many decimal places as it has.
    Number(Decimal),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Cell {
    fn from(mut text: String) -> Self {
        remove_controls(&mut text);
        Self::Text { text }
    }
}

impl From<Date> for Cell {
    fn from(date: Date) -> Self {
        Self::Date(date)
    }
}

impl From<Decimal> for Cell {
    fn from(number: Decimal) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell {
    /// The field as [`CsvWriter`] writes it, before quoting.
    fn to_csv(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text { text } => inert(text),
            Self::Date(date) => date.to_string(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// Puts an apostrophe before whatever could start a formula. Where the list separator is `;`,
/// Excel ignores our quoting, so a cell can also begin after a semicolon.
fn inert(text: &str) -> String {
    let mut guarded = String::with_capacity(text.len());
    for piece in text.split_inclusive(';') {
        let visible = piece.trim_start_matches([' ', '"']);
        guarded.push_str(&piece[..piece.len() - visible.len()]);
        if visible.starts_with(FORMULA_STARTS) {
            guarded.push('\'');
        }
        guarded.push_str(visible);
    }
    guarded
}

/// RFC 4180 in UTF-8.
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    /// A file for people: it starts with a byte order mark and the header.
    pub fn new(mut out: W, header: &[&str]) -> io::Result<Self> {
        out.write_all(BYTE_ORDER_MARK)?;
        Self::for_import(out, header)
    }

    /// A file for another program, which may take a byte order mark for part of the first name.
    pub fn for_import(out: W, header: &[&str]) -> io::Result<Self> {
        let mut writer = Self::continuing(out);
        writer.0.write_record(header)?;
        Ok(writer)
    }

    /// Adds rows to a file that has its header.
    pub fn continuing(out: W) -> Self {
        Self(csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out))
    }

    pub fn write(&mut self, cells: &[Cell]) -> io::Result<()> {
        Ok(self.0.write_record(cells.iter().map(Cell::to_csv))?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use rust_decimal::dec;

    use super::*;

    #[test]
    fn accents_survive_and_a_negative_amount_stays_a_number() {
        let mut file = Vec::new();
        let mut writer = CsvWriter::new(&mut file, &["a", "b", "c", "d"]).unwrap();
        let cells =
            ["Café \"Zoë\", Ltd".into(), dec!(-19.00).into(), date(2026, 3, 4).into(), Cell::Empty];
        writer.write(&cells).unwrap();
        writer.finish().unwrap();
        assert_eq!(
            String::from_utf8(file).unwrap(),
            "\u{feff}a,b,c,d\r\n\"Café \"\"Zoë\"\", Ltd\",-19.00,2026-03-04,\r\n"
        );
    }

    #[test]
    fn no_text_becomes_a_formula() {
        for (text, written) in [
            ("=1+1", "'=1+1"),
            ("-2+3", "'-2+3"),
            (" @SUM(A1)", " '@SUM(A1)"),
            ("\t+1", "'+1"),
            ("\u{1b}\u{200b}=1", "'=1"),
            ("＝1", "'＝1"),
            ("lunch;=1+1\n=2", "lunch;'=1+1 =2"),
            ("A-1 + Co; a@b.example", "A-1 + Co; a@b.example"),
        ] {
            assert_eq!(Cell::from(text).to_csv(), written);
        }
    }
}
