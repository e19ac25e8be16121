//! PP-OCR on `rten`: one network finds lines of text, another reads each.

mod alphabet;
mod detect;
mod lanes;
mod layout;
mod recognise;

use std::f32::consts::{FRAC_PI_2, PI};
use std::path::{Path, PathBuf};

use rten::Model;

use self::lanes::Lanes;
use self::layout::{Frame, TextBox};
use self::recognise::{RecognisedLine, Recogniser};
use crate::{Picture, folder};

/// Several times a dense invoice. Bounds the time that one page can take.
const LINES_MAX: usize = 600;
/// So many lines tell which way up a page is.
const DIRECTION_LINES: usize = 6;

/// A line read with less confidence than this is a logo, a barcode or the table under the paper.
const LINE_CONFIDENCE_MIN: f32 = 0.5;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("{} could not be loaded: {cause}", path.display())]
    Load { path: PathBuf, cause: String },
    #[error("the OCR models failed to run: {0}")]
    Run(String),
}

impl EngineError {
    fn run(cause: impl std::fmt::Display) -> Self {
        Self::Run(cause.to_string())
    }
}

/// In pixels from the top left, on a page that has been turned upright and straightened.
#[derive(Debug, Clone, PartialEq)]
pub struct RecognisedWord {
    pub text: String,
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
    /// That of its least certain character, from 0 to 1.
    pub confidence: f32,
    /// Where it lies in the picture that was read.
    region: TextBox,
}

impl RecognisedWord {
    /// Its left, top, right and bottom as shares of the picture that was read, once that is turned.
    pub fn bounds(&self, picture: &Picture, quarter_turns: u8) -> [f32; 4] {
        let TextBox { centre, angle, length, thickness } = self.region;
        let (sin, cos) = (angle.sin().abs(), angle.cos().abs());
        let (across, down) =
            ((length * cos + thickness * sin) / 2.0, (length * sin + thickness * cos) / 2.0);
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let unturned = [
            (centre.x - across) / width,
            (centre.y - down) / height,
            (centre.x + across) / width,
            (centre.y + down) / height,
        ];
        (0..quarter_turns)
            .fold(unturned, |[left, top, right, bottom], _| [1.0 - bottom, left, 1.0 - top, right])
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Recognised {
    pub width: f32,
    pub height: f32,
    /// Line by line, from the top.
    pub words: Vec<RecognisedWord>,
    /// How far the picture must be turned clockwise to be upright.
    pub quarter_turns: u8,
    /// False if the page had more lines than are read.
    pub is_complete: bool,
}

pub struct Engine {
    detector: Model,
    recogniser: Recogniser,
}

impl Engine {
    pub fn load(models: &Path) -> Result<Self, EngineError> {
        let load = |name| {
            let path = models.join(name);
            Model::load_file(&path)
                .map_err(|cause| EngineError::Load { path, cause: cause.to_string() })
        };
        let (detector, recogniser) = (load(folder::DETECTOR)?, load(folder::RECOGNISER)?);
        let alphabet = alphabet::of(&recogniser, &models.join(folder::RECOGNISER_CONFIG))?;
        Ok(Self {
            detector,
            recogniser: Recogniser { model: recogniser, alphabet, lanes: Lanes::new() },
        })
    }

    pub fn read(&self, picture: &Picture) -> Result<Recognised, EngineError> {
        self.read_lines(picture, LINES_MAX)
    }

    /// How far the picture must be turned clockwise to be upright.
    pub fn quarter_turns(&self, picture: &Picture) -> Result<u8, EngineError> {
        Ok(self.read_lines(picture, DIRECTION_LINES)?.quarter_turns)
    }

    /// The longest lines are read first.
    fn read_lines(&self, picture: &Picture, lines_max: usize) -> Result<Recognised, EngineError> {
        let mut blobs = detect::find_text(&self.detector, picture)?;
        let mut angle = layout::dominant_angle(&blobs);
        // The detector is less exact on its side, so it looks again at the turned picture.
        let is_sideways = angle.abs() > FRAC_PI_2 / 2.0;
        let turned = is_sideways.then(|| picture.clone().turned(1));
        let picture = turned.as_ref().unwrap_or(picture);
        if is_sideways {
            blobs = detect::find_text(&self.detector, picture)?;
            angle = layout::dominant_angle(&blobs);
        }

        let mut regions: Vec<TextBox> =
            blobs.iter().filter_map(|blob| blob.region(angle)).collect();
        regions.sort_by(|a, b| b.elongation().total_cmp(&a.elongation()));
        let is_complete = regions.len() <= lines_max;
        regions.truncate(lines_max);

        let (is_upside_down, mut lines) = self.settle_direction(picture, &regions)?;
        if is_upside_down {
            angle += PI;
            regions.iter_mut().for_each(|region| *region = region.reversed());
        }
        lines.extend(self.recogniser.read(picture, &regions[lines.len()..])?);
        lines.retain(|line| line.confidence >= LINE_CONFIDENCE_MIN);

        let frame = Frame::new(picture, angle, lines.iter().map(|line| &line.region));
        let mut lines: Vec<Vec<RecognisedWord>> =
            lines.iter().map(|line| frame.place(&line.region, &line.words)).collect();
        lines.retain(|words| !words.is_empty());
        for word in lines.iter_mut().flatten().filter(|_| is_sideways) {
            word.region = word.region.before_quarter_turn(picture.width() as f32);
        }
        lines.sort_by(|a, b| a[0].top.total_cmp(&b[0].top));
        Ok(Recognised {
            width: frame.width,
            height: frame.height,
            words: lines.concat(),
            quarter_turns: u8::from(is_sideways) + 2 * u8::from(is_upside_down),
            is_complete,
        })
    }

    /// Reads one word of `picture` again, cut out and stretched, so that it can fail in another way.
    pub fn read_again(
        &self,
        picture: &Picture,
        word: &RecognisedWord,
    ) -> Result<String, EngineError> {
        const STRETCH: f32 = 1.5;
        let line = self.recogniser.read_stretched(picture, &word.region, STRETCH, None)?;
        Ok(line.words.into_iter().map(|span| span.text).collect())
    }

    /// Reads the first few regions, and again from their other end unless that went well. Says
    /// whether the other end won, and returns the winning lines.
    fn settle_direction(
        &self,
        picture: &Picture,
        regions: &[TextBox],
    ) -> Result<(bool, Vec<RecognisedLine>), EngineError> {
        const CONVINCING: f32 = 0.97;
        let sample = &regions[..regions.len().min(DIRECTION_LINES)];
        let score = |lines: &[RecognisedLine]| {
            lines.iter().map(RecognisedLine::certain_letters).sum::<f32>()
        };

        let forwards = self.recogniser.read(picture, sample)?;
        let convincing =
            |line: &&RecognisedLine| line.confidence > CONVINCING && line.certain_letters() > 5.0;
        if forwards.iter().filter(convincing).count() * 3 >= sample.len() * 2 {
            return Ok((false, forwards));
        }
        let reversed: Vec<_> = sample.iter().map(TextBox::reversed).collect();
        let backwards = self.recogniser.read(picture, &reversed)?;
        Ok(if score(&backwards) > score(&forwards) { (true, backwards) } else { (false, forwards) })
    }
}
