//! What `verify` finds, and what it repairs.

use docket_books::Document;
use docket_core::decision::Action;
use docket_core::journal::StreamKey;
use docket_core::ports::Severity;

use crate::story::{Story, gas, total};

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

#[test]
fn a_deleted_copy_is_restored_from_the_original() {
    is_repaired(&after_damage(|story| story.replace_file(&story.files("filed/")[0], None)));
}

#[test]
fn a_damaged_original_is_restored_from_the_copy() {
    is_repaired(&after_damage(|story| {
        story.replace_file(&story.files("originals/")[0], Some("%PDF-rot"))
    }));
}

#[test]
fn a_head_that_differs_from_its_entries_is_folded_again() {
    for (old, new) in [("\"changes\":1", "\"changes\":7"), ("\"facts\"", "\"rot\"")] {
        let key = StreamKey::of::<Document>(&gas().record());
        is_repaired(&after_damage(|story| {
            story.office.database.tamper(&key, |head| head.state = head.state.replace(old, new))
        }));
    }
}

#[test]
fn a_file_that_no_record_has_is_reported_and_never_deleted() {
    let story =
        after_damage(|story| story.replace_file("filed/2026/03/by hand.pdf", Some("%PDF-")));
    assert!(!story.verify(true).is_sound());
    assert_eq!(story.files("filed/").len(), 2);
}

#[test]
fn a_decision_heals_a_damaged_original_from_the_copy_that_it_moves() {
    for (damage, action) in [(None, total("191.00")), (Some("%PDF-rot"), Action::Void)] {
        let story = after_damage(|story| story.replace_file(&story.files("originals/")[0], damage));
        story.decide(&gas(), action);
        assert_eq!(story.verify(false).findings, []);
    }
}

#[test]
fn sending_the_same_bytes_again_heals_an_original_that_has_no_copy() {
    let (story, paper) = (Story::begin(), gas().doubtful());
    story.upload(&paper);
    story.replace_file(&story.files("originals/")[0], Some("%PDF-rot"));
    story.upload(&paper);
    assert_eq!(story.verify(false).findings, []);
}

#[test]
fn a_filed_copy_that_a_person_stamped_is_kept_when_the_bill_changes() {
    let story = Story::begin();
    story.upload(&gas());
    story.replace_file(&story.files("filed/")[0], Some("%PDF-PAID"));
    assert_eq!(story.verify(false).findings[0].severity, Severity::Note);
    story.decide(&gas(), total("191.00"));
    let kept = story.files("edited/");
    assert_eq!(story.office.outside.store.files()[&kept[0]], "%PDF-PAID");
    assert_eq!(story.verify(false).findings, []);
}
