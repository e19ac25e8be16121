//! Files as they come, read through real child processes.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod archives;
mod confinement;
mod emails;
mod files;
mod mail_as_sent;
mod mailboxes;
mod models;
mod pdfs;
mod photos;
mod rework;
mod statements;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use docket_analyser::{Analyser, Confinement, Preferences};
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::media::Media;
use docket_core::ports::{Clock, ReadRequest, Reader};
use docket_core::reading::{Reading, Verdict};
use docket_standins::samples::Sample;
use docket_testkit::ManualClock;

const VENDOR: &str = "Acme Gas Ltd";
const GAS_BILL: &str = "Acme Gas Ltd, 2026-03-04, 119.00 EUR";

fn gas_bill() -> Sample {
    Sample::invoice(VENDOR)
}

fn confinement() -> Confinement {
    Confinement { program: Some(env!("CARGO_BIN_EXE_docket-parser").into()), ..Default::default() }
}

/// With neither OCR nor a model.
fn analyser() -> Analyser {
    Analyser::new(Preferences::default(), Arc::new(ManualClock::default()))
        .with_confinement(confinement())
}

fn ocr_models() -> Option<PathBuf> {
    let extracted = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/ocr");
    let folder = std::env::var_os("DOCKET_TEST_OCR_MODELS").map_or(extracted, PathBuf::from);
    assert!(docket_ocr::folder::holds_models(&folder), "no OCR models: run `make test-models`");
    Some(folder)
}

fn request(file: &[u8]) -> ReadRequest {
    ReadRequest {
        bytes: file.to_vec().into(),
        media: Media::of(file).unwrap(),
        today: jiff::civil::date(2026, 4, 1),
        deadline: Deadline::for_job_starting(ManualClock::default().now()),
    }
}

async fn try_read(analyser: &Analyser, file: &[u8]) -> Result<Reading, Fault> {
    analyser.read(request(file)).await
}

async fn read(analyser: &Analyser, file: &[u8]) -> Reading {
    try_read(analyser, file).await.unwrap()
}

/// The bill if it would be filed, and otherwise what a person would be told.
fn outcome(reading: &Reading) -> String {
    let (bill, doubts) = (&reading.bill, reading.doubts.iter().map(|doubt| doubt.text.as_str()));
    match (&reading.verdict, &bill.vendor, bill.date, bill.money()) {
        (Verdict::Refused { reason }, ..) => format!("refused: {reason}"),
        (Verdict::NotABill { reason }, ..) => format!("ignored: {reason}"),
        (_, Some(vendor), Some(date), Some(total)) if reading.doubts.is_empty() => {
            format!("{vendor}, {date}, {total}")
        }
        _ => format!("review: {}", doubts.collect::<Vec<_>>().join(" ")),
    }
}

#[track_caller]
fn assert_outcome(reading: &Reading, start: &str, words: &str) {
    let outcome = outcome(reading);
    assert!(outcome.starts_with(start) && outcome.contains(words), "{outcome}");
}
