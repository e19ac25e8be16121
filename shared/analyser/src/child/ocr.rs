//! OCR, loaded when a page first needs it.

use std::path::Path;

use docket_core::Fault;
use docket_core::reading::Area;
use docket_ocr::Picture;
use docket_reader::Page;

#[derive(Default)]
pub struct Ocr {
    #[cfg(feature = "ocr")]
    engine: Option<docket_ocr::Engine>,
}

pub struct ScannedPage {
    /// Clockwise, to make the picture upright.
    pub quarter_turns: u8,
    pub is_complete: bool,
    /// Each word's left, top, right and bottom, as shares of the upright picture.
    pub bounds: Vec<[f32; 4]>,
    #[cfg(feature = "ocr")]
    words: Vec<docket_ocr::RecognisedWord>,
}

impl Ocr {
    pub const IS_BUILT_IN: bool = cfg!(feature = "ocr");

    #[cfg(feature = "ocr")]
    pub fn scan(&mut self, models: &Path, picture: &Picture) -> Result<(Page, ScannedPage), Fault> {
        use docket_reader::{TextSource, Word};

        let found = self.engine(models)?.read(picture).map_err(fault)?;
        let word =
            |docket_ocr::RecognisedWord { text, left, top, right, bottom, confidence, .. }| Word {
                text,
                left,
                top,
                right,
                bottom,
                confidence: Some(confidence),
                ..Word::default()
            };
        let words = found.words.iter().cloned().map(word).collect();
        let page =
            Page { width: found.width, height: found.height, origin: TextSource::Ocr, words };
        let docket_ocr::Recognised { quarter_turns, is_complete, words, .. } = found;
        let bounds = words.iter().map(|word| word.bounds(picture, quarter_turns)).collect();
        Ok((page, ScannedPage { quarter_turns, is_complete, bounds, words }))
    }

    #[cfg(feature = "ocr")]
    fn engine(&mut self, models: &Path) -> Result<&docket_ocr::Engine, Fault> {
        Ok(match &mut self.engine {
            Some(engine) => engine,
            unloaded => unloaded.insert(docket_ocr::Engine::load(models).map_err(fault)?),
        })
    }

    /// Those that [`Self::scan`] would find, for a small part of its work.
    #[cfg(feature = "ocr")]
    pub fn quarter_turns(&mut self, models: &Path, picture: &Picture) -> Result<u8, Fault> {
        self.engine(models)?.quarter_turns(picture).map_err(fault)
    }

    #[cfg(not(feature = "ocr"))]
    pub fn quarter_turns(&mut self, _: &Path, _: &Picture) -> Result<u8, Fault> {
        Ok(0)
    }

    /// A number in `area` whose digits change when it is recognised again: as it was, and as it is.
    #[cfg(feature = "ocr")]
    pub fn other_reading(
        &self,
        picture: &Picture,
        page: &Page,
        scan: &ScannedPage,
        area: Area,
    ) -> Result<Option<(String, String)>, Fault> {
        /// A digit or two, cut out of their line, are too little to recognise.
        const DIGITS_MIN: usize = 3;
        let Some(engine) = &self.engine else { return Ok(None) };
        let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
        let is_inside = |word: &&docket_ocr::RecognisedWord| {
            let x = (word.left + word.right) / 2.0 / page.width * 1000.0;
            let y = (word.top + word.bottom) / 2.0 / page.height * 1000.0;
            (area.left..=area.right).contains(&(x as u16))
                && (area.top..=area.bottom).contains(&(y as u16))
        };
        let numbers = scan.words.iter().filter(|word| digits(&word.text).len() >= DIGITS_MIN);
        for word in numbers.filter(is_inside) {
            let again = engine.read_again(picture, word).map_err(fault)?;
            if !digits(&again).contains(&digits(&word.text)) {
                return Ok(Some((word.text.clone(), again)));
            }
        }
        Ok(None)
    }

    #[cfg(not(feature = "ocr"))]
    pub fn other_reading(
        &self,
        _: &Picture,
        _: &Page,
        _: &ScannedPage,
        _: Area,
    ) -> Result<Option<(String, String)>, Fault> {
        Ok(None)
    }

    #[cfg(not(feature = "ocr"))]
    pub fn scan(&mut self, _: &Path, _: &Picture) -> Result<(Page, ScannedPage), Fault> {
        Err(Fault::misconfigured("This build has no OCR. Build Docket with the `ocr` feature."))
    }
}

#[cfg(feature = "ocr")]
fn fault(error: docket_ocr::EngineError) -> Fault {
    Fault::misconfigured(format!(
        "OCR is not working: {error}. Run `docket models fetch`, or correct DOCKET_OCR_MODELS."
    ))
}
