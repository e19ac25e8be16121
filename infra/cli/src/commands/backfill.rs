//! `docket backfill`

use std::process::ExitCode;

use anyhow::{Context as _, anyhow, ensure};
use docket_books::Delivery;
use docket_core::text::one_line;
use docket_core::typed;
use docket_slack_app::{Backfilled, Channel, backfill, joined_channels};
use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use crate::context::Context;
use crate::output::{self, counted};
use crate::report::FileReport;
use crate::site::Site;

#[derive(clap::Args)]
pub struct Args {
    /// A channel that Docket is in: its name, its id or its link
    #[arg(long)]
    channel: String,
    /// The first day to import, like 2026-01-01
    #[arg(long, value_name = "DATE")]
    since: String,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = &context.new_or_existing_site().await?;
    let finishing = site.finishing().await?;
    let since = start_of_day(&args.since, site).context("--since")?;
    let slack = site.ports.slack()?;
    let channels = joined_channels(&slack).await?;
    let channel = choose(&channels, &args.channel)?;

    let on_progress = |found: &Backfilled, wait: Option<SignedDuration>| {
        if let Some(seconds) = wait.map(|wait| wait.as_secs()) {
            let read = counted(found.messages as usize, "message");
            output::note(format!("Read {read} so far. Waiting {seconds} s for Slack."));
        }
    };
    let mut found = backfill(&slack, &finishing.books, &channel.id, since, on_progress).await?;
    output::note(format!(
        "#{} has {} since then: {} new, {} already here.",
        channel.name,
        counted(found.new.len() + found.known.len(), "upload"),
        found.new.len(),
        found.known.len(),
    ));

    // What an earlier run left unfinished is finished now.
    for key in found.known {
        if site.journal().load::<Delivery>(&key).await?.work.due.is_some() {
            found.new.push(key);
        }
    }
    // Keys sort by message, so the oldest copy of a file tends to become its origin.
    found.new.sort();
    found.new.dedup();

    let bar = output::progress("Filing", found.new.len());
    let mut report = FileReport::new(context.json);
    let finish = async |key| {
        let summaries = finishing.upload(key, true, || ()).await?;
        // An email's logos are only journalled. Nobody meant them as an upload.
        let upload = site.journal().load::<Delivery>(key).await?.facts.upload;
        anyhow::Ok(if upload.is_some_and(|it| it.message.is_some()) {
            summaries
        } else {
            Vec::new()
        })
    };
    let mut results = stream::iter(&found.new).map(finish).buffered(finishing.finisher.width());
    while let Some(summaries) = results.next().await.transpose()? {
        bar.suspend(|| summaries.into_iter().for_each(|summary| report.add(summary, None)));
        bar.inc(1);
    }
    bar.finish_and_clear();
    finishing.follow_up().await;
    report.print();
    Ok(report.exit_code())
}

fn start_of_day(text: &str, site: &Site) -> anyhow::Result<Timestamp> {
    let day = typed::date(text, site.books.today(), site.settings().locale)?;
    ensure!(day <= site.books.today(), "{day} is in the future.");
    Ok(day.to_zoned_datetime(site.settings().time_zone.clone())?.timestamp())
}

fn choose<'a>(channels: &'a [Channel], typed: &str) -> anyhow::Result<&'a Channel> {
    let typed = typed.trim().trim_start_matches('#');
    channels.iter().find(|channel| channel.is_called(typed)).ok_or_else(|| {
        let names: Vec<_> = channels.iter().map(|channel| format!("#{}", channel.name)).collect();
        let joined = if names.is_empty() { "no channel".to_owned() } else { names.join(", ") };
        let typed = one_line(typed, 80);
        anyhow!("Docket is not in {typed}. It is in {joined}. Type /invite @Docket in the channel.")
    })
}
