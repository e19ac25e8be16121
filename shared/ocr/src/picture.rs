//! A page as pixels.

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageError, RgbImage};

/// A4 at 300 dpi. More pixels make no print more legible, and only cost time.
const WORKING_PIXELS: f64 = 9e6;

/// Opaque RGB, never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture(RgbImage);

/// Borrowed 8-bit samples: grey, grey and alpha, RGB or RGBA.
#[derive(Clone, Copy)]
struct Samples<'a> {
    data: &'a [u8],
    width: usize,
    height: usize,
    channels: usize,
}

impl Picture {
    /// Takes rows of grey, grey and alpha, RGB or RGBA. What is transparent becomes white, and a
    /// large picture is shrunk. `None` if the sizes do not match the data.
    pub fn from_samples(data: &[u8], width: u32, height: u32, channels: usize) -> Option<Self> {
        let samples = Samples { data, width: width as usize, height: height as usize, channels };
        let pixels = samples.width.checked_mul(samples.height).filter(|pixels| *pixels > 0)?;
        if !(1..=4).contains(&channels) || data.len() / channels < pixels {
            return None;
        }
        let scale = (WORKING_PIXELS / pixels as f64).sqrt().min(1.0);
        Some(samples.resampled(scaled(width, scale), scaled(height, scale)))
    }

    pub fn width(&self) -> u32 {
        self.0.width()
    }

    pub fn height(&self) -> u32 {
        self.0.height()
    }

    /// Three bytes a pixel, row by row.
    pub fn rgb(&self) -> &[u8] {
        self.0.as_raw()
    }

    #[must_use]
    pub fn resized(&self, width: u32, height: u32) -> Self {
        let samples = Samples {
            data: self.rgb(),
            width: self.width() as usize,
            height: self.height() as usize,
            channels: 3,
        };
        samples.resampled(width.max(1), height.max(1))
    }

    /// Turned clockwise.
    #[must_use]
    pub fn turned(self, quarters: u8) -> Self {
        use image::imageops::{rotate90, rotate180, rotate270};
        match quarters % 4 {
            0 => self,
            1 => Self(rotate90(&self.0)),
            2 => Self(rotate180(&self.0)),
            _ => Self(rotate270(&self.0)),
        }
    }

    /// The part within left, top, right and bottom, in thousandths. `None` if that is empty.
    pub fn cropped(&self, bounds: [u16; 4]) -> Option<Self> {
        let sides = [self.width(), self.height()];
        let [left, top, right, bottom] =
            std::array::from_fn(|at| u32::from(bounds[at].min(1000)) * sides[at % 2] / 1000);
        (left < right && top < bottom).then(|| {
            Self(
                image::imageops::crop_imm(&self.0, left, top, right - left, bottom - top)
                    .to_image(),
            )
        })
    }

    /// Whether it has no more ink than dust would leave. A scanner's dark edges do not count.
    pub fn is_blank(&self) -> bool {
        const INK_CONTRAST: u64 = 48;
        const PIXELS_PER_SPECK: usize = 10_000;
        let Some(Self(inner)) = self.cropped([25, 25, 975, 975]) else { return true };
        let greens = || inner.pixels().map(|pixel| u64::from(pixel[1]));
        let paper = greens().sum::<u64>() / greens().len() as u64;
        let ink = greens().filter(|green| green.abs_diff(paper) > INK_CONTRAST).count();
        ink * PIXELS_PER_SPECK < greens().len()
    }

    pub(crate) fn oriented(self, orientation: Orientation) -> Self {
        let mut image = DynamicImage::ImageRgb8(self.0);
        image.apply_orientation(orientation);
        Self(image.into_rgb8())
    }

    /// A JPEG with no metadata, shrunk until it is within both limits.
    pub fn to_jpeg(&self, side_max: u32, bytes_max: usize) -> Result<Vec<u8>, ImageError> {
        const QUALITY: u8 = 85;
        let mut scale = (f64::from(side_max) / f64::from(self.width().max(self.height()))).min(1.0);
        loop {
            let small = self.resized(scaled(self.width(), scale), scaled(self.height(), scale));
            let mut jpeg = Vec::new();
            JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&small.0)?;
            if jpeg.len() <= bytes_max || small.width().max(small.height()) == 1 {
                return Ok(jpeg);
            }
            scale *= 0.9 * (bytes_max as f64 / jpeg.len() as f64).sqrt();
        }
    }
}

fn scaled(side: u32, scale: f64) -> u32 {
    ((f64::from(side) * scale).round() as u32).max(1)
}

