//! How much a reply may tell. Everyone in its channel reads it.

use docket_books::Document;
use docket_core::bill::Field;
use docket_core::decision::{Action, Verb};
use docket_core::ids::{ChannelId, UserId};
use docket_core::journal::{Work, backoff};
use docket_core::ports::{Reply, ReplyBody};
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::{Origin, Record, Status};
use docket_core::upload::{Person, Route, Upload};
use docket_core::{Fault, FaultKind};

use crate::pipeline::Pipeline;

impl Pipeline {
    /// `work` is the delivery's.
    pub(super) async fn disclose(
        &self,
        work: &Work,
        upload: &Upload,
        channel: &ChannelId,
        mut body: ReplyBody,
    ) -> Result<Reply, Fault> {
        let mut hides_other_records = false;
        let is_duplicate = matches!(body, ReplyBody::Duplicate(_));
        if let ReplyBody::Origin(record) | ReplyBody::Duplicate(record) = &mut body {
            let for_outsiders = for_another_organisation(Record::clone(record));
            let has_secrets = is_duplicate
                || matches!(record.status, Status::SameBill { .. })
                || for_outsiders != **record;
            if has_secrets && told(self.chat()?.is_shared(channel).await, work)? != Some(false) {
                (**record, hides_other_records) = (for_outsiders, true);
            } else if self.draws_on_others(record, &upload.submitter, channel).await?
                && told(self.is_reviewer(&upload.submitter).await, work)? != Some(true)
            {
                (**record, hides_other_records) = (by_itself(Record::clone(record)), true);
            }
        }
        let (delivery, file_name) = (upload.key.clone(), upload.name.clone());
        Ok(Reply { delivery, file_name, body, hides_other_records })
    }

    /// Whether it would tell of something that is neither the sender's nor was posted here.
    async fn draws_on_others(
        &self,
        record: &Record,
        sender: &Person,
        channel: &ChannelId,
    ) -> Result<bool, Fault> {
        let is_foreign = |origin: &Origin| {
            !origin.submitter.is(sender)
                && !origin.message.as_ref().is_some_and(|it| it.channel.is(channel))
        };
        for other in record.status.matches() {
            let other = self.journal().load::<Document>(other).await?.facts.record;
            if other.origin.as_ref().is_none_or(is_foreign) {
                return Ok(true);
            }
        }
        let names_an_account = |doubt: &Doubt| doubt.kind == DoubtKind::NewBankDetails;
        Ok(is_foreign(&record.origin) || record.status.doubts().iter().any(names_an_account))
    }

    async fn is_reviewer(&self, person: &Person) -> Result<bool, Fault> {
        if person.route != Route::Slack {
            return Ok(false);
        }
        let member = self.chat()?.member(&UserId::new(&person.id)).await?;
        Ok(self.books().actor(member.into()).is_ok_and(|actor| actor.is_reviewer()))
    }
}

/// Slack's answer is worth a second try. After that the reply goes out, and shows less.
fn told(answer: Result<bool, Fault>, work: &Work) -> Result<Option<bool>, Fault> {
    const UNTOLD: &str = "Slack did not say who would read the reply.";
    let has_waited = work.fault.as_ref().is_some_and(|fault| fault.message == UNTOLD);
    match answer {
        Err(fault) if fault.kind != FaultKind::Misconfigured && !has_waited => {
            Err(Fault::busy(UNTOLD, fault.retry_after.unwrap_or(backoff(1))))
        }
        answer => Ok(answer.ok()),
    }
}

/// Nobody should approve what they were not shown, so that button goes with the doubt.
fn by_itself(record: Record) -> Record {
    let mut shown = record.clone().without_other_records();
    if shown.status != record.status {
        shown.actions.retain(|verb| matches!(verb, Verb::Correct | Verb::Reject | Verb::Retry));
    }
    shown
}

/// Leaves what the paper says, less its bank account, and nothing of how the books are kept.
fn for_another_organisation(record: Record) -> Record {
    let mut record = by_itself(record);
    (record.bill.iban, record.bill.category) = (None, None);
    (record.bill.payer, record.bill.project, record.bill.booked_on) = (None, None, None);
    record.bill.treatments.clear();
    // The sender's own memo is in the channel already. An edited one is not.
    if record.bill.memo.take().is_some() {
        record.origin.memo = None;
    }
    record.failure = record.failure.map(|_| "Some of its filing is unfinished.".to_owned());
    if let Some(decided) = &mut record.decided {
        decided.reason = None;
        if let Action::Replace { .. } = decided.action {
            decided.action = Action::Approve;
        }
    }
    if let Status::Review { doubts } = &mut record.status {
        for doubt in doubts.iter_mut() {
            let text = match (doubt.kind, doubt.field) {
                (_, Some(Field::Iban)) => "A reviewer must confirm its bank details.",
                (DoubtKind::NeedsApproval | DoubtKind::Reopened, _) => "A reviewer will decide.",
                _ => continue,
            };
            *doubt = Doubt::new(doubt.kind, text);
        }
        doubts.dedup();
    }
    record
}
