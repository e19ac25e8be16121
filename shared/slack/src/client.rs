//! The Web API: one call, and what its failure means.

use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use docket_core::Fault;
use docket_core::ids::{TeamId, UserId};
use docket_core::ports::{
    Clock, ExposeSecret, Http, HttpError, HttpLimits, SecretName, SecretString, Secrets,
};
use http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Request, Response, StatusCode};
use jiff::SignedDuration;
use serde_json::Value;
use url::Url;

use crate::JsonFields;
use crate::channel::after_sharing;
use crate::message::Installation;

/// Every scope that Docket uses. A test holds the manifest to this list.
pub const SCOPES: [&str; 11] = [
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:write",
    "reactions:write",
    "users:read",
];

/// The Web API's base URL, which also settles the hosts that Docket will talk to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApiUrl(Url);

impl Default for ApiUrl {
    fn default() -> Self {
        Self(Url::parse("https://slack.com/api").expect("the literal is a URL"))
    }
}

impl FromStr for ApiUrl {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let url =
            Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or_else(|| {
            Fault::misconfigured("The Slack API URL must look like https://slack.com/api.")
        })
    }
}

impl ApiUrl {
    fn method(&self, method: &str) -> String {
        format!("{}/{method}", self.0.as_str().trim_end_matches('/'))
    }

    fn is_government(&self) -> bool {
        self.0.host_str() == Some("slack-gov.com")
    }

    /// Whether the token may be sent there for a file.
    pub(crate) fn serves_files(&self, url: &Url) -> bool {
        match self.is_government() {
            true => self.allows(url, &["files.slack-gov.com", "slack-files-gov.com"]),
            false => {
                self.allows(url, &["files.slack.com", "files-origin.slack.com", "slack-files.com"])
            }
        }
    }

    pub(crate) fn takes_responses(&self, url: &Url) -> bool {
        let host = if self.is_government() { "hooks.slack-gov.com" } else { "hooks.slack.com" };
        self.allows(url, &[host])
    }

    fn allows(&self, url: &Url, hosts: &[&str]) -> bool {
        let is_listed = url.host_str().is_some_and(|host| hosts.contains(&host))
            && url.scheme() == "https"
            && url.port().is_none();
        let is_slack_itself = self.is_government() || self.0.host_str() == Some("slack.com");
        let is_replacement = !is_slack_itself && url.origin() == self.0.origin();
        url.username().is_empty() && (is_listed || is_replacement)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApiError {
    /// Slack's `error`, when it gave one.
    pub code: Option<String>,
    pub fault: Fault,
}

impl ApiError {
    pub fn is(&self, codes: &[&str]) -> bool {
        self.code.as_deref().is_some_and(|code| codes.contains(&code))
    }

    fn of(method: &str, response: &Response<Bytes>, body: &Value) -> Self {
        let code = body.text("error").unwrap_or("no reason given");
        let fault = match code {
            "ratelimited" | "rate_limited" => throttled(response),
            "fatal_error"
            | "internal_error"
            | "service_unavailable"
            | "request_timeout"
            | "team_added_to_org"
            | "org_login_required" => {
                Fault::outage(format!("Slack could not finish {method} ({code})."))
            }
            "not_authed" | "invalid_auth" | "account_inactive" | "token_revoked"
            | "token_expired" => Fault::misconfigured(format!(
                "Slack does not accept the bot token ({code}). Store the app's current token."
            )),
            "missing_scope" => Fault::misconfigured(format!(
                "The Slack app lacks the scope {} for {method}. Add it and reinstall the app.",
                body.text("needed").unwrap_or("needed")
            )),
            "not_in_channel" | "channel_not_found" => Fault::misconfigured(format!(
                "Docket is not in that Slack channel ({code}). Check the channel's id, and invite Docket."
            )),
            _ => Fault::misconfigured(format!("Slack refused {method} ({code}).")),
        };
        Self { code: Some(code.to_owned()), fault }
    }
}

impl From<Fault> for ApiError {
    fn from(fault: Fault) -> Self {
        Self { code: None, fault }
    }
}

impl From<ApiError> for Fault {
    fn from(error: ApiError) -> Self {
        error.fault
    }
}

pub(crate) fn throttled(response: &Response<Bytes>) -> Fault {
    let asked = response.headers().get(RETRY_AFTER).and_then(|v| v.to_str().ok()?.parse().ok());
    let wait = SignedDuration::from_secs(asked.unwrap_or(30i64).clamp(1, 3600));
    Fault::throttled("Slack's rate limit was reached.", wait)
}

pub(crate) fn unreachable(error: HttpError) -> Fault {
    Fault::outage(format!("Slack did not answer: {error}."))
}

/// Who the token belongs to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenOwner {
    pub installation: Installation,
    pub enterprise: Option<String>,
    pub team_name: Option<String>,
    /// As granted. Empty if Slack did not say.
    pub scopes: Vec<String>,
}

/// The client. Building one makes no call.
pub struct Slack {
    pub(crate) http: Arc<dyn Http>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) api: ApiUrl,
    secrets: Arc<dyn Secrets>,
    identity: Mutex<Option<(SecretString, TokenOwner)>>,
}

impl Slack {
    pub fn new(
        http: Arc<dyn Http>,
        secrets: Arc<dyn Secrets>,
        clock: Arc<dyn Clock>,
        api: ApiUrl,
    ) -> Self {
        Self { http, clock, api, secrets, identity: Mutex::default() }
    }

    /// False in a stack that is deployed but not yet connected to Slack.
    pub async fn has_token(&self) -> Result<bool, Fault> {
        Ok(self.secrets.get(SecretName::SlackBotToken).await?.is_some())
    }

