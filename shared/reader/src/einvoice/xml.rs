//! Turns bytes into XML trees, within limits.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::UTF_8;
use quick_xml::Reader;
use quick_xml::encoding::detect_encoding;
use quick_xml::events::Event;
use roxmltree::{Document, ParsingOptions};

/// Room for an e-invoice that carries its own PDF and attachments.
pub const XML_BYTES_MAX: usize = 50 * 1024 * 1024;
/// Real invoices, signed and wrapped in an envelope, stay under 25.
pub const XML_DEPTH_MAX: usize = 100;
/// Room for about 20,000 invoice lines.
const XML_NODES_MAX: u32 = 2_000_000;
/// Room for an envelope before the declaration.
const HEAD_BYTES: usize = 8192;

#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error(
        "The XML is larger than 50 MB, or has over two million parts. Ask the sender for a PDF."
    )]
    TooLarge,
    #[error("The XML is nested more than {XML_DEPTH_MAX} levels deep, which no e-invoice is.")]
    TooDeep,
    #[error(
        "The XML defines entities in a document type declaration, which e-invoices may not do. Ask the sender for a new copy."
    )]
    HasDefinitions,
    #[error("The XML is cut short. Download it again.")]
    Truncated,
    #[error("The XML is damaged at line {0}. Download it again, or ask the sender for a new copy.")]
    Malformed(usize),
}

/// Decodes as the file says that it is encoded. A byte that does not fit becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let mut reader = Reader::from_str(&head);
    let events = std::iter::from_fn(|| reader.read_event().ok());
    let declared = events.take_while(|event| *event != Event::Eof).find_map(|event| match event {
        Event::Decl(declaration) => Some(declaration.encoder()?.output_encoding()),
        _ => None,
    });
    let encoding = declared.or(detect_encoding(bytes).map(|detected| detected.encoding()));
    encoding.unwrap_or(UTF_8).decode(bytes).0
}

/// A tree for each root element. Finvoice files have several: each invoice follows its envelope.
pub fn parse(text: &str) -> Result<impl Iterator<Item = Result<Document<'_>, XmlError>>, XmlError> {
    let text = text.trim_start_matches('\u{feff}');
    if text.len() > XML_BYTES_MAX {
        return Err(XmlError::TooLarge);
    }
    Ok(roots(text)?.into_iter().map(move |root| {
        let options = ParsingOptions { nodes_limit: XML_NODES_MAX, ..ParsingOptions::default() };
        Document::parse_with_options(&text[root.clone()], options).map_err(|error| match error {
            roxmltree::Error::NodesLimitReached => XmlError::TooLarge,
            _ => XmlError::Malformed(line_at(text, root.start) + error.pos().row as usize - 1),
        })
    }))
}

/// Where each root element lies. This also measures the depth, since the tree's parser recurses.
fn roots(text: &str) -> Result<Vec<Range<usize>>, XmlError> {
    let mut reader = Reader::from_str(text);
    let (mut roots, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    loop {
        if depth == 0 {
            start = reader.buffer_position() as usize;
        }
        let event = reader.read_event().map_err(|error| match error {
            quick_xml::Error::Syntax(_) if !text.trim_end().ends_with('>') => XmlError::Truncated,
            _ => XmlError::Malformed(line_at(text, reader.error_position() as usize)),
        })?;
        match &event {
            Event::Start(_) if depth == XML_DEPTH_MAX => return Err(XmlError::TooDeep),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            // One that only names a DTD is harmless, since nothing here fetches it.
            Event::DocType(inside) if inside.contains('[') => return Err(XmlError::HasDefinitions),
            Event::Eof if depth > 0 || roots.is_empty() => return Err(XmlError::Truncated),
            Event::Eof => return Ok(roots),
            _ => {}
        }
        if depth == 0 && matches!(event, Event::End(_) | Event::Empty(_)) {
            if roots.len() >= XML_NODES_MAX as usize {
                return Err(XmlError::TooLarge);
            }
            roots.push(start..reader.buffer_position() as usize);
        }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
