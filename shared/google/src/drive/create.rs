//! Making a file or folder once, under an id that is journalled first.

use docket_core::Fault;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::State;
use docket_core::media::Original;
use jiff::SignedDuration;
use serde_json::json;

use super::api::{DriveFile, FOLDER_TYPE};
use super::item::{DEPTH_MAX, DriveId, DriveItem, DrivePath, ItemEvent, ItemKey};
use super::upload::DriveUpload;
use super::{Drive, ROUNDS_MAX, SETTLING_TIME, keeps_changing};
use crate::client::GoogleFailure;

#[derive(Clone, Copy)]
pub enum NewItem<'a> {
    Folder { name: &'a str },
    Copy { original: &'a Original, place: &'a DrivePath },
}

impl NewItem<'_> {
    /// A trashed copy is taken out again. A trashed folder is left, with whatever else is in it.
    fn is_served_by(self, file: &DriveFile) -> bool {
        match self {
            Self::Folder { .. } => file.is_folder() && !file.trashed,
            Self::Copy { original, .. } => file.holds(original),
        }
    }
}

impl Drive {
    pub(super) async fn root(&self) -> Result<DriveFile, Fault> {
        let root = self.api.get(&DriveId::new(self.root.to_string())).await?;
        match (root.is_folder(), root.trashed) {
            (true, false) => Ok(root),
            (false, _) => Err(Fault::misconfigured(
                "DOCKET_DRIVE_FOLDER names a file in Google Drive. Give a folder's address.",
            )),
            (true, true) => Err(Fault::misconfigured(
                "The Google Drive folder is in the trash. Restore it, or change DOCKET_DRIVE_FOLDER.",
            )),
        }
    }

    /// The folder at this path, made if need be.
    pub(super) async fn folder(
        &self,
        path: &[String],
        deadline: Deadline,
    ) -> Result<DriveFile, Fault> {
        let Some((name, above)) = path.split_last() else { return self.root().await };
        let (key, content) = (self.key("folder", &path.join("/")), NewItem::Folder { name });
        let state = self.journal.load::<DriveItem>(&key).await?;
        if let Some(folder) =
            self.current(&state.facts).await?.filter(|it| content.is_served_by(it))
        {
            self.note_created(&key, state, &folder).await?;
            return Ok(folder);
        }
        // This reaches the root before any id is given up, so lost access is not taken for deletion.
        let parent = Box::pin(self.folder(above, deadline)).await?;
        self.obtain(&key, state, &parent, content, deadline).await
    }

    pub(super) async fn current(&self, item: &DriveItem) -> Result<Option<DriveFile>, Fault> {
        match &item.id {
            Some(id) => self.api.get_if_any(id).await,
            None => Ok(None),
        }
    }

    pub(super) async fn obtain(
        &self,
        key: &ItemKey,
        mut state: State<DriveItem>,
        parent: &DriveFile,
        content: NewItem<'_>,
        deadline: Deadline,
    ) -> Result<DriveFile, Fault> {
        for _ in 0..ROUNDS_MAX {
            if let Some(file) = self.create_or_get(&state.facts, parent, content, deadline).await? {
                self.note_created(key, state, &file).await?;
                return Ok(file);
            }
            let candidates = self.adoptable(parent, content).await?;
            let given_up = state.facts.id.clone();
            let is_usable =
                |it: &DriveFile| content.is_served_by(it) && Some(&it.id) != given_up.as_ref();
            let events = match candidates.into_iter().find(is_usable) {
                Some(file) => vec![ItemEvent::Assigned { id: file.id }, ItemEvent::Created],
                None => vec![ItemEvent::Assigned { id: self.api.generate_id().await? }],
            };
            let unless_another_was_first = |seen: &State<DriveItem>| {
                (if seen.facts.id == given_up { events.clone() } else { Vec::new() }, ())
            };
            (state, ()) = self.journal.update_from(key, state, unless_another_was_first).await?;
        }
        Err(keeps_changing())
    }

