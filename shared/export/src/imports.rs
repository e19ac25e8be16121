//! The filed bills in the layouts of Xero's and QuickBooks Online's bill imports.
//!
//! Both take one line for each tax rate, with amounts that exclude tax.

use std::collections::BTreeMap;
use std::io::{self, Write};

use docket_core::bill::Bill;
use docket_core::typed::{DateOrder, Locale};
use jiff::civil::Date;
use rust_decimal::Decimal;

use docket_books::Row;
use docket_books::{Cell, CsvWriter};
use docket_books::{Share, shares};

/// Xero's bill template. It refuses a file whose headings were changed.
const XERO_COLUMNS: &str = "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,\
    POAddressLine3,POAddressLine4,POCity,PORegion,POPostalCode,POCountry,*InvoiceNumber,\
    *InvoiceDate,*DueDate,Total,InventoryItemCode,Description,*Quantity,*UnitAmount,*AccountCode,\
    *TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,TrackingOption2,Currency";
const QUICKBOOKS_COLUMNS: &str = "Bill no.,Supplier,Bill Date,Due Date,Memo,Account,\
    Line Description,Line Amount,Line Tax Code,Line Tax Amount,Currency";

/// The size of file that each product recommends.
const XERO_LINES_MAX: usize = 500;
const QUICKBOOKS_LINES_MAX: usize = 100;

/// QuickBooks' limit on a bill's number.
const QUICKBOOKS_NUMBER_CHARS_MAX: usize = 21;
const XERO_NUMBER_CHARS_MAX: usize = 255;

/// How much of a record id tells two equal numbers apart.
const SUFFIX_CHARS: usize = 7;

type Lines = Vec<Vec<Cell>>;

pub struct Import {
    pub name: String,
    columns: &'static str,
    lines: Lines,
}

impl Import {
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut csv = CsvWriter::for_import(out, &self.columns.split(',').collect::<Vec<_>>())?;
        self.lines.iter().try_for_each(|line| csv.write(line))?;
        csv.finish()
    }
}

/// As people name it, and for `strftime`.
pub fn date_layout(locale: Locale) -> (&'static str, &'static str) {
    match locale.date_order {
        Some(DateOrder::MonthFirst) => ("MM/DD/YYYY", "%m/%d/%Y"),
        _ => ("DD/MM/YYYY", "%d/%m/%Y"),
    }
}

pub fn files(booked: &[(Row, &Bill)], locale: Locale) -> Vec<Import> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for number in booked.iter().filter_map(|(row, _)| row.number.as_ref()) {
        *uses.entry(number.to_lowercase()).or_default() += 1;
    }
    let (mut xero, mut credits) = (Vec::new(), Vec::new());
    // A QuickBooks company without multicurrency would book dollars as euros from a mixed file.
    let mut quickbooks: BTreeMap<_, Vec<Lines>> = BTreeMap::new();
    for (row, bill) in booked {
        let is_shared = row.number.as_ref().is_some_and(|number| uses[&number.to_lowercase()] > 1);
        let entry = Entry { row, shares: shares(row, bill), is_shared, locale };
        xero.push(entry.xero());
        match row.total < Decimal::ZERO {
            true => credits.push(entry.quickbooks()),
            false => quickbooks.entry(row.currency).or_default().push(entry.quickbooks()),
        }
    }

    let mut files = split("xero", XERO_COLUMNS, xero, XERO_LINES_MAX);
    for (currency, bills) in quickbooks {
        let stem = format!("quickbooks-{currency}");
        files.extend(split(&stem, QUICKBOOKS_COLUMNS, bills, QUICKBOOKS_LINES_MAX));
    }
    files.extend(split("quickbooks-credits", QUICKBOOKS_COLUMNS, credits, usize::MAX));
    files
}

