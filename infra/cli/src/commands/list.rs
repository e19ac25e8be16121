//! `docket list`

use std::collections::BTreeSet;
use std::process::ExitCode;

use docket_books::Filter;
use docket_core::decision::Subject;
use docket_core::summary::Summary;

use crate::context::Context;
use crate::output;
use crate::report::{keep_whole, optional, outcome_cell, total_cell};
use crate::site::Site;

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
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    if context.has_empty_folder()? {
        output::note(format!("Nothing is filed yet. Try: {}", context.suggest("file PATH")));
        return Ok(ExitCode::SUCCESS);
    }
    let site = context.site().await?;
    let Args { words, all, vendor, number, amount, month, status, category, currency } = args;
    let named = [
        ("vendor", vendor),
        ("number", number),
        ("currency", currency),
        ("amount", amount),
        ("month", month),
        ("status", status),
        ("category", category),
    ];
    let mut filter = site.books.filter(&words.join(" "), &named).map_err(|(name, error)| {
        anyhow::anyhow!("{}{error}", name.map(|name| format!("--{name}: ")).unwrap_or_default())
    })?;
    let only_filed = filter.statuses.is_empty() && !all;
    if only_filed {
        filter.statuses.push("filed");
    }
    let mut summaries = site.books.list(&site.actor, &filter).await?;
    if filter.statuses.contains(&"in_progress") {
        add_those_behind(&site, filter.clone(), &mut summaries).await?;
    }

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

/// A booked bill is still open while a destination lacks it.
async fn add_those_behind(
    site: &Site,
    mut filter: Filter,
    summaries: &mut Vec<Summary>,
) -> anyhow::Result<()> {
    filter.statuses.clear();
    let listed: BTreeSet<_> = summaries.iter().filter_map(|it| it.record.clone()).collect();
    for subject in site.books.in_trouble(&site.actor).await? {
        if let Subject::Record(id) = subject
            && !listed.contains(&id)
        {
            let record = site.books.record(&site.actor, &id).await?;
            summaries
                .extend(record.filter(|it| filter.matches(it)).as_ref().map(Summary::of_record));
        }
    }
    Ok(())
}

fn print(summaries: &[Summary]) {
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
