//! Filed copies under readable names, in the store.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::{ContentHash, DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::ports::{Destination, Finding, Severity, Store};

use crate::originals::load_original;

pub struct FiledCopies(Arc<dyn Store>);

impl FiledCopies {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self(store)
    }

    async fn create(&self, filing: &Filing) -> Result<(), Fault> {
        let bytes = load_original(self.0.as_ref(), &filing.original).await?;
        self.0.create(&filing.path(), bytes, filing.original.media.mime_type()).await.map(drop)
    }

    async fn check_copy(&self, filing: &Filing, repair: bool) -> Result<Option<Finding>, Fault> {
        let path = filing.path();
        let (severity, text) = match self.0.get(&path).await? {
            Some(bytes) if ContentHash::of(&bytes) == filing.original.hash => return Ok(None),
            Some(_) => (
                Severity::Fault,
                format!("{path} differs from the original. Move it away, then repair."),
            ),
            None if !repair => (Severity::Fault, format!("{path} is missing.")),
            None => match self.create(filing).await {
                Ok(()) => (Severity::Repaired, format!("{path} was missing, and was restored.")),
                Err(fault) => (Severity::Fault, format!("{path} is missing. {fault}")),
            },
        };
        Ok(Some(Finding::new(severity, &filing.record, text)))
    }
}

fn former_paths(filing: &Filing) -> BTreeSet<String> {
    let paths = filing.former.iter().map(|(_, placement)| placement.path(&filing.original));
    paths.filter(|path| *path != filing.path()).collect()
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
        DestinationId::new("files")
    }

    async fn apply(&self, filing: &Filing, _deadline: Deadline) -> Result<Option<String>, Fault> {
        // Deleting comes first: where file names ignore case, an old name may be the new one.
        for path in former_paths(filing) {
            self.0.delete(&path).await?;
        }
        self.create(filing).await.map(|()| None)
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
            for path in former_paths(filing).into_iter().filter(|path| strays.remove(path)) {
                let (severity, text) = match repair {
                    true => self
                        .0
                        .delete(&path)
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
