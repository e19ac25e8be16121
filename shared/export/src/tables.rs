//! The pack's tables. Each is both a CSV file and a sheet of the workbook.

use std::io::{self, Write};

use docket_books::{Settings, Waiting};
use docket_core::money::Currency;
use docket_core::record::{Record, Status};
use rust_decimal::Decimal;

use crate::path_in_pack;
use docket_books::{COLUMNS, Row};
use docket_books::{Cell, CsvWriter};
use docket_books::{Sum, Totals};

pub const AUDIT_COLUMNS: [&str; 8] =
    ["time", "record", "vendor", "step", "detail", "routine", "stream", "entry"];

const TOTAL_COLUMNS: [&str; 7] = ["currency", "by", "name", "bills", "net", "tax", "total"];
const OPEN_COLUMNS: [&str; 10] = [
    "status",
    "date",
    "vendor",
    "currency",
    "total",
    "why",
    "received",
    "submitted_by",
    "file",
    "record",
];
const NOT_BOOKED_COLUMNS: [&str; 9] =
    ["status", "date", "vendor", "currency", "total", "why", "submitted_by", "file", "record"];

pub struct Table {
    pub title: &'static str,
    pub file_name: &'static str,
    pub header: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn ledger<'a>(rows: impl Iterator<Item = &'a Row>) -> Self {
        let rows = rows.map(|row| row.cells().into()).collect();
        Self { title: "Ledger", file_name: "ledger.csv", header: &COLUMNS, rows }
    }

    pub fn totals(totals: &Totals) -> Self {
        let mut rows = Vec::new();
        for totals in &totals.currencies {
            let line = |by: &str, name: &str, sum| total_line(totals.currency, by, name, sum);
            rows.push(line("currency", "all", totals.sum));
            rows.extend(totals.by_category.iter().map(|it| line("category", it.label(), it.sum)));
            rows.extend(totals.by_tax_rate.iter().map(|it| line("tax rate", &it.label(), it.sum)));
        }
        if let Some(home) = &totals.home {
            rows.push(total_line(home.currency, "converted", "all with a rate", home.sum));
        }
        Self { title: "Totals", file_name: "totals.csv", header: &TOTAL_COLUMNS, rows }
    }

    pub fn open(records: &[Record], waiting: &[Waiting], settings: &Settings) -> Self {
        let of_record = |record: &Record| {
            let received = settings.day_of(record.origin.at);
            let mut cells = unbooked(record);
            cells.insert(6, received.into());
            cells
        };
        let of_upload = |waiting: &Waiting| {
            let Waiting::Upload { upload, since, reason, has_failed } = waiting else {
                return None;
            };
            let mut cells = vec![Cell::Empty; OPEN_COLUMNS.len()];
            cells[0] = if *has_failed { "failed" } else { "in_progress" }.into();
            cells[5] = reason.as_deref().into();
            cells[6] = settings.day_of(*since).into();
            cells[7] = upload.submitter.to_string().into();
            cells[8] = upload.name.as_str().into();
            Some(cells)
        };
        let records = records.iter().filter(|record| record.status.is_open()).map(of_record);
        let rows = records.chain(waiting.iter().filter_map(of_upload)).collect();
        Self { title: "Open", file_name: "open.csv", header: &OPEN_COLUMNS, rows }
    }

    pub fn not_booked(records: &[Record]) -> Self {
        let is_closed =
            |record: &&Record| !record.status.is_open() && record.status != Status::Filed;
        let rows = records.iter().filter(is_closed).map(unbooked).collect();
        Self { title: "Not booked", file_name: "not-booked.csv", header: &NOT_BOOKED_COLUMNS, rows }
    }

    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(out, self.header)?;
        self.rows.iter().try_for_each(|row| csv.write(row))?;
        csv.finish()
    }
}

fn total_line(currency: Currency, by: &str, name: &str, sum: Sum) -> Vec<Cell> {
    let labels = [currency.code(), by, name].map(Cell::from);
    let figures = [Decimal::from(sum.bills), sum.net, sum.tax, sum.total];
    labels.into_iter().chain(figures.map(Cell::from)).collect()
}

fn unbooked(record: &Record) -> Vec<Cell> {
    let bill = &record.bill;
    vec![
        record.status.as_str().into(),
        bill.date.into(),
        bill.vendor.as_deref().into(),
        bill.currency.map(String::from).into(),
        bill.money().map(|money| money.amount).or(bill.total).into(),
        why(record).into(),
        record.origin.submitter.to_string().into(),
        path_in_pack(record).unwrap_or_else(|| record.origin.file_name.clone()).into(),
        record.id.as_str().into(),
    ]
}

pub fn why(record: &Record) -> String {
    let by =
        record.decided.as_ref().map(|decided| format!(" by {}", decided.by)).unwrap_or_default();
    match &record.status {
        Status::InProgress => "Docket is still working on it.".into(),
        Status::Rejected => format!("Rejected{by}."),
        Status::Voided => format!("Voided{by}."),
        Status::SameBill { of } => format!("The same bill as {of}."),
        status => status.why().unwrap_or_default(),
    }
}
