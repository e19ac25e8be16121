//! What mail programs and signatures add to an email.

use docket_core::media::Media;
use docket_ocr::{Picture, PictureFile};
use mail_parser::{MessagePart, MimeHeaders};

use crate::child::pages::picture_format;

/// Subtypes that mail programs add of their own accord.
const TRIMMINGS: [&str; 8] =
    ["pkcs7-signature", "pgp-signature", "pgp-keys", "vcard", "calendar", "ics", "gif", "svg+xml"];

pub fn is_trimming(part: &MessagePart) -> bool {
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
pub fn is_banner(part: &MessagePart) -> bool {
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
    PictureFile::open(part.contents(), format).ok()?.page(0).ok()
}

pub fn is_picture(part: &MessagePart) -> bool {
    part.content_type().is_some_and(|kind| kind.ctype().eq_ignore_ascii_case("image"))
        || Media::of(part.contents()).ok().and_then(picture_format).is_some()
}
