//! The Google settings that a folder of books remembers.
//!
//! They stay with the books so that a bill corrected from any shell reaches the Sheet. The
//! credentials stay with the user, since books get copied and handed to accountants.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;
use async_trait::async_trait;
use docket_app::secrets_from;
use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::ports::{SecretName, SecretString, Secrets};

use crate::context::variable;
use crate::output::file::{self, Readers};

pub const CREDENTIALS: &str = "DOCKET_GOOGLE_CREDENTIALS";

const FILE: &str = ".google.json";

/// Values of variables, for when the shell sets none.
#[derive(Default)]
pub struct GoogleLink(pub BTreeMap<String, String>);

impl GoogleLink {
    pub fn of(root: &Path) -> anyhow::Result<Self> {
        let path = root.join(FILE);
        let read = match fs::read(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Self::default());
            }
            read => read.and_then(|json| Ok(serde_json::from_slice(&json)?)),
        };
        read.map(Self).with_context(|| {
            format!("Delete {} and run `docket setup google`. It cannot be read", path.display())
        })
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        variable(name).or_else(|| self.0.get(name).cloned())
    }

    /// Returns where the credentials went.
    pub fn save(mut self, root: &Path, credentials: &str) -> anyhow::Result<PathBuf> {
        let path = credentials_path(root)?;
        self.0.insert(CREDENTIALS.into(), path.to_string_lossy().into_owned());
        write_private(&path, credentials.as_bytes())?;
        write_private(&root.join(FILE), &serde_json::to_vec_pretty(&self.0)?)?;
        Ok(path)
    }

    pub fn remove(root: &Path) -> anyhow::Result<()> {
        for path in [root.join(FILE), credentials_path(root)?].iter().filter(|it| it.exists()) {
            fs::remove_file(path)
                .with_context(|| format!("Could not delete {}", path.display()))?;
        }
        Ok(())
    }
}

fn credentials_path(root: &Path) -> anyhow::Result<PathBuf> {
    let books = hashed_key([&*root.canonicalize()?.to_string_lossy()]);
    let config =
        dirs::config_dir().context("This user has no home folder to keep credentials in.")?;
    Ok(config.join("docket").join(format!("google-{}.json", &books[..12])))
}

fn write_private(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    file::write(path, bytes, Readers::Owner)
        .with_context(|| format!("Could not write {}", path.display()))
}

/// Reads Google's credentials when they are used. A missing file then fails a document visibly
/// and leaves it on record, and a server picks up a new key without a restart.
pub struct WithGoogleCredentials {
    pub path: Option<String>,
    pub others: Arc<dyn Secrets>,
}

#[async_trait]
impl Secrets for WithGoogleCredentials {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        if name != SecretName::GoogleCredentials {
            return self.others.get(name).await;
        }
        let read = secrets_from(|asked| self.path.clone().filter(|_| asked == CREDENTIALS));
        let advice = |fault| {
            Fault::misconfigured(format!("{fault} Correct it, or run `docket setup google`."))
        };
        read.map_err(advice)?.get(name).await
    }
}
