//! The secrets that `docket setup` stores: in a stack's Parameter Store, or for a folder of books.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use docket_app::secrets::{FolderSecrets, SECRETS_POINTER};
use docket_core::ports::SecretName;

use crate::output::file::{self, Readers};
use crate::site::{Location, Site};

impl Site {
    pub async fn save_secret(&self, name: SecretName, value: &str) -> anyhow::Result<()> {
        match &self.location {
            Location::Folder { root, .. } => {
                let folder = match FolderSecrets::saved_in(root).filter(|folder| folder.is_dir()) {
                    Some(folder) => folder,
                    None => self.new_secrets_folder(root)?,
                };
                file::write(&folder.join(name.as_str()), value.as_bytes(), Readers::Owner)
                    .with_context(|| format!("Could not write to {}", folder.display()))
            }
            #[cfg(feature = "aws")]
            Location::Stack(aws) => {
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
        file::write(&root.join(SECRETS_POINTER), path.as_bytes(), Readers::Owner)
            .with_context(|| format!("Could not write to {}", root.display()))?;
        Ok(folder)
    }
}
