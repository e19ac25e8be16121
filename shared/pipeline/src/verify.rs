//! Checks the journal against itself, and the files and ledgers against the journal.

use std::collections::{BTreeMap, BTreeSet};

use docket_books::Document;
use docket_books::originals::{if_sound, load_original};
use docket_core::ids::RecordId;
use docket_core::journal::{Audit, Query, State, Stream};
use docket_core::media::Media;
use docket_core::ports::{Destination, Finding, Severity};
use docket_core::record::Status;
use docket_core::{Fault, FaultKind};
use serde::Serialize;

use crate::pipeline::Pipeline;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct VerifyReport {
    pub streams: usize,
    pub records: usize,
    pub findings: Vec<Finding>,
}

impl VerifyReport {
    pub fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity != Severity::Fault)
    }
}

type DocumentStates = BTreeMap<RecordId, State<Document>>;

impl Pipeline {
    /// Goes on from the audit of the journal. A repair may queue work, which the caller should see
    /// through.
    pub async fn verify(&self, audit: Audit, repair: bool) -> Result<VerifyReport, Fault> {
        let documents = self.all_documents().await?;
        let mut found = self.check_originals(&documents, repair).await?;
        for destination in &self.services.destinations {
            found.extend(self.check_destination(destination.as_ref(), &documents, repair).await?);
        }
        // Work goes on during a check. What changed meanwhile was not seen whole.
        for (id, state) in self.all_documents().await? {
            if documents.get(&id).map(|seen| seen.version) != Some(state.version) {
                found.retain(|it| {
                    it.severity == Severity::Repaired || !it.subject.contains(id.as_str())
                });
            }
        }
        let Audit { streams, mut findings, .. } = audit;
        findings.extend(found);
        for (id, state) in &documents {
            findings.extend(
                self.note_on(state).await?.map(|text| Finding::new(Severity::Note, id, text)),
            );
        }
        Ok(VerifyReport { streams, records: documents.len(), findings })
    }

    /// Passes over a head that cannot be decoded, which the audit has reported.
    async fn all_documents(&self) -> Result<DocumentStates, Fault> {
        let (mut pages, mut documents) =
            (self.journal().pages(Query::all::<Document>()), DocumentStates::new());
        while let Some(heads) = pages.next_heads().await? {
            for head in heads {
                let state = self.journal().state_of(&head).await.ok();
                documents.extend(head.key.id::<Document>().zip(state));
            }
        }
        Ok(documents)
    }

    async fn note_on(
        &self,
        State { facts: document, work, .. }: &State<Document>,
    ) -> Result<Option<String>, Fault> {
        if let Some(reason) = document.record.failure.clone().or(document.followers.failure()) {
            return Ok(Some(format!("It has failed, and waits for `docket retry`: {reason}")));
        }
        if document.owes_work() {
            let why = work.fault.as_ref().map(|fault| format!(" {fault}")).unwrap_or_default();
            return Ok(Some(format!(
                "It is still being worked on, so it was checked only in part.{why}"
            )));
        }
        // Voiding a bill may have meant voiding all its copies, so this is for a person to judge.
        let Some(Status::SameBill { of }) = document.record.status() else { return Ok(None) };
        let text = format!(
            "It is kept as a copy of {of}, which has left the books. Reopen it to book it."
        );
        Ok(self.books().has_left_the_books(of).await?.then_some(text))
    }

    async fn check_originals(
        &self,
        documents: &DocumentStates,
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let store = self.services.store.as_ref();
        let mut unclaimed = BTreeSet::from_iter(store.list("originals/").await?);
        let mut findings = Vec::new();
        for (id, State { facts: document, .. }) in documents {
            let Some(original) = document.record.original else { continue };
            let key = original.store_key();
            unclaimed.remove(&key);
            // A split that is undone at once leaves pieces that never became records.
            for revision in &document.record.revisions {
                if let Some(Status::Superseded { by }) = &revision.status {
                    by.iter().for_each(|piece| _ = unclaimed.remove(&piece.store_key()));
                }
            }
            if if_sound(store, &key, &original).await?.is_some() {
                continue;
            }
            let copies =
                document.filing().filter(|_| repair).map(|it| it.paths()).unwrap_or_default();
            let (severity, text) = match load_original(store, &original, &copies).await {
                Ok(_) => (Severity::Repaired, "was restored from the filed copy"),
                Err(fault) if fault.kind != FaultKind::Misconfigured => return Err(fault),
                Err(_) => (Severity::Fault, "is missing, or does not match its hash"),
            };
            findings.push(Finding::new(severity, id, format!("{key} {text}.")));
        }
        // An email or an archive is kept although only the files in it become records.
        let containers = [Media::Email, Media::Zip, Media::Signed].map(Media::extension);
        unclaimed.retain(|key| !containers.iter().any(|it| key.ends_with(it)));
        let text = "No record has this original. Unless it has only just come, file it again.";
        findings.extend(unclaimed.into_iter().map(|key| Finding::new(Severity::Note, key, text)));
        Ok(findings)
    }

    async fn check_destination(
        &self,
        destination: &dyn Destination,
        documents: &DocumentStates,
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let id = destination.id();
        let (mut expected, mut in_flux, mut never_sent) = (Vec::new(), Vec::new(), Vec::new());
        for (record, State { facts: document, .. }) in documents {
            let followers = &document.followers;
            match document.filing() {
                Some(latest) if followers.is_current(&id) => expected.push(latest),
                Some(_) if followers.is_enrolled() && !followers.destinations.contains_key(&id) => {
                    never_sent.push(record.clone());
                }
                None if !document.owes_work() => {}
                _ => in_flux.push(record.clone()),
            }
        }
        in_flux.extend(never_sent.iter().cloned());
        let mut findings = destination.verify(&expected, &in_flux, repair).await?;
        for record in never_sent {
            let (severity, text) = match repair && self.books().rebuild(&record).await? {
                true => (
                    Severity::Repaired,
                    format!("It had not reached {id}, and is now queued for it."),
                ),
                false => {
                    (Severity::Fault, format!("It has not reached {id}. Run `docket rebuild`."))
                }
            };
            findings.push(Finding::new(severity, record, text));
        }
        Ok(findings)
    }
}
