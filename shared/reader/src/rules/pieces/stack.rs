//! Where one bill ends and the next begins, in a stack of pages.

use std::ops::Range;

use docket_core::reading::Piece;
use rust_decimal::Decimal;

use super::sheet::Sheet;
use crate::rules::rank::Weights;
use crate::{Context, Text};

/// How a page stands to the pages before it.
#[derive(Clone, Copy)]
enum Seam {
    Continues,
    MayContinue,
    Starts,
}

/// The pieces, if there are several, and whether every page is beyond doubt in the right one.
pub fn cut(text: &Text, context: Context<'_>, weights: &Weights) -> (Vec<Piece>, bool) {
    let read = |pages: Range<usize>| Sheet::of(&text.pages[pages], context, weights);
    let printed = (0..text.pages.len()).filter(|at| !text.pages[*at].words.is_empty());
    let (mut starts, mut is_sure, mut open) = (vec![0], true, Vec::new());
    for (at, page) in printed.map(|at| (at, read(at..at + 1))) {
        match seam(&open, &page) {
            Seam::Continues => {}
            Seam::MayContinue => is_sure = false,
            Seam::Starts => {
                starts.push(at);
                open.clear();
            }
        }
        open.push(page);
    }
    if starts.len() < 2 {
        return (Vec::new(), false);
    }
    let ends = starts[1..].iter().copied().chain([text.pages.len()]);
    let ranges: Vec<_> = starts.iter().zip(ends).map(|(start, end)| *start..end).collect();
    let bills: Vec<_> = ranges.iter().cloned().map(read).collect();
    is_sure &= bills.iter().all(|bill| bill.has_total && !bill.is_other && !bill.holds_several);
    let piece = |pages: Range<usize>| Piece::Pages(pages.map(|at| at as u16 + 1).collect());
    (ranges.into_iter().map(piece).collect(), is_sure && are_independent(&bills))
}

/// `open` holds the pages of the bill so far.
fn seam(open: &[Sheet], page: &Sheet) -> Seam {
    let Some(last) = open.last() else { return Seam::Continues };
    let first = open.iter().find(|it| it.is_titled || it.bill.number.is_some()).unwrap_or(&open[0]);
    let is_numbered_on = match (last.place, page.place) {
        (Some((before, _)), Some((number, _))) if number > 1 => Some(number - 1 == before),
        (None, Some((number, _))) if number > 1 => Some(usize::from(number) <= open.len() + 1),
        _ => None,
    };
    let (other_number, other_vendor) = (page.has_other_number(first), page.has_other_vendor(first));
    let other_date = page.has_other_date(first);
    let is_named = page.names(first);
    // A scanner or a print job may number the whole stack.
    let is_all_new =
        page.is_titled && page.is_whole_bill() && other_number && other_vendor && !is_named;
    match is_numbered_on {
        Some(true) if !is_all_new => return Seam::Continues,
        Some(_) => return Seam::MayContinue,
        None => {}
    }
    let is_first = page.place.is_some_and(|(number, _)| number == 1);
    let is_headed = page.is_titled || is_first && page.bill.number.is_some();
    let has_total = open.iter().any(|it| it.has_total);
    let lacks_pages = last.place.is_some_and(|(number, count)| count > Some(number));
    let is_another = match () {
        () if is_named => other_vendor && other_date && is_headed,
        () if is_headed => {
            other_number || other_vendor && page.bill.date.is_some() || other_date && page.has_total
        }
        () => page.is_whole_bill() && (other_number || other_vendor && other_date),
    };
    match () {
        () if page.is_other => Seam::Continues,
        () if is_another && has_total && !lacks_pages => Seam::Starts,
        () if is_another && (has_total || is_headed && other_number) => Seam::MayContinue,
        // A second total may be a copy's, or that of a bill which only looks like this one.
        () if has_total && page.has_total && (is_headed || !is_named) => {
            let is_copy = open.iter().any(|it| it.bill.total == page.bill.total) && !other_date;
            if is_copy { Seam::Continues } else { Seam::MayContinue }
        }
        () if has_total && is_headed && !is_named && !page.amounts.is_empty() => Seam::MayContinue,
        () => Seam::Continues,
    }
}

/// Whether no bill may count another in: as a summary does, or a bill with its receipts attached.
fn are_independent(bills: &[Sheet]) -> bool {
    let sum: Decimal = bills.iter().filter_map(|it| it.bill.total).sum();
    let counts_in = |whole: &Sheet, part: &Sheet| {
        let (Some(total), Some(share)) = (whole.bill.total, part.bill.total) else { return true };
        match total == share {
            true => !whole.has_other_number(part) && !whole.has_other_date(part),
            false => total > share && !share.is_zero() && whole.amounts.contains(&share),
        }
    };
    let is_summary = |it: &Sheet| bills.len() > 2 && it.bill.total.is_some_and(|it| it + it == sum);
    !bills.iter().any(is_summary)
        && bills.iter().enumerate().all(|(at, one)| {
            bills[at + 1..].iter().all(|other| !counts_in(one, other) && !counts_in(other, one))
        })
}
