//! Recognises the money handed over by arithmetic, where its label is unknown or illegible.

use super::figures::{Caption, Figure};

/// The amount just before the change was handed over, if less the change it is an earlier amount.
pub fn mark(figures: &mut [Figure]) {
    let is_change = |figure: &Figure| figure.caption == Caption::Change && !figure.value.is_zero();
    let Some(at) = figures.iter().position(is_change) else { return };
    let [earlier @ .., tender, change] = &mut figures[..=at] else { return };
    let is_vague = tender.caption == Caption::Unlabelled
        || (tender.caption == Caption::Total && tender.is_qualified);
    let owed = tender.value - change.value;
    if is_vague
        && earlier
            .iter()
            .any(|figure| figure.value == owed && figure.caption != Caption::Unlabelled)
        && !earlier
            .iter()
            .any(|figure| figure.caption == Caption::Cash || figure.value == tender.value)
    {
        (tender.caption, tender.is_weak) = (Caption::Cash, false);
    }
}
