//! `docket console`

use std::process::ExitCode;

use docket_books::{Caller, LINK_TIME};
use serde_json::json;

use crate::context::Context;
use crate::output;
use crate::site::this_user;

/// Where `docket serve` listens unless it is told otherwise.
const SERVED_AT: &str = "http://127.0.0.1:3000";

#[derive(clap::Args)]
pub struct Args {
    /// Where the console is served [default: DOCKET_CONSOLE_URL, a stack's own, or
    /// http://127.0.0.1:3000]
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// End every link and sign everyone out, and print no link
    #[arg(long, conflicts_with = "url")]
    revoke: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.new_or_existing_site().await?;
    if args.revoke {
        site.books.sign_everyone_out(&site.actor).await?;
        match context.json {
            true => output::json(&json!({ "revoked": true })),
            false => output::line("Every link and session has ended."),
        }
        return Ok(ExitCode::SUCCESS);
    }

    let url = args.url.as_deref().or(site.settings().text("console-url"));
    anyhow::ensure!(
        url.is_some() || site.ports.is_folder,
        "This stack has no console yet. Upgrade it with `make deploy`."
    );
    let caller = Caller::Operator(this_user());
    let link = site.books.sign_in_link(caller, url.unwrap_or(SERVED_AT)).await?;
    match context.json {
        true => output::json(&json!({ "url": link })),
        false => output::line(link),
    }
    if console::user_attended() {
        output::note(format!("It works once, within {} minutes.", LINK_TIME.as_mins()));
        if site.ports.is_folder {
            output::note(format!("The pages come from: {}", context.suggest("serve")));
        }
    }
    Ok(ExitCode::SUCCESS)
}
