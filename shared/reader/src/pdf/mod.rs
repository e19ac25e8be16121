//! Gets the words that a person would see, and the attached files, out of a PDF.

mod annotations;
mod glyphs;
mod layer;
mod sight;
mod streams;
mod strings;
mod words;

use docket_core::reading::{Permille, Reading};
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf, page};
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret_page,
};
use serde::{Deserialize, Serialize};

use self::glyphs::Drawn;
pub use self::streams::attachments;
use crate::page::Page;

/// A long phone bill fits. Later pages are counted as unread.
pub const PAGES_MAX: usize = 200;

/// What one page's drawing instructions may unpack to. A dense page needs under 1 MB.
pub const PAGE_BYTES_MAX: usize = 64 * 1024 * 1024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PdfContents {
    /// The first [`PAGES_MAX`] pages, in order.
    pub pages: Vec<PdfPage>,
    pub pages_unread: usize,
    pub embedded_xml: Vec<Vec<u8>>,
    /// Its pages are then only a cover for its [`attachments`].
    pub is_portfolio: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PdfPage {
    pub layer: Layer,
    /// Has no words if the layer is garbled.
    pub page: Page,
    /// Around whatever is drawn as a QR code would be: left, top, right and bottom, in thousandths.
    pub code_area: Option<[Permille; 4]>,
}

/// The state of a page's text layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Text,
    Blank,
    /// A scan, or text drawn as outlines.
    ImageOnly,
    /// A scan with the scanner's own reading hidden in it, which is often poor.
    Scanned,
    /// Glyphs that map to no characters, or to the wrong ones.
    Garbled,
}

impl Layer {
    /// Whether the page must be rendered and recognised before it can be read.
    pub fn needs_ocr(self) -> bool {
        matches!(self, Self::ImageOnly | Self::Scanned | Self::Garbled)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum PdfError {
    #[error("The PDF is locked with a password. Enter its details, or send an unlocked copy.")]
    Locked,
    #[error("The PDF is cut short, as after an interrupted download. Download it again.")]
    Truncated,
    #[error("The PDF is damaged and cannot be opened. Save or download it again.")]
    Damaged,
    #[error("A page of the PDF unpacks to more than 64 MB. Print it to a new PDF and send that.")]
    Oversized,
}

impl From<PdfError> for Reading {
    fn from(error: PdfError) -> Self {
        match error {
            PdfError::Locked | PdfError::Oversized => Self::unreadable(error.to_string()),
            PdfError::Truncated | PdfError::Damaged => Self::refused(error.to_string()),
        }
    }
}

pub fn extract(bytes: &[u8]) -> Result<PdfContents, PdfError> {
    // The parser salvages what it can from half a file, and half a bill must not be booked.
    if is_truncated(bytes) {
        return Err(PdfError::Truncated);
    }
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => PdfError::Locked,
        LoadPdfError::Invalid => PdfError::Damaged,
    })?;
    if pdf.pages().is_empty() {
        return Err(PdfError::Damaged);
    }
    let cache = InterpreterCache::new();
    let mut contents = PdfContents {
        embedded_xml: streams::embedded_xml(&pdf),
        is_portfolio: streams::catalog(&pdf).contains_key(b"Collection"),
        ..PdfContents::default()
    };
    for page in pdf.pages().iter().take(PAGES_MAX) {
        if streams::page_exceeds(page, PAGE_BYTES_MAX) {
            return Err(PdfError::Oversized);
        }
        let mut drawn = draw_page(page, &cache);
        sight::judge(&mut drawn);
        contents.pages_unread += usize::from(drawn.overflowed);
        contents.pages.push(words::assemble(&drawn));
    }
    contents.pages_unread += pdf.pages().len().saturating_sub(PAGES_MAX);
    Ok(contents)
}

/// A whole PDF has no object after its last trailer, though it may have padding or other junk.
fn is_truncated(bytes: &[u8]) -> bool {
    let last = |marker: &[u8]| bytes.windows(marker.len()).rposition(|window| window == marker);
    last(b"startxref").is_none() || last(b" obj") > last(b"startxref")
}

fn draw_page<'a>(page: &page::Page<'a>, cache: &InterpreterCache<'a>) -> Drawn {
    let (width, height) = page.render_dimensions();
    let mut drawn = Drawn::default();
    (drawn.width, drawn.height) = (width.into(), height.into());
    let transform = page.initial_transform(true).to_kurbo();
    let draw = |render_content, drawn: &mut Drawn| {
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let mut context = Context::new(transform, drawn.bounds(), cache, page.xref(), settings);
        interpret_page(page, &mut context, drawn);
    };
    draw(RenderContent::PAGE, &mut drawn);
    let marks_of_page = drawn.marks.len();
    draw(RenderContent::ANNOTATIONS, &mut drawn);
    annotations::draw_missing(page, transform, marks_of_page, &mut drawn);
    drawn
}
