//! `docket read`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use docket_app::secrets::{FolderSecrets, process_variables};
use docket_app::{ModelAccess, SystemClock};
use docket_books::{Books, BooksPorts, Settings};
use docket_core::ports::Reader;
use docket_core::summary::{Outcome, Summary};
use docket_embedded::Folder;
use docket_net::Network;
use docket_pipeline::Previewed;
use futures::{StreamExt, stream};

use crate::context::Context;
use crate::inputs::{self, Input, cores, variable};
use crate::output;
use crate::report::FileReport;
use crate::site::BooksLocation;

#[derive(clap::Args)]
pub struct Args {
    /// PDFs, photos, e-invoices and emails, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

struct Preview {
    settings: Settings,
    reader: Arc<dyn Reader>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let inputs = inputs::gather(&args.paths)?;
    let preview = Arc::new(Preview::for_target(context).await?);
    let bar = output::progress("Reading", inputs.len());
    let start = |input: Input| {
        let preview = preview.clone();
        tokio::spawn(async move { (preview.of_input(&input).await, input.path) })
    };
    let mut results = stream::iter(inputs).map(start).buffered(cores() + 1);
    let mut report = FileReport::new(context.json);
    while let Some(result) = results.next().await {
        let (summaries, path) = result?;
        bar.suspend(|| summaries.into_iter().for_each(|it| report.add_preview(it, &path)));
        bar.inc(1);
    }
    bar.finish_and_clear();
    report.print();
    if !context.json {
        output::note(format!("\nNothing was stored. Each by itself: {}.", report.tally()));
    }
    Ok(report.exit_code())
}

impl Preview {
    /// Books that exist lend their settings and their model. The reading is done here.
    async fn for_target(context: &Context) -> anyhow::Result<Self> {
        let (settings, access) = match context.target()? {
            BooksLocation::Folder(root) if !Folder::holds_books(&root) => {
                let secrets = Arc::new(FolderSecrets { root, variables: process_variables() });
                let access = ModelAccess::without_books(secrets, Arc::new(Network::default()));
                (Settings::of_variables(&process_variables())?, access)
            }
            _ => {
                let ports = context.site().await?.ports;
                let (books, theirs) = (ports.of_books(), ports.variables.clone());
                let variables = Arc::new(move |name: &str| match name {
                    "DOCKET_OCR_MODELS" => variable(name),
                    _ => theirs(name),
                });
                let books = Books::open(&BooksPorts { variables, ..books }).await?;
                (books.settings().clone(), ModelAccess::of(&ports))
            }
        };
        let access = ModelAccess {
            journal: None,
            #[cfg(feature = "aws")]
            aws: crate::site::bedrock_access(&settings).await,
            ..access
        };
        Ok(Self { reader: docket_app::reader(&settings, access)?, settings })
    }

    async fn of_input(&self, input: &Input) -> Vec<Previewed> {
        let (reader, name) = (self.reader.as_ref(), &input.name);
        match input.read().await {
            Ok(Ok(bytes)) => {
                docket_pipeline::preview(reader, &self.settings, &SystemClock, name, bytes).await
            }
            Ok(Err(refusal)) => {
                vec![Summary::without_record(name, Outcome::Refused, refusal.to_string()).into()]
            }
            Err(error) => vec![input.unreadable(&error).into()],
        }
    }
}
