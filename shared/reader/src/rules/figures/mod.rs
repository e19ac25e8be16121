//! Finds the amounts on a layout, and what each is labelled as.

mod labels;
mod printed;
mod tips;

use docket_core::reading::Area;
use rust_decimal::Decimal;

pub use self::labels::stray_words;
use self::labels::{caption_of, label_from_line, label_from_neighbours};
use self::printed::{amounts, decimal_mark};
pub use self::tips::offers as tip_offers;
use crate::layout::Layout;

const ROUNDING_MAX: Decimal = Decimal::TWO;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caption {
    /// A total that says it is final, or that it includes tax.
    Grand,
    Total,
    Due,
    Amount,
    Subtotal,
    Tax,
    TaxTotal,
    Tip,
    Charge,
    Discount,
    Rounding,
    Cash,
    Paid,
    Prepaid,
    Change,
    Carried,
    Ignored,
    Unlabelled,
}

#[derive(Debug, Clone, Copy)]
pub struct Figure {
    /// Unsigned.
    pub value: Decimal,
    pub is_negative: bool,
    /// `1.234`, with nothing on the layout to say what the mark means.
    pub is_unclear: bool,
    pub caption: Caption,
    /// The label is a column's heading, or part of a sentence.
    pub is_weak: bool,
    /// The label has other words in it, as in "Storage total".
    pub is_qualified: bool,
    /// Nothing on its line is further right.
    pub is_last: bool,
    pub currency: Option<&'static str>,
    pub confidence: f32,
    pub line: usize,
    pub token: usize,
}

impl Figure {
    pub fn is_tax(&self) -> bool {
        matches!(self.caption, Caption::Tax | Caption::TaxTotal)
    }

    pub fn is_payment(&self) -> bool {
        matches!(self.caption, Caption::Paid | Caption::Cash)
    }

    pub fn area(&self, layout: &Layout) -> Area {
        layout.lines[self.line].area(self.token..self.token + 1)
    }

    /// Plainly labelled as what the bill comes to.
    pub fn claims_total(&self) -> bool {
        matches!(self.caption, Caption::Grand | Caption::Total | Caption::Due) && !self.is_weak
    }
}

/// In reading order.
pub fn find(layout: &Layout) -> Vec<Figure> {
    let decimal_mark = decimal_mark(layout);
    let mut figures = Vec::new();
    let offers = tips::offers(layout);
    for (index, line) in layout.lines.iter().enumerate() {
        let mut on_line = amounts(line, index, decimal_mark);
        label_from_line(line, &mut on_line);
        label_from_neighbours(layout, index, &mut on_line);
        if offers[index] {
            on_line.iter_mut().for_each(|figure| figure.caption = Caption::Ignored);
        }
        // Some tills put the rounded total itself after "Rounding".
        for figure in on_line.iter_mut().filter(|figure| {
            figure.caption == Caption::Rounding && figure.value > ROUNDING_MAX && line.has_price()
        }) {
            figure.caption = Caption::Total;
        }
        figures.extend(on_line);
    }
    super::tender::mark(&mut figures);
    figures
}

/// The figures, with the last on each line taking its label from `step` lines further on.
pub fn relabelled(layout: &Layout, figures: &[Figure], step: isize) -> Vec<Figure> {
    let relabel = |figure: &Figure| {
        let line = figure.line.checked_add_signed(step).and_then(|index| layout.lines.get(index));
        let caption =
            line.map_or(Caption::Unlabelled, |line| caption_of(line, 0..line.tokens.len()));
        Figure {
            caption: if figure.is_last { caption } else { Caption::Unlabelled },
            is_weak: false,
            ..*figure
        }
    };
    figures.iter().map(relabel).collect()
}
