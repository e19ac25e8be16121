//! `docket export`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use clap::ValueHint;
use docket_books::ChangeKind;
use docket_core::typed::Period;
use docket_export::{Pack, Packed};
use serde::Serialize;

use super::totals;
use crate::context::Context;
use crate::output::file::NewFile;
use crate::output::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Such as 2026-03 or March
    #[arg(long, default_value = "last month")]
    month: String,
    /// Such as 2026-Q1, 2026 or 2026-01-15..2026-02-14
    #[arg(long, conflicts_with = "month")]
    period: Option<String>,
    /// The zip to write, or a folder for it [default: docket-PERIOD.zip]
    #[arg(long, short, visible_alias = "out", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
    /// Replace a zip of that name. Import its new bills first: no later export has them as new
    #[arg(long)]
    force: bool,
    /// Only to look at: the books do not remember it, so import nothing from it
    #[arg(long)]
    preview: bool,
}

#[derive(Serialize)]
struct ExportOutput<'a> {
    file: String,
    #[serde(flatten)]
    packed: &'a Packed,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let period = totals::period(&site.books, &args.month, args.period.as_deref())?;
    let path = destination(args.output, period)?;
    let mut zip = NewFile::start(&path, args.force)?;
    let pack =
        Pack { books: &site.books, actor: &site.actor, store: site.ports.store.as_ref(), period };
    let packed = pack.write(&mut zip.draft).await?;
    zip.finish()?;
    match site.folder().is_some_and(|(_, folder)| folder.is_read_only()) {
        _ if args.preview => {}
        true => output::note("These books are read-only, so they will not remember this export."),
        false => site.books.note_export(&site.actor, &packed.history).await.with_context(|| {
            format!(
                "{} was written, but the books could not note it. Export again before importing",
                path.display()
            )
        })?,
    }

    match context.json {
        true => output::json(&ExportOutput { file: path.display().to_string(), packed: &packed }),
        false => print(context, &path, &packed),
    }
    packed.problems.iter().for_each(output::error);
    if !packed.problems.is_empty() {
        output::note(docket_export::INCOMPLETE);
    }
    Ok(if packed.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Only a zip is ever replaced, so that a slip cannot overwrite a bill or the ledger.
fn destination(given: Option<PathBuf>, period: Period) -> anyhow::Result<PathBuf> {
    let path = match given {
        None => Pack::file_name(period).into(),
        Some(folder) if folder.is_dir() || folder.to_string_lossy().ends_with('/') => {
            folder.join(Pack::file_name(period))
        }
        Some(path) => path,
    };
    let is_zip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    anyhow::ensure!(
        is_zip || !path.exists(),
        "{} exists and is no zip. Give --output a name that ends in .zip.",
        path.display()
    );
    Ok(path)
}

fn print(context: &Context, path: &Path, packed: &Packed) {
    let (bills, originals) = (counted(packed.bills, "bill"), counted(packed.originals, "original"));
    output::line(format!(
        "Wrote {}: {}, {bills}, {originals}.",
        path.display(),
        packed.period.name()
    ));
    for totals in &packed.totals.currencies {
        let (currency, sum) = (totals.currency, totals.sum);
        output::line(format!("  {} {currency}, of which tax {}", sum.total, sum.tax));
    }
    totals::print_converted(context, &packed.totals);
    if let Some(count) = packed.changes {
        let changes = counted(count, "change");
        let has_new = packed.history.changes.iter().any(|it| it.kind == ChangeKind::Added);
        let new = if has_new { " New bills are in import/new/." } else { "" };
        output::line(format!("{changes} since the last export, in changes.csv.{new}"));
    }
    totals::note_open(context, packed.open);
}
