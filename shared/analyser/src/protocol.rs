//! What the parent and its child say to each other.
//!
//! A message is a count of frames and then each frame, all prefixed with 32-bit lengths. The first
//! frame is JSON; the rest are files or pictures.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use bytes::Bytes;
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_core::media::Media;
use docket_core::ports::Rework;
use docket_core::reading::{Doubt, Reading};
use docket_core::{Fault, FaultKind};
use docket_models::PictureLimits;
use docket_reader::{Preferences, Text};
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::remarks::Remarks;

/// The parent trusts a child no further than the file that it parsed.
const REPORT_BYTES_MAX: usize = 256 << 20;
const REPORT_FRAMES_MAX: usize = 2000;

/// Followed by its files.
#[derive(Serialize, Deserialize)]
pub enum ChildTask {
    Read(Box<Order>),
    Unpack { opens_attachments: bool },
    ReadStatement(Answers),
    Rework { how: Rework, ocr_models: Option<PathBuf> },
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub media: Media,
    pub today: Date,
    pub preferences: Preferences,
    pub ocr_models: Option<PathBuf>,
    /// Set if there is a model to show the pages to.
    pub picture_limits: Option<PictureLimits>,
}

#[derive(Serialize, Deserialize)]
pub enum ChildReport {
    /// Final: there is no model, or none could add anything.
    Read(Box<Reading>),
    /// Followed by the pages as JPEG.
    ForModel(Box<Findings>),
    /// Followed by the files.
    Unpacked {
        /// Each file's name, and what its covering email gives cause to doubt.
        parts: Vec<(String, Vec<Doubt>)>,
    },
    Statement(Result<Statement, UnreadStatement>),
    /// Followed by the new files.
    Reworked(Result<(), String>),
    Failed(Fault),
}

#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub text: Text,
    /// What the rules alone make of the text.
    pub by_rules: Reading,
    /// An email's text, which takes the place of pages.
    pub body: Option<String>,
    pub remarks: Remarks,
    pub pages_unseen: usize,
}

impl ChildReport {
    pub fn into_fault(self) -> Fault {
        match self {
            Self::Failed(fault) => fault,
            _ => Fault::new(FaultKind::Crashed, "The parser's answer made no sense."),
        }
    }
}

fn encode(header: &impl Serialize, files: Vec<Bytes>) -> io::Result<Vec<Bytes>> {
    let length =
        |length: usize| u32::try_from(length).map(u32::to_be_bytes).map_err(io::Error::other);
    let json = serde_json::to_vec(header)?;
    let start = [&length(1 + files.len())?[..], &length(json.len())?, &json].concat();
    let mut pieces = vec![start.into()];
    for file in files {
        pieces.extend([Bytes::copy_from_slice(&length(file.len())?), file]);
    }
    Ok(pieces)
}

fn decode<T: DeserializeOwned>(frames: Vec<Bytes>) -> io::Result<(T, Vec<Bytes>)> {
    let mut frames = frames.into_iter();
    Ok((serde_json::from_slice(&frames.next().unwrap_or_default())?, frames.collect()))
}

pub async fn send_task(
    to: &mut (impl AsyncWrite + Unpin),
    task: &ChildTask,
    files: Vec<Bytes>,
) -> io::Result<()> {
    for piece in encode(task, files)? {
        to.write_all(&piece).await?;
    }
    to.flush().await
}

pub fn receive_task(from: &mut impl Read) -> io::Result<(ChildTask, Vec<Bytes>)> {
    fn length(from: &mut impl Read) -> io::Result<usize> {
        let mut bytes = [0; 4];
        from.read_exact(&mut bytes)?;
        Ok(u32::from_be_bytes(bytes) as usize)
    }
    let mut frames = Vec::new();
    for _ in 0..length(from)? {
        let mut frame = vec![0; length(from)?];
        from.read_exact(&mut frame)?;
        frames.push(frame.into());
    }
    decode(frames)
}

pub fn send_report(to: &mut impl Write, report: &ChildReport, files: Vec<Bytes>) -> io::Result<()> {
    encode(report, files)?.iter().try_for_each(|piece| to.write_all(piece))?;
    to.flush()
}

pub async fn receive_report(
    from: &mut (impl AsyncRead + Unpin),
) -> io::Result<(ChildReport, Vec<Bytes>)> {
    let count = from.read_u32().await? as usize;
    if count > REPORT_FRAMES_MAX {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let (mut frames, mut room) = (Vec::new(), REPORT_BYTES_MAX);
    for _ in 0..count {
        let length = from.read_u32().await? as usize;
        room = room.checked_sub(length).ok_or(io::ErrorKind::InvalidData)?;
        let mut frame = vec![0; length];
        from.read_exact(&mut frame).await?;
        frames.push(frame.into());
    }
    decode(frames)
}