impl Samples<'_> {
    /// Works a row at a time, so it needs no memory beyond its result.
    fn resampled(self, width: u32, height: u32) -> Picture {
        let mut result = RgbImage::new(width, height);
        let is_same_size = (self.width, self.height) == (width as usize, height as usize);
        let pixels = || self.data.chunks_exact(self.channels);
        let is_opaque =
            || self.channels == 3 || self.channels == 4 && pixels().all(|it| it[3] == u8::MAX);
        if is_same_size && is_opaque() {
            result
                .chunks_exact_mut(3)
                .zip(pixels())
                .for_each(|(to, from)| to.copy_from_slice(&from[..3]));
            return Picture(result);
        }
        let columns = taps(self.width, width as usize);
        let mut blend = vec![0.0; self.width * 3];
        let rows = result.chunks_exact_mut(width as usize * 3);
        for (row, (first, weights)) in rows.zip(taps(self.height, height as usize)) {
            blend.fill(0.0);
            for (offset, weight) in weights.into_iter().enumerate() {
                self.add_row(first + offset, weight, &mut blend);
            }
            for (pixel, (first, weights)) in row.chunks_exact_mut(3).zip(&columns) {
                let mut sums = [0.5f32; 3];
                for (source, weight) in blend[first * 3..].chunks_exact(3).zip(weights) {
                    sums = std::array::from_fn(|channel| sums[channel] + source[channel] * weight);
                }
                pixel.copy_from_slice(&sums.map(|sum| sum as u8));
            }
        }
        Picture(result)
    }

    fn add_row(self, y: usize, weight: f32, blend: &mut [f32]) {
        let stride = self.width * self.channels;
        let row = &self.data[y * stride..][..stride];
        if self.channels == 3 {
            blend.iter_mut().zip(row).for_each(|(sum, value)| *sum += f32::from(*value) * weight);
            return;
        }
        for (sums, pixel) in blend.chunks_exact_mut(3).zip(row.chunks_exact(self.channels)) {
            let (colour, alpha) = match *pixel {
                [red, green, blue, alpha] => ([red, green, blue], alpha),
                [grey, alpha] => ([grey; 3], alpha),
                _ => ([pixel[0]; 3], u8::MAX),
            };
            let opacity = f32::from(alpha) / 255.0;
            for (sum, value) in sums.iter_mut().zip(colour) {
                *sum += (255.0 - (255.0 - f32::from(value)) * opacity) * weight;
            }
        }
    }
}

/// For each new position: the first old position that it blends, and the weights from there on.
fn taps(old: usize, new: usize) -> Vec<(usize, Vec<f32>)> {
    let step = old as f64 / new as f64;
    let reach = step.max(1.0) / 2.0;
    let tap = |position: usize| {
        let centre = (position as f64 + 0.5) * step;
        let (start, end) = ((centre - reach).max(0.0), (centre + reach).min(old as f64));
        let covered = |at: usize| end.min(at as f64 + 1.0) - start.max(at as f64);
        let weights = (start as usize..end.ceil() as usize).map(|at| covered(at) / (end - start));
        (start as usize, weights.map(|weight| weight as f32).collect())
    };
    (0..new).map(tap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transparent_background_becomes_paper() {
        let picture = Picture::from_samples(&[0, 0, 0, 0, 0, 0, 0, 255], 2, 1, 4).unwrap();
        assert_eq!(picture.rgb(), [255, 255, 255, 0, 0, 0]);
    }

    #[test]
    fn shrinking_averages_so_thin_strokes_survive() {
        let stripes = Picture::from_samples(&[0, 200, 0, 100], 4, 1, 1).unwrap();
        assert_eq!(stripes.resized(2, 1).rgb(), [100, 100, 100, 50, 50, 50]);
    }

    #[test]
    fn sizes_that_do_not_match_the_data_give_no_picture() {
        assert_eq!(Picture::from_samples(&[0; 5], 2, 1, 3), None);
        assert_eq!(Picture::from_samples(&[], 0, 7, 3), None);
    }

    #[test]
    fn a_jpeg_is_shrunk_until_it_fits() {
        let noise: Vec<u8> = (0..90_000u32).map(|at| (at.wrapping_mul(at) >> 3) as u8).collect();
        let picture = Picture::from_samples(&noise, 300, 300, 1).unwrap();
        let side = |jpeg: &[u8]| image::load_from_memory(jpeg).unwrap().width();

        assert_eq!(side(&picture.to_jpeg(200, usize::MAX).unwrap()), 200);
        let small = picture.to_jpeg(200, 3000).unwrap();
        assert!(small.len() <= 3000 && side(&small) > 30);
    }
}
