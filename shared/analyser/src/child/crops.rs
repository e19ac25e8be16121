//! Moves the cut between two receipts from the straightened page to the picture itself.

use docket_core::reading::{Area, Piece};
use docket_reader::Page;

use super::ocr::ScannedPage;

/// `None` where the receipts lie so aslant that no straight cut parts them.
pub fn on_picture(first: Area, page: &Page, scan: &ScannedPage) -> Option<Vec<Piece>> {
    let (axis, cut, side) = match first.right < 1000 {
        true => (0, first.right, page.width),
        false => (1, first.bottom, page.height),
    };
    let (mut end, mut start) = (0.0_f32, 1.0_f32);
    for (word, bounds) in page.words.iter().zip(&scan.bounds) {
        if [word.left, word.top][axis] / side * 1000.0 < f32::from(cut) {
            end = end.max(bounds[axis + 2]);
        } else {
            start = start.min(bounds[axis]);
        }
    }
    let cut = ((end + start) * 500.0) as u16;
    let whole = Area { right: 1000, bottom: 1000, ..first };
    let areas = match axis {
        0 => [Area { right: cut, ..whole }, Area { left: cut, ..whole }],
        _ => [Area { bottom: cut, ..whole }, Area { top: cut, ..whole }],
    };
    let quarter_turns = scan.quarter_turns;
    (end < start).then(|| areas.map(|area| Piece::Crop { area, quarter_turns }).into())
}
