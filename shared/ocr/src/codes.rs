//! QR codes.

use std::panic;

use rqrr::PreparedImage;

use crate::Picture;

/// A sheet of instalment slips has fewer.
const CODES_MAX: usize = 16;

/// The text of each code that can be decoded.
pub fn qr_codes(picture: &Picture) -> Vec<String> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let green = |x: usize, y: usize| picture.rgb()[(y * width + x) * 3 + 1];
    let find = || {
        let mut image = PreparedImage::prepare_from_greyscale(width, height, green);
        let grids = image.detect_grids();
        let texts = grids.iter().filter_map(|grid| {
            let mut bytes = Vec::new();
            grid.decode_to(&mut bytes).ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        });
        texts.take(CODES_MAX).collect()
    };
    // The detector asserts on some shapes that only resemble a code. The bill can do without one.
    panic::catch_unwind(find).unwrap_or_default()
}
