//! Telling a Slack channel what became of mail. Docket never answers by email, so it makes no loop.

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::{ChannelId, hashed_key};
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, Stream};
use docket_core::ports::{Chat, FinishedDelivery, Message, Notice};
use docket_core::posting::{PostStep, Posting, Posts, post_once};
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::Thread;
use docket_jobs::Resume;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::mailbox::Mailbox;
use crate::settings::MailSettings;

docket_core::identity!(NoticeId);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NoticeDraft {
    channel: ChannelId,
    title: String,
    text: String,
    level: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MailNotice {
    /// Until it is posted or given up.
    draft: Option<NoticeDraft>,
    posting: Posting,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum NoticeEvent {
    Drafted(NoticeDraft),
    Post(PostStep),
    GivenUp { reason: String },
}

impl Stream for MailNotice {
    const KIND: &'static str = "mail-notice";
    type Id = NoticeId;
    type Event = NoticeEvent;

    fn apply(&mut self, at: Timestamp, event: &NoticeEvent) {
        match event {
            NoticeEvent::Drafted(draft) => self.draft = Some(draft.clone()),
            NoticeEvent::Post(step) => self.posting.apply(at, step),
            NoticeEvent::GivenUp { .. } => self.draft = None,
        }
        self.draft.take_if(|_| self.posting.posted.is_some());
    }

    fn owes_work(&self) -> bool {
        self.draft.is_some()
    }
}

impl Posts for MailNotice {
    fn posting(&self) -> &Posting {
        &self.posting
    }

    fn post_event(step: PostStep) -> NoticeEvent {
        NoticeEvent::Post(step)
    }
}

impl Mailbox {
    pub(crate) async fn report(&self, delivery: &FinishedDelivery) -> Result<(), Fault> {
        let (verdict, level) = match delivery.outcome {
            Outcome::Filed => ("Filed", "success"),
            Outcome::Duplicate => ("Already here", "info"),
            Outcome::Ignored => ("Not booked", "info"),
            Outcome::Review => ("Needs review", "warning"),
            Outcome::Refused => ("Refused", "error"),
            Outcome::Failed => ("Failed", "error"),
        };
        let summary = self.books.summary(&self.books.docket_itself(), &delivery.key).await?;
        let Summary { vendor, number, date, total, currency, doubts, .. } =
            summary.unwrap_or_default();
        let total =
            total.zip(currency).map(|(total, currency)| format!("{total} {}", currency.code()));
        let bill: Vec<_> =
            [vendor, number, date.map(|it| it.to_string()), total].into_iter().flatten().collect();
        let mut lines = vec![format!("By email from {}", delivery.submitter), bill.join(" · ")];
        lines.extend(if doubts.is_empty() {
            Vec::from_iter(delivery.detail.clone())
        } else {
            doubts
        });
        lines.extend(delivery.record.as_ref().map(|id| format!("Record {id}")));
        lines.retain(|line| !line.is_empty());
        let cause = format!("{}/{}", delivery.key, delivery.outcome.as_str());
        self.notify(&cause, format!("{verdict}: {}", delivery.file_name), lines.join("\n"), level)
            .await
    }

    pub(crate) async fn warn(&self, cause: &str, title: &str, text: String) -> Result<(), Fault> {
        self.notify(cause, title.to_owned(), text, "warning").await
    }

    /// Once for each `cause`.
    async fn notify(
        &self,
        cause: &str,
        title: String,
        text: String,
        level: &str,
    ) -> Result<(), Fault> {
        // The sweep and `docket doctor` report a bad setting. It must not hold up a bill.
        let Ok(MailSettings { channel: Some(channel), .. }) =
            MailSettings::of(self.books.settings())
        else {
            return Ok(());
        };
        let drafted =
            NoticeEvent::Drafted(NoticeDraft { channel, title, text, level: level.to_owned() });
        let id = NoticeId::new(hashed_key(["mail", cause]));
        let state = self.books.journal().create::<MailNotice>(&id, &[drafted]).await?;
        self.books.wake(&id, &state).await
    }
}

#[async_trait]
impl Resume<MailNotice> for Mailbox {
    async fn resume(&self, id: &NoticeId, deadline: Deadline) -> Result<(), Fault> {
        // A process without Slack's token leaves it to one that has it.
        let Some(chat) = &self.chat else { return Ok(()) };
        match self.books.journal().acquire::<MailNotice>(id, deadline).await? {
            Acquisition::Finished(_) => Ok(()),
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Won(mut lease) => {
                let result = post(&mut lease, chat.as_ref()).await;
                lease.finish(result).await.map(drop)
            }
        }
    }

    async fn adopt(&self, _: &NoticeId) -> Result<bool, Fault> {
        Ok(self.chat.is_some())
    }
}

async fn post(lease: &mut Lease<MailNotice>, chat: &dyn Chat) -> Result<(), Fault> {
    let Some(NoticeDraft { channel, title, text, level }) = lease.facts().draft.clone() else {
        return Ok(());
    };
    if let Some(reason) = lease.exhausted(ATTEMPTS_MAX) {
        tracing::error!(%reason, "a notice about mail was not posted");
        return lease.record([NoticeEvent::GivenUp { reason }]).await;
    }
    let message =
        Message::Notice(Notice { title: Some(title), text, level: Some(level), link: None });
    let (thread, marker) = (Thread { channel, root: None }, lease.id().to_string());
    let step = post_once(lease, chat, &thread, &marker, &message).await?;
    lease.record([NoticeEvent::Post(step)]).await
}
