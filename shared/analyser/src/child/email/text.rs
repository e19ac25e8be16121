//! An email's text.

use std::borrow::Cow;

use bytes::Bytes;
use docket_core::bill::Bill;
use docket_core::text::one_line;
use mail_parser::{Message, MessagePart, PartType};

use super::contents::{bill_in, is_a_bill};
use super::encodings::split_uuencoded;
use super::html::visible_text;

/// Within a header line's limit of 998.
const HEADER_CHARS_MAX: usize = 900;

/// One version of what the sender wrote: plain or HTML.
#[derive(Default)]
pub struct Writing {
    /// As a person sees it.
    pub text: String,
    /// What the rules make of that.
    pub bill: Bill,
    /// As it was sent, so that its hash does not depend on how HTML is turned into text.
    pub source: String,
    pub subtype: &'static str,
    /// The version that was not chosen.
    pub other_text: String,
}

impl Writing {
    /// The plain version, unless only the HTML one is a bill: many senders put a mere note in the
    /// first. Where their totals differ, the plain one has lost a strike through an old price.
    pub fn of(message: &Message) -> Self {
        let plain = Self::of_parts(message.text_bodies().collect());
        if message.text_body == message.html_body {
            return plain;
        }
        let html = Self::of_parts(message.html_bodies().collect());
        let is_plain_right = plain.is_a_bill() && plain.bill.total == html.bill.total;
        let (chosen, other) =
            if html.is_a_bill() && !is_plain_right { (html, plain) } else { (plain, html) };
        Self { other_text: other.text, ..chosen }
    }

    fn of_parts(parts: Vec<&MessagePart>) -> Self {
        let is_html = parts.iter().any(|part| part.is_text_html());
        let sources = parts.iter().filter_map(|part| match &part.body {
            PartType::Html(html) => Some(Cow::from(&**html)),
            PartType::Text(text) => {
                let text = split_uuencoded(text).0;
                let escaped = || text.replace('&', "&amp;").replace('<', "&lt;");
                Some(if is_html { format!("<pre>{}</pre>", escaped()) } else { text }.into())
            }
            _ => None,
        });
        let source = sources.collect::<Vec<_>>().join("\n");
        let mut text = if is_html { visible_text(&source) } else { source.clone() };
        // Senders put these inside numbers, to keep phones from making links of them.
        text.retain(|c| {
            !matches!(c, '\u{ad}' | '\u{34f}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
        });
        let subtype = if is_html { "html" } else { "plain" };
        Self { bill: bill_in(&text), text, source, subtype, other_text: String::new() }
    }

    pub fn is_a_bill(&self) -> bool {
        is_a_bill(&self.bill)
    }
}

/// The subject, sender, recipient and date.
pub fn headers(message: &Message) -> String {
    let headers = ["Subject", "From", "To", "Date"].map(|name| {
        let value = one_line(message.header_raw(name).unwrap_or_default(), HEADER_CHARS_MAX);
        format!("{name}: {value}\r\n")
    });
    format!("MIME-Version: 1.0\r\n{}", headers.concat())
}

/// An email with `message`'s headers, and nothing but `text` in it. Its hash makes it a duplicate
/// the next time, so its form must not change.
pub fn as_email(message: &Message, extra_headers: &str, subtype: &str, text: &str) -> Bytes {
    format!(
        "{}{extra_headers}Content-Type: text/{subtype}; charset=utf-8\r\n\
         Content-Transfer-Encoding: 8bit\r\n\r\n{text}",
        headers(message)
    )
    .into()
}
