//! The secrets of a process on a folder: from its variables, and from what the folder remembers.
//!
//! Books get copied, synced and handed to accountants, so a folder holds only the paths of its
//! secrets. Files are read at each use, so a running server follows a change.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use docket_books::settings::{Variables, values, variable_of};
use docket_core::Fault;
use docket_core::ports::{SecretName, SecretString, Secrets};
use docket_core::text::one_line;

/// Holds the path of the config file that the folder's server was started with. Without it, a bill
/// approved from a shell that lacks `DOCKET_CONFIG` would match no workflow.
pub const CONFIG_POINTER: &str = ".config-path";
/// Holds the path of the folder in which `docket setup` keeps one file for each secret.
pub const SECRETS_POINTER: &str = ".secrets-path";
/// Holds the variables that `docket setup google` chose, for a shell that sets none.
pub const GOOGLE_VARIABLES: &str = ".google.json";

/// For the configuration file and Google's credentials, which are a few kilobytes.
const SETTINGS_FILE_BYTES_MAX: u64 = 1 << 20;

/// The variables of this process. A blank one counts as unset.
pub fn process_variables() -> Variables {
    Arc::new(|name| values::bare(&std::env::var_os(name)?.to_string_lossy()))
}

/// These variables, and behind them those that the folder remembers.
pub fn folder_variables(root: &Path, own: Variables) -> Result<Variables, Fault> {
    let path = root.join(GOOGLE_VARIABLES);
    let remembered: BTreeMap<String, String> = match std::fs::read(&path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(own);
        }
        read => read.and_then(|json| Ok(serde_json::from_slice(&json)?)).map_err(|error| {
            let path = path.display();
            Fault::misconfigured(format!(
                "{path} cannot be read: {error}. Delete it and run `docket setup google`."
            ))
        })?,
    };
    Ok(Arc::new(move |name| own(name).or_else(|| remembered.get(name).cloned())))
}

pub struct FolderSecrets {
    pub root: PathBuf,
    pub variables: Variables,
}

impl FolderSecrets {
    /// `None` if nothing was ever saved for these books.
    pub fn saved_in(root: &Path) -> Option<PathBuf> {
        std::fs::read_to_string(root.join(SECRETS_POINTER)).ok().map(PathBuf::from)
    }

    fn given(&self, name: SecretName) -> Result<Option<String>, String> {
        let variable = variable_of(name.as_str());
        let advice = match name {
            SecretName::GoogleCredentials => "Correct it, or run `docket setup google`.",
            _ => "Correct it.",
        };
        match (name, (self.variables)(&variable)) {
            (SecretName::GoogleCredentials | SecretName::Config, Some(path)) => {
                text_file(&path).map(Some).map_err(|why| format!("{variable}: {why}. {advice}"))
            }
            (SecretName::Config, None) => {
                let Some(path) = if_present(&self.root.join(CONFIG_POINTER))? else {
                    return Ok(None);
                };
                text_file(&path)
                    .map(Some)
                    .map_err(|why| format!("The server's config file: {why}. Set {variable}."))
            }
            (_, value) => Ok(value),
        }
    }
}

#[async_trait]
impl Secrets for FolderSecrets {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        let text = self.given(name).and_then(|given| match (given, Self::saved_in(&self.root)) {
            (None, Some(folder)) => if_present(&folder.join(name.as_str())),
            (given, _) => Ok(given),
        });
        let text = text.map_err(Fault::misconfigured)?;
        Ok(text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(Into::into))
    }
}

fn if_present(path: &Path) -> Result<Option<String>, String> {
    match std::fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        read => read.map(Some).map_err(|error| {
            let advice = "Run Docket as the user who ran `docket setup`.";
            format!("Could not read {}: {error}. {advice}", path.display())
        }),
    }
}

/// In UTF-8, or in the UTF-16 that PowerShell writes.
pub fn text_file(path: &str) -> Result<String, String> {
    // People paste the contents in place of the path, and those must not be echoed.
    if path.starts_with('{') || path.contains('\n') {
        return Err("give the path of the file, not its contents".to_owned());
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SETTINGS_FILE_BYTES_MAX + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("could not read {}: {error}", one_line(path, 200)))?;
    if bytes.len() as u64 > SETTINGS_FILE_BYTES_MAX {
        return Err(format!("{path} is larger than 1 MB; check that it is the right file"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(format!("{path} is not UTF-8 text; save it as UTF-8")),
    }
}

#[cfg(test)]
mod tests {
    use docket_core::ports::ExposeSecret;

    use super::*;

    fn only(name: &'static str, value: &str) -> FolderSecrets {
        let value = value.to_owned();
        let variables: Variables = Arc::new(move |asked| (asked == name).then(|| value.clone()));
        FolderSecrets { root: PathBuf::from("no books"), variables }
    }

    #[tokio::test]
    async fn credentials_pasted_in_place_of_their_path_are_not_echoed() {
        let pasted = only("DOCKET_GOOGLE_CREDENTIALS", r#"{"private_key": "hush"}"#);
        let message = pasted.get(SecretName::GoogleCredentials).await.unwrap_err().message;
        assert!(message.contains("path") && !message.contains("hush"), "{message}");
    }

    #[tokio::test]
    async fn a_file_saved_by_windows_reads_as_the_same_text() {
        let utf16 = "\u{feff}a = \"é\"".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["\u{feff}a = \"é\"".as_bytes().to_vec(), utf16] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            let secrets = only("DOCKET_CONFIG", file.path().to_str().unwrap());
            let config = secrets.get(SecretName::Config).await.unwrap().unwrap();
            assert_eq!(config.expose_secret(), "a = \"é\"");
        }
    }
}
