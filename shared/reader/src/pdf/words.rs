//! Groups a page's glyphs into words.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use hayro_interpret::kurbo::{Affine, Rect};

use super::glyphs::{Drawn, GlyphMark, Sight};
use super::{Layer, PdfPage, layer};
use crate::page::{Page, TextSource, Word};

/// In ems. Kerning stays below it, and the narrowest spaces are above it.
const WORD_GAP: f64 = 0.17;
/// Raised cents are at most this share of the size of the figures before them.
const RAISED_SIZE_MAX: f32 = 0.85;
/// Good enough for a date, but a total needs a second witness.
const SCANNER_CONFIDENCE: f32 = 0.9;

pub(super) fn assemble(drawn: &Drawn) -> PdfPage {
    let mut layer = layer::of_drawing(drawn);
    let is_read = |mark: &&GlyphMark| match mark.sight {
        Sight::Seen | Sight::Clipped => true,
        Sight::BehindScan => layer == Layer::Scanned,
        Sight::Hidden => false,
    };
    let marks = drawn.marks.iter().filter(is_read);
    let marks: Vec<_> = marks.filter(|mark| mark.origin.is_finite() && mark.size() > 0.0).collect();
    let mut page = lay_out(&marks, drawn);
    let characters = marks.iter().map(|mark| mark.character).filter(|c| !c.is_whitespace());
    if layer != Layer::ImageOnly && layer::is_garbled(&Vec::from_iter(characters), &page.words) {
        (layer, page.words) = (Layer::Garbled, Vec::new());
    }
    if layer == Layer::Scanned {
        page.origin = TextSource::Ocr;
        page.words.iter_mut().for_each(|word| word.confidence = Some(SCANNER_CONFIDENCE));
    }
    PdfPage { layer, page, code_area: layer::code_area(drawn) }
}

fn lay_out(marks: &[&GlyphMark], drawn: &Drawn) -> Page {
    let mut by_turn: [Vec<&GlyphMark>; 4] = Default::default();
    for mark in marks {
        by_turn[quarter_turns(mark)].push(mark);
    }
    // Most of the text decides which way is up. Text up a margin is laid out below the rest.
    let mut turns = [0, 1, 2, 3];
    turns.sort_by_key(|turn| std::cmp::Reverse(by_turn[*turn].len()));
    let mut page = Page { origin: TextSource::Text, ..Page::default() };
    let mut offset = 0.0;
    for turn in turns {
        let rotation = Affine::rotate(-FRAC_PI_2 * turn as f64);
        let frame = rotation.transform_rect_bbox(Rect::new(0.0, 0.0, drawn.width, drawn.height));
        if offset == 0.0 {
            (page.width, page.height) = (frame.width() as f32, frame.height() as f32);
        }
        let upright = rotation.then_translate((-frame.x0, offset - frame.y0).into());
        page.words.extend(join_raised_cents(group(&by_turn[turn], upright)));
        offset += frame.height();
    }
    page
}

fn quarter_turns(mark: &GlyphMark) -> usize {
    (mark.em.atan2() / FRAC_PI_2).round().rem_euclid(4.0) as usize % 4
}

fn group(marks: &[&GlyphMark], upright: Affine) -> Vec<Word> {
    // With whether any of it shows. A number that overflows its cell is still the whole number.
    let mut words: Vec<(Word, bool)> = Vec::new();
    let mut previous: Option<&GlyphMark> = None;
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
            // "273" and a raised "50" are not 27350.
            let is_raised_digit = previous.character.is_ascii_digit()
                && mark.character.is_ascii_digit()
                && mark.size() < f64::from(RAISED_SIZE_MAX) * previous.size();
            !is_raised_digit
                && gap.y.abs() < 0.3 * mark.size()
                && (-0.5 * em..WORD_GAP * em).contains(&gap.x)
        });
        let shows = mark.sight != Sight::Clipped;
        match words.last_mut().filter(|_| continues) {
            Some((word, is_shown)) => {
                word.text.push(mark.character);
                word.right = word.right.max(end.x as f32);
                *is_shown |= shows;
            }
            None => {
                let word = Word {
                    text: mark.character.to_string(),
                    left: origin.x as f32,
                    right: end.x as f32,
                    top: (origin.y - 0.8 * mark.size()) as f32,
                    bottom: (origin.y + 0.2 * mark.size()) as f32,
                    ..Word::default()
                };
                words.push((word, shows));
            }
        }
        previous = Some(mark);
    }
    words.into_iter().filter_map(|(word, is_shown)| is_shown.then_some(word)).collect()
}

/// Makes "273" and a small, raised "50" into "273.50".
fn join_raised_cents(mut words: Vec<Word>) -> Vec<Word> {
    words.dedup_by(|cents, whole| {
        let size = whole.bottom - whole.top;
        let figures = whole.text.strip_suffix(['.', ',']).unwrap_or(&whole.text);
        let last_group = figures.rsplit_once(['.', ',']).map(|(_, group)| group.len());
        let are_joined = cents.text.len() == 2
            && cents.text.bytes().all(|byte| byte.is_ascii_digit())
            && figures.ends_with(|c: char| c.is_ascii_digit())
            && last_group.is_none_or(|digits| digits == 3)
            && cents.bottom - cents.top < RAISED_SIZE_MAX * size
            && (cents.top - whole.top).abs() < 0.5 * size
            && (-0.3 * size..0.3 * size).contains(&(cents.left - whole.right));
        if are_joined {
            if figures.len() == whole.text.len() {
                whole.text.push(if whole.text.contains('.') { ',' } else { '.' });
            }
            whole.text.push_str(&cents.text);
            whole.right = cents.right;
        }
        are_joined
    });
    words
}
