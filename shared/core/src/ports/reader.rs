//! Reading a file.

use async_trait::async_trait;
use bytes::Bytes;
use jiff::civil::Date;

use crate::Fault;
use crate::job::Deadline;
use crate::media::Media;
use crate::reading::{Doubt, Piece, Reading};

#[derive(Debug, Clone)]
pub struct ReadRequest {
    pub bytes: Bytes,
    pub media: Media,
    /// In the user's time zone.
    pub today: Date,
    pub deadline: Deadline,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub name: String,
    pub bytes: Bytes,
    /// What its covering email gives cause to doubt, such as a note of new bank details.
    pub doubts: Vec<Doubt>,
}

#[async_trait]
pub trait Reader: Send + Sync {
    /// Reads and validates. Whatever is wrong with the file is in the reading. A fault means that
    /// a model was unavailable, or that the parser died ([`crate::FaultKind::Crashed`]).
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault>;

    /// The files attached to an email, without logos and signatures, in a stable order. With none,
    /// the email is itself the document. So is one that kills the parser.
    async fn attachments(&self, email: Bytes) -> Result<Vec<Attachment>, Fault>;

    /// Makes new files of the pages of these. The inner error says why they do not allow it.
    async fn rework(
        &self,
        files: Vec<Bytes>,
        how: Rework,
    ) -> Result<Result<Vec<Bytes>, String>, Fault>;
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Rework {
    /// One file for each piece.
    Split(Vec<Piece>),
    /// One PDF with every page.
    Join,
    /// A JPEG of each page, for people to look at.
    Pictures,
}
