//! One reply for a whole archive. Only a member that needs a person gets another, for its buttons.

use docket_books::{Delivery, Payload};
use docket_core::Fault;
use docket_core::ports::ReplyBody;
use docket_core::summary::Outcome;
use jiff::SignedDuration;

use crate::pipeline::Pipeline;

const LOOK_AGAIN: SignedDuration = SignedDuration::from_secs(5);

/// A reply that has been begun is kept up to date, whatever becomes of its document.
pub(super) fn is_left_to_the_summary(delivery: &Delivery, outcome: Option<Outcome>) -> bool {
    delivery.upload.as_ref().is_some_and(|upload| upload.is_archived)
        && !matches!(outcome, Some(Outcome::Review | Outcome::Failed))
        && delivery.reply == Default::default()
}

impl Pipeline {
    /// `None` unless the delivery is an outermost archive that somebody awaits an answer to.
    pub(super) async fn summary_of(&self, delivery: &Delivery) -> Result<Option<ReplyBody>, Fault> {
        let asked = delivery.upload.as_ref().filter(|it| it.message.is_some() && !it.is_archived);
        let (Some(upload), Some(Payload::Unpacked { parts })) = (asked, &delivery.payload) else {
            return Ok(None);
        };
        let Some(first) = parts.first() else { return Ok(None) };
        if !self
            .journal()
            .load::<Delivery>(first)
            .await?
            .facts
            .upload
            .is_some_and(|it| it.is_archived)
        {
            return Ok(None);
        }
        let outcome = self.books().outcome(&self.books().docket_itself(), &upload.key).await?;
        match outcome.filter(|outcome| outcome.is_finished()) {
            Some(outcome) => Ok(Some(ReplyBody::Archive(outcome.parts))),
            None => Err(Fault::busy("The files in the archive are still being read.", LOOK_AGAIN)),
        }
    }
}
