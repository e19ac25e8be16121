//! `docket rebuild`

use std::process::ExitCode;

use docket_core::ids::RecordId;
use docket_core::summary::Outcome;
use docket_pipeline::rebuild_all;
use futures::{StreamExt, stream};

use super::subject::find_record;
use crate::context::Context;
use crate::finish::Finisher;
use crate::output::{self, counted};
use crate::report::Report;

/// Enough to fill a batch of a Sheet's rows, whose quota counts requests.
const UNDER_WAY: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// One record [default: every record that was ever filed]
    record: Option<String>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let finisher = Finisher::new(context.books().await?).await?;
    let records = match &args.record {
        Some(text) => {
            let id = find_record(context, &finisher.books, text).await?.id;
            let was_filed = finisher.desk.rebuild(&id).await?;
            anyhow::ensure!(was_filed, "{id} was never filed, so there is nothing to rebuild.");
            vec![id]
        }
        None => rebuild_all(&finisher.desk).await?,
    };
    let failures = finish_all(&finisher, &records, context.json).await?;
    if failures.first(Outcome::Failed).is_none() {
        match context.json {
            true => output::json(&serde_json::json!({ "rebuilt": records.len() })),
            false => output::line(format!("Rebuilt {}.", counted(records.len(), "record"))),
        }
    }
    Ok(failures.exit_code())
}

/// Prints and returns those that failed.
pub async fn finish_all(
    finisher: &Finisher,
    records: &[RecordId],
    json: bool,
) -> anyhow::Result<Report> {
    let bar = output::progress("Rebuilding", records.len());
    let mut failures = Report::new(json);
    let mut results =
        stream::iter(records).map(|it| finisher.finish_record(it)).buffered(UNDER_WAY);
    while let Some(summary) = results.next().await.transpose()? {
        if summary.outcome == Some(Outcome::Failed) {
            bar.suspend(|| failures.add(summary, None));
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    finisher.follow_up().await;
    failures.print();
    Ok(failures)
}
