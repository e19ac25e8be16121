//! `docket rebuild`

use std::process::ExitCode;

use docket_app::Finishing;
use docket_core::ids::RecordId;
use docket_core::summary::Outcome;
use futures::{StreamExt, stream};

use super::subject::find_record;
use crate::context::Context;
use crate::output::{self, counted};
use crate::report::FileReport;

/// Enough to fill a batch of a Sheet's rows, whose quota counts requests.
const UNDER_WAY: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// One record [default: every record that was ever filed]
    record: Option<String>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let finishing = site.finishing().await?;
    let records = match &args.record {
        Some(text) => {
            let id = find_record(context, &site, text).await?.id;
            let was_filed = finishing.books.rebuild(&id).await?;
            anyhow::ensure!(was_filed, "{id} was never filed, so there is nothing to rebuild.");
            vec![id]
        }
        None => finishing.books.rebuild_all().await?,
    };
    let failures = finish_all(&finishing, &records, context.json).await?;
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
    finishing: &Finishing,
    records: &[RecordId],
    json: bool,
) -> anyhow::Result<FileReport> {
    let bar = output::progress("Rebuilding", records.len());
    let mut failures = FileReport::new(json);
    let mut results = stream::iter(records).map(|it| finishing.record(it)).buffered(UNDER_WAY);
    while let Some(summary) = results.next().await.transpose()? {
        if summary.outcome == Some(Outcome::Failed) {
            bar.suspend(|| failures.add(summary, None));
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    finishing.follow_up().await;
    failures.print();
    Ok(failures)
}
