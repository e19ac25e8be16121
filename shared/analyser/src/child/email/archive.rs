//! The members of a ZIP archive. Their paths serve as names only: nothing is written to disk.

use std::io::{Cursor, Read};

use docket_core::media::{FILE_BYTES_MAX, Media, Refusal, is_system_litter};
use docket_core::reading::Reading;
use zip::CompressionMethod::{Deflated, Stored};
use zip::{ZipArchive, ZipWriter};

use super::{InnerFile, Unpacker};

/// A small firm's bills of a year.
const MEMBERS_MAX: usize = 500;
/// Four times the largest file, since scans hardly shrink.
const UNPACKED_BYTES_MAX: usize = 200 << 20;
const DEPTH_MAX: usize = 3;

type ZipReader<'a> = ZipArchive<Cursor<&'a [u8]>>;

#[derive(Debug, Clone, Copy)]
pub enum Unopened {
    Damaged,
    Empty,
    Office,
    RepeatedName,
    Locked,
    Unsupported,
    MemberTooLarge,
    TooManyMembers,
    TooLarge,
    TooDeep,
}

/// What the archives in one file have used, so that nesting them multiplies nothing.
#[derive(Default)]
pub struct Allowance {
    members: usize,
    bytes: usize,
    depth: usize,
    was_too_deep: bool,
}

impl Allowance {
    fn check(&self) -> Result<(), Unopened> {
        match self {
            Self { was_too_deep: true, .. } => Err(Unopened::TooDeep),
            Self { members, .. } if *members > MEMBERS_MAX => Err(Unopened::TooManyMembers),
            Self { bytes, .. } if *bytes > UNPACKED_BYTES_MAX => Err(Unopened::TooLarge),
            _ => Ok(()),
        }
    }
}

impl Unpacker {
    /// Emails and archives among the members give their own parts.
    pub(super) fn members(&mut self, file: &[u8]) -> Result<Vec<InnerFile>, Unopened> {
        self.allowance.was_too_deep |= self.allowance.depth == DEPTH_MAX;
        self.allowance.check()?;
        let mut archive = ZipArchive::new(Cursor::new(file)).map_err(|_| Unopened::Damaged)?;
        if let Some(cause) = Unopened::of_stand_in(&archive) {
            return Err(cause);
        }
        if archive.index_for_name("[Content_Types].xml").is_some() {
            return Err(Unopened::Office);
        }
        // Only the last of them could be read, and the others would be lost without a word.
        if archive.has_duplicate_names() {
            return Err(Unopened::RepeatedName);
        }
        self.allowance.depth += 1;
        let parts = self.take_members(&mut archive);
        self.allowance.depth -= 1;
        parts
    }

    fn take_members(&mut self, archive: &mut ZipReader) -> Result<Vec<InnerFile>, Unopened> {
        let wanted = |(index, path): (usize, Result<_, _>)| {
            let path: std::borrow::Cow<str> = path.unwrap_or_default();
            let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
            let is_file =
                !path.ends_with(['/', '\\']) && !path.split(['/', '\\']).any(is_system_litter);
            is_file.then(|| (index, if name.is_empty() { "member" } else { name }.to_owned()))
        };
        let members: Vec<_> = archive.file_names().enumerate().filter_map(wanted).collect();
        self.allowance.members += members.len();
        self.allowance.check()?;

        let mut parts = Vec::new();
        for (index, name) in &members {
            let mut bytes = Vec::new();
            let unpacked = unpack(archive, *index, &mut bytes);
            self.allowance.bytes += bytes.len();
            match unpacked {
                Ok(()) => self.open(InnerFile::new(name, bytes), &mut parts),
                Err(cause) => {
                    let checksum = archive.by_index_raw(*index).map_or(0, |member| member.crc32());
                    parts.push(InnerFile::new(name, stand_in(cause, name, checksum)));
                }
            }
            self.allowance.check()?;
        }
        self.drop_twins(&mut parts);
        match parts.len() {
            0 => Err(Unopened::Empty),
            1..=MEMBERS_MAX => Ok(parts),
            _ => Err(Unopened::TooManyMembers),
        }
    }

