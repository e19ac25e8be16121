//! One line of a document.

use std::mem::discriminant;
use std::ops::Range;

use docket_core::reading::Area;
use docket_core::typed::Shape;
use unicode_normalization::UnicodeNormalization;

use super::lexicon::{self, Term};
use super::rows::WordRun;
use super::token::{self, Value};
use crate::page::{Page, TextSource, Word};

/// Far beyond a printed line. It bounds the work that any one line can cause.
const LINE_BYTES_MAX: usize = 1000;
const PHRASE_WORDS_MAX: usize = 8;

pub struct Line {
    pub page: usize,
    pub origin: TextSource,
    pub y: f32,
    pub height: f32,
    /// Spaces part words, and tabs part cells.
    pub text: String,
    pub cells: Vec<LineCell>,
    pub tokens: Vec<Token>,
    /// From left to right. Labels of one family do not overlap: the longest wins.
    pub labels: Vec<Label>,
    /// Each word's part of `text`, and where it is printed.
    areas: Vec<(Range<usize>, Area)>,
}

pub struct LineCell {
    pub span: Range<usize>,
    pub tokens: Range<usize>,
    pub left: f32,
    pub right: f32,
    pub height: f32,
}

pub struct Token {
    pub value: Value,
    pub span: Range<usize>,
    pub cell: usize,
    /// 1 for a PDF's own text.
    pub confidence: f32,
}

pub struct Label {
    pub term: Term,
    pub tokens: Range<usize>,
    /// The country of the only language that has this phrase.
    pub language: Option<&'static str>,
}

