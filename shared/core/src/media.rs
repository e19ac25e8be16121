//! What a file is. The answer comes from its bytes, never from its name.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use crate::ids::{ContentHash, RecordId};

/// Ten times a long colour scan, and small enough to hold in a worker's memory.
pub const FILE_BYTES_MAX: usize = 50 * 1024 * 1024;

/// PDF readers accept this much junk before the header, so real files have it.
const HEAD_BYTES: usize = 1024;
/// Mail servers allow this much of headers, and a spam filter's report may come first.
const HEADERS_BYTES_MAX: usize = 256 * 1024;
/// The identifier of S/MIME's encrypted content, 1.2.840.113549.1.7.3.
const ENVELOPED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03";
/// That of signed content, 1.2.840.113549.1.7.2.
const SIGNED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Media {
    Pdf,
    Jpeg,
    Png,
    Webp,
    Heic,
    Tiff,
    Xml,
    Email,
    Zip,
    /// A `.p7m` file, as Italian e-invoices come.
    Signed,
}

/// Why a file is turned away before anything reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("The file is empty. Save or scan it again.")]
    Empty,
    #[error("The file is larger than 50 MB. Scan it at a lower resolution, or split it.")]
    TooLarge,
    #[error("The file is a web page, not a document. Print the bill to PDF and send that.")]
    WebPage,
    #[error(
        "The file is an Office file or an Outlook message (.msg). \
         Save a bill as a PDF, or an email as .eml."
    )]
    Office,
    #[error("The file is encrypted mail. Open it in your mail program, and send the bill in it.")]
    Encrypted,
    #[error(
        "The file is not a document that Docket reads, whatever its name says. \
         Send a PDF, a photo (JPEG, PNG, WebP, HEIC, TIFF), an e-invoice (XML), an email (.eml) \
         or a ZIP archive of them."
    )]
    Unknown,
}

impl Media {
    pub fn of(bytes: &[u8]) -> Result<Self, Refusal> {
        match bytes {
            [] => Err(Refusal::Empty),
            _ if bytes.len() > FILE_BYTES_MAX => Err(Refusal::TooLarge),
            [0xff, 0xd8, 0xff, ..] => Ok(Self::Jpeg),
            [0x89, b'P', b'N', b'G', ..] => Ok(Self::Png),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Ok(Self::Webp),
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => Ok(Self::Tiff),
            [_, _, _, _, b'f', b't', b'y', b'p', brands @ ..] if has_heic_brand(brands) => {
                Ok(Self::Heic)
            }
            [b'%', b'P', b'D', b'F', b'-', ..] => Ok(Self::Pdf),
            [b'P', b'K', 3, 4, ..] if starts_with_office_part(bytes) => Err(Refusal::Office),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(Refusal::Office),
            _ if is_cms(bytes, ENVELOPED_DATA) => Err(Refusal::Encrypted),
            _ if is_cms(bytes, SIGNED_DATA) => Ok(Self::Signed),
            _ => Self::of_text(&ascii_head(bytes)),
        }
    }

    /// Whether it may hold other files, which are then documents of their own.
    pub fn is_container(self) -> bool {
        matches!(self, Self::Email | Self::Zip | Self::Signed)
    }

    fn of_text(head: &str) -> Result<Self, Refusal> {
        let is_markup = head.starts_with('<');
        let has_pdf_header = head.find("%pdf-").is_some_and(|at| at < HEAD_BYTES);
        if is_email(head) {
            Ok(Self::Email)
        } else if has_pdf_header && !head.starts_with("<?xml") {
            Ok(Self::Pdf)
        } else if is_markup && is_web_page(head) {
            Err(Refusal::WebPage)
        } else if head.starts_with("-----begin pgp message") {
            Err(Refusal::Encrypted)
        } else if is_markup {
            Ok(Self::Xml)
        } else {
            Err(Refusal::Unknown)
        }
    }

    pub fn extension(self) -> &'static str {
        self.names().0
    }

    pub fn mime_type(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Pdf => ("pdf", "application/pdf"),
            Self::Jpeg => ("jpg", "image/jpeg"),
            Self::Png => ("png", "image/png"),
            Self::Webp => ("webp", "image/webp"),
            Self::Heic => ("heic", "image/heic"),
            Self::Tiff => ("tiff", "image/tiff"),
            Self::Xml => ("xml", "application/xml"),
            Self::Email => ("eml", "message/rfc822"),
            Self::Zip => ("zip", "application/zip"),
            Self::Signed => ("p7m", "application/pkcs7-mime"),
        }
    }
}

/// What systems leave in folders and archives. `name` is one step of a path.
pub fn is_system_litter(name: &str) -> bool {
    const NAMES: [&str; 10] = [
        "thumbs.db",
        "ehthumbs.db",
        "desktop.ini",
        "$recycle.bin",
        "system volume information",
        "__macosx",
        "icon\r",
        "@eadir",
        "#recycle",
        "@recycle",
    ];
    let name = name.to_lowercase();
    (name.starts_with('.') && !matches!(name.as_str(), "." | ".."))
        || name.starts_with("~$")
        || name.ends_with(":zone.identifier")
        || NAMES.contains(&name.as_str())
}

/// Whether it is CMS content (RFC 5652) of that type, in binary or in Base64.
fn is_cms(bytes: &[u8], content_type: &[u8]) -> bool {
    let decoded = bytes.get(..32).and_then(|head| STANDARD.decode(head).ok());
    let head = decoded.as_deref().unwrap_or(bytes);
    head.starts_with(&[0x30]) && head.windows(9).take(16).any(|oid| oid == content_type)
}

