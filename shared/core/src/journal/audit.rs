//! Checks that each head is the fold of its entries.

use super::state::{Entry, State, Stream, WorkEvent};
use super::storage::{Head, Query, StreamKey};
use super::streams::Journal;
use crate::Fault;
use crate::ports::{Finding, Severity};

pub struct Audit {
    journal: Journal,
    repair: bool,
    pub streams: usize,
    pub findings: Vec<Finding>,
}

impl Audit {
    pub fn new(journal: Journal, repair: bool) -> Self {
        Self { journal, repair, streams: 0, findings: Vec::new() }
    }

    /// Checks every stream of kind `S`.
    pub async fn check<S: Stream>(&mut self) -> Result<(), Fault> {
        let journal = self.journal.clone();
        let mut pages = journal.pages(Query::all::<S>());
        while let Some(heads) = pages.next_heads().await? {
            for head in &heads {
                self.streams += 1;
                self.findings.extend(self.check_one::<S>(head).await?);
            }
        }
        Ok(())
    }

    async fn check_one<S: Stream>(&self, head: &Head) -> Result<Option<Finding>, Fault> {
        let finding = |severity, text: &str| Ok(Some(Finding::new(severity, &head.key, text)));
        let Some(id) = head.key.id::<S>() else { return Ok(None) };
        let trail = self.journal.trail::<S>(&id).await?;
        // Entries added since the head was read are not its concern.
        let covered = &trail[..trail.len().min(head.version as usize)];
        if !covered.iter().map(|recorded| recorded.version).eq(1..=head.version) {
            return finding(Severity::Fault, "Entries are missing. Restore them from a backup.");
        }
        if self.journal.state_of::<S>(head).await.is_ok_and(|state| state == State::fold(covered)) {
            return Ok(None);
        }
        if !self.repair {
            return finding(Severity::Fault, "The stored state differs from its entries.");
        }
        let (key, folded) = (StreamKey::of::<S>(&id), State::<S>::fold(&trail));
        let refold = |_: &State<S>| (vec![Entry::Work(WorkEvent::Refolded)], ());
        self.journal.transact(&key, Some(folded), refold).await?;
        finding(Severity::Repaired, "The stored state was rebuilt from its entries.")
    }
}
