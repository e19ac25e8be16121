//! The stream of one set of bytes, however often and by whichever route it came: its record, and
//! how far each follower has come.

use docket_core::bill::Bill;
use docket_core::decision::Verb;
use docket_core::filing::Filing;
use docket_core::ids::{DeliveryKey, DestinationId, RecordId};
use docket_core::journal::{Index, Listing, Query, State, Stream, sortable_time};
use docket_core::media::Media;
use docket_core::payment::Proof;
use docket_core::record::{Origin, Record, Status};
use docket_core::text::remove_controls;
use docket_core::typed::Month;
use docket_core::valuation::Valuation;
use docket_core::{Fault, FaultKind};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::event::DocumentEvent;
use crate::filter;
use crate::followers::Followers;
use crate::record::{RecordState, allowed_actions};

/// The destination that holds the copy which [`Record::path`] names.
pub const FILED_COPIES: &str = "files";

const OPEN_PARTITION: &str = "document/open";
const PAYABLE_PARTITION: &str = "document/payable";
const REIMBURSABLE_PARTITION: &str = "document/reimbursable";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub record: RecordState,
    pub followers: Followers,
}

/// What a document needs next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DocumentStep {
    Read,
    /// Split the file, or join it with others.
    Rework,
    /// Put the current revision to the rules of the books.
    Check,
    /// Note which destinations the books have.
    Enrol,
    Save(DestinationId),
    /// Tell the listeners and the replies.
    Announce,
    /// Every destination that is behind is waiting to be tried again. This is the soonest.
    Wait(Fault),
    /// Only a process with this destination's settings can go on.
    Leave(DestinationId),
}

impl Stream for Document {
    const KIND: &'static str = "document";
    const HEAD_FORMAT_MIN: u32 = 2;
    type Id = RecordId;
    type Event = DocumentEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &DocumentEvent) {
        self.record.apply(at, event);
        self.followers.apply(at, event, &self.record);
    }

    fn owes_work(&self) -> bool {
        self.next_step(Timestamp::UNIX_EPOCH, &[]).is_some()
    }

    fn starts_afresh(event: &DocumentEvent) -> bool {
        use DocumentEvent::{Decided, Failed, ReadAgain, RebuildRequested, Retried, SaveFailed};
        matches!(
            event,
            Decided { .. }
                | Failed { .. }
                | Retried { .. }
                | ReadAgain { .. }
                | SaveFailed { .. }
                | RebuildRequested
        )
    }

    fn listings(&self) -> Vec<Listing> {
        let Some(record) = self.view() else { return Vec::new() };
        let listed = |index, partition: &str, position| Listing {
            index,
            partition: partition.into(),
            position,
        };
        let day = record.day();
        let by_month = listed(Index::Group, &month_partition(Month::of(day)), day.to_string());
        let by_status = match record.is_open() {
            true => Some((OPEN_PARTITION, sortable_time(record.origin.at))),
            false if record.settlement().is_some_and(|it| !it.owed_to_payer().is_zero()) => {
                Some((REIMBURSABLE_PARTITION, day.to_string()))
            }
            false => record.payable_on().map(|due| (PAYABLE_PARTITION, due.to_string())),
        };
        let by_status = by_status.map(|(name, position)| listed(Index::Status, name, position));
        [by_month].into_iter().chain(by_status).collect()
    }

    fn search_text(&self) -> Option<String> {
        self.view().as_ref().map(filter::search_text)
    }
}

impl Document {
    /// The documents of a month, by [`Record::day`].
    pub fn in_month(month: Month) -> Query {
        Query::partition(Index::Group, month_partition(month))
    }

    /// Those for which [`Record::is_open`] holds, oldest first.
    pub fn open() -> Query {
        Query::partition(Index::Status, OPEN_PARTITION)
    }

    /// Filed bills on which a person is owed, unless they are open.
    pub fn reimbursable() -> Query {
        Query::partition(Index::Status, REIMBURSABLE_PARTITION)
    }

    /// Filed bills on which a supplier is owed, unless they are open. Positions are due dates.
    pub fn payable() -> Query {
        Query::partition(Index::Status, PAYABLE_PARTITION)
    }

    /// For a process that has these destinations, which it serves in this order. `None` once
    /// nothing is owed.
    pub fn next_step(&self, now: Timestamp, at_hand: &[DestinationId]) -> Option<DocumentStep> {
        let Self { record, followers } = self;
        record.origin.as_ref()?;
        if record.failure.is_none() && record.status().is_none() {
            return Some(match record.reading {
                None => DocumentStep::Read,
                Some(_) if record.rework().is_some() => DocumentStep::Rework,
                Some(_) => DocumentStep::Check,
            });
        }
        if !followers.is_enrolled() {
            return Some(DocumentStep::Enrol);
        }
        let mut waits = Vec::new();
        for id in at_hand.iter().filter(|id| followers.is_owed(id)) {
            match followers.destinations[id].wait(now, record.placements().len() > 1) {
                None => return Some(DocumentStep::Save(id.clone())),
                Some(wait) => waits.push(wait),
            }
        }
        if followers.announced < record.changes {
            return Some(DocumentStep::Announce);
        }
        let soonest = waits.into_iter().min_by_key(|wait| wait.retry_after).map(DocumentStep::Wait);
        soonest.or_else(|| followers.owed().next().map(|(id, _)| DocumentStep::Leave(id.clone())))
    }

