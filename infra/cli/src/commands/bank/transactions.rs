//! `docket bank list`, `match`, `unmatch` and `dismiss`

use std::process::ExitCode;

use anyhow::Context as _;
use clap::Subcommand;
use comfy_table::CellAlignment;
use docket_books::{Allotment, TransactionFilter, TransactionStatus, TransactionView};
use docket_core::ids::{RecordId, TransactionId};

use crate::commands::subject::find_record;
use crate::context::Context;
use crate::output::{self, cell};
use crate::report::keep_whole;
use crate::site::Site;

#[derive(Subcommand)]
pub enum Command {
    /// List the transactions, with the bills that they pay
    List {
        #[arg(long, value_name = "NAME")]
        account: Option<String>,
        /// Such as 2026-03, 2026-Q1 or 2026-01-15..2026-02-14
        #[arg(long, visible_alias = "month")]
        period: Option<String>,
        /// matched, suggested, missing or no_document. Separate several with commas
        #[arg(long, value_delimiter = ',')]
        status: Vec<TransactionStatus>,
    },
    /// Say which bills a transaction pays
    Match {
        transaction: String,
        /// Records' ids or their files [default: what is suggested]
        #[arg(value_name = "RECORD")]
        records: Vec<String>,
        /// A smaller amount settles them, as with a discount. Otherwise it is a part payment
        #[arg(long)]
        in_full: bool,
    },
    /// Take a match off, or turn a suggestion down. Docket does not propose it again
    Unmatch {
        transaction: String,
        /// [default: all of its bills]
        #[arg(value_name = "RECORD")]
        records: Vec<String>,
    },
    /// Say that transactions need no document, such as fees, wages, tax and own transfers
    Dismiss {
        #[arg(value_name = "TRANSACTION", required_unless_present = "rule")]
        transactions: Vec<String>,
        /// Also every transaction with these words that pays no bill, now and later
        #[arg(long, value_name = "WORDS")]
        rule: Option<String>,
        #[arg(long, value_name = "TEXT", default_value = "no document needed")]
        reason: String,
        /// They need one after all
        #[arg(long)]
        undo: bool,
    },
}

async fn ids(context: &Context, site: &Site, records: &[String]) -> anyhow::Result<Vec<RecordId>> {
    let mut ids = Vec::new();
    for text in records {
        ids.push(find_record(context, site, text).await?.id);
    }
    Ok(ids)
}

pub async fn run(context: &Context, command: Command) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    if let Command::List { account, period, status: statuses } = command {
        let period = period.map(|text| site.books.period(&text)).transpose().context("--period")?;
        let found = site
            .books
            .transactions(&site.actor, &TransactionFilter { account, period, statuses })
            .await?;
        if found.is_empty() && !context.json {
            output::note("No transaction matches. `docket bank import` takes in a statement.");
        }
        print(context, &found);
        return Ok(ExitCode::SUCCESS);
    }
    let (finishing, mut changed) = (site.finishing().await?, Vec::new());
    let (books, actor, id) =
        (&finishing.books, &site.actor, |text: &str| TransactionId::new(text.trim()));
    match command {
        Command::List { .. } => {}
        Command::Match { transaction, records, in_full } => {
            changed.push(
                books
                    .match_transaction(
                        actor,
                        &id(&transaction),
                        &ids(context, &site, &records).await?,
                        in_full,
                    )
                    .await?,
            );
        }
        Command::Unmatch { transaction, records } => {
            changed.push(
                books
                    .unmatch_transaction(
                        actor,
                        &id(&transaction),
                        &ids(context, &site, &records).await?,
                    )
                    .await?,
            );
        }
        Command::Dismiss { transactions, rule, reason, undo } => {
            let reason = (!undo).then_some(reason.as_str());
            for transaction in transactions {
                changed.push(books.dismiss_transaction(actor, &id(&transaction), reason).await?);
            }
            if let Some(words) = rule {
                books.set_dismissal_rule(actor, &words, reason).await?;
                output::note(if undo {
                    "The rule is removed."
                } else {
                    "The rule holds from now on."
                });
            }
        }
    }
    finishing.matching().await?;
    finishing.follow_up().await;
    for view in &mut changed {
        *view = books.transaction(actor, &view.transaction).await?;
    }
    print(context, &changed);
    Ok(ExitCode::SUCCESS)
}

fn print(context: &Context, transactions: &[TransactionView]) {
    if context.json || transactions.is_empty() {
        return transactions.iter().for_each(output::json);
    }
    let name = |bill: &Allotment| {
        [&bill.vendor, &bill.number].into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
    };
    let mut table = output::new_table(&[
        "Date",
        "Account",
        "Amount",
        "Description",
        "Status",
        "Bills",
        "Transaction",
    ]);
    for it in transactions {
        let bills = it
            .bills
            .iter()
            .chain(&it.suggested)
            .map(name)
            .reduce(|all, one| format!("{all}; {one}"));
        table.add_row([
            cell(it.date),
            cell(&it.account),
            cell(format!("{} {}", it.amount, it.currency)).set_alignment(CellAlignment::Right),
            cell(&it.description),
            cell(it.status.name()),
            cell(bills.or(it.reason.clone()).unwrap_or_default()),
            cell(&it.transaction),
        ]);
    }
    keep_whole(&mut table, &[0, 2, 4, 6]);
    output::table(&table);
}
