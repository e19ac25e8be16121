//! Which decisions a record allows, and the words for refusing the others.

use docket_core::bill::Bill;
use docket_core::correction::{Correction, amount_error, date_is_plausible};
use docket_core::decision::{Action, Cause, DecisionRequest, Denial, Verb};
use docket_core::reading::Relation;
use docket_core::record::Status;
use jiff::civil::Date;

use super::{RecordState, Revision};

/// Far more than any real record gets, and within the limit on a head.
pub const REVISIONS_MAX: usize = 60;

/// Every decision that a status allows, the likeliest first.
pub fn allowed_actions(status: &Status, bill: &Bill) -> Vec<Verb> {
    use Verb::{Approve, Correct, Join, Reject, Reopen, Replace, SameBill, Split, Void};
    let relations = || status.doubts().iter().filter_map(|it| Some(it.matched.as_ref()?.relation));
    // As a mere copy of the earlier bill, a replacement or a final invoice would go unbooked.
    let is_successor = relations().any(|it| matches!(it, Relation::Original | Relation::Deposit));
    let is_forerunner =
        relations().all(|it| matches!(it, Relation::Replacement | Relation::FinalInvoice));
    let verbs: &[Verb] = match status {
        Status::Review { .. } => {
            match (status.matches().next().is_some(), bill.missing_essentials().is_empty()) {
                (true, true) if is_successor => &[Replace, Approve, Correct, Reject, Split, Join],
                (true, true) if is_forerunner => &[SameBill, Approve, Correct, Reject, Split, Join],
                (true, true) => &[SameBill, Replace, Approve, Correct, Reject, Split, Join],
                (true, false) => &[SameBill, Correct, Reject, Split, Join],
                (false, true) => &[Approve, Correct, Reject, Split, Join],
                (false, false) => &[Correct, Reject, Split, Join],
            }
        }
        Status::Filed => &[Correct, Void, Split, Join],
        Status::Ignored { .. } => &[Reopen, Split, Join],
        Status::Rejected | Status::Voided | Status::SameBill { .. } | Status::Superseded { .. } => {
            &[Reopen]
        }
        Status::InProgress | Status::Refused { .. } | Status::Failed { .. } => &[],
    };
    verbs.to_vec()
}

impl RecordState {
    /// The bill that the next revision would hold, or why there will be none.
    pub(crate) fn judge(&self, request: &DecisionRequest, today: Date) -> Result<Bill, Denial> {
        let conflict = |reason: &str| Err(Cause::Conflict.because(reason));
        let Some(current) = self.reading.as_ref().and(self.revisions.last()) else {
            return conflict("It has not been read yet. If it has failed, retry it first.");
        };
        if request.revision != self.current_revision() {
            return conflict(&stale(current, request.revision < self.current_revision()));
        }
        let Some(status) = &current.status else {
            return conflict("Docket is still working on it. Try again in a moment.");
        };
        let action = &request.action;
        if self.revisions.len() >= REVISIONS_MAX && !matches!(action, Action::Void | Action::Reject)
        {
            return conflict(&format!(
                "A record takes {REVISIONS_MAX} revisions. Void it, and send the bill again as a new scan."
            ));
        }
        let is_in_review = matches!(status, Status::Review { .. });
        if let Some(other) =
            action.other().filter(|it| is_in_review && !status.matches().any(|m| m == *it))
        {
            return conflict(&format!("{other} is not one of the records that it matched."));
        }
        if !allowed_actions(status, &current.bill).contains(&action.verb()) {
            return Err(disallowed(action, status, &current.bill));
        }

        let changes = match action {
            Action::Correct { changes } => changes.as_ref(),
            Action::Approve | Action::Replace { .. } | Action::TakePlace { .. } => {
                &Correction::default()
            }
            _ => return Ok(current.bill.clone()),
        };
        if let Some((_, error)) = changes.check(&current.bill, today).pop_first() {
            return Err(Cause::Invalid.because(error));
        }
        let bill = changes.applied_to(&current.bill);
        match unbookable(&bill) {
            Some(reason) => Err(Cause::Invalid.because(reason)),
            None if current.is_booked() && bill == current.bill => {
                conflict("That changes nothing.")
            }
            None => Ok(bill),
        }
    }
}

fn stale(current: &Revision, is_earlier: bool) -> String {
    let change = match &current.decided {
        _ if !is_earlier => {
            return "There is no such revision. Look again before you decide.".into();
        }
        Some(decided) => format!("{} {} it", decided.by, decided.action.past_tense()),
        None => "it was read again".to_owned(),
    };
    format!("It has changed since you saw it: {change}. Look again before you decide.")
}

fn disallowed(action: &Action, status: &Status, bill: &Bill) -> Denial {
    Cause::Conflict.because(match (action, status) {
        (Action::Reopen, Status::Review { .. }) => "It is already waiting for review.",
        (Action::Void, Status::Review { .. }) => {
            "It is not filed, so there is nothing to void. Reject it instead."
        }
        (Action::SameBill { .. } | Action::TakePlace { .. }, Status::Review { .. })
            if bill.missing_essentials().is_empty() =>
        {
            "It follows the other bill, and is no copy of it. Replace that one, or approve this."
        }
        (Action::Replace { .. }, Status::Review { .. }) if bill.missing_essentials().is_empty() => {
            "The other bill follows this one. Keep this as the same bill, or reject it."
        }
        (_, Status::Review { .. }) => {
            return Cause::Invalid.because(unbookable(bill).unwrap_or_default());
        }
        (_, Status::Filed) => "It is already filed. Correct or void it instead.",
        (_, Status::Ignored { .. }) => "It was set aside as not a bill. Reopen it first.",
        (_, Status::Rejected) => "It was rejected. Reopen it first.",
        (_, Status::Voided) => "It was voided. Reopen it first.",
        (_, Status::SameBill { .. }) => "It is kept as a copy of another bill. Reopen it first.",
        (_, Status::Superseded { .. }) => "It was split or joined. Reopen it first.",
        _ => "The file was refused. Send a sound copy instead.",
    })
}

/// Why no ledger row can be made of it, if none can.
fn unbookable(bill: &Bill) -> Option<String> {
    let missing = bill.missing_essentials().join(", ");
    if !missing.is_empty() {
        return Some(format!("It cannot be filed without: {missing}. Correct it to add that."));
    }
    if bill.date.is_some_and(|date| !date_is_plausible(date)) {
        return Some("Its date must be between 1900 and 2199. Correct the date.".into());
    }
    [bill.total, bill.tax].into_iter().flatten().find_map(|it| amount_error(it, bill.currency))
}
