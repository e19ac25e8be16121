//! `docket export`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use clap::ValueHint;
use docket_core::typed::{self, Month};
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
    /// The zip to write, or a folder for it [default: docket-MONTH.zip]
    #[arg(long, short, visible_alias = "out", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
    /// Replace a zip of that name
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Exported<'a> {
    file: String,
    #[serde(flatten)]
    packed: &'a Packed,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let month = typed::month(&args.month, site.books.today()).context("--month")?;
    let path = destination(args.output, month)?;
    let mut zip = NewFile::start(&path, args.force)?;
    let pack =
        Pack { books: &site.books, actor: &site.actor, store: site.ports.store.as_ref(), month };
    let packed = pack.write(&mut zip.draft).await?;
    zip.finish()?;

    match context.json {
        true => output::json(&Exported { file: path.display().to_string(), packed: &packed }),
        false => print(context, &path, &packed),
    }
    packed.problems.iter().for_each(output::error);
    Ok(if packed.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Only a zip is ever replaced, so that a slip cannot overwrite a bill or the ledger.
fn destination(given: Option<PathBuf>, month: Month) -> anyhow::Result<PathBuf> {
    let path = match given {
        None => Pack::file_name(month).into(),
        Some(folder) if folder.is_dir() || folder.to_string_lossy().ends_with('/') => {
            folder.join(Pack::file_name(month))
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
        packed.month.name()
    ));
    for totals in &packed.totals.currencies {
        let (currency, sum) = (totals.currency, totals.sum);
        output::line(format!("  {} {currency}, of which tax {}", sum.total, sum.tax));
    }
    totals::note_open(context, packed.open);
}