/// Office files are ZIP archives too. The name of an archive's first member starts at byte 30.
fn starts_with_office_part(zip: &[u8]) -> bool {
    const PARTS: [&str; 9] = [
        "[Content_Types].xml",
        "_rels/",
        "docProps/",
        "word/document",
        "xl/workbook",
        "xl/worksheets/",
        "ppt/presentation",
        "mimetypeapplication/vnd.oasis",
        "Index/Document.iwa",
    ];
    zip.get(30..).is_some_and(|name| PARTS.iter().any(|part| name.starts_with(part.as_bytes())))
}

/// Only the first element counts, since an e-invoice may quote a web page in a note.
fn is_web_page(mut head: &str) -> bool {
    const ELEMENTS: [&str; 10] =
        ["html", "head", "body", "meta", "title", "link", "script", "style", "div", "table"];
    while let Some((_, tag)) = head.split_once('<') {
        if !tag.starts_with(['?', '!']) || tag.starts_with("!doctype html") {
            let name = tag.split([' ', '\t', '\r', '\n', '>', '/']).next().unwrap_or_default();
            return name == "!doctype" || ELEMENTS.contains(&name);
        }
        head =
            tag.split_once(if tag.starts_with("!--") { "-->" } else { ">" }).unwrap_or_default().1;
    }
    false
}

fn has_heic_brand(brands: &[u8]) -> bool {
    brands.chunks(4).take(8).any(|brand| matches!(brand, b"heic" | b"heix" | b"heim" | b"heis"))
}

/// The start of the file in lowercase. Dropping NULs and high bytes makes UTF-16 and byte-order
/// marks look like plain ASCII.
fn ascii_head(bytes: &[u8]) -> String {
    let ascii = bytes.iter().take(HEADERS_BYTES_MAX).filter(|byte| (1..128).contains(*byte));
    let head: String = ascii.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
    head.trim_start().to_owned()
}

fn is_email(head: &str) -> bool {
    const HEADERS: [&str; 9] = [
        "from",
        "to",
        "subject",
        "date",
        "received",
        "mime-version",
        "message-id",
        "return-path",
        "delivered-to",
    ];
    let lines = head.lines().skip(usize::from(head.starts_with("from ")));
    let names = lines
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with([' ', '\t']))
        .map_while(|line| line.split_once(':').map(|(name, _)| name))
        .take_while(|name| name.bytes().all(|byte| byte.is_ascii_graphic()));
    names.filter(|name| HEADERS.contains(name)).count() >= 2
}

/// A file that is stored under its hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Original {
    pub hash: ContentHash,
    pub media: Media,
    pub size_bytes: u64,
}

impl Original {
    pub fn of(bytes: &[u8]) -> Result<Self, Refusal> {
        let media = Media::of(bytes)?;
        Ok(Self { hash: ContentHash::of(bytes), media, size_bytes: bytes.len() as u64 })
    }

    pub fn record(&self) -> RecordId {
        self.hash.record_id()
    }

    pub fn store_key(&self) -> String {
        format!("originals/{}.{}", self.hash, self.media.extension())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_comes_from_the_bytes() {
        let utf16: Vec<u8> =
            "\u{feff}<Invoice/>".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let filtered = format!("X-Report:{}From: a\nTo: c\n\nhi", " passed\n".repeat(5000));
        let docx = [&b"PK\x03\x04"[..], &[0; 26], b"[Content_Types].xml"].concat();
        let cases: [(&[u8], _); 19] = [
            (b"%PDF-1.7\n", Ok(Media::Pdf)),
            (b"\xef\xbb\xbf\r\nContent-Type: x\r\n\r\n%PDF-1.4", Ok(Media::Pdf)),
            (b"\xff\xd8\xff\xe0", Ok(Media::Jpeg)),
            (b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic", Ok(Media::Heic)),
            (b"\0\0\0\x18ftypisom\0\0\0\0mp41", Err(Refusal::Unknown)),
            (b"\xef\xbb\xbf\n<?xml version='1.0'?>", Ok(Media::Xml)),
            (&utf16, Ok(Media::Xml)),
            (b"From: a@b.example\r\nSubject: x\r\n\r\n%PDF-", Ok(Media::Email)),
            (b"From a@b.example Mon\nReceived: x\n\ty\nTo: c\n\nhi", Ok(Media::Email)),
            (b"<!DOCTYPE html><html>Sign in", Err(Refusal::WebPage)),
            (b"<?xml version='1.0'?><!-- <a> -->\n<html>", Err(Refusal::WebPage)),
            (b"<Invoice><Note><![CDATA[<html>Thanks</html>]]>", Ok(Media::Xml)),
            (b"X-Spam_bar: /\nFrom: a@b.example\nTo: c\n\nhi", Ok(Media::Email)),
            (filtered.as_bytes(), Ok(Media::Email)),
            (b"PK\x03\x04", Ok(Media::Zip)),
            (&docx, Err(Refusal::Office)),
            (b"0\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03", Err(Refusal::Encrypted)),
            (b"Date: Monday\nmilk, eggs", Err(Refusal::Unknown)),
            (b"", Err(Refusal::Empty)),
        ];
        for (bytes, expected) in cases {
            assert_eq!(Media::of(bytes), expected, "{}", String::from_utf8_lossy(bytes));
        }
    }

    #[test]
    fn an_outlook_message_is_refused_with_the_way_out() {
        let refusal = Media::of(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").unwrap_err().to_string();
        assert!(refusal.contains("(.msg)") && refusal.contains("as .eml"), "{refusal}");
    }

    #[test]
    fn one_byte_past_the_limit_is_refused() {
        let mut bytes = b"%PDF-".to_vec();
        bytes.resize(FILE_BYTES_MAX, b' ');
        assert_eq!(Media::of(&bytes), Ok(Media::Pdf));
        bytes.push(b' ');
        assert_eq!(Media::of(&bytes), Err(Refusal::TooLarge));
    }
}
