//! `docket retry`

use std::process::ExitCode;

use anyhow::Context as _;
use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::delivery::Delivery;
use docket_core::journal::StreamKey;
use docket_core::summary::Summary;
use futures::{StreamExt, stream};

use super::subject::{not_found, subject};
use crate::books::this_user;
use crate::context::Context;
use crate::finish::{Finisher, failed, owed, subject_of};
use crate::output;
use crate::report::Report;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// A record's id, or the key of a delivery whose file never arrived
    record: Option<String>,
    /// Everything that has failed, or is waiting to be tried again
    #[arg(long)]
    all: bool,
    /// Read again whatever could not be read at all, such as photos that came before OCR
    #[arg(long)]
    unread: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let finisher = Finisher::new(context.books().await?).await?;
    let subjects = match &args.record {
        Some(text) => {
            let subject = subject(text).await?;
            finisher.desk.explain(&subject).await?.with_context(|| not_found(context, text))?;
            with_its_record(&finisher, subject).await?
        }
        None if args.unread => finisher.desk.unread().await?,
        None => in_trouble(&finisher).await?,
    };
    if subjects.is_empty() {
        output::note(if args.unread {
            "Nothing is unread.".into()
        } else if finisher.desk.unread().await?.is_empty() {
            "Nothing has failed.".into()
        } else {
            format!("Nothing has failed. For unread files: {}", context.suggest("retry --unread"))
        });
    }
    let bar = output::progress("Retrying", subjects.len());
    let mut report = Report::new(context.json);
    let mut results =
        stream::iter(&subjects).map(|it| retry(&finisher, it)).buffered(finisher.width());
    while let Some(summary) = results.next().await.transpose()? {
        // A delivery that only waited for its record adds nothing to the record's line.
        let is_told = summary.record.is_some() && report.has_record(&summary);
        if !is_told {
            bar.suspend(|| report.add(summary, None));
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    finisher.catch_up().await?;
    finisher.follow_up().await;
    report.print();
    Ok(report.exit_code())
}

async fn with_its_record(finisher: &Finisher, subject: Subject) -> Result<Vec<Subject>, Fault> {
    let record = match &subject {
        Subject::Delivery(key) => finisher.desk.summary(key).await?.and_then(|it| it.record),
        Subject::Record(_) => None,
    };
    Ok(record.map(Subject::Record).into_iter().chain([subject]).collect())
}

/// Records come first, since deliveries wait for them.
async fn in_trouble(finisher: &Finisher) -> Result<Vec<Subject>, Fault> {
    let journal = finisher.books.journal();
    let mut subjects = finisher.desk.failures().await?;
    for (stream, work) in owed(journal).await? {
        let is_held = work.lease.is_some() && journal.wait_for(&work).is_some();
        subjects.extend(subject_of(&stream).filter(|_| !is_held));
    }
    subjects.sort_by_cached_key(|subject| match subject {
        Subject::Record(record) => (0, record.to_string()),
        Subject::Delivery(key) => (1, key.to_string()),
    });
    subjects.dedup();
    Ok(subjects)
}

async fn retry(finisher: &Finisher, subject: &Subject) -> Result<Summary, Fault> {
    finisher.desk.retry(subject, &this_user()).await?;
    match subject {
        Subject::Record(record) => finisher.finish_record(record).await,
        Subject::Delivery(key) => {
            let result = finisher.finish(&StreamKey::of::<Delivery>(key)).await;
            let summary = finisher.desk.summary(key).await?.unwrap_or_default();
            Ok(match result {
                Ok(()) => summary,
                Err(fault) => failed(summary, &fault),
            })
        }
    }
}