impl LineCell {
    pub fn overlap(&self, other: &Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        match &self.value {
            Value::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn is_price(&self) -> bool {
        matches!(self.value, Value::Number(number) if matches!(number.shape, Shape::Cents(_)))
    }
}

impl Line {
    /// `number` counts the file's pages from 1, and `page` those that are read from 0.
    pub(super) fn new(row: &[WordRun<'_>], page: usize, number: usize, source: &Page) -> Self {
        let origin = source.origin;
        let mut areas = Vec::new();
        let mut text = String::new();
        let mut cells = Vec::new();
        let mut confidences = Vec::new();
        for run in row {
            if !cells.is_empty() {
                text.push('\t');
            }
            let start = text.len();
            for word in &run.words {
                let from = text.len();
                append(&mut text, start, &word.text, origin);
                areas.push((from..text.len(), area(word, number, source)));
                confidences.push((from..text.len(), word.confidence.unwrap_or(1.0)));
            }
            if origin == TextSource::Ocr {
                token::restore_point(&mut text, start);
            }
            let WordRun { left, right, height, .. } = *run;
            cells.push(LineCell { span: start..text.len(), tokens: 0..0, left, right, height });
        }
        let tokens = token::split(&text).into_iter().map(|(span, value)| {
            let cell = cells.partition_point(|cell| cell.span.end <= span.start);
            let touching = confidences
                .iter()
                .filter(|(word, _)| word.start < span.end && span.start < word.end);
            let confidence = touching.map(|(_, confidence)| *confidence).fold(1.0, f32::min);
            Token { value, span, cell, confidence }
        });
        let tokens: Vec<Token> = tokens.collect();
        for (index, cell) in cells.iter_mut().enumerate() {
            cell.tokens = tokens.partition_point(|token| token.cell < index)
                ..tokens.partition_point(|token| token.cell <= index);
        }
        let y = row.iter().map(|run| run.y).sum::<f32>() / row.len() as f32;
        let height = row.iter().map(|run| run.height).fold(0.0, f32::max);
        let labels = find_labels(&tokens, origin);
        Self { page, origin, y, height, text, cells, tokens, labels, areas }
    }

    pub fn has(&self, term: Term) -> bool {
        self.labels.iter().any(|label| label.term == term)
    }

    pub fn has_price(&self) -> bool {
        self.tokens.iter().any(Token::is_price)
    }

    /// The labels that lie wholly within these tokens.
    pub fn labels_in(&self, tokens: Range<usize>) -> impl DoubleEndedIterator<Item = &Label> {
        let is_within = move |label: &&Label| {
            tokens.start <= label.tokens.start && label.tokens.end <= tokens.end
        };
        self.labels.iter().filter(is_within)
    }

    pub fn cell_of(&self, token: usize) -> &LineCell {
        &self.cells[self.tokens[token].cell]
    }

    /// The text from the first of these tokens to the last.
    pub fn quote(&self, tokens: Range<usize>) -> &str {
        let tokens = self.tokens.get(tokens).unwrap_or_default();
        let ends = tokens.first().zip(tokens.last());
        ends.map_or("", |(first, last)| &self.text[first.span.start..last.span.end])
    }

    /// Around the words that hold these tokens.
    pub fn area(&self, tokens: Range<usize>) -> Area {
        let span = self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end;
        let words = self.areas.iter().filter(|(it, _)| it.start < span.end && span.start < it.end);
        let around = words.map(|(_, area)| *area).reduce(|a, b| Area {
            left: a.left.min(b.left),
            top: a.top.min(b.top),
            right: a.right.max(b.right),
            bottom: a.bottom.max(b.bottom),
            ..a
        });
        around.unwrap_or(self.areas[0].1)
    }

    /// Everything after a label.
    pub fn after(&self, label: &Label) -> &str {
        &self.text[self.tokens[label.tokens.end - 1].span.end..]
    }
}

fn area(word: &Word, number: usize, page: &Page) -> Area {
    let share = |at: f32, of: f32| (at / of * 1000.0).clamp(0.0, 1000.0);
    Area {
        page: u16::try_from(number).unwrap_or(u16::MAX),
        left: share(word.left, page.width) as u16,
        top: share(word.top, page.height) as u16,
        right: share(word.right, page.width).ceil() as u16,
        bottom: share(word.bottom, page.height).ceil() as u16,
    }
}

fn append(text: &mut String, cell_start: usize, word: &str, origin: TextSource) {
    let plain = word.nfkc().map(|c| match c {
        '\u{2010}'..='\u{2013}' | '\u{2212}' | '\u{ad}' => '-',
        '\u{2018}' | '\u{2019}' | '`' => '\'',
        other => other,
    });
    for piece in plain.take(LINE_BYTES_MAX).collect::<String>().split_whitespace() {
        if text.len() + piece.len() > LINE_BYTES_MAX {
            return;
        }
        let is_ocr = origin == TextSource::Ocr;
        let cell = &text[cell_start..];
        if !(cell.is_empty() || (is_ocr && token::is_split_price(cell, piece))) {
            text.push(' ');
        }
        if is_ocr { text.push_str(&token::mend(piece)) } else { text.push_str(piece) }
    }
}

fn find_labels(tokens: &[Token], origin: TextSource) -> Vec<Label> {
    let mut labels: Vec<Label> = Vec::new();
    let forgives = origin == TextSource::Ocr && tokens.iter().any(Token::is_price);
    for (start, first) in tokens.iter().enumerate() {
        let mut found = Vec::new();
        let mut key = String::new();
        for (end, token) in tokens.iter().enumerate().skip(start).take(PHRASE_WORDS_MAX) {
            let Some(word) =
                token.word().filter(|word| !word.is_empty() && token.cell == first.cell)
            else {
                break;
            };
            // "A $5" is a tax code and a price, where "A$5" is Australian.
            if word == "$" && end > start {
                break;
            }
            key.push_str(word);
            let (entries, goes_on) = lexicon::look_up(&key);
            let language = entries.first().and_then(|entry| entry.language);
            let language = language.filter(|_| {
                key.len() > 3 && entries.iter().all(|entry| entry.language == language)
            });
            found.extend(entries.iter().map(|entry| Label {
                term: entry.term,
                tokens: start..end + 1,
                language,
            }));
            if !goes_on {
                break;
            }
        }
        if found.is_empty() {
            let entries = lexicon::ending(first.word().unwrap_or_default());
            found.extend(entries.iter().map(|entry| Label {
                term: entry.term,
                tokens: start..start + 1,
                language: entry.language,
            }));
        }
        if found.is_empty() && forgives {
            let near = first.word().filter(|word| word.len() >= 4).and_then(lexicon::nearest_total);
            found.extend(near.map(|entry| Label {
                term: entry.term,
                tokens: start..start + 1,
                language: None,
            }));
        }
        for label in found.into_iter().rev() {
            let is_covered = labels.iter().any(|other| {
                discriminant(&other.term) == discriminant(&label.term)
                    && other.tokens.end > start
                    && (other.tokens != label.tokens || other.term == label.term)
            });
            if !is_covered {
                labels.push(label);
            }
        }
    }
    labels
}
