//! Runs a page's drawing instructions and notes each glyph.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};

/// Five times a page of the smallest print.
const GLYPHS_MAX: usize = 100_000;
const UNITS_PER_EM: f64 = 1000.0;

pub(super) struct Mark {
    /// U+FFFD if the font does not say.
    pub character: char,
    pub origin: Point,
    pub end: Point,
    /// One em along the baseline.
    pub em: Vec2,
    pub size: f64,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub width: f64,
    pub height: f64,
    pub marks: Vec<Mark>,
    pub overflowed: bool,
    pub invisible_glyphs: usize,
    pub image_area: f64,
    pub path_segments: usize,
    /// For each open span of marked content: where it began, and the text that replaces it.
    spans: Vec<Option<(usize, String)>>,
}

pub(super) fn collect<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Drawn {
    let (width, height) = page.render_dimensions();
    let mut drawn = Drawn { width: width.into(), height: height.into(), ..Drawn::default() };
    let bounds = Rect::new(0.0, 0.0, drawn.width, drawn.height);
    let transform = page.initial_transform(true).to_kurbo();
    let settings = InterpreterSettings::default();
    let mut context = Context::new(transform, bounds, cache, page.xref(), settings);
    interpret_page(page, &mut context, &mut drawn);
    drawn
}

impl Drawn {
    /// Spreads `text` over the room that `place` takes up.
    fn put(&mut self, text: &str, place: &Mark) {
        let step = (place.end - place.origin) / text.chars().count().max(1) as f64;
        for (index, character) in text.chars().enumerate() {
            if self.marks.len() >= GLYPHS_MAX {
                self.overflowed = true;
                return;
            }
            let origin = place.origin + step * index as f64;
            self.marks.push(Mark { character, origin, end: origin + step, ..*place });
        }
    }
}

impl<'a> Device<'a> for Drawn {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        if matches!(mode, DrawMode::Invisible) {
            self.invisible_glyphs += run.glyphs().len();
        }
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawing) => drawing.advance_width(),
            };
            let advance =
                advance.filter(|width| *width > 0.0).map_or(UNITS_PER_EM / 2.0, f64::from);
            let origin = transform * Point::ZERO;
            let place = Mark {
                character: char::REPLACEMENT_CHARACTER,
                origin,
                end: transform * Point::new(advance, 0.0),
                em: transform * Point::new(UNITS_PER_EM, 0.0) - origin,
                size: (transform * Point::new(0.0, UNITS_PER_EM) - origin).hypot(),
            };
            match glyph.as_unicode() {
                Some(BfString::Char(single)) => self.put(single.encode_utf8(&mut [0; 4]), &place),
                Some(BfString::String(text)) => self.put(&text, &place),
                None => self.put("\u{fffd}", &place),
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|span| span.get::<object::String<'_>>(b"ActualText"));
        self.spans.push(actual.map(|text| (self.marks.len(), decode(text.as_bytes()))));
    }

    fn end_marked_content(&mut self) {
        let Some(Some((start, text))) = self.spans.pop() else { return };
        let replaced = self.marks.split_off(start.min(self.marks.len()));
        if let (Some(first), Some(last)) = (replaced.first(), replaced.last()) {
            self.put(&text, &Mark { end: last.end, ..*first });
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.image_area += props.transform.determinant().abs() * pixels;
    }

    fn draw_path(&mut self, path: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.path_segments += path.elements().len();
    }

    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}

/// A PDF text string: Unicode after a byte-order mark, and otherwise close to Windows-1252.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned()
}
