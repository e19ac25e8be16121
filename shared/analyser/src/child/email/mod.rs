//! The documents in an email, a mailbox or a ZIP archive.

mod archive;
mod bank_change;
mod contents;
mod encodings;
mod html;
mod letter;
mod mailbox;
mod text;
mod trimmings;

use std::cell::OnceCell;

use bytes::Bytes;
use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::media::Media;
use docket_core::reading::{Doubt, Reading, Verdict};
use docket_core::text::one_line;
use docket_reader::Forwarder;
use jiff::civil::Date;
use mail_parser::MessageParser;

use self::archive::{Allowance, Unopened};
use self::contents::PartContents;
use self::text::Writing;
use crate::remarks::{Logos, Remarks};

/// Of an email's attachments, and of a mailbox's emails.
const PARTS_MAX: usize = 100;
/// About fifty pages.
const BODY_BYTES_MAX: usize = 200_000;
/// Marks the part that stands for an email's logos, and names them.
const LOGOS_HEADER: &str = "X-Docket-Logos";
/// Marks the part that holds the text of an email with attachments.
const TEXT_HEADER: &str = "X-Docket-Text";

/// A file that came inside another.
pub struct InnerFile {
    pub name: String,
    pub bytes: Bytes,
    pub doubts: Vec<Doubt>,
    /// Made here from an email's text or logos, and not attached by its sender.
    is_made: bool,
    holds: OnceCell<PartContents>,
}

impl InnerFile {
    fn new(name: &str, bytes: impl Into<Bytes>) -> Self {
        let (name, bytes) = (one_line(name, FIELD_CHARS_MAX), bytes.into());
        Self { name, bytes, doubts: Vec::new(), is_made: false, holds: OnceCell::new() }
    }
}

/// Takes one file apart, with one allowance for all the archives in it.
#[derive(Default)]
struct Unpacker {
    /// Without this, no part is read to see what it holds.
    opens_attachments: bool,
    allowance: Allowance,
}

/// A mailbox's emails, an archive's members, or an email's attachments and then whatever else in it
/// may be a bill. A kind of file that Docket does not read is included, so that it is refused in
/// plain sight. Past a limit there are none, and reading the file then refuses it.
pub fn parts(file: &[u8], opens_attachments: bool) -> Vec<InnerFile> {
    Unpacker { opens_attachments, ..Unpacker::default() }.parts(file)
}

impl Unpacker {
    fn parts(&mut self, file: &[u8]) -> Vec<InnerFile> {
        if Media::of(file) == Ok(Media::Zip) {
            return self.members(file).unwrap_or_default();
        }
        if Media::of(file) == Ok(Media::Signed) {
            let signed = encodings::signed_content(file);
            return Vec::from_iter(signed.map(|bytes| InnerFile::new("signed document", bytes)));
        }
        if let Some(emails) = mailbox::emails(file, PARTS_MAX + 1) {
            let named = |(number, email)| InnerFile::new(&format!("email {number}"), email);
            let is_within_limit = emails.len() <= PARTS_MAX;
            return (1..).zip(emails).filter(|_| is_within_limit).map(named).collect();
        }
        let message = MessageParser::default().parse(file);
        let letter = message.and_then(|message| self.letter(&message).ok());
        let mut parts = letter.map(|letter| letter.parts).unwrap_or_default();
        // Positions are in stored delivery keys, so these come after every attachment.
        parts.sort_by_key(|part| part.is_made);
        parts
    }

    fn holds<'a>(&self, part: &'a InnerFile) -> &'a PartContents {
        let look = || {
            if self.opens_attachments {
                PartContents::of(&part.bytes)
            } else {
                PartContents::NoBill
            }
        };
        part.holds.get_or_init(look)
    }

    /// Leaves one of an e-invoice and the PDF that shows it: the PDF if it has the XML inside it.
    fn drop_twins(&self, parts: &mut Vec<InnerFile>) {
        let of = |media| {
            let parts = parts.iter().enumerate();
            parts.filter(|(_, part)| Media::of(&part.bytes) == Ok(media)).collect::<Vec<_>>()
        };
        let (mut pdfs, mut dropped) = (of(Media::Pdf), Vec::new());
        for (xml_at, xml) in of(Media::Xml) {
            if let Some(at) =
                pdfs.iter().position(|(_, pdf)| self.holds(xml).is_twin(self.holds(pdf)))
            {
                let (pdf_at, pdf) = pdfs.remove(at);
                let is_hybrid =
                    matches!(self.holds(pdf), PartContents::Bill { is_exact: true, .. });
                dropped.push(if is_hybrid { (xml_at, pdf_at) } else { (pdf_at, xml_at) });
            }
        }
        // One that came with a doubt of its own stays, so that the doubt is seen.
        dropped.retain(|(gone, kept)| parts[*gone].doubts == parts[*kept].doubts);
        let mut positions = 0..;
        parts.retain(|_| positions.next().is_some_and(|at| dropped.iter().all(|it| it.0 != at)));
    }
}

