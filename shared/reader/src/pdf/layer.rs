//! Judges whether a page's text can be believed, and where the page may hold a QR code.

use docket_core::reading::Permille;
use hayro_interpret::kurbo::Rect;

use super::Layer;
use super::glyphs::{Drawn, Patch, Sight, Stuff};
use crate::page::Word;

/// A scan may carry a few real words, such as a scanner app's watermark.
const STAMP_CHARS_MAX: usize = 80;
/// Rules and boxes need fewer segments than this; a paragraph drawn as outlines needs more.
const OUTLINE_SEGMENTS_MIN: usize = 2000;
/// With fewer Latin letters than this, their vowels say nothing.
const LETTERS_MIN: usize = 200;
/// A few icons map to no character either.
const ICONS_MAX: usize = 10;

/// In points: from 12 mm, below which a code cannot be scanned, to 90 mm.
const CODE_SIDE: std::ops::Range<f64> = 34.0..255.0;
/// The smallest payment code has over 400 dark modules, and a drawing may merge neighbours.
const CODE_PIECES_MIN: usize = 100;
const MODULE_SIDE_MAX: f64 = 6.0;
/// Holds a code's quiet zone, and a corner mark that is drawn in one piece.
const CODE_MARGIN: f64 = 9.0 * MODULE_SIDE_MAX;

/// The layer as far as the drawing tells, without looking at what the words say.
pub(super) fn of_drawing(drawn: &Drawn) -> Layer {
    let count = |sight| {
        drawn.marks.iter().filter(|it| it.sight == sight && !it.character.is_whitespace()).count()
    };
    let (seen, behind_scan) = (count(Sight::Seen), count(Sight::BehindScan));
    let pictures = drawn.patches.iter().filter(|it| matches!(it.stuff, Stuff::Picture { .. }));
    let pictured_area: f64 = pictures.map(|picture| picture.area.area()).sum();
    let segments: usize = drawn.patches.iter().map(|patch| patch.segments).sum();
    let is_pictured =
        pictured_area > 0.15 * drawn.width * drawn.height || segments > OUTLINE_SEGMENTS_MIN;
    if behind_scan > seen && (is_pictured || seen == 0) {
        Layer::Scanned
    } else if seen < STAMP_CHARS_MAX && is_pictured
        || seen == 0 && count(Sight::Hidden) + count(Sight::Clipped) > 0
    {
        Layer::ImageOnly
    } else if seen == 0 {
        Layer::Blank
    } else {
        Layer::Text
    }
}

/// Whether a font maps its glyphs to no characters, or to the wrong ones.
pub(super) fn is_garbled(characters: &[char], words: &[Word]) -> bool {
    let count = |is: fn(&char) -> bool| characters.iter().filter(|c| is(c)).count();
    let (all, digits) = (characters.len(), count(|c| c.is_numeric()));
    let unmapped = count(|c| {
        c.is_control() || matches!(c, &char::REPLACEMENT_CHARACTER | '\u{e000}'..='\u{f8ff}')
    });
    let legible = count(|c| c.is_alphanumeric() || "._-=*,".contains(*c));
    // No language has so few vowels.
    let letters = count(char::is_ascii_alphabetic);
    let letters_min = if digits == 0 { STAMP_CHARS_MAX } else { LETTERS_MIN };
    let is_scrambled =
        letters >= letters_min && count(|c| "aeiouyAEIOUY".contains(*c)) * 5 < letters;
    // Prose may have no digits, but then it has no words shaped like prices.
    let is_price_shaped = |word: &&Word| {
        let is_cents = |end: &str| end.chars().count() == 2 && !end.ends_with(['.', ')', '"']);
        word.text.rsplit_once(['.', ',']).is_some_and(|(_, end)| is_cents(end))
    };
    let has_lost_digits = unmapped > digits.max(ICONS_MAX)
        || (digits == 0 && words.iter().filter(is_price_shaped).count() >= 2);
    unmapped * 5 > all
        || (all >= STAMP_CHARS_MAX && legible * 2 < all)
        || is_scrambled
        || has_lost_digits
}

/// A code is a square picture, a square path of many pieces, or many small blocks.
pub(super) fn code_area(drawn: &Drawn) -> Option<[Permille; 4]> {
    let is_code = |patch: &&Patch| {
        let size = patch.area.size();
        let is_square = CODE_SIDE.contains(&size.width) && size.max_side() < 1.2 * size.min_side();
        let is_picture = matches!(patch.stuff, Stuff::Picture { .. });
        is_square && (is_picture || patch.segments >= 2 * CODE_PIECES_MIN)
    };
    let is_module = |patch: &&Patch| {
        let size = patch.area.size();
        matches!(patch.stuff, Stuff::Solid(_))
            && size.min_side() > 0.8
            && size.max_side() < MODULE_SIDE_MAX
    };
    let has_modules = drawn.patches.iter().filter(is_module).count() >= CODE_PIECES_MIN;
    let signs = drawn.patches.iter().filter(|it| is_code(it) || has_modules && is_module(it));
    let area = signs.map(|it| it.area).reduce(|all, it| all.union(it))?;
    let Rect { x0, y0, x1, y1 } = area.inset(CODE_MARGIN).intersect(drawn.bounds());
    let shares = [x0 / drawn.width, y0 / drawn.height, x1 / drawn.width, y1 / drawn.height];
    Some(shares.map(|share| (share * 1000.0) as Permille))
}
