//! `docket approve`, `reject`, `void`, `reopen`, `same-bill` and `replace`

use std::process::ExitCode;

use docket_books::{Books, Error};
use docket_core::decision::{Action, DecisionRequest};
use docket_core::ids::RequestId;
use docket_core::record::Record;

use super::subject::find_record;
use crate::context::Context;
use crate::report::Report;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A record's id, or the file that it came from
    record: String,
    /// Refuse if the record is no longer at this revision [default: the current one]
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Why, for the trail
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

#[derive(clap::Args)]
pub struct MatchArgs {
    #[command(flatten)]
    decision: Args,
    /// The record that it matched. Needed only if it matched several
    other: Option<String>,
}

pub async fn run(context: &Context, args: Args, action: Action) -> anyhow::Result<ExitCode> {
    decide(context, &args, |_, _| Ok(action)).await
}

pub async fn same_bill(context: &Context, args: MatchArgs) -> anyhow::Result<ExitCode> {
    let action = |_: &Books, record: &Record| {
        Ok(Action::SameBill { of: record.matched(args.other.as_deref())? })
    };
    decide(context, &args.decision, action).await
}

pub async fn replace(context: &Context, args: MatchArgs) -> anyhow::Result<ExitCode> {
    let action = |_: &Books, record: &Record| {
        Ok(Action::Replace { earlier: record.matched(args.other.as_deref())? })
    };
    decide(context, &args.decision, action).await
}

/// Journals the decision, sees its work done, and prints how the record then stands.
pub async fn decide(
    context: &Context,
    args: &Args,
    action: impl FnOnce(&Books, &Record) -> anyhow::Result<Action>,
) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let (record, finishing) =
        (find_record(context, &site, &args.record).await?, site.finishing().await?);
    let request = DecisionRequest {
        id: RequestId::new(format!("command/{}", site.journal().token())),
        record: record.id.clone(),
        revision: args.revision.unwrap_or(record.revision),
        action: action(&site.books, &record)?,
        reason: args.reason.clone(),
    };
    let summaries = match finishing.decide(&request).await {
        Err(Error::Denied(denial)) => anyhow::bail!("{} was not changed. {denial}", record.id),
        summaries => summaries?,
    };
    let mut report = Report::new(context.json);
    summaries.into_iter().for_each(|summary| report.add(summary, None));
    finishing.follow_up().await;
    report.print();
    Ok(report.exit_code())
}
