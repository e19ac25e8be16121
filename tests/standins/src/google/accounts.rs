//! The consent page, the token endpoint and bearer tokens.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::wire::{Answer, Call, form};
use super::{ACCESS_TOKEN, Counts, REFRESH_TOKEN, SCOPELESS_TOKEN};

const LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const SCOPE: &str = "https://www.googleapis.com/auth/drive";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Account {
    User,
    Service,
}

#[derive(Default)]
pub struct Accounts {
    tokens: BTreeMap<String, (Account, Timestamp)>,
    /// The PKCE challenge of each code that has not been used.
    codes: BTreeMap<String, String>,
    is_revoked: bool,
}

impl Accounts {
    pub fn revoke(&mut self, credentials: bool) {
        self.tokens.clear();
        self.is_revoked = credentials;
    }

    pub fn authenticate(&self, call: &Call) -> Result<Account, Answer> {
        let token = call.header("authorization").strip_prefix("Bearer ").unwrap_or_default();
        match self.tokens.get(token) {
            Some((account, expires)) if call.now < *expires => Ok(*account),
            None if token == ACCESS_TOKEN && !self.is_revoked => Ok(Account::User),
            None if token == SCOPELESS_TOKEN => {
                let message = "Request had insufficient authentication scopes.";
                let mut answer = Answer::error(403, "insufficientPermissions", message);
                answer.body["error"]["details"] =
                    json!([{"reason": "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}]);
                Err(answer)
            }
            _ => Err(Answer::error(401, "authError", "Invalid authentication credentials.")),
        }
    }

    pub fn answer(&mut self, call: &Call, counts: &mut Counts) -> Result<Answer, Answer> {
        if call.path != "/token" {
            return self.consent(call);
        }
        let fields = form(&call.body);
        let field = |name: &str| fields.get(name).map_or("", String::as_str);
        let mut body =
            json!({"token_type": "Bearer", "expires_in": LIFETIME.as_secs(), "scope": SCOPE});
        let account = match field("grant_type") {
            "urn:ietf:params:oauth:grant-type:jwt-bearer" => {
                is_assertion(field("assertion")).then_some(Account::Service)
            }
            _ if field("client_id").is_empty() || field("client_secret").is_empty() => {
                return Err(Answer::new(401, json!({"error": "invalid_client"})));
            }
            "refresh_token" => (field("refresh_token") == REFRESH_TOKEN).then_some(Account::User),
            "authorization_code" => {
                body["refresh_token"] = REFRESH_TOKEN.into();
                let proof = URL_SAFE_NO_PAD.encode(Sha256::digest(field("code_verifier")));
                (self.codes.remove(field("code")) == Some(proof)).then_some(Account::User)
            }
            _ => None,
        };
        let refusal = json!({"error": "invalid_grant", "error_description": "Expired or revoked."});
        let account = account.filter(|_| !self.is_revoked).ok_or(Answer::new(400, refusal))?;
        counts.tokens_issued += 1;
        let token = format!("stand-in-token-{}", counts.tokens_issued);
        body["access_token"] = token.as_str().into();
        self.tokens.insert(token, (account, call.now + LIFETIME));
        Ok(Answer::ok(body))
    }

    /// The person always agrees.
    fn consent(&mut self, call: &Call) -> Result<Answer, Answer> {
        let is_complete = call.parameter("access_type") == "offline"
            && call.parameter("code_challenge_method") == "S256"
            && call.parameter("scope").contains(SCOPE);
        let back = url::Url::parse(call.parameter("redirect_uri")).ok().filter(|_| is_complete);
        let mut back = back.ok_or_else(|| Answer::invalid("A required parameter is missing."))?;
        let code = format!("4/code-{}", self.codes.len());
        back.query_pairs_mut()
            .append_pair("state", call.parameter("state"))
            .append_pair("code", &code);
        self.codes.insert(code, call.parameter("code_challenge").to_owned());
        Ok(Answer::with_header(302, "location", back.into()))
    }
}

/// Checks the claims. The stand-in holds no public key, so any signature passes.
fn is_assertion(jwt: &str) -> bool {
    let [_, claims, signature] = jwt.split('.').collect::<Vec<_>>()[..] else { return false };
    let claims = URL_SAFE_NO_PAD.decode(claims.trim_end_matches('=')).unwrap_or_default();
    let claims: Value = serde_json::from_slice(&claims).unwrap_or_default();
    let text = |name: &str| claims[name].as_str().unwrap_or_default();
    let lifetime =
        claims["exp"].as_i64().zip(claims["iat"].as_i64()).map(|(end, start)| end - start);
    !signature.is_empty()
        && text("iss").contains('@')
        && text("aud").ends_with("/token")
        && text("scope").contains(SCOPE)
        && lifetime.is_some_and(|seconds| (1..=LIFETIME.as_secs()).contains(&seconds))
}
