//! The secrets that `docket setup` stores: in a stack's Parameter Store, or for a folder of books.
//!
//! Books get copied, synced and handed to accountants, so a folder holds only the path of its
//! secrets. They are in the user's own configuration folder.

use std::fs::DirBuilder;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;
use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ports::{SecretName, SecretString, Secrets};

use crate::books::{Books, Place};
use crate::output::file::{self, Readers};

const POINTER: &str = ".secrets-path";

/// One file for each secret. It is read at each use, so a running server follows a change.
pub struct WithSavedSecrets {
    /// These win over what was saved.
    pub given: Arc<dyn Secrets>,
    pub root: PathBuf,
}

/// `None` if nothing was ever saved for these books.
pub fn folder_of(root: &Path) -> Option<PathBuf> {
    std::fs::read_to_string(root.join(POINTER)).ok().map(PathBuf::from)
}

#[async_trait]
impl Secrets for WithSavedSecrets {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        let given = self.given.get(name).await?;
        let (None, Some(folder)) = (&given, folder_of(&self.root)) else { return Ok(given) };
        let path = folder.join(name.as_str());
        match std::fs::read_to_string(&path) {
            Ok(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty()).map(Into::into)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Fault::misconfigured(format!(
                "Could not read {}: {error}. Run Docket as the user who ran `docket setup`.",
                path.display()
            ))),
        }
    }
}

impl Books {
    pub async fn save_secret(&self, name: SecretName, value: &str) -> anyhow::Result<()> {
        match &self.place {
            Place::Folder { root, .. } => {
                let folder = match folder_of(root).filter(|folder| folder.is_dir()) {
                    Some(folder) => folder,
                    None => self.new_secrets_folder(root)?,
                };
                file::write(&folder.join(name.as_str()), value.as_bytes(), Readers::Owner)
                    .with_context(|| format!("Could not write to {}", folder.display()))
            }
            #[cfg(feature = "aws")]
            Place::Stack(aws) => {
                Ok(aws.secrets(self.journal().clock().clone()).put(name, value).await?)
            }
        }
    }

    fn new_secrets_folder(&self, root: &Path) -> anyhow::Result<PathBuf> {
        let config = dirs::config_dir().context("This user has no home folder. Use variables.")?;
        let folder = config.join("docket").join(format!("secrets-{:.12}", self.journal().token()));
        let path =
            folder.to_str().context("The home folder's name is not UTF-8. Use variables.")?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.with_context(|| format!("Could not make {path}"))?;
        file::write(&root.join(POINTER), path.as_bytes(), Readers::Owner)
            .with_context(|| format!("Could not write to {}", root.display()))?;
        Ok(folder)
    }
}
