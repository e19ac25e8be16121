//! Mending what a late request may have spoilt: a doubled message, an outdated reply or copy.

use async_trait::async_trait;
use docket_books::{Delivery, DeliveryEvent, Document};
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, State, Stream, StreamKey, time_left};
use docket_core::ports::Posted;
use docket_core::posting::PostStep;
use docket_core::second_look::{LATE_MAX, SecondLook, SecondLookEvent, UncertainPost};
use docket_core::{Fault, FaultKind};
use docket_jobs::Resume;

use crate::pipeline::Pipeline;

#[async_trait]
impl Resume<SecondLook> for Pipeline {
    async fn resume(&self, stream: &StreamKey, deadline: Deadline) -> Result<(), Fault> {
        match self.journal().acquire(stream, deadline).await? {
            Acquisition::Finished(_) => Ok(()),
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Won(mut lease) => {
                let result = self.look_again(&mut lease).await;
                match lease.finish(result).await {
                    // The sweep comes back for it, so no message need wait in the queue.
                    Err(fault) if fault.kind == FaultKind::Busy => Ok(()),
                    result => result.map(drop),
                }
            }
        }
    }

    /// Messages are left to the server that posted them.
    async fn adopt(&self, stream: &StreamKey) -> Result<bool, Fault> {
        let SecondLook { due, post } = self.journal().load(stream).await?.facts;
        Ok(post.is_none() && due.is_some_and(|due| due <= self.journal().now()))
    }
}

impl Pipeline {
    async fn look_again(&self, lease: &mut Lease<SecondLook>) -> Result<(), Fault> {
        let SecondLook { due: Some(due), post } = lease.facts().clone() else { return Ok(()) };
        if let Some(wait) = time_left(lease.now(), due) {
            return Err(Fault::busy("A late request may still land.", wait));
        }
        let stream = lease.id().clone();
        match (lease.exhausted(ATTEMPTS_MAX), post) {
            (Some(reason), _) => tracing::error!(%reason, "a message may be doubled"),
            (None, Some(post)) => self.remove_doubles(lease, &post).await?,
            (None, None) => {}
        }
        if let Some(id) = stream.id::<Document>() {
            self.books().rebuild(&id).await?;
        }
        if let Some(key) = stream.id::<Delivery>() {
            let rewrite = |state: &State<Delivery>| {
                state.facts.reply.posted.as_ref().map(|_| DeliveryEvent::ReplyInDoubt)
            };
            self.books().append_and_wake(&key, rewrite).await?;
        }
        lease.record([SecondLookEvent::Taken { due }]).await
    }

    /// Keeps the message that its delivery keeps current, or else the first.
    async fn remove_doubles(
        &self,
        lease: &Lease<SecondLook>,
        post: &UncertainPost,
    ) -> Result<(), Fault> {
        let (chat, key) = (self.chat()?, lease.id().id::<Delivery>());
        let delivery = match &key {
            Some(key) => self.journal().load::<Delivery>(key).await?.facts,
            None => Delivery::default(),
        };
        if delivery.reply.posted.is_none() && delivery.owes_work() {
            return Err(Fault::busy("The reply is still being posted.", LATE_MAX));
        }
        let found = chat.find(&post.thread, &post.marker, post.since).await?;
        let known =
            found.iter().find(|ts| delivery.reply.posted == Some(Posted::At((*ts).clone())));
        let Some(kept) = known.or(found.first()) else { return Ok(()) };
        if let Some(key) = key.filter(|_| known.is_none()) {
            let adopted =
                DeliveryEvent::Reply(PostStep::Found { posted: Posted::At(kept.clone()) });
            self.journal().append_if(&key, |_: &State<Delivery>| Some(adopted.clone())).await?;
        }
        for double in found.iter().filter(|ts| *ts != kept) {
            lease.ensure_time()?;
            chat.delete(&post.thread.channel, double).await?;
        }
        Ok(())
    }
}
