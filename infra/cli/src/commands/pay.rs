//! `docket pay`

use std::process::ExitCode;

use anyhow::Context as _;
use docket_core::money::Money;
use docket_core::summary::Summary;

use super::subject::find_record;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Records' ids, or the files that they came from
    #[arg(required = true, value_name = "RECORD")]
    records: Vec<String>,
    /// For a part payment [default: all that is owed]
    #[arg(long)]
    amount: Option<String>,
    /// When it was paid [default: today]
    #[arg(long, visible_alias = "on")]
    date: Option<String>,
    /// Take back the payments that were recorded by hand
    #[arg(long, conflicts_with_all = ["amount", "date"])]
    undo: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    let (finishing, actor) = (site.finishing().await?, &site.actor);
    for text in &args.records {
        let (id, books) = (find_record(context, &site, text).await?.id, &finishing.books);
        let result = match args.undo {
            true => books.unpay(actor, &id).await,
            false => {
                books
                    .pay(
                        actor,
                        &site.new_request(),
                        &id,
                        args.amount.as_deref(),
                        args.date.as_deref(),
                    )
                    .await
            }
        };
        result.with_context(|| format!("{id} was not changed"))?;
        let record = find_record(context, &site, id.as_str()).await?;
        let owed = record.settlement().map(|it| it.owed() + it.owed_to_payer());
        match owed.zip(record.bill.currency) {
            _ if context.json => output::json(&Summary::of_record(&record)),
            Some((owed, currency)) if !owed.is_zero() => {
                output::line(format!(
                    "{}: {} is still owed.",
                    record.bill.describe(),
                    Money::new(owed, currency)
                ));
            }
            _ => output::line(format!("{}: paid.", record.bill.describe())),
        }
    }
    finishing.follow_up().await;
    Ok(ExitCode::SUCCESS)
}
