//! Splitting and joining records. The worker makes the new files, and each becomes a record.

use docket_core::Fault;
use docket_core::decision::{Action, Cause, DecisionRequest, Denial, Verb};
use docket_core::ids::{DeliveryKey, RecordId, RequestId};
use docket_core::reading::Piece;
use docket_core::record::{Record, Status};
use docket_core::text::one_line;
use docket_core::upload::{Source, Tie, Upload};

use super::decide::no_record;
use super::{Actor, Books, Error};
use crate::delivery::Delivery;
use crate::record::RecordState;

const PIECES_MAX: usize = 100;
const JOINED_MAX: usize = 20;
const PAGE_MAX: u16 = 1000;

/// `1,2-3`
fn pieces(pages: &str) -> Result<Vec<Piece>, Denial> {
    let page = |text: &str| text.trim().parse().ok().filter(|page| (1..=PAGE_MAX).contains(page));
    let piece = |text: &str| {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        Some(page(first)?..=page(last)?).filter(|pages| !pages.is_empty()).map(Vec::from_iter)
    };
    let pieces: Option<Vec<Vec<u16>>> = pages.split(',').take(PIECES_MAX + 1).map(piece).collect();
    let mut all = pieces.iter().flatten().flatten().collect::<Vec<_>>();
    all.sort();
    let reason = match pieces.as_ref().map(Vec::len) {
        None => {
            format!("\"{}\" names no pages. Give each bill's, like 1,2-3.", one_line(pages, 40))
        }
        Some(count) if count > PIECES_MAX => {
            format!("A file can be split into {PIECES_MAX} bills at most.")
        }
        _ if all.windows(2).any(|pair| pair[0] == pair[1]) => {
            "A page can be in one bill only.".to_owned()
        }
        _ => return Ok(pieces.into_iter().flatten().map(Piece::Pages).collect()),
    };
    Err(Cause::Invalid.because(reason))
}

impl Books {
    /// With no `pages`, it takes the bills that the reader found.
    pub async fn split_action(
        &self,
        actor: &Actor,
        record: &Record,
        pages: Option<&str>,
    ) -> Result<Action, Error> {
        let pieces = match pages {
            Some(pages) => pieces(pages)?,
            None => self.reading(actor, &record.id).await?.unwrap_or_default().pieces,
        };
        if pieces.is_empty() {
            return Err(Cause::Invalid
                .because("Docket found one bill in it. Give each bill's pages, like 1,2-3.")
                .into());
        }
        Ok(Action::Split { pieces })
    }

    /// Each record is named with the revision that the person saw.
    pub async fn join(
        &self,
        actor: &Actor,
        request: &RequestId,
        seen: &[(RecordId, u32)],
    ) -> Result<(), Error> {
        let records: Vec<_> = seen.iter().map(|(id, _)| id.clone()).collect();
        let is_repeated = records.iter().enumerate().any(|(at, id)| records[..at].contains(id));
        if is_repeated || !(2..=JOINED_MAX).contains(&records.len()) {
            return Err(Cause::Invalid
                .because(format!("Name from 2 to {JOINED_MAX} different records."))
                .into());
        }
        for (id, revision) in seen {
            let record = self.record(actor, id).await?.ok_or_else(|| no_record(id))?;
            let is_done = record.decided.as_ref().is_some_and(|it| it.request == *request);
            if !is_done && (record.revision != *revision || !record.allows(Verb::Join)) {
                let reason = format!(
                    "{id} cannot be joined: it has changed, has no pages, or is closed or set aside."
                );
                return Err(Cause::Conflict.because(reason).into());
            }
        }
        for (record, revision) in seen.iter().cloned() {
            let action = Action::Join { records: records.clone() };
            self.decide(
                actor,
                &DecisionRequest { id: request.clone(), record, revision, action, reason: None },
            )
            .await?;
        }
        Ok(())
    }

    /// Takes in the files that a record was split or joined into, as if its sender had sent them.
    pub(super) async fn admit_successors(
        &self,
        id: &RecordId,
        record: &RecordState,
    ) -> Result<(), Fault> {
        let (Some(Status::Superseded { by }), Some(origin)) = (record.status(), &record.origin)
        else {
            return Ok(());
        };
        let parents = match record.revisions.last().and_then(|it| it.action()) {
            Some(Action::Join { records }) => records.clone(),
            _ => vec![id.clone()],
        };
        // The last of a join's parts to leave the books takes it in, or the others would be its duplicates.
        let mut doubts = Vec::new();
        for parent in self.documents(parents.clone()).await? {
            if parent.record.rework().is_some() && parent.record.failure.is_none() {
                return Ok(());
            }
            if let Some(origin) = &parent.record.origin {
                let upload = self.journal().load::<Delivery>(&origin.delivery).await?.facts.upload;
                doubts.extend(upload.into_iter().flat_map(|it| it.doubts));
            }
        }
        let stem = origin.file_name.rsplit_once('.').map_or(origin.file_name.as_str(), |it| it.0);
        for (number, original) in (1..).zip(by) {
            let part = if parents.len() > 1 {
                "joined".to_owned()
            } else {
                format!("{number} of {}", by.len())
            };
            let name = format!("{stem} ({part}).{}", original.media.extension());
            let key = DeliveryKey::made(&original.record());
            self.admit(&Upload {
                memo: origin.memo.clone(),
                message: origin.message.clone(),
                doubts: doubts.clone(),
                tie: Some(Tie::MadeFrom(parents.clone())),
                ..Upload::new(key, &name, Source::Stored(*original), origin.submitter.clone())
            })
            .await?;
        }
        Ok(())
    }
}
