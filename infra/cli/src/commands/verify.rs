//! `docket verify`

use std::collections::BTreeSet;
use std::process::ExitCode;

use comfy_table::Color;
use docket_core::ids::RecordId;
use docket_core::ports::{Finding, Severity};
use docket_core::summary::Outcome;
use docket_pipeline::VerifyReport;

use super::rebuild::finish_all;
use crate::context::Context;
use crate::output::{self, cell, counted};
use crate::report::keep_whole;

#[derive(clap::Args)]
pub struct Args {
    /// Restore what is missing. A person's edits are never undone
    #[arg(long)]
    repair: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let report = check(context, args.repair).await?;
    let code = conclude(context, &report);
    if !report.is_sound() && !args.repair && !context.json {
        output::note(format!("To restore what is missing: {}", context.suggest("verify --repair")));
    }
    Ok(code)
}

pub async fn check(context: &Context, repair: bool) -> anyhow::Result<VerifyReport> {
    let site = context.site().await?;
    let mut report = site.app().await?.wiring().await?.verify(repair).await?;
    if repair {
        // Some repairs are work for the pipeline.
        let repaired = report.findings.iter().filter(|it| it.severity == Severity::Repaired);
        let records = BTreeSet::from_iter(repaired.filter_map(|it| RecordId::parse(&it.subject)));
        let (finishing, records) = (site.finishing().await?, Vec::from_iter(records));
        if finish_all(&finishing, &records, context.json).await?.first(Outcome::Failed).is_some() {
            let text = "Some repairs are still owed. Fix the cause, and run `docket retry --all`.";
            report.findings.push(Finding::new(Severity::Fault, "repair", text));
        }
    }
    Ok(report)
}

pub fn conclude(context: &Context, report: &VerifyReport) -> ExitCode {
    match context.json {
        true => output::json(report),
        false => print(report),
    }
    if report.is_sound() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn print(report: &VerifyReport) {
    let mut table = output::new_table(&[]);
    for Finding { severity, subject, text } in &report.findings {
        let severity = match severity {
            Severity::Note => cell("note"),
            Severity::Repaired => cell("repaired").fg(Color::Green),
            Severity::Fault => cell("fault").fg(Color::Red),
        };
        table.add_row([severity, cell(subject), cell(text)]);
    }
    if !table.is_empty() {
        keep_whole(&mut table, &[0]);
        output::table(&table);
        output::line("");
    }
    let faults = report.findings.iter().filter(|it| it.severity == Severity::Fault).count();
    let verdict = if faults == 0 { "no faults".to_owned() } else { counted(faults, "fault") };
    output::line(format!(
        "Checked the journal and {}: {verdict}.",
        counted(report.records, "record")
    ));
}
