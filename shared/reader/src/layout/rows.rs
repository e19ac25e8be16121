//! Sorts a page's words into rows of cells, following the tilt of a photo.

use crate::page::{Page, TextSource, Word};

/// In letter heights: a wider gap separates cells, not words.
const CELL_GAP: f32 = 0.95;
/// In letter widths: the space of a till's wide type.
const WIDE_SPACE: f32 = 1.7;
/// In letter heights: how far apart the middles of two things on one row may be.
const ROW_TOLERANCE: f32 = 0.5;
/// How many unfinished cells or rows are tried for each newcomer.
const LOOK_BACK: usize = 12;

/// Words that stand close together.
pub struct WordRun<'a> {
    pub words: Vec<&'a Word>,
    pub left: f32,
    pub right: f32,
    /// Of its middle, once the page is turned level.
    pub y: f32,
    pub height: f32,
    /// What is left of its tilt after that.
    slope: f32,
}

impl WordRun<'_> {
    fn x(&self) -> f32 {
        (self.left + self.right) / 2.0
    }

    /// How far `other` is from this run's line, in letter heights. Paper curls, so the line
    /// follows the tilt of both, the longer counting for more.
    fn offset(&self, other: &Self) -> f32 {
        let (own, others) = (self.right - self.left, other.right - other.left);
        let damping = 4.0 * self.height;
        let slope = (self.slope * own + other.slope * others) / (own + others + damping);
        let drift = other.y - self.y - slope * (other.x() - self.x());
        drift.abs() / ((self.height + other.height) / 2.0)
    }

    fn gap(&self, other: &Self) -> f32 {
        (other.left - self.right).max(self.left - other.right)
    }
}

/// Rows from top to bottom, each with its cells from left to right.
pub fn of(page: &Page) -> Vec<Vec<WordRun<'_>>> {
    let tilt = tilt(page);
    let words = page.words.iter().filter(|word| is_sound(word));
    let mut runs: Vec<WordRun<'_>> = Vec::new();
    // Words mostly arrive in reading order, and a whole run shows its line better than a word.
    for next in words.map(|word| level(word, tilt)) {
        match runs.last_mut().filter(|run| continues(run, &next)) {
            Some(run) => join(run, next),
            None => runs.push(next),
        }
    }
    runs.sort_by(|a, b| a.y.total_cmp(&b.y));
    let tolerance =
        if page.origin == TextSource::Ocr { ROW_TOLERANCE + 0.05 } else { ROW_TOLERANCE };
    let mut rows: Vec<Vec<WordRun<'_>>> = Vec::new();
    for (index, run) in assign(&runs, tolerance).into_iter().zip(runs) {
        rows.resize_with(rows.len().max(index + 1), Vec::new);
        rows[index].push(run);
    }
    rows.into_iter().map(into_cells).collect()
}

/// The row of each run. The best-aligned pairs are joined first, so that a price between two
/// labels goes to the nearer.
fn assign(runs: &[WordRun<'_>], tolerance: f32) -> Vec<usize> {
    const CELLS_MAX: usize = 64;
    let mut pairs = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        for (earlier, other) in runs[..index].iter().enumerate().rev().take(LOOK_BACK) {
            let offset = other.offset(run);
            if offset < tolerance {
                pairs.push((offset, earlier, index));
            }
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut leader: Vec<usize> = (0..runs.len()).collect();
    let mut members: Vec<Vec<usize>> = leader.iter().map(|index| vec![*index]).collect();
    for (_, a, b) in pairs {
        let (keep, drop) = (leader[a].min(leader[b]), leader[a].max(leader[b]));
        let clash = |a: &WordRun<'_>, b: &WordRun<'_>| {
            a.gap(b) < -a.height.min(b.height) || a.offset(b) > 2.0 * tolerance
        };
        if keep == drop
            || members[keep].len() + members[drop].len() > CELLS_MAX
            || members[keep]
                .iter()
                .any(|a| members[drop].iter().any(|b| clash(&runs[*a], &runs[*b])))
        {
            continue;
        }
        let moved = std::mem::take(&mut members[drop]);
        moved.iter().for_each(|index| leader[*index] = keep);
        members[keep].extend(moved);
    }
    let mut row = vec![0; runs.len()];
    for (number, group) in members.iter().filter(|group| !group.is_empty()).enumerate() {
        group.iter().for_each(|index| row[*index] = number);
    }
    row
}

fn into_cells(mut runs: Vec<WordRun<'_>>) -> Vec<WordRun<'_>> {
    runs.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut cells: Vec<WordRun<'_>> = Vec::new();
    for next in runs {
        match cells.last_mut().filter(|cell| is_close(cell, &next)) {
            Some(cell) => join(cell, next),
            None => cells.push(next),
        }
    }
    cells
}

fn is_close(run: &WordRun<'_>, next: &WordRun<'_>) -> bool {
    let ends = [run.words[run.words.len() - 1], next.words[0]];
    let count: usize = ends.iter().map(|word| word.text.chars().count()).sum();
    let letters = ends.iter().map(|word| word.right - word.left).sum::<f32>() / count.max(4) as f32;
    next.left - run.right < (CELL_GAP * run.height.min(next.height)).max(WIDE_SPACE * letters)
}

fn continues(run: &WordRun<'_>, next: &WordRun<'_>) -> bool {
    is_close(run, next) && next.left > run.right - run.height / 2.0 && run.offset(next) < 0.3
}

fn join<'a>(run: &mut WordRun<'a>, next: WordRun<'a>) {
    let share = (next.right - next.left)
        / (run.right - run.left + next.right - next.left).max(f32::EPSILON);
    run.y += (next.y - run.y) * share;
    run.height += (next.height - run.height) * share;
    run.slope += (next.slope - run.slope) * share;
    run.right = run.right.max(next.right);
    run.words.extend(next.words);
}

fn level(word: &Word, tilt: f32) -> WordRun<'_> {
    let (x, y) = ((word.left + word.right) / 2.0, (word.top + word.bottom) / 2.0);
    WordRun {
        words: vec![word],
        left: word.left + tilt * y,
        right: word.right + tilt * y,
        y: y - tilt * x,
        height: word.bottom - word.top,
        slope: word.slope - tilt,
    }
}

/// The median slope of the page's text, by length.
fn tilt(page: &Page) -> f32 {
    let sound = page.words.iter().filter(|word| is_sound(word));
    let mut slopes: Vec<_> = sound.map(|word| (word.slope, word.right - word.left)).collect();
    slopes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut remaining = slopes.iter().map(|(_, width)| width).sum::<f32>() / 2.0;
    let median = slopes.into_iter().find(|(_, width)| {
        remaining -= width;
        remaining <= 0.0
    });
    median.map_or(0.0, |(slope, _)| slope)
}

fn is_sound(word: &Word) -> bool {
    [word.left, word.top, word.right, word.bottom, word.slope].iter().all(|value| value.is_finite())
        && word.bottom > word.top
        && word.right >= word.left
        && !word.text.trim().is_empty()
}
