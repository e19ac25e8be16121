//! From a file's bytes to upright pictures.

mod tiff;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::Picture;

/// Above a 108-megapixel phone camera, and A3 scanned at 600 dpi.
pub const PIXELS_MAX: u64 = 120_000_000;

/// The pixel limit at four bytes each. Only 16-bit colour can pass it.
const DECODED_BYTES_MAX: u64 = 4 * PIXELS_MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PictureFormat {
    Jpeg,
    Png,
    Webp,
    Heic,
    Tiff,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error(
        "The picture is {width} by {height} pixels, which is more than Docket reads \
         (120 megapixels, or 60 in 16-bit colour). Scan or save it at a lower resolution."
    )]
    TooLarge { width: u32, height: u32 },
    #[error("The picture is damaged or cut short. Save or send it again.")]
    Damaged,
    #[error("The picture is stored in a way that Docket cannot decode. Save it as JPEG or PDF.")]
    Unsupported,
    #[error("The picture needs more memory to decode than Docket may use. Save a smaller copy.")]
    OutOfMemory,
}

impl From<image::ImageError> for DecodeError {
    fn from(error: image::ImageError) -> Self {
        match error {
            image::ImageError::Unsupported(_) | image::ImageError::Limits(_) => Self::Unsupported,
            // A progressive JPEG is held whole twice over, and only the wording tells this cause.
            _ if error.to_string().contains("not allocate") => Self::OutOfMemory,
            _ => Self::Damaged,
        }
    }
}

/// The pages of a picture file, decoded one at a time. Only TIFF has more than one.
pub struct PictureFile<'a> {
    bytes: &'a [u8],
    format: PictureFormat,
    directories: Vec<usize>,
}

impl<'a> PictureFile<'a> {
    pub fn open(bytes: &'a [u8], format: PictureFormat) -> Result<Self, DecodeError> {
        let directories = if format == PictureFormat::Tiff { tiff::pages(bytes)? } else { vec![0] };
        Ok(Self { bytes, format, directories })
    }

    pub fn count(&self) -> usize {
        self.directories.len()
    }

    /// With the file's own orientation applied.
    pub fn page(&self, index: usize) -> Result<Picture, DecodeError> {
        let directory = *self.directories.get(index).ok_or(DecodeError::Damaged)?;
        match self.format {
            PictureFormat::Jpeg if !is_whole_jpeg(self.bytes) => Err(DecodeError::Damaged),
            PictureFormat::Jpeg => common(self.bytes, ImageFormat::Jpeg),
            PictureFormat::Png => common(self.bytes, ImageFormat::Png),
            PictureFormat::Webp => common(self.bytes, ImageFormat::WebP),
            PictureFormat::Heic => heic(self.bytes),
            PictureFormat::Tiff => tiff::page(self.bytes, directory),
        }
    }
}

/// Called on the header, before any pixel is decoded.
fn check_size(width: u32, height: u32, bytes_per_pixel: u8) -> Result<(), DecodeError> {
    let pixels = u64::from(width) * u64::from(height);
    // JPEG's own limit. A longer side is a sliver that would defeat shrinking.
    let is_sliver = width.max(height) > u32::from(u16::MAX);
    if pixels > PIXELS_MAX || pixels * u64::from(bytes_per_pixel) > DECODED_BYTES_MAX || is_sliver {
        return Err(DecodeError::TooLarge { width, height });
    }
    if pixels == 0 { Err(DecodeError::Damaged) } else { Ok(()) }
}

/// The decoder paints the missing part of a JPEG grey, and half a bill must not be booked.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // Skip the headers, since a thumbnail among them has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ ..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

fn common(bytes: &[u8], format: ImageFormat) -> Result<Picture, DecodeError> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    let colour = decoder.color_type();
    check_size(width, height, colour.bytes_per_pixel())?;
    // Broken metadata is no reason to give up on the pixels.
    let orientation = decoder.orientation().unwrap_or(image::metadata::Orientation::NoTransforms);
    let mut samples = DynamicImage::from_decoder(decoder)?;
    if colour.bytes_per_pixel() > colour.channel_count() {
        samples = samples.into_rgba8().into();
    }
    let channels = samples.color().channel_count().into();
    let picture = Picture::from_samples(samples.as_bytes(), width, height, channels);
    Ok(picture.ok_or(DecodeError::Damaged)?.oriented(orientation))
}

fn heic(bytes: &[u8]) -> Result<Picture, DecodeError> {
    let classify = |error| match error {
        heic_rs::Error::Unsupported(_) => DecodeError::Unsupported,
        _ => DecodeError::Damaged,
    };
    let info = heic_rs::probe(bytes).map_err(classify)?;
    check_size(info.coded_width, info.coded_height, 3)?;
    let options = heic_rs::DecodeOptions {
        layout: heic_rs::PixelLayout::Rgb8,
        max_pixels: Some(PIXELS_MAX),
        ..Default::default()
    };
    let image = heic_rs::decode(bytes, &options).map_err(classify)?;
    Picture::from_samples(&image.data, image.width, image.height, 3).ok_or(DecodeError::Damaged)
}
