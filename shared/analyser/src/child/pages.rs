//! A file's pages as pictures.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use docket_core::media::Media;
use docket_ocr::{DecodeError, Picture, PictureFormat};
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};
use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};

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
    let page = pdf.pages().get(index).ok_or(DecodeError::Damaged)?;
    let (width, height) = page.render_dimensions();
    let scale = (RENDER_PIXELS / (width * height)).sqrt().min(RENDER_SIDE_MAX / width.max(height));
    if !scale.is_normal() || width.min(height) * scale < 1.0 {
        return Err(DecodeError::Damaged);
    }

    // A scan that fails to decode would otherwise pass for a blank page.
    let lost_picture = Arc::new(AtomicBool::new(false));
    let flag = lost_picture.clone();
    let warning_sink = Arc::new(move |warning| {
        flag.fetch_or(matches!(warning, InterpreterWarning::ImageDecodeFailure), Ordering::Relaxed);
    });
    let pixmap = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings { warning_sink, ..InterpreterSettings::default() },
        &RenderSettings::default(),
        &PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE },
    );
    if lost_picture.load(Ordering::Relaxed) {
        return Err(DecodeError::Unsupported);
    }
    let (width, height) = (pixmap.width().into(), pixmap.height().into());
    Picture::from_samples(pixmap.data_as_u8_slice(), width, height, 4).ok_or(DecodeError::Damaged)
}
