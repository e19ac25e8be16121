//! A document as lines of tokens, with the known phrases marked. The rules work on this.

pub mod amount;
pub mod date;
mod layout;
pub mod lexicon;
mod line;
mod mail;
#[cfg(test)]
mod tests;
mod token;

pub use line::{Cell, Label, Line};
pub use token::Value;

use crate::page::{Origin, Text};
use lexicon::Term;

pub struct Sheet {
    /// Every page's lines, in reading order.
    pub lines: Vec<Line>,
    /// The height of ordinary text on the first page.
    pub text_height: f32,
    pub envelope: mail::Envelope,
}

impl Sheet {
    pub fn new(text: &Text) -> Self {
        let mut lines = Vec::new();
        for (number, page) in text.pages.iter().filter(|page| !page.words.is_empty()).enumerate() {
            lines.extend(layout::rows(page).iter().map(|row| Line::new(row, number, page.origin)));
        }
        let (mut lines, envelope) = mail::set_aside(lines);
        amount::settle_thousandths(&mut lines);
        let cells = lines.iter().filter(|line| line.page == 0).flat_map(|line| &line.cells);
        let mut heights: Vec<f32> = cells.map(|cell| cell.height).collect();
        heights.sort_by(f32::total_cmp);
        let text_height = heights.get(heights.len() / 2).copied().unwrap_or(1.0);
        Self { lines, text_height, envelope }
    }

    pub fn origin(&self) -> Origin {
        let is_ocr = self.lines.iter().any(|line| line.origin == Origin::Ocr);
        if is_ocr { Origin::Ocr } else { Origin::Text }
    }

    pub fn count(&self, term: Term) -> usize {
        self.lines.iter().filter(|line| line.has(term)).count()
    }

    /// The cells under this one, nearest first, until the column breaks off.
    pub fn below<'a>(
        &'a self,
        line: usize,
        cell: &'a Cell,
    ) -> impl Iterator<Item = (usize, &'a Cell)> {
        self.column(line, cell, line + 1..self.lines.len())
    }

    /// The cells over this one, nearest first, until the column breaks off.
    pub fn above<'a>(
        &'a self,
        line: usize,
        cell: &'a Cell,
    ) -> impl Iterator<Item = (usize, &'a Cell)> {
        self.column(line, cell, (0..line).rev())
    }

    fn column<'a>(
        &'a self,
        start: usize,
        cell: &'a Cell,
        indices: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, &'a Cell)> {
        /// In letter heights: one blank line does not break a column.
        const STEP_MAX: f32 = 3.2;
        const LINES_MAX: usize = 24;
        let (page, mut y) = (self.lines[start].page, self.lines[start].y);
        let steps = indices.take(LINES_MAX).map_while(move |index| {
            let line = &self.lines[index];
            if line.page != page || (line.y - y).abs() > STEP_MAX * cell.height.max(line.height) {
                return None;
            }
            let overlapping = line.cells.iter().filter(|other| other.overlap(cell) > 0.0);
            let best = overlapping.max_by(|a, b| a.overlap(cell).total_cmp(&b.overlap(cell)));
            y = if best.is_some() { line.y } else { y };
            Some(best.map(|other| (index, other)))
        });
        steps.flatten()
    }
}
