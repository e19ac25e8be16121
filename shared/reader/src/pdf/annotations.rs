//! Draws what a viewer would make up itself: form values, typed notes and strike-outs that come
//! with no appearance.

use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Point, Rect, Vec2};

use super::glyphs::{Drawn, GlyphMark, Sight, Stuff};
use super::strings;

/// Several times the fields of a tax form's page.
const ANNOTATIONS_MAX: usize = 1000;
/// Bounds the walk up a field's parents, which may be cyclic.
const PARENTS_MAX: usize = 16;
const HIDDEN_OR_NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
const FONT_SIZE: f64 = 10.0;

/// The marks from `marks_of_page` on are those that the annotations' own appearances drew.
pub(super) fn draw_missing(
    page: &Page<'_>,
    to_page: Affine,
    marks_of_page: usize,
    drawn: &mut Drawn,
) {
    let Some(annotations) = page.raw().get::<Array<'_>>(b"Annots") else { return };
    let catalog = page.xref().get::<Dict<'_>>(page.xref().root_id());
    let form = catalog.and_then(|catalog| catalog.get::<Dict<'_>>(b"AcroForm"));
    let may_be_stale = form.and_then(|form| form.get(b"NeedAppearances")).unwrap_or(false);
    let appearances = marks_of_page.min(drawn.marks.len())..drawn.marks.len();

    for (index, annotation) in annotations.iter::<Dict<'_>>().enumerate() {
        let is_shown = annotation.get::<u32>(b"F").unwrap_or(0) & HIDDEN_OR_NOT_SHOWN == 0;
        let rect = annotation.get::<object::Rect>(b"Rect").filter(|_| is_shown);
        let (Some(rect), Some(kind)) = (rect, annotation.get::<Name<'_>>(b"Subtype")) else {
            continue;
        };
        let rect = Rect::new(rect.x0, rect.y0, rect.x1, rect.y1).abs();
        let text = match &*kind {
            b"Widget" => lineage(&annotation).find_map(|it| it.get::<object::String<'_>>(b"V")),
            b"FreeText" => annotation.get(b"Contents"),
            b"StrikeOut" if !annotation.contains_key(b"AP") => {
                let line = rect.inflate(0.0, 0.25 - rect.height() / 2.0);
                drawn.paint(to_page.transform_rect_bbox(line), Stuff::Solid([0; 3]), 1);
                None
            }
            _ => None,
        };
        let Some(text) = text.map(|text| strings::decode(text.as_bytes())) else { continue };
        if index >= ANNOTATIONS_MAX {
            drawn.overflowed = true;
            return;
        }

        let area = to_page.transform_rect_bbox(rect);
        let marks = drawn.marks[appearances.clone()].iter_mut();
        let shown: Vec<_> = marks.filter(|mark| area.contains(mark.core().center())).collect();
        let spelt = letters(shown.iter().map(|mark| mark.character));
        if spelt.is_empty() || (may_be_stale && !spelt.contains(&letters(text.chars()))) {
            shown.into_iter().for_each(|mark| mark.sight = Sight::Hidden);
            let alignment = lineage(&annotation).find_map(|it| it.get::<u8>(b"Q")).unwrap_or(0);
            typeset(&text, rect, f64::from(alignment.min(2)) / 2.0, to_page, drawn);
        }
    }
}

/// A field and those that it inherits from.
fn lineage<'a>(field: &Dict<'a>) -> impl Iterator<Item = Dict<'a>> + use<'a> {
    std::iter::successors(Some(field.clone()), |field| field.get(b"Parent")).take(PARENTS_MAX)
}

fn letters(text: impl Iterator<Item = char>) -> String {
    text.filter(|c| c.is_alphanumeric()).collect()
}

/// `alignment` is the share of the spare room that goes before each line.
fn typeset(text: &str, rect: Rect, alignment: f64, to_page: Affine, drawn: &mut Drawn) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let line_height = (rect.height() / text.lines().count() as f64).min(2.0 * FONT_SIZE);
    let size = FONT_SIZE.min(line_height);
    for (row, line) in text.lines().enumerate() {
        let width = (line.chars().count() as f64 * size / 2.0).min(rect.width());
        let baseline = rect.y1 - (row as f64 + 0.5) * line_height - 0.3 * size;
        let start = Point::new(rect.x0 + (rect.width() - width) * alignment, baseline);
        let origin = to_page * start;
        let reach = |x, y| to_page * (start + Vec2::new(x, y)) - origin;
        let (end, em, up) = (origin + reach(width, 0.0), reach(size, 0.0), reach(0.0, size));
        drawn.put(line, &GlyphMark { origin, end, em, up, ..GlyphMark::default() });
        drawn.put(" ", &GlyphMark { origin: end, end, em, up, ..GlyphMark::default() });
    }
}
