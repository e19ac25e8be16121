//! `docket show`

use std::process::ExitCode;

use anyhow::Context as _;
use docket_core::decision::Subject;
use docket_core::document::{Record, Status};
use docket_core::summary::Summary;
use docket_pipeline::Trail;
use serde::Serialize;

use super::subject::{not_found, subject};
use crate::books::Books;
use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, outcome_cell};

#[derive(clap::Args)]
pub struct Args {
    /// A record's id, a delivery's key, or a file that was sent in
    #[arg(value_name = "RECORD")]
    subject: String,
    /// Include routine entries, such as leases
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    summary: Summary,
    revision: Option<u32>,
    /// Of the filed copy, within the books.
    copy: Option<String>,
    link: Option<String>,
    trail: Trail,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let books = context.books().await?;
    let (subject, desk) = (subject(&args.subject).await?, books.desk());
    let trail = desk.explain(&subject).await?.with_context(|| not_found(context, &args.subject))?;
    let (record, of_delivery) = match &subject {
        Subject::Record(record) => (Some(record.clone()), None),
        Subject::Delivery(key) => {
            let summary = desk.summary(key).await?.unwrap_or_default();
            (summary.record.clone(), Some(summary))
        }
    };
    let record = match record {
        Some(record) => desk.record(&record).await?,
        None => None,
    };
    let summary = of_delivery.or(record.as_ref().map(Summary::of_record)).unwrap_or_default();
    if context.json {
        let (revision, copy, link) =
            record.map_or((None, None, None), |it| (Some(it.revision), it.path, it.link));
        output::json(&Shown { summary, revision, copy, link, trail });
        return Ok(ExitCode::SUCCESS);
    }
    print_facts(&books, &summary, record.as_ref());
    output::line("");
    print_trail(&books, &trail, args.all);
    if let Some(record) = &record {
        advise(context, record);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_facts(books: &Books, summary: &Summary, record: Option<&Record>) {
    fn text(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let currency = text(summary.currency).unwrap_or_default();
    let money = |amount: Option<_>| text(amount).map(|amount| format!("{amount} {currency}"));
    let facts = [
        ("Record", record.map(|it| format!("{}, revision {}", it.id, it.revision))),
        ("Reason", summary.reason.clone()),
        ("Kind", summary.kind.map(|kind| kind.as_str().replace('_', " "))),
        ("Vendor", summary.vendor.clone()),
        ("Number", summary.number.clone()),
        ("Date", text(summary.date)),
        ("Due", text(summary.due_date)),
        ("Total", money(summary.total)),
        ("Tax", money(summary.tax)),
        ("Category", summary.category.clone()),
        ("IBAN", record.and_then(|it| it.bill.iban.clone())),
        ("File", Some(summary.file.clone())),
        ("Sent by", text(record.map(|it| &it.origin.submitter))),
        ("Memo", record.and_then(|it| it.origin.memo.clone())),
    ];
    let doubts = summary.doubts.iter().map(|doubt| ("Doubt", Some(doubt.clone())));
    let mut table = output::new_table(&[]);
    table.add_row([cell("Outcome"), outcome_cell(summary)]);
    for (name, value) in facts.into_iter().chain(doubts) {
        if let Some(value) = value {
            table.add_row([cell(name), cell(value)]);
        }
    }
    keep_whole(&mut table, &[0]);
    output::table(&table);
    // Outside the table, whose wrapping would keep them from being copied or clicked.
    if let Some(record) = record {
        let key = record.path.clone().unwrap_or_else(|| record.original.store_key());
        output::line(format!("\n{}", books.locate(&key)));
        record.link.iter().for_each(output::line);
    }
}

fn print_trail(books: &Books, trail: &Trail, all: bool) {
    let mut table = output::new_table(&["When", "Entry", "What happened"]);
    for line in trail.iter().filter(|line| all || !line.is_routine) {
        let at = books.local_time(line.at);
        table.add_row([cell(at.strftime("%F %T %Z")), cell(line.kind), cell(&line.text)]);
    }
    keep_whole(&mut table, &[0, 1]);
    output::table(&table);
}

fn advise(context: &Context, record: &Record) {
    let is_near_duplicate = record.status.doubts().iter().any(|doubt| doubt.matched.is_some());
    let verbs: &[&str] = match record.status {
        Status::Review { .. } if is_near_duplicate => {
            &["same-bill", "replace", "approve", "reject"]
        }
        Status::Review { .. } => &["approve", "correct", "reject"],
        Status::Failed { .. } | Status::InProgress => &["retry"],
        Status::Ignored { .. } | Status::Rejected | Status::Voided => &["reopen"],
        _ => return,
    };
    output::note("\nNext:");
    for verb in verbs {
        let fields = if *verb == "correct" { " --total AMOUNT" } else { "" };
        output::note(format!("  {}", context.suggest(&format!("{verb} {}{fields}", record.id))));
    }
}
