//! `docket approve`, `reject`, `void`, `reopen`, `same-bill` and `replace`

use std::process::ExitCode;

use docket_app::Finishing;
use docket_books::Error;
use docket_core::decision::{Action, DecisionRequest};

use docket_core::record::Record;
use docket_core::summary::Summary;

use super::subject::find_record;
use crate::context::Context;
use crate::report::FileReport;
use crate::site::Site;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A record's id, or the file that it came from
    pub record: String,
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
    decide(context, &args, async |_, _| Ok(action)).await
}

pub async fn same_bill(context: &Context, args: MatchArgs) -> anyhow::Result<ExitCode> {
    let action = async |_: &Site, record: &Record| {
        Ok(Action::SameBill { of: record.matched(args.other.as_deref())? })
    };
    decide(context, &args.decision, action).await
}

pub async fn replace(context: &Context, args: MatchArgs) -> anyhow::Result<ExitCode> {
    let action = async |_: &Site, record: &Record| {
        Ok(Action::Replace { earlier: record.matched(args.other.as_deref())? })
    };
    decide(context, &args.decision, action).await
}

/// Journals the decision, sees its work done, and prints how the record then stands.
pub async fn decide(
    context: &Context,
    args: &Args,
    action: impl AsyncFnOnce(&Site, &Record) -> anyhow::Result<Action>,
) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let (record, finishing) =
        (find_record(context, &site, &args.record).await?, site.finishing().await?);
    let request = DecisionRequest {
        id: site.new_request(),
        record: record.id.clone(),
        revision: args.revision.unwrap_or(record.revision),
        action: action(&site, &record).await?,
        reason: args.reason.clone(),
    };
    let summaries = match finishing.decide(&request).await {
        Err(Error::Denied(denial)) => anyhow::bail!("{} was not changed. {denial}", record.id),
        summaries => summaries?,
    };
    // Only the reader can tell that a page is missing. The record is then left as it was.
    let was_not_split = matches!(request.action, Action::Split { .. }) && summaries.len() == 1;
    let code = report(context, &finishing, summaries).await;
    Ok(if was_not_split { ExitCode::FAILURE } else { code })
}

/// Prints how the records stand, once the work that they left behind is done.
pub async fn report(context: &Context, finishing: &Finishing, summaries: Vec<Summary>) -> ExitCode {
    let mut report = FileReport::new(context.json);
    summaries.into_iter().for_each(|summary| report.add(summary, None));
    finishing.follow_up().await;
    report.print();
    report.exit_code()
}
