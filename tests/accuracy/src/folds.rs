//! Splits documents so that none is scored with weights learned from its like.

use std::collections::BTreeMap;

use docket_core::names::bare_name;

use crate::document::Label;

pub const FOLDS: usize = 5;
/// A source with no more documents than this is taken to be one program's or one firm's output.
const TEMPLATE_SOURCE_MAX: usize = 20;
/// Branches and spellings of one vendor start alike.
const VENDOR_PREFIX: usize = 6;

/// Each label's fold. Those that share a vendor or a small source share a fold.
pub fn assign(labels: &[&Label]) -> Vec<usize> {
    let source = |label: &Label| Some(label.source.as_deref()?.split(':').next()?.to_owned());
    let mut alike: BTreeMap<(bool, String), Vec<usize>> = BTreeMap::new();
    for (index, label) in labels.iter().enumerate() {
        let vendor =
            label.vendor.as_deref().map(|it| bare_name(it).chars().take(VENDOR_PREFIX).collect());
        for key in
            [vendor.map(|it| (false, it)), source(label).map(|it| (true, it))].into_iter().flatten()
        {
            alike.entry(key).or_default().push(index);
        }
    }
    alike.retain(|(is_source, _), members| !is_source || members.len() <= TEMPLATE_SOURCE_MAX);
    let mut groups: Vec<usize> = (0..labels.len()).collect();
    for members in alike.values() {
        let joined: Vec<usize> = members.iter().map(|index| groups[*index]).collect();
        groups
            .iter_mut()
            .filter(|group| joined.contains(group))
            .for_each(|group| *group = joined[0]);
    }
    let (mut sizes, mut folds) = ([0; FOLDS], BTreeMap::new());
    let fold_of = |group: usize| {
        let smallest = (0..FOLDS).min_by_key(|fold| sizes[*fold]).unwrap_or(0);
        let fold = *folds.entry(group).or_insert(smallest);
        sizes[fold] += 1;
        fold
    };
    groups.into_iter().map(fold_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendor_and_a_small_source_stay_within_one_fold() {
        let rows =
            [("Acme Gas Ltd", "a:1"), ("Orbit", "b:1"), ("ACME GAS", "c:1"), ("Quill", "c:2")];
        let labels = rows.map(|(vendor, source)| Label {
            vendor: Some(vendor.to_owned()),
            source: Some(source.to_owned()),
            ..Label::default()
        });
        assert_eq!(assign(&labels.each_ref()), [0, 1, 0, 0]);
    }
}
