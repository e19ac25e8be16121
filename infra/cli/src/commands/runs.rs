//! `docket runs`

use std::process::ExitCode;

use anyhow::Context as _;
use clap::Subcommand;
use docket_api::Paging;
use docket_core::journal::StreamKey;
use docket_events::RunRecord;
use docket_events::{Run, RunId, RunStatus, Runs};
use futures::{StreamExt, stream};

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};
use crate::site::{Site, this_user};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Command>,
    #[command(flatten)]
    filter: RunFlags,
}

#[derive(Subcommand)]
enum Command {
    /// List runs, newest first (the default)
    List(RunFlags),
    /// Give a failed run three more attempts. Its finished steps are skipped
    #[command(group = clap::ArgGroup::new("which").required(true))]
    Retry {
        #[arg(group = "which")]
        run: Option<String>,
        /// Every run that has failed
        #[arg(long, group = "which")]
        all: bool,
    },
}

#[derive(clap::Args)]
struct RunFlags {
    /// Only those that ran out of attempts
    #[arg(long)]
    failed: bool,
    /// How many to show
    #[arg(long, value_name = "COUNT", default_value_t = 50)]
    limit: usize,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let runs = Runs::new(site.journal().clone(), site.ports.queue.clone());
    let newest = async |status, count| {
        Paging::gather(count, async |paging| runs.list(status, &paging).await).await
    };
    let ids = match args.verb.unwrap_or(Command::List(args.filter)) {
        Command::List(RunFlags { failed, limit }) => {
            let found = newest(failed.then_some(RunStatus::Failed), limit).await?;
            let none = if failed { "No run has failed." } else { "No workflow has run." };
            print(context, &site, &found, none);
            return Ok(ExitCode::SUCCESS);
        }
        Command::Retry { run: Some(id), .. } => vec![RunId::new(id.trim())],
        Command::Retry { run: None, .. } => {
            let failed = newest(Some(RunStatus::Failed), usize::MAX).await?;
            failed.into_iter().rev().map(|run| run.id).collect()
        }
    };

    let finisher = site.finishing().await?.finisher;
    let retry = async |id: &RunId| {
        let unknown = || format!("There is no run {id}. See them all: {}", context.suggest("runs"));
        runs.retry(id, &this_user().id).await?.with_context(unknown)?;
        // After a fault the run stays pending, and its row says why.
        finisher.finish(&StreamKey::of::<RunRecord>(id), || ()).await.ok();
        runs.get(id).await?.with_context(unknown)
    };
    let retried: Vec<_> = stream::iter(&ids).map(retry).buffered(finisher.width()).collect().await;
    let retried = retried.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    finisher.follow_up().await;
    print(context, &site, &retried, "No run has failed.");
    let is_done = retried.iter().all(|run| run.status == RunStatus::Succeeded);
    Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(context: &Context, site: &Site, runs: &[Run], if_none: &str) {
    if context.json {
        return runs.iter().for_each(output::json);
    }
    if runs.is_empty() {
        return output::note(if_none);
    }
    let mut table = output::new_table(&["Run", "Queued", "Workflow", "Event", "Status", "Cause"]);
    for run in runs {
        table.add_row([
            cell(&run.id),
            cell(site.settings().local_time(run.queued_at).strftime("%F %R")),
            cell(&run.workflow),
            cell(&run.event),
            cell(run.status.as_str()),
            optional(run.error.as_ref()),
        ]);
    }
    keep_whole(&mut table, &[0, 1, 4]);
    output::table(&table);
}
