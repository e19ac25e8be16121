//! `docket approve`, `reject`, `void`, `reopen`, `same-bill` and `replace`

use std::process::ExitCode;

use anyhow::{Context as _, bail};
use docket_core::decision::{Action, Answer, DecisionRequest};
use docket_core::document::Record;
use docket_core::ids::{RecordId, RequestId};

use super::subject::find_record;
use crate::books::{Books, this_user};
use crate::context::Context;
use crate::finish::Finisher;
use crate::report::Report;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A record's id, or the file that it came from
    record: String,
    /// Refuse if the record is no longer at this revision [default: the current one]
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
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
    let action = |_: &Books, record: &Record| Ok(Action::SameBill { of: args.other(record)? });
    decide(context, &args.decision, action).await
}

pub async fn replace(context: &Context, args: MatchArgs) -> anyhow::Result<ExitCode> {
    let action = |_: &Books, record: &Record| Ok(Action::Replace { earlier: args.other(record)? });
    decide(context, &args.decision, action).await
}

/// Journals the decision, sees its work done, and prints how the record then stands.
pub async fn decide(
    context: &Context,
    args: &Args,
    action: impl FnOnce(&Books, &Record) -> anyhow::Result<Action>,
) -> anyhow::Result<ExitCode> {
    let finisher = Finisher::new(context.books().await?).await?;
    let record = find_record(context, &finisher.books, &args.record).await?;
    let request = DecisionRequest {
        id: RequestId::new(format!("command/{}", finisher.books.journal().token())),
        record: record.id.clone(),
        revision: args.revision.unwrap_or(record.revision),
        by: this_user(),
        action: action(&finisher.books, &record)?,
    };
    if let Answer::Refused { reason } = finisher.desk.decide(&request).await? {
        bail!("{} was not changed. {reason}", record.id);
    }
    let mut report = Report::new(context.json);
    report.add(finisher.finish_record(&record.id).await?, None);
    if let Action::Replace { earlier } = &request.action {
        report.add(finisher.finish_record(earlier).await?, None);
    }
    finisher.follow_up().await;
    report.print();
    Ok(report.exit_code())
}

impl MatchArgs {
    fn other(&self, record: &Record) -> anyhow::Result<RecordId> {
        if let Some(text) = &self.other {
            return RecordId::parse(text).with_context(|| format!("\"{text}\" is no record id."));
        }
        let doubts = record.status.doubts().iter();
        let matched: Vec<_> =
            doubts.filter_map(|it| Some(it.matched.as_ref()?.record.as_str())).collect();
        match matched[..] {
            [only] => Ok(RecordId::new(only)),
            [] => bail!("{} is not in review as a near duplicate.", record.id),
            _ => bail!("It matched several records. Add one of them: {}.", matched.join(", ")),
        }
    }
}
