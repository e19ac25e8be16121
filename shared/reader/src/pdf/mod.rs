//! Gets the words and the attached XML out of a PDF.

use docket_core::reading::Reading;
use serde::{Deserialize, Serialize};

use crate::page::Page;

/// A long phone bill fits. Later pages are counted as unread.
pub const PAGES_MAX: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    /// The first [`PAGES_MAX`] pages, in order.
    pub pages: Vec<PdfPage>,
    pub pages_unread: usize,
    pub embedded_xml: Vec<Vec<u8>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PdfPage {
    pub layer: Layer,
    /// Has no words if the layer is garbled.
    pub page: Page,
}

/// The state of a page's text layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Text,
    Blank,
    /// A scan, or text drawn as outlines.
    ImageOnly,
    /// Glyphs that map to no characters, or to the wrong ones.
    Garbled,
}

impl Layer {
    /// Whether the page must be rendered and recognised before it can be read.
    pub fn needs_ocr(self) -> bool {
        matches!(self, Self::ImageOnly | Self::Garbled)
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
}

impl From<PdfError> for Reading {
    fn from(error: PdfError) -> Self {
        match error {
            PdfError::Locked => Self::unreadable(error.to_string()),
            PdfError::Truncated | PdfError::Damaged => Self::refused(error.to_string()),
        }
    }
}

pub fn extract(_bytes: &[u8]) -> Result<Contents, PdfError> {
    Ok(Contents::default())
}
