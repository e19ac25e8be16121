//! Drive as a destination: one copy of each record, in year and month folders.

mod api;
mod create;
mod item;
mod upload;
mod verify;

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::filing::Filing;
use docket_core::ids::{DestinationId, RecordId};
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Journal, State};
use docket_core::ports::{Destination, Finding, Store};
use docket_core::{Fault, FaultKind};
pub use item::DriveItem;
use jiff::SignedDuration;
use serde_json::json;

use self::api::{DriveApi, DriveFile};
use self::create::NewItem;
use self::item::{DrivePath, ItemEvent, ItemKey};
use self::upload::DriveUpload;
use crate::FolderId;
use crate::client::Client;

/// Outlasts the job that sent a request, and the time that Google may take over it.
const SETTLING_TIME: SignedDuration = SignedDuration::from_mins(10);

/// A round is repeated only when a person or another worker changed something during it.
const ROUNDS_MAX: usize = 4;

#[derive(Clone)]
pub struct Drive {
    api: DriveApi,
    journal: Journal,
    store: Arc<dyn Store>,
    root: FolderId,
}

#[async_trait]
impl Destination for Drive {
    fn id(&self) -> DestinationId {
        DestinationId::new(format!("drive/{}", self.root))
    }

    async fn apply(&self, filing: &Filing, deadline: Deadline) -> Result<Option<String>, Fault> {
        let key = self.key("file", filing.record.as_str());
        let if_newer = |seen: &State<DriveItem>| {
            let is_newer = seen.facts.revision() < Some(filing.revision);
            (
                Vec::from_iter(
                    is_newer.then(|| ItemEvent::Placed { place: DrivePath::of(filing) }),
                ),
                (),
            )
        };
        let (state, ()) = self.journal.open(&key, if_newer).await?;

        let file = match self.current(&state.facts).await?.filter(|it| it.holds(&filing.original)) {
            Some(file) => {
                self.note_created(&key, state, &file).await?;
                file
            }
            None => {
                let place = &state.facts.place.clone().unwrap_or_else(|| DrivePath::of(filing));
                let folder = self.folder(&place.folders, deadline).await?;
                let content = NewItem::Copy { original: &filing.original, place };
                self.obtain(&key, state, &folder, content, deadline).await?
            }
        };
        Ok(Some(self.put_in_place(&key, file, deadline).await?.link()))
    }

    async fn verify(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        self.compare(expected, in_flux, repair).await
    }
}

impl Drive {
    pub fn new(client: Client, journal: Journal, store: Arc<dyn Store>, root: FolderId) -> Self {
        Self { api: DriveApi(client), journal, store, root }
    }

    fn key(&self, kind: &str, name: &str) -> ItemKey {
        ItemKey::new(format!("{}/{kind}/{name}", self.root))
    }

    /// Brings the file to the newest place in the journal, whichever revision the caller holds.
    /// A file that Docket has already named for that place stays as a person left it.
    async fn put_in_place(
        &self,
        key: &ItemKey,
        mut file: DriveFile,
        deadline: Deadline,
    ) -> Result<DriveFile, Fault> {
        for _ in 0..ROUNDS_MAX {
            let state = self.journal.load::<DriveItem>(key).await?;
            let is_due = |place: &DrivePath| file.trashed || !file.was_put_at(place);
            let Some(place) = state.facts.place.clone().filter(is_due) else { return Ok(file) };
            let folder = self.folder(&place.folders, deadline).await?;
            deadline.ensure(self.journal.now(), EFFECT_TIME)?;

            let if_still_newest = |seen: &State<DriveItem>| {
                let is_newest = seen.facts.revision() == Some(place.revision);
                (Vec::from_iter(is_newest.then_some(ItemEvent::Moving)), is_newest)
            };
            let (state, true) = self.journal.update_from(key, state, if_still_newest).await? else {
                continue;
            };
            let changes = json!({
                "name": place.name, "trashed": false,
                "appProperties": {"revision": place.revision.to_string(), "place": place.fingerprint()},
            });
            let moved = self.api.update(&file, &changes, &folder.id).await;
            if !moved.as_ref().is_err_and(|fault| fault.kind == FaultKind::Outage) {
                self.journal.update_from(key, state, |_| (vec![ItemEvent::Moved], ())).await?;
            }
            file = moved?;
        }
        Err(keeps_changing())
    }

    /// Uploads bytes, since a service account can make a folder where it cannot store a file.
    pub async fn check(&self) -> Result<String, Fault> {
        let root = self.root().await?;
        let upload = DriveUpload {
            api: &self.api,
            journal: &self.journal,
            deadline: Deadline::for_job_starting(self.journal.now()),
            metadata: &json!({"name": "Docket upload check.txt", "parents": [root.id]}),
            mime_type: "text/plain",
            bytes: Bytes::from_static(b"Docket can upload here. This file can be deleted.\n"),
        };
        let file = upload.send().await?;
        self.api.update(&file, &json!({"trashed": true}), &root.id).await?;
        Ok(format!("can upload to the folder {:?}", root.name))
    }
}

/// Looks again at a file whose earlier rename may have landed after its latest one.
pub async fn recheck(
    journal: &Journal,
    drive: Option<&Drive>,
    key: &ItemKey,
    deadline: Deadline,
) -> Result<(), Fault> {
    let Acquisition::Won(mut lease) = journal.acquire::<DriveItem>(key, deadline).await? else {
        return Ok(());
    };
    let item = lease.facts().clone();
    let drive = drive.filter(|drive| key.as_str().starts_with(&format!("{}/", drive.root)));
    let drive = drive.filter(|_| lease.exhausted(ATTEMPTS_MAX).is_none());
    let wait =
        (item.overtaken_at.unwrap_or_default() + SETTLING_TIME).duration_since(journal.now());
    let attempt = async {
        if wait.is_positive() {
            return Err(Fault::busy("An earlier rename in Google Drive may still land.", wait));
        }
        if let Some(drive) = drive
            && let Some(file) = drive.current(&item).await?
        {
            drive.put_in_place(key, file, deadline).await?;
        }
        lease.record([ItemEvent::Rechecked { revision: item.revision().unwrap_or_default() }]).await
    };
    let result = attempt.await;
    lease.finish(result).await.map(drop)
}

fn keeps_changing() -> Fault {
    Fault::outage(
        "The file in Google Drive changed each time Docket looked. Docket will try again.",
    )
}
