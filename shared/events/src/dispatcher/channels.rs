//! Sending one notification to one channel.

use docket_core::ids::ChannelId;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Lease};
use docket_core::ports::{Message, Notice, Posted};
use docket_core::posting::{PostStep, post_once};
use docket_core::text::{clip, one_line};
use docket_core::upload::Thread;
use docket_core::{Fault, FaultKind};
use jiff::SignedDuration;
use serde_json::json;

use super::{Dispatcher, not_configured};
use crate::config::Recipient;
use crate::dispatch::{Dispatch, DispatchEvent, DispatchId, DispatchStatus};
use crate::notifications::Notification;
use crate::notifications::NotificationRecord;
use crate::webhook::WebhookCall;
use docket_api::request::missing;

/// Each part of a text message is billed. This is two parts in the GSM alphabet, five otherwise.
const SMS_CHARS_MAX: usize = 300;

fn ended(status: DispatchStatus, detail: impl Into<String>) -> DispatchEvent {
    DispatchEvent::Ended { status, detail: detail.into() }
}

fn unknown(cause: &str) -> DispatchEvent {
    let detail = format!("The text message may have been sent, so it is not sent again. {cause}");
    ended(DispatchStatus::Unknown, detail)
}

impl Dispatcher {
    pub(super) async fn dispatch(&self, id: &DispatchId, deadline: Deadline) -> Result<(), Fault> {
        let Some(mut lease) = self.lease::<Dispatch>(id, deadline).await? else { return Ok(()) };
        let ending = if lease.facts().may_have_texted {
            Ok(vec![unknown("The worker stopped before it recorded the outcome.")])
        } else if let Some(reason) = lease.exhausted(ATTEMPTS_MAX) {
            tracing::error!(dispatch.id = %id, channel = lease.facts().channel, "a channel failed");
            Ok(vec![ended(DispatchStatus::Failed, reason)])
        } else {
            self.send(&mut lease).await
        };
        let result = match ending {
            Ok(events) => lease.record(events).await,
            Err(fault) => Err(fault),
        };
        lease.finish(result).await.map(drop)
    }

    /// Returns the entries that complete the stream.
    async fn send(&self, lease: &mut Lease<Dispatch>) -> Result<Vec<DispatchEvent>, Fault> {
        let id = lease.facts().notification.clone().ok_or_else(|| missing(lease.id()))?;
        let record = self.intake.journal.load::<NotificationRecord>(&id).await?.facts;
        let notification = Notification::of(id, record);
        let (config, name) = (self.intake.config.current().await?, &lease.facts().channel);
        let channel = config.channels.get(name).ok_or_else(|| not_configured("channel", name))?;
        match &channel.target {
            Recipient::Slack(channel) => self.post(lease, channel, notification).await,
            Recipient::Sms(number) => Ok(vec![self.text(lease, number, &notification).await?]),
            Recipient::Webhook { url, endpoint } => {
                lease.ensure_time()?;
                let Notification { id, message, title, level, link, source, .. } = &notification;
                let body = json!({
                    "type": "notification.created",
                    "timestamp": notification.created_at,
                    "data": {
                        "id": id, "message": message, "title": title,
                        "level": level, "link": link, "source": source,
                    },
                });
                let now = lease.now();
                let (body, time_left) = (body.to_string(), lease.deadline().remaining(now));
                let call = WebhookCall { id: lease.id().as_str(), url, body, now, time_left };
                let receipt = endpoint.call(self.http.as_ref(), call).await?;
                Ok(vec![ended(DispatchStatus::Sent, receipt)])
            }
        }
    }

    async fn post(
        &self,
        lease: &mut Lease<Dispatch>,
        channel: &ChannelId,
        Notification { message, title, level, link, .. }: Notification,
    ) -> Result<Vec<DispatchEvent>, Fault> {
        // A process without Slack's token spends no attempt, and leaves it to one that has it.
        let chat = self.chat.as_deref().ok_or_else(|| {
            let message = "Slack is not connected. Run `docket serve` with DOCKET_SLACK_BOT_TOKEN.";
            Fault::busy(message, SignedDuration::from_mins(1))
        })?;
        let level = Some(level.as_str().to_owned());
        let notice = Message::Notice(Notice { title, text: message, level, link });
        let (thread, marker) =
            (Thread { channel: channel.clone(), root: None }, lease.id().clone());
        let step = post_once(lease, chat, &thread, marker.as_str(), &notice).await?;
        let ending = match &step {
            PostStep::Sent { posted: Posted::Undeliverable(why) }
            | PostStep::Found { posted: Posted::Undeliverable(why) } => {
                ended(DispatchStatus::Failed, why)
            }
            _ => ended(DispatchStatus::Sent, format!("Posted in {channel}.")),
        };
        Ok(vec![DispatchEvent::Post(step), ending])
    }

    /// A text message can be neither repeated safely nor looked up, so it is recorded first.
    async fn text(
        &self,
        lease: &mut Lease<Dispatch>,
        number: &str,
        notification: &Notification,
    ) -> Result<DispatchEvent, Fault> {
        let sms = self.sms.as_deref().ok_or_else(|| {
            Fault::misconfigured(
                "Text messages need a stack that is deployed with TextMessages=yes.",
            )
        })?;
        lease.ensure_time()?;
        lease.record([DispatchEvent::Texting]).await?;
        match sms.send(number, &sms_text(notification)).await {
            Ok(id) => Ok(ended(DispatchStatus::Sent, format!("SNS accepted it as {id}."))),
            Err(fault) if fault.kind == FaultKind::Outage => Ok(unknown(&fault.message)),
            Err(fault) => {
                lease.record([DispatchEvent::NotTexted]).await?;
                Err(fault)
            }
        }
    }
}

/// A link is sent whole or not at all.
fn sms_text(Notification { title, message, link, .. }: &Notification) -> String {
    let words = title.as_ref().map_or(message.clone(), |title| format!("{title}: {message}"));
    let words = one_line(&words, SMS_CHARS_MAX);
    match link.as_ref().filter(|link| link.len() <= SMS_CHARS_MAX / 2) {
        Some(link) => format!("{} {link}", clip(&words, SMS_CHARS_MAX - link.len() - 1)),
        None => words,
    }
}
