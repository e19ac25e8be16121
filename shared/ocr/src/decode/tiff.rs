//! TIFF as scanners and fax servers write it.
//!
//! The `tiff` crate reads the directories and most pixels. It lacks Group 3 fax, reversed bit
//! order and subsampled JPEG, so those strips go to other decoders.

use std::io::Cursor;

use hayro_ccitt::{DecodeSettings, DecoderContext, EncodingMode};
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::{DECODED_BYTES_MAX, DecodeError, check_size};
use crate::Picture;

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

/// Counting stops here, far past the number of pages that anything reads.
const DIRECTORIES_MAX: usize = 10_000;

const HUFFMAN: u32 = 2;
const FAX_3: u32 = 3;
const FAX_4: u32 = 4;
const JPEG: u32 = 7;
const T4_OPTIONS: Tag = Tag::Unknown(292);

impl From<TiffError> for DecodeError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(_) | TiffError::LimitsExceeded => Self::Unsupported,
            _ => Self::Damaged,
        }
    }
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>, DecodeError> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = DECODED_BYTES_MAX as usize;
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

fn number(decoder: &mut Decoder, tag: Tag) -> Option<u32> {
    decoder.find_tag_unsigned(tag).ok().flatten()
}

/// The directories that are pages, not thumbnails.
pub fn pages(bytes: &[u8]) -> Result<Vec<usize>, DecodeError> {
    let mut decoder = open(bytes)?;
    let mut pages = vec![0];
    for directory in 1..DIRECTORIES_MAX {
        if !decoder.more_images() {
            break;
        }
        // A broken directory still counts, so that it is reported as a page left unread.
        if decoder.next_image().is_err() {
            pages.push(directory);
            break;
        }
        if number(&mut decoder, Tag::NewSubfileType).unwrap_or(0) & 1 == 0 {
            pages.push(directory);
        }
    }
    Ok(pages)
}

pub fn page(bytes: &[u8], directory: usize) -> Result<Picture, DecodeError> {
    let mut decoder = open(bytes)?;
    decoder.seek_to_image(directory)?;
    let (width, height) = decoder.dimensions()?;
    check_size(width, height, 1)?;
    let is_striped = decoder.find_tag(Tag::StripOffsets)?.is_some();
    let (samples, channels) = match number(&mut decoder, Tag::Compression) {
        Some(scheme @ (HUFFMAN | FAX_3 | FAX_4)) if is_striped => {
            (fax(bytes, &mut decoder, scheme)?, 1)
        }
        Some(JPEG) if is_striped => (jpeg(bytes, &mut decoder)?, 3),
        _ => plain(&mut decoder)?,
    };
    let picture = Picture::from_samples(&samples, width, height, channels);
    let picture = with_square_pixels(picture.ok_or(DecodeError::Damaged)?, &mut decoder);
    let exif = number(&mut decoder, Tag::Orientation).and_then(|value| u8::try_from(value).ok());
    Ok(picture.oriented(exif.and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms)))
}

/// A standard fax has half as many dots per inch down as across.
fn with_square_pixels(picture: Picture, decoder: &mut Decoder) -> Picture {
    let mut dots = |tag| match decoder.find_tag(tag) {
        Ok(Some(tiff::decoder::ifd::Value::Rational(dots, per))) => dots as f32 / per as f32,
        _ => f32::NAN,
    };
    let stretch = dots(Tag::XResolution) / dots(Tag::YResolution);
    if !(1.2..4.5).contains(&stretch) && !(0.2..0.8).contains(&stretch) {
        return picture;
    }
    picture.resized(picture.width(), (picture.height() as f32 * stretch) as u32)
}

fn strips<'a>(bytes: &'a [u8], decoder: &mut Decoder) -> Result<Vec<&'a [u8]>, DecodeError> {
    let offsets = decoder.get_tag_u32_vec(Tag::StripOffsets)?;
    let lengths = decoder.get_tag_u32_vec(Tag::StripByteCounts)?;
    let strip = |(at, length): (u32, u32)| bytes.get(at as usize..)?.get(..length as usize);
    offsets.into_iter().zip(lengths).map(strip).collect::<Option<_>>().ok_or(DecodeError::Damaged)
}

struct FaxRows {
    grey: Vec<u8>,
    width: usize,
    paper: u8,
}

impl hayro_ccitt::Decoder for FaxRows {
    fn push_row(&mut self, changes: &[u32]) {
        let start = self.grey.len();
        let mut shade = self.paper;
        for end in changes.iter().map(|change| *change as usize).chain([self.width]) {
            self.grey.resize(start + end, shade);
            shade = !shade;
        }
    }
}

