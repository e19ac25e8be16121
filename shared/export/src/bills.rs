//! What the books know of each bill beyond its ledger row, and what changed since the last export.

use docket_books::{Cell, ChangeKind, ExportChange};
use docket_core::bill::Bill;
use docket_core::money::in_minor_units;
use docket_core::summary::Summary;
use rust_decimal::Decimal;

use crate::Booked;
use crate::tables::Table;

const BILL_COLUMNS: [&str; 22] = [
    "booked_on",
    "dated",
    "supplier",
    "number",
    "currency",
    "total",
    "reclaimable_tax",
    "payment",
    "owed",
    "paid_on",
    "home_currency",
    "home_total",
    "home_tax",
    "rate",
    "rate_date",
    "rate_source",
    "bank_charged",
    "bank_difference",
    "payer",
    "owed_to_payer",
    "project",
    "record",
];
const CHANGE_COLUMNS: [&str; 10] = [
    "change",
    "date",
    "vendor",
    "number",
    "currency",
    "total",
    "currency_before",
    "total_before",
    "details",
    "record",
];

pub fn particulars(booked: &[Booked]) -> Table {
    let rows = booked.iter().map(particulars_of).collect();
    Table { title: "Bills", file_name: "bills.csv", header: &BILL_COLUMNS, rows }
}

fn particulars_of(Booked { row, record }: &Booked) -> Vec<Cell> {
    let (summary, home) = (Summary::of_record(record), record.valuation.home);
    let settlement = record.settlement();
    let charges = record.payments.iter().filter(|it| it.is_banked()).filter_map(|it| it.charged);
    let at_home = charges.filter(|charge| Some(charge.currency) == summary.home_currency);
    let charged = at_home.map(|charge| charge.amount).reduce(|one, other| one + other);
    // A part payment differs from the total without being a gain or a loss.
    let is_all_banked = settlement.is_some_and(|it| it.unbanked().is_zero());
    let compared = charged.zip(summary.home_total).filter(|_| is_all_banked);
    let owed_to_payer = settlement.filter(|_| record.bill.payer.is_some());
    vec![
        row.date.into(),
        record.bill.date.into(),
        record.supplier_name().into(),
        row.number.as_deref().into(),
        row.currency.code().into(),
        row.total.into(),
        summary.reclaimable_tax.into(),
        summary.payment.map(|payment| payment.name()).into(),
        summary.owed.into(),
        summary.paid_on.into(),
        summary.home_currency.map(String::from).into(),
        summary.home_total.into(),
        summary.home_tax.into(),
        home.map(|home| home.rate).into(),
        home.and_then(|home| home.rate_date).into(),
        home.map(|home| home.source.name()).into(),
        charged.into(),
        compared.map(|(charged, total)| charged - total).into(),
        summary.payer.into(),
        owed_to_payer.map(|it| in_minor_units(it.owed_to_payer(), Some(row.currency))).into(),
        summary.project.into(),
        record.id.as_str().into(),
    ]
}

pub fn changes(changes: &[ExportChange]) -> Table {
    let money = |bill: Option<&Bill>| -> (Option<String>, Option<Decimal>) {
        bill.and_then(Bill::money).map(|money| (money.currency.into(), money.amount)).unzip()
    };
    let cells = |ExportChange { kind, record, before, details }: &ExportChange| {
        let (word, now) = match kind {
            ChangeKind::Added => ("added", Some(&record.bill)),
            ChangeKind::Corrected => ("corrected", Some(&record.bill)),
            ChangeKind::Voided => ("voided", None),
            ChangeKind::Moved => ("moved", None),
        };
        let ((currency, total), (currency_before, total_before)) =
            (money(now), money(before.as_ref()));
        let details = match kind {
            ChangeKind::Voided => crate::tables::why(record),
            ChangeKind::Moved => format!("It now counts on {}.", record.day()),
            _ => details.join("; "),
        };
        vec![
            word.into(),
            record.day().into(),
            record.bill.vendor.as_deref().into(),
            record.bill.number.as_deref().into(),
            currency.into(),
            total.into(),
            currency_before.into(),
            total_before.into(),
            details.into(),
            record.id.as_str().into(),
        ]
    };
    let rows = changes.iter().map(cells).collect();
    Table { title: "Changes", file_name: "changes.csv", header: &CHANGE_COLUMNS, rows }
}