    /// What a person or earlier books put there, or these books before they were restored. A copy
    /// may then be in any of Docket's folders.
    async fn adoptable(
        &self,
        parent: &DriveFile,
        content: NewItem<'_>,
    ) -> Result<Vec<DriveFile>, Fault> {
        let record = match content {
            NewItem::Copy { original, .. } => original.record(),
            NewItem::Folder { name } => {
                let conditions = [format!("name='{name}'"), format!("mimeType='{FOLDER_TYPE}'")];
                return self.api.children(parent, &conditions).await;
            }
        };
        let condition = format!("appProperties has {{ key='record' and value='{record}' }}");
        let mut copies = Vec::new();
        for file in self.api.search(parent, &[condition]).await? {
            if self.api.is_below(&file, &self.root.to_string(), DEPTH_MAX).await? {
                copies.push(file);
            }
        }
        Ok(copies)
    }

    /// `None` when the item needs a new id.
    async fn create_or_get(
        &self,
        item: &DriveItem,
        parent: &DriveFile,
        content: NewItem<'_>,
        deadline: Deadline,
    ) -> Result<Option<DriveFile>, Fault> {
        let Some(id) = &item.id else { return Ok(None) };
        let mut may_be_appearing = false;
        if !item.was_created {
            match self.create(id, parent, content, deadline).await {
                Ok(file) if content.is_served_by(&file) => return Ok(Some(file)),
                Ok(_) => {
                    return Err(Fault::outage(
                        "Google Drive did not keep what Docket sent. Docket will try again.",
                    ));
                }
                Err(failure) if failure.status == Some(409) => {
                    may_be_appearing = self.journal.now() < item.assigned_at + SETTLING_TIME;
                }
                Err(failure) if failure.is(400, "fileIdNotUsable") => {}
                Err(failure) => return Err(failure.fault),
            }
        }
        match self.api.get_if_any(id).await? {
            None if may_be_appearing => Err(Fault::busy(
                "Google Drive has the file but does not show it yet.",
                SignedDuration::from_secs(30),
            )),
            file => Ok(file.filter(|file| content.is_served_by(file))),
        }
    }

    async fn create(
        &self,
        id: &DriveId,
        parent: &DriveFile,
        content: NewItem<'_>,
        deadline: Deadline,
    ) -> Result<DriveFile, GoogleFailure> {
        deadline.ensure(self.journal.now(), EFFECT_TIME)?;
        let (original, place) = match content {
            NewItem::Copy { original, place } => (original, place),
            NewItem::Folder { name } => {
                let metadata = json!({"id": id, "name": name, "mimeType": FOLDER_TYPE, "parents": [parent.id]});
                return self.api.create_folder(&metadata).await;
            }
        };
        let bytes = self.store.get(&original.store_key()).await?;
        let bytes = bytes.filter(|bytes| Original::of(bytes).as_ref() == Ok(original)).ok_or_else(
            || {
                Fault::misconfigured(format!(
                    "{} is missing or damaged. Restore it from a backup.",
                    original.store_key()
                ))
            },
        )?;
        let mime_type = original.media.mime_type();
        let metadata = &json!({
            "id": id, "name": place.name, "mimeType": mime_type, "parents": [parent.id],
            "appProperties": {
                "record": original.record(), "revision": place.revision.to_string(),
                "place": place.fingerprint(),
            },
        });
        DriveUpload { api: &self.api, journal: &self.journal, deadline, metadata, mime_type, bytes }
            .send()
            .await
    }

    pub(super) async fn note_created(
        &self,
        key: &ItemKey,
        state: State<DriveItem>,
        file: &DriveFile,
    ) -> Result<(), Fault> {
        let if_news = |seen: &State<DriveItem>| {
            let is_news = !seen.facts.was_created && seen.facts.id.as_ref() == Some(&file.id);
            (Vec::from_iter(is_news.then_some(ItemEvent::Created)), ())
        };
        self.journal.update_from(key, state, if_news).await.map(drop)
    }
}
