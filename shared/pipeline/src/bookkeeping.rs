//! The work that the books owe apart from documents: imports, links, matching, closing and pictures.

use async_trait::async_trait;
use docket_books::{Calendar, Import, MatchingRuns, PagePreviews, Transaction};
use docket_core::Fault;
use docket_core::ids::TransactionId;
use docket_core::job::Deadline;
use docket_core::journal::{Acquisition, Stream};
use docket_jobs::Resume;

use crate::pipeline::Pipeline;

/// Does the stream's work under its lease. A command finishes any that it finds undone.
macro_rules! resumed_under_lease {
    ($stream:ty, |$pipeline:ident, $lease:ident| $work:expr) => {
        #[async_trait]
        impl Resume<$stream> for Pipeline {
            async fn resume(
                &self,
                id: &<$stream as Stream>::Id,
                deadline: Deadline,
            ) -> Result<(), Fault> {
                let seen = self.journal().load::<$stream>(id).await?;
                match self.journal().acquire_from(id, seen, deadline).await? {
                    Acquisition::Won(mut lease) => {
                        let ($pipeline, $lease) = (&self.services, &mut lease);
                        let result = $work.await;
                        lease.finish(result).await.map(drop)
                    }
                    Acquisition::Later { wait, .. } => Err(wait),
                    Acquisition::Finished(_) => Ok(()),
                }
            }

            async fn adopt(&self, _: &<$stream as Stream>::Id) -> Result<bool, Fault> {
                Ok(true)
            }
        }
    };
}

resumed_under_lease!(Import, |it, lease| it.books.work_on_import(
    lease,
    &*it.store,
    &*it.statements
));
resumed_under_lease!(MatchingRuns, |it, lease| it.books.work_on_matching(lease));
resumed_under_lease!(Calendar, |it, lease| it.books.work_on_close(lease));
resumed_under_lease!(PagePreviews, |it, lease| it.books.work_on_pictures(
    lease,
    &*it.store,
    &*it.reader
));

#[async_trait]
impl Resume<Transaction> for Pipeline {
    async fn resume(&self, id: &TransactionId, _: Deadline) -> Result<(), Fault> {
        self.books().settle(id, self.journal().load(id).await?).await.map(drop)
    }

    async fn adopt(&self, _: &TransactionId) -> Result<bool, Fault> {
        Ok(true)
    }
}
