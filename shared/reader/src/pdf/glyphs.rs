//! Notes each glyph that a page draws, and whatever may hide one.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};

use super::strings;

/// Five times a page of the smallest print.
const GLYPHS_MAX: usize = 100_000;
/// A detailed map has fewer.
const PATCHES_MAX: usize = 1_000_000;
const UNITS_PER_EM: f64 = 1000.0;

pub(super) type Colour = [u8; 3];

#[derive(Clone, Copy, Default)]
pub(super) struct GlyphMark {
    /// U+FFFD if the font does not say.
    pub character: char,
    pub origin: Point,
    pub end: Point,
    /// One em along the baseline, and one up from it.
    pub em: Vec2,
    pub up: Vec2,
    /// If it is drawn in one plain colour.
    pub ink: Option<Colour>,
    pub sight: Sight,
}

/// Whether a person who looks at the page would read a glyph.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Sight {
    #[default]
    Seen,
    /// Drawn with no ink, or under a picture, as scanners do with their own reading.
    BehindScan,
    /// Outside the page, or the area that it is confined to.
    Clipped,
    /// Covered, struck through, too small, or in the colour of its background.
    Hidden,
}

impl GlyphMark {
    pub fn size(&self) -> f64 {
        self.up.hypot()
    }

    /// The part that every letter and digit fills: from above the baseline to the top of an x.
    pub fn core(&self) -> Rect {
        Rect::from_points(self.origin + self.up * 0.15, self.end + self.up * 0.5)
    }
}

/// Anything painted that is not text.
pub(super) struct Patch {
    pub area: Rect,
    pub stuff: Stuff,
    /// How many marks were drawn before it.
    pub marks_below: usize,
    pub segments: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stuff {
    /// It fills its whole area with this colour.
    Solid(Colour),
    Picture {
        is_opaque: bool,
    },
    /// Something may show through it, or beside it.
    Other,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub width: f64,
    pub height: f64,
    pub marks: Vec<GlyphMark>,
    pub patches: Vec<Patch>,
    pub overflowed: bool,
    /// For each open span of marked content: where it began, and the text that replaces it.
    spans: Vec<Option<(usize, String)>>,
    /// For each open clip: what it and those around it leave, and whether that is a full rectangle.
    clips: Vec<(Rect, bool)>,
    /// For each open transparency group: its opacity with those around it, if that is plain.
    groups: Vec<Option<f32>>,
}

impl Drawn {
    /// Spreads `text` over the room that `place` takes up.
    pub fn put(&mut self, text: &str, place: &GlyphMark) {
        let step = (place.end - place.origin) / text.chars().count().max(1) as f64;
        for (index, character) in text.chars().enumerate() {
            if self.marks.len() >= GLYPHS_MAX {
                self.overflowed = true;
                return;
            }
            let origin = place.origin + step * index as f64;
            self.marks.push(GlyphMark { character, origin, end: origin + step, ..*place });
        }
    }

    pub fn paint(&mut self, area: Rect, stuff: Stuff, segments: usize) {
        let area = area.intersect(self.clip().0);
        self.overflowed |= self.patches.len() >= PATCHES_MAX;
        if !self.overflowed && !area.is_zero_area() {
            self.patches.push(Patch { area, stuff, marks_below: self.marks.len(), segments });
        }
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width, self.height)
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.bounds(), true))
    }

    fn opacity(&self, mask: Option<&SoftMask<'_>>, blend_mode: BlendMode) -> Option<f32> {
        let is_plain = mask.is_none() && blend_mode == BlendMode::Normal;
        self.groups.last().copied().unwrap_or(Some(1.0)).filter(|_| is_plain)
    }

    /// The colour and its opacity, unless a pattern, a mask or a blend decides them.
    fn ink(&self, props: &DrawProps<'_>) -> Option<(Colour, f32)> {
        let Paint::Color(colour) = &props.paint else { return None };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        let opacity = self.opacity(props.soft_mask.as_ref(), props.blend_mode)?;
        Some(([red, green, blue], opacity * f32::from(alpha) / 255.0))
    }

    /// Whether a rectangle that is drawn now will fill its bounding box.
    fn keeps_rectangles(&self, transform: Affine) -> bool {
        let [a, b, c, d, ..] = transform.as_coeffs();
        self.clip().1 && ((b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0))
    }

    fn draw_shape(
        &mut self,
        bounds: Rect,
        segments: usize,
        props: &DrawProps<'_>,
        mode: &DrawMode,
    ) {
        let is_rectangle = segments == 0;
        let (margin, is_full) = match mode {
            DrawMode::Invisible => return,
            DrawMode::Fill(_) => (0.0, is_rectangle || bounds.size().min_side() < 1.5),
            DrawMode::Stroke(pen) | DrawMode::FillAndStroke(_, pen) => {
                (f64::from(pen.line_width).max(0.01) / 2.0, bounds.is_zero_area())
            }
        };
        let is_full = is_full && self.keeps_rectangles(props.transform);
        let stuff = match self.ink(props) {
            Some((colour, 1.0)) if is_full => Stuff::Solid(colour),
            _ => Stuff::Other,
        };
        self.paint(props.transform.transform_rect_bbox(bounds.inset(margin)), stuff, segments);
    }
}

