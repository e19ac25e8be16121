//! The JSON files that Google gives out, and a cache of the tokens that they buy.
//!
//! Credentials are only ever the ones that were configured. Default discovery would ask a
//! metadata server, and could file a company's bills under whoever last ran `gcloud`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::ContentHash;
use docket_core::ports::{Clock, ExposeSecret, Http, SecretName, SecretString, Secrets};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use url::Url;

use super::Tokens;
use super::exchange::{OAuthClient, TokenEndpoint, unusable};

/// A token is replaced this long before it expires, so that it outlasts an upload.
const EXPIRY_MARGIN: SignedDuration = SignedDuration::from_mins(5);

#[derive(Debug, Clone)]
pub enum Credentials {
    ServiceAccount {
        email: String,
        key_file: SecretString,
    },
    User {
        client: OAuthClient,
        refresh_token: SecretString,
    },
    /// Not enough by itself: a person must still consent.
    Client(OAuthClient),
}

impl Credentials {
    pub fn parse(json: &str) -> Result<Self, Fault> {
        let json = json.trim_start_matches('\u{feff}');
        let file: Value = serde_json::from_str(json).map_err(|error| {
            unusable(&format!("are not JSON (line {}, column {})", error.line(), error.column()))
        })?;
        let field = |object: &Value, name: &str| {
            let text = object[name].as_str().filter(|text| !text.is_empty());
            text.map(str::to_owned).ok_or_else(|| unusable(&format!("lack \"{name}\"")))
        };
        let client = |object: &Value| -> Result<_, Fault> {
            let (id, secret) = (field(object, "client_id")?, field(object, "client_secret")?);
            Ok(OAuthClient { id, secret: secret.into() })
        };
        if file["type"] == "service_account" {
            field(&file, "private_key")?;
            Ok(Self::ServiceAccount { email: field(&file, "client_email")?, key_file: json.into() })
        } else if file["type"] == "authorized_user" || file.get("refresh_token").is_some() {
            Ok(Self::User {
                client: client(&file)?,
                refresh_token: field(&file, "refresh_token")?.into(),
            })
        } else if let Some(installed) = file.get("installed") {
            Ok(Self::Client(client(installed)?))
        } else if file.get("web").is_some() {
            Err(unusable("are for a web application, where Docket needs a desktop app's"))
        } else {
            Err(unusable("are neither a service account's key nor an authorised user's file"))
        }
    }
}

/// Tokens for whatever credentials the secret holds at the time.
pub struct StoredCredentials {
    secrets: Arc<dyn Secrets>,
    endpoint: TokenEndpoint,
    clock: Arc<dyn Clock>,
    cached: Mutex<Option<CachedToken>>,
}

struct CachedToken {
    /// Of the credentials, so that a rotation takes effect at once.
    source: ContentHash,
    token: SecretString,
    renew_at: Timestamp,
    account: Option<String>,
}

impl StoredCredentials {
    pub fn new(
        secrets: Arc<dyn Secrets>,
        http: Arc<dyn Http>,
        clock: Arc<dyn Clock>,
        api_url: Option<&Url>,
    ) -> Self {
        Self {
            secrets,
            endpoint: TokenEndpoint::new(http, api_url),
            clock,
            cached: Mutex::default(),
        }
    }

    fn cached(&self) -> MutexGuard<'_, Option<CachedToken>> {
        self.cached.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Tokens for StoredCredentials {
    async fn access_token(&self) -> Result<SecretString, Fault> {
        let json = self.secrets.get(SecretName::GoogleCredentials).await?.ok_or_else(|| {
            Fault::misconfigured(
                "A Drive folder or a Sheet is set, but no Google credentials are. \
                 Run `docket setup google`, or set DOCKET_GOOGLE_CREDENTIALS.",
            )
        })?;
        let (source, now) = (ContentHash::of(json.expose_secret().as_bytes()), self.clock.now());
        if let Some(cached) =
            self.cached().as_ref().filter(|it| it.source == source && now < it.renew_at)
        {
            return Ok(cached.token.clone());
        }
        let (grant, account) = match Credentials::parse(json.expose_secret())? {
            Credentials::ServiceAccount { email, key_file } => {
                (self.endpoint.assert(&email, &key_file, now).await?, Some(email))
            }
            Credentials::User { client, refresh_token } => {
                (self.endpoint.refresh(&client, &refresh_token).await?, None)
            }
            Credentials::Client(_) => {
                return Err(Fault::misconfigured(
                    "The Google credentials are an OAuth client that nobody has signed in to. \
                     Give the file to `docket setup google`.",
                ));
            }
        };
        let renew_at = now + (grant.lifetime - EXPIRY_MARGIN);
        *self.cached() =
            Some(CachedToken { source, token: grant.access_token.clone(), renew_at, account });
        Ok(grant.access_token)
    }

    fn forget(&self) {
        *self.cached() = None;
    }

    fn account(&self) -> Option<String> {
        self.cached().as_ref()?.account.clone()
    }
}
