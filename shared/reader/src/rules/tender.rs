//! Recognises the money handed over by arithmetic, where its label is unknown or illegible.

use super::figures::{Figure, Role};

/// The amount just before the change was handed over, if less the change it is an earlier amount.
pub fn mark(figures: &mut [Figure]) {
    let is_change = |figure: &Figure| figure.role == Role::Change && !figure.value.is_zero();
    let Some(at) = figures.iter().position(is_change) else { return };
    let [earlier @ .., tender, change] = &mut figures[..=at] else { return };
    let is_vague =
        tender.role == Role::Unlabelled || (tender.role == Role::Total && tender.is_qualified);
    let owed = tender.value - change.value;
    if is_vague
        && earlier.iter().any(|figure| figure.value == owed && figure.role != Role::Unlabelled)
        && !earlier.iter().any(|figure| figure.role == Role::Cash || figure.value == tender.value)
    {
        (tender.role, tender.is_weak) = (Role::Cash, false);
    }
}
