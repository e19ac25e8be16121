//! Crashes, lost responses, stale workers, quotas and outages.

use std::sync::Arc;

use docket_core::decision::Action;
use docket_core::ids::RecordId;
use docket_google::GoogleSettings;
use docket_google::auth::FixedToken;
use docket_standins::google::{FOLDER, SCOPELESS_TOKEN, SHEET};
use jiff::SignedDuration;
use rust_decimal::{Decimal, dec};

use crate::office::{Office, bill, both, euros};
use crate::wire::Fate;

/// Files a bill, corrects it twice and voids a second one, with the Audit tab on.
fn story(office: &mut Office) -> (RecordId, RecordId) {
    office.connect(&GoogleSettings { audit_tab: true, ..both() });
    let (kept, voided) = (office.file(&bill(1)), office.file(&bill(2)));
    for (total, month) in [(dec!(7), 2), (dec!(9), 1)] {
        office.correct(&kept, total, month);
        office.work_for(SignedDuration::from_hours(1));
    }
    office.decide(&voided, Action::Void);
    office.drain();
    for _ in 0..2 {
        office.sweep();
        office.drain();
    }
    (kept, voided)
}

fn assert_story_ended_well(office: &Office, (kept, voided): &(RecordId, RecordId), case: &str) {
    let paths = [
        format!("2026/01/2026-01-01 Acme Gas 9.00 EUR {kept}.pdf"),
        format!("voided/2026/03/2026-03-04 Acme Gas 2.25 EUR {voided}.pdf"),
    ];
    assert_eq!(office.paths(), paths, "{case}");
    assert_eq!(office.google.files_and_folders(FOLDER).len(), 2 + 7, "{case}");
    let totals = ["-2.25", "9.0", "-7.0", "7.0", "-1.25", "2.25", "1.25"];
    assert_eq!(office.column("Total"), totals, "{case}");
    let tabs = office.google.spreadsheet(SHEET, |file| file.tabs.len());
    assert_eq!(tabs, Some(3), "{case}");
    assert_eq!(office.google.tab(SHEET, "Audit", |tab| tab.table().len()), Some(2), "{case}");
    assert_eq!(office.verify(false), [], "{case}");
}

/// Runs the story once for each Google call of a clean run, with that call meeting the fate.
fn at_every_call(fate: Fate, afterwards: impl Fn(&mut Office)) {
    let mut clean = Office::open();
    let records = story(&mut clean);
    let calls = clean.wire.calls();
    assert_story_ended_well(&clean, &records, "a clean run");
    assert!(calls > 50, "only {calls} calls");
    for victim in 0..calls {
        let mut office = Office::open();
        office.wire.judge(move |call, _| if call == victim { fate } else { Fate::Arrives });
        let records = story(&mut office);
        afterwards(&mut office);
        assert_story_ended_well(&office, &records, &format!("{fate:?} at call {victim}"));
    }
}

#[test]
fn a_crash_before_any_google_call_leaves_one_file_and_one_row() {
    at_every_call(Fate::CrashBefore, |_| ());
}

#[test]
fn a_crash_after_any_google_call_leaves_one_file_and_one_row() {
    at_every_call(Fate::CrashAfter, |_| ());
}

#[test]
fn a_lost_response_to_any_google_call_leaves_one_file_and_one_row() {
    at_every_call(Fate::ResponseLost, |_| ());
}

#[test]
fn a_worker_that_wakes_at_any_call_long_after_losing_its_lease_adds_and_undoes_nothing() {
    at_every_call(Fate::Stalled, |office| {
        office.wake_stalled();
        office.drain();
    });
}

#[test]
fn a_dead_workers_late_request_is_refused() {
    for (request, refusal) in [
        ("uploadType", 409),
        ("vnd.google-apps.folder\"", 409),
        ("frozenRowCount", 400),
        ("insertDimension", 400),
    ] {
        let mut office = Office::open();
        office.wire.next(request, || Fate::Delayed);
        let records = story(&mut office);
        assert_eq!(office.wire.release(), [refusal], "{request}");
        assert_story_ended_well(&office, &records, request);
    }
}

#[test]
fn a_rename_that_lands_after_a_newer_one_is_put_right_unasked() {
    let mut office = Office::open();
    let record = office.file(&bill(1));
    office.wire.next("PATCH", || Fate::Delayed);
    for total in [dec!(7), dec!(9)] {
        office.correct(&record, total, 3);
        office.work_for(SignedDuration::from_hours(1));
    }
    assert_eq!(office.wire.release(), [200]);
    assert!(office.paths()[0].contains("7.00 EUR"));

    office.drain();
    assert_eq!(office.paths(), [format!("2026/03/2026-03-01 Acme Gas 9.00 EUR {record}.pdf")]);
}

