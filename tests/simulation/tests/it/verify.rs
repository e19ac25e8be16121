//! What `verify` finds, and what it repairs.

use docket_core::journal::StreamKey;
use docket_core::ports::{Severity, Store};
use docket_core::record::Document;
use futures::executor::block_on;

use crate::story::{Story, gas};

fn after_damage(damage: impl FnOnce(&Story)) -> Story {
    let story = Story::begin();
    story.upload(&gas());
    assert_eq!(story.verify(false).findings, []);
    damage(&story);
    assert!(!story.verify(false).is_sound());
    story
}

fn is_repaired(story: &Story) {
    assert_eq!(
        story.verify(true).findings.iter().map(|finding| finding.severity).collect::<Vec<_>>(),
        [Severity::Repaired]
    );
    assert_eq!(story.verify(false).findings, []);
}

fn replace(story: &Story, key: &str, bytes: Option<&'static str>) {
    let store = &story.office.outside.store;
    block_on(store.delete(key)).unwrap();
    if let Some(bytes) = bytes {
        block_on(store.create(key, bytes.into(), "application/pdf")).unwrap();
    }
}

#[test]
fn a_deleted_copy_is_restored_from_the_original() {
    is_repaired(&after_damage(|story| replace(story, &story.files("filed/")[0], None)));
}

#[test]
fn a_damaged_original_is_restored_from_the_copy() {
    is_repaired(&after_damage(|story| {
        replace(story, &story.files("originals/")[0], Some("%PDF-rot"))
    }));
}

#[test]
fn a_head_that_differs_from_its_entries_is_folded_again() {
    for (old, new) in [("\"edition\":1", "\"edition\":0"), ("\"facts\"", "\"rot\"")] {
        let key = StreamKey::of::<Document>(&gas().record());
        is_repaired(&after_damage(|story| {
            story.office.database.tamper(&key, |head| head.state = head.state.replace(old, new))
        }));
    }
}

#[test]
fn a_file_that_no_record_has_is_reported_and_never_deleted() {
    let story = after_damage(|story| replace(story, "filed/2026/03/by hand.pdf", Some("%PDF-")));
    assert!(!story.verify(true).is_sound());
    assert_eq!(story.files("filed/").len(), 2);
}
