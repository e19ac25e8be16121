//! Open books, in a folder or in a stack.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use docket_app::{App, Ports, Settings, SystemClock, secrets_from, system_journal};
use docket_core::ids::ProcessId;
use docket_core::journal::Journal;
use docket_core::ports::Presence;
use docket_core::upload::{Person, Route};
use docket_embedded::Folder;
use docket_pipeline::Desk;
use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};

use crate::config_file::FolderSecrets;
use crate::context::{Target, variable};
use crate::google_link::{self, GoogleLink, WithGoogleCredentials};
use crate::saved::WithSavedSecrets;

#[derive(Clone)]
pub struct Books {
    /// A stack's are its own, whatever this shell's variables say.
    pub settings: Settings,
    pub ports: Ports,
    pub place: Place,
}

#[derive(Clone)]
pub enum Place {
    Folder {
        root: PathBuf,
        folder: Folder,
    },
    #[cfg(feature = "aws")]
    Stack(Box<docket_aws::Aws>),
}

impl Books {
    pub async fn open(target: Target) -> anyhow::Result<Self> {
        match target {
            Target::Folder(root) => Self::in_folder(root).await,
            Target::Stack(name) => Self::in_stack(&name).await,
        }
    }

    async fn in_folder(root: PathBuf) -> anyhow::Result<Self> {
        let google = GoogleLink::of(&root)?;
        let settings = Settings::from_variables(|name| google.variable(name))?;
        let own = secrets_from(|name| variable(name).filter(|_| name != google_link::CREDENTIALS))?;
        let secrets = Arc::new(WithGoogleCredentials {
            path: google.variable(google_link::CREDENTIALS),
            others: Arc::new(FolderSecrets { own, root: root.clone() }),
        });
        let secrets = Arc::new(WithSavedSecrets { given: secrets, root: root.clone() });
        let folder = Folder::open(&root, Arc::new(SystemClock))?;
        let journal = system_journal(folder.journal.clone()).with_presence(folder.presence.clone());
        let ports = Ports {
            dead_letters: Some(folder.queue.clone()),
            secrets_are_fixed: true,
            #[cfg(feature = "aws")]
            aws: bedrock_access(&settings).await,
            ledger: Some(folder.ledger.clone()),
            ..Ports::new(journal, folder.store.clone(), folder.queue.clone(), secrets)
        };
        Ok(Self { settings, ports, place: Place::Folder { root, folder } })
    }

    #[cfg(feature = "aws")]
    async fn in_stack(name: &str) -> anyhow::Result<Self> {
        let aws = docket_aws::Aws::for_stack(name).await?;
        let settings = Settings::from_variables(|name| aws.variable(name).map(str::to_owned))?;
        let journal = system_journal(Arc::new(aws.journal()));
        let secrets = Arc::new(aws.secrets(Arc::new(SystemClock)));
        let ports = Ports {
            aws: Some(aws.sdk_config().clone()),
            ..Ports::new(journal, Arc::new(aws.store()), Arc::new(aws.queue()), secrets)
        };
        Ok(Self { settings, ports, place: Place::Stack(Box::new(aws)) })
    }

    #[cfg(not(feature = "aws"))]
    async fn in_stack(_name: &str) -> anyhow::Result<Self> {
        anyhow::bail!("This build has no AWS support. Build Docket with its default features.")
    }

    pub fn journal(&self) -> &Journal {
        &self.ports.journal
    }

    /// Its requests go to the books' queue. To see them done too, use [`crate::finish::Finisher`].
    pub fn desk(&self) -> Desk {
        self.ports.desk(&self.settings)
    }

    pub async fn app(&self) -> anyhow::Result<App> {
        Ok(App::new(&self.settings, &self.ports).await?)
    }

    /// `None` for a stack.
    pub fn root(&self) -> Option<&Path> {
        self.folder().map(|(root, _)| root)
    }

    pub fn folder(&self) -> Option<(&Path, &Folder)> {
        match &self.place {
            Place::Folder { root, folder } => Some((root, folder)),
            #[cfg(feature = "aws")]
            Place::Stack(_) => None,
        }
    }

    /// Where a person finds the stored file with this key.
    pub fn locate(&self, key: &str) -> String {
        match &self.place {
            Place::Folder { root, .. } => root.join(key).display().to_string(),
            #[cfg(feature = "aws")]
            Place::Stack(aws) => {
                format!("s3://{}/{key}", aws.variable("DOCKET_BUCKET").unwrap_or_default())
            }
        }
    }

    pub fn this_process(&self) -> Option<ProcessId> {
        self.folder().map(|(_, folder)| folder.presence.this_process())
    }

    pub fn local_time(&self, at: Timestamp) -> ZonedDateTime {
        at.to_zoned_datetime(self.settings.policy.time_zone.clone())
    }

    pub fn today(&self) -> Date {
        self.settings.day_of(self.journal().now())
    }
}

/// Only for a `bedrock:` model, since looking for AWS's settings takes time.
#[cfg(feature = "aws")]
pub async fn bedrock_access(settings: &Settings) -> Option<docket_aws::SdkConfig> {
    let model = settings.model.as_ref()?.to_ascii_lowercase();
    if model.starts_with("bedrock") { Some(docket_aws::sdk_config().await) } else { None }
}

/// Whoever runs the command, by login name.
pub fn this_user() -> Person {
    let name = ["USER", "LOGNAME"].into_iter().find_map(variable);
    Person::new(Route::Command, name.unwrap_or_else(|| "the command line".to_owned()))
}
