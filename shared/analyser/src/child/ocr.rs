//! OCR, loaded when a page first needs it.

use std::path::Path;

use docket_core::Fault;
use docket_ocr::Picture;
use docket_reader::Page;

#[derive(Default)]
pub struct Ocr {
    #[cfg(feature = "ocr")]
    engine: Option<docket_ocr::Engine>,
}

pub struct Scan {
    /// Clockwise, to make the picture upright.
    pub quarter_turns: u8,
    pub is_complete: bool,
}

impl Ocr {
    pub const IS_BUILT_IN: bool = cfg!(feature = "ocr");

    #[cfg(feature = "ocr")]
    pub fn scan(&mut self, models: &Path, picture: &Picture) -> Result<(Page, Scan), Fault> {
        use docket_reader::{Origin, Word};

        let fault = |error| {
            Fault::misconfigured(format!(
                "OCR is not working: {error}. Run `docket models fetch`, or correct DOCKET_OCR_MODELS."
            ))
        };
        let engine = match &mut self.engine {
            Some(engine) => engine,
            unloaded => unloaded.insert(docket_ocr::Engine::load(models).map_err(fault)?),
        };
        let found = engine.read(picture).map_err(fault)?;
        let word = |docket_ocr::Word { text, left, top, right, bottom, confidence }| Word {
            text,
            left,
            top,
            right,
            bottom,
            confidence: Some(confidence),
            ..Word::default()
        };
        let words = found.words.into_iter().map(word).collect();
        let page = Page { width: found.width, height: found.height, origin: Origin::Ocr, words };
        Ok((page, Scan { quarter_turns: found.quarter_turns, is_complete: found.is_complete }))
    }

    #[cfg(not(feature = "ocr"))]
    pub fn scan(&mut self, _: &Path, _: &Picture) -> Result<(Page, Scan), Fault> {
        Err(Fault::misconfigured("This build has no OCR. Build Docket with the `ocr` feature."))
    }
}
