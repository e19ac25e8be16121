//! Google's token endpoint, reached through the [`Http`] port.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::ports::{ExposeSecret, Http, HttpLimits, SecretString};
use docket_core::text::one_line;
use futures::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use oauth2::basic::{BasicClient, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, ClientSecret, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, RefreshToken, RequestTokenError, TokenResponse, TokenUrl,
};
use serde_json::{Value, json};
use url::Url;

/// The narrower `drive.file` cannot see a folder or a spreadsheet that a person made.
pub const SCOPES: [&str; 2] =
    ["https://www.googleapis.com/auth/drive", "https://www.googleapis.com/auth/spreadsheets"];

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const LIFETIME_MAX: SignedDuration = SignedDuration::from_hours(1);

type TokenClient =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

pub struct IssuedToken {
    pub access_token: SecretString,
    pub lifetime: SignedDuration,
}

impl From<BasicTokenResponse> for IssuedToken {
    fn from(response: BasicTokenResponse) -> Self {
        let lifetime = response.expires_in().and_then(|it| SignedDuration::try_from(it).ok());
        Self {
            access_token: response.access_token().secret().as_str().into(),
            lifetime: lifetime.unwrap_or(LIFETIME_MAX).min(LIFETIME_MAX),
        }
    }
}

#[derive(Debug, Clone)]
pub struct OAuthClient {
    pub(super) id: String,
    pub(super) secret: SecretString,
}

pub struct TokenEndpoint {
    http: Arc<dyn Http>,
    url: String,
}

impl TokenEndpoint {
    pub fn new(http: Arc<dyn Http>, api_url: Option<&Url>) -> Self {
        let replaced = api_url.map(|url| format!("{}/token", url.as_str().trim_end_matches('/')));
        Self { http, url: replaced.unwrap_or_else(|| TOKEN_URL.to_owned()) }
    }

    pub fn client(&self, client: &OAuthClient) -> Result<TokenClient, Fault> {
        let url = TokenUrl::new(self.url.clone()).map_err(|_| bad_api_url())?;
        Ok(BasicClient::new(ClientId::new(client.id.clone()))
            .set_client_secret(ClientSecret::new(client.secret.expose_secret().to_owned()))
            .set_auth_type(AuthType::RequestBody)
            .set_token_uri(url))
    }

    pub async fn refresh(
        &self,
        client: &OAuthClient,
        token: &SecretString,
    ) -> Result<IssuedToken, Fault> {
        let (client, token) =
            (self.client(client)?, RefreshToken::new(token.expose_secret().to_owned()));
        let advice = "The sign-in was revoked or has expired, as it does after seven days while \
                      the OAuth app is in Testing. Publish the app, and run `docket setup google` again.";
        let response = client.exchange_refresh_token(&token).request_async(self).await;
        response.map(IssuedToken::from).map_err(|error| explain(error, advice))
    }

    /// `gcp_auth` holds the key and signs. Its own transport has no timeout, and gives one error
    /// for an outage and for a deleted key, so the assertion is sent from here.
    pub async fn assert(
        &self,
        email: &str,
        key_file: &SecretString,
        now: Timestamp,
    ) -> Result<IssuedToken, Fault> {
        docket_net::install_tls_provider();
        let bad_key = |error| unusable(&format!("hold a key that cannot be used ({error})"));
        let account =
            gcp_auth::CustomServiceAccount::from_json(key_file.expose_secret()).map_err(bad_key)?;
        let claims = json!({
            "iss": email, "scope": SCOPES.join(" "), "aud": TOKEN_URL,
            "iat": now.as_second(), "exp": (now + LIFETIME_MAX).as_second(),
        });
        let signed = [json!({"alg": "RS256", "typ": "JWT"}), claims]
            .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let signature =
            URL_SAFE_NO_PAD.encode(account.signer().sign(signed.as_bytes()).map_err(bad_key)?);
        let form = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer")
            .append_pair("assertion", &format!("{signed}.{signature}"))
            .finish();
        let request = http::Request::post(&self.url)
            .header("content-type", "application/x-www-form-urlencoded")
            .body(form.into_bytes())
            .map_err(|_| bad_api_url())?;

        let response = self.call(request).await?;
        if !response.status().is_success() {
            let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
            let advice = "The service account or its key was deleted or disabled, or this \
                          machine's clock is wrong. Make a new key, and run `docket setup google`.";
            return Err(refused(body["error"].as_str().unwrap_or("no reason given"), advice));
        }
        serde_json::from_slice::<BasicTokenResponse>(response.body())
            .map(IssuedToken::from)
            .map_err(|_| garbled())
    }
}

impl<'c> AsyncHttpClient<'c> for TokenEndpoint {
    type Error = Fault;
    type Future = BoxFuture<'c, Result<HttpResponse, Fault>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let response = self.http.send(request.map(Bytes::from), HttpLimits::API).await.map_err(|error| {
                Fault::outage(format!(
                    "Google's sign-in service did not answer ({error}). Check the network; Docket will try again."
                ))
            })?;
            match response.status().as_u16() {
                status @ (429 | 500..) => Err(Fault::outage(format!(
                    "Google's sign-in service is unavailable (HTTP {status}). Docket will try again."
                ))),
                _ => Ok(response.map(Vec::from)),
            }
        })
    }
}

pub fn explain(error: BasicRequestTokenError<Fault>, advice: &str) -> Fault {
    match error {
        RequestTokenError::Request(fault) => fault,
        RequestTokenError::ServerResponse(refusal) => refused(refusal.error().as_ref(), advice),
        // These quote the response, which may hold a token.
        RequestTokenError::Parse(..) | RequestTokenError::Other(_) => garbled(),
    }
}

fn refused(code: &str, advice: &str) -> Fault {
    Fault::misconfigured(format!(
        "Google refused Docket's credentials ({}). {advice}",
        one_line(code, 60)
    ))
}

fn garbled() -> Fault {
    Fault::outage(
        "Google's sign-in service sent an answer that Docket cannot read. Check any proxy.",
    )
}

pub fn bad_api_url() -> Fault {
    Fault::misconfigured("DOCKET_GOOGLE_API_URL is not an HTTP address. Correct it or unset it.")
}

pub(super) fn unusable(why: &str) -> Fault {
    Fault::misconfigured(format!(
        "The Google credentials {why}. Download the JSON file again, and run `docket setup google`."
    ))
}
