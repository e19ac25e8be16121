//! `docket totals`

use std::process::ExitCode;

use anyhow::Context as _;
use comfy_table::{Attribute, CellAlignment};
use docket_books::{Books, CurrencyTotals, Filter, Sum, Totals};
use docket_core::typed::{self, Month, Period};
use serde::Serialize;

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::keep_whole;

#[derive(clap::Args)]
pub struct Args {
    /// Such as 2026-03, March or 'last month'
    #[arg(long, default_value = "this month")]
    month: String,
    /// Such as 2026-Q1, 2026 or 2026-01-15..2026-02-14
    #[arg(long, conflicts_with = "month")]
    period: Option<String>,
    /// Only the bills that this person sent
    #[arg(long, value_name = "NAME")]
    sender: Option<String>,
    /// Only the bills that this person paid with their own money
    #[arg(long, value_name = "NAME")]
    payer: Option<String>,
    /// Only this project's bills
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

#[derive(Serialize)]
struct OfPeriod<'a> {
    /// Null unless the period is one month.
    month: Option<Month>,
    period: Period,
    #[serde(flatten)]
    totals: &'a Totals,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let period = period(&site.books, &args.month, args.period.as_deref())?;
    let named = [("sender", args.sender), ("payer", args.payer), ("project", args.project)];
    let narrowed = site.books.filter("", &named);
    let mut filter = narrowed
        .map_err(|(name, error)| anyhow::anyhow!("--{}: {error}", name.unwrap_or_default()))?;
    filter.period = Some(period);
    let totals = site.books.totals(&site.actor, &filter).await?;
    if context.json {
        output::json(&OfPeriod { month: period.as_month(), period, totals: &totals });
        return Ok(ExitCode::SUCCESS);
    }
    match totals.currencies.as_slice() {
        [] if filter == Filter::in_period(period) => {
            output::line(format!("No filed bill is dated {}.", period.name()))
        }
        [] => output::line(format!("No filed bill matches {filter}.")),
        currencies => print(period, currencies),
    }
    print_converted(context, &totals);
    note_open(context, totals.open);
    Ok(ExitCode::SUCCESS)
}

/// From `--period`, or else from `--month`.
pub fn period(books: &Books, month: &str, period: Option<&str>) -> anyhow::Result<Period> {
    match period {
        Some(text) => books.period(text).context("--period"),
        None => Ok(typed::month(month, books.today()).context("--month")?.into()),
    }
}

pub fn print_converted(context: &Context, totals: &Totals) {
    let Some(home) = totals.home.as_ref().filter(|_| !totals.currencies.is_empty()) else { return };
    let (currency, total, tax) = (home.currency, home.sum.total, home.reclaimable_tax);
    output::line(format!("All in {currency}: {total}, of which reclaimable tax {tax}."));
    if !home.without_rate.is_empty() {
        output::line(format!(
            "Left out for lack of a rate, which `{}` may bring:",
            context.suggest("rates fetch")
        ));
    }
    for bill in &home.without_rate {
        output::line(format!("  {}  {}, {}", bill.record, bill.vendor, bill.total));
    }
}

pub fn note_open(context: &Context, open: usize) {
    if open > 0 {
        let list = context.suggest("list --status open");
        output::note(format!("Still open, and in no total: {open}. See: {list}"));
    }
}

fn print(period: Period, currencies: &[CurrencyTotals]) {
    let mut table = output::new_table(&[&period.name(), "Bills", "Net", "Tax", "Total"]);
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
