//! Turns bytes into an XML tree, within limits, and walks it by local names.

use std::borrow::Cow;

use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::money::AMOUNT_MAX;
use docket_core::text::one_line;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use jiff::civil::Date;
use roxmltree::{Document, Node, ParsingOptions};
use rust_decimal::Decimal;

/// Room for an e-invoice that carries its own PDF and attachments.
pub const XML_BYTES_MAX: usize = 50 * 1024 * 1024;
/// Real invoices, signed and wrapped in an envelope, stay under 25.
pub const XML_DEPTH_MAX: usize = 100;
/// Room for about 20,000 invoice lines.
const XML_NODES_MAX: u32 = 2_000_000;

#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error(
        "The XML is larger than 50 MB, or has over two million parts. Ask the sender for a PDF."
    )]
    TooLarge,
    #[error("The XML is nested more than {XML_DEPTH_MAX} levels deep, which no e-invoice is.")]
    TooDeep,
    #[error(
        "The XML has a document type declaration, which e-invoices may not have. Ask the sender for a new copy."
    )]
    HasDoctype,
    #[error("The XML is cut short. Download it again.")]
    Truncated,
    #[error("The XML is damaged at line {0}. Download it again, or ask the sender for a new copy.")]
    Malformed(u32),
}

/// Trusts a byte-order mark, then the bytes themselves, and only then the declaration: editors
/// re-encode a file and leave its declaration as it was.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [0, _, ..] => UTF_16BE,
        [_, 0, ..] => UTF_16LE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => declared(bytes)
            .filter(|encoding| encoding.output_encoding() != UTF_8)
            .unwrap_or(WINDOWS_1252),
    };
    encoding.decode(bytes).0
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let label = head.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes())
}

pub fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    let text =
        text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '\u{1a}'));
    if text.len() > XML_BYTES_MAX {
        return Err(XmlError::TooLarge);
    }
    // The parser recurses, so depth is measured before it runs.
    let unclosed = depth(text)?;
    let options = ParsingOptions { nodes_limit: XML_NODES_MAX, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => XmlError::TooLarge,
        roxmltree::Error::DtdDetected => XmlError::HasDoctype,
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            XmlError::Truncated
        }
        _ if unclosed > 0 && !text.ends_with('>') => XmlError::Truncated,
        other => XmlError::Malformed(other.pos().row),
    })
}

/// How many elements are still open at the end.
fn depth(text: &str) -> Result<usize, XmlError> {
    let mut depth: usize = 0;
    let mut rest = text;
    while let Some((_, tag)) = rest.split_once('<') {
        let opaque = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")];
        if let Some((body, end)) =
            opaque.iter().find_map(|(start, end)| Some((tag.strip_prefix(start)?, end)))
        {
            rest = body.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|c: char| {
            match quote {
                None if c == '"' || c == '\'' => quote = Some(c),
                Some(open) if c == open => quote = None,
                _ => {}
            }
            c == '>' && quote.is_none()
        });
        let (inside, after) = tag.split_at(end.unwrap_or(tag.len()));
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.ends_with('/') {
            depth += 1;
        }
        if depth > XML_DEPTH_MAX {
            return Err(XmlError::TooDeep);
        }
        rest = after;
    }
    Ok(depth)
}

/// The elements at `path`. Steps are parted by `/`, and a step's alternative names by `|`.
pub fn select<'a, 'input>(from: Node<'a, 'input>, path: &str) -> Vec<Node<'a, 'input>> {
    path.split('/').fold(vec![from], |nodes, step| {
        let children = nodes.into_iter().flat_map(|node| node.children()).filter(Node::is_element);
        children
            .filter(|child| step.split('|').any(|name| child.tag_name().name() == name))
            .collect()
    })
}

/// An element's text on one line, if it has any.
pub fn content(node: Node<'_, '_>) -> Option<String> {
    let text: String =
        node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    Some(one_line(&text, FIELD_CHARS_MAX)).filter(|text| !text.is_empty())
}

/// `xs:decimal`, and nothing more lenient: "1,234" must not be guessed at.
pub fn decimal(text: &str) -> Option<Decimal> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.parse().ok().filter(|amount: &Decimal| is_plain && amount.abs() <= AMOUNT_MAX)
}

/// `2026-03-04`, perhaps with a time or zone after it, or `20260304`.
pub fn date(text: &str) -> Option<Date> {
    let day = text.get(..if text.get(4..5)? == "-" { 10 } else { 8 })?;
    day.parse().ok().filter(|date: &Date| date.year() >= 1900)
}
