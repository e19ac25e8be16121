//! Access tokens.

#[cfg(feature = "credentials")]
mod consent;
#[cfg(feature = "credentials")]
mod credentials;
#[cfg(feature = "credentials")]
mod exchange;

use async_trait::async_trait;
#[cfg(feature = "credentials")]
pub use consent::Consent;
#[cfg(feature = "credentials")]
pub use credentials::{Credentials, StoredCredentials};
use docket_core::Fault;
use docket_core::ports::SecretString;
#[cfg(feature = "credentials")]
pub use exchange::OAuthClient;

#[async_trait]
pub trait Tokens: Send + Sync {
    /// Called before every request, so it must cache.
    async fn access_token(&self) -> Result<SecretString, Fault>;

    /// Google refused the latest token.
    fn forget(&self) {}

    /// The address to share a folder with, if it is known.
    fn account(&self) -> Option<String> {
        None
    }
}

/// One token for ever, as a stand-in allows.
pub struct FixedToken(pub &'static str);

#[async_trait]
impl Tokens for FixedToken {
    async fn access_token(&self) -> Result<SecretString, Fault> {
        Ok(self.0.into())
    }
}
