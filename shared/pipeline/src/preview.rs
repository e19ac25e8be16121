//! What would happen to a file in empty books. Nothing is stored.

use std::collections::BTreeMap;

use bytes::Bytes;
use docket_books::{Rates, Settings, status_as_read, valuation};
use docket_core::bill::Field;
use docket_core::job::Deadline;
use docket_core::media::Original;
use docket_core::ports::{Attachment, Clock, ReadRequest, Reader, Rework};
use docket_core::reading::{Candidate, Permille, Reading};
use docket_core::summary::{Outcome, Summary};
use docket_core::text::one_line;
use docket_core::upload::NAME_CHARS_MAX;
use docket_core::{Fault, FaultKind};
use serde::Serialize;

use crate::containers;

#[derive(Serialize)]
pub struct Previewed {
    #[serde(flatten)]
    pub summary: Summary,
    pub confidence: Option<Permille>,
    pub candidates: BTreeMap<Field, Vec<Candidate>>,
}

impl From<Summary> for Previewed {
    fn from(summary: Summary) -> Self {
        Self { summary, confidence: None, candidates: BTreeMap::new() }
    }
}

/// One for each document in the file.
pub async fn preview(
    reader: &dyn Reader,
    settings: &Settings,
    clock: &dyn Clock,
    name: &str,
    bytes: Bytes,
) -> Vec<Previewed> {
    let mut files =
        vec![(Attachment { name: name.to_owned(), bytes, doubts: Vec::new() }, 0, false)];
    let mut summaries = Vec::new();
    while let Some((Attachment { name, bytes, doubts }, nesting, is_piece)) = files.pop() {
        let name = one_line(&name, NAME_CHARS_MAX);
        let original = match Original::of(&bytes) {
            Ok(original) => original,
            Err(refusal) => {
                summaries.push(
                    Summary::without_record(&name, Outcome::Refused, refusal.to_string()).into(),
                );
                continue;
            }
        };
        let read = async {
            if containers::can_be_opened(original.media, nesting) {
                let inside = containers::open(reader, bytes.clone(), &doubts).await?;
                if !inside.is_empty() {
                    files.extend(inside.into_iter().rev().map(|file| (file, nesting + 1, false)));
                    return Ok(None);
                }
            }
            let now = clock.now();
            let (today, deadline) = (settings.day_of(now), Deadline::for_job_starting(now));
            let request =
                ReadRequest { bytes: bytes.clone(), media: original.media, today, deadline };
            let reading = match reader.read(request).await {
                Err(fault) if fault.kind == FaultKind::Crashed => {
                    Reading::unreadable(fault.message)
                }
                reading => reading?,
            };
            if reading.splits_surely
                && !is_piece
                && let Ok(pieces) =
                    reader.rework(vec![bytes], Rework::Split(reading.pieces.clone())).await?
            {
                let count = pieces.len();
                files.extend(pieces.into_iter().enumerate().rev().map(|(at, bytes)| {
                    let name = format!("{name} ({} of {count})", at + 1);
                    (Attachment { name, bytes, doubts: doubts.clone() }, nesting, true)
                }));
                return Ok(None);
            }
            Ok(Some(reading))
        };
        let read: Result<Option<Reading>, Fault> = read.await;
        summaries.extend(match read {
            Ok(reading) => reading.map(|mut reading| {
                reading.doubts.extend(doubts);
                let status = status_as_read(&reading, &settings.approval_limits);
                let valuation = valuation(&reading.bill, &[], settings, &Rates::default());
                let summary = Summary::of_bill(&name, &reading.bill, &status).valued(&valuation);
                let summary = Summary { record: Some(original.record()), ..summary };
                Previewed {
                    summary,
                    confidence: reading.confidence,
                    candidates: reading.candidates,
                }
            }),
            Err(fault) => {
                Some(Summary::without_record(&name, Outcome::Failed, fault.message).into())
            }
        });
    }
    summaries
}