impl<'a> Device<'a> for Drawn {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let ink = self.ink(&props);
        let has_no_ink = matches!(mode, DrawMode::Invisible) || ink.is_some_and(|ink| ink.1 == 0.0);
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let (advance, is_plain) = match &**glyph {
                Glyph::Outline(outline) => {
                    (outline.advance_width(), matches!(mode, DrawMode::Fill(_)))
                }
                Glyph::Type3(drawing) => (drawing.advance_width(), false),
            };
            let advance =
                advance.filter(|width| *width > 0.0).map_or(UNITS_PER_EM / 2.0, f64::from);
            let origin = transform * Point::ZERO;
            let mut place = GlyphMark {
                origin,
                end: transform * Point::new(advance, 0.0),
                em: transform * Point::new(UNITS_PER_EM, 0.0) - origin,
                up: transform * Point::new(0.0, UNITS_PER_EM) - origin,
                ink: ink.filter(|_| is_plain).map(|(colour, _)| colour),
                ..GlyphMark::default()
            };
            if has_no_ink {
                place.sight = Sight::BehindScan;
            } else if !self.clip().0.overlaps(place.core()) {
                place.sight = Sight::Clipped;
            }
            match glyph.as_unicode() {
                Some(BfString::Char(single)) => self.put(single.encode_utf8(&mut [0; 4]), &place),
                Some(BfString::String(text)) => self.put(&text, &place),
                None => self.put("\u{fffd}", &place),
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|span| span.get::<object::String<'_>>(b"ActualText"));
        self.spans.push(actual.map(|text| (self.marks.len(), strings::decode(text.as_bytes()))));
    }

    fn end_marked_content(&mut self) {
        let Some(Some((start, text))) = self.spans.pop() else { return };
        let replaced = self.marks.split_off(start.min(self.marks.len()));
        if let (Some(first), Some(last)) = (replaced.first(), replaced.last()) {
            self.put(&text, &GlyphMark { end: last.end, ..*first });
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let masks: [&[u8]; 3] = [b"SMask", b"Mask", b"SMaskInData"];
        let has_no_mask = matches!(&image, Image::Raster(raster)
            if !masks.iter().any(|mask| raster.stream().dict().contains_key(mask)));
        let is_opaque = has_no_mask
            && self.keeps_rectangles(props.transform)
            && self.opacity(props.soft_mask.as_ref(), props.blend_mode) == Some(1.0);
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.paint(props.transform.transform_rect_bbox(pixels), Stuff::Picture { is_opaque }, 0);
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.draw_shape(path.bounding_box(), path.elements().len().max(1), &props, mode);
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        self.draw_shape(rect.abs(), 0, &props, mode);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push((self.clip().0.intersect(clip.path.bounding_box()), false));
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        let (outer, is_rectangle) = self.clip();
        self.clips.push((outer.intersect(rect.abs()), is_rectangle));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, own: f32, mask: Option<SoftMask<'a>>, blend: BlendMode) {
        self.groups.push(self.opacity(mask.as_ref(), blend).map(|outer| outer * own));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
