//! `docket setup`

pub mod business;
mod google;
mod mailbox;
mod manifest;
mod secrets;
mod sign_in;

use std::process::ExitCode;

use anyhow::Context as _;
use clap::{Subcommand, ValueHint};
use docket_core::ports::SecretName;
use docket_events::Config;
use serde::Serialize;
use serde_json::Value;

pub use self::manifest::PublicUrl;
use self::manifest::{URL_FILE, creation_link};
use self::secrets::{BOT_TOKEN, MODEL_KEY, SIGNING_SECRET, Wanted};
use crate::config_file;
use crate::context::Context;
use crate::inputs::variable;
use crate::output::file::{self, Readers};
use crate::output::{self, counted};
use crate::site::Site;

const WITHOUT_TERMINAL: &str = "\
Without a terminal, the secrets are taken from DOCKET_SLACK_SIGNING_SECRET, DOCKET_SLACK_BOT_TOKEN \
and DOCKET_MODEL_KEY. If none is set, they are read from standard input, one a line in that order.";

#[derive(clap::Args)]
#[command(after_help = WITHOUT_TERMINAL)]
pub struct Args {
    #[command(subcommand)]
    service: Option<Command>,
    /// The public address of `docket serve`, or a domain in front of the stack
    #[arg(long)]
    url: Option<PublicUrl>,
    /// Check and store this file of notification channels and workflows [env: DOCKET_CONFIG]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<String>,
    /// Print the Slack app's manifest alone, and change nothing
    #[arg(long, conflicts_with = "config")]
    manifest: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Connect a Drive folder and a Sheet
    Google(google::Args),
    /// Try and store the mailbox's app password or OAuth credentials, from a prompt or standard input
    Mailbox,
}

#[derive(Default, Serialize)]
struct SetupOutput {
    manifest: Option<Value>,
    stored: Vec<&'static str>,
    missing: Vec<&'static str>,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    if let Some(service) = args.service {
        let is_alone = args.url.is_none() && args.config.is_none() && !args.manifest;
        anyhow::ensure!(
            is_alone,
            "Run `docket setup` and the setup of Google or a mailbox one after the other."
        );
        return match service {
            Command::Google(google_args) => google::run(context, google_args).await,
            Command::Mailbox => mailbox::run(context).await,
        };
    }
    if args.manifest {
        return print_manifest(context, args.url).await;
    }
    let config = match args.config.clone().or_else(|| variable(config_file::VARIABLE)) {
        Some(path) => Some((config_file::read(&path)?, config_file::check(&path)?)),
        None => None,
    };
    let site = context.new_or_existing_site().await?;
    let wanted = wanted(&site);
    // Whoever only changes the config file of connected books is asked nothing.
    let is_config_only = args.config.is_some() && missing(&site, &wanted).await?.is_empty();

    if secrets::has_terminal() && !is_config_only {
        business::ask(&site).await?;
    }

    let mut outcome = SetupOutput::default();
    if let Some(url) = args.url.clone().or_else(|| PublicUrl::of(&site)) {
        let manifest = url.manifest()?;
        if !context.json && !is_config_only {
            introduce(&url, &manifest)?;
        }
        outcome.manifest = Some(manifest);
    } else if !is_config_only {
        output::note(format!(
            "Slack must reach `docket serve` over HTTPS, through a proxy or a tunnel. \
             For the app's manifest, give that address: {}\n",
            context.suggest("setup --url https://…")
        ));
    }

    let answers = secrets::ask(&site, &wanted, !is_config_only).await?;
    let given: Vec<_> = wanted.iter().zip(answers).filter(|(_, it)| !it.is_empty()).collect();
    for (secret, value) in &given {
        let checked = secrets::check(&site, secret, value).await;
        checked.context("Nothing was stored")?;
    }
    for (secret, value) in &given {
        site.save_secret(secret.name, value).await?;
        output::note(format!("Stored the {}.", secret.label));
        outcome.stored.push(secret.name.as_str());
    }
    if let Some((text, config)) = config {
        site.save_secret(SecretName::Config, &text).await?;
        output::note(format!("Stored the config file. {}", describe(&config)));
        outcome.stored.push(SecretName::Config.as_str());
    }
    if let Some((root, url)) = site.root().zip(args.url) {
        file::write(&root.join(URL_FILE), url.join("\n").as_bytes(), Readers::Owner)
            .context("Could not keep the URL")?;
    }

    let missing = missing(&site, &wanted).await?;
    outcome.missing = missing.iter().map(|secret| secret.name.as_str()).collect();
    if context.json {
        output::json(&outcome);
    }
    say_what_follows(context, &site, &missing);
    Ok(ExitCode::SUCCESS)
}