    /// Sends once, or twice if the channel's id has changed. `arguments` is an object; its nulls
    /// are left out.
    pub async fn call(&self, method: &str, arguments: Value) -> Result<Value, ApiError> {
        self.call_within(method, arguments, HttpLimits::API.timeout).await
    }

    pub async fn call_within(
        &self,
        method: &str,
        mut arguments: Value,
        timeout: SignedDuration,
    ) -> Result<Value, ApiError> {
        let mut answer = self.exchange(method, &arguments, timeout).await;
        if answer.as_ref().is_err_and(|error| error.is(&["channel_not_found"]))
            && let Some(channel) = arguments.text("channel").and_then(after_sharing)
        {
            arguments["channel"] = channel.into();
            answer = self.exchange(method, &arguments, timeout).await;
        }
        Ok(answer?.into_body())
    }

    /// Asks Slack once for each token.
    pub async fn identity(&self) -> Result<TokenOwner, Fault> {
        let token = self.token().await?;
        let cached = self.identity.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some((_, identity)) =
            cached.filter(|(known, _)| known.expose_secret() == token.expose_secret())
        {
            return Ok(identity);
        }

        let response = self.exchange("auth.test", &Value::Null, HttpLimits::API.timeout).await?;
        let scopes = response.headers().get("x-oauth-scopes").and_then(|v| v.to_str().ok());
        let body = response.body();
        let owned = |key| body.text(key).map(str::to_owned);
        let team = if body.flag("is_enterprise_install") { "enterprise_id" } else { "team_id" };
        let team = body.text(team).ok_or_else(|| Fault::outage("Slack named no workspace."))?;
        let identity = TokenOwner {
            installation: Installation {
                team: TeamId::new(team),
                bot_user: body.text("user_id").map(UserId::new),
                bot_id: owned("bot_id"),
                app_id: owned("app_id"),
            },
            enterprise: owned("enterprise_id"),
            team_name: owned("team"),
            scopes: scopes.iter().flat_map(|all| all.split(',')).map(|s| s.trim().into()).collect(),
        };
        *self.identity.lock().unwrap_or_else(PoisonError::into_inner) =
            Some((token, identity.clone()));
        Ok(identity)
    }

    async fn token(&self) -> Result<SecretString, Fault> {
        self.secrets.get(SecretName::SlackBotToken).await?.ok_or_else(|| {
            Fault::misconfigured(
                "Docket has no Slack bot token. Run `docket setup`, or set DOCKET_SLACK_BOT_TOKEN.",
            )
        })
    }

    pub(crate) async fn bearer(&self) -> Result<HeaderValue, Fault> {
        let bearer = format!("Bearer {}", self.token().await?.expose_secret().trim());
        let mut value = HeaderValue::try_from(bearer).map_err(|_| {
            Fault::misconfigured("The Slack bot token holds a stray character. Store it again.")
        })?;
        value.set_sensitive(true);
        Ok(value)
    }

    async fn exchange(
        &self,
        method: &str,
        arguments: &Value,
        timeout: SignedDuration,
    ) -> Result<Response<Value>, ApiError> {
        // Some methods refuse JSON bodies, whatever their reference says. All take a form.
        let request = Request::post(self.api.method(method))
            .header(AUTHORIZATION, self.bearer().await?)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form(arguments))
            .map_err(|_| Fault::misconfigured("The Slack API URL is not usable."))?;
        let limits = HttpLimits { timeout, ..HttpLimits::API };
        let response = self.http.send(request, limits).await.map_err(unreachable)?;

        let status = response.status();
        if status == StatusCode::TOO_MANY_REQUESTS {
            return Err(throttled(&response).into());
        }
        let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        match body["ok"].as_bool() {
            Some(true) => Ok(response.map(|_| body)),
            Some(false) if !status.is_server_error() => Err(ApiError::of(method, &response, &body)),
            _ => {
                Err(Fault::outage(format!("Slack gave no result for {method} ({status}).")).into())
            }
        }
    }
}

fn form(arguments: &Value) -> Bytes {
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    for (name, value) in arguments.as_object().into_iter().flatten() {
        match value {
            Value::Null => continue,
            Value::String(text) => form.append_pair(name, text),
            other => form.append_pair(name, &other.to_string()),
        };
    }
    form.finish().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn serves(api: &str, url: &str) -> bool {
        api.parse::<ApiUrl>().unwrap().serves_files(&url.parse().unwrap())
    }

    #[test]
    fn only_slacks_exact_file_hosts_may_have_the_token() {
        let slack = "https://slack.com/api";
        for host in ["files.slack.com", "files-origin.slack.com", "slack-files.com"] {
            assert!(serves(slack, &format!("https://{host}/a.pdf")));
        }
        for url in [
            "http://files.slack.com/a",
            "https://files.slack.com:8443/a",
            "https://files.slack.com.example/a",
            "https://files.slack.com@other.example/a",
            "https://slack.com/api/auth.revoke",
            "https://files.slack-gov.com/a",
        ] {
            assert!(!serves(slack, url), "{url}");
        }
        assert!(serves("https://slack-gov.com/api", "https://files.slack-gov.com/a"));
        assert!(!serves("https://slack-gov.com/api", "https://files.slack.com/a"));
    }

    #[test]
    fn a_replacement_api_serves_files_from_its_own_origin() {
        assert!(serves("http://127.0.0.1:4000/api", "http://127.0.0.1:4000/files/a"));
        assert!(!serves("http://127.0.0.1:4000/api", "http://127.0.0.1:4001/files/a"));
    }
}
