//! What waits for a person: reviews, failed documents, and files that could not be fetched.

use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::delivery::Delivery;
use docket_core::document::{Record, Status};
use docket_core::ids::ChannelId;
use docket_core::ports::{Message, Reply, ReplyBody};
use docket_core::upload::Upload;
use docket_slack::blocks::Post;
use docket_slack::reply::{card, render};
use jiff::Timestamp;

use crate::SlackApp;

pub enum Waiting {
    Record(Box<Record>),
    Unfetched { upload: Box<Upload>, since: Timestamp, reason: String },
}

impl Waiting {
    /// A reopened document has waited only since it was reopened.
    pub fn since(&self) -> Timestamp {
        match self {
            Self::Record(record) => record.decided.as_ref().map_or(record.origin.at, |it| it.at),
            Self::Unfetched { since, .. } => *since,
        }
    }

    pub fn channel(&self) -> Option<ChannelId> {
        let message = match self {
            Self::Record(record) => &record.origin.message,
            Self::Unfetched { upload, .. } => &upload.message,
        };
        message.as_ref().map(|message| message.channel.clone())
    }

    /// As its reply shows it, buttons included.
    pub fn card(&self) -> Post {
        match self {
            Self::Record(record) => card(record),
            Self::Unfetched { upload, reason, .. } => render(&Message::Reply(Reply {
                delivery: upload.key.clone(),
                file_name: upload.name.clone(),
                body: ReplyBody::Failed { reason: reason.clone() },
            })),
        }
    }
}

impl SlackApp {
    /// Oldest first. The indexes can lag, so what was `just_changed` is read afresh.
    pub(crate) async fn waiting(
        &self,
        just_changed: Option<Subject>,
    ) -> Result<Vec<Waiting>, Fault> {
        let journal = self.journal();
        let mut records = docket_books::still_open(journal).await?;
        let mut deliveries = journal.list_all::<Delivery>(Delivery::failed()).await?;
        match just_changed {
            Some(Subject::Record(id)) => {
                records.retain(|record| record.id != id);
                records.extend(self.desk.record(&id).await?);
            }
            Some(Subject::Delivery(key)) => {
                deliveries.retain(|(listed, _)| *listed != key);
                deliveries.push((key.clone(), journal.load(&key).await?));
            }
            None => {}
        }

        records.retain(|it| matches!(it.status, Status::Review { .. } | Status::Failed { .. }));
        let unfetched = deliveries.into_iter().filter_map(|(_, state)| {
            let Delivery { upload, received_at, failure, .. } = state.facts;
            Some(Waiting::Unfetched {
                upload: Box::new(upload?),
                since: received_at?,
                reason: failure?,
            })
        });
        let records = records.into_iter().map(|record| Waiting::Record(Box::new(record)));
        let mut waiting: Vec<_> = records.chain(unfetched).collect();
        waiting.sort_by_key(Waiting::since);
        Ok(waiting)
    }
}
