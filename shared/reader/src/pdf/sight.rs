//! Finds the glyphs that a person looking at the page would not read.
//!
//! Where the paint is too complex to be sure of, a glyph counts as seen.

use hayro_interpret::kurbo::Rect;

use super::glyphs::{Colour, Drawn, GlyphMark, Patch, Sight, Stuff};

const PAPER: Colour = [255; 3];
/// Of 255. The palest grey that anyone prints text in differs from paper by more.
const CONTRAST_MIN: u8 = 12;
/// As a share of the page's shorter side: about one point on A4.
const SIZE_MIN: f64 = 0.0017;
/// In ems. A thicker line is a bar, not a stroke of the pen.
const STRIKE_THICKNESS_MAX: f64 = 0.2;
/// Text lies under this much of a line that strikes it, and the line ends within an em of the text.
/// A table's rule that strays through a row is emptier, or longer.
const STRIKE_FILL_MIN: f64 = 0.7;
/// Pairs of a glyph and a patch at its height. A dense table has under a tenth of this.
const COMPARISONS_MAX: usize = 50_000_000;

pub(super) fn judge(drawn: &mut Drawn) {
    let Drawn { marks, patches, overflowed, .. } = drawn;
    let mut cores: Vec<(usize, Rect)> = marks.iter().map(GlyphMark::core).enumerate().collect();
    cores.sort_by(|a, b| a.1.center().y.total_cmp(&b.1.center().y));
    let mut backdrops = vec![Some(PAPER); marks.len()];
    let mut comparisons = 0;
    for patch in patches.iter() {
        // A strike passes near the middle of a glyph, but need not reach it.
        let reach = patch.area.size().max_side().min(8.0);
        let below = |y: f64| cores.partition_point(|(_, core)| core.center().y < y);
        let near = cores.get(below(patch.area.y0 - reach)..below(patch.area.y1 + reach));
        let near = near.unwrap_or_default();
        comparisons += near.len();
        if comparisons > COMPARISONS_MAX {
            *overflowed = true;
            break;
        }
        let mut crossed = Vec::new();
        for &(index, core) in near.iter().filter(|(_, core)| patch.area.overlaps(*core)) {
            let (mark, is_inside) = (&mut marks[index], patch.area.contains_rect(core));
            match (patch.stuff, index < patch.marks_below) {
                (Stuff::Solid(_), true) if is_inside => mark.sight = Sight::Hidden,
                (Stuff::Picture { is_opaque: true }, true) if is_inside => {
                    mark.sight = Sight::BehindScan;
                }
                (Stuff::Solid(colour), false) if is_inside => backdrops[index] = Some(colour),
                (Stuff::Solid(colour), _) if runs_through(patch, mark) => {
                    crossed.extend(differ(Some(colour), backdrops[index]).then_some(index));
                }
                (_, false) => backdrops[index] = None,
                (_, true) => {}
            }
        }
        if is_strike(patch, &Vec::from_iter(crossed.iter().map(|index| marks[*index]))) {
            crossed.into_iter().for_each(|index| marks[index].sight = Sight::Hidden);
        }
    }

    let size_min = SIZE_MIN * drawn.width.min(drawn.height);
    for (mark, backdrop) in drawn.marks.iter_mut().zip(backdrops) {
        // Only a glyph in a plain colour has a size to trust: a Type 3 font may draw at any scale.
        let is_faint =
            mark.ink.is_some() && (!differ(mark.ink, backdrop) || mark.size() < size_min);
        if is_faint && mark.sight == Sight::Seen {
            mark.sight = Sight::Hidden;
        }
    }
}

fn is_strike(line: &Patch, crossed: &[GlyphMark]) -> bool {
    let [first, _, ..] = crossed else { return false };
    let length = line.area.size().max_side();
    let span = crossed.iter().fold(first.core(), |span, mark| span.union(mark.core()));
    let filled: f64 = crossed.iter().map(|mark| mark.origin.distance(mark.end)).sum();
    filled >= STRIKE_FILL_MIN * length && length <= span.size().max_side() + 2.0 * first.size()
}

fn differ(one: Option<Colour>, other: Option<Colour>) -> bool {
    one.zip(other).is_none_or(|(one, other)| {
        one.into_iter().zip(other).any(|(one, other)| one.abs_diff(other) >= CONTRAST_MIN)
    })
}

/// Whether the patch is a thin line that passes the glyph's middle in the direction of its text.
fn runs_through(patch: &Patch, mark: &GlyphMark) -> bool {
    let (area, middle) = (patch.area, mark.core().center());
    let (thickness, along, at) = match mark.em.x.abs() > mark.em.y.abs() {
        true => (area.height(), area.x0..area.x1, middle.x),
        false => (area.width(), area.y0..area.y1, middle.y),
    };
    thickness < STRIKE_THICKNESS_MAX * mark.size() && along.contains(&at)
}
