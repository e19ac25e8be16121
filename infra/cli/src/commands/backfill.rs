//! `docket backfill`

use std::process::ExitCode;

use anyhow::{Context as _, anyhow, ensure};
use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::delivery::{Arrival, Delivery};
use docket_core::ids::DeliveryKey;
use docket_core::journal::StreamKey;
use docket_core::summary::Summary;
use docket_core::text::one_line;
use docket_core::typed;
use docket_slack_app::{Backfilled, Channel, backfill, intake_channels};
use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use crate::books::{Books, this_user};
use crate::context::Context;
use crate::finish::{Finisher, failed};
use crate::output::{self, counted};
use crate::report::Report;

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
    let finisher = Finisher::new(context.new_or_existing_books().await?).await?;
    let books = &finisher.books;
    let since = start_of_day(&args.since, books).context("--since")?;
    let slack = books.ports.slack(&books.settings);
    let channels = intake_channels(&slack).await?;
    let channel = choose(&channels, &args.channel)?;

    let on_progress = |found: &Backfilled, wait: Option<SignedDuration>| {
        if let Some(seconds) = wait.map(|wait| wait.as_secs()) {
            let read = counted(found.messages as usize, "message");
            output::note(format!("Read {read} so far. Waiting {seconds} s for Slack."));
        }
    };
    let mut found = backfill(&slack, &finisher.desk, &channel.id, since, on_progress).await?;
    output::note(format!(
        "#{} has {} since then: {} new, {} already here.",
        channel.name,
        counted(found.new.len() + found.known.len(), "upload"),
        found.new.len(),
        found.known.len(),
    ));

    for key in found.known {
        if resume(&finisher, &key).await? {
            found.new.push(key);
        }
    }
    // Keys sort by message, so the oldest copy of a file tends to become its origin.
    found.new.sort();
    found.new.dedup();

    let bar = output::progress("Filing", found.new.len());
    let mut report = Report::new(context.json);
    let mut results =
        stream::iter(&found.new).map(|key| finish(&finisher, key)).buffered(finisher.width());
    while let Some(summaries) = results.next().await.transpose()? {
        bar.suspend(|| summaries.into_iter().for_each(|summary| report.add(summary, None)));
        bar.inc(1);
    }
    bar.finish_and_clear();
    finisher.follow_up().await;
    report.print();
    Ok(report.exit_code())
}

/// Whether an earlier run left this upload unfinished. If so, it need not sit out its back-off.
async fn resume(finisher: &Finisher, key: &DeliveryKey) -> Result<bool, Fault> {
    let delivery = finisher.books.journal().load::<Delivery>(key).await?;
    if delivery.work.due.is_none() {
        return Ok(false);
    }
    let record = delivery.facts.record().map(Subject::Record);
    for subject in record.into_iter().chain([Subject::Delivery(key.clone())]) {
        finisher.desk.retry(&subject, &this_user()).await?;
    }
    Ok(true)
}

/// One summary, or one for each attachment of an email.
async fn finish(finisher: &Finisher, key: &DeliveryKey) -> Result<Vec<Summary>, Fault> {
    let (mut keys, mut summaries) = (vec![key.clone()], Vec::new());
    while let Some(key) = keys.pop() {
        let result = finisher.finish(&StreamKey::of::<Delivery>(&key)).await;
        let Delivery { upload, arrival, .. } = finisher.books.journal().load(&key).await?.facts;
        // An email's logos are only journalled. Nobody meant them as an upload.
        let is_answered = upload.is_some_and(|upload| upload.message.is_some());
        let summary = finisher.desk.summary(&key).await?.unwrap_or_default();
        match (result, arrival) {
            (Err(fault), _) => summaries.push(failed(summary, &fault)),
            (Ok(()), Some(Arrival::Unpacked { parts })) => keys.extend(parts.into_iter().rev()),
            (Ok(()), _) => summaries.extend(is_answered.then_some(summary)),
        }
    }
    Ok(summaries)
}

fn start_of_day(text: &str, books: &Books) -> anyhow::Result<Timestamp> {
    let day = typed::date(text, books.today(), books.settings.locale)?;
    ensure!(day <= books.today(), "{day} is in the future.");
    Ok(day.to_zoned_datetime(books.settings.policy.time_zone.clone())?.timestamp())
}

fn choose<'a>(channels: &'a [Channel], typed: &str) -> anyhow::Result<&'a Channel> {
    let typed = typed.trim().trim_start_matches('#');
    let is_meant = |channel: &&Channel| {
        channel.name == typed.to_lowercase()
            || typed.split(['/', '?']).any(|it| it == channel.id.as_str())
    };
    channels.iter().find(is_meant).ok_or_else(|| {
        let names: Vec<_> = channels.iter().map(|channel| format!("#{}", channel.name)).collect();
        let joined = if names.is_empty() { "no channel".to_owned() } else { names.join(", ") };
        let typed = one_line(typed, 80);
        anyhow!("Docket is not in {typed}. It is in {joined}. Type /invite @Docket in the channel.")
    })
}
