//! Files that an email carries in other ways than as a plain attachment.

use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};
use mail_parser::decoders::{base64, quoted_printable};
use mail_parser::{Message, MessagePart};
use yasna::{ASN1Result, BERReaderSeq, Tag};

/// The parser converts text parts to UTF-8. An XML file must keep its bytes, which its own
/// declaration describes and its hash identifies.
pub fn exact_contents(message: &Message, part: &MessagePart) -> Vec<u8> {
    let span = part.raw_body_offset() as usize..part.raw_end_offset() as usize;
    let raw = message.raw_message.get(span).filter(|_| part.is_text());
    let original = raw.and_then(|raw| match part.encoding {
        mail_parser::Encoding::Base64 => base64::base64_decode(raw),
        mail_parser::Encoding::QuotedPrintable => quoted_printable::quoted_printable_decode(raw),
        mail_parser::Encoding::None => Some(raw.to_vec()),
    });
    let contents = original.unwrap_or_else(|| part.contents().to_vec());
    let uuencoded =
        str::from_utf8(&contents).ok().filter(|text| text.trim_start().starts_with("begin "));
    match uuencoded.map(|text| split_uuencoded(text).1) {
        Some(mut files) if files.len() == 1 => files.remove(0).1,
        _ => contents,
    }
}

/// What a CMS `SignedData` (RFC 5652) wraps. The signature is not checked, and earns no trust.
pub fn signed_content(file: &[u8]) -> Option<Vec<u8>> {
    fn skip_rest(fields: &mut BERReaderSeq) -> ASN1Result<()> {
        while fields.read_optional(|field| field.read_der())?.is_some() {}
        Ok(())
    }
    let signed_data = |fields: &mut BERReaderSeq| {
        let (_version, _digests) = (fields.next().read_u8()?, fields.next().read_der()?);
        let content = fields.next().read_sequence(|content| {
            content.next().read_oid()?;
            content.next().read_tagged(Tag::context(0), |bytes| bytes.read_bytes())
        })?;
        skip_rest(fields).map(|()| content)
    };
    let decoded = file.starts_with(b"M").then(|| base64::base64_decode(file)).flatten();
    let content = yasna::parse_ber(decoded.as_deref().unwrap_or(file), |file| {
        file.read_sequence(|info| {
            info.next().read_oid()?;
            info.next().read_tagged(Tag::context(0), |data| data.read_sequence(signed_data))
        })
    });
    content.ok()
}

/// The text without its uuencoded files, and their names and contents. One that is cut short is
/// given as far as it goes, for its reader to refuse.
pub fn split_uuencoded(text: &str) -> (String, Vec<(String, Vec<u8>)>) {
    let (mut rest, mut files) = (String::new(), Vec::new());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let start = line.strip_prefix("begin ").and_then(|line| line.split_once(' '));
        let start =
            start.filter(|(mode, _)| mode.len() >= 3 && u16::from_str_radix(mode, 8).is_ok());
        let Some((_, name)) =
            start.filter(|_| lines.peek().is_some_and(|it| uudecoded(it).is_some()))
        else {
            rest.push_str(line);
            continue;
        };
        let mut contents = Vec::new();
        while let Some(bytes) = lines.peek().and_then(|line| uudecoded(line)) {
            contents.extend(bytes);
            lines.next();
        }
        lines.next_if(|line| line.trim() == "end");
        files.push((name.trim().to_owned(), contents));
    }
    (rest, files)
}

/// A line starts with the count of its bytes. Mail servers may have cut the spaces at its end.
fn uudecoded(line: &str) -> Option<Vec<u8>> {
    static ALPHABET: LazyLock<Option<Encoding>> = LazyLock::new(|| {
        let mut alphabet = Specification::new();
        alphabet.symbols = (' '..='_').collect();
        (alphabet.translate.from, alphabet.translate.to) = ("`".into(), " ".into());
        alphabet.encoding().ok()
    });
    let mut symbols = line.trim_end().bytes().chain(std::iter::repeat(b' '));
    let count = usize::from(symbols.next().filter(|it| (b' '..=b'`').contains(it))? - b' ') % 64;
    let symbols: Vec<u8> = symbols.take(count.div_ceil(3) * 4).collect();
    let mut bytes = ALPHABET.as_ref()?.decode(&symbols).ok()?;
    bytes.truncate(count);
    Some(bytes)
}
