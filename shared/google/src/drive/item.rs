//! The stream of one file or folder in Drive.

use docket_core::filing::{Filing, Role};
use docket_core::identity;
use docket_core::ids::hashed_key;
use docket_core::journal::Stream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const VOIDED_FOLDER: &str = "voided";

/// `voided/2026/03`
pub const DEPTH_MAX: usize = 3;

identity!(
    /// Drive's id of a file or folder.
    DriveId
);
identity!(
    /// `<root>/file/<record>` or `<root>/folder/<path>`
    ItemKey
);

/// Where a file belongs at one revision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DrivePath {
    pub revision: u32,
    pub folders: Vec<String>,
    pub name: String,
}

impl DrivePath {
    pub fn of(filing: &Filing) -> Self {
        let mut folders = filing.placement.folders();
        if filing.placement.role == Role::Withdrawn {
            folders.insert(0, VOIDED_FOLDER.to_owned());
        }
        Self {
            revision: filing.revision,
            folders,
            name: filing.placement.file_name(&filing.original),
        }
    }

    /// Short enough for one of a file's properties.
    pub fn fingerprint(&self) -> String {
        hashed_key([self.folders.join("/").as_str(), self.name.as_str()])
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ItemEvent {
    Placed {
        place: DrivePath,
    },
    /// Every attempt creates under this id. It retires the one before.
    Assigned {
        id: DriveId,
    },
    Created,
    /// A rename is about to be sent.
    Moving,
    /// That rename is known to have landed or to have been refused.
    Moved,
    Rechecked {
        revision: u32,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DriveItem {
    pub(super) id: Option<DriveId>,
    pub(super) assigned_at: Timestamp,
    pub(super) was_created: bool,
    /// Ids whose file was deleted or overwritten, or whose folder was trashed.
    pub(super) retired: Vec<DriveId>,
    /// The newest that any worker was asked for. Folders have none.
    pub(super) place: Option<DrivePath>,
    moves_in_doubt: u32,
    /// When a newer place overtook a rename that may yet land. Drive has no precondition that
    /// would stop it, so the file is looked at again once that can no longer happen.
    pub(super) overtaken_at: Option<Timestamp>,
}

impl Stream for DriveItem {
    const KIND: &'static str = "drive";
    type Id = ItemKey;
    type Event = ItemEvent;

    fn apply(&mut self, at: Timestamp, event: &ItemEvent) {
        match event {
            ItemEvent::Placed { place } => {
                self.place = Some(place.clone());
                if self.moves_in_doubt > 0 {
                    self.overtaken_at = Some(at);
                }
            }
            ItemEvent::Assigned { id } => {
                self.retired.extend(self.id.replace(id.clone()));
                (self.assigned_at, self.was_created) = (at, false);
            }
            ItemEvent::Created => self.was_created = true,
            ItemEvent::Moving => self.moves_in_doubt += 1,
            ItemEvent::Moved => self.moves_in_doubt = self.moves_in_doubt.saturating_sub(1),
            ItemEvent::Rechecked { revision } => {
                if self.revision() == Some(*revision) {
                    self.overtaken_at = None;
                }
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.overtaken_at.is_some()
    }
}

impl DriveItem {
    pub(super) fn revision(&self) -> Option<u32> {
        self.place.as_ref().map(|place| place.revision)
    }
}