#[test]
fn five_hundred_documents_from_ten_workers_fit_the_quotas() {
    let mut office = Office::open();
    office.workers = 10;
    let (start, records) =
        (office.journal.now(), Vec::from_iter((1..=500).map(|n| office.upload(&bill(n)))));
    office.drain();

    let (counts, took) = (office.google.counts(), office.journal.now().duration_since(start));
    println!(
        "{counts:?} in {took:#}; no message was received more than {} times",
        office.receives_max
    );
    assert!(records.iter().all(|record| office.is_delivered(record)));
    assert_eq!(office.google.rows(SHEET).len(), 500);
    assert_eq!(office.google.totals(SHEET), euros(dec!(125375)));
    assert_eq!(office.google.files_and_folders(FOLDER).len(), 500 + 2);
    assert!(counts.throttled > 0, "the quota was never reached");
    assert!(counts.sheet_writes < 250);
    assert!(office.faults.iter().all(|fault| fault.kind.is_waiting()));
    assert_eq!(office.verify(false), []);
}

#[test]
fn a_person_sorting_and_moving_columns_between_any_two_calls_changes_no_total() {
    let mut cancellations = 0;
    for seed in 0..12 {
        let mut office = Office::open();
        office.workers = 4;
        let first = office.file(&bill(1));
        let (google, mut dice) = (office.google.clone(), fastrand::Rng::with_seed(seed));
        office.wire.judge(move |call, _| {
            google.tab(SHEET, "Ledger", |tab| match dice.u8(..24) {
                0..4 => tab.sort_by(["Total", "Record", "Date"][dice.usize(..3)], dice.bool()),
                4 => tab.insert_column(dice.usize(..16), &format!("Mine {call}")),
                5 => tab.move_column(dice.usize(..16), dice.usize(..16)),
                6 if dice.u8(..4) == 0 => tab.insert_rows(0, 1),
                _ => {}
            });
            Fate::Arrives
        });
        let records = Vec::from_iter((2..=30).map(|n| office.upload(&bill(n))));
        office.correct(&first, dec!(100), 2);
        office.drain();
        office.decide(&records[0], Action::Void);
        office.drain();

        office.wire.judge(|_, _| Fate::Arrives);
        let total = (3..=30).filter_map(|n| bill(n).total).sum::<Decimal>() + dec!(100);
        assert_eq!(office.google.totals(SHEET), euros(total), "seed {seed}");
        assert_eq!(
            office.ledger(|tab| tab.sum_by("Tax", "Currency")),
            euros(dec!(5.51)),
            "seed {seed}"
        );
        assert_eq!(office.verify(false), [], "seed {seed}");
        cancellations +=
            office.column("Change").iter().filter(|it| it.starts_with("Cancels")).count();
    }
    assert!(cancellations > 0, "no column ever moved between a read and its write");
}

#[test]
fn an_hour_without_google_needs_no_person() {
    let mut office = Office::open();
    office.file(&bill(1));
    office.google.set_outage(Some(503));
    let record = office.upload(&bill(2));
    office.work_for(SignedDuration::from_hours(1));
    assert!(office.status(&record) == "filed" && !office.is_delivered(&record));
    assert!(office.faults[0].message.contains("Google Drive is unavailable"));

    office.google.set_outage(None);
    office.drain();
    assert!(office.is_delivered(&record));
    assert_eq!(office.google.totals(SHEET), euros(dec!(3.5)));
}

#[test]
fn waiting_for_the_quota_spends_no_attempt() {
    let mut office = Office::open();
    office.google.set_quota(0);
    let (record, _) = (office.upload(&bill(1)), office.upload(&bill(2)));
    office.work_for(SignedDuration::from_mins(4));
    assert!(office.faults.iter().all(|fault| fault.message.contains("quota")));
    assert!(office.faults.len() > 2 * docket_core::journal::ATTEMPTS_MAX as usize);

    office.google.set_quota(60);
    office.drain();
    assert!(office.is_delivered(&record));
}

#[test]
fn each_document_hears_why_the_sheet_refuses_it_and_stays_booked_meanwhile() {
    let mut office = Office::open();
    office.file(&bill(1));
    office.google.spreadsheet(SHEET, |file| file.is_read_only = true);
    let records = [office.upload(&bill(2)), office.upload(&bill(3))];
    office.drain();
    for record in &records {
        assert_eq!(office.status(record), "filed");
        let failure = office.record(record).failure.unwrap();
        assert!(failure.contains("as an editor"), "{failure}");
    }

    office.google.spreadsheet(SHEET, |file| file.is_read_only = false);
    office.file(&bill(2));
    office.file(&bill(3));
    assert_eq!(office.column("Total"), ["3.25", "2.25", "1.25"]);
}

#[test]
fn a_sign_in_without_the_scopes_is_not_blamed_on_sharing() {
    let mut office = Office::open();
    office.connect_as(&both(), Arc::new(FixedToken(SCOPELESS_TOKEN)));
    let advice = Vec::from_iter(office.check().into_iter().map(|it| it.unwrap_err().message));
    let [drive, sheets] = &advice[..] else { panic!("{advice:?}") };
    assert!(drive.contains("sign-in does not cover Google Drive"), "{drive}");
    assert!(sheets.contains("sign-in does not cover Google Sheets"), "{sheets}");
}
