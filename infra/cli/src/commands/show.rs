//! `docket show`

use std::process::ExitCode;

use docket_books::Trail;
use docket_core::correction::CORRECTABLE;
use docket_core::decision::{Subject, Verb};
use docket_core::money::Money;
use docket_core::reading::DoubtKind;
use docket_core::record::{Record, Status};
use docket_core::summary::{RecordSummary, Summary};
use docket_core::upload::Tie;
use docket_core::valuation::{RateSource, Share};
use serde::Serialize;

use super::correct::flag_of;
use super::subject::{not_found, subject};
use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, outcome_cell};
use crate::site::Site;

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
struct RecordOutput {
    #[serde(flatten)]
    record: RecordSummary,
    trail: Trail,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let (subject, books, actor) = (subject(&args.subject).await?, &site.books, &site.actor);
    let (trail, record) = (books.trail(actor, &subject).await?, books.find(actor, &subject).await?);
    anyhow::ensure!(!trail.is_empty(), not_found(context, &args.subject));
    let of_delivery = match &subject {
        Subject::Record(_) => None,
        Subject::Delivery(key) => books.summary(actor, key).await?,
    };
    let summary = of_delivery.or(record.as_ref().map(Summary::of_record)).unwrap_or_default();
    if context.json {
        output::json(&RecordOutput { record: RecordSummary::new(summary, record.as_ref()), trail });
        return Ok(ExitCode::SUCCESS);
    }
    print_facts(&site, &summary, record.as_ref());
    output::line("");
    print_trail(&site, &trail, args.all);
    if let Some(record) = &record {
        advise(context, record);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_facts(site: &Site, summary: &Summary, record: Option<&Record>) {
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
        (
            "Supplier",
            summary.supplier_name.clone().filter(|name| Some(name) != summary.vendor.as_ref()),
        ),
        ("Number", summary.number.clone()),
        ("Date", text(summary.date)),
        ("Booked on", text(summary.booked_on.filter(|day| Some(*day) != summary.date))),
        ("Period", record.filter(|it| it.is_closed).map(|_| "closed".to_owned())),
        ("Due", text(summary.due_date)),
        ("Total", money(summary.total)),
        ("Tax", money(summary.tax)),
        (
            "Treatment",
            summary.tax_lines.iter().map(share_words).reduce(|all, one| format!("{all}; {one}")),
        ),
        ("At home", record.and_then(home_words)),
        ("Payment", record.and_then(payment_words)),
        ("Paid by", summary.payer.clone()),
        ("Project", summary.project.clone()),
        ("Category", summary.category.clone()),
        ("IBAN", record.and_then(|it| it.bill.iban.clone())),
        ("Account", record.map(|it| it.bill.other_accounts.join("; ")).filter(|it| !it.is_empty())),
        ("Made from", record.and_then(parents)),
        ("File", Some(summary.file.clone())),
        ("Sent by", text(record.map(|it| &it.origin.submitter))),
        ("Memo", record.and_then(|it| it.origin.memo.clone())),
    ];
    let doubts = summary.doubts.iter().map(|doubt| ("Doubt", Some(doubt.clone())));
    let doubts = doubts.chain(summary.notes.iter().map(|note| ("Note", Some(note.clone()))));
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
        output::line(format!("\n{}", site.locate(&key)));
        record.link.iter().for_each(output::line);
    }
}

fn share_words(Share { percent, net, tax, treatment, .. }: &Share) -> String {
    let rate = percent.map(|percent| format!(" at {percent}%")).unwrap_or_default();
    format!("{tax}{rate} on {net}: {}", treatment.name())
}

/// The bank's charge stands beside it, with the difference.
fn home_words(record: &Record) -> Option<String> {
    let home = record.valuation.home.filter(|it| it.source != RateSource::SameCurrency)?;
    let day = home.rate_date.map(|day| format!(", {day}")).unwrap_or_default();
    let charges = record
        .payments
        .iter()
        .filter_map(|it| it.charged)
        .filter(|it| it.currency == home.total.currency);
    let charged = charges.map(|it| it.amount).reduce(|sum, more| sum + more);
    let charged = charged
        .map(|it| format!(". The bank charged {it}, a difference of {}", it - home.total.amount));
    Some(format!(
        "{} at {} ({}{day}){}",
        home.total,
        home.rate,
        home.source.name(),
        charged.unwrap_or_default()
    ))
}

fn payment_words(record: &Record) -> Option<String> {
    let (settlement, currency) = (record.settlement()?, record.bill.currency?);
    Some(match (settlement.owed() + settlement.owed_to_payer(), &record.bill.payer) {
        (owed, _) if owed.is_zero() => record
            .payments
            .iter()
            .map(|it| it.date)
            .max()
            .map_or("paid".to_owned(), |day| format!("paid on {day}")),
        (owed, Some(payer)) => format!("{} owed to {payer}", Money::new(owed, currency)),
        (owed, None) => {
            format!("{}, {} owed", settlement.status().name(), Money::new(owed, currency))
        }
    })
}

fn parents(record: &Record) -> Option<String> {
    let Some(Tie::MadeFrom(parents)) = &record.origin.tie else { return None };
    Some(parents.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", "))
}

fn print_trail(site: &Site, trail: &Trail, all: bool) {
    let mut table = output::new_table(&["When", "What happened"]);
    for line in trail.iter().filter(|line| all || !line.is_routine) {
        let at = site.settings().local_time(line.at);
        table.add_row([cell(at.strftime("%F %T %Z")), cell(&line.text)]);
    }
    keep_whole(&mut table, &[0]);
    output::table(&table);
}

fn advise(context: &Context, record: &Record) {
    let retry = (record.status == Status::InProgress).then_some(&Verb::Retry);
    // A filed bill needs nothing of anyone.
    let is_needed = |verb: &&Verb| match verb {
        Verb::Retry => true,
        Verb::Split => record.status.doubts().iter().any(|it| it.kind == DoubtKind::SeveralBills),
        Verb::Join => false,
        _ => record.status != Status::Filed,
    };
    for (index, verb) in record.actions.iter().chain(retry).filter(is_needed).enumerate() {
        let name = serde_json::json!(verb).as_str().unwrap_or_default().replace('_', "-");
        let fields = match (verb, record.status.doubted_fields().first()) {
            (Verb::Correct, Some(field)) if CORRECTABLE.contains(field) => {
                format!(" --{} VALUE", flag_of(*field))
            }
            (Verb::Correct, _) => " --total AMOUNT".to_owned(),
            _ => String::new(),
        };
        let heading = if index == 0 { "\nNext:\n" } else { "" };
        output::note(format!(
            "{heading}  {}",
            context.suggest(&format!("{name} {}{fields}", record.id))
        ));
    }
}
