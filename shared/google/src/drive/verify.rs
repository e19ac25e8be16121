//! Drive's side of `docket verify`.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::RecordId;
use docket_core::job::Deadline;
use docket_core::ports::{Destination, Finding, Severity};

use super::Drive;
use super::api::DriveFile;
use super::item::{DEPTH_MAX, DriveId, DriveItem, DrivePath, VOIDED_FOLDER};
use crate::client::patiently;

/// Docket's files in Docket's folders, each with the path of its folder.
type FileTree = BTreeMap<DriveId, (DriveFile, Vec<String>)>;

impl Drive {
    pub(super) async fn compare(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let in_flux: BTreeSet<_> = in_flux.iter().map(RecordId::as_str).collect();
        let mut listing = patiently(&self.journal, || self.list()).await?;
        let mut findings = Vec::new();
        for filing in expected.iter().filter(|filing| !in_flux.contains(filing.record.as_str())) {
            let item = self.item_of(filing.record.as_str()).await?;
            if item.revision() > Some(filing.revision) {
                continue;
            }
            let (file, folders) = match item.id.as_ref().and_then(|id| listing.remove(id)) {
                Some((file, folders)) => (Some(file), Some(folders)),
                None => (patiently(&self.journal, || self.current(&item)).await?, None),
            };
            let place = DrivePath::of(filing);
            let damage = match file {
                None => "is missing",
                Some(file) if !file.holds(&filing.original) => {
                    "was overwritten with other contents"
                }
                Some(file) if file.trashed => "is in the trash",
                Some(file) if !file.was_put_at(&place) => "has another revision's name",
                Some(file) => {
                    if file.name != place.name || folders.is_some_and(|it| it != place.folders) {
                        let text = "The copy in Google Drive was renamed or moved by hand.";
                        findings.push(Finding::new(Severity::Note, &filing.record, text));
                    }
                    continue;
                }
            };
            findings.push(self.report(filing, damage, repair).await?);
        }
        for (file, _) in listing.values() {
            if file.record().is_some_and(|record| !in_flux.contains(record)) {
                findings.extend(self.judge_unexpected(file).await?);
            }
        }
        Ok(findings)
    }

    async fn item_of(&self, record: &str) -> Result<DriveItem, Fault> {
        Ok(self.journal.load::<DriveItem>(&self.key("file", record)).await?.facts)
    }

    async fn report(&self, filing: &Filing, damage: &str, repair: bool) -> Result<Finding, Fault> {
        let finding = |severity, next: &str| {
            let text = format!("The copy in Google Drive {damage}. {next}");
            Finding::new(severity, &filing.record, text)
        };
        if !repair {
            return Ok(finding(Severity::Fault, "`docket verify --repair` restores it."));
        }
        let restore = || self.apply(filing, Deadline::for_job_starting(self.journal.now()));
        let next = match patiently(&self.journal, restore).await? {
            Some(link) if Some(&link) != filing.link.as_ref() => format!(
                "It has been uploaded again as {link}. `docket rebuild {}` gives the record that \
                 link; rows already in the Sheet keep the old one.",
                filing.record
            ),
            _ => "It has been restored.".to_owned(),
        };
        Ok(finding(Severity::Repaired, &next))
    }

    async fn judge_unexpected(&self, file: &DriveFile) -> Result<Option<Finding>, Fault> {
        let record = file.record().unwrap_or_default();
        let item = self.item_of(record).await?;
        let (severity, text) = match &item.id {
            // Filed or corrected since the books were read.
            Some(id) if *id == file.id => return Ok(None),
            Some(_) if item.retired.contains(&file.id) => {
                (Severity::Note, "Google Drive still holds the copy that was overwritten by hand")
            }
            Some(_) => (Severity::Fault, "Google Drive holds a second copy, which can be deleted"),
            None => (
                Severity::Fault,
                "Google Drive holds a copy of a record that is not in these books",
            ),
        };
        // The listing may be older than a person's tidying up.
        let file = patiently(&self.journal, || self.api.get_if_any(&file.id)).await?;
        let finding =
            |file: DriveFile| Finding::new(severity, record, format!("{text}: {}", file.link()));
        Ok(file.filter(|file| !file.trashed).map(finding))
    }

    /// Walks only folders with names like Docket's, since the root may hold much else.
    async fn list(&self) -> Result<FileTree, Fault> {
        let is_ours =
            |name: &str| [VOIDED_FOLDER, "undated"].contains(&name) || name.parse::<u16>().is_ok();
        let (mut listing, mut folders) = (FileTree::new(), vec![(self.root().await?, Vec::new())]);
        while let Some((folder, path)) = folders.pop() {
            for child in self.api.children(&folder, &[]).await? {
                if child.is_folder() && is_ours(&child.name) && path.len() < DEPTH_MAX {
                    let path = path.iter().chain([&child.name]).cloned().collect();
                    folders.push((child, path));
                } else if child.record().is_some() {
                    listing.insert(child.id.clone(), (child, path.clone()));
                }
            }
        }
        Ok(listing)
    }
}
