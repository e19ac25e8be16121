//! The filed bills in the layouts of Xero's and QuickBooks Online's bill imports.
//!
//! Both take one line for each tax rate, with amounts that exclude tax.

use std::collections::BTreeMap;
use std::io::{self, Write};

use docket_books::{Cell, Chart, CsvWriter, Row, Settings};
use docket_core::bill::Kind;
use docket_core::money::in_minor_units;
use docket_core::record::Record;
use docket_core::tax::Treatment;
use docket_core::text::fold;
use docket_core::typed::{DateOrder, Locale};
use docket_core::valuation::Share;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::Booked;

/// Xero's bill template. It refuses a file whose headings were changed.
const XERO_COLUMNS: &str = "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,\
    POAddressLine3,POAddressLine4,POCity,PORegion,POPostalCode,POCountry,*InvoiceNumber,\
    *InvoiceDate,*DueDate,Total,InventoryItemCode,Description,*Quantity,*UnitAmount,*AccountCode,\
    *TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,TrackingOption2,Currency";
const QUICKBOOKS_COLUMNS: &str = "Bill no.,Supplier,Bill Date,Due Date,Memo,Account,\
    Line Description,Line Amount,Line Tax Code,Line Tax Amount,Currency";
const PAID_COLUMNS: &str = "Date,Supplier,Reference,Paid by,Account Code,Account,Description,\
    Amount,Tax Code,Tax Amount,Currency";

/// The size of file that each product recommends.
const XERO_LINES_MAX: usize = 500;
const QUICKBOOKS_LINES_MAX: usize = 100;

/// QuickBooks' limit on a bill's number.
const QUICKBOOKS_NUMBER_CHARS_MAX: usize = 21;
const XERO_NUMBER_CHARS_MAX: usize = 255;

/// How much of a record id tells two equal numbers apart.
const SUFFIX_CHARS: usize = 7;

type Lines = Vec<Vec<Cell>>;

pub struct ImportFile {
    pub name: String,
    columns: &'static str,
    lines: Lines,
}

impl ImportFile {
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

/// The files of the bills that are `wanted`. Each has the reference that it has among all of them.
pub fn files(
    booked: &[Booked],
    wanted: impl Fn(&Record) -> bool,
    chart: &Chart,
    settings: &Settings,
) -> Vec<ImportFile> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for number in booked.iter().filter_map(|it| it.row.number.as_ref()) {
        *uses.entry(number.to_lowercase()).or_default() += 1;
    }
    let (mut xero, mut credits, mut paid) = (Vec::new(), Vec::new(), Vec::new());
    // A QuickBooks company without multicurrency would book dollars as euros from a mixed file.
    let mut quickbooks: BTreeMap<_, Vec<Lines>> = BTreeMap::new();
    for Booked { row, record } in booked.iter().filter(|it| wanted(it.record)) {
        let is_shared = row.number.as_ref().is_some_and(|number| uses[&number.to_lowercase()] > 1);
        let entry = BillToImport { row, record, is_shared, chart, settings };
        if row.kind == Kind::Receipt || record.bill.payer.is_some() {
            paid.push(entry.lines(BillToImport::paid));
            continue;
        }
        xero.push(entry.lines(BillToImport::xero));
        match row.total < Decimal::ZERO {
            true => credits.push(entry.lines(BillToImport::quickbooks)),
            false => quickbooks
                .entry(row.currency)
                .or_default()
                .push(entry.lines(BillToImport::quickbooks)),
        }
    }

    let mut files = split("xero", XERO_COLUMNS, xero, XERO_LINES_MAX);
    for (currency, bills) in quickbooks {
        let stem = format!("quickbooks-{currency}");
        files.extend(split(&stem, QUICKBOOKS_COLUMNS, bills, QUICKBOOKS_LINES_MAX));
    }
    files.extend(split("quickbooks-credits", QUICKBOOKS_COLUMNS, credits, usize::MAX));
    files.extend(split("paid", PAID_COLUMNS, paid, usize::MAX));
    files
}

/// `xero.csv`, `xero-2.csv` and so on. A bill's lines stay in one file.
fn split(
    stem: &str,
    columns: &'static str,
    bills: Vec<Lines>,
    lines_max: usize,
) -> Vec<ImportFile> {
    let mut files: Vec<ImportFile> = Vec::new();
    for lines in bills {
        match files.last_mut().filter(|file| file.lines.len() + lines.len() <= lines_max) {
            Some(file) => file.lines.extend(lines),
            None => {
                let name = match files.len() {
                    0 => format!("{stem}.csv"),
                    earlier => format!("{stem}-{}.csv", earlier + 1),
                };
                files.push(ImportFile { name, columns, lines });
            }
        }
    }
    files
}

struct BillToImport<'a> {
    row: &'a Row,
    record: &'a Record,
    /// Another bill of the period has the same number.
    is_shared: bool,
    chart: &'a Chart,
    settings: &'a Settings,
}

