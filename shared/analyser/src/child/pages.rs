//! A file's pages as pictures.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use docket_core::media::Media;
use docket_core::reading::Permille;
use docket_ocr::{DecodeError, Picture, PictureFormat};
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning, TransformExt};
use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};

/// Left, top, right and bottom.
pub type Bounds = [Permille; 4];
pub const WHOLE: Bounds = [0, 0, 1000, 1000];

/// A4 at 200 dpi. Scanners give pages any nominal size, so the area is fixed and not the dpi.
const RENDER_PIXELS: f32 = 3.9e6;
const RENDER_SIDE_MAX: f32 = 8000.0;

pub fn picture_format(media: Media) -> Option<PictureFormat> {
    match media {
        Media::Jpeg => Some(PictureFormat::Jpeg),
        Media::Png => Some(PictureFormat::Png),
        Media::Webp => Some(PictureFormat::Webp),
        Media::Heic => Some(PictureFormat::Heic),
        Media::Tiff => Some(PictureFormat::Tiff),
        Media::Pdf | Media::Xml | Media::Email | Media::Zip | Media::Signed => None,
    }
}

pub fn render(pdf: &Pdf, index: usize) -> Result<Picture, DecodeError> {
    render_part(pdf, index, WHOLE)
}

/// At the scale that the whole page would have.
pub fn render_part(pdf: &Pdf, index: usize, part: Bounds) -> Result<Picture, DecodeError> {
    let page = pdf.pages().get(index).ok_or(DecodeError::Damaged)?;
    let (width, height) = page.render_dimensions();
    let scale = (RENDER_PIXELS / (width * height)).sqrt().min(RENDER_SIDE_MAX / width.max(height));
    let [left, top, right, bottom] = part.map(|it| f32::from(it) / 1000.0 * scale);
    let (columns, rows) = (((right - left) * width) as u16, ((bottom - top) * height) as u16);
    if !scale.is_normal() || columns.min(rows) == 0 {
        return Err(DecodeError::Damaged);
    }

    // A scan that fails to decode would otherwise pass for a blank page.
    let lost_picture = Arc::new(AtomicBool::new(false));
    let flag = lost_picture.clone();
    let warning_sink = Arc::new(move |warning| {
        flag.fetch_or(matches!(warning, InterpreterWarning::ImageDecodeFailure), Ordering::Relaxed);
    });
    let corner = (f64::from(-left * width), f64::from(-top * height));
    let transform = page.initial_transform(true).to_kurbo().then_scale(scale.into());
    let mut canvas = RenderContext::new(columns, rows);
    hayro::render_into(
        page,
        &RenderCache::new(),
        &InterpreterSettings { warning_sink, ..InterpreterSettings::default() },
        &RenderSettings::default(),
        &mut canvas,
        transform.then_translate(corner.into()),
    );
    if lost_picture.load(Ordering::Relaxed) {
        return Err(DecodeError::Unsupported);
    }
    canvas.flush();
    let mut pixmap = Pixmap::new(columns, rows);
    let on_white =
        RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
    canvas.render_with(&mut pixmap, &mut Resources::default(), on_white);
    Picture::from_samples(pixmap.data_as_u8_slice(), columns.into(), rows.into(), 4)
        .ok_or(DecodeError::Damaged)
}
