//! The ECB's reference rates, from its CSV files or the zips that hold them.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use docket_core::money::Currency;
use docket_core::typed::{self, DateOrder, Locale};
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::table::grid::{self, GridRow};
use crate::{UnreadStatement, decoded};

/// Unpacked. The history since 1999 is 2 MB.
pub const RATES_BYTES_MAX: usize = 16 << 20;

/// Units of each currency for one euro, by day.
pub type DailyRates = BTreeMap<Date, BTreeMap<Currency, Decimal>>;

pub fn read_rates(file: &[u8]) -> Result<DailyRates, UnreadStatement> {
    let no_rates = || {
        UnreadStatement::refused(
            "The file holds no ECB rates. Use eurofxref-hist.zip, or the CSV file in it.",
        )
    };
    let unpacked =
        if file.starts_with(b"PK") { Some(unpack(file).ok_or_else(no_rates)?) } else { None };
    let file = unpacked.as_deref().unwrap_or(file);
    if file.len() > RATES_BYTES_MAX {
        return Err(UnreadStatement::refused(
            "The rates are larger than 16 MB. Use the ECB's own file.",
        ));
    }
    let rows = grid::plain(&decoded(file))?;
    let is_heading = |row: &GridRow| {
        row.get(0).eq_ignore_ascii_case("date") && row.get(1).parse::<Currency>().is_ok()
    };
    let start = rows.iter().position(is_heading).ok_or_else(no_rates)?;
    let (heading, rows) = (&rows[start], &rows[start + 1..]);
    let mut days = DailyRates::new();
    for (row, day) in rows.iter().zip(dates(rows)?) {
        // Currencies that have been withdrawn may be unknown.
        let known = heading.cells.iter().zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
        for (currency, cell) in known.filter_map(|(code, cell)| Some((code.parse().ok()?, cell))) {
            let rate = cell
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|it| (Decimal::new(1, 4)..Decimal::from(100_000_000)).contains(it));
            days.entry(day)
                .or_default()
                .insert(currency, rate.ok_or_else(|| row.place.unlike(cell, "a rate"))?);
        }
    }
    if days.is_empty() { Err(no_rates()) } else { Ok(days) }
}

fn unpack(file: &[u8]) -> Option<Vec<u8>> {
    let (mut archive, mut bytes) = (zip::ZipArchive::new(Cursor::new(file)).ok()?, Vec::new());
    archive.by_index(0).ok()?.take(RATES_BYTES_MAX as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// A spreadsheet may have written them in either order, which the whole column must settle.
fn dates(rows: &[GridRow]) -> Result<Vec<Date>, UnreadStatement> {
    let in_order = |order| {
        let locale = Locale { date_order: Some(order), ..Locale::default() };
        let date = |row: &GridRow| {
            let read = || typed::date(row.get(0), Date::constant(2030, 1, 1), locale).ok();
            row.get(0)
                .parse()
                .ok()
                .or_else(read)
                .ok_or_else(|| row.place.unlike(row.get(0), "a date"))
        };
        rows.iter().map(date).collect::<Result<Vec<Date>, UnreadStatement>>()
    };
    let is_in_sequence = |days: &&Vec<Date>| days.is_sorted() || days.iter().rev().is_sorted();
    let both = [in_order(DateOrder::DayFirst)?, in_order(DateOrder::MonthFirst)?];
    match both.iter().filter(is_in_sequence).collect::<Vec<_>>()[..] {
        _ if both[0] == both[1] => Ok(both[0].clone()),
        [only] => Ok(only.clone()),
        _ => Err(UnreadStatement::refused(
            "Its dates can be read in two ways. Use the ECB's own file.",
        )),
    }
}
