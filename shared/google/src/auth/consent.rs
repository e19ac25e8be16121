//! A person's consent in the browser, by the loopback flow with PKCE.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::ports::{ExposeSecret, Http, SecretString};
use docket_core::text::one_line;
use oauth2::{
    AuthUrl, AuthorizationCode, CsrfToken, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse,
};
use serde_json::json;
use url::Url;

use super::exchange::OAuthClient;
use super::exchange::{SCOPES, TokenEndpoint, bad_api_url, explain};

pub struct Consent {
    client: OAuthClient,
    endpoint: TokenEndpoint,
    redirect: RedirectUrl,
    state: CsrfToken,
    verifier: PkceCodeVerifier,
    page: Url,
}

impl Consent {
    /// Google will send the browser back to `redirect`.
    pub fn begin(
        client: OAuthClient,
        redirect: Url,
        http: Arc<dyn Http>,
        api_url: Option<&Url>,
    ) -> Result<Self, Fault> {
        let origin =
            api_url.map_or("https://accounts.google.com", |url| url.as_str().trim_end_matches('/'));
        let page = AuthUrl::new(format!("{origin}/o/oauth2/v2/auth")).map_err(|_| bad_api_url())?;
        let (endpoint, redirect) =
            (TokenEndpoint::new(http, api_url), RedirectUrl::from_url(redirect));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (page, state) = (endpoint.client(&client)?)
            .set_auth_uri(page)
            .set_redirect_uri(redirect.clone())
            .authorize_url(CsrfToken::new_random)
            .add_scopes(SCOPES.map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(challenge)
            // Without both, a second sign-in gets no refresh token.
            .add_extra_param("access_type", "offline")
            .add_extra_param("prompt", "consent")
            .url();
        Ok(Self { client, endpoint, redirect, state, verifier, page })
    }

    /// The page for the person to open.
    pub fn page(&self) -> &Url {
        &self.page
    }

    /// Whether this is where Google sent the browser at the end of this very sign-in.
    pub fn is_answered_by(&self, address: &Url) -> bool {
        parameter(address, "state").as_ref() == Some(self.state.secret())
    }

    /// Returns the contents of an authorised-user file.
    pub async fn finish(self, address: &Url) -> Result<SecretString, Fault> {
        let advice = "Run `docket setup google` again, and allow everything that it asks for.";
        let stopped = |why: &str| Fault::misconfigured(format!("The sign-in {why}. {advice}"));
        if !self.is_answered_by(address) {
            return Err(stopped("ended at an address that belongs to another one"));
        }
        let code = parameter(address, "code").ok_or_else(|| {
            let error = parameter(address, "error").unwrap_or_default();
            stopped(&format!("was not completed ({})", one_line(&error, 60)))
        })?;
        let client = self.endpoint.client(&self.client)?.set_redirect_uri(self.redirect);
        let request =
            client.exchange_code(AuthorizationCode::new(code)).set_pkce_verifier(self.verifier);
        let response =
            request.request_async(&self.endpoint).await.map_err(|error| explain(error, advice))?;
        let refresh_token =
            response.refresh_token().ok_or_else(|| stopped("gave no lasting access"))?;
        let file = json!({
            "type": "authorized_user",
            "client_id": self.client.id,
            "client_secret": self.client.secret.expose_secret(),
            "refresh_token": refresh_token.secret(),
        });
        Ok(file.to_string().into())
    }
}

fn parameter(address: &Url, name: &str) -> Option<String> {
    address.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
