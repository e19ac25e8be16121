//! Finds the bills in a file that holds several: a stack of pages, or receipts in one photo.

mod photo;
mod sheet;
mod stack;

use docket_core::reading::Reading;

use super::rank::Weights;
use crate::{ReadingContext, Text, TextSource, validate};

/// Offers the pieces, with the doubt that keeps the whole out of the books.
pub fn find(reading: &mut Reading, text: &Text, context: ReadingContext<'_>, weights: &Weights) {
    let pages: Vec<_> = (1..).zip(&text.pages).filter(|(_, page)| !page.words.is_empty()).collect();
    match pages[..] {
        // An unread page may belong to any bill.
        _ if text.pages_unread > 0 => {}
        [(number, page)] if page.origin == TextSource::Ocr => {
            if let Some(first) = photo::part(number, page, context, weights) {
                *reading = first;
            }
        }
        [_, _, ..] => (reading.pieces, reading.splits_surely) = stack::cut(text, context, weights),
        _ => {}
    }
    validate::doubt_pieces(reading);
}