    /// Whether there is a result to tell people: it has a status or has failed, and each of these
    /// destinations has it or has failed.
    pub fn is_reportable(&self, awaited: &[DestinationId]) -> bool {
        let Self { record, followers } = self;
        (record.failure.is_some() || record.status().is_some())
            && (awaited.is_empty() || followers.is_enrolled())
            && !awaited.iter().any(|id| followers.is_owed(id))
    }

    /// Whether a retry would help: some work has failed, or is waiting to be tried again.
    pub fn is_in_trouble(state: &State<Self>) -> bool {
        state.facts.record.failure.is_some()
            || state.facts.followers.is_in_trouble()
            || state.work.fault.as_ref().is_some_and(|fault| fault.kind != FaultKind::Busy)
    }

    /// The record as people are shown it. `None` for a stream that does not exist.
    pub fn view(&self) -> Option<Record> {
        let Self { record, followers } = self;
        let original = record.original?;
        let current = || Some((record.current_revision(), record.revisions.last()?));
        let (revision, shown) = record.booked().or_else(current).unzip();
        let (status, failure) = match (record.booked(), record.failure.clone()) {
            (Some(_), failure) => (Status::Filed, failure),
            (None, Some(reason)) => (Status::Failed { reason }, None),
            (None, None) => (record.status().cloned().unwrap_or(Status::InProgress), None),
        };
        let failure = failure.or_else(|| followers.failure());
        let mut bill = shown.map(|shown| shown.bill.clone()).unwrap_or_default();
        let mut origin = self.origin_with(&bill)?;
        // The journal keeps text as it came, from whichever reader, route or version of Docket.
        let texts = bill.texts_mut().chain(&mut origin.memo).chain([&mut origin.file_name]);
        texts.for_each(remove_controls);
        let mut actions = allowed_actions(&status, &bill);
        let has_pages =
            !matches!(original.media, Media::Xml | Media::Email | Media::Zip | Media::Signed);
        actions.retain(|it| {
            record.status().is_some() && (has_pages || !matches!(it, Verb::Split | Verb::Join))
        });
        actions.extend((record.failure.is_some() || failure.is_some()).then_some(Verb::Retry));
        let has_copy = followers.is_current(&DestinationId::new(FILED_COPIES));
        let placed = has_copy.then(|| record.placements().pop()).flatten();
        Some(Record {
            id: original.record(),
            revision: revision.unwrap_or_default(),
            decided: shown.and_then(|shown| shown.decided.clone()),
            link: self.link(),
            path: placed.map(|(_, placement)| placement.path(&original)),
            notes: shown
                .into_iter()
                .flat_map(|shown| shown.notes.clone())
                .chain(self.export_note(revision))
                .chain(self.receipt_notes())
                .collect(),
            payments: record.valid_payments(),
            exported: record.exported,
            words: record.reading.as_ref().map(|it| it.words.clone()).unwrap_or_default(),
            supplier: None,
            valuation: Valuation::default(),
            is_closed: false,
            status,
            bill,
            original,
            origin,
            failure,
            actions,
        })
    }

    /// What every destination should hold. `None` if the record has never had a place in the books.
    pub fn filing(&self) -> Option<Filing> {
        let mut former = self.record.placements();
        let (revision, placement) = former.pop()?;
        let (original, origin) = (self.record.original?, self.origin_with(&placement.bill)?);
        let (record, rebuild, link) = (original.record(), self.followers.rebuilds, self.link());
        Some(Filing { record, revision, rebuild, original, origin, placement, former, link })
    }

    fn export_note(&self, revision: Option<u32>) -> Option<String> {
        let exported = self
            .record
            .exported
            .filter(|it| it.booked_on.is_some() && Some(it.revision) != revision)?;
        Some(format!(
            "It was exported on {}, before this change. The next export lists it in changes.csv.",
            exported.on
        ))
    }

    /// A receipt that was paired with this bill is not booked in its place when this one leaves.
    fn receipt_notes(&self) -> impl Iterator<Item = String> {
        let has_left = matches!(self.record.status(), Some(Status::Voided | Status::Rejected))
            && !self.record.was_replaced();
        let payments = if has_left { self.record.every_payment() } else { Vec::new() };
        payments.into_iter().filter_map(|payment| match payment.proof {
            Proof::Receipt(id) => Some(format!(
                "Its receipt, {id}, is not booked either. Reopen that if the cost stands."
            )),
            _ => None,
        })
    }

    /// With the memo that the bill has by now.
    fn origin_with(&self, bill: &Bill) -> Option<Origin> {
        let origin = self.record.origin.clone()?;
        let memo = bill.memo.clone().or(origin.memo).filter(|memo| !memo.is_empty());
        Some(Origin { memo, ..origin })
    }

    /// A link that lasts: a destination's, or else the upload's permalink.
    pub fn link(&self) -> Option<String> {
        self.followers.link().or_else(|| self.record.origin.as_ref()?.permalink.as_ref()).cloned()
    }

    pub fn has_seen(&self, delivery: &DeliveryKey) -> bool {
        self.record.origin.as_ref().is_some_and(|origin| origin.delivery == *delivery)
            || self.followers.repeats.iter().any(|(repeat, _)| repeat == delivery)
    }

    /// The deliveries whose replies show this document.
    pub fn replies(&self) -> Vec<DeliveryKey> {
        let origin = self.record.origin.iter().map(|it| (&it.delivery, it.message.is_some()));
        let repeats = self.followers.repeats.iter().map(|(key, has_reply)| (key, *has_reply));
        origin
            .chain(repeats)
            .filter(|(_, has_reply)| *has_reply)
            .map(|(it, _)| it.clone())
            .collect()
    }
}

fn month_partition(month: Month) -> String {
    format!("document/{:04}-{:02}", month.year(), month.number())
}
