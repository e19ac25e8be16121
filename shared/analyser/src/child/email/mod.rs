//! The documents in an email or a mailbox.

mod contents;
mod mailbox;
mod text;
mod trimmings;

use std::cell::LazyCell;
use std::ops::Range;

use bytes::Bytes;
use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::reading::{Reading, Verdict};
use docket_core::text::one_line;
use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders};

use self::contents::{Holds, bill_in};
use self::text::{as_email, reads_as_a_bill, text_of};
use self::trimmings::{is_banner, is_picture, is_trimming};
use crate::remarks::{Logos, Remarks};

/// Of an email's attachments, and of a mailbox's emails.
const PARTS_MAX: usize = 100;
/// An email forwarded deeper than this is passed on whole.
const FORWARDS_MAX: usize = 8;
/// About fifty pages.
const BODY_BYTES_MAX: usize = 200_000;
/// Marks the part that stands for an email's logos, and names them.
const LOGOS_HEADER: &str = "X-Docket-Logos";
/// Marks the part that holds the text of an email with attachments.
const TEXT_HEADER: &str = "X-Docket-Text";

/// A name and contents.
type File = (String, Bytes);

/// A mailbox's emails, or an email's attachments and then whatever else in it may be a bill. A kind
/// of file that Docket does not read is included, so that it is refused in plain sight. Past the
/// limit there are none, and [`body`] then refuses the file.
///
/// Without `opens_attachments`, none of them is taken for the bill that the text describes.
pub fn parts(email: &[u8], opens_attachments: bool) -> Vec<File> {
    if let Some(emails) = mailbox::emails(email, PARTS_MAX + 1) {
        let files = emails.into_iter().enumerate();
        let files = files.map(|(index, email)| (format!("email {}", index + 1), email.into()));
        return if files.len() > PARTS_MAX { Vec::new() } else { files.collect() };
    }
    let Some(message) = MessageParser::default().parse(email) else { return Vec::new() };
    let Unpacked { mut files, letters } = Unpacked::of(&message);
    if files.len() > PARTS_MAX {
        return Vec::new();
    }
    let holds = |bytes: &[u8]| if opens_attachments { Holds::of(bytes) } else { Holds::NoBill };
    let holdings: Vec<_> = files.iter().map(|(_, it)| LazyCell::new(move || holds(it))).collect();
    // Positions are in stored delivery keys, so these come after every attachment.
    let mut extras: Vec<File> = Vec::new();
    let mut texts_taken: Vec<(usize, Holds)> = Vec::new();
    for Letter { message, files, logos } in letters.iter().filter(|it| !it.files.is_empty()) {
        let forwarded = texts_taken.iter().filter(|(at, _)| files.contains(at)).map(|(_, it)| it);
        let mut enclosed = forwarded.chain(holdings[files.clone()].iter().map(|holds| &**holds));
        let text = text_of(message);
        if let Some(bill) = bill_in(&text) {
            if !enclosed.any(|holds| holds.may_be(&bill)) {
                let header = format!("{TEXT_HEADER}: beside attachments\r\n");
                extras.push(("email text".to_owned(), as_email(message, &header, &text)));
                texts_taken.push((files.start, Holds::Bill(bill.into())));
            }
        } else if let Some(logos) = logos
            && enclosed.all(|holds| matches!(holds, Holds::NoBill))
        {
            let header = format!("{LOGOS_HEADER}: {}\r\n", logos.names());
            extras.push(("small pictures".to_owned(), as_email(message, &header, "")));
        }
    }
    drop(holdings);
    files.extend(extras);
    files
}

#[derive(Default)]
struct Unpacked<'a> {
    files: Vec<File>,
    /// The email comes last, after those forwarded inside it.
    letters: Vec<Letter<'a>>,
}

struct Letter<'a> {
    message: &'a Message<'a>,
    /// The positions of its attachments, with those of the emails inside it.
    files: Range<usize>,
    logos: Option<Logos>,
}

impl<'a> Unpacked<'a> {
    fn of(message: &'a Message<'a>) -> Self {
        let mut unpacked = Self::default();
        unpacked.collect(message, 0);
        unpacked
    }

