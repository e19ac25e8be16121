//! An email's text.

use bytes::Bytes;
use docket_core::text::one_line;
use mail_parser::decoders::html::html_to_text;
use mail_parser::{Message, MessagePart, PartType};

use super::BODY_BYTES_MAX;
use super::contents::bill_in;

/// Within a header line's limit of 998.
const HEADER_CHARS_MAX: usize = 900;

/// The plain version, unless only the HTML one is a bill: many senders put a mere note in the first.
pub fn text_of(message: &Message) -> String {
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

pub fn reads_as_a_bill(text: &str) -> bool {
    text.len() <= BODY_BYTES_MAX && bill_in(text).is_some()
}

/// An email with `message`'s sender, date and subject, and nothing but `text` in it. Its hash makes
/// it a duplicate the next time, so its form must not change.
pub fn as_email(message: &Message, extra_headers: &str, text: &str) -> Bytes {
    let headers = ["Subject", "From", "To", "Date"].map(|name| {
        let value = one_line(message.header_raw(name).unwrap_or_default(), HEADER_CHARS_MAX);
        format!("{name}: {value}\r\n")
    });
    format!(
        "MIME-Version: 1.0\r\n{}{extra_headers}Content-Type: text/plain; charset=utf-8\r\n\
         Content-Transfer-Encoding: 8bit\r\n\r\n{text}",
        headers.concat()
    )
    .into()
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
