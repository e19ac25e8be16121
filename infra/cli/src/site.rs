//! Where the books are, in a folder or in a stack, and the way into them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use docket_app::secrets::{FolderSecrets, folder_variables, process_variables};
use docket_app::{App, Finishing, Live, Ports, SystemClock, system_journal};
use docket_books::{Actor, Books, Caller, Settings};
use docket_core::ids::RequestId;
use docket_core::job::Deadline;
use docket_core::journal::Journal;
use docket_core::ports::{ExposeSecret, SecretName};
use docket_core::upload::{Person, Route};
use docket_embedded::Folder;
use docket_events::Config;
use docket_net::Network;

use crate::inputs::{cores, variable};

pub enum BooksLocation {
    Folder(PathBuf),
    Stack(String),
}

#[derive(Clone)]
pub struct Site {
    /// Its requests go to the books' queue. To see them done too, use [`Self::finishing`].
    pub books: Books,
    /// Whoever runs the command.
    pub actor: Actor,
    pub ports: Ports,
    pub location: Location,
}

#[derive(Clone)]
pub enum Location {
    Folder {
        root: PathBuf,
        folder: Box<Folder>,
    },
    #[cfg(feature = "aws")]
    Stack(Box<docket_aws::Aws>),
}

impl Site {
    pub async fn open(target: BooksLocation) -> anyhow::Result<Self> {
        let (ports, location) = match target {
            BooksLocation::Folder(root) => in_folder(root)?,
            BooksLocation::Stack(name) => in_stack(&name).await?,
        };
        let books = ports.books().await?;
        let actor = books.actor(Caller::Operator(this_user()))?;
        #[cfg(feature = "aws")]
        let ports = match ports.aws {
            None => Ports { aws: bedrock_access(books.settings()).await, ..ports },
            Some(_) => ports,
        };
        let mut site = Self { books, actor, ports, location };
        // A stack's sweep does this, since its worker may be older than this command.
        if site.folder().is_some_and(|(_, folder)| !folder.is_read_only()) {
            while !site.books.upgrade(Deadline::for_job_starting(site.journal().now())).await? {}
            // The upgrade may have named the intake channels.
            site.books = site.ports.books().await?;
        }
        Ok(site)
    }

    pub fn journal(&self) -> &Journal {
        &self.ports.journal
    }

    pub fn new_request(&self) -> RequestId {
        RequestId::new(format!("command/{}", self.journal().token()))
    }

    /// A stack's are its own, whatever this shell's variables say.
    pub fn settings(&self) -> &Settings {
        self.books.settings()
    }

    pub async fn app(&self) -> anyhow::Result<App> {
        self.check_config().await?;
        let app = App::new(self.ports.clone(), Arc::new(Live));
        app.wiring().await?;
        Ok(app)
    }

    pub async fn finishing(&self) -> anyhow::Result<Finishing> {
        self.check_config().await?;
        // One more than there are cores, since each document also waits for the disk.
        Ok(Finishing::new(&self.ports, Arc::new(Live), cores() + 1, self.actor.clone()).await?)
    }

    /// Work would only wait behind a broken file, so a folder's is refused before any starts.
    async fn check_config(&self) -> anyhow::Result<()> {
        if self.ports.is_folder
            && let Some(text) = self.ports.secrets.get(SecretName::Config).await?
            && let Err(errors) = Config::parse(text.expose_secret())
        {
            let line = errors.first().map_or(1, |error| error.line);
            anyhow::bail!(
                "DOCKET_CONFIG: the file has an error on line {line}. Run `docket config check` on it."
            );
        }
        Ok(())
    }

    /// `None` for a stack.
    pub fn root(&self) -> Option<&Path> {
        self.folder().map(|(root, _)| root)
    }

    pub fn folder(&self) -> Option<(&Path, &Folder)> {
        match &self.location {
            Location::Folder { root, folder } => Some((root, folder)),
            #[cfg(feature = "aws")]
            Location::Stack(_) => None,
        }
    }

    /// Where a person finds the stored file with this key.
    pub fn locate(&self, key: &str) -> String {
        match &self.location {
            Location::Folder { root, .. } => root.join(key).display().to_string(),
            #[cfg(feature = "aws")]
            Location::Stack(aws) => {
                format!("s3://{}/{key}", aws.variable("DOCKET_BUCKET").unwrap_or_default())
            }
        }
    }
}

fn in_folder(root: PathBuf) -> anyhow::Result<(Ports, Location)> {
    let variables = folder_variables(&root, process_variables())?;
    let secrets = Arc::new(FolderSecrets { root: root.clone(), variables: variables.clone() });
    let folder = Box::new(Folder::open(&root, Arc::new(SystemClock))?);
    let journal = system_journal(folder.journal.clone()).with_presence(folder.presence.clone());
    let (store, queue, http) =
        (folder.store.clone(), folder.queue.clone(), Arc::new(Network::default()));
    let ports = Ports {
        dead_letters: Some(queue.clone()),
        is_folder: true,
        ledger: Some(folder.ledger.clone()),
        ..Ports::new(journal, store, queue, secrets, variables, http)
    };
    Ok((ports, Location::Folder { root, folder }))
}

#[cfg(feature = "aws")]
async fn in_stack(name: &str) -> anyhow::Result<(Ports, Location)> {
    let aws = docket_aws::Aws::for_stack(name).await?;
    let (stack, http) = (aws.clone(), Arc::new(Network::default()));
    let variables = Arc::new(move |name: &str| stack.variable(name).map(str::to_owned));
    let (store, queue) = (Arc::new(aws.store()), Arc::new(aws.queue()));
    let (journal, secrets) =
        (system_journal(Arc::new(aws.journal())), aws.secrets(Arc::new(SystemClock)));
    let ports = Ports {
        aws: Some(aws.sdk_config().clone()),
        ..Ports::new(journal, store, queue, Arc::new(secrets), variables, http)
    };
    Ok((ports, Location::Stack(Box::new(aws))))
}

#[cfg(not(feature = "aws"))]
async fn in_stack(_name: &str) -> anyhow::Result<(Ports, Location)> {
    anyhow::bail!("This build has no AWS support. Build Docket with its default features.")
}

/// Only for a `bedrock:` model, since looking for AWS's settings takes time.
#[cfg(feature = "aws")]
pub async fn bedrock_access(settings: &Settings) -> Option<docket_aws::SdkConfig> {
    let model = settings.text("model")?.to_ascii_lowercase();
    if model.starts_with("bedrock") { Some(docket_aws::sdk_config().await) } else { None }
}

/// Whoever runs the command, by login name.
pub fn this_user() -> Person {
    let name = ["USER", "LOGNAME"].into_iter().find_map(variable);
    Person::new(Route::Command, name.unwrap_or_else(|| "the command line".to_owned()))
}
