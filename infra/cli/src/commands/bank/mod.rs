//! `docket bank`

mod statements;
mod transactions;

use std::process::ExitCode;

use clap::Subcommand;
use docket_books::settings::values;
use serde_json::json;

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Statements(statements::Command),
    #[command(flatten)]
    Transactions(transactions::Command),
    /// List the accounts, and the rules that dismiss transactions
    Accounts,
    /// Name a card's holder, whom Docket reminds of its missing receipts
    Holder {
        account: String,
        /// A Slack member id, or '' for nobody
        member: String,
    },
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let holder = match args.command {
        Command::Statements(command) => return statements::run(context, command).await,
        Command::Transactions(command) => return transactions::run(context, command).await,
        Command::Accounts => None,
        Command::Holder { account, member } => {
            Some((account, values::reviewers(&member).map_err(anyhow::Error::msg)?.pop()))
        }
    };
    let site = context.site().await?;
    if let Some((account, holder)) = holder {
        site.books.set_holder(&site.actor, &account, holder).await?;
    }
    let bank = site.books.bank(&site.actor).await?;
    if context.json {
        for (name, it) in &bank.accounts {
            output::json(&json!({ "account": name, "currency": it.currency, "holder": it.holder }));
        }
        bank.rules
            .iter()
            .for_each(|it| output::json(&json!({ "rule": it.words, "reason": it.reason })));
        return Ok(ExitCode::SUCCESS);
    }
    let mut table = output::new_table(&["Account", "Holder"]);
    table.add_rows(
        bank.accounts.iter().map(|(name, it)| [cell(name), optional(it.holder.as_ref())]),
    );
    keep_whole(&mut table, &[1]);
    output::table(&table);
    for rule in &bank.rules {
        output::line(format!(
            "Transactions with \"{}\" are dismissed: {}",
            rule.words, rule.reason
        ));
    }
    Ok(ExitCode::SUCCESS)
}
