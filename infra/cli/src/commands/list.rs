//! `docket list`

use std::process::ExitCode;

use anyhow::Context as _;
use docket_books::{Filter, search};
use docket_core::delivery::Delivery;
use docket_core::summary::Summary;

use crate::books::Books;
use crate::context::Context;
use crate::output;
use crate::report::{keep_whole, optional, outcome_cell, total_cell};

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
    let books = context.books().await?;
    let mut filter = args.filter(&books)?;
    let only_filed = filter.statuses.is_empty() && !args.all;
    if only_filed {
        filter.statuses.push("filed");
    }
    let records = search(books.journal(), &filter).await?;
    let mut summaries: Vec<_> = records.iter().map(Summary::of_record).collect();
    summaries.extend(without_records(&books, &filter).await?);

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

impl Args {
    fn filter(&self, books: &Books) -> anyhow::Result<Filter> {
        let (today, locale) = (books.today(), books.settings.locale);
        let mut filter = Filter::parse(&self.words.join(" "), today, locale)?;
        for (name, value) in [
            ("vendor", &self.vendor),
            ("number", &self.number),
            ("currency", &self.currency),
            ("amount", &self.amount),
            ("month", &self.month),
            ("status", &self.status),
            ("category", &self.category),
        ] {
            if let Some(value) = value {
                filter.set(name, value, today, locale).with_context(|| format!("--{name}"))?;
            }
        }
        Ok(filter)
    }
}

/// Files that were refused or never fetched. They have no fields, so only a status can match them.
async fn without_records(books: &Books, filter: &Filter) -> anyhow::Result<Vec<Summary>> {
    let mut only_statuses = Filter::default();
    only_statuses.statuses.clone_from(&filter.statuses);
    let mut summaries = Vec::new();
    for (status, shelf) in [("refused", Delivery::refused()), ("failed", Delivery::failed())] {
        let is_wanted = filter.statuses.is_empty() || filter.statuses.contains(&status);
        if !is_wanted || *filter != only_statuses {
            continue;
        }
        for (key, _) in books.journal().list_all::<Delivery>(shelf).await? {
            summaries.extend(books.desk().summary(&key).await?.filter(|it| it.record.is_none()));
        }
    }
    Ok(summaries)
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
    let unrecorded = summaries.iter().filter(|summary| summary.record.is_none());
    for (index, Summary { file, reason, .. }) in unrecorded.enumerate() {
        let gap = if index == 0 { "\n" } else { "" };
        output::prose(&format!("{gap}{file}: {}", reason.as_deref().unwrap_or_default()));
    }
}
