//! `docket rules`

use std::process::ExitCode;

use clap::Subcommand;
use docket_books::VendorRule;

use crate::context::Context;
use crate::output::{self, cell};
use crate::report::{keep_whole, optional};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the rules (the default)
    List,
    /// Stop applying a vendor's rule. Filed bills stay as they are
    Remove {
        /// As the list shows it under "Read as"
        vendor: String,
    },
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.site().await?;
    match args.verb.unwrap_or(Command::List) {
        Command::List => match site.books.rules(&site.actor).await? {
            rules if context.json => rules.iter().for_each(output::json),
            rules if rules.is_empty() => {
                output::note("There are no rules. Correcting a vendor or a category makes one.");
            }
            rules => print(&rules),
        },
        Command::Remove { vendor } => {
            let existed = site.books.forget_rule(&site.actor, &vendor).await?;
            let list = context.suggest("rules");
            anyhow::ensure!(existed, "There is no rule for \"{vendor}\". See them all: {list}");
            match context.json {
                true => output::json(&serde_json::json!({ "removed": vendor })),
                false => output::line(format!("Removed the rule for {vendor}.")),
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print(rules: &[VendorRule]) {
    let mut table = output::new_table(&["Read as", "Filed as", "Category", "Taught by", "On"]);
    for rule in rules {
        table.add_row([
            cell(&rule.vendor),
            optional(rule.rename_to.as_ref()),
            optional(rule.category.as_ref()),
            cell(&rule.by),
            cell(rule.at.strftime("%F")),
        ]);
    }
    keep_whole(&mut table, &[4]);
    output::table(&table);
}
