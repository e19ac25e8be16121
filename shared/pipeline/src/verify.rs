//! Checks the journal against itself, and the files and ledgers against the journal.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::document::{Document, Standing};
use docket_core::ids::{ContentHash, RecordId};
use docket_core::journal::{Audit, Journal, Query, State, Stream, StreamKey};
use docket_core::media::Media;
use docket_core::ports::{Destination, Finding, Severity, Store};
use serde::Serialize;

use crate::sweep::{Rescue, Sweeps};
use crate::{Desk, Policy, Services, Worker};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Report {
    pub streams: usize,
    pub records: usize,
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity != Severity::Fault)
    }
}

type Documents = BTreeMap<RecordId, State<Document>>;

/// The worker names the kinds of stream there are. A repair may queue work, which the caller
/// should see through.
pub async fn verify(services: &Services, worker: &Worker, repair: bool) -> Result<Report, Fault> {
    let journal = &services.journal;
    let mut audit = Audit::new(journal.clone(), repair);
    audit.check::<Sweeps>().await?;
    audit.check::<Rescue>().await?;
    for handler in &worker.handlers {
        handler.audit(&mut audit).await?;
    }
    let Audit { streams, findings: mut of_journal, .. } = audit;
    for (id, rescue) in journal.list_all::<Rescue>(Query::all::<Rescue>()).await? {
        let text = "A message in the dead-letter queue was no job. Its text is in this stream.";
        of_journal.extend(
            (!rescue.facts.was_understood)
                .then(|| Finding::new(Severity::Note, StreamKey::of::<Rescue>(&id), text)),
        );
    }

    let documents = load_documents(journal).await?;
    let mut findings = check_originals(services.store.as_ref(), &documents, repair).await?;
    for destination in &services.destinations {
        findings
            .extend(check_destination(services, destination.as_ref(), &documents, repair).await?);
    }
    // Work goes on during a check. What changed meanwhile was not seen whole.
    for (record, state) in load_documents(journal).await? {
        if documents.get(&record).map(|seen| seen.version) != Some(state.version) {
            findings.retain(|finding| {
                finding.severity == Severity::Repaired || !finding.subject.contains(record.as_str())
            });
        }
    }
    of_journal.extend(findings);
    of_journal.extend(documents.iter().filter_map(unfinished));
    of_journal.extend(unbooked_copies(&documents));
    Ok(Report { streams, records: documents.len(), findings: of_journal })
}

/// Passes over a head that cannot be decoded, which the audit has reported.
async fn load_documents(journal: &Journal) -> Result<Documents, Fault> {
    let (mut query, mut documents) = (Query::all::<Document>(), Documents::new());
    loop {
        let page = journal.store().list(&query).await?;
        documents.extend(
            page.items
                .iter()
                .filter_map(|head| head.key.id::<Document>().zip(State::of(head).ok())),
        );
        query.cursor = page.next;
        if query.cursor.is_none() {
            return Ok(documents);
        }
    }
}

fn unfinished((record, state): (&RecordId, &State<Document>)) -> Option<Finding> {
    let text = match &state.facts.failure {
        Some(reason) => format!("It has failed, and waits for `docket retry`: {reason}"),
        None if state.facts.owes_work() => {
            "It is still being worked on, so its copies and rows were not checked.".into()
        }
        None => return None,
    };
    Some(Finding::new(Severity::Note, record, text))
}

/// Voiding a bill may have meant voiding all its copies, so this is for a person to judge.
fn unbooked_copies(documents: &Documents) -> impl Iterator<Item = Finding> {
    documents.iter().filter_map(|(record, state)| {
        let Some(Standing::SameBill { of }) = state.facts.standing() else { return None };
        let text = format!(
            "It is kept as a copy of {of}, which has left the books. Reopen it to book it."
        );
        (!documents.get(of)?.facts.claims_its_bill())
            .then(|| Finding::new(Severity::Note, record, text))
    })
}

async fn check_originals(
    store: &dyn Store,
    documents: &Documents,
    repair: bool,
) -> Result<Vec<Finding>, Fault> {
    let mut unclaimed = BTreeSet::from_iter(store.list("originals/").await?);
    let mut findings = Vec::new();
    for (record, State { facts: document, .. }) in documents {
        let Some(original) = document.original else { continue };
        let key = original.store_key();
        let sound = async |key: &str| {
            Ok::<_, Fault>(
                store.get(key).await?.filter(|bytes| ContentHash::of(bytes) == original.hash),
            )
        };
        unclaimed.remove(&key);
        if sound(&key).await?.is_some() {
            continue;
        }
        let copy = match document.filings().last().filter(|_| repair) {
            Some(filing) => sound(&filing.path()).await?,
            None => None,
        };
        findings.push(match copy {
            Some(bytes) => {
                store.delete(&key).await?;
                store.create(&key, bytes, original.media.mime_type()).await?;
                Finding::new(
                    Severity::Repaired,
                    record,
                    format!("{key} was restored from the filed copy."),
                )
            }
            None => Finding::new(
                Severity::Fault,
                record,
                format!("{key} is missing, or does not match its hash."),
            ),
        });
    }
    // An email or an archive is kept although only its parts become records.
    unclaimed
        .retain(|key| ![Media::Email, Media::Zip].iter().any(|it| key.ends_with(it.extension())));
    let orphan = |key| {
        Finding::new(
            Severity::Note,
            key,
            "No record has this original. Its delivery may still be on its way.",
        )
    };
    findings.extend(unclaimed.into_iter().map(orphan));
    Ok(findings)
}

async fn check_destination(
    services: &Services,
    destination: &dyn Destination,
    documents: &Documents,
    repair: bool,
) -> Result<Vec<Finding>, Fault> {
    let (id, desk) = (
        destination.id(),
        Desk::new(services.journal.clone(), services.queue.clone(), Policy::default()),
    );
    let (mut expected, mut in_flux, mut never_sent) = (Vec::new(), Vec::new(), Vec::new());
    for (record, State { facts: document, .. }) in documents {
        let saved = document.saved.get(&id).map(|saved| saved.revision);
        match document.filings().pop() {
            _ if document.owes_work() || document.failure.is_some() => in_flux.push(record.clone()),
            Some(latest) if Some(latest.revision) == saved => expected.push(latest),
            Some(_) => never_sent.push(record.clone()),
            None => {}
        }
    }
    in_flux.extend(never_sent.iter().cloned());
    let mut findings = destination.verify(&expected, &in_flux, repair).await?;
    for record in never_sent {
        findings.push(match repair && desk.rebuild(&record).await? {
            true => Finding::new(
                Severity::Repaired,
                record,
                format!("It had not reached {id}, and is now queued for it."),
            ),
            false => Finding::new(
                Severity::Fault,
                record,
                format!("It has not reached {id}. Run `docket rebuild`."),
            ),
        });
    }
    Ok(findings)
}