/// `xero.csv`, `xero-2.csv` and so on. A bill's lines stay in one file.
fn split(stem: &str, columns: &'static str, bills: Vec<Lines>, lines_max: usize) -> Vec<Import> {
    let mut files: Vec<Import> = Vec::new();
    for lines in bills {
        match files.last_mut().filter(|file| file.lines.len() + lines.len() <= lines_max) {
            Some(file) => file.lines.extend(lines),
            None => {
                let name = match files.len() {
                    0 => format!("import/{stem}.csv"),
                    earlier => format!("import/{stem}-{}.csv", earlier + 1),
                };
                files.push(Import { name, columns, lines });
            }
        }
    }
    files
}

struct Entry<'a> {
    row: &'a Row,
    shares: Vec<Share>,
    /// Another bill of the month has the same number.
    is_shared: bool,
    locale: Locale,
}

impl Entry<'_> {
    /// A credit note is a line with a negative price.
    fn xero(&self) -> Lines {
        let line = |share: &Share| {
            let cell = |column| match column {
                "*ContactName" => self.row.vendor.as_str().into(),
                "*InvoiceNumber" => self.reference(XERO_NUMBER_CHARS_MAX).into(),
                "*InvoiceDate" => self.date(self.row.date),
                "*DueDate" => self.date(self.row.due_date.unwrap_or(self.row.date)),
                "Description" => self.description(share),
                "*Quantity" => Decimal::ONE.into(),
                "*UnitAmount" => share.net.into(),
                "*AccountCode" => self.account_code().into(),
                "TaxAmount" => share.tax.into(),
                "Currency" => self.row.currency.code().into(),
                _ => Cell::Empty,
            };
            XERO_COLUMNS.split(',').map(cell).collect()
        };
        self.shares.iter().map(line).collect()
    }

    /// A credit is entered by hand as a supplier credit, whose amounts are positive.
    fn quickbooks(&self) -> Lines {
        let is_credit = self.row.total < Decimal::ZERO;
        let signed =
            |amount: Decimal| if is_credit && !amount.is_zero() { -amount } else { amount };
        let line = |share: &Share| {
            let tax_code = match share.percent {
                Some(percent) => format!("{percent}%"),
                None if share.tax.is_zero() => "No tax".into(),
                None => "Rate not stated".into(),
            };
            vec![
                self.reference(QUICKBOOKS_NUMBER_CHARS_MAX).into(),
                self.row.vendor.as_str().into(),
                self.date(self.row.date),
                self.date(self.row.due_date.unwrap_or(self.row.date)),
                self.row.memo.as_deref().into(),
                self.row.category.as_deref().unwrap_or("Uncategorized Expense").into(),
                self.description(share),
                signed(share.net).into(),
                tax_code.into(),
                signed(share.tax).into(),
                self.row.currency.code().into(),
            ]
        };
        self.shares.iter().map(line).collect()
    }

    /// Lines with one reference become one bill, even from different suppliers, so it is unique.
    fn reference(&self, chars_max: usize) -> String {
        let record = self.row.record.as_str();
        match &self.row.number {
            None => record.to_owned(),
            Some(number) if !self.is_shared && number.chars().count() <= chars_max => {
                number.clone()
            }
            Some(number) => {
                let start = number.chars().take(chars_max - SUFFIX_CHARS - 1);
                start.chain(['-']).chain(record.chars().take(SUFFIX_CHARS)).collect()
            }
        }
    }

    /// The `429` of a category named `429 General expenses`.
    fn account_code(&self) -> Option<&str> {
        let first = self.row.category.as_deref()?.split(' ').next()?;
        first.bytes().all(|byte| byte.is_ascii_digit()).then_some(first)
    }

    fn description(&self, share: &Share) -> Cell {
        let parts = [
            self.row.category.clone(),
            self.row.number.as_ref().map(|number| format!("no. {number}")),
            share.percent.map(|percent| format!("tax {percent}%")),
            Some(format!("Docket {}", self.row.record)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ").into()
    }

    fn date(&self, date: Date) -> Cell {
        date.strftime(date_layout(self.locale).1).to_string().into()
    }
}
