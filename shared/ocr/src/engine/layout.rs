//! The geometry of text: which way each line runs, and where its words lie on a straightened page.
//!
//! Angles are in radians, clockwise from "to the right", with y growing downwards.

use std::f32::consts::{FRAC_PI_2, PI};

use super::RecognisedWord;
use crate::Picture;

/// A shape must be this much longer than thick before its own angle means anything.
const ELONGATED: f32 = 3.0;

/// The detector was trained on boxes shrunk in this proportion to area over perimeter.
const UNCLIP_RATIO: f32 = 1.6;

/// The share of a region's height that its letters fill; the rest is margin.
const LETTER_SHARE: f32 = 0.75;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    /// Its coordinates along and across the direction `angle`.
    fn seen_along(self, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self { x: self.x * cos + self.y * sin, y: self.y * cos - self.x * sin }
    }
}

/// The smallest turn from one axis to another, whichever way each points.
fn turn_between(from: f32, to: f32) -> f32 {
    (to - from + FRAC_PI_2).rem_euclid(PI) - FRAC_PI_2
}

/// The detector's pixels for one line.
pub struct Blob {
    points: Vec<Point>,
    pixel_size: f32,
    axis: f32,
    core: TextBox,
}

impl Blob {
    pub fn new(points: Vec<Point>, pixel_size: f32) -> Self {
        let mean = |of: &dyn Fn(&Point) -> f32| {
            (points.iter().map(|point| f64::from(of(point))).sum::<f64>() / points.len() as f64)
                as f32
        };
        let (x, y) = (mean(&|point| point.x), mean(&|point| point.y));
        let spread = mean(&|point| (point.x - x).powi(2) - (point.y - y).powi(2));
        let axis = (2.0 * mean(&|point| (point.x - x) * (point.y - y))).atan2(spread) / 2.0;
        let core = TextBox::around(&points, axis, pixel_size);
        Self { points, pixel_size, axis, core }
    }

    pub fn thickness(&self) -> f32 {
        self.core.thickness
    }

    /// The box to read, running about the way of the page's other text. `None` for text that runs
    /// across it, such as small print up the margin, which belongs to no line.
    pub fn region(&self, page_angle: f32) -> Option<TextBox> {
        let turn = turn_between(page_angle, self.axis);
        let has_own_angle = self.core.elongation() >= ELONGATED;
        if has_own_angle && turn.abs() > 1.0 && self.core.elongation() > 2.0 * ELONGATED {
            return None;
        }
        let angle = if has_own_angle && turn.abs() <= 1.0 { page_angle + turn } else { page_angle };
        let core = TextBox::around(&self.points, angle, self.pixel_size);
        let margins = UNCLIP_RATIO * core.length * core.thickness / (core.length + core.thickness);
        Some(TextBox { length: core.length + margins, thickness: core.thickness + margins, ..core })
    }
}

/// The axis that most of the text follows, between a quarter turn left and right.
pub fn dominant_angle(blobs: &[Blob]) -> f32 {
    let long = || blobs.iter().filter(|blob| blob.core.elongation() >= ELONGATED);
    // Doubling the angles makes opposite directions agree.
    let sum = |of: fn(f32) -> f32| long().map(|blob| of(2.0 * blob.axis) * blob.core.length).sum();
    let (sines, cosines): (f32, f32) = (sum(f32::sin), sum(f32::cos));
    if long().next().is_none() {
        return 0.0;
    }
    let rough = sines.atan2(cosines) / 2.0;
    let mut turns: Vec<f32> = long().map(|blob| turn_between(rough, blob.axis)).collect();
    turns.sort_by(f32::total_cmp);
    turn_between(0.0, rough + turns[turns.len() / 2])
}

/// A rotated box, read in the direction `angle`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TextBox {
    pub centre: Point,
    pub angle: f32,
    pub length: f32,
    pub thickness: f32,
}

impl TextBox {
    fn around(points: &[Point], angle: f32, pixel_size: f32) -> Self {
        let (mut left, mut top, mut right, mut bottom) = (f32::MAX, f32::MAX, f32::MIN, f32::MIN);
        for Point { x, y } in points.iter().map(|point| point.seen_along(angle)) {
            (left, top, right, bottom) = (left.min(x), top.min(y), right.max(x), bottom.max(y));
        }
        let centre = Point { x: (left + right) / 2.0, y: (top + bottom) / 2.0 }.seen_along(-angle);
        let (length, thickness) = (right - left + pixel_size, bottom - top + pixel_size);
        Self { centre, angle, length, thickness }
    }

