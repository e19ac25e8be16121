//! Splitting a document's file, or joining it with others.

use docket_books::originals::{load_original, store_original};
use docket_books::{Document, DocumentEvent, Reworking};
use docket_core::journal::Lease;
use docket_core::media::Original;
use docket_core::ports::Rework;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::Status;
use docket_core::upload::Source;
use docket_core::{Fault, FaultKind};

use crate::pipeline::Pipeline;

impl Pipeline {
    /// The new files are stored before their hashes are journalled, and taken in only after that.
    pub(super) async fn rework(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        lease.ensure_time()?;
        let (record, id) = (&lease.facts().record, lease.id());
        let (parts, how) = match record.rework() {
            Some(Reworking::Split(pieces)) => (vec![id.clone()], Rework::Split(pieces.to_vec())),
            Some(Reworking::Join(records)) => (records.to_vec(), Rework::Join),
            None => return Ok(()),
        };
        let (mut originals, mut made) = (Vec::new(), None);
        for part in &parts {
            let other = self.journal().load::<Document>(part).await?.facts.record;
            originals.extend(other.original);
            // Each part of a join takes the file that the first of them made.
            if let Some(Status::Superseded { by }) = other.status()
                && other.revisions.last().and_then(|it| it.action())
                    == record.revisions.last().and_then(|it| it.action())
            {
                made = Some(Ok(by.clone()));
            }
        }
        let made = match made {
            Some(made) => made,
            None => self.make(&originals, how).await?,
        };
        let (status, notes) = match made {
            Ok(by) => (Status::Superseded { by }, Vec::new()),
            Err(why) if record.booked().is_some() => {
                (Status::Filed, vec![format!("It was left as it is. {why}")])
            }
            Err(why) => {
                let failed =
                    Doubt::new(DoubtKind::Reopened, format!("It was left as it is. {why}"));
                (
                    Status::given([failed].into_iter().chain(record.open_doubts()).collect()),
                    Vec::new(),
                )
            }
        };
        let revision = record.current_revision();
        lease.record([DocumentEvent::Validated { revision, status, bill: None, notes }]).await
    }

    async fn make(
        &self,
        originals: &[Original],
        how: Rework,
    ) -> Result<Result<Vec<Original>, String>, Fault> {
        let (store, mut files) = (self.services.store.as_ref(), Vec::new());
        for original in originals {
            files.push(load_original(store, original, &[]).await?);
        }
        let files = match self.services.reader.rework(files, how).await {
            Err(fault) if fault.kind == FaultKind::Crashed => return Ok(Err(fault.message)),
            Ok(Err(why)) => return Ok(Err(why)),
            files => files?.unwrap_or_default(),
        };
        let mut made = Vec::new();
        for file in files {
            match store_original(store, file).await? {
                Source::Stored(original) if originals.contains(&original) => {
                    return Ok(Err("That would make the same file again.".into()));
                }
                Source::Stored(original) => made.push(original),
                _ => return Ok(Err("The new file would be larger than 50 MB.".into())),
            }
        }
        Ok(Ok(made))
    }
}
