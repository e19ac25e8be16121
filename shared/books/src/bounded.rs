//! Lists in a head, which must not grow for ever.

/// Past `len_max`, the oldest item is forgotten.
pub fn push_bounded<T>(items: &mut Vec<T>, item: T, len_max: usize) {
    items.push(item);
    if items.len() > len_max {
        items.remove(0);
    }
}
