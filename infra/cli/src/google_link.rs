//! The Google settings that a folder of books remembers.
//!
//! They stay with the books so that a bill corrected from any shell reaches the Sheet. The
//! credentials stay with the user, since books get copied and handed to accountants.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use docket_app::secrets::GOOGLE_VARIABLES;
use docket_core::ids::hashed_key;

use crate::output::file::{self, Readers};

pub const CREDENTIALS: &str = "DOCKET_GOOGLE_CREDENTIALS";

/// Values of variables, for when the shell sets none.
pub struct GoogleLink(pub BTreeMap<String, String>);

impl GoogleLink {
    /// Returns where the credentials went.
    pub fn save(mut self, root: &Path, credentials: &str) -> anyhow::Result<PathBuf> {
        let path = credentials_path(root)?;
        self.0.insert(CREDENTIALS.into(), path.to_string_lossy().into_owned());
        write_private(&path, credentials.as_bytes())?;
        write_private(&root.join(GOOGLE_VARIABLES), &serde_json::to_vec_pretty(&self.0)?)?;
        Ok(path)
    }

    pub fn remove(root: &Path) -> anyhow::Result<()> {
        for path in
            [root.join(GOOGLE_VARIABLES), credentials_path(root)?].iter().filter(|it| it.exists())
        {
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
