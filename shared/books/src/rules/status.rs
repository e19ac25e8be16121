//! The statuses that no other record has a say in.

use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::reading::{Reading, Verdict};
use docket_core::record::{Decided, Status};

use super::approval::{ApprovalLimits, needs_approval};
use crate::event::DocumentEvent;
use crate::record::{RecordState, doubts_as_read};

/// What a reading would come to in empty books.
pub fn status_as_read(reading: &Reading, limits: &ApprovalLimits) -> Status {
    set_aside(reading).unwrap_or_else(|| {
        let approval = limits.exceeded_by(&reading.bill).then(needs_approval);
        Status::given(doubts_as_read(reading).into_iter().chain(approval).collect())
    })
}

pub(super) fn set_aside(reading: &Reading) -> Option<Status> {
    match &reading.verdict {
        Verdict::Bill => None,
        Verdict::NotABill { reason } => Some(Status::Ignored { reason: reason.clone() }),
        Verdict::Refused { reason } => Some(Status::Refused { reason: reason.clone() }),
    }
}

/// Leaving the books is open to no doubt, so these actions have their status at once.
pub(crate) fn status_at_once(action: &Action) -> Option<Status> {
    match action {
        Action::Reject => Some(Status::Rejected),
        Action::Void => Some(Status::Voided),
        _ => None,
    }
}

/// The entries that start the revision after the record's current one.
pub(crate) fn decision_events(
    record: &RecordState,
    decided: Decided,
    bill: Bill,
) -> Vec<DocumentEvent> {
    let Decided { request, by, action, reason, as_sender, .. } = decided;
    let revision = record.current_revision() + 1;
    let checked = status_at_once(&action).map(|status| DocumentEvent::Validated {
        revision,
        status,
        bill: None,
        notes: Vec::new(),
    });
    let bill = Box::new(bill);
    let decided = DocumentEvent::Decided { request, by, action, bill, reason, as_sender };
    [decided].into_iter().chain(checked).collect()
}
