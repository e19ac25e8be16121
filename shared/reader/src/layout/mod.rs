//! A document as lines of tokens, with the known phrases marked. The rules work on this.

pub mod amount;
pub mod currency;
pub mod date;
pub mod lexicon;
mod line;
pub mod mail;
mod rows;
#[cfg(test)]
mod tests;
mod thousandths;
mod token;

use std::collections::BTreeSet;

pub use line::{Label, Line, LineCell, Token};
pub use token::Value;

use crate::page::{Text, TextSource};
use lexicon::Term;

pub struct Layout {
    /// Every page's lines, in reading order.
    pub lines: Vec<Line>,
    /// The height of ordinary text on the first page.
    pub text_height: f32,
    pub envelope: mail::Envelope,
}

impl Layout {
    pub fn new(text: &Text) -> Self {
        let mut lines = Vec::new();
        let pages = (1..).zip(&text.pages).filter(|(_, page)| !page.words.is_empty());
        for (index, (number, page)) in pages.enumerate() {
            lines.extend(rows::of(page).iter().map(|row| Line::new(row, index, number, page)));
        }
        let (mut lines, envelope) = mail::set_aside(lines);
        thousandths::settle(&mut lines);
        Self::of(lines, envelope)
    }

    pub fn without_pages(mut self, pages: &BTreeSet<usize>) -> Self {
        self.lines.retain(|line| !pages.contains(&line.page));
        self.lines.iter_mut().for_each(|line| line.page -= pages.range(..line.page).count());
        Self::of(self.lines, self.envelope)
    }

    fn of(lines: Vec<Line>, envelope: mail::Envelope) -> Self {
        let cells = lines.iter().filter(|line| line.page == 0).flat_map(|line| &line.cells);
        let mut heights: Vec<f32> = cells.map(|cell| cell.height).collect();
        heights.sort_by(f32::total_cmp);
        let text_height = heights.get(heights.len() / 2).copied().unwrap_or(1.0);
        Self { lines, text_height, envelope }
    }

    pub fn pages(&self) -> impl Iterator<Item = &[Line]> {
        self.lines.chunk_by(|a, b| a.page == b.page)
    }

    pub fn origin(&self) -> TextSource {
        let is_ocr = self.lines.iter().any(|line| line.origin == TextSource::Ocr);
        if is_ocr { TextSource::Ocr } else { TextSource::Text }
    }

    pub fn count(&self, term: Term) -> usize {
        self.lines.iter().filter(|line| line.has(term)).count()
    }

    /// The cells under this one, nearest first, until the column breaks off.
    pub fn below<'a>(
        &'a self,
        line: usize,
        cell: &'a LineCell,
    ) -> impl Iterator<Item = (usize, &'a LineCell)> {
        self.column(line, cell, line + 1..self.lines.len())
    }

    /// The cells over this one, nearest first, until the column breaks off.
    pub fn above<'a>(
        &'a self,
        line: usize,
        cell: &'a LineCell,
    ) -> impl Iterator<Item = (usize, &'a LineCell)> {
        self.column(line, cell, (0..line).rev())
    }

    fn column<'a>(
        &'a self,
        start: usize,
        cell: &'a LineCell,
        indices: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, &'a LineCell)> {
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
