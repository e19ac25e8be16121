//! The file of channels and workflows, as the command finds it.
//!
//! A folder remembers which file its server was started with. Otherwise a bill approved from a
//! shell without `DOCKET_CONFIG` would match no workflow, and accounting would never hear of it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use async_trait::async_trait;
use docket_app::text_file;
use docket_core::Fault;
use docket_core::ports::{FixedSecrets, SecretName, SecretString, Secrets};
use docket_events::Config;

use crate::context::variable;
use crate::output::file::{self, Readers};
use crate::output::{self, counted};

pub const VARIABLE: &str = "DOCKET_CONFIG";

const POINTER: &str = ".config-path";

pub fn read(path: &str) -> anyhow::Result<String> {
    text_file(path).map_err(|why| anyhow::anyhow!("The config file: {why}."))
}

/// The error lists every mistake as `path:line: message`, which editors can follow.
pub fn check(path: &str) -> anyhow::Result<Config> {
    Config::parse(&read(path)?).map_err(|errors| {
        let lines = errors.iter().map(|it| format!("\n{path}:{}: {}", it.line, it.message));
        let count = counted(errors.len(), "mistake");
        anyhow::anyhow!("The config file has {count}.{}", String::from_iter(lines))
    })
}

/// The file that `DOCKET_CONFIG` names, once it has passed the check.
pub fn checked_from_variable() -> anyhow::Result<Option<PathBuf>> {
    let path = variable(VARIABLE).map(|it| it.trim().trim_matches(['"', '\'']).to_owned());
    let Some(path) = path.filter(|path| !path.is_empty()) else { return Ok(None) };
    check(&path)?;
    Ok(Some(std::path::absolute(path)?))
}

/// Makes this server's file, or its lack of one, that of every command on the folder.
pub fn remember(root: &Path, config: Option<&Path>) -> anyhow::Result<()> {
    let pointer = root.join(POINTER);
    let written = match config {
        Some(config) => {
            file::write(&pointer, config.as_os_str().as_encoded_bytes(), Readers::Owner)
        }
        None if pointer.exists() => {
            output::note(format!("{VARIABLE} is no longer set, so its file is out of use."));
            std::fs::remove_file(&pointer)
        }
        None => Ok(()),
    };
    written.with_context(|| format!("Could not update {}", pointer.display()))
}

/// This shell's secrets, and the server's config file if the shell names none.
pub struct FolderSecrets {
    pub own: FixedSecrets,
    pub root: PathBuf,
}

#[async_trait]
impl Secrets for FolderSecrets {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        if name != SecretName::Config || variable(VARIABLE).is_some() {
            return self.own.get(name).await;
        }
        let text = match std::fs::read_to_string(self.root.join(POINTER)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error.to_string()),
            Ok(path) => text_file(&path),
        };
        text.map(|text| Some(text.into())).map_err(|why| {
            Fault::misconfigured(format!("The server's config file: {why}. Set {VARIABLE}."))
        })
    }
}
