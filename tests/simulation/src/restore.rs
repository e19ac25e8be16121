//! The journal is put back to an earlier moment, while Slack, the store and Google keep everything.

use std::collections::BTreeMap;

use docket_core::media::Original;
use docket_core::record::Status;
use docket_standins::google::SHEET;
use docket_testkit::MemoryJournal;
use rust_decimal::Decimal;

use crate::oracle::{Broken, Promise};
use crate::workload::Cast;

/// Follows the documented recovery. Nothing may then be lost, or be in the Sheet twice.
pub async fn restore_and_refile(cast: &Cast, backup: MemoryJournal) -> Broken {
    let (office, mut broken) = (&cast.office, Broken::new());
    let papers = cast.diary.papers.all().into_iter().map(|paper| (paper.record(), paper));
    let papers: BTreeMap<_, _> = papers.collect();
    office.database.restore(backup);

    let offered = office.verify(true).await.findings;
    for (id, paper) in papers.iter().filter(|(id, _)| office.record(id).is_none()) {
        let key = Original::of(&paper.bytes()).unwrap().store_key();
        // The sweep may have taken it up since.
        if !offered.iter().any(|it| it.subject == key) && office.record(id).is_none() {
            broken.push((Promise::NothingLost, format!("{id} was not offered after the restore")));
        }
        office.file("restored.pdf", paper).await.unwrap();
    }
    office.await_sweeps().await;
    if !office.come_to_rest().await {
        broken.push((Promise::NothingLost, format!("the restore left {:?}", office.owing())));
    }

    let reported = office.verify(false).await.findings;
    for id in papers.keys() {
        let Some(record) = office.record(id) else {
            broken.push((Promise::NothingLost, format!("{id} was lost in the restore")));
            continue;
        };
        let mut rows = office.outside.google.rows(SHEET);
        rows.retain(|row| row.values().any(|cell| cell == id.as_str()));
        let sum: Decimal =
            rows.iter().filter_map(|row| row["Total"].to_string().parse::<Decimal>().ok()).sum();
        let booked =
            record.bill.total.filter(|_| record.status == Status::Filed).unwrap_or_default();
        // The rows of a booking that the journal has forgotten stay, and `verify` names them.
        let is_reported = reported.iter().any(|it| it.subject.contains(id.as_str()));
        let is_doubled = !booked.is_zero() && sum == booked + booked;
        if sum != booked && (is_doubled || !is_reported) {
            let story =
                format!("after the restore {id} is booked at {booked}, with the rows {rows:?}");
            broken.push((Promise::OneFileOneRow, story));
        }
    }
    broken
}
