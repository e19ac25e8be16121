//! `docket retry`

use std::process::ExitCode;

use futures::{StreamExt, stream};

use super::file::catch_up;
use super::subject::{not_found, subject};
use crate::context::Context;
use crate::output;
use crate::report::FileReport;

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
    let site = context.site().await?;
    let (finishing, books, actor) = (site.finishing().await?, &site.books, &site.actor);
    let subjects = match &args.record {
        Some(text) => {
            let subject = subject(text).await?;
            anyhow::ensure!(
                !books.trail(actor, &subject).await?.is_empty(),
                not_found(context, text)
            );
            vec![subject]
        }
        None if args.unread => books.unread(actor).await?,
        None => books.in_trouble(actor).await?,
    };
    if subjects.is_empty() {
        output::note(if args.unread {
            "Nothing is unread.".into()
        } else if books.unread(actor).await?.is_empty() {
            "Nothing has failed.".into()
        } else {
            format!("Nothing has failed. For unread files: {}", context.suggest("retry --unread"))
        });
    }
    let bar = output::progress("Retrying", subjects.len());
    let mut report = FileReport::new(context.json);
    // Records come first, and end before the deliveries that wait for them start.
    for subjects in
        subjects.chunk_by(|one, next| std::mem::discriminant(one) == std::mem::discriminant(next))
    {
        let retries = stream::iter(subjects).map(|subject| finishing.retry(subject));
        let mut results = retries.buffered(finishing.finisher.width());
        while let Some(summaries) = results.next().await.transpose()? {
            for summary in summaries {
                // A delivery that only waited for its record adds nothing to the record's line.
                if summary.record.is_none() || !report.has_record(&summary) {
                    bar.suspend(|| report.add(summary, None));
                }
            }
            bar.inc(1);
        }
    }
    bar.finish_and_clear();
    catch_up(&finishing).await;
    report.print();
    Ok(report.exit_code())
}
