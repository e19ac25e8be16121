//! QR codes.

use std::panic;

use rqrr::PreparedImage;

use crate::Picture;

/// A sheet of instalment slips has fewer.
const CODES_MAX: usize = 16;
/// Bounds the decoding of shapes that only look like codes.
const GRIDS_MAX: usize = 64;

/// The text of each code that can be decoded.
pub fn qr_codes(picture: &Picture) -> Vec<String> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let green = |x: usize, y: usize| picture.rgb()[(y * width + x) * 3 + 1];
    let find = || {
        let mut image = PreparedImage::prepare_from_greyscale(width, height, green);
        let grids = image.detect_grids();
        let texts = grids.iter().take(GRIDS_MAX).filter_map(|grid| {
            let mut bytes = Vec::new();
            grid.decode_to(&mut bytes).ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        });
        texts.take(CODES_MAX).collect()
    };
    // The detector asserts on some shapes that only resemble a code. The bill can do without one.
    panic::catch_unwind(find).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corner_marks_among_seeded_noise_give_no_text() {
        const SIDE: usize = 200;
        for seed in 1..=20_usize {
            let is_dark = |at: usize| {
                let (x, y) = (at % SIDE / 2, at / SIDE / 2);
                // The rings of a corner mark, with a light one around them, every few modules.
                let ring = [x, y].map(|it| (it % (14 + seed)).abs_diff(4)).into_iter().max();
                match ring {
                    Some(0 | 1 | 3) => true,
                    Some(2 | 4) => false,
                    _ => (x * 7919 + y * 104_729).wrapping_mul(seed * 2_654_435_761) >> 13 & 1 == 1,
                }
            };
            let pixels: Vec<u8> =
                (0..SIDE * SIDE).map(|at| if is_dark(at) { 0 } else { 255 }).collect();
            let picture = Picture::from_samples(&pixels, SIDE as u32, SIDE as u32, 1).unwrap();
            assert_eq!(qr_codes(&picture), [""; 0], "seed {seed}");
        }
    }
}
