//! `docket file`

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use docket_app::Finishing;
use docket_books::originals::store_original;
use docket_core::Fault;
use docket_core::ports::Store;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::{Source, Upload};
use futures::{StreamExt, stream};
use indicatif::ProgressBar;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::context::Context;
use crate::inputs::{self, Input};
use crate::output;
use crate::report::FileReport;
use crate::site::Site;

#[derive(clap::Args)]
pub struct Args {
    /// PDFs, photos, e-invoices and emails, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A note for the ledger, as a message's text is in Slack
    #[arg(long, value_name = "TEXT")]
    memo: Option<String>,
}

type Started = (PathBuf, JoinHandle<Vec<Summary>>);

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let inputs = inputs::gather(&args.paths)?;
    let site = context.new_or_existing_site().await?;
    let finishing = Arc::new(site.finishing().await?);
    let bar = output::progress("Filing", inputs.len());

    let (sender, mut started) = mpsc::unbounded_channel();
    let starter = tokio::spawn(start_all(
        finishing.clone(),
        site.ports.store.clone(),
        inputs,
        args.memo,
        bar.clone(),
        sender,
    ));
    let mut report = FileReport::new(context.json);
    while let Some((path, task)) = started.recv().await {
        for summary in task.await? {
            bar.suspend(|| report.add(summary, Some(&path)));
        }
    }
    starter.await??;
    bar.finish_and_clear();
    if !context.json {
        // An invoice may have taken the place of a receipt that was filed before it.
        for receipt in report.filed_receipts() {
            let Some(id) = &receipt.record else { continue };
            let now = site.books.record(&site.actor, id).await?.as_ref().map(Summary::of_record);
            if let Some(now) = now.filter(|it| it.outcome == Some(Outcome::Duplicate)) {
                *receipt = Summary { file: receipt.file.clone(), ..now };
            }
        }
    }
    report.print();

    catch_up(&finishing).await;
    if !context.json {
        advise(context, &site, &report);
    }
    Ok(report.exit_code())
}

/// Finishes what this run has left behind, and what earlier runs did.
pub async fn catch_up(finishing: &Finishing) {
    finishing.finisher.follow_up().await;
    match finishing.finisher.catch_up().await {
        Ok(0) => {}
        Ok(_) => output::note("Finished the work that an earlier run had left."),
        Err(fault) => output::note(format!("An earlier run's work is still owed: {fault}")),
    }
    finishing.follow_up().await;
}

/// Starts the files in order, as fast as earlier ones end or pause.
async fn start_all(
    finishing: Arc<Finishing>,
    files: Arc<dyn Store>,
    inputs: Vec<Input>,
    memo: Option<String>,
    bar: ProgressBar,
    started: mpsc::UnboundedSender<Started>,
) -> anyhow::Result<()> {
    let width = finishing.finisher.width();
    let places = Arc::new(Semaphore::new(width));
    let mut ends_by_record = HashMap::new();
    let store = |input| tokio::spawn(store(finishing.clone(), files.clone(), input, memo.clone()));
    let mut stored = stream::iter(inputs).map(store).buffered(width);
    while let Some(result) = stored.next().await {
        let (path, upload) = result?;
        let mut place = Some(places.clone().acquire_owned().await?);
        // Of two copies in one run, the one named first is the origin.
        let (end, ended) = oneshot::channel::<()>();
        let earlier_copy = match &upload {
            Ok(Upload { source: Source::Stored(original), .. }) => {
                ends_by_record.insert(original.record(), ended)
            }
            _ => None,
        };
        let (finishing, bar) = (finishing.clone(), bar.clone());
        let task = tokio::spawn(async move {
            if let Some(earlier_copy) = earlier_copy {
                place = None;
                earlier_copy.await.ok();
            }
            let summaries = match upload {
                // A file that waits for a retry gives up its place to the next.
                Ok(upload) => match finishing.file(&upload, move || drop(place.take())).await {
                    Ok(summaries) => summaries,
                    Err(fault) => vec![not_taken_in(&upload.name, &fault)],
                },
                Err(summary) => vec![*summary],
            };
            drop(end);
            bar.inc(1);
            summaries
        });
        started.send((path, task))?;
    }
    Ok(())
}

async fn store(
    finishing: Arc<Finishing>,
    files: Arc<dyn Store>,
    input: Input,
    memo: Option<String>,
) -> (PathBuf, Result<Upload, Box<Summary>>) {
    let source = match input.read().await {
        Ok(Ok(bytes)) => store_original(files.as_ref(), bytes)
            .await
            .map_err(|fault| not_taken_in(&input.name, &fault)),
        Ok(Err(refusal)) => Ok(Source::Refused { reason: refusal.to_string() }),
        Err(error) => Err(input.unreadable(&error)),
    };
    let upload = source.map(|source| finishing.upload_of(&input.name, source, memo.as_deref()));
    (input.path, upload.map_err(Box::new))
}

fn not_taken_in(name: &str, fault: &Fault) -> Summary {
    Summary::without_record(name, Outcome::Failed, format!("{fault} Then file it again."))
}

fn advise(context: &Context, site: &Site, report: &FileReport) {
    let ledger = site.root().map(|root| root.join("ledger.csv")).filter(|it| it.exists());
    let ledger = ledger.map(|path| format!("\nLedger: {}", path.display()));
    output::note(format!("\n{}.{}", report.tally(), ledger.unwrap_or_default()));
    if let Some(record) = report.first(Outcome::Review).and_then(|it| it.record.as_ref()) {
        output::note(format!("To review: {}", context.suggest(&format!("show {record}"))));
    }
    if report.first(Outcome::Failed).is_some_and(|summary| summary.delivery.is_some()) {
        let retry = context.suggest("retry --all");
        output::note(format!("What failed is kept. Once the cause is fixed: {retry}"));
    }
}
