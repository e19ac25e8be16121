//! `docket totals`

use std::process::ExitCode;

use anyhow::Context as _;
use comfy_table::{Attribute, CellAlignment};
use docket_books::{CurrencyTotals, Sum, Totals};
use docket_core::typed::{self, Month};
use serde::Serialize;

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::keep_whole;

#[derive(clap::Args)]
pub struct Args {
    /// Such as 2026-03, March or 'last month'
    #[arg(long, default_value = "this month")]
    month: String,
}

#[derive(Serialize)]
struct OfMonth<'a> {
    month: Month,
    #[serde(flatten)]
    totals: &'a Totals,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let month = typed::month(&args.month, site.books.today()).context("--month")?;
    let totals = site.books.totals(&site.actor, month).await?;
    if context.json {
        output::json(&OfMonth { month, totals: &totals });
        return Ok(ExitCode::SUCCESS);
    }
    match totals.currencies.as_slice() {
        [] => output::line(format!("No filed bill is dated {}.", month.name())),
        currencies => print(month, currencies),
    }
    note_open(context, totals.open);
    Ok(ExitCode::SUCCESS)
}

pub fn note_open(context: &Context, open: usize) {
    if open > 0 {
        let list = context.suggest("list --status open");
        output::note(format!("Still open, and in no total: {open}. See: {list}"));
    }
}

fn print(month: Month, currencies: &[CurrencyTotals]) {
    let mut table = output::new_table(&[&month.name(), "Bills", "Net", "Tax", "Total"]);
    let row = |label: &str, sum: Sum| {
        [cell(label), cell(sum.bills), cell(sum.net), cell(sum.tax), cell(sum.total)]
    };
    for totals in currencies {
        let heading = row(totals.currency.code(), totals.sum);
        table.add_row(heading.map(|cell| cell.add_attribute(Attribute::Bold)));
        table.add_row([cell("  by category")]);
        table.add_rows(
            totals.by_category.iter().map(|it| row(&format!("    {}", it.label()), it.sum)),
        );
        table.add_row([cell("  by tax rate")]);
        table.add_rows(
            totals.by_tax_rate.iter().map(|it| row(&format!("    {}", it.label()), it.sum)),
        );
    }
    keep_whole(&mut table, &[1, 2, 3, 4]);
    table.column_iter_mut().skip(1).for_each(|it| it.set_cell_alignment(CellAlignment::Right));
    output::table(&table);
}
