//! Both directions between Docket and Slack.

use docket_app::Check;
use docket_books::Settings;
use docket_core::Fault;
use docket_core::ports::{HttpLimits, SecretName, SecretString};
use docket_core::text::one_line;
use docket_slack::{SCOPES, Slack, TokenOwner, signature};
use docket_slack_app::joined_channels;
use http::StatusCode;
use serde_json::json;

use super::Checks;
use crate::commands::setup::PublicUrl;
use crate::output::counted;

const CHECKS: [&str; 5] = ["secrets", "slack", "scopes", "channels", "event_url"];
const CHANNELS_NAMED_MAX: usize = 5;

const CHECK_NETWORK: &str = "Check this machine's connection, and run this again.";

impl Checks<'_> {
    pub(super) async fn check_slack(&self, url: Option<PublicUrl>) -> Vec<Check> {
        let secrets = &self.site.ports.secrets;
        let both = async {
            let signing = secrets.get(SecretName::SlackSigningSecret).await?;
            Ok::<_, Fault>((signing, secrets.get(SecretName::SlackBotToken).await?))
        };
        let setup = self.run_advice("setup");
        let missing =
            |what: &str| Check::problem("secrets", format!("There is no {what}."), &setup);
        let (stored, signing, has_token) = match both.await {
            Ok((None, None)) if !self.is_stack() => {
                return CHECKS.map(|check| Check::skipped(check, "Slack is not connected.")).into();
            }
            Ok((None, None)) => (missing("signing secret and no bot token"), None, false),
            Ok((None, Some(_))) => (missing("signing secret"), None, true),
            Ok((signing, None)) => (missing("bot token"), signing, false),
            Ok((signing, Some(_))) => (
                Check::ok("secrets", "The signing secret and the bot token are set."),
                signing,
                true,
            ),
            Err(fault) => (Check::failed("secrets", &fault, &setup), None, false),
        };

        let mut checks = vec![stored];
        let slack = match self.site.ports.slack() {
            Ok(slack) => slack,
            Err(fault) => return vec![Check::failed("slack", &fault, "Correct that variable.")],
        };
        let identity = if has_token { Some(slack.identity().await) } else { None };
        let needs_token = |check| Check::skipped(check, "This needs a working bot token.");
        checks.extend(match identity {
            Some(Ok(identity)) => {
                [token(&identity), scopes(&identity), channels(&slack, self.site.settings()).await]
            }
            Some(Err(fault)) => {
                let refused = Check::failed("slack", &fault, CHECK_NETWORK);
                [refused, needs_token("scopes"), needs_token("channels")]
            }
            None => ["slack", "scopes", "channels"].map(needs_token),
        });
        checks.push(match (url, signing) {
            (Some(url), Some(secret)) => self.check_event_url(&url, &secret).await,
            (None, _) => {
                Check::skipped("event_url", "Give --url to check where Slack sends events.")
            }
            (_, None) => Check::skipped("event_url", "This needs the signing secret."),
        });
        checks
    }

    /// Sends the challenge that Slack sends when the URL is saved.
    async fn check_event_url(&self, url: &PublicUrl, secret: &SecretString) -> Check {
        let (journal, url) = (self.site.journal(), url.join("/slack/events"));
        let challenge = journal.token().to_string();
        let body = json!({ "type": "url_verification", "challenge": challenge }).to_string();
        let mut request = http::Request::post(&url).header("content-type", "application/json");
        for (name, value) in signature::sign(secret, body.as_bytes(), journal.now()) {
            request = request.header(name, value);
        }
        let problem =
            |detail: &str, fix: &str| Check::problem("event_url", format!("{url} {detail}"), fix);
        let check_url = match self.is_stack() {
            true => "Check the URL, and read the ingress's log.",
            false => "Start `docket serve`, and check that this URL leads to it.",
        };
        let Ok(request) = request.body(body.into()) else {
            return problem("is no URL.", check_url);
        };
        let response = match self.site.ports.http.send(request, HttpLimits::API).await {
            Ok(response) => response,
            Err(error) => return problem(&format!("did not answer: {error}."), check_url),
        };
        let said = one_line(&String::from_utf8_lossy(response.body()), 160);
        match response.status() {
            StatusCode::OK if said == challenge => {
                Check::ok("event_url", format!("{url} answered a signed challenge."))
            }
            StatusCode::UNAUTHORIZED => problem(
                &format!("refused a signed challenge: {said}"),
                match self.is_stack() {
                    true => {
                        "A changed secret takes a minute to arrive. Check this machine's clock too."
                    }
                    false => "Give the server the same signing secret, and check both clocks.",
                },
            ),
            status => {
                problem(&format!("answered {status}, without the challenge: {said}"), check_url)
            }
        }
    }
}

fn token(identity: &TokenOwner) -> Check {
    let workspace = identity.team_name.as_deref().unwrap_or(identity.installation.team.as_str());
    Check::ok("slack", format!("Slack accepts the bot token, for the workspace {workspace}."))
}

fn scopes(identity: &TokenOwner) -> Check {
    let is_granted = |scope: &&str| identity.scopes.iter().any(|granted| granted == scope);
    let missing: Vec<_> = SCOPES.into_iter().filter(|scope| !is_granted(scope)).collect();
    match missing.as_slice() {
        _ if identity.scopes.is_empty() => Check::skipped("scopes", "Slack did not list them."),
        [] => Check::ok("scopes", format!("All {} are granted.", SCOPES.len())),
        missing => Check::problem(
            "scopes",
            format!("The app lacks {}.", missing.join(", ")),
            "Add them under OAuth & Permissions in the app's settings, and reinstall the app.",
        ),
    }
}

async fn channels(slack: &Slack, settings: &Settings) -> Check {
    let mut channels = match joined_channels(slack).await {
        Ok(channels) => channels,
        Err(fault) => return Check::failed("channels", &fault, CHECK_NETWORK),
    };
    if settings.intake_channels.is_some() && !channels.is_empty() {
        channels.retain(|it| settings.is_intake_channel(&it.id));
        if channels.is_empty() {
            let advice = "Type `/docket channels add` in the channel where bills are dropped.";
            return Check::problem("channels", "Docket is in no intake channel.", advice);
        }
    }
    let named = channels.iter().take(CHANNELS_NAMED_MAX).map(|it| format!("#{}", it.name));
    let named = named.collect::<Vec<_>>().join(", ");
    match channels.len() {
        0 => Check::problem(
            "channels",
            "Docket is in no channel.",
            "Type `/invite @Docket` in the channel where bills are dropped.",
        ),
        1..=CHANNELS_NAMED_MAX => Check::ok("channels", format!("Docket is in {named}.")),
        all => Check::ok(
            "channels",
            format!("Docket is in {}, such as {named}.", counted(all, "channel")),
        ),
    }
}
