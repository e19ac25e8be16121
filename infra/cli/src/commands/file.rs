//! `docket file`

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use docket_core::Fault;
use docket_core::delivery::{Arrival, Delivery};
use docket_core::ids::DeliveryKey;
use docket_core::journal::StreamKey;
use docket_core::summary::{Outcome, Summary};
use docket_core::text::one_line;
use docket_core::upload::{MEMO_CHARS_MAX, Source, Upload};
use docket_pipeline::stow;
use futures::{StreamExt, stream};
use indicatif::ProgressBar;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::books::this_user;
use crate::context::Context;
use crate::finish::{Finisher, failed};
use crate::inputs::{self, Input};
use crate::output;
use crate::report::Report;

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
    let memo = args.memo.map(|memo| one_line(&memo, MEMO_CHARS_MAX));
    let finisher = Finisher::new(context.new_or_existing_books().await?).await?;
    let bar = output::progress("Filing", inputs.len());

    let (sender, mut started) = mpsc::unbounded_channel();
    let starter = tokio::spawn(start_all(finisher.clone(), inputs, memo, bar.clone(), sender));
    let mut report = Report::new(context.json);
    while let Some((path, task)) = started.recv().await {
        for summary in task.await? {
            bar.suspend(|| report.add(summary, Some(&path)));
        }
    }
    starter.await??;
    bar.finish_and_clear();
    report.print();

    if let Err(fault) = finisher.catch_up().await {
        output::note(format!("Could not look for work that an earlier run left: {fault}"));
    }
    finisher.follow_up().await;
    if !context.json {
        advise(context, &finisher, &report);
    }
    Ok(report.exit_code())
}

/// Starts the files in order, as fast as earlier ones end or pause.
async fn start_all(
    finisher: Arc<Finisher>,
    inputs: Vec<Input>,
    memo: Option<String>,
    bar: ProgressBar,
    started: mpsc::UnboundedSender<Started>,
) -> anyhow::Result<()> {
    let places = Arc::new(Semaphore::new(finisher.width()));
    let mut ends_by_record = HashMap::new();
    let store = |input| tokio::spawn(store(finisher.clone(), input, memo.clone()));
    let mut stored = stream::iter(inputs).map(store).buffered(finisher.width());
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
        let (finisher, bar) = (finisher.clone(), bar.clone());
        let task = tokio::spawn(async move {
            if let Some(earlier_copy) = earlier_copy {
                place = None;
                earlier_copy.await.ok();
            }
            let summaries = match upload {
                Ok(upload) => deliver(&finisher, &upload, place).await,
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
    finisher: Arc<Finisher>,
    input: Input,
    memo: Option<String>,
) -> (PathBuf, Result<Upload, Box<Summary>>) {
    let books = &finisher.books;
    let source = match input.read().await {
        Ok(Ok(bytes)) => stow(books.ports.store.as_ref(), bytes)
            .await
            .map_err(|fault| not_taken_in(&input.name, &fault)),
        Ok(Err(refusal)) => Ok(Source::Refused { reason: refusal.to_string() }),
        Err(error) => Err(input.unreadable(&error)),
    };
    let upload = source.map_err(Box::new).map(|source| Upload {
        key: DeliveryKey::command(&books.journal().token()),
        name: input.name,
        source,
        submitter: this_user(),
        memo,
        message: None,
    });
    (input.path, upload)
}

/// One summary, or for an email one for each attachment.
async fn deliver(
    finisher: &Finisher,
    upload: &Upload,
    mut place: Option<OwnedSemaphorePermit>,
) -> Vec<Summary> {
    if let Err(fault) = finisher.desk.admit(upload).await {
        return vec![not_taken_in(&upload.name, &fault)];
    }
    let (mut keys, mut summaries) = (VecDeque::from([upload.key.clone()]), Vec::new());
    while let Some(key) = keys.pop_front() {
        let make_room = |_| {
            place = None;
            Ok(())
        };
        let result = finisher.finish_with(&StreamKey::of::<Delivery>(&key), make_room).await;
        let unknown = Summary {
            file: upload.name.clone(),
            delivery: Some(key.clone()),
            ..Summary::default()
        };
        match (result, outcome(finisher, &key).await) {
            (Ok(()), Ok(Ended::Parts(parts))) => keys.extend(parts),
            (Ok(()), Ok(Ended::As(summary))) => summaries.push(*summary),
            (Err(fault), Ok(Ended::As(summary))) => summaries.push(failed(*summary, &fault)),
            (Err(fault), _) | (_, Err(fault)) => summaries.push(failed(unknown, &fault)),
        }
    }
    summaries
}

enum Ended {
    As(Box<Summary>),
    Parts(Vec<DeliveryKey>),
}

async fn outcome(finisher: &Finisher, key: &DeliveryKey) -> Result<Ended, Fault> {
    let summary = finisher.desk.summary(key).await?.unwrap_or_default();
    if summary.outcome.is_none() {
        let delivery = finisher.books.journal().load::<Delivery>(key).await?.facts;
        if let Some(Arrival::Unpacked { parts }) = delivery.arrival {
            return Ok(Ended::Parts(parts));
        }
    }
    Ok(Ended::As(Box::new(summary)))
}

fn not_taken_in(name: &str, fault: &Fault) -> Summary {
    Summary::without_record(name, Outcome::Failed, format!("{fault} Then file it again."))
}

fn advise(context: &Context, finisher: &Finisher, report: &Report) {
    let ledger = finisher.books.root().map(|root| root.join("ledger.csv")).filter(|it| it.exists());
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
