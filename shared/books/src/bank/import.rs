//! The stream of one statement, from its bytes to its transactions and back out again.

use std::collections::BTreeMap;

use docket_bank::{Answers, Balances, Question};
use docket_core::journal::Stream;
use docket_core::typed::Period;
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::transaction::ImportId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportRequest {
    pub file_name: String,
    pub account: String,
    pub answers: Answers,
    pub by: Person,
}

/// What the file turned out to hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportContents {
    /// With those that the account remembered.
    pub answers: Answers,
    /// The account of each number that the file gives.
    pub accounts: BTreeMap<String, String>,
    pub transactions: usize,
    pub pending: usize,
    pub days: Option<Period>,
    pub balances: Balances,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum ImportStatus {
    #[default]
    Unknown,
    Importing,
    Imported,
    /// Nothing was stored. It is imported once it comes again with the answers.
    Open {
        questions: Vec<Question>,
    },
    Refused {
        reason: String,
    },
    Undoing,
    Undone,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Import {
    pub request: Option<ImportRequest>,
    pub at: Option<Timestamp>,
    pub status: ImportStatus,
    pub contents: Option<ImportContents>,
    /// Rises with each request to import it or to undo that.
    pub(crate) turn: u32,
    /// How many groups of equal rows are done.
    pub(crate) reached: usize,
    /// How many transactions no other statement shows. After an undo, how many went.
    pub changed: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ImportEvent {
    Requested { request: ImportRequest },
    UndoRequested { by: Person },
    Read { contents: ImportContents },
    Reached { groups: usize, changed: usize },
    Ended { status: ImportStatus },
}

impl Stream for Import {
    const KIND: &'static str = "import";
    type Id = ImportId;
    type Event = ImportEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &ImportEvent) {
        match event.clone() {
            ImportEvent::Requested { request } => {
                *self = Self {
                    request: Some(request),
                    at: Some(at),
                    status: ImportStatus::Importing,
                    turn: self.turn + 1,
                    ..Self::default()
                };
            }
            ImportEvent::UndoRequested { .. } => {
                self.turn += 1;
                (self.status, self.reached, self.changed) = (ImportStatus::Undoing, 0, 0)
            }
            ImportEvent::Read { contents } => self.contents = Some(contents),
            ImportEvent::Reached { groups, changed } => {
                (self.reached, self.changed) = (groups, self.changed + changed)
            }
            ImportEvent::Ended { status } => self.status = status,
        }
    }

    fn owes_work(&self) -> bool {
        matches!(self.status, ImportStatus::Importing | ImportStatus::Undoing)
    }
}

impl Import {
    pub fn store_key(id: &ImportId) -> String {
        format!("statements/{id}")
    }
}