fn fax(bytes: &[u8], decoder: &mut Decoder, scheme: u32) -> Result<Vec<u8>, DecodeError> {
    let (width, height) = decoder.dimensions()?;
    let encoding = match scheme {
        FAX_4 => EncodingMode::Group4,
        FAX_3 if number(decoder, T4_OPTIONS).unwrap_or(0) & 1 == 1 => EncodingMode::Group3_2D,
        _ => EncodingMode::Group3_1D,
    };
    let is_low_bit_first = number(decoder, Tag::FillOrder) == Some(2);
    let paper = if number(decoder, Tag::PhotometricInterpretation) == Some(1) { 0 } else { 255 };
    let strip_rows = number(decoder, Tag::RowsPerStrip).unwrap_or(height).max(1);
    let mut rows = FaxRows { grey: Vec::new(), width: width as usize, paper };
    let tops = (0..height).step_by(strip_rows as usize);
    for (strip, top) in strips(bytes, decoder)?.into_iter().zip(tops) {
        let in_order = |byte: &u8| if is_low_bit_first { byte.reverse_bits() } else { *byte };
        let settings = DecodeSettings {
            columns: width,
            rows: strip_rows.min(height - top),
            end_of_block: false,
            end_of_line: false,
            rows_are_byte_aligned: scheme == HUFFMAN,
            encoding,
            strict: false,
        };
        let strip: Vec<u8> = strip.iter().map(in_order).collect();
        hayro_ccitt::decode(&strip, &mut rows, &mut DecoderContext::new(settings))
            .map_err(|_| DecodeError::Damaged)?;
    }
    Ok(rows.grey)
}

fn jpeg(bytes: &[u8], decoder: &mut Decoder) -> Result<Vec<u8>, DecodeError> {
    let (width, height) = decoder.dimensions()?;
    let tables = decoder.get_tag_u8_vec(Tag::JPEGTables).unwrap_or_default();
    let mut rgb = Vec::new();
    for strip in strips(bytes, decoder)? {
        // Shared tables are a JPEG of their own: join them without their end and the strip's start.
        let file = match (tables.strip_suffix(b"\xff\xd9"), strip.get(2..)) {
            (Some(tables), Some(strip)) => [tables, strip].concat(),
            _ => strip.to_vec(),
        };
        let strip =
            ImageReader::with_format(Cursor::new(file), ImageFormat::Jpeg).into_decoder()?;
        let (strip_width, strip_height) = strip.dimensions();
        let rows_done = rgb.len() / 3 / width as usize;
        if strip_width != width || strip_height > height || rows_done >= height as usize {
            return Err(DecodeError::Damaged);
        }
        rgb.extend_from_slice(&image::DynamicImage::from_decoder(strip)?.into_rgb8());
    }
    Ok(rgb)
}

/// Eight-bit samples, and how many make a pixel.
fn plain(decoder: &mut Decoder) -> Result<(Vec<u8>, usize), DecodeError> {
    let (width, height) = decoder.dimensions()?;
    let colour = decoder.colortype()?;
    let (channels, bits) = match colour {
        ColorType::Gray(bits) => (1, bits),
        ColorType::GrayA(bits) => (2, bits),
        ColorType::RGB(bits) => (3, bits),
        ColorType::RGBA(bits) | ColorType::CMYK(bits) => (4, bits),
        _ => return Err(DecodeError::Unsupported),
    };
    if channels > 1 && number(decoder, Tag::PlanarConfiguration) == Some(2) {
        return Err(DecodeError::Unsupported);
    }
    check_size(width, height, channels * bits.div_ceil(8))?;
    let mut samples = match (decoder.read_image()?, bits) {
        (DecodingResult::U8(samples), 8) => samples,
        (DecodingResult::U8(packed), 1 | 2 | 4) if channels == 1 => unpack(&packed, width, bits),
        (DecodingResult::U16(deep), 16) => deep.iter().map(|value| (value >> 8) as u8).collect(),
        _ => return Err(DecodeError::Unsupported),
    };
    if matches!(colour, ColorType::CMYK(_)) {
        for pixel in samples.chunks_exact_mut(4) {
            let light = |ink: u8| (u16::from(!ink) * u16::from(!pixel[3]) / 255) as u8;
            let opaque = [light(pixel[0]), light(pixel[1]), light(pixel[2]), u8::MAX];
            pixel.copy_from_slice(&opaque);
        }
    }
    Ok((samples, channels.into()))
}

fn unpack(packed: &[u8], width: u32, bits: u8) -> Vec<u8> {
    let (width, bits, brightest) = (width as usize, usize::from(bits), (1u8 << bits) - 1);
    let level = move |row: &[u8], x: usize| row[x * bits / 8] >> (8 - bits - x * bits % 8);
    let rows = packed.chunks_exact((width * bits).div_ceil(8));
    rows.flat_map(|row| (0..width).map(move |x| (level(row, x) & brightest) * (255 / brightest)))
        .collect()
}
