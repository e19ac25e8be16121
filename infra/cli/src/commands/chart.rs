//! `docket chart`

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use clap::{Subcommand, ValueHint};
use docket_bank::{CHART_BYTES_MAX, LedgerAccount};
use docket_books::Chart;
use serde_json::json;

use crate::context::Context;
use crate::output::{self, cell, counted};
use crate::report::optional;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the accounts, and what is mapped to them (the default)
    List,
    /// Take in the chart of accounts that Xero or QuickBooks exports as CSV
    Import {
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
    /// Say which account a category is booked to
    Map {
        category: String,
        /// Its code or its name. Empty text removes the mapping
        account: String,
    },
    /// Say which tax code a treatment has
    Tax {
        /// Such as 'reverse charge' or '20%: reclaimable'
        treatment: String,
        /// As the accounting product spells it. Empty text removes the mapping
        code: String,
    },
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = match args.verb {
        Some(Command::Import { .. }) => context.new_or_existing_site().await?,
        _ => context.site().await?,
    };
    let (books, actor, verb) = (&site.books, &site.actor, args.verb.unwrap_or(Command::List));
    let chart = match &verb {
        Command::List => books.chart().await?,
        Command::Import { file } => {
            let bytes = read(file).with_context(|| format!("Could not read {}", file.display()))?;
            books.import_chart(actor, &bytes).await.with_context(|| file.display().to_string())?
        }
        Command::Map { category, account } => books.map_category(actor, category, account).await?,
        Command::Tax { treatment, code } => books.map_tax(actor, treatment, code).await?,
    };
    let categories = books.categories().await?;
    let mapped: Vec<_> =
        categories.iter().map(|name| (name.as_str(), chart.account_for(name))).collect();
    match verb {
        _ if context.json => print_json(&chart, &mapped),
        Command::List => print(&chart, &mapped),
        Command::Import { .. } => {
            output::line(format!("The chart has {}.", counted(chart.accounts.len(), "account")))
        }
        Command::Map { category, .. } => output::line(match chart.account_for(&category) {
            Some(account) => format!("{category} is booked to {}.", account.name),
            None => format!("{category} has no account."),
        }),
        Command::Tax { .. } => print_tax_codes(&chart),
    }
    Ok(ExitCode::SUCCESS)
}

/// To one byte past the limit, so that the books refuse a larger file.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(CHART_BYTES_MAX as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn print_json(chart: &Chart, mapped: &[(&str, Option<&LedgerAccount>)]) {
    let categories =
        mapped.iter().map(|(name, account)| json!({ "category": name, "account": account }));
    let tax_codes = chart.tax_codes.iter().map(
        |(tax, code)| json!({ "treatment": tax.treatment, "percent": tax.percent, "code": code }),
    );
    output::json(&json!({
        "accounts": chart.accounts,
        "categories": Vec::from_iter(categories),
        "tax_codes": Vec::from_iter(tax_codes),
    }));
}

fn print(chart: &Chart, mapped: &[(&str, Option<&LedgerAccount>)]) {
    let booked_to = |account| {
        let names = mapped.iter().filter(|(_, it)| *it == account).map(|(name, _)| *name);
        Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
    };
    let mut table = output::new_table(&["Code", "Account", "Categories"]);
    for account in &chart.accounts {
        table.add_row([
            optional(account.code.as_ref()),
            cell(&account.name),
            optional(booked_to(Some(account))),
        ]);
    }
    match chart.accounts.is_empty() {
        true => output::note("There is no chart yet. Take one in with `docket chart import FILE`."),
        false => output::table(&table),
    }
    if let Some(names) = booked_to(None) {
        output::prose(&format!("Categories with no account: {names}."));
    }
    print_tax_codes(chart);
}

fn print_tax_codes(chart: &Chart) {
    if chart.tax_codes.is_empty() {
        return output::line("No treatment has a tax code.");
    }
    let mut table = output::new_table(&["Treatment", "Tax code"]);
    table.add_rows(chart.tax_codes.iter().map(|(tax, code)| [cell(tax), cell(code)]));
    output::table(&table);
}
