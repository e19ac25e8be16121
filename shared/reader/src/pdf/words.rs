//! Groups a page's glyphs into words, and judges whether they can be trusted.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use hayro_interpret::kurbo::{Affine, Rect};

use super::glyphs::{Drawn, Mark};
use super::{Layer, PdfPage};
use crate::page::{Origin, Page, Word};

/// In ems. Kerning stays below it, and the narrowest spaces are above it.
const WORD_GAP: f64 = 0.17;
/// A scan may carry a few real words, such as a scanner app's watermark.
const STAMP_CHARS_MAX: usize = 80;
/// Rules and boxes need fewer segments than this; a paragraph drawn as outlines needs more.
const OUTLINE_SEGMENTS_MIN: usize = 2000;

/// Good enough for a date, but a total needs a second witness.
const SCANNER_CONFIDENCE: f32 = 0.9;
/// With fewer Latin letters than this, their vowels say nothing.
const LETTERS_MIN: usize = 200;

pub(super) fn assemble(drawn: Drawn) -> PdfPage {
    let layer = judge(&drawn);
    let mut by_turn: [Vec<&Mark>; 4] = Default::default();
    if layer != Layer::Garbled {
        for mark in drawn.marks.iter().filter(|mark| mark.origin.is_finite() && mark.size > 0.0) {
            by_turn[quarter_turns(mark)].push(mark);
        }
    }
    // Most of the text decides which way is up. Text up a margin is laid out below the rest.
    let mut turns = [0, 1, 2, 3];
    turns.sort_by_key(|turn| std::cmp::Reverse(by_turn[*turn].len()));
    let mut page = Page { origin: Origin::Text, ..Page::default() };
    let mut offset = 0.0;
    for turn in turns {
        let rotation = Affine::rotate(-FRAC_PI_2 * turn as f64);
        let frame = rotation.transform_rect_bbox(Rect::new(0.0, 0.0, drawn.width, drawn.height));
        if offset == 0.0 {
            (page.width, page.height) = (frame.width() as f32, frame.height() as f32);
        }
        let upright = rotation.then_translate((-frame.x0, offset - frame.y0).into());
        page.words.extend(group(&by_turn[turn], upright));
        offset += frame.height();
    }
    if layer == Layer::Scanned {
        page.origin = Origin::Ocr;
        page.words.iter_mut().for_each(|word| word.confidence = Some(SCANNER_CONFIDENCE));
    }
    PdfPage { layer, page }
}

fn quarter_turns(mark: &Mark) -> usize {
    (mark.em.atan2() / FRAC_PI_2).round().rem_euclid(4.0) as usize % 4
}

fn group(marks: &[&Mark], upright: Affine) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut previous: Option<&Mark> = None;
    // Some programs fake bold type, or fill and then stroke, by drawing each glyph twice.
    let mut seen = HashSet::new();
    for mark in marks {
        if mark.character.is_whitespace() || mark.character.is_control() {
            previous = None;
            continue;
        }
        let (origin, end) = (upright * mark.origin, upright * mark.end);
        let is_overprint = previous.is_some_and(|previous| {
            previous.character == mark.character
                && (mark.origin - previous.origin).hypot() < 0.3 * (end - origin).hypot()
        });
        let place = ((origin.x * 4.0) as i32, (origin.y * 4.0) as i32);
        if is_overprint || !seen.insert((mark.character, place)) {
            continue;
        }
        let continues = previous.is_some_and(|previous| {
            let gap = origin - upright * previous.end;
            let em = mark.em.hypot().max(previous.em.hypot());
            gap.y.abs() < 0.3 * mark.size && (-0.5 * em..WORD_GAP * em).contains(&gap.x)
        });
        match words.last_mut().filter(|_| continues) {
            Some(word) => {
                word.text.push(mark.character);
                word.right = word.right.max(end.x as f32);
            }
            None => words.push(Word {
                text: mark.character.to_string(),
                left: origin.x as f32,
                right: end.x as f32,
                top: (origin.y - 0.8 * mark.size) as f32,
                bottom: (origin.y + 0.2 * mark.size) as f32,
                ..Word::default()
            }),
        }
        previous = Some(mark);
    }
    words
}

fn judge(drawn: &Drawn) -> Layer {
    let visible = || drawn.marks.iter().map(|mark| mark.character).filter(|c| !c.is_whitespace());
    let count = visible().count();
    let unmapped = visible().filter(|c| is_unmapped(*c)).count();
    let legible = visible().filter(|c| c.is_alphanumeric() || "._-=*,".contains(*c)).count();
    // A font with the wrong map gives letters, but no language has so few vowels.
    let letters = visible().filter(char::is_ascii_alphabetic).count();
    let vowels = visible().filter(|c| "aeiouyAEIOUY".contains(*c)).count();
    let is_scrambled = letters >= LETTERS_MIN && vowels * 5 < letters;
    let image_share = drawn.image_area / (drawn.width * drawn.height);
    let is_pictured = image_share > 0.15 || drawn.path_segments > OUTLINE_SEGMENTS_MIN;
    if count < STAMP_CHARS_MAX && is_pictured {
        Layer::ImageOnly
    } else if count == 0 {
        Layer::Blank
    } else if unmapped * 5 > count
        || (count >= STAMP_CHARS_MAX && legible * 2 < count)
        || is_scrambled
    {
        Layer::Garbled
    } else if drawn.invisible_glyphs * 2 > drawn.marks.len() {
        Layer::Scanned
    } else {
        Layer::Text
    }
}

fn is_unmapped(c: char) -> bool {
    c.is_control() || matches!(c, char::REPLACEMENT_CHARACTER | '\u{e000}'..='\u{f8ff}')
}
