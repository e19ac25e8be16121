//! Getting secrets from a person or a script. They are never arguments, which `ps` would show.

use std::io::{BufRead, IsTerminal, Read};
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use docket_app::Ports;
use docket_core::FaultKind;
use docket_core::ports::{FixedSecrets, SecretName};

use crate::inputs::variable;
use crate::output;
use crate::site::Site;

/// Several times the length of any token.
const INPUT_BYTES_MAX: u64 = 8192;

pub struct Wanted {
    pub name: SecretName,
    pub label: &'static str,
    pub variable: &'static str,
}

pub const SIGNING_SECRET: Wanted = Wanted {
    name: SecretName::SlackSigningSecret,
    label: "signing secret",
    variable: "DOCKET_SLACK_SIGNING_SECRET",
};
pub const BOT_TOKEN: Wanted = Wanted {
    name: SecretName::SlackBotToken,
    label: "bot token",
    variable: "DOCKET_SLACK_BOT_TOKEN",
};
pub const MODEL_KEY: Wanted =
    Wanted { name: SecretName::ModelKey, label: "model's API key", variable: "DOCKET_MODEL_KEY" };

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// One answer for each that is wanted. A blank one means that the stored value stays.
pub async fn ask(site: &Site, wanted: &[&Wanted], may_read: bool) -> anyhow::Result<Vec<String>> {
    let mut answers = Vec::new();
    if has_terminal() && may_read {
        for secret in wanted {
            let is_stored = site.ports.secrets.get(secret.name).await?.is_some();
            let hint = if is_stored { "keeps the stored one" } else { "skips it" };
            let prompt = format!("The {} (Enter {hint})", secret.label);
            let question =
                dialoguer::Password::new().with_prompt(prompt).allow_empty_password(true);
            answers.push(question.interact()?);
        }
    } else if may_read && wanted.iter().all(|secret| variable(secret.variable).is_none()) {
        let lines = std::io::stdin().lock().take(INPUT_BYTES_MAX).lines().take(wanted.len());
        answers = lines.collect::<Result<_, _>>().context("Standard input is not text")?;
    } else if !has_terminal() {
        answers.extend(wanted.iter().map(|secret| variable(secret.variable).unwrap_or_default()));
    }
    let bare = |answer: &String| {
        answer.trim_matches(|c: char| c.is_whitespace() || "\"'\u{feff}".contains(c)).to_owned()
    };
    Ok(answers.iter().map(bare).collect())
}

/// Catches the usual mix-ups before anything is stored. No message quotes a secret.
pub async fn check(site: &Site, secret: &Wanted, value: &str) -> anyhow::Result<()> {
    let label = secret.label;
    ensure!(
        value.bytes().all(|byte| byte.is_ascii_graphic()),
        "The {label} holds a space or a stray character. Copy it again."
    );
    match secret.name {
        SecretName::SlackSigningSecret => ensure!(
            !value.starts_with("xox") && !value.starts_with("xapp-"),
            "That is a token, and the signing secret comes first. It is under Basic Information."
        ),
        SecretName::SlackBotToken => {
            ensure!(
                !value.starts_with("xoxe"),
                "That token expires, because the app rotates its tokens. Create the app from \
                 Docket's manifest, which leaves rotation off."
            );
            ensure!(
                value.starts_with("xoxb-"),
                "A bot token starts with xoxb-. It is under OAuth & Permissions, once the app is installed."
            );
            try_token(site, value).await?;
        }
        _ => {}
    }
    Ok(())
}

async fn try_token(site: &Site, token: &str) -> anyhow::Result<()> {
    let secrets = Arc::new(FixedSecrets::default().with(SecretName::SlackBotToken, token));
    match (Ports { secrets, ..site.ports.clone() }).slack()?.identity().await {
        Ok(identity) => {
            let workspace = identity.team_name.unwrap_or(identity.installation.team.to_string());
            output::note(format!("Slack accepts the token, for the workspace {workspace}."));
        }
        Err(fault) if fault.kind == FaultKind::Misconfigured => bail!("{fault}"),
        // This machine's network says nothing about the stack's.
        Err(fault) => output::note(format!("The token could not be tried. {fault}")),
    }
    Ok(())
}
