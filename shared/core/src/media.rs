//! What a file is. The answer comes from its bytes, never from its name.

use serde::{Deserialize, Serialize};

use crate::ids::{ContentHash, RecordId};

/// Ten times a long colour scan, and small enough to hold in a worker's memory.
pub const FILE_BYTES_MAX: usize = 50 * 1024 * 1024;

/// PDF readers accept this much junk before the header, so real files have it.
const HEAD_BYTES: usize = 1024;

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
        "The file is a ZIP archive, an Office file or an Outlook message (.msg). \
         Send each bill by itself, as a PDF, or save an email as .eml."
    )]
    Archive,
    #[error(
        "The file is not a document that Docket reads, whatever its name says. \
         Send a PDF, a photo (JPEG, PNG, WebP, HEIC, TIFF), an e-invoice (XML) or an email (.eml)."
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
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(Refusal::Archive),
            _ => Self::of_text(&ascii_head(bytes)),
        }
    }

    /// Whether it may hold other files, which are then documents of their own.
    pub fn is_container(self) -> bool {
        self == Self::Email
    }

    fn of_text(head: &str) -> Result<Self, Refusal> {
        let is_markup = head.starts_with('<');
        let has_pdf_header = head.find("%pdf-").is_some_and(|at| at < HEAD_BYTES);
        if is_email(head) {
            Ok(Self::Email)
        } else if has_pdf_header {
            Ok(Self::Pdf)
        } else if is_markup && (head.contains("<!doctype html") || head.contains("<html")) {
            Err(Refusal::WebPage)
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
        }
    }
}

fn has_heic_brand(brands: &[u8]) -> bool {
    brands.chunks(4).take(8).any(|brand| matches!(brand, b"heic" | b"heix" | b"heim" | b"heis"))
}

/// The start of the file in lowercase. Dropping NULs and high bytes makes UTF-16 and byte-order
/// marks look like plain ASCII.
fn ascii_head(bytes: &[u8]) -> String {
    let ascii = bytes.iter().take(4 * HEAD_BYTES).filter(|byte| (1..128).contains(*byte));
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
        .take_while(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'));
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
        let cases: [(&[u8], _); 13] = [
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
            (b"PK\x03\x04", Err(Refusal::Archive)),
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