pub fn describe(config: &Config) -> String {
    let channels = counted(config.channel_names().len(), "channel");
    format!("It has {channels} and {}.", counted(config.workflow_names().len(), "workflow"))
}

async fn print_manifest(context: &Context, url: Option<PublicUrl>) -> anyhow::Result<ExitCode> {
    let url = match url {
        Some(url) => Some(url),
        None if context.has_empty_folder()? => None,
        None => PublicUrl::of(&context.site().await?),
    };
    let manifest =
        url.context("Give --url, the address at which Slack reaches Docket.")?.manifest()?;
    match context.json {
        true => output::json(&manifest),
        false => output::line(format!("{manifest:#}")),
    }
    Ok(ExitCode::SUCCESS)
}

fn wanted(site: &Site) -> Vec<&'static Wanted> {
    let takes_key = !site.settings().is_turned_off("model")
        && site.settings().text("model").is_some_and(|it| !it.starts_with("bedrock:"));
    [&SIGNING_SECRET, &BOT_TOKEN].into_iter().chain(takes_key.then_some(&MODEL_KEY)).collect()
}

async fn missing(site: &Site, wanted: &[&'static Wanted]) -> anyhow::Result<Vec<&'static Wanted>> {
    let mut missing = Vec::new();
    // A model on one's own server may need no key.
    let is_needed =
        |it: &&&Wanted| it.name != MODEL_KEY.name || site.settings().text("model-url").is_none();
    for secret in wanted.iter().filter(is_needed) {
        if site.ports.secrets.get(secret.name).await?.is_none() {
            missing.push(*secret);
        }
    }
    Ok(missing)
}

fn introduce(url: &PublicUrl, manifest: &Value) -> anyhow::Result<()> {
    output::note("The Slack app's manifest:\n");
    output::line(format!("{manifest:#}"));
    output::note(format!(
        "\n1. Create the app with this link, which holds the manifest. For an app that exists, \
         paste the manifest under App Manifest.\n\n{}\n\n\
         2. Choose Install to Workspace.\n\
         3. The signing secret is under Basic Information, and the bot token under OAuth & Permissions.\n",
        creation_link(manifest)?
    ));
    if !url.is_https() {
        output::note("Slack itself accepts only https:// addresses.\n");
    }
    Ok(())
}

fn say_what_follows(context: &Context, site: &Site, missing: &[&Wanted]) {
    let again = context.suggest("setup");
    let needs = |secret: &Wanted| missing.iter().any(|it| it.name == secret.name);
    if site.root().is_some() && needs(&SIGNING_SECRET) && needs(&BOT_TOKEN) && !needs(&MODEL_KEY) {
        let file = context.suggest("file BILL.pdf");
        return output::note(format!("Ready for `{file}`. To add Slack, run `{again}` again."));
    }
    if !missing.is_empty() {
        let labels: Vec<_> = missing.iter().map(|it| format!("the {}", it.label)).collect();
        return output::note(format!("Still missing: {}. Run `{again}` again.", labels.join(", ")));
    }
    let mut steps = Vec::new();
    if let Some(folder) = site.root().and_then(docket_app::secrets::FolderSecrets::saved_in) {
        output::note(format!(
            "Stored secrets are in {}, which only you can read.",
            folder.display()
        ));
        output::note("A variable that is set takes the place of what is stored.");
        steps.push(format!("Start or restart `{}`.", context.suggest("serve")));
    }
    steps.extend([
        "In the app's settings, under Event Subscriptions, choose Retry if the URL is unverified."
            .into(),
        "In Slack, type `/invite @Docket` in the channel where bills are dropped.".into(),
        format!("Run `{}`.", context.suggest("doctor")),
    ]);
    output::note(format!("\nNext:\n- {}", steps.join("\n- ")));
}
