//! What the mailbox's secret holds: an app password, or the means to get an OAuth token.

use docket_core::Fault;
use docket_core::ports::{ExposeSecret, Http, HttpLimits, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

const GOOGLE_TOKEN_URL: &str = "https://oauth2.googleapis.com/token";

pub enum Login {
    Password(SecretString),
    Token(SecretString),
}

#[derive(Deserialize, Serialize)]
struct OAuth {
    client_id: String,
    client_secret: Option<String>,
    refresh_token: String,
    scope: Option<String>,
    #[serde(skip_serializing)]
    token_uri: Option<Url>,
    #[serde(skip_deserializing)]
    grant_type: &'static str,
}

#[derive(Deserialize)]
struct Granted {
    access_token: SecretString,
}

impl Login {
    pub async fn from_secret(secret: SecretString, http: &dyn Http) -> Result<Self, Fault> {
        let text = secret.expose_secret();
        // A password may start with a brace, but hardly with a quoted name after it.
        if !text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
            return Ok(Self::Password(secret));
        }
        // Serde's own message could quote a secret.
        let oauth = serde_json::from_str(text).map_err(|_| unusable())?;
        access_token(OAuth { grant_type: "refresh_token", ..oauth }, http).await.map(Self::Token)
    }
}

fn unusable() -> Fault {
    Fault::misconfigured(
        "The mailbox's OAuth credentials lack client_id or refresh_token, or their token_uri is \
         not an https address. Correct them, and run `docket setup mailbox`.",
    )
}

async fn access_token(oauth: OAuth, http: &dyn Http) -> Result<SecretString, Fault> {
    let is_safe = |url: &Url| url.scheme() == "https" || url.host_str() == Some("127.0.0.1");
    if !oauth.token_uri.as_ref().is_none_or(is_safe) {
        return Err(unusable());
    }
    let form = serde_urlencoded::to_string(&oauth).map_err(|_| unusable())?;
    let request =
        http::Request::post(oauth.token_uri.as_ref().map_or(GOOGLE_TOKEN_URL, Url::as_str))
            .header("content-type", "application/x-www-form-urlencoded")
            .body(form.into())
            .map_err(|_| unusable())?;
    let failed = |why: String| {
        Fault::outage(format!("The mailbox's sign-in service failed: {why}. Try again later."))
    };
    let response =
        http.send(request, HttpLimits::API).await.map_err(|it| failed(it.to_string()))?;
    match (response.status().as_u16(), serde_json::from_slice::<Granted>(response.body())) {
        (200, Ok(granted)) => Ok(granted.access_token),
        (400..=403, _) => Err(Fault::misconfigured(
            "The mailbox's refresh token was refused. Get a new one, and run `docket setup mailbox`.",
        )),
        (status, _) => Err(failed(format!("it answered {status}, with no token"))),
    }
}
