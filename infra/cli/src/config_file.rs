//! The file of channels and workflows, as the command finds it.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use docket_app::secrets::{CONFIG_POINTER, text_file};
use docket_events::Config;

use crate::inputs::variable;
use crate::output::file::{self, Readers};
use crate::output::{self, counted};

pub const VARIABLE: &str = "DOCKET_CONFIG";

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
    let pointer = root.join(CONFIG_POINTER);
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
