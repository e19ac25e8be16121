//! `docket close`

use std::io::{IsTerminal, stderr, stdin};
use std::process::ExitCode;

use anyhow::Context as _;
use docket_books::{Calendar, LooseEnds, Waiting};
use docket_core::journal::StreamKey;
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::typed::{self, Month};
use serde_json::json;

use crate::context::Context;
use crate::output;
use crate::site::Site;

const LISTED_MAX: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The last month to close, such as 2026-03 [default: show what is closed]
    month: Option<String>,
    /// Reopen that month, and every later one
    #[arg(long, requires = "month")]
    undo: bool,
    /// Ask nothing, even on a terminal
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    match args.month.map(|text| typed::month(&text, site.books.today())).transpose()? {
        None => history(context, &site).await?,
        Some(month) if args.undo => reopen(context, &site, month).await?,
        Some(month) => return close(context, &site, month, args.yes).await,
    }
    Ok(ExitCode::SUCCESS)
}

async fn history(context: &Context, site: &Site) -> anyhow::Result<()> {
    let calendar = site.books.calendar(&site.actor).await?;
    if context.json {
        output::json(&json!({ "closed": calendar.closed, "changes": calendar.changes }));
        return Ok(());
    }
    for change in &calendar.changes {
        let time = site.settings().local_time(change.at).strftime("%F %R");
        output::line(format!("{time}  {}", change.words()));
    }
    output::line(standing(calendar.closed));
    Ok(())
}

async fn reopen(context: &Context, site: &Site, month: Month) -> anyhow::Result<()> {
    let changed = site.books.reopen_period(&site.actor, month).await?;
    let closed = site.books.closed_through().await?;
    let done = if changed { "is open again" } else { "was not closed" };
    match context.json {
        true => output::json(&json!({ "month": month, "changed": changed, "closed": closed })),
        false => output::line(format!("{} {done}. {}", month.name(), standing(closed))),
    }
    Ok(())
}

async fn close(
    context: &Context,
    site: &Site,
    month: Month,
    yes: bool,
) -> anyhow::Result<ExitCode> {
    let finishing = site.finishing().await?;
    let (books, actor) = (&finishing.books, &finishing.actor);
    // A destination that is down does not stand in the way of a close.
    if let Err(fault) = finishing.finisher.catch_up().await {
        output::note(format!("Some earlier work is unfinished. {fault}"));
    }
    let ends = books.loose_ends(actor, month).await?;
    if !context.json {
        print(&ends);
    }
    let is_open = books.closed_through().await? < Some(month);
    if is_open && !yes && !context.json && stdin().is_terminal() && stderr().is_terminal() {
        let question = format!("Close the books up to the end of {}?", month.name());
        if !dialoguer::Confirm::new().with_prompt(question).default(false).interact()? {
            output::note("Nothing was closed.");
            return Ok(ExitCode::FAILURE);
        }
    }

    let changed = books.close(actor, month).await?;
    let finished =
        finishing.finisher.finish(&StreamKey::of::<Calendar>(&Calendar::id()), || ()).await;
    finishing.follow_up().await;
    finished.with_context(|| {
        let again = context.suggest(&format!("close {month}"));
        format!(
            "It is closed, but not every bill's figures are fixed yet. To finish, run `{again}`"
        )
    })?;

    let closed = books.closed_through().await?;
    let ids = |records: &[Record]| Vec::from_iter(records.iter().map(|it| it.id.clone()));
    match context.json {
        true => output::json(&json!({
            "month": month,
            "changed": changed,
            "closed": closed,
            "open": Vec::from_iter(ends.open.iter().map(Waiting::subject)),
            "unmatched": Vec::from_iter(ends.unmatched.iter().map(|it| &it.transaction)),
            "uncategorised": ids(&ends.uncategorised),
            "without_rate": ids(&ends.without_rate),
            "tax_unclaimed": ids(&ends.tax_unclaimed),
        })),
        false if changed => output::line(standing(closed)),
        false => output::line(format!("{} was closed already. {}", month.name(), standing(closed))),
    }
    Ok(ExitCode::SUCCESS)
}

fn standing(closed: Option<Month>) -> String {
    closed.map_or("No month is closed.".into(), |month| {
        format!("The books are closed up to the end of {}.", month.name())
    })
}

fn print(ends: &LooseEnds) {
    let bill = |record: &Record| format!("{}  {}", record.id, record.bill.describe());
    let open = ends.open.iter().map(|waiting| match waiting {
        Waiting::Record(record) => format!("{} ({})", bill(record), record.origin.file_name),
        Waiting::Upload { upload, .. } => upload.name.clone(),
    });
    let unmatched = ends.unmatched.iter().map(|it| {
        let amount = Money::new(it.amount, it.currency);
        format!("{}  {}, {amount}, {}", it.transaction, it.date, it.description)
    });
    let lists: [(_, Vec<_>); 5] = [
        ("Still open, and booked in an open month if filed later", open.collect()),
        ("Spending with no document", unmatched.collect()),
        ("Bills with no category", ends.uncategorised.iter().map(bill).collect()),
        ("Bills with no exchange rate", ends.without_rate.iter().map(bill).collect()),
        (
            "Bills whose tax is not reclaimed, since own-tax-id is not set",
            ends.tax_unclaimed.iter().map(bill).collect(),
        ),
    ];
    for (heading, lines) in lists.iter().filter(|(_, lines)| !lines.is_empty()) {
        output::line(format!("{heading}: {}", lines.len()));
        lines.iter().take(LISTED_MAX).for_each(|line| output::line(format!("  {line}")));
        if lines.len() > LISTED_MAX {
            output::line(format!("  and {} more", lines.len() - LISTED_MAX));
        }
    }
}
