//! `docket list`

use std::process::ExitCode;

use docket_core::summary::Summary;

use crate::context::Context;
use crate::output;
use crate::report::{keep_whole, optional, outcome_cell, total_cell};
use crate::site::BooksLocation;

#[derive(clap::Args)]
pub struct Args {
    /// Words to search for, as in `/docket search`
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Include what is not filed
    #[arg(long)]
    all: bool,
    /// Part of the vendor's name
    #[arg(long)]
    vendor: Option<String>,
    /// The bill's number
    #[arg(long)]
    number: Option<String>,
    /// A total, or a range such as 100..200 or '>100'
    #[arg(long, allow_hyphen_values = true)]
    amount: Option<String>,
    /// Such as 2026-03, March or 'last month'
    #[arg(long)]
    month: Option<String>,
    /// Such as review, failed, voided or open. Separate several with commas
    #[arg(long)]
    status: Option<String>,
    /// The category's name
    #[arg(long)]
    category: Option<String>,
    /// Such as EUR
    #[arg(long)]
    currency: Option<String>,
    /// Such as 2026-Q1, 2026 or 2026-01-15..2026-02-14
    #[arg(long, conflicts_with = "month")]
    period: Option<String>,
    /// Part of the name of whoever sent it
    #[arg(long)]
    sender: Option<String>,
    /// Part of the name of whoever paid it with their own money
    #[arg(long)]
    payer: Option<String>,
    /// Part of the project's name
    #[arg(long)]
    project: Option<String>,
    /// unpaid, part-paid or paid
    #[arg(long)]
    payment: Option<String>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    if let (BooksLocation::Folder(root), true) = (context.target()?, context.has_empty_folder()?) {
        let (books, file) = (root.display(), context.suggest("file PATH"));
        output::note(format!("Nothing is filed yet in {books}. Check --data, or try: {file}"));
        return Ok(ExitCode::SUCCESS);
    }
    let site = context.site().await?;
    let Args { words, all, vendor, number, amount, month, status, category, currency, .. } = args;
    let named = [
        ("vendor", vendor),
        ("number", number),
        ("currency", currency),
        ("amount", amount),
        ("month", month),
        ("status", status),
        ("category", category),
        ("period", args.period),
        ("sender", args.sender),
        ("payer", args.payer),
        ("project", args.project),
        ("payment", args.payment),
    ];
    let mut filter = site.books.filter(&words.join(" "), &named).map_err(|(name, error)| {
        anyhow::anyhow!("{}{error}", name.map(|name| format!("--{name}: ")).unwrap_or_default())
    })?;
    let only_filed = filter.statuses.is_empty() && !all;
    if only_filed {
        filter.statuses.push("filed");
    }
    let summaries = site.books.list(&site.actor, &filter).await?;

    if context.json {
        summaries.iter().for_each(output::json);
    } else if summaries.is_empty() {
        let advice = if only_filed { " With --all, what is not filed counts too." } else { "" };
        output::note(format!("Nothing matches {filter}.{advice}"));
    } else {
        print(&summaries);
    }
    Ok(ExitCode::SUCCESS)
}

pub fn print(summaries: &[Summary]) {
    let mut table = output::new_table(&["Date", "Vendor", "Number", "Total", "Status", "Record"]);
    for summary in summaries {
        let file = format!("({})", summary.file);
        table.add_row([
            optional(summary.date),
            output::cell(summary.vendor.as_ref().unwrap_or(&file)),
            optional(summary.number.as_ref()),
            total_cell(summary),
            outcome_cell(summary),
            optional(summary.record.as_ref()),
        ]);
    }
    keep_whole(&mut table, &[0, 3, 4, 5]);
    output::table(&table);
    let unrecorded = summaries.iter().filter(|it| it.record.is_none() && it.reason.is_some());
    for (index, Summary { file, reason, .. }) in unrecorded.enumerate() {
        let gap = if index == 0 { "\n" } else { "" };
        output::prose(&format!("{gap}{file}: {}", reason.as_deref().unwrap_or_default()));
    }
}
