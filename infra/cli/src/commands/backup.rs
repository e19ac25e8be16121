//! `docket backup`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use clap::ValueHint;
use docket_embedded::{Backup, BackupContents};
use serde::Serialize;

use crate::context::Context;
use crate::output::file::{NewFile, folder_of};
use crate::output::{self, counted};
use crate::site::BooksLocation;

pub const ONLY_A_FOLDER: &str =
    "A stack is backed up and restored in AWS: see docs/operations.md. This command takes --data.";

#[derive(clap::Args)]
pub struct Args {
    /// The zip to write, or a folder for it [default: docket-backup-TIME.zip]
    #[arg(value_hint = ValueHint::AnyPath)]
    path: Option<PathBuf>,
    /// Replace a zip of that name
    #[arg(long)]
    force: bool,
    /// Read all of an existing backup, and write nothing
    #[arg(long, requires = "path", conflicts_with = "force")]
    check: bool,
}

#[derive(Serialize)]
struct BackupOutput<'a> {
    file: String,
    #[serde(flatten)]
    contents: &'a BackupContents,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let (verb, path, contents) = match args.path {
        Some(path) if args.check => {
            let contents = Backup::check(&path, &std::env::temp_dir())?.contents;
            ("Checked", path, contents)
        }
        given => {
            let path = destination(given)?;
            let contents = write(context, &path, args.force).await?;
            ("Wrote", path, contents)
        }
    };
    let file = path.display().to_string();
    let (records, originals) =
        (counted(contents.records, "record"), counted(contents.originals, "original"));
    match context.json {
        true => output::json(&BackupOutput { file, contents: &contents }),
        false => output::line(format!("{verb} {file}: {records}, {originals}.")),
    }
    for record in &contents.without_original {
        output::error(format!("{record} has no sound file in it. Keep your earlier backups."));
    }
    Ok(if contents.without_original.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn write(
    context: &Context,
    path: &Path,
    may_replace: bool,
) -> anyhow::Result<BackupContents> {
    anyhow::ensure!(matches!(context.target()?, BooksLocation::Folder(_)), ONLY_A_FOLDER);
    let site = context.site().await?;
    let (_, folder) = site.folder().context(ONLY_A_FOLDER)?;
    let mut zip = NewFile::start(path, may_replace)?;
    let contents = folder.back_up(&mut zip.draft, folder_of(path))?;
    zip.finish()?;
    Ok(contents)
}

/// Only a zip is ever replaced, so that a slip cannot overwrite a bill or the journal.
fn destination(given: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    let name = jiff::Timestamp::now().strftime("docket-backup-%Y-%m-%dT%H%M%SZ.zip").to_string();
    let path = match given {
        None => name.into(),
        Some(folder) if folder.is_dir() || folder.to_string_lossy().ends_with('/') => {
            folder.join(name)
        }
        Some(path) => path,
    };
    let is_zip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    anyhow::ensure!(is_zip || !path.exists(), "{} exists and is no zip.", path.display());
    Ok(path)
}