/// Why an archive is read as a document. A sound one is, only where it lies too deep to unpack.
pub fn unopened_archive(file: &[u8]) -> Reading {
    Unpacker::default().members(file).err().unwrap_or(Unopened::TooDeep).into()
}

/// Why an email's text is not read.
pub enum UnreadEmail {
    Damaged,
    TooManyAttachments,
    TooLong,
    HasAttachments,
    TooManyEmails,
    IsMailbox,
    OnlyPictures(Logos),
}

impl From<UnreadEmail> for Reading {
    fn from(cause: UnreadEmail) -> Self {
        match cause {
            UnreadEmail::Damaged => {
                Self::refused("The email is damaged. Save it again as a .eml file.")
            }
            UnreadEmail::TooManyAttachments => Self::refused(
                "The email has more than 100 attachments. Send them in several emails.",
            ),
            UnreadEmail::TooLong => Self::refused(
                "The email's text is longer than 200 KB. Print the bill to PDF and send that.",
            ),
            UnreadEmail::HasAttachments => Self::unreadable(
                "The email's attachments could not be taken out. Save them and send those.",
            ),
            UnreadEmail::TooManyEmails => Self::refused(
                "The mailbox has more than 100 emails, and none was read. \
                 Split it, or save them as .eml files.",
            ),
            UnreadEmail::IsMailbox => Self::refused(
                "The mailbox's emails could not be taken out, and none was read. \
                 Send it by itself, or save them as .eml files.",
            ),
            UnreadEmail::OnlyPictures(logos) => {
                Self { verdict: Verdict::NotABill { reason: logos.note() }, ..Self::default() }
            }
        }
    }
}

pub struct Body {
    pub text: String,
    pub remarks: Remarks,
}

/// The text of an email without attachments. The sender and the date are left out: on a forwarded
/// receipt they are the user's own.
pub fn body(email: &[u8]) -> Result<Body, UnreadEmail> {
    if let Some(emails) = mailbox::emails(email, PARTS_MAX + 1) {
        let is_too_large = emails.len() > PARTS_MAX;
        return Err(if is_too_large { UnreadEmail::TooManyEmails } else { UnreadEmail::IsMailbox });
    }
    let message = MessageParser::default().parse(email).ok_or(UnreadEmail::Damaged)?;
    let letter = Unpacker::default().letter(&message)?;
    if !letter.parts.is_empty() {
        return Err(UnreadEmail::HasAttachments);
    }
    let writing = Writing::of(&message);
    if writing.text.len() > BODY_BYTES_MAX {
        return Err(UnreadEmail::TooLong);
    }
    let stood_for = message.header_raw(LOGOS_HEADER).filter(|_| writing.text.trim().is_empty());
    if let Some(logos) = stood_for.and_then(Logos::named) {
        return Err(UnreadEmail::OnlyPictures(logos));
    }
    let logos = letter.logos.filter(|_| !writing.is_a_bill());
    let is_beside_attachments = message.header_raw(TEXT_HEADER).is_some();
    let forwarder = message.header_raw("From").zip(message.subject());
    let forwarder = forwarder.and_then(|(from, subject)| Forwarder::of(from.trim(), subject));
    let sent =
        message.date().and_then(|it| Date::new(it.year as i16, it.month as i8, it.day as i8).ok());
    Ok(Body {
        text: writing.text,
        remarks: Remarks { logos, forwarder, sent, is_beside_attachments, ..Remarks::default() },
    })
}
