//! Slack's file objects: what can be fetched, and what cannot.

use docket_core::ids::FileId;
use docket_core::media::{FILE_BYTES_MAX, Refusal};
use docket_core::ports::Part;
use docket_core::text::one_line;
use docket_core::upload::{NAME_CHARS_MAX, SlackFile, Source};
use serde_json::Value;

use crate::JsonFields;

pub(crate) const DELETED: &str =
    "The file was deleted before Docket could fetch it. Upload it again.";
pub(crate) const NOT_SHARED: &str =
    "Slack does not let Docket open this file. Download it, and upload it to this channel.";
pub(crate) const EXTERNAL: &str =
    "The file is a link to another service. Download it there, and upload the file itself.";
const HIDDEN: &str = "Slack hides this file because of the plan's limits. Upload it again.";

/// A photo of a receipt that can still be read is larger than this. A screenshot may not be.
const LOGO_BYTES_MAX: u64 = 20 * 1024;

/// Mail programs name a signature's pictures `image001.png`; a banner can be this large.
const BANNER_BYTES_MAX: u64 = 100 * 1024;

const PICTURE_NAMES_CHARS_MAX: usize = 500;

pub(crate) fn name(file: &Value) -> Option<String> {
    let name = ["name", "filename", "title"].into_iter().find_map(|key| file.text(key))?;
    Some(one_line(name, NAME_CHARS_MAX)).filter(|name| !name.is_empty())
}

pub(crate) fn is_email(file: &Value) -> bool {
    file.text("mode") == Some("email")
}

/// A stub or an email gets no URL, which tells the download to look it up first.
pub(crate) fn source(id: &FileId, file: &Value) -> Source {
    let refused = |reason: &str| Source::Refused { reason: reason.to_owned() };
    let size_bytes = file["size"].as_u64();
    match file.text("mode") {
        Some("tombstone") => refused(DELETED),
        Some("hidden_by_limit") => refused(HIDDEN),
        mode if mode == Some("external") || file.flag("is_external") => refused(EXTERNAL),
        _ if file.text("file_access") == Some("access_denied") => refused(NOT_SHARED),
        _ if size_bytes.is_some_and(|size| size > FILE_BYTES_MAX as u64) => {
            refused(&Refusal::TooLarge.to_string())
        }
        _ => {
            let keys = ["url_private_download", "url_private", "url"];
            let url = keys.into_iter().find_map(|key| file.text(key)).filter(|_| !is_email(file));
            // Having a type is what tells an email from a stub that may turn out to be one.
            let mime_type = file.text("mimetype").or(is_email(file).then_some("text/html"));
            Source::Slack(SlackFile {
                id: id.clone(),
                url: url.map(str::to_owned),
                mime_type: mime_type.map(str::to_owned),
                size_bytes,
            })
        }
    }
}

/// The file as a whole, which for an email is its text.
pub(crate) fn whole(id: &FileId, file: &Value) -> Part {
    Part {
        name: name(file).unwrap_or_else(|| format!("Slack file {id}")),
        source: source(id, file),
    }
}

/// An email's attachments without its decoration. Their positions go into delivery keys.
pub(crate) fn parts(id: &FileId, email: &Value) -> Vec<Part> {
    let attachments = email.list("attachments").iter().filter(|file| !is_decoration(file));
    attachments
        .map(|file| Part {
            name: attachment_name(file),
            source: match source(id, file) {
                // Looking it up by the email's id would give the email again.
                Source::Slack(SlackFile { url: None, .. }) => {
                    Source::Refused { reason: NOT_SHARED.to_owned() }
                }
                source => source,
            },
        })
        .collect()
}

/// Only their size speaks against an email's small pictures, so they are refused by name.
pub(crate) fn passed_over(email: &Value) -> Option<Part> {
    let pictures = email.list("attachments").iter().filter(|file| is_small_picture(file));
    let names = pictures.map(attachment_name).collect::<Vec<_>>().join(", ");
    let reason = format!(
        "Taken for logos, and not read: {}. If one is a bill, upload it by itself.",
        one_line(&names, PICTURE_NAMES_CHARS_MAX)
    );
    let (name, source) = ("Small pictures in an email".to_owned(), Source::Refused { reason });
    (!names.is_empty()).then_some(Part { name, source })
}

/// The ingress has no reader, so this is all that it can tell of an email's text.
pub(crate) fn text_has_a_price(email: &Value) -> bool {
    let text = email.text("plain_text").unwrap_or_default().as_bytes();
    text.windows(4).any(|it| matches!(it, [b'0'..=b'9', b'.' | b',', b'0'..=b'9', b'0'..=b'9']))
}

fn attachment_name(file: &Value) -> String {
    name(file).unwrap_or_else(|| "attachment".to_owned())
}

fn is_decoration(file: &Value) -> bool {
    is_small_picture(file) || file.text("mimetype").is_some_and(|it| it.ends_with("-signature"))
}

fn is_small_picture(file: &Value) -> bool {
    let mime_type = file.text("mimetype").unwrap_or_default();
    let name = name(file).unwrap_or_default().to_lowercase();
    let is_inline = name.starts_with("image0") || name.starts_with("outlook-");
    let bytes_max = if is_inline { BANNER_BYTES_MAX } else { LOGO_BYTES_MAX };
    let is_small = file["size"].as_u64().is_some_and(|size| size <= bytes_max);
    mime_type.starts_with("image/") && is_small
}

/// Slack keeps an email as a web page. This gives its text back the form of an email, with nothing
/// in it that differs between two deliveries of one message.
pub(crate) fn as_eml(email: &Value) -> Option<String> {
    let header = |from: &Value, key| one_line(from.text(key).unwrap_or_default(), NAME_CHARS_MAX);
    let sender = &email["from"][0];
    let date =
        email["headers"].text("date").map(|date| format!("Date: {}\r\n", one_line(date, 80)));
    Some(format!(
        "From: \"{}\" <{}>\r\nSubject: {}\r\n{}MIME-Version: 1.0\r\n\
         Content-Type: text/plain; charset=utf-8\r\n\r\n{}",
        header(sender, "name").replace(['"', '\\'], ""),
        header(sender, "address"),
        header(email, "subject"),
        date.unwrap_or_default(),
        email.text("plain_text")?,
    ))
}
