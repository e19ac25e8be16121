//! The PDF's own text strings, as opposed to the glyphs that a page draws.

use encoding_rs::Encoding;

/// Where PDFDocEncoding differs from Latin-1: from 0x18, and from 0x80.
const ACCENTS: &str = "˘ˇˆ˙˝˛˚˜";
const SIGNS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

/// Unicode after a byte-order mark, and otherwise PDFDocEncoding.
pub(super) fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let character = |byte: &u8| {
        let from = |first: u8, table: &str| table.chars().nth(byte.checked_sub(first)?.into());
        from(0x18, ACCENTS).or_else(|| from(0x80, SIGNS)).unwrap_or(char::from(*byte))
    };
    bytes.iter().map(character).collect()
}
