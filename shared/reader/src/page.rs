//! Words and where they stand, whether they came from a PDF's text layer or from OCR.

use serde::{Deserialize, Serialize};

/// A word, or a run of words on one line. Positions grow rightwards and downwards, in any unit.
///
/// For tilted text the box is the one the text would have if it were turned level about its
/// centre, so that `bottom - top` is always the height of the letters.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
    /// How far the baseline drops for each unit that it runs to the right.
    #[serde(default)]
    pub slope: f32,
    /// From 0 to 1. Only OCR has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextSource {
    #[default]
    Text,
    Ocr,
}

impl TextSource {
    /// The name recorded as a field's source.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Ocr => "ocr",
        }
    }
}

/// An upright page. Its words may come in any order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub width: f32,
    pub height: f32,
    pub origin: TextSource,
    pub words: Vec<Word>,
}

/// All the text that could be got out of one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub pages: Vec<Page>,
    /// Pages that nothing has read: past a limit, or scanned when there is no OCR.
    pub pages_unread: usize,
}

impl Text {
    /// Lays out plain text, such as an email's body, as one page in a fixed-width font.
    pub fn from_plain(text: &str) -> Self {
        const CHAR_WIDTH: f32 = 5.0;
        const LINE_HEIGHT: f32 = 12.0;
        let mut page = Page::default();
        for line in text.lines() {
            let mut left = 0.0;
            for piece in line.replace('\t', "    ").split(char::is_whitespace) {
                let right = left + piece.chars().count() as f32 * CHAR_WIDTH;
                if !piece.is_empty() {
                    let (top, bottom) = (page.height, page.height + 10.0);
                    let text = piece.to_owned();
                    page.words.push(Word { text, left, top, right, bottom, ..Word::default() });
                }
                left = right + CHAR_WIDTH;
            }
            page.width = page.width.max(left);
            page.height += LINE_HEIGHT;
        }
        Self { pages: vec![page], pages_unread: 0 }
    }

    /// Whether there are enough words to check a model's reading against.
    pub fn has_words(&self) -> bool {
        const WORDS_MIN: usize = 5;
        let words = self.pages.iter().flat_map(|page| &page.words);
        words.flat_map(|word| word.text.split_whitespace()).nth(WORDS_MIN - 1).is_some()
    }
}
