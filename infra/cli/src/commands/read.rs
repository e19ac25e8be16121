//! `docket read`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use bytes::Bytes;
use docket_app::{ModelAccess, Settings, secrets_from};
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::media::{Media, Original};
use docket_core::ports::{ReadRequest, Reader};
use docket_core::summary::{Outcome, Summary};
use docket_core::text::one_line;
use docket_core::upload::NAME_CHARS_MAX;
use docket_pipeline::assess;
use futures::{StreamExt, stream};
use jiff::Timestamp;

use crate::context::{Context, Target, variable};
use crate::inputs::{self, Input, cores};
use crate::output;
use crate::report::Report;
use crate::saved::WithSavedSecrets;

/// Emails forwarded inside emails are opened as deep as filing opens them.
const NESTING_MAX: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// PDFs, photos, e-invoices and emails, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

struct Reading {
    settings: Settings,
    reader: Arc<dyn Reader>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let inputs = inputs::gather(&args.paths)?;
    let reading = Arc::new(Reading::for_target(context).await?);
    let bar = output::progress("Reading", inputs.len());
    let start = |input: Input| {
        let reading = reading.clone();
        tokio::spawn(async move { (reading.of_input(&input).await, input.path) })
    };
    let mut results = stream::iter(inputs).map(start).buffered(cores() + 1);
    let mut report = Report::new(context.json);
    while let Some(result) = results.next().await {
        let (summaries, path) = result?;
        bar.suspend(|| summaries.into_iter().for_each(|it| report.add(it, Some(&path))));
        bar.inc(1);
    }
    bar.finish_and_clear();
    report.print();
    if !context.json {
        output::note(format!("\nNothing was stored. Each by itself: {}.", report.tally()));
    }
    Ok(report.exit_code())
}

impl Reading {
    /// Opens no folder. A stack lends its settings and its model, and the reading is done here.
    async fn for_target(context: &Context) -> anyhow::Result<Self> {
        let (settings, access) = match context.target()? {
            Target::Stack(_) => {
                let books = context.books().await?;
                let ocr_models = variable("DOCKET_OCR_MODELS").map(PathBuf::from);
                (Settings { ocr_models, ..books.settings }, ModelAccess::of(&books.ports))
            }
            Target::Folder(root) => {
                let given = Arc::new(secrets_from(variable)?);
                let secrets = Arc::new(WithSavedSecrets { given, root });
                (Settings::from_env()?, ModelAccess::without_books(secrets))
            }
        };
        let access = ModelAccess {
            journal: None,
            #[cfg(feature = "aws")]
            aws: crate::books::bedrock_access(&settings).await,
            ..access
        };
        Ok(Self { reader: docket_app::reader(&settings, access)?, settings })
    }

    async fn of_input(&self, input: &Input) -> Vec<Summary> {
        let mut files = match input.read().await {
            Ok(Ok(bytes)) => vec![(input.name.clone(), bytes, 0)],
            Ok(Err(refusal)) => return vec![refused(&input.name, refusal)],
            Err(error) => return vec![input.unreadable(&error)],
        };
        let mut summaries = Vec::new();
        while let Some((name, bytes, nesting)) = files.pop() {
            let attachments = match Media::of(&bytes) {
                Ok(media) if media.is_container() && nesting < NESTING_MAX => {
                    self.reader.attachments(bytes.clone()).await
                }
                _ => Ok(Vec::new()),
            };
            match attachments {
                Ok(attachments) if attachments.is_empty() => {
                    summaries.push(self.of_document(&name, bytes).await);
                }
                Ok(attachments) => files.extend(attachments.into_iter().rev().map(|attachment| {
                    (one_line(&attachment.name, NAME_CHARS_MAX), attachment.bytes, nesting + 1)
                })),
                Err(fault) => summaries.push(failed(&name, &fault)),
            }
        }
        summaries
    }

    async fn of_document(&self, name: &str, bytes: Bytes) -> Summary {
        let original = match Original::of(&bytes) {
            Ok(original) => original,
            Err(refusal) => return refused(name, refusal),
        };
        let now = Timestamp::now();
        let (today, deadline) = (self.settings.day_of(now), Deadline::for_job_starting(now));
        let request = ReadRequest { bytes, media: original.media, today, deadline };
        match assess(self.reader.as_ref(), request, &self.settings.policy.approval_limits).await {
            Ok((reading, status)) => Summary {
                record: Some(original.record()),
                ..Summary::of_bill(name, &reading.bill, &status)
            },
            Err(fault) => failed(name, &fault),
        }
    }
}

fn refused(name: &str, refusal: impl ToString) -> Summary {
    Summary::without_record(name, Outcome::Refused, refusal.to_string())
}

fn failed(name: &str, fault: &Fault) -> Summary {
    Summary::without_record(name, Outcome::Failed, &fault.message)
}