    pub fn elongation(&self) -> f32 {
        self.length / self.thickness
    }

    pub fn reversed(&self) -> Self {
        Self { angle: self.angle + PI, ..*self }
    }

    /// The part between two shares of its length, with a margin at each end.
    fn part(&self, start: f32, end: f32) -> Self {
        let shift = Point { x: ((start + end) / 2.0 - 0.5) * self.length, y: 0.0 };
        let Point { x, y } = shift.seen_along(-self.angle);
        let centre = Point { x: self.centre.x + x, y: self.centre.y + y };
        Self { centre, length: (end - start) * self.length + 0.45 * self.thickness, ..*self }
    }

    /// Where it lay before its picture was turned clockwise, to be `width` wide.
    pub fn before_quarter_turn(&self, width: f32) -> Self {
        let centre = Point { x: self.centre.y, y: width - self.centre.x };
        Self { centre, angle: self.angle - FRAC_PI_2, ..*self }
    }
}

/// A word, from `start` to `end` as shares of its line's length.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub start: f32,
    pub end: f32,
    pub confidence: f32,
}

/// Maps the picture to a page on which every printed line is level.
///
/// One rotation is not enough for a photo: paper curls and the camera is seldom square to it, so
/// the tilt changes down the page. Each line is levelled by the tilt of the long lines near it.
pub struct Frame {
    pub width: f32,
    pub height: f32,
    angle: f32,
    picture_centre: Point,
    /// Long lines, in the rotated page's coordinates, with the tilt that the rotation left.
    guides: Vec<TextBox>,
    text_middle: f32,
}

impl Frame {
    pub fn new<'a>(picture: &Picture, angle: f32, text: impl Iterator<Item = &'a TextBox>) -> Self {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let (sin, cos) = (angle.sin().abs(), angle.cos().abs());
        let mut frame = Self {
            width: width * cos + height * sin,
            height: width * sin + height * cos,
            angle,
            picture_centre: Point { x: width / 2.0, y: height / 2.0 },
            guides: Vec::new(),
            text_middle: 0.0,
        };
        let text: Vec<TextBox> = text.map(|region| frame.rotated(region)).collect();
        let middles: f32 = text.iter().map(|region| region.centre.x).sum();
        frame.text_middle = middles / text.len().max(1) as f32;
        let is_guide = |region: &TextBox| region.elongation() >= 2.0 && region.angle.abs() < 0.2;
        frame.guides = text.into_iter().filter(is_guide).collect();
        frame
    }

    fn rotated(&self, region: &TextBox) -> TextBox {
        let Point { x, y } = region.centre;
        let from_centre = Point { x: x - self.picture_centre.x, y: y - self.picture_centre.y };
        let Point { x, y } = from_centre.seen_along(self.angle);
        let centre = Point { x: x + self.width / 2.0, y: y + self.height / 2.0 };
        TextBox { centre, angle: turn_between(self.angle, region.angle), ..*region }
    }

    fn tilt_near(&self, y: f32) -> f32 {
        // A little weight for "level" settles a page with no guides.
        let (mut weighted, mut weights) = (0.0, 0.1);
        for guide in &self.guides {
            let lines_away = (guide.centre.y - y) / guide.thickness;
            let weight = guide.elongation().powi(2) / (1.0 + (lines_away / 3.0).powi(4));
            weighted += weight * guide.angle;
            weights += weight;
        }
        weighted / weights
    }

    pub fn place(&self, line: &TextBox, spans: &[Span]) -> Vec<RecognisedWord> {
        let TextBox { centre, length, thickness, .. } = self.rotated(line);
        let level = centre.y - self.tilt_near(centre.y) * (centre.x - self.text_middle);
        let at = |share: f32| centre.x + (share - 0.5) * length;
        let words = spans.iter().map(|word| RecognisedWord {
            text: word.text.clone(),
            left: at(word.start),
            right: at(word.end),
            top: level - thickness * LETTER_SHARE / 2.0,
            bottom: level + thickness * LETTER_SHARE / 2.0,
            confidence: word.confidence,
            region: line.part(word.start, word.end),
        });
        words.collect()
    }
}
