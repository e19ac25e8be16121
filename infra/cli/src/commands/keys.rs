//! `docket keys`

use std::process::ExitCode;

use anyhow::Context as _;
use clap::Subcommand;
use docket_api::{ApiKeys, KeyInfo, Scope};
use serde_json::json;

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
    /// Print a new API key. Only its hash is kept, so it cannot be shown again
    Create {
        /// Who will use it. It appears in notifications and trails
        name: String,
        /// events, notifications, documents, claims, runs, books or decide. Repeat it for several
        /// [default: the first five]
        #[arg(long = "scope", value_name = "SCOPE", value_delimiter = ',')]
        scopes: Vec<Scope>,
        /// Answer 422 when an Idempotency-Key comes again with another body
        #[arg(long)]
        strict: bool,
    },
    /// List the keys (the default)
    List,
    /// Stop a key from working, at once
    Revoke {
        /// The key's name, or the key itself
        name: String,
    },
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    match args.verb.unwrap_or(Command::List) {
        Command::Create { name, scopes, strict } => {
            let keys = ApiKeys::new(context.new_or_existing_site().await?.journal().clone());
            let key = keys.create(&name, &scopes, strict).await?;
            match context.json {
                true => output::json(&json!({ "name": name.trim(), "key": key })),
                false => output::line(key),
            }
            if console::user_attended() {
                output::note("Keep it now. Only its hash is stored.");
            }
        }
        Command::List => {
            let keys = match context.has_empty_folder()? {
                true => Vec::new(),
                false => ApiKeys::new(context.site().await?.journal().clone()).list().await?,
            };
            match keys {
                keys if context.json => keys.iter().for_each(output::json),
                keys if keys.is_empty() => {
                    let create = context.suggest("keys create NAME");
                    output::note(format!("There are no keys. Make one: {create}"));
                }
                keys => print(&keys),
            }
        }
        Command::Revoke { name } => {
            let keys = ApiKeys::new(context.site().await?.journal().clone());
            // What was given may be a key, so it is not echoed.
            let unknown =
                || format!("There is no such key. See them all: {}", context.suggest("keys"));
            let revoked = keys.revoke(&name).await?.with_context(unknown)?;
            match context.json {
                true => output::json(&revoked),
                false => output::line(format!("The key {} is revoked.", revoked.name)),
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print(keys: &[KeyInfo]) {
    let mut table = output::new_table(&["Name", "Scopes", "Strict", "Created", "Revoked"]);
    for key in keys {
        let scopes = Vec::from_iter(key.scopes.iter().map(|scope| scope.as_str())).join(", ");
        table.add_row([
            cell(&key.name),
            cell(scopes),
            cell(if key.strict { "yes" } else { "no" }),
            cell(key.created_at.strftime("%F")),
            optional(key.revoked_at.map(|at| at.strftime("%F"))),
        ]);
    }
    keep_whole(&mut table, &[3, 4]);
    output::table(&table);
}
