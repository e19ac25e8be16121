//! `docket mailbox`

use std::process::ExitCode;

use clap::Subcommand;
use docket_core::FaultKind;
use docket_core::job::Deadline;
use docket_core::typed;
use docket_mailbox::{Ending, Poll};
use futures::{StreamExt, stream};
use jiff::SignedDuration;

use super::file::catch_up;
use crate::context::Context;
use crate::output::{self, counted};
use crate::report::FileReport;

const WAIT_FOR_ANOTHER_POLLER: SignedDuration = SignedDuration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Poll once, and file what has come. Nothing in the mailbox changes
    Fetch {
        /// Look at all mail from this day on. What the books have already is passed over
        #[arg(long, value_name = "DATE")]
        since: Option<String>,
    },
}

pub async fn run(
    context: &Context,
    Args { action: Command::Fetch { since } }: Args,
) -> anyhow::Result<ExitCode> {
    let site = context.new_or_existing_site().await?;
    let since = since.map(|text| typed::date(&text, site.books.today(), site.settings().locale));
    let mut since = since.transpose().map_err(|advice| anyhow::anyhow!("--since: {}", advice.0))?;
    let finishing = &site.finishing().await?;
    let mailbox = site.ports.mailbox(finishing.books.clone(), None, &docket_app::Live);
    let mut report = FileReport::new(context.json);
    let ending = loop {
        let Poll { taken, ending } =
            mailbox.poll(since, Deadline::for_job_starting(site.journal().now())).await;
        // One at a time, so that of two copies the earlier message brings the original.
        let mut finished =
            std::pin::pin!(stream::iter(&taken).then(|key| finishing.upload(key, false, || ())));
        while let Some(summaries) = finished.next().await {
            summaries?.into_iter().for_each(|summary| report.add(summary, None));
        }
        match ending {
            Ok(Ending::OutOfTime) => since = None,
            Err(fault) if fault.kind == FaultKind::Held => {
                site.journal().clock().sleep(WAIT_FOR_ANOTHER_POLLER).await
            }
            ending => break ending,
        }
    };
    report.print();
    catch_up(finishing).await;
    match (ending?, report.tally()) {
        (Ending::Capped { waiting }, _) => output::note(format!(
            "Today's limit is reached, with {} left for tomorrow. To go on now, raise mail-daily-cap.",
            counted(waiting, "email")
        )),
        _ if context.json => {}
        (_, tally) if tally.is_empty() => output::note("No new mail."),
        (_, tally) => output::note(format!("\n{tally}.")),
    }
    Ok(report.exit_code())
}
