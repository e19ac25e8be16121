//! Finding where the text is.

use rten::Model;
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::EngineError;
use super::layout::{Blob, Point};
use crate::Picture;

/// The network's time grows with the area it sees. Limiting the area and not the longer side
/// keeps a long, narrow receipt legible.
const FIRST_LOOK_PIXELS: f32 = 750_000.0;
const CLOSER_LOOK_PIXELS: f32 = 2_000_000.0;
const SIDE_MAX: f32 = 4096.0;
const SIDE_MULTIPLE: f32 = 32.0;
const ENLARGEMENT_MAX: f32 = 1.5;

/// The network marks the core of each line. With cores thinner than this many pixels, it starts
/// to miss lone digits and to join neighbouring lines.
const CORE_THICKNESS_MIN: f32 = 5.0;

const PIXEL_SCORE_MIN: f32 = 0.25;
const BLOB_SCORE_MIN: f32 = 0.5;

/// In the picture's own coordinates.
pub fn find_text(model: &Model, picture: &Picture) -> Result<Vec<Blob>, EngineError> {
    let (width, height) = (picture.width() as f32, picture.height() as f32);
    let scale_for = |pixels: f32| {
        (pixels / (width * height)).sqrt().min(SIDE_MAX / width.max(height)).min(ENLARGEMENT_MAX)
    };
    let (first, closer) = (scale_for(FIRST_LOOK_PIXELS), scale_for(CLOSER_LOOK_PIXELS));
    let blobs = look(model, picture, first)?;

    let mut thicknesses: Vec<f32> = blobs.iter().map(|blob| blob.thickness() * first).collect();
    thicknesses.sort_by(f32::total_cmp);
    let is_small = thicknesses.get(blobs.len() / 2).is_none_or(|core| *core < CORE_THICKNESS_MIN);
    if is_small && closer > first * 1.2 { look(model, picture, closer) } else { Ok(blobs) }
}

fn look(model: &Model, picture: &Picture, scale: f32) -> Result<Vec<Blob>, EngineError> {
    let side = |side: u32| (side as f32 * scale / SIDE_MULTIPLE).round().max(1.0) * SIDE_MULTIPLE;
    let small = picture.resized(side(picture.width()) as u32, side(picture.height()) as u32);
    let (width, height) = (small.width() as usize, small.height() as usize);

    let plane = |channel| small.rgb().chunks_exact(3).map(move |pixel| pixel[channel]);
    let blue_first = plane(2).chain(plane(1)).chain(plane(0));
    let input: Vec<f32> = blue_first.map(|value| f32::from(value) / 127.5 - 1.0).collect();
    drop(small);
    let input = NdTensor::from_data([1, 3, height, width], input);
    let output = model.run_one(input.into(), None).map_err(EngineError::run)?;
    let scores = NdTensor::<f32, 4>::try_from(output).map_err(EngineError::run)?;
    if scores.shape() != [1, 1, height, width] {
        return Err(EngineError::run("det.onnx is not a PP-OCR detector"));
    }

    let step = Point {
        x: picture.width() as f32 / width as f32,
        y: picture.height() as f32 / height as f32,
    };
    Ok(blobs(scores.into_data(), width, step))
}

/// Flood-fills each patch of high scores. `step` is the size of one score in the picture.
fn blobs(mut scores: Vec<f32>, width: usize, step: Point) -> Vec<Blob> {
    let height = scores.len() / width;
    let mut blobs = Vec::new();
    for start in 0..scores.len() {
        if scores[start] <= PIXEL_SCORE_MIN {
            continue;
        }
        let mut total = std::mem::take(&mut scores[start]);
        let (mut pending, mut points) = (vec![(start % width, start / width)], Vec::new());
        while let Some((x, y)) = pending.pop() {
            points.push(Point { x: (x as f32 + 0.5) * step.x, y: (y as f32 + 0.5) * step.y });
            for y in y.saturating_sub(1)..(y + 2).min(height) {
                for x in x.saturating_sub(1)..(x + 2).min(width) {
                    if scores[y * width + x] > PIXEL_SCORE_MIN {
                        total += std::mem::take(&mut scores[y * width + x]);
                        pending.push((x, y));
                    }
                }
            }
        }
        if points.len() >= 8 && total / points.len() as f32 >= BLOB_SCORE_MIN {
            blobs.push(Blob::new(points, step.x.max(step.y)));
        }
    }
    blobs
}