impl BillToImport<'_> {
    fn lines(&self, line: fn(&Self, &Share) -> Vec<Cell>) -> Lines {
        self.record
            .valuation
            .shares
            .iter()
            .map(|share| line(self, &self.as_imported(*share)))
            .collect()
    }

    /// Tax that cannot be reclaimed is part of the cost. Books with no tax id of their own cannot
    /// tell which that is, and leave it to the accountant unless the paper or a person has said.
    fn as_imported(&self, share: Share) -> Share {
        match share.tax.is_zero() || share.treatment == Treatment::Reclaimable {
            true => share,
            false if !share.is_unassessed => {
                let tax = in_minor_units(Decimal::ZERO, self.record.bill.currency);
                Share { net: share.net + share.tax, tax, ..share }
            }
            false => Share { treatment: Treatment::Reclaimable, ..share },
        }
    }

    /// A credit note is a line with a negative price.
    fn xero(&self, share: &Share) -> Vec<Cell> {
        let cell = |column| match column {
            "*ContactName" => self.record.supplier_name().into(),
            "*InvoiceNumber" => self.reference(XERO_NUMBER_CHARS_MAX).into(),
            "*InvoiceDate" => self.date(self.row.date),
            "*DueDate" => self.due_date(),
            "Description" => self.description(share),
            "*Quantity" => Decimal::ONE.into(),
            "*UnitAmount" => share.net.into(),
            "*AccountCode" => self.account_code().into(),
            "*TaxType" => self.chart.tax_code_for(share).into(),
            "TaxAmount" => share.tax.into(),
            "Currency" => self.row.currency.code().into(),
            _ => Cell::Empty,
        };
        XERO_COLUMNS.split(',').map(cell).collect()
    }

    /// A credit is entered by hand as a supplier credit, whose amounts are positive.
    fn quickbooks(&self, share: &Share) -> Vec<Cell> {
        let is_credit = self.row.total < Decimal::ZERO;
        let signed =
            |amount: Decimal| if is_credit && !amount.is_zero() { -amount } else { amount };
        let tax_code = match (self.chart.tax_code_for(share), share.percent) {
            (Some(code), _) => code.to_owned(),
            (None, Some(percent)) if percent.is_zero() || !share.tax.is_zero() => {
                format!("{percent}%")
            }
            _ if share.tax.is_zero() => "No tax".into(),
            _ => "Rate not stated".into(),
        };
        vec![
            self.reference(QUICKBOOKS_NUMBER_CHARS_MAX).into(),
            self.record.supplier_name().into(),
            self.date(self.row.date),
            self.due_date(),
            self.row.memo.as_deref().into(),
            self.account_name().unwrap_or("Uncategorized Expense").into(),
            self.description(share),
            signed(share.net).into(),
            tax_code.into(),
            signed(share.tax).into(),
            self.row.currency.code().into(),
        ]
    }

    fn paid(&self, share: &Share) -> Vec<Cell> {
        vec![
            self.date(self.row.date),
            self.record.supplier_name().into(),
            self.reference(XERO_NUMBER_CHARS_MAX).into(),
            self.record.bill.payer.as_deref().into(),
            self.account_code().into(),
            self.account_name().into(),
            self.description(share),
            share.net.into(),
            self.chart.tax_code_for(share).into(),
            share.tax.into(),
            self.row.currency.code().into(),
        ]
    }

    /// Lines with one reference become one bill, even from different suppliers, so it is unique.
    fn reference(&self, chars_max: usize) -> String {
        let record = self.row.record.as_str();
        match &self.row.number {
            None => {
                let day = self.record.bill.date.unwrap_or(self.row.date).strftime("%Y%m%d");
                let name = fold(self.record.supplier_name().unwrap_or_default()).to_uppercase();
                let name = if name.is_empty() { "BILL" } else { &name };
                format!("{name:.4}-{day}-{record:.SUFFIX_CHARS$}")
            }
            Some(number) if !self.is_shared && number.chars().count() <= chars_max => {
                number.clone()
            }
            Some(number) => {
                let start = number.chars().take(chars_max - SUFFIX_CHARS - 1);
                start.chain(['-']).chain(record.chars().take(SUFFIX_CHARS)).collect()
            }
        }
    }

    /// The chart's, or else the `429` of a category named `429 General expenses`.
    fn account_code(&self) -> Option<&str> {
        let category = self.row.category.as_deref()?;
        let first =
            category.split(' ').next().filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
        self.chart.account_for(category).and_then(|account| account.code.as_deref()).or(first)
    }

    fn account_name(&self) -> Option<&str> {
        let category = self.row.category.as_deref()?;
        Some(self.chart.account_for(category).map_or(category, |account| &account.name))
    }

    fn description(&self, share: &Share) -> Cell {
        let parts = [
            self.row.category.clone(),
            self.row.number.as_ref().map(|number| format!("no. {number}")),
            share.percent.map(|percent| format!("tax {percent}%")),
            self.record.bill.project.as_ref().map(|project| format!("project {project}")),
            Some(format!("Docket {}", self.row.record)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ").into()
    }

    /// A late bill may have fallen due before the day on which it counts.
    fn due_date(&self) -> Cell {
        self.date(self.row.due_date.unwrap_or(self.row.date).max(self.row.date))
    }

    fn date(&self, date: Date) -> Cell {
        date.strftime(date_layout(self.settings.locale).1).to_string().into()
    }
}
