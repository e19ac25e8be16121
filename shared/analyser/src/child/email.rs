//! The documents in an email: its attachments, or else its text.

use std::cell::LazyCell;

use bytes::Bytes;
use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::media::Media;
use docket_core::reading::Reading;
use docket_core::text::one_line;
use docket_ocr::{Picture, Pictures};
use docket_reader::{Context, Preferences, Text, rules};
use mail_parser::decoders::html::html_to_text;
use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders, PartType};

use super::pages::picture_format;

const ATTACHMENTS_MAX: usize = 100;
/// An email forwarded deeper than this is passed on whole.
const FORWARDS_MAX: usize = 8;
/// About fifty pages.
const BODY_BYTES_MAX: usize = 200_000;

/// Subtypes that mail programs add of their own accord.
const TRIMMINGS: [&str; 8] =
    ["pkcs7-signature", "pgp-signature", "pgp-keys", "vcard", "calendar", "ics", "gif", "svg+xml"];

/// Names and contents. A kind of file that Docket does not read is included, so that it is refused
/// in plain sight. Past the limit there are none, and [`body`] then refuses the email.
pub fn attachments(email: &[u8]) -> Vec<(String, Bytes)> {
    let mut files = Vec::new();
    if let Some(message) = MessageParser::default().parse(email) {
        collect(&message, 0, &mut files);
    }
    if files.len() > ATTACHMENTS_MAX { Vec::new() } else { files }
}

fn collect(message: &Message, depth: usize, files: &mut Vec<(String, Bytes)>) {
    let text_is_a_bill = LazyCell::new(|| reads_as_a_bill(&text_of(message)));
    for part in message.attachments() {
        let count = files.len();
        if count > ATTACHMENTS_MAX {
            return;
        }
        if let Some(forwarded) = part.message().filter(|_| depth < FORWARDS_MAX) {
            collect(forwarded, depth + 1, files);
        }
        if files.len() == count && !is_trimming(part) && !(is_banner(part) && *text_is_a_bill) {
            let name = part.attachment_name().map(|name| one_line(name, FIELD_CHARS_MAX));
            let name = name.unwrap_or_else(|| format!("attachment {}", count + 1));
            files.push((name, contents(message, part)));
        }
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

fn is_trimming(part: &MessagePart) -> bool {
    let subtype = part.content_type().and_then(|kind| kind.subtype()).unwrap_or_default();
    let subtype = subtype.to_ascii_lowercase();
    match Media::of(part.contents()) {
        Ok(media) if subtype != "svg+xml" => is_logo(part, media),
        _ => {
            let is_loose_text = part.is_text() && part.attachment_name().is_none();
            TRIMMINGS.contains(&subtype.trim_start_matches("x-")) || is_loose_text
        }
    }
}

/// Phones embed real photos just as signatures embed logos, so only size tells them apart.
fn is_logo(part: &MessagePart, media: Media) -> bool {
    let legible_height = if is_embedded(part) { 320 } else { 150 };
    light_picture(part, media).is_some_and(|picture| picture.height() < legible_height)
}

/// Wider than a camera's frame. A screenshot can be too, so this alone drops nothing.
fn is_banner(part: &MessagePart) -> bool {
    let media = Media::of(part.contents()).ok().filter(|_| is_embedded(part));
    let picture = media.and_then(|media| light_picture(part, media));
    picture.is_some_and(|picture| picture.width() / 2 >= picture.height())
}

fn is_embedded(part: &MessagePart) -> bool {
    !part.content_disposition().is_some_and(|how| how.is_attachment())
}

fn light_picture(part: &MessagePart, media: Media) -> Option<Picture> {
    const DECORATION_BYTES_MAX: usize = 500_000;
    let format = picture_format(media).filter(|_| part.contents().len() <= DECORATION_BYTES_MAX)?;
    Pictures::open(part.contents(), format).ok()?.page(0).ok()
}

/// Why an email's text is not read.
#[derive(Debug, Clone, Copy)]
pub enum Unread {
    Damaged,
    TooManyAttachments,
    TooLong,
    HasAttachments,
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
        }
    }
}

/// The text of an email without attachments. The sender and the date are left out: on a forwarded
/// receipt they are the user's own.
pub fn body(email: &[u8]) -> Result<String, Unread> {
    let message = MessageParser::default().parse(email).ok_or(Unread::Damaged)?;
    let mut files = Vec::new();
    collect(&message, 0, &mut files);
    match files.len() {
        0 => {}
        1..=ATTACHMENTS_MAX => return Err(Unread::HasAttachments),
        _ => return Err(Unread::TooManyAttachments),
    }
    let body = text_of(&message);
    if body.len() > BODY_BYTES_MAX {
        return Err(Unread::TooLong);
    }
    Ok(body)
}

/// The plain version, unless only the HTML one is a bill: many senders put a mere note in the first.
fn text_of(message: &Message) -> String {
    let plain = joined(message.text_bodies());
    if message.text_body == message.html_body || reads_as_a_bill(&plain) {
        return plain;
    }
    Some(joined(message.html_bodies())).filter(|html| reads_as_a_bill(html)).unwrap_or(plain)
}

fn joined<'a>(parts: impl Iterator<Item = &'a MessagePart<'a>>) -> String {
    let texts = parts.filter_map(|part| match &part.body {
        PartType::Text(text) => Some(text.to_string()),
        PartType::Html(html) => Some(laid_out(html)),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// Uses no setting and no clock, so that an email always comes apart in the same way.
fn reads_as_a_bill(text: &str) -> bool {
    if text.len() > BODY_BYTES_MAX {
        return false;
    }
    let today = jiff::civil::date(2099, 12, 31);
    let context = Context { preferences: &Preferences::default(), today };
    let bill = rules::read(&Text::from_plain(text), context).bill;
    bill.total.is_some() && (bill.number.is_some() || bill.date.is_some())
}

/// Keeps table rows on lines of their own and their cells apart, which `html_to_text` does not.
fn laid_out(html: &str) -> String {
    const CELL_END: &str = "\u{e000}";
    let mut marked = String::new();
    for piece in html.split_inclusive('>') {
        marked.push_str(piece);
        let closed = piece.rsplit_once("</").map(|(_, tag)| tag.to_ascii_lowercase());
        marked.push_str(match closed.as_deref().map(|tag| tag.trim_end_matches('>')) {
            Some("td" | "th") => CELL_END,
            Some("tr" | "div" | "li" | "h1" | "h2" | "h3" | "h4") => "<br>",
            _ => "",
        });
    }
    html_to_text(&marked).replace(CELL_END, "\t")
}
