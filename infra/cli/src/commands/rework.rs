//! `docket split`, `join` and `attach`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use docket_books::originals::store_original;
use docket_core::record::Status;
use docket_core::summary::Outcome;
use docket_core::upload::{Tie, Upload};

use super::decide::{self, decide, report};
use super::subject::find_record;
use crate::context::Context;
use crate::inputs::Input;
use crate::output;

#[derive(clap::Args)]
pub struct SplitArgs {
    #[command(flatten)]
    decision: decide::Args,
    /// Each bill's pages, such as 1,2-3 [default: the bills that Docket found]
    #[arg(long)]
    pages: Option<String>,
}

#[derive(clap::Args)]
pub struct JoinArgs {
    /// Records' ids or their files, in the order of the pages
    #[arg(required = true, num_args = 2.., value_name = "RECORD")]
    records: Vec<String>,
}

#[derive(clap::Args)]
pub struct AttachArgs {
    /// A record's id, or the file that it came from
    record: String,
    file: PathBuf,
}

pub async fn split(context: &Context, args: SplitArgs) -> anyhow::Result<ExitCode> {
    decide(context, &args.decision, async |site, record| {
        Ok(site.books.split_action(&site.actor, record, args.pages.as_deref()).await?)
    })
    .await
}

pub async fn join(context: &Context, args: JoinArgs) -> anyhow::Result<ExitCode> {
    let (site, mut seen) = (context.site().await?, Vec::new());
    for text in &args.records {
        let record = find_record(context, &site, text).await?;
        seen.push((record.id, record.revision));
    }
    let finishing = site.finishing().await?;
    finishing.books.join(&site.actor, &site.new_request(), &seen).await?;
    let ids: Vec<_> = seen.into_iter().map(|(id, _)| id).collect();
    Ok(report(context, &finishing, finishing.records_and_successors(&ids).await?).await)
}

pub async fn attach(context: &Context, args: AttachArgs) -> anyhow::Result<ExitCode> {
    let (site, input) = (context.site().await?, Input::new(args.file));
    let record = find_record(context, &site, &args.record).await?;
    let (id, is_standing) =
        (&record.id, matches!(record.status, Status::Filed | Status::Review { .. }));
    ensure!(is_standing, "{id} is neither filed nor in review, so nothing can be kept beside it.");
    let bytes =
        input.read().await.with_context(|| format!("{} could not be read", input.name))??;
    let (finishing, source) =
        (site.finishing().await?, store_original(site.ports.store.as_ref(), bytes).await?);
    let upload = Upload {
        tie: Some(Tie::AttachedTo(id.clone())),
        ..finishing.upload_of(&input.name, source, None)
    };
    let summaries = finishing.file(&upload, || ()).await?;
    let is_own = |status: &Option<String>| status.as_deref().is_some_and(|it| it != "same_bill");
    let known =
        summaries.iter().find(|it| it.outcome == Some(Outcome::Duplicate) && is_own(&it.status));
    if let Some(known) = known.and_then(|it| it.record.as_ref()) {
        anyhow::bail!(
            "That file is a record of its own already: {known}. Join the two, or decide that one."
        );
    }
    // The table would call it a duplicate.
    if !context.json && summaries.iter().all(|it| it.outcome == Some(Outcome::Duplicate)) {
        finishing.follow_up().await;
        output::line(format!("{} is kept beside {id}, and is not booked.", input.name));
        return Ok(ExitCode::SUCCESS);
    }
    Ok(report(context, &finishing, summaries).await)
}
