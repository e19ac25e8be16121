//! `docket restore`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{bail, ensure};
use clap::ValueHint;
use docket_core::ports::Severity;
use docket_embedded::{Folder, Restored, restore};

use super::backup::ONLY_A_FOLDER;
use super::verify;
use crate::context::{Context, quoted};
use crate::output::{self, counted};
use crate::site::BooksLocation;

#[derive(clap::Args)]
pub struct Args {
    /// A zip from `docket backup`
    #[arg(value_hint = ValueHint::FilePath, required_unless_present = "as_is")]
    backup: Option<PathBuf>,
    /// Set aside the journal that the folder has. Nothing is deleted
    #[arg(long)]
    force: bool,
    /// With no backup: accept the folder's journal although it is older, or start one if it has none
    #[arg(long, conflicts_with_all = ["backup", "force"])]
    as_is: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let BooksLocation::Folder(root) = context.target()? else { bail!(ONLY_A_FOLDER) };
    let is_mistyped = args.as_is && Folder::is_unused(&root);
    ensure!(!is_mistyped, "There are no books in {}. Check --data.", root.display());
    let restored = restore(&root, args.backup.as_deref(), args.force)?;
    match context.json {
        true => output::json(&restored),
        false => output::line(format!(
            "Restored {} in {}.",
            counted(restored.records, "record"),
            root.display()
        )),
    }
    // A backup holds no filed copies, so making them again is no news to a person.
    let repaired = verify::check(context, true).await.map(|mut report| {
        report.findings.retain(|it| context.json || it.severity != Severity::Repaired);
        verify::conclude(context, &report)
    });
    advise(context, &restored);
    repaired
}

fn advise(context: &Context, restored: &Restored) {
    let folder = |files: &[PathBuf]| {
        files
            .first()
            .and_then(|file| file.parent())
            .map(Path::to_string_lossy)
            .map(|it| quoted(&it))
    };
    if let Some(folder) = &restored.set_aside {
        output::note(format!("What was replaced is kept in {}.", folder.display()));
    }
    if let Some(folder) = folder(&restored.to_file) {
        let count = counted(restored.to_file.len(), "original");
        let command = context.suggest(&format!("file {folder}"));
        output::note(format!("The journal lacks {count}. To file what it lacks: {command}"));
    }
    if let Some(folder) = folder(&restored.was_voided) {
        let count = counted(restored.was_voided.len(), "original");
        output::note(format!("It lacks {count} that had been voided. See {folder}."));
    }
    if !restored.has_latest_access {
        output::note(format!(
            "API keys and settings are as this journal had them. Check for a key that was revoked \
             since: {}",
            context.suggest("keys list")
        ));
    }
    for record in &restored.changed {
        output::note(format!("{record} had been decided on later. Repeat that decision."));
    }
}
