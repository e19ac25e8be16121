//! Secrets in Parameter Store, as `SecureString` parameters under the stack's path.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_ssm::Client;
use aws_sdk_ssm::types::{ParameterTier, ParameterType};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use docket_core::ports::{Clock, SecretName, SecretString, Secrets};
use docket_core::{Fault, FaultKind};
use flate2::Compression;
use jiff::{SignedDuration, Timestamp};

use crate::fault::fault;

/// A rotated secret is in use after this long.
pub const SECRET_CACHE_TIME: SignedDuration = SignedDuration::from_secs(60);

/// How soon to ask again after a failed look-up, or for a Slack secret that setup has yet to store.
const RECHECK_TIME: SignedDuration = SignedDuration::from_secs(5);

const STANDARD_BYTES_MAX: usize = 4 * 1024;
const ADVANCED_BYTES_MAX: usize = 8 * 1024;

/// Marks a value that is stored as gzip in base 64.
const PACKED: &str = "gzip:";

pub struct SsmSecrets {
    client: Client,
    path: String,
    clock: Arc<dyn Clock>,
    cache: Mutex<BTreeMap<SecretName, CachedSecret>>,
}

#[derive(Clone)]
struct CachedSecret {
    value: Option<SecretString>,
    fresh_until: Timestamp,
}

impl SsmSecrets {
    pub fn new(config: &SdkConfig, path: &str, clock: Arc<dyn Clock>) -> Self {
        let path = path.trim_end_matches('/').to_owned();
        Self { client: Client::new(config), path, clock, cache: Mutex::default() }
    }

    pub fn parameter_name(&self, name: SecretName) -> String {
        format!("{}/{}", self.path, name.as_str())
    }

    /// Stores or replaces a secret.
    pub async fn put(&self, name: SecretName, value: &str) -> Result<(), Fault> {
        let request = self
            .client
            .put_parameter()
            .name(self.parameter_name(name))
            .value(pack(name, value.trim())?)
            .r#type(ParameterType::SecureString)
            .tier(ParameterTier::IntelligentTiering)
            .overwrite(true);
        request.send().await.map_err(|error| fault("ssm:PutParameter", &error))?;
        self.cache().remove(&name);
        Ok(())
    }

    async fn fetch(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        let request = self.client.get_parameter().name(self.parameter_name(name));
        let stored = match request.with_decryption(true).send().await {
            Ok(answer) => answer.parameter.and_then(|parameter| parameter.value),
            Err(error) if error.as_service_error().is_some_and(|e| e.is_parameter_not_found()) => {
                None
            }
            Err(error) => return Err(fault("ssm:GetParameter", &error)),
        };
        let stored = stored.as_deref().map(str::trim).filter(|value| !value.is_empty());
        stored.map(|stored| unpack(name, stored)).transpose()
    }

    fn cache(&self) -> MutexGuard<'_, BTreeMap<SecretName, CachedSecret>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Secrets for SsmSecrets {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        let now = self.clock.now();
        let known = self.cache().get(&name).cloned();
        if let Some(cached) = known.as_ref().filter(|cached| now < cached.fresh_until) {
            return Ok(cached.value.clone());
        }
        let awaited = matches!(name, SecretName::SlackSigningSecret | SecretName::SlackBotToken);
        let (value, lifetime) = match (self.fetch(name).await, known) {
            (Ok(None), _) if awaited => (None, RECHECK_TIME),
            (Ok(value), _) => (value, SECRET_CACHE_TIME),
            // Trouble in Parameter Store should not stop bills from being taken in.
            (Err(fault), Some(stale)) if fault.kind != FaultKind::Misconfigured => {
                tracing::warn!(secret = name.as_str(), %fault, "using the last known value");
                (stale.value, RECHECK_TIME)
            }
            (Err(fault), _) => return Err(fault),
        };
        self.cache()
            .insert(name, CachedSecret { value: value.clone(), fresh_until: now + lifetime });
        Ok(value)
    }
}

/// Parameter Store refuses `{{`, which workflow templates use, and charges for values over 4 KB.
fn pack(name: SecretName, value: &str) -> Result<String, Fault> {
    let is_plain = (1..=STANDARD_BYTES_MAX).contains(&value.len())
        && !value.contains("{{")
        && !value.starts_with(PACKED);
    if is_plain {
        return Ok(value.to_owned());
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::best());
    let gzip = encoder.write_all(value.as_bytes()).and_then(|()| encoder.finish());
    let gzip = gzip.map_err(|error| Fault::misconfigured(error.to_string()))?;
    let packed = format!("{PACKED}{}", STANDARD.encode(gzip));
    if packed.len() > ADVANCED_BYTES_MAX {
        return Err(Fault::misconfigured(format!(
            "The {} takes {} bytes when compressed, and Parameter Store holds {ADVANCED_BYTES_MAX}. Shorten it; comments count too.",
            name.as_str(),
            packed.len()
        )));
    }
    Ok(packed)
}

fn unpack(name: SecretName, stored: &str) -> Result<SecretString, Fault> {
    let Some(packed) = stored.strip_prefix(PACKED) else { return Ok(stored.into()) };
    let gzip = STANDARD.decode(packed).unwrap_or_default();
    let mut value = String::new();
    flate2::read::GzDecoder::new(gzip.as_slice()).read_to_string(&mut value).map_err(|_| {
        let name = name.as_str();
        Fault::misconfigured(format!("The stored {name} is damaged. Run `docket setup` again."))
    })?;
    Ok(value.into())
}

#[cfg(test)]
mod tests {
    use docket_core::ports::ExposeSecret;
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn values_that_parameter_store_would_refuse_are_packed() {
        assert_eq!(pack(SecretName::SlackBotToken, "xoxb-1").unwrap(), "xoxb-1");
        for value in ["text = '{{ event.id }} €'", &"long = 1\n".repeat(2000), "gzip:", ""] {
            let stored = pack(SecretName::Config, value).unwrap();
            assert!(!stored.contains("{{") && (1..=STANDARD_BYTES_MAX).contains(&stored.len()));
            assert_eq!(unpack(SecretName::Config, &stored).unwrap().expose_secret(), value);
        }
    }

    #[test]
    fn what_cannot_fit_or_be_read_is_refused_by_name() {
        let noise: String =
            (0..400u32).map(|n| STANDARD.encode(Sha256::digest(n.to_le_bytes()))).collect();
        assert!(pack(SecretName::Config, &noise).unwrap_err().message.contains("holds 8192"));
        let damaged = unpack(SecretName::Config, "gzip:%%").unwrap_err();
        assert!(damaged.message.contains("config is damaged"));
    }
}
