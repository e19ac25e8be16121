//! Filed copies under readable names, in the store.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_books::FILED_COPIES;
use docket_books::originals::{keep_changed, load_original};
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::{ContentHash, DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::ports::{Destination, Finding, Severity, Store};

pub struct FiledCopies(Arc<dyn Store>);

impl FiledCopies {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self(store)
    }

    /// The original is in hand before any copy is touched, since a copy may be all that is left.
    async fn put_in_place(&self, filing: &Filing) -> Result<(), Fault> {
        let (store, paths) = (self.0.as_ref(), filing.paths());
        let bytes = load_original(store, &filing.original, &paths).await?;
        // Where file names ignore case, such an old name is the new one, and has to go first.
        let (alike, others): (Vec<_>, Vec<_>) =
            paths[1..].iter().partition(|path| path.to_lowercase() == paths[0].to_lowercase());
        self.remove(alike, &bytes).await?;
        store.create(&filing.path(), bytes.clone(), filing.original.media.mime_type()).await?;
        self.remove(others, &bytes).await
    }

    async fn remove(&self, paths: Vec<&String>, original: &Bytes) -> Result<(), Fault> {
        for path in paths {
            let Some(found) = self.0.get(path).await? else { continue };
            if found != original {
                keep_changed(self.0.as_ref(), path, found).await?;
            }
            self.0.delete(path).await?;
        }
        Ok(())
    }

    async fn check_copy(&self, filing: &Filing, repair: bool) -> Result<Option<Finding>, Fault> {
        let path = filing.path();
        let (severity, text) = match self.0.get(&path).await? {
            Some(bytes) if ContentHash::of(&bytes) == filing.original.hash => return Ok(None),
            Some(_) => (
                Severity::Note,
                format!("{path} was changed. If the bill changes, that file moves to edited/."),
            ),
            None if !repair => (Severity::Fault, format!("{path} is missing.")),
            None => match self.put_in_place(filing).await {
                Ok(()) => (Severity::Repaired, format!("{path} was missing, and was restored.")),
                Err(fault) => (Severity::Fault, format!("{path} is missing. {fault}")),
            },
        };
        Ok(Some(Finding::new(severity, &filing.record, text)))
    }
}

/// Folders gather these by being looked at.
fn is_desktop_litter(path: &str) -> bool {
    path.rsplit('/')
        .next()
        .is_some_and(|name| name.starts_with('.') || matches!(name, "Thumbs.db" | "desktop.ini"))
}

#[async_trait]
impl Destination for FiledCopies {
    fn id(&self) -> DestinationId {
        DestinationId::new(FILED_COPIES)
    }

    async fn apply(&self, filing: &Filing, _deadline: Deadline) -> Result<Option<String>, Fault> {
        self.put_in_place(filing).await.map(|()| None)
    }

    async fn verify(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let mut strays = BTreeSet::from_iter(self.0.list("filed/").await?);
        strays.extend(self.0.list("voided/").await?);
        let mut findings = Vec::new();
        for filing in expected {
            strays.remove(&filing.path());
            for path in filing.paths().into_iter().filter(|path| strays.remove(path)) {
                let (severity, text) = match repair {
                    true => self
                        .put_in_place(filing)
                        .await
                        .map(|()| (Severity::Repaired, "and was removed"))?,
                    false => (Severity::Fault, "and should be gone"),
                };
                findings.push(Finding::new(
                    severity,
                    &filing.record,
                    format!("{path} is an outdated copy, {text}."),
                ));
            }
            findings.extend(self.check_copy(filing, repair).await?);
        }
        strays.retain(|path| {
            !is_desktop_litter(path) && !in_flux.iter().any(|record| path.contains(record.as_str()))
        });
        let orphan = |path| {
            Finding::new(
                Severity::Fault,
                path,
                "No record has this file. Send it to Docket, or move it away.",
            )
        };
        findings.extend(strays.into_iter().map(orphan));
        Ok(findings)
    }
}
