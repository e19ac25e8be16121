//! The tax summary: its sums first, and then the bills that make up each.

use std::collections::{BTreeMap, BTreeSet};

use docket_books::{Cell, Sum};
use docket_core::money::Currency;
use docket_core::tax::Treatment;
use docket_core::valuation::Share;
use rust_decimal::Decimal;

use crate::Booked;
use crate::tables::Table;

const COLUMNS: [&str; 13] = [
    "currency",
    "by",
    "treatment",
    "rate",
    "bills",
    "net",
    "tax",
    "total",
    "date",
    "supplier",
    "number",
    "record",
    "note",
];
const LACKS_EVIDENCE: &str = "Lacks evidence for a reclaim: ask for a VAT invoice.";

/// One bill's amounts under one treatment and rate.
struct BillShare<'a> {
    bill: &'a Booked<'a>,
    currency: Currency,
    share: Share,
}

impl BillShare<'_> {
    fn group(&self) -> (Currency, Treatment, Option<Decimal>) {
        (self.currency, self.share.treatment, self.share.percent)
    }

    fn cells(&self, home: Option<Currency>) -> Vec<Cell> {
        let Booked { row, record } = self.bill;
        let unconverted = home.filter(|home| *home != self.currency);
        let notes = [
            self.share.lacks_evidence.then(|| LACKS_EVIDENCE.to_owned()),
            unconverted.map(|home| match record.valuation.home {
                Some(_) => format!("It was closed in {}, not {home}.", self.currency),
                None => format!("It has no rate to {home}."),
            }),
        ];
        let mut cells = figures("bill", Some(&self.share), &[self]);
        cells.extend([
            row.date.into(),
            record.supplier_name().into(),
            row.number.as_deref().into(),
            record.id.as_str().into(),
            notes.into_iter().flatten().reduce(|one, other| format!("{one} {other}")).into(),
        ]);
        cells
    }
}

/// A bill with no rate to the home currency is summed apart, in its own.
pub fn summary(booked: &[Booked], home: Option<Currency>) -> Table {
    let mut lines = Vec::new();
    for bill in booked {
        let valuation = &bill.record.valuation;
        let converted = valuation.home.map(|it| it.total.currency).zip(valuation.home_shares());
        let (currency, shares) = converted.unwrap_or((bill.row.currency, valuation.shares.clone()));
        lines.extend(shares.into_iter().map(|share| BillShare { bill, currency, share }));
    }
    lines.sort_by_key(BillShare::group);
    let mut by_currency: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for line in &lines {
        by_currency.entry((Some(line.currency) != home, line.currency)).or_default().push(line);
    }

    let mut rows = Vec::new();
    for lines in by_currency.values() {
        rows.push(figures("currency", None, lines));
        let groups = lines.chunk_by(|one, other| one.group() == other.group());
        rows.extend(groups.map(|group| figures("treatment", Some(&group[0].share), group)));
    }
    rows.iter_mut().for_each(|row| row.resize(COLUMNS.len(), Cell::Empty));
    rows.extend(by_currency.values().flatten().map(|line| line.cells(home)));
    Table { title: "Tax", file_name: "tax.csv", header: &COLUMNS, rows }
}

/// The columns up to `total`, for lines of one currency.
fn figures(by: &str, heading: Option<&Share>, lines: &[&BillShare]) -> Vec<Cell> {
    let mut sum = Sum::default();
    lines.iter().for_each(|line| sum.add(line.share.net, line.share.tax, line.currency));
    let bills: BTreeSet<_> = lines.iter().map(|line| &line.bill.record.id).collect();
    vec![
        lines.first().map(|line| line.currency.code()).into(),
        by.into(),
        heading.map_or("all", |share| share.treatment.name()).into(),
        heading.and_then(|share| share.percent).map(|percent| format!("{percent}%")).into(),
        Decimal::from(bills.len()).into(),
        sum.net.into(),
        sum.tax.into(),
        sum.total.into(),
    ]
}