    fn open(&mut self, part: InnerFile, parts: &mut Vec<InnerFile>) {
        let Ok(media @ (Media::Email | Media::Zip)) = Media::of(&part.bytes) else {
            return parts.push(part);
        };
        let inner = self.parts(&part.bytes);
        if inner.is_empty() {
            parts.push(part);
        } else if media == Media::Email && super::mailbox::emails(&part.bytes, 2).is_some() {
            inner.into_iter().for_each(|email| self.open(email, parts));
        } else {
            parts.extend(inner);
        }
    }
}

/// The size that a member claims is not trusted.
fn unpack(archive: &mut ZipReader, index: usize, bytes: &mut Vec<u8>) -> Result<(), Unopened> {
    let bytes_max = FILE_BYTES_MAX as u64;
    match archive.by_index_raw(index).map_err(|_| Unopened::Damaged)? {
        member if member.encrypted() => return Err(Unopened::Locked),
        member if member.size() > bytes_max => return Err(Unopened::MemberTooLarge),
        member if ![Stored, Deflated].contains(&member.compression()) => {
            return Err(Unopened::Unsupported);
        }
        _ => {}
    }
    let member = archive.by_index(index).map_err(|_| Unopened::Damaged)?;
    match member.take(bytes_max + 1).read_to_end(bytes) {
        Ok(0..=FILE_BYTES_MAX) => Ok(()),
        Ok(_) => Err(Unopened::MemberTooLarge),
        Err(_) => Err(Unopened::Damaged),
    }
}

/// Stands for a member that cannot be unpacked: an empty archive, whose comment gives the cause
/// when it is read. The member's name and checksum keep it from being taken for another's repeat.
fn stand_in(cause: Unopened, name: &str, checksum: u32) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let written = writer.set_comment(format!("{}{checksum:08x} {name}", cause.mark()));
    written.and_then(|()| writer.finish()).map(Cursor::into_inner).unwrap_or_default()
}

impl Unopened {
    fn mark(self) -> String {
        format!("Docket: {self:?} ")
    }

    fn of_stand_in(archive: &ZipReader) -> Option<Self> {
        let causes = [Self::Damaged, Self::Locked, Self::Unsupported, Self::MemberTooLarge];
        causes
            .into_iter()
            .find(|it| archive.is_empty() && archive.comment().starts_with(it.mark().as_bytes()))
    }
}

impl From<Unopened> for Reading {
    fn from(cause: Unopened) -> Self {
        let refused = |fault: &str| Self::refused(format!("{fault}, and none was read. Split it."));
        match cause {
            Unopened::Damaged => Self::refused(
                "The ZIP archive is damaged or cut short. Download it again, or send the file itself.",
            ),
            Unopened::Empty => {
                Self::refused("The ZIP archive holds no files. Send the bills themselves.")
            }
            Unopened::RepeatedName => Self::refused(
                "The ZIP archive holds several files of one name, and none was read. \
                 Unpack it, keeping each, and send the files.",
            ),
            Unopened::Office => Self::refused(Refusal::Office.to_string()),
            Unopened::Locked => Self::refused(
                "The ZIP archive needs a password. Unpack it, and send the file itself.",
            ),
            Unopened::Unsupported => Self::refused(
                "The ZIP archive is packed in a way that Docket does not read. Unpack it, and send the file itself.",
            ),
            Unopened::MemberTooLarge => Self::refused(Refusal::TooLarge.to_string()),
            Unopened::TooManyMembers => refused("The ZIP archive has more than 500 files"),
            Unopened::TooLarge => refused("The ZIP archive's files unpack to more than 200 MB"),
            Unopened::TooDeep => Self::refused(
                "The ZIP archives or emails lie more than 3 deep in each other, and no file was read. \
                 Unpack them, and send the files.",
            ),
        }
    }
}
