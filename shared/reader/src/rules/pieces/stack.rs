//! Where one bill ends and the next begins, in a stack of pages.

use std::ops::Range;

use docket_core::bill::Kind;
use docket_core::reading::Piece;
use rust_decimal::Decimal;

use super::sheet::PaperSheet;
use crate::rules::rank::Weights;
use crate::{ReadingContext, Text};

/// How a page stands to the pages before it.
#[derive(Clone, Copy)]
enum Seam {
    Continues,
    MayContinue,
    MayStart,
    Starts,
}

/// The pieces, if there are several, and whether every page is beyond doubt in the right one.
pub fn cut(text: &Text, context: ReadingContext<'_>, weights: &Weights) -> (Vec<Piece>, bool) {
    let read = |pages: Range<usize>| PaperSheet::of(&text.pages[pages], context, weights);
    let printed = (0..text.pages.len()).filter(|at| !text.pages[*at].words.is_empty());
    let (mut starts, mut is_sure, mut open) = (vec![0], true, Vec::new());
    for (at, page) in printed.map(|at| (at, read(at..at + 1))) {
        match seam(&open, &page) {
            Seam::Continues => {}
            Seam::MayContinue => is_sure = false,
            seam @ (Seam::MayStart | Seam::Starts) => {
                is_sure &= matches!(seam, Seam::Starts);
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
    let stands_alone = |it: &PaperSheet| {
        it.bill.total.is_some()
            && (it.has_total
                || it.bill.date.is_some()
                    && (it.is_titled || it.bill.number.is_some() || it.place.is_some()))
    };
    is_sure &= bills.iter().all(|it| stands_alone(it) && !it.is_other && !it.holds_several);
    let piece = |pages: Range<usize>| Piece::Pages(pages.map(|at| at as u16 + 1).collect());
    (ranges.into_iter().map(piece).collect(), is_sure && are_independent(&bills))
}

/// `open` holds the pages of the bill so far.
fn seam(open: &[PaperSheet], page: &PaperSheet) -> Seam {
    let Some(last) = open.last() else { return Seam::Continues };
    // A bill that calls itself a statement or an order looks like an enclosure.
    if page.is_enclosure || open.iter().all(|it| it.is_enclosure) {
        let may_be_a_bill =
            |it: &PaperSheet| it.is_enclosure && !it.is_other && it.bill.total.is_some();
        return if may_be_a_bill(page) || may_be_a_bill(last) {
            Seam::MayContinue
        } else {
            Seam::Continues
        };
    }
    let own = || open.iter().filter(|it| !it.is_enclosure);
    let first =
        own().find(|it| it.is_titled || it.bill.number.is_some()).or(own().next()).unwrap_or(last);
    let is_named = page.names(first);
    let other_number = page.has_other_number(first) && !is_named;
    let (other_vendor, other_date) = (page.has_other_vendor(first), page.has_other_date(first));
    let is_all_new = page.is_titled && page.is_whole_bill() && other_number && other_vendor;
    if let Some((number, _)) = page.place.filter(|(number, _)| *number > 1) {
        let follows =
            last.place.map_or(usize::from(number) <= open.len() + 1, |it| it.0 == number - 1);
        // A scanner or a print job may number the whole stack.
        return match (is_all_new, follows) {
            (true, _) => Seam::MayStart,
            (false, true) => Seam::Continues,
            (false, false) => Seam::MayContinue,
        };
    }
    let is_first = page.place.is_some();
    let is_closed = last.place.is_some_and(|(number, count)| count == Some(number));
    let lacks_pages =
        last.goes_on || last.place.is_some_and(|(number, count)| count > Some(number));
    let has_total =
        open.iter().any(|it| it.has_total || it.bill.total.is_some() && it.bill.date.is_some());
    let is_priced = page.bill.total.is_some();
    let is_copy =
        !other_number && !other_date && open.iter().any(|it| it.bill.total == page.bill.total);
    if page.is_other || !(is_priced || page.is_titled || is_first && page.bill.date.is_some()) {
        return Seam::Continues;
    }
    if is_copy && is_priced || is_named && !(other_vendor && other_date) {
        let is_second = has_total && page.is_titled && (page.has_total || other_date) && !is_copy;
        return if is_second { Seam::MayContinue } else { Seam::Continues };
    }
    // Any one of these is also found within a long bill.
    let begins =
        [page.is_titled, is_first, is_closed, page.is_whole_bill(), page.has_other_size(last)];
    let differs = [other_number, other_vendor, other_date];
    let [begins, differs] =
        [&begins[..], &differs].map(|signs| signs.iter().filter(|it| **it).count());
    let is_own = other_number || other_vendor || is_first || page.is_till;
    match (begins, differs) {
        (1.., 1..) if begins + differs >= 3 && is_own && has_total && !lacks_pages => Seam::Starts,
        (1.., 1..) if begins + differs >= 3 && (is_own || !lacks_pages) => Seam::MayStart,
        (1.., 1..) | (2.., _)
            if is_priced && has_total && !lacks_pages && !page.has_letterhead_of(first) =>
        {
            Seam::MayStart
        }
        (0, 0) => Seam::Continues,
        (0, _) if page.bill.date.is_none() && !other_number => Seam::Continues,
        _ if !has_total && !other_number && !page.is_titled || !is_priced && !other_number => {
            Seam::Continues
        }
        _ => Seam::MayContinue,
    }
}

/// Whether no bill may count another in: as a summary does, or a bill with its receipts attached.
fn are_independent(bills: &[PaperSheet]) -> bool {
    let sum: Decimal = bills.iter().filter_map(|it| it.bill.total).sum();
    let counts_in = |whole: &PaperSheet, part: &PaperSheet| {
        let (Some(total), Some(share)) = (whole.bill.total, part.bill.total) else { return true };
        match total == share {
            true => !whole.has_other_number(part) && !whole.has_other_date(part),
            false => {
                total > share
                    && whole.amounts.contains(&share)
                    && (part.bill.kind == Kind::Receipt
                        || whole.names(part)
                        || whole.prints_vendor_of(part))
            }
        }
    };
    let is_summary =
        |it: &PaperSheet| bills.len() > 2 && it.bill.total.is_some_and(|it| it + it == sum);
    !bills.iter().any(is_summary)
        && bills.iter().enumerate().all(|(at, one)| {
            bills[at + 1..].iter().all(|other| !counts_in(one, other) && !counts_in(other, one))
        })
}