    fn collect(&mut self, message: &'a Message<'a>, depth: usize) {
        let text_is_a_bill = LazyCell::new(|| reads_as_a_bill(&text_of(message)));
        let (start, mut logos) = (self.files.len(), Vec::new());
        for part in message.attachments() {
            let count = self.files.len();
            if count > PARTS_MAX {
                return;
            }
            let is_one_email = || mailbox::emails(part.contents(), 2).is_none();
            if let Some(forwarded) =
                part.message().filter(|_| depth < FORWARDS_MAX && is_one_email())
            {
                self.collect(forwarded, depth + 1);
            }
            if self.files.len() > count {
                continue;
            }
            let name = part.attachment_name().map(|name| one_line(name, FIELD_CHARS_MAX));
            if !(is_trimming(part) || (is_banner(part) && *text_is_a_bill)) {
                let name = name.unwrap_or_else(|| format!("attachment {}", count + 1));
                self.files.push((name, contents(message, part)));
            } else if is_picture(part) {
                logos.push(name.unwrap_or_else(|| "a picture with no name".to_owned()));
            }
        }
        let (files, logos) = (start..self.files.len(), Logos::named(&logos.join(", ")));
        self.letters.push(Letter { message, files, logos });
    }
}

/// The parser converts text parts to UTF-8. An XML file must keep its bytes, which its own
/// declaration describes and its hash identifies.
fn contents(message: &Message, part: &MessagePart) -> Bytes {
    use mail_parser::Encoding;
    use mail_parser::decoders::{base64, quoted_printable};

    let span = part.raw_body_offset() as usize..part.raw_end_offset() as usize;
    let raw = message.raw_message.get(span).filter(|_| part.is_text());
    let original = raw.and_then(|raw| match part.encoding {
        Encoding::Base64 => base64::base64_decode(raw),
        Encoding::QuotedPrintable => quoted_printable::quoted_printable_decode(raw),
        Encoding::None => Some(raw.to_vec()),
    });
    original.unwrap_or_else(|| part.contents().to_vec()).into()
}

/// Why an email's text is not read.
pub enum Unread {
    Damaged,
    TooManyAttachments,
    TooLong,
    HasAttachments,
    TooManyEmails,
    IsMailbox,
    OnlyPictures(Logos),
}

impl From<Unread> for Reading {
    fn from(cause: Unread) -> Self {
        match cause {
            Unread::Damaged => Self::refused("The email is damaged. Save it again as a .eml file."),
            Unread::TooManyAttachments => Self::refused(
                "The email has more than 100 attachments. Send them in several emails.",
            ),
            Unread::TooLong => Self::refused(
                "The email's text is longer than 200 KB. Print the bill to PDF and send that.",
            ),
            Unread::HasAttachments => Self::unreadable(
                "The email's attachments could not be taken out. Save them and send those.",
            ),
            Unread::TooManyEmails => Self::refused(
                "The mailbox has more than 100 emails, and none was read. \
                 Split it, or save them as .eml files.",
            ),
            Unread::IsMailbox => Self::refused(
                "The mailbox's emails could not be taken out, and none was read. \
                 Send it by itself, or save them as .eml files.",
            ),
            Unread::OnlyPictures(logos) => {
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
pub fn body(email: &[u8]) -> Result<Body, Unread> {
    if let Some(emails) = mailbox::emails(email, PARTS_MAX + 1) {
        let is_too_large = emails.len() > PARTS_MAX;
        return Err(if is_too_large { Unread::TooManyEmails } else { Unread::IsMailbox });
    }
    let message = MessageParser::default().parse(email).ok_or(Unread::Damaged)?;
    let Unpacked { files, mut letters } = Unpacked::of(&message);
    match files.len() {
        0 => {}
        1..=PARTS_MAX => return Err(Unread::HasAttachments),
        _ => return Err(Unread::TooManyAttachments),
    }
    let text = text_of(&message);
    if text.len() > BODY_BYTES_MAX {
        return Err(Unread::TooLong);
    }
    let stood_for = message.header_raw(LOGOS_HEADER).filter(|_| text.trim().is_empty());
    if let Some(logos) = stood_for.and_then(Logos::named) {
        return Err(Unread::OnlyPictures(logos));
    }
    let logos = letters.pop().and_then(|letter| letter.logos).filter(|_| !reads_as_a_bill(&text));
    let is_beside_attachments = message.header_raw(TEXT_HEADER).is_some();
    Ok(Body { text, remarks: Remarks { logos, is_beside_attachments, ..Remarks::default() } })
}
