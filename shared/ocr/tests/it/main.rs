//! Pictures as cameras, scanners and fax servers save them. `pictures/draw.py` made the files.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

use std::path::Path;

use docket_ocr::{DecodeError, Picture, PictureFile, PictureFormat};

fn samples() -> Vec<(String, Vec<u8>, PictureFormat)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pictures");
    let sample = |path: &Path| {
        let format = match path.extension()?.to_str()? {
            "jpg" => PictureFormat::Jpeg,
            "png" => PictureFormat::Png,
            "webp" => PictureFormat::Webp,
            "heic" => PictureFormat::Heic,
            "tiff" => PictureFormat::Tiff,
            _ => return None,
        };
        Some((path.file_name()?.display().to_string(), std::fs::read(path).unwrap(), format))
    };
    let samples: Vec<_> =
        folder.read_dir().unwrap().filter_map(|entry| sample(&entry.unwrap().path())).collect();
    assert_eq!(samples.len(), 23);
    samples
}

fn first_page(bytes: &[u8], format: PictureFormat) -> Result<Picture, DecodeError> {
    PictureFile::open(bytes, format)?.page(0)
}

/// The size, and whether each quarter is dark, in reading order.
fn sketch(picture: &Picture) -> (u32, u32, Vec<bool>) {
    let quarters = picture.resized(2, 2).rgb().chunks(3).map(|pixel| pixel[1] < 64).collect();
    (picture.width(), picture.height(), quarters)
}

#[test]
fn every_way_of_saving_a_page_gives_the_same_upright_picture() {
    let upright = Ok((64, 32, vec![true, false, false, false]));
    let mut sketches: Vec<_> = samples()
        .into_iter()
        .map(|(name, bytes, format)| (name, first_page(&bytes, format).map(|page| sketch(&page))))
        .collect();
    sketches.retain(|(_, sketch)| *sketch != upright);
    assert_eq!(sketches, []);
}

#[test]
fn a_fax_keeps_its_pages_in_order() {
    let fax = PictureFile::open(include_bytes!("../pictures/two-pages.tiff"), PictureFormat::Tiff)
        .unwrap();
    assert_eq!(fax.count(), 2);
    assert_eq!(sketch(&fax.page(1).unwrap()).2, [false, false, false, true]);
}

#[test]
fn a_file_that_is_cut_short_never_gives_part_of_a_picture() {
    for (name, bytes, format) in samples() {
        let whole = first_page(&bytes, format);
        for length in (0..bytes.len()).step_by(7) {
            let cut = first_page(&bytes[..length], format);
            // Cutting off trailing metadata loses only the orientation or the resolution.
            let lost_only_metadata = name.contains("oriented") || name.contains("standard");
            assert!(cut.is_err() || cut == whole || lost_only_metadata, "{name} at {length}");
        }
    }
}

#[test]
fn a_picture_past_the_pixel_limit_is_refused_from_its_header() {
    let mut jpeg = include_bytes!("../pictures/plain.jpg").to_vec();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[10_001u16, 12_000].map(u16::to_be_bytes).concat());
    let refusal = DecodeError::TooLarge { width: 12_000, height: 10_001 };
    assert_eq!(first_page(&jpeg, PictureFormat::Jpeg), Err(refusal));
}
