//! Answering a delivery, and completing it.

use docket_books::{Delivery, DeliveryEvent, Payload};
use docket_books::{Document, same_file_as};
use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::journal::Lease;
use docket_core::ports::{
    Announcement, DuplicateLayer, FinishedDelivery, Message, Metric, Posted, ReplyBody,
};
use docket_core::posting::{PostStep, post_once};
use docket_core::record::Record;
use docket_core::summary::Outcome;

use super::summary::is_left_to_the_summary;
use crate::pipeline::Pipeline;

impl Pipeline {
    /// Posts the reply or, if it exists, brings it up to date.
    pub(super) async fn reply(
        &self,
        lease: &mut Lease<Delivery>,
        document: Option<&Document>,
    ) -> Result<(), Fault> {
        let delivery = lease.facts().clone();
        let record = document.and_then(Document::view);
        let outcome = delivery.outcome_given(record.as_ref());
        let body = match body_of(&delivery, record) {
            None => self.summary_of(&delivery).await?,
            body => body,
        };
        let Some((upload, body)) = delivery.upload.as_ref().zip(body) else {
            return Ok(());
        };
        let Some(asked) = &upload.message else { return Ok(()) };

        let changed = outcome.filter(|_| outcome != delivery.outcome);
        if is_left_to_the_summary(&delivery, outcome) {
            let Some(outcome) = changed else { return Ok(()) };
            return self.show_outcome(&upload.key, asked, outcome, delivery.outcome).await;
        }
        let chat = self.chat()?;
        let message =
            Message::Reply(self.disclose(lease.work(), upload, &asked.channel, body).await?);
        let marker = hashed_key(["reply", upload.key.as_str()]);
        let step = post_once(lease, chat, &asked.thread(), &marker, &message).await?;
        if delivery.reply.posted.is_none() {
            if matches!(step, PostStep::Found { .. }) {
                self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Artefact));
            }
            lease.record([DeliveryEvent::Reply(step.clone())]).await?;
        }
        if let PostStep::Found { posted: Posted::At(ts) } = &step {
            lease.before_overwriting(None).await?;
            lease.ensure_time()?;
            chat.update(&asked.channel, ts, &message).await?;
        }
        if let Some(outcome) = changed {
            self.show_outcome(&upload.key, asked, outcome, delivery.outcome).await?;
        }
        Ok(())
    }

    /// Tells the listeners, then records the completion. Nothing comes after it.
    pub(super) async fn confirm_delivery(
        &self,
        lease: &mut Lease<Delivery>,
        document: Option<&Document>,
    ) -> Result<(), Fault> {
        let delivery = lease.facts();
        let record = document.and_then(Document::view);
        let outcome = delivery.outcome_given(record.as_ref());
        let finished = outcome
            .filter(|_| !delivery.is_confirmed)
            .and_then(|outcome| finished(delivery, outcome, record));
        if let Some(finished) = &finished {
            let failure = delivery.failure.as_ref().map(|reason| Announcement {
                id: format!("{}/failed/{}", finished.key, delivery.failures),
                event: "document.failed",
                record: None,
                file_name: finished.file_name.clone(),
                reason: Some(reason.clone()),
            });
            for listener in &self.services.listeners {
                if let Some(failure) = &failure {
                    listener.announce(failure).await?;
                }
                listener.delivery_finished(finished).await?;
            }
        }

        let change = document.map_or(delivery.change_wanted, |document| document.record.changes);
        lease.record([DeliveryEvent::Confirmed { outcome, change }]).await?;
        if let Some(FinishedDelivery { outcome, received_at, record, .. }) = finished {
            let latency = lease.now().duration_since(received_at);
            self.services.metrics.record(Metric::Delivered { outcome, latency });
            let record = record.as_ref().map(|record| record.as_str());
            tracing::info!(
                outcome = outcome.as_str(),
                record.id = record,
                duration_ms = latency.as_millis() as i64,
                "delivered"
            );
        }
        Ok(())
    }
}

fn body_of(delivery: &Delivery, record: Option<Record>) -> Option<ReplyBody> {
    match (&delivery.failure, &delivery.payload, record) {
        (Some(reason), _, _) => Some(ReplyBody::Failed { reason: reason.clone() }),
        (_, Some(Payload::Refused { reason }), _) => {
            Some(ReplyBody::Refused { reason: reason.clone() })
        }
        (_, _, Some(record)) if delivery.duplicate_of.is_some() => {
            Some(ReplyBody::Duplicate(Box::new(record)))
        }
        (_, _, record) => record.map(|record| ReplyBody::Origin(Box::new(record))),
    }
}

fn finished(
    delivery: &Delivery,
    outcome: Outcome,
    record: Option<Record>,
) -> Option<FinishedDelivery> {
    let upload = delivery.upload.as_ref()?;
    let was_read = record.is_some() && delivery.duplicate_of.is_none();
    let stages = [
        ("received", true),
        ("downloaded", record.is_some()),
        ("analysed", was_read && outcome != Outcome::Failed),
        (outcome.as_str(), true),
        ("replied", matches!(delivery.reply.posted, Some(Posted::At(_)))),
    ];
    let detail = match body_of(delivery, record.clone())? {
        ReplyBody::Failed { reason } | ReplyBody::Refused { reason } => Some(reason),
        ReplyBody::Archive(_) => None,
        ReplyBody::Duplicate(record) => Some(same_file_as(&record)),
        ReplyBody::Origin(record) => record.failure.or(record.status.why()),
    };
    Some(FinishedDelivery {
        key: upload.key.clone(),
        received_at: delivery.received_at?,
        file_name: upload.name.clone(),
        submitter: upload.submitter.clone(),
        stages: stages
            .into_iter()
            .filter(|(_, reached)| *reached)
            .map(|(stage, _)| stage)
            .collect(),
        outcome,
        record: record.map(|record| record.id),
        detail,
    })
}
