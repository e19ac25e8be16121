//! Two receipts in one photo, with a gap between them. A piece that holds more is parted in turn.

use std::slice;

use docket_core::reading::{Area, Piece, Reading};

use super::sheet::PaperSheet;
use crate::rules::rank::Weights;
use crate::rules::read_whole;
use crate::{Page, ReadingContext, Text, Word};

/// In letter heights. The margins of two papers that touch are wider than this.
const GAP_MIN: f32 = 2.0;
/// Of each direction, the widest.
const GAPS_MAX: usize = 3;
const WORDS_MIN: usize = 8;

/// The first receipt's reading, with both as its pieces. Their areas are those of the straightened page.
pub fn part(
    number: u16,
    page: &Page,
    context: ReadingContext<'_>,
    weights: &Weights,
) -> Option<Reading> {
    let cuts = [true, false]
        .map(|is_across| gaps(page, is_across).into_iter().map(move |at| (is_across, at)));
    cuts.into_iter().flatten().find_map(|(is_across, at)| {
        let (before, after): (Vec<_>, Vec<_>) =
            page.words.iter().cloned().partition(|word| extent(word, is_across).0 < at);
        if before.len().min(after.len()) < WORDS_MIN {
            return None;
        }
        let sides = [before, after].map(|words| Page { words, ..*page });
        let read = |side| {
            Some(PaperSheet::of(slice::from_ref(side), context, weights))
                .filter(PaperSheet::is_whole_bill)
        };
        let (one, other) = (read(&sides[0])?, read(&sides[1])?);
        let (other_vendor, other_total) =
            (one.has_other_vendor(&other), one.bill.total != other.bill.total);
        let shares_a_total = [(&one, &other), (&other, &one)]
            .iter()
            .any(|(it, rest)| rest.bill.total.is_some_and(|total| it.amounts.contains(&total)));
        // A long receipt has gaps too, and may end in a card slip or a coupon.
        if !(is_across && (other_total || other_vendor) || other_vendor && !shares_a_total) {
            return None;
        }
        let whole = Area { page: number, left: 0, top: 0, right: 1000, bottom: 1000 };
        let cut = (at / if is_across { page.width } else { page.height } * 1000.0) as u16;
        let areas = match is_across {
            true => [Area { right: cut, ..whole }, Area { left: cut, ..whole }],
            false => [Area { bottom: cut, ..whole }, Area { top: cut, ..whole }],
        };
        let mut pages = vec![Page::default(); usize::from(number) - 1];
        pages.push(sides[0].clone());
        Some(Reading {
            pieces: areas.map(|area| Piece::Crop { area, quarter_turns: 0 }).into(),
            splits_surely: one.is_titled && other.is_titled && !shares_a_total,
            ..read_whole(&Text { pages, pages_unread: 0 }, context, weights)
        })
    })
}

fn extent(word: &Word, is_across: bool) -> (f32, f32) {
    if is_across { (word.left, word.right) } else { (word.top, word.bottom) }
}

/// The middles of the strips that no word touches.
fn gaps(page: &Page, is_across: bool) -> Vec<f32> {
    let heights = page.words.iter().map(|word| word.bottom - word.top);
    let least = GAP_MIN * heights.sum::<f32>() / page.words.len() as f32;
    let mut extents: Vec<_> = page.words.iter().map(|word| extent(word, is_across)).collect();
    extents.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut gaps, mut reach) = (Vec::new(), extents.first().map_or(0.0, |first| first.1));
    for (start, end) in extents {
        gaps.extend((start - reach >= least).then_some((start - reach, (start + reach) / 2.0)));
        reach = reach.max(end);
    }
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    gaps.into_iter().take(GAPS_MAX).map(|(_, middle)| middle).collect()
}
