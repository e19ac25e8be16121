//! `docket rates`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use clap::Subcommand;

use crate::context::Context;
use crate::inputs::Input;
use crate::output::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Take in the ECB's history, as CSV or zip
    Import { file: PathBuf },
    /// Download the ECB's history. The request says nothing about the books
    Fetch,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.new_or_existing_site().await?;
    let finishing = site.finishing().await?;
    let days = match args.command {
        Command::Fetch => {
            finishing.books.fetch_rates(&site.actor, site.ports.http.as_ref()).await?
        }
        Command::Import { file } => {
            let input = Input::new(file);
            let bytes = input
                .read()
                .await
                .with_context(|| format!("{} could not be read", input.name))??;
            finishing.books.import_rates(&site.actor, &bytes).await.context(input.name)?
        }
    };
    finishing.matching().await?;
    match context.json {
        true => output::json(&serde_json::json!({ "new_days": days })),
        false => output::line(format!("The books have rates for {} more.", counted(days, "day"))),
    }
    Ok(ExitCode::SUCCESS)
}
