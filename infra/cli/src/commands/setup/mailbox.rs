//! `docket setup mailbox`

use std::io::{IsTerminal, Read};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use docket_app::Ports;
use docket_core::FaultKind;
use docket_core::ports::{FixedSecrets, SecretName};
use docket_mailbox::MailSettings;

use crate::context::Context;
use crate::inputs::variable;
use crate::output;

/// What Parameter Store holds.
const SECRET_BYTES_MAX: u64 = 8192;

pub async fn run(context: &Context) -> anyhow::Result<ExitCode> {
    let site = context.new_or_existing_site().await?;
    let advice =
        "First set DOCKET_MAILBOX, or a stack's Mailbox parameter, like imaps://USER@HOST/FOLDER.";
    let address = MailSettings::of(site.settings())?.address.context(advice)?;
    let (name, secret) = (SecretName::MailboxPassword, ask()?);
    let secrets = Arc::new(FixedSecrets::default().with(name, &secret));
    match (Ports { secrets, ..site.ports.clone() })
        .mailbox(site.books.clone(), None, &docket_app::Live)
        .try_login()
        .await
    {
        Ok(_) => output::note(format!("Signed in to {address}.")),
        Err(fault) if fault.kind == FaultKind::Misconfigured => {
            bail!("Nothing was stored: {fault}")
        }
        // This machine's network says nothing about the stack's.
        Err(fault) => output::note(format!("The password could not be tried. {fault}")),
    }
    site.save_secret(name, secret.trim()).await?;
    output::note(format!(
        "Stored the mailbox's password. Next: {}",
        context.suggest("mailbox fetch")
    ));
    if context.json {
        output::json(&serde_json::json!({ "stored": [name.as_str()] }));
    }
    Ok(ExitCode::SUCCESS)
}

fn ask() -> anyhow::Result<String> {
    let mut secret = variable("DOCKET_MAILBOX_PASSWORD").unwrap_or_default();
    if std::io::stdin().is_terminal() {
        secret = dialoguer::Password::new().with_prompt("The mailbox's app password").interact()?;
    } else if secret.is_empty() {
        let mut input = std::io::stdin().take(SECRET_BYTES_MAX + 1);
        input.read_to_string(&mut secret).context("Standard input is not text")?;
    }
    let fits = !secret.trim().is_empty() && secret.len() as u64 <= SECRET_BYTES_MAX;
    ensure!(fits, "Give an app password, or up to 8 KB of OAuth credentials, on standard input.");
    Ok(secret.trim_start_matches('\u{feff}').to_owned())
}
