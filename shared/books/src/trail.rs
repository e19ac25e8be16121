//! Journal entries in plain words.

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::correction::CORRECTABLE;
use docket_core::decision::{Action, Subject};
use docket_core::ids::DeliveryKey;
use docket_core::journal::{Entry, Journal, Recorded, State, Stream, StreamKey, WorkEvent};
use docket_core::payment::{Payment, Proof};
use docket_core::ports::Posted;
use docket_core::posting::PostStep;
use docket_core::reading::Reading;
use docket_core::record::{Record, Status};
use docket_core::typed::Month;
use docket_core::upload::{Person, Tie};
use jiff::Timestamp;
use serde::Serialize;

use crate::calendar::Calendar;
use crate::delivery::{Delivery, DeliveryEvent};
use crate::document::Document;
use crate::event::{Closed, DocumentEvent};

/// Oldest first.
pub type Trail = Vec<TrailLine>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TrailLine {
    pub at: Timestamp,
    pub stream: StreamKey,
    pub version: u64,
    /// The entry's type, such as `received` or `duplicate`.
    pub kind: &'static str,
    pub text: String,
    /// Bookkeeping, such as taking a lease, that a short view leaves out.
    pub is_routine: bool,
}

type TrailWords = (&'static str, String);

pub(crate) async fn explain(journal: &Journal, subject: &Subject) -> Result<Trail, Fault> {
    let (record, mut deliveries) = match subject {
        Subject::Record(record) => (Some(record.clone()), Vec::new()),
        Subject::Delivery(key) => {
            (journal.load::<Delivery>(key).await?.facts.record(), vec![key.clone()])
        }
    };
    let mut of_document = Vec::new();
    if let Some(record) = &record {
        let entries = journal.trail::<Document>(record).await?;
        for key in entries.iter().filter_map(delivery_in) {
            if !deliveries.contains(key) {
                deliveries.push(key.clone());
            }
        }
        of_document = lines::<Document>(record, &entries, document_words);
        of_document.extend(period_changes(journal, &entries).await?);
    }
    let mut trail = Vec::new();
    for key in &deliveries {
        let mut entries = journal.trail::<Delivery>(key).await?;
        // The sender's name, and a stub's file name, are learned only with the download.
        let known = State::<Delivery>::fold(&entries).facts.upload;
        if let Some((first, upload)) = entries.first_mut().zip(known) {
            first.entry = Entry::Fact(DeliveryEvent::Received { upload: Box::new(upload) });
        }
        trail.extend(lines::<Delivery>(key, &entries, delivery_words));
    }
    trail.extend(of_document);
    trail.sort_by_key(|line| line.at);
    Ok(trail)
}

/// Who closed and reopened the record's month, once a close has held it.
async fn period_changes(
    journal: &Journal,
    entries: &[Recorded<DocumentEvent>],
) -> Result<Trail, Fault> {
    let is_close = |it: &Recorded<_>| matches!(it.entry, Entry::Fact(DocumentEvent::Closed(_)));
    let Some(held) = entries.iter().position(is_close) else { return Ok(Trail::new()) };
    let State { facts: document, opened_at, .. } = State::<Document>::fold(&entries[..held]);
    let month = document.view().map(|record| Month::of(record.day()));
    let (mut trail, mut is_closed) = (Trail::new(), false);
    for (version, change) in (1..).zip(Calendar::load(journal).await?.changes) {
        let concerns_it =
            if change.reopens { Some(change.month) <= month } else { Some(change.month) >= month };
        if concerns_it && is_closed == change.reopens && Some(change.at) >= opened_at {
            is_closed = !change.reopens;
            let (stream, text) = (StreamKey::of::<Calendar>(&Calendar::id()), change.words());
            trail.push(TrailLine {
                at: change.at,
                stream,
                version,
                kind: "period",
                text,
                is_routine: false,
            });
        }
    }
    Ok(trail)
}

fn delivery_in(recorded: &Recorded<DocumentEvent>) -> Option<&DeliveryKey> {
    match &recorded.entry {
        Entry::Fact(DocumentEvent::Received { origin, .. }) => Some(&origin.delivery),
        Entry::Fact(DocumentEvent::Duplicate { delivery, .. }) => Some(delivery),
        _ => None,
    }
}

fn lines<S: Stream>(
    id: &S::Id,
    entries: &[Recorded<S::Event>],
    words: fn(&S, &S::Event) -> TrailWords,
) -> Trail {
    const ROUTINE: [&str; 9] = [
        "leased",
        "waiting",
        "sending",
        "outdated",
        "settled",
        "confirmed",
        "opened",
        "enrolled",
        "upgraded",
    ];
    let mut before = S::default();
    let line = |Recorded { version, at, entry }: &Recorded<S::Event>| {
        let (kind, text) = match entry {
            Entry::Work(event) => work_words(event),
            Entry::Fact(event) => {
                let words = words(&before, event);
                before.apply(*at, event);
                words
            }
        };
        TrailLine {
            at: *at,
            stream: StreamKey::of::<S>(id),
            version: *version,
            kind,
            text,
            is_routine: ROUTINE.contains(&kind),
        }
    };
    entries.iter().map(line).collect()
}

fn work_words(event: &WorkEvent) -> TrailWords {
    match event {
        WorkEvent::Leased { expires, .. } => {
            ("leased", format!("A worker took it on, until {}.", minute(*expires)))
        }
        WorkEvent::Released { fault, .. } if !fault.costs_an_attempt() => {
            ("waiting", fault.to_string())
        }
        WorkEvent::Released { fault, retry_at } => {
            ("interrupted", format!("{fault} Next try: {}.", minute(*retry_at)))
        }
        WorkEvent::Refolded => ("repaired", "Its state was rebuilt from these entries.".into()),
        WorkEvent::Upgraded => ("upgraded", "It was brought to a newer stored format.".into()),
    }
}

fn delivery_words(_: &Delivery, event: &DeliveryEvent) -> TrailWords {
    match event {
        DeliveryEvent::Received { upload } => {
            ("received", format!("{} came from {}.", upload.name, upload.submitter))
        }
        DeliveryEvent::Downloaded { original, .. } => (
            "downloaded",
            format!(
                "Kept the original ({} bytes, SHA-256 {}).",
                original.size_bytes, original.hash
            ),
        ),
        DeliveryEvent::Unpacked { parts } => {
            let parts: Vec<_> = parts.iter().map(DeliveryKey::as_str).collect();
            ("unpacked", format!("Its attachments went on as {}.", parts.join(", ")))
        }
        DeliveryEvent::Refused { reason } => ("refused", reason.clone()),
        DeliveryEvent::Duplicate { record, of } => {
            ("duplicate", format!("Skipped: it is the same file as {record}, which {of} brought."))
        }
        DeliveryEvent::Failed { reason } => ("failed", reason.clone()),
        DeliveryEvent::Retried { by } => ("retried", format!("{by} asked for another try.")),
        DeliveryEvent::Reply(step) => reply_words(step),
        DeliveryEvent::Outdated { .. } => {
            ("outdated", "The record changed, so the reply is to be edited.".into())
        }
        DeliveryEvent::ReplyInDoubt => {
            ("outdated", "A request was late, so the reply is to be written again.".into())
        }
        DeliveryEvent::Confirmed { outcome, .. } => (
            "confirmed",
            format!(
                "The delivery ended as {}.",
                outcome.map_or("unpacked", |outcome| outcome.as_str())
            ),
        ),
    }
}

fn reply_words(step: &PostStep) -> TrailWords {
    match step {
        PostStep::Sending => ("sending", "About to reply.".into()),
        PostStep::Unanswered => {
            ("unanswered", "Slack gave no answer, so the reply may exist.".into())
        }
        PostStep::NotSent => ("not_sent", "Slack turned the reply away.".into()),
        PostStep::Sent { posted: Posted::At(_) } => ("replied", "Answered in the thread.".into()),
        PostStep::Found { posted: Posted::At(_) } => {
            ("replied", "Found the earlier reply, and posted no other.".into())
        }
        PostStep::Sent { posted: Posted::Undeliverable(reason) }
        | PostStep::Found { posted: Posted::Undeliverable(reason) } => {
            ("undeliverable", format!("No reply can be delivered: {reason}"))
        }
    }
}

/// `before` is the document as it stood until this entry.
fn document_words(before: &Document, event: &DocumentEvent) -> TrailWords {
    let changes_to = |bill: &Bill| {
        before.record.revisions.last().map(|old| differences(&old.bill, bill)).unwrap_or_default()
    };
    match event {
        DocumentEvent::Received { origin, .. } => {
            ("opened", format!("A new file, first brought by {}.", origin.delivery))
        }
        DocumentEvent::Duplicate { file_name, submitter, .. } => {
            ("seen_again", format!("{submitter} sent the same file, as {file_name}."))
        }
        DocumentEvent::Analysed { reading } => ("analysed", reading_words(reading)),
        DocumentEvent::Decided { by, action, bill, reason, .. } => {
            let text = match action {
                Action::Correct { changes } => {
                    let confirmed =
                        changes.confirmed.iter().map(|it| format!("{} confirmed", label(*it)));
                    match changes_to(bill)
                        .into_iter()
                        .chain(confirmed)
                        .collect::<Vec<_>>()
                        .join("; ")
                    {
                        nothing if nothing.is_empty() => {
                            format!("{by} corrected it, and changed nothing.")
                        }
                        changes => format!("{by} corrected it: {changes}."),
                    }
                }
                Action::SameBill { of } | Action::TakePlace { of } => {
                    format!("{by} said that it is the same bill as {of}.")
                }
                Action::Replace { earlier } => format!("{by} filed it in place of {earlier}."),
                _ => format!("{by} {} it.", action.past_tense()),
            };
            (
                "decided",
                text + &reason.as_ref().map(|it| format!(" Reason: {it}")).unwrap_or_default(),
            )
        }
        DocumentEvent::DecisionRefused { by, denial, .. } => {
            ("decision_refused", format!("{by} was told: {denial}"))
        }
        DocumentEvent::Validated { revision, status, bill, notes } => {
            let name = |status: &Status| status.as_str().replace('_', " ");
            let was = before.record.previous_revision().and_then(|it| it.status.as_ref());
            let was = was.map(name).filter(|was| *was != name(status));
            let was = was.map(|was| format!("from {was} to ")).unwrap_or_default();
            let outcome = Some(format!("Revision {revision}: {was}{}.", name(status)));
            let changes = bill.as_deref().map(changes_to).filter(|changes| !changes.is_empty());
            let tie = before.record.origin.as_ref().and_then(|it| it.tie.as_ref());
            let cause = match tie {
                Some(Tie::AttachedTo(_)) if *revision == 0 => "It follows its bill",
                _ => "A learned rule changed it",
            };
            let learned = changes.map(|it| format!("{cause}: {}.", it.join("; ")));
            let parts = [outcome, learned, status.why()].into_iter().flatten().chain(notes.clone());
            ("validated", parts.collect::<Vec<_>>().join(" "))
        }
        DocumentEvent::Paid { proof, payment, .. } => {
            ("paid", payment_words(proof, payment.as_ref()))
        }
        DocumentEvent::Closed(Closed { valuation, .. }) => {
            let worth =
                valuation.home.map(|home| format!(", at {}", home.total)).unwrap_or_default();
            (
                "closed",
                format!(
                    "Its period was closed with revision {}{worth}.",
                    before.record.current_revision()
                ),
            )
        }
        DocumentEvent::Exported { exported, by } => {
            ("exported", format!("{by} exported revision {}.", exported.revision))
        }
        DocumentEvent::Enrolled { destinations } => {
            let names: Vec<_> = destinations.iter().map(|id| id.as_str()).collect();
            ("enrolled", format!("It is to reach {}.", names.join(", ")))
        }
        DocumentEvent::SaveInterrupted { fault, .. } if !fault.costs_an_attempt() => {
            ("waiting", fault.to_string())
        }
        DocumentEvent::SaveInterrupted { destination, fault, retry_at } => {
            let (name, next) = (destination.name(), minute(*retry_at));
            ("interrupted", format!("It did not reach {name}: {fault} Next try: {next}."))
        }
        DocumentEvent::SaveFailed { destination, reason } => {
            ("failed", format!("It has not reached {}: {reason}", destination.name()))
        }
        DocumentEvent::Saved { revision, destination, .. } => {
            ("saved", format!("Brought {} up to revision {revision}.", destination.name()))
        }
        DocumentEvent::Settled { revision } => {
            ("settled", format!("Every destination has revision {revision}."))
        }
        DocumentEvent::Announced { .. } | DocumentEvent::Confirmed { .. } => {
            ("confirmed", "Workflows and replies were told of it.".into())
        }
        DocumentEvent::Failed { reason } => ("failed", reason.clone()),
        DocumentEvent::Retried { by } => ("retried", format!("{by} asked for another try.")),
        DocumentEvent::ReadAgain { by } | DocumentEvent::Reread { by } => {
            ("reread", format!("{by} asked for it to be read again."))
        }
        DocumentEvent::RebuildRequested => {
            ("rebuild", "Its copies and rows are to be brought up to date.".into())
        }
        DocumentEvent::Rebuilt { .. } => ("rebuilt", "Its copies and rows are up to date.".into()),
    }
}

fn payment_words(proof: &Proof, payment: Option<&Payment>) -> String {
    let source = match proof {
        Proof::Transaction(id) => format!("transaction {id}"),
        Proof::Receipt(id) => format!("receipt {id}"),
        Proof::Word(_) => "hand".to_owned(),
    };
    let Some(Payment { date, settles, by, .. }) = payment else {
        return format!("The payment by {source} was taken back.");
    };
    format!(
        "{} recorded {settles} as paid on {date}, by {source}.",
        by.clone().unwrap_or_else(Person::docket)
    )
}

fn reading_words(reading: &Reading) -> String {
    let mut readers: Vec<_> = reading.sources.values().map(|it| reader_name(it)).collect();
    readers.sort_unstable();
    readers.dedup();
    let mut text = match reading.bill == Bill::default() {
        true => "No bill was found in it".to_owned(),
        false => format!("Read as {}", reading.bill.describe()),
    };
    if !readers.is_empty() {
        text += &format!(", by {}", readers.join(" and "));
    }
    match reading.model_calls.iter().map(|call| call.input_tokens + call.output_tokens).sum::<u64>()
    {
        0 => text + ".",
        tokens => format!("{text}, for {tokens} model tokens."),
    }
}

fn reader_name(source: &str) -> &str {
    match source {
        "text" => "its own text",
        "xml" => "its e-invoice data",
        "ocr" => "OCR",
        model => model,
    }
}

fn label(field: Field) -> String {
    field.name().replace('_', " ")
}

/// `total from 283.00 to 238.00`, for each field that a person or a rule can change.
pub(crate) fn differences(old: &Bill, new: &Bill) -> Vec<String> {
    let difference = |field: Field| {
        let [was, is] = [old, new].map(|bill| bill.text_of(field).unwrap_or_else(|| "none".into()));
        (was != is).then(|| format!("{} from {was} to {is}", label(field)))
    };
    CORRECTABLE.into_iter().filter_map(difference).collect()
}

pub fn same_file_as(Record { id, origin, status, .. }: &Record) -> String {
    let not_booked = match status {
        Status::Rejected | Status::Voided | Status::Ignored { .. } => {
            format!(" It was {}. To book it, reopen that record.", status.as_str())
        }
        _ => String::new(),
    };
    format!(
        "The same file as {id}, which {} sent as {} on {}.{not_booked}",
        origin.submitter,
        origin.file_name,
        minute(origin.at)
    )
}

fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}
