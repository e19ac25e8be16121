//! Reading one line.

use rten::{Model, RunOptions};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::EngineError;
use super::lanes::Lanes;
use super::layout::{Span, TextBox};
use crate::Picture;

const HEIGHT: usize = 48;
/// The network gives one answer for this many columns.
const STEP: usize = 8;
const WIDTH_MAX: usize = 3200;

pub struct Recogniser {
    pub model: Model,
    pub alphabet: Vec<String>,
    pub lanes: Lanes,
}

pub struct RecognisedLine {
    pub region: TextBox,
    pub words: Vec<Span>,
    /// The mean over its characters.
    pub confidence: f32,
}

impl RecognisedLine {
    /// How many letters and digits it has, discounted by doubt. Rules and stars read the same
    /// upside down, so they do not count.
    pub fn certain_letters(&self) -> f32 {
        let letters = |word: &Span| word.text.chars().filter(|c| c.is_alphanumeric()).count();
        self.words.iter().map(letters).sum::<usize>() as f32 * self.confidence.powi(4)
    }
}

impl Recogniser {
    pub fn read(
        &self,
        picture: &Picture,
        regions: &[TextBox],
    ) -> Result<Vec<RecognisedLine>, EngineError> {
        let read = |region: &TextBox, lane| self.read_stretched(picture, region, 1.0, Some(lane));
        self.lanes.map(regions, read).into_iter().collect()
    }

    pub fn read_stretched(
        &self,
        picture: &Picture,
        region: &TextBox,
        stretch: f32,
        lane: Option<RunOptions>,
    ) -> Result<RecognisedLine, EngineError> {
        let width = (HEIGHT as f32 * region.elongation() * stretch) as usize;
        let width = width.clamp(2 * STEP, WIDTH_MAX).next_multiple_of(STEP);
        let input = NdTensor::from_data([1, 3, HEIGHT, width], crop(picture, region, width));
        let output = self.model.run_one(input.into(), lane).map_err(EngineError::run)?;
        let scores = NdTensor::<f32, 3>::try_from(output).map_err(EngineError::run)?;
        if scores.size(2) != self.alphabet.len() {
            return Err(EngineError::run("rec.onnx does not match its list of characters"));
        }
        let best = |scores: &[f32]| {
            let score = scores.iter().copied().fold(0.0, f32::max);
            let class = scores.iter().position(|other| *other == score).unwrap_or(0);
            (self.alphabet[class].as_str(), score)
        };
        let steps: Vec<_> =
            scores.into_data().chunks_exact(self.alphabet.len()).map(best).collect();
        let (words, confidence) = decode(&steps);
        Ok(RecognisedLine { region: *region, words, confidence })
    }
}

/// The region, level and `HEIGHT` rows high, as blue, green and red planes from -1 to 1.
fn crop(picture: &Picture, region: &TextBox, width: usize) -> Vec<f32> {
    let (sin, cos) = region.angle.sin_cos();
    // Large print takes several samples for each pixel, or its strokes would alias.
    let samples = (region.thickness / HEIGHT as f32).round().clamp(1.0, 4.0) as usize;
    let from_middle = |at: usize, of: usize| (at as f32 + 0.5) / (of * samples) as f32 - 0.5;
    let weight = 1.0 / (127.5 * (samples * samples) as f32);
    let mut planes = vec![-1.0; 3 * HEIGHT * width];
    for row in 0..HEIGHT * samples {
        let across = from_middle(row, HEIGHT) * region.thickness;
        for column in 0..width * samples {
            let along = from_middle(column, width) * region.length;
            let x = region.centre.x + along * cos - across * sin;
            let y = region.centre.y + along * sin + across * cos;
            let at = row / samples * width + column / samples;
            for (plane, value) in interpolate(picture, x, y).into_iter().rev().enumerate() {
                planes[plane * HEIGHT * width + at] += value * weight;
            }
        }
    }
    planes
}

fn interpolate(picture: &Picture, x: f32, y: f32) -> [f32; 3] {
    let neighbours = |at: f32, size: u32| {
        let at = (at - 0.5).clamp(0.0, size as f32 - 1.0);
        [(at as usize, 1.0 - at.fract()), ((at as usize + 1).min(size as usize - 1), at.fract())]
    };
    let mut colour = [0.0; 3];
    for (y, row_weight) in neighbours(y, picture.height()) {
        for (x, weight) in neighbours(x, picture.width()) {
            let pixel = &picture.rgb()[(y * picture.width() as usize + x) * 3..][..3];
            for (sum, value) in colour.iter_mut().zip(pixel) {
                *sum += f32::from(*value) * weight * row_weight;
            }
        }
    }
    colour
}

struct Character<'a> {
    text: &'a str,
    step: f32,
    score: f32,
}

/// Greedy CTC decoding into words, with the line's mean confidence. An empty text is the blank.
fn decode(steps: &[(&str, f32)]) -> (Vec<Span>, f32) {
    let mut characters = Vec::new();
    let mut step = 0.0;
    for run in steps.chunk_by(|a, b| a.0 == b.0) {
        let score = run.iter().map(|(_, score)| *score).fold(0.0, f32::max);
        characters.push(Character { text: run[0].0, step: step + run.len() as f32 / 2.0, score });
        step += run.len() as f32;
    }
    characters.retain(|character| !character.text.is_empty());

    let is_space = |character: &Character| character.text == " ";
    let words = || characters.split(is_space).filter(|word| !word.is_empty());
    let mut advances: Vec<f32> =
        words().flat_map(|word| word.windows(2).map(|pair| pair[1].step - pair[0].step)).collect();
    advances.sort_by(f32::total_cmp);
    let advance = advances.get(advances.len() / 2).copied().unwrap_or(3.0);

    // The network often leaves out the space in a wide gap, such as between two columns.
    let is_joined = |a: &Character, b: &Character| b.step - a.step <= (2.5 * advance).max(6.0);
    let spans = words().flat_map(|word| word.chunk_by(is_joined)).map(|word| Span {
        text: word.iter().map(|character| character.text).collect(),
        start: ((word[0].step - advance / 2.0) / step).max(0.0),
        end: ((word[word.len() - 1].step + advance / 2.0) / step).min(1.0),
        confidence: word.iter().map(|character| character.score).fold(1.0, f32::min),
    });
    let total: f32 = words().flatten().map(|character| character.score).sum();
    (spans.collect(), total / words().flatten().count().max(1) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One step for each character; `_` is the blank.
    fn words(steps: &str) -> Vec<String> {
        let step = |at: usize| (steps[at..=at].trim_matches('_'), 0.9);
        let steps: Vec<_> = (0..steps.len()).map(step).collect();
        decode(&steps).0.into_iter().map(|word| word.text).collect()
    }

    #[test]
    fn a_blank_separates_a_doubled_digit_and_a_repeat_does_not() {
        assert_eq!(words("_11_1_9_._0_0_ _E_U_RR"), ["119.00", "EUR"]);
    }

    #[test]
    fn a_wide_gap_ends_a_word_even_without_a_space() {
        assert_eq!(words("2__________1_2_._5_0"), ["2", "12.50"]);
        assert!(words("____").is_empty());
    }

    #[test]
    fn a_word_is_as_certain_as_its_weakest_character() {
        let (words, confidence) = decode(&[("8", 0.5), ("5", 1.0), ("", 0.1), ("2", 0.75)]);
        assert_eq!((words[0].confidence, confidence), (0.5, 0.75));
    }
}
