//! Secrets. They are asked for at each use, because a stack rotates them without a deploy.

use std::collections::BTreeMap;

use async_trait::async_trait;
pub use secrecy::{ExposeSecret, SecretString};

use crate::Fault;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SecretName {
    SlackSigningSecret,
    SlackBotToken,
    ModelKey,
    /// The JSON itself, not a path.
    GoogleCredentials,
    /// The text of the configuration file, which can hold webhook secrets.
    Config,
    /// An app password, or the JSON of OAuth credentials.
    MailboxPassword,
}

impl SecretName {
    pub const ALL: [Self; 6] = [
        Self::SlackSigningSecret,
        Self::SlackBotToken,
        Self::ModelKey,
        Self::GoogleCredentials,
        Self::Config,
        Self::MailboxPassword,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::SlackSigningSecret => "slack-signing-secret",
            Self::SlackBotToken => "slack-bot-token",
            Self::ModelKey => "model-key",
            Self::GoogleCredentials => "google-credentials",
            Self::Config => "config",
            Self::MailboxPassword => "mailbox-password",
        }
    }
}

#[async_trait]
pub trait Secrets: Send + Sync {
    /// `None` if it is not set. Called on every request, so a remote source must cache.
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault>;
}

/// Secrets that are known when the process starts.
#[derive(Debug, Clone, Default)]
pub struct FixedSecrets(BTreeMap<SecretName, SecretString>);

impl FixedSecrets {
    /// Surrounding white space is dropped, and a blank value counts as not set.
    #[must_use]
    pub fn with(mut self, name: SecretName, value: &str) -> Self {
        if !value.trim().is_empty() {
            self.0.insert(name, value.trim().into());
        }
        self
    }
}

#[async_trait]
impl Secrets for FixedSecrets {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        Ok(self.0.get(&name).cloned())
    }
}
