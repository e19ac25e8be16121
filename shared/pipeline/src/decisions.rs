//! Which decisions a record allows, and the words for refusing the others.

use docket_core::bill::Bill;
use docket_core::decision::{Action, Correction, DecisionRequest};
use docket_core::document::{Document, Revision, Standing};
use docket_core::ids::RecordId;
use docket_core::money::{AMOUNT_MAX, in_minor_units};

use crate::ApprovalLimits;

/// Far more than any real record gets, and within a DynamoDB item.
const REVISIONS_MAX: usize = 60;

/// The bill that the next revision would hold, or why there will be none.
pub fn judge(
    document: &Document,
    request: &DecisionRequest,
    limits: &ApprovalLimits,
) -> Result<Bill, String> {
    let Some(current) = document.revisions.last() else {
        return Err("It has not been read yet. If it has failed, retry it first.".into());
    };
    if request.revision != document.current_revision() {
        return Err(stale(current));
    }
    let Some(standing) = &current.standing else {
        return Err("Docket is still working on it. Try again in a moment.".into());
    };
    if document.revisions.len() >= REVISIONS_MAX && request.action != Action::Void {
        return Err(format!(
            "A record takes {REVISIONS_MAX} revisions. Void it, and send the bill again as a new scan."
        ));
    }
    allow(&request.action, standing)?;

    let bill = match &request.action {
        Action::Correct { changes } => changes.applied_to(&current.bill),
        Action::Approve | Action::Replace { .. } => Correction::default().applied_to(&current.bill),
        _ => return Ok(current.bill.clone()),
    };
    check_bookable(&bill)?;
    if *standing == Standing::Filed && bill == current.bill {
        return Err("That changes nothing.".into());
    }
    // The sender may still correct it. It then stays in review.
    let is_correction = matches!(request.action, Action::Correct { .. });
    if !is_correction && limits.exceeded_by(&bill) && document.was_sent_by(&request.by) {
        return Err(
            "It is above the approval limit, so someone other than its sender must approve it."
                .into(),
        );
    }
    Ok(bill)
}

fn stale(current: &Revision) -> String {
    match &current.decided {
        Some(decided) => format!(
            "It has changed since you saw it: {} {} it. Look again before you decide.",
            decided.by,
            decided.action.past_tense()
        ),
        None => "There is no such revision. Look at the record again before you decide.".into(),
    }
}

fn allow(action: &Action, standing: &Standing) -> Result<(), String> {
    use Standing::{Filed, Ignored, Refused, Rejected, Review, SameBill, Voided};
    let matches = |other: &RecordId| standing.matches().any(|matched| matched == other);
    let refusal = match (action, standing) {
        (Action::SameBill { of: other } | Action::Replace { earlier: other }, Review { .. })
            if !matches(other) =>
        {
            return Err(format!("{other} is not one of the records that it matched."));
        }
        (Action::Reopen, Ignored { .. } | Rejected | Voided | SameBill { .. }) => return Ok(()),
        (Action::Reopen, Review { .. }) => "It is already waiting for review.",
        (Action::Void, Review { .. }) => {
            "It is not filed, so there is nothing to void. Reject it instead."
        }
        (_, Review { .. }) | (Action::Correct { .. } | Action::Void, Filed) => return Ok(()),
        (_, Filed) => "It is already filed. Correct or void it instead.",
        (_, Refused { .. }) => "The file was refused. Send a sound copy instead.",
        (_, Ignored { .. }) => "It was set aside as not a bill. Reopen it first.",
        (_, Rejected) => "It was rejected. Reopen it first.",
        (_, Voided) => "It was voided. Reopen it first.",
        (_, SameBill { .. }) => "It is kept as a copy of another bill. Reopen it first.",
    };
    Err(refusal.into())
}

fn check_bookable(bill: &Bill) -> Result<(), String> {
    let missing = bill.missing_essentials();
    if !missing.is_empty() {
        return Err(format!(
            "It cannot be filed without: {}. Correct it to add that.",
            missing.join(", ")
        ));
    }
    if [bill.date, bill.due_date].iter().flatten().any(|date| !(1900..2200).contains(&date.year()))
    {
        return Err("A date's year must be between 1900 and 2199.".into());
    }
    for amount in [bill.total, bill.tax].into_iter().flatten() {
        if amount.abs() > AMOUNT_MAX {
            return Err(format!("An amount can be at most {AMOUNT_MAX}."));
        }
        if in_minor_units(amount, bill.currency) != amount {
            return Err(format!(
                "{amount} has more decimal places than its currency. Correct the amount or the currency."
            ));
        }
    }
    Ok(())
}
